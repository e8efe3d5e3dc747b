# SPDX-License-Identifier: GPL-2.0
"""struct_layouts.py ABI COMPILER...: checks each struct of structs.tbl that names its C type against the kernel's headers."""
import subprocess
import sys
from pathlib import Path

CALLS = Path(__file__).parents[2] / "tools/lib/calls"
sys.path.insert(0, str(CALLS))
from struct_table import Layout, Table  # noqa: E402

HEADERS = """asm/stat.h asm/statfs.h asm/termbits.h asm/signal.h linux/aio_abi.h linux/capability.h linux/dm-ioctl.h linux/eventpoll.h
linux/fcntl.h linux/fiemap.h linux/filter.h linux/fs.h linux/futex.h linux/io_uring.h linux/landlock.h linux/loop.h linux/mount.h
linux/mqueue.h linux/msg.h linux/openat2.h linux/perf_event.h linux/poll.h linux/resource.h linux/rtc.h linux/sched.h
linux/seccomp.h linux/sem.h linux/shm.h linux/stat.h linux/sysinfo.h linux/time.h linux/times.h linux/timex.h linux/uio.h
linux/userfaultfd.h linux/utime.h linux/utsname.h asm-generic/termios.h linux/errqueue.h linux/in.h linux/in6.h linux/ipv6.h
linux/rtnetlink.h"""

abi, compiler = sys.argv[1], sys.argv[2:]
table = Table(CALLS / "structs.tbl")
layout = Layout(table, abi)
lines = ["#include <stddef.h>"] + [f"#include <{header}>" for header in HEADERS.split()]
for name, row in table.rows.items():
    if "c" not in row.options or layout.row(name.partition("@")[0]) is not row:
        continue
    c_type, _, prefix = row.options["c"].partition("/")
    offsets, size = layout.place(row)
    lines.append(f'_Static_assert(sizeof(struct {c_type}) == {size.bytes}, "the size of {name}");')
    for member, offset in zip(row.members, offsets):
        if member.c_name:
            field = f"{prefix}{member.c_name}"
            lines.append(f"_Static_assert(offsetof(struct {c_type}, {field}) == {offset} && "
                         f'sizeof(((struct {c_type} *)0)->{field}) == {layout.size(member.type).bytes}, "{name}.{member.name}");')
print(sum("_Static_assert" in line for line in lines), "facts")
sys.exit(subprocess.run([*compiler, "-fsyntax-only", "-xc", "-"], input="\n".join(lines), text=True, check=False).returncode)
