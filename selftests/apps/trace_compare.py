# SPDX-License-Identifier: GPL-2.0
"""trace_compare.py LEAST OURS THEIRS.TID...: compares trace --json with strace -ff -y -xx.

Each thread must have the same calls in the same order, with the same results, paths, files and
flags.
"""
import json
import re
import sys

PATHS = {"filename", "pathname", "path", "oldname", "newname"}
FLAGS = {"openat": ["flags"], "mmap": ["prot", "flags"], "mprotect": ["prot"], "access": ["mode"],
         "newfstatat": ["flag"], "unlinkat": ["flag"], "lseek": ["whence"], "fcntl": ["cmd"],
         "socket": ["family", "type"], "accept4": ["flags"], "wait4": ["options"],
         "pipe2": ["flags"], "rt_sigaction": ["sig"], "rt_sigprocmask": ["how"], "madvise": ["behavior"]}
CALL = re.compile(r"(\w+)\((.*)\) += (\S+?)(?:<.*?>)?(?: (E[A-Z_]+) .*| \(.*\)| <.*>)?$")


def as_strace(text: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in text.encode())


def has_flags(theirs: str, flags: str) -> bool:
    """Whether one of strace's arguments is these flags, each with its prefix."""
    ours = flags.split("|")
    for argument in theirs.split(", "):
        words = argument.split("|")
        if len(words) == len(ours) and all(any(w == o or w.endswith("_" + o) for w in words) for o in ours):
            return True
    return False


def difference(ours: dict, line: str) -> str:
    name, args, result, errno = CALL.match(line).groups()
    if name != ours["name"]:
        return "name"
    if errno != ours.get("errno") and result != "?":
        return "errno"
    if result not in ("?", "-1") and int(result, 8 if name == "umask" else 0) != ours["ret"] % 2**64:
        return "result"
    for key, value in ours["args"].items():
        if key in PATHS and value != "NULL" and f'"{as_strace(value)}"' not in args:
            return key
        if key in FLAGS.get(name, []) and not has_flags(args, value):
            return key
    for key, file in ours.get("files", {}).items():
        if file.startswith(("/", "pipe:")) and f"<{as_strace(file)}" not in line:
            return "file of " + key
    if re.match(r"\d+<", args) and not ours.get("files"):
        return "no file"
    return ""


def main() -> int:
    threads: dict[int, list[dict]] = {}
    with open(sys.argv[2], encoding="utf-8") as file:
        for line in map(json.loads, file):
            if line["type"] == "call":
                threads.setdefault(line["tid"], []).append(line)
    count = 0
    for path in sys.argv[3:]:
        with open(path, encoding="ascii") as file:
            theirs = [line.rstrip() for line in file if not line.startswith(("---", "+++", "???"))]
        ours = threads[int(path.rpartition(".")[2])]
        # The first process is strace's own until it runs the command.
        if theirs[0].startswith("execve("):
            ours = ours[[call["name"] for call in ours].index("execve"):]
        for call, line in zip(ours, theirs):
            if what := difference(call, line):
                print(f"they differ in {what}:\n{call}\n{line}")
                return 1
        if len(ours) != len(theirs):
            print(f"{path} has {len(theirs)} calls, and we have {len(ours)}")
            return 1
        count += len(ours)
    print(f"{count} calls agree")
    return count < int(sys.argv[1])


sys.exit(main())
