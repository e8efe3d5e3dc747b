# SPDX-License-Identifier: GPL-2.0
"""compare.py LEAST FOLDER...: compares `systrace trace --whole` with `strace -ff -y -xx`, on the same runs.

Each folder has our lines in "ours", and strace's in "theirs.TID". Each thread must have the same calls in the
same order, there must be at least LEAST, and every value that both show must agree. Of the kinds of argument
that strace decodes, at most 5 % may be a bare pointer in any of our lines.
"""
import re
import sys
from collections import defaultdict
from pathlib import Path

from syntax import call_parts, labelled
from values import Differ, Tally, compare

MOST_BARE = 0.05
OUR_LINE = re.compile(r" *[\d.]+ \(.{9,}?\): .*?/(\d+) (\w+\(.*?)(?: <waited [^>]*>)?")
# The argument that says what the others mean.
COMMANDS = {"ioctl": 1, "fcntl": 1, "prctl": 0, "arch_prctl": 0, "bpf": 0, "setsockopt": 2, "getsockopt": 2, "seccomp": 0,
            "io_uring_register": 1, "fsconfig": 1, "shmctl": 1, "semctl": 2, "msgctl": 1, "keyctl": 0}
CLONE_ARGUMENTS = {"clone_flags": "flags", "newsp": "child_stack", "child_tidptr": "child_tidptr", "tls": "tls"}


def compare_result(tally, name, ours, theirs):
    own, other = ours.split(" ")[:2], theirs.split(" ")[:2]
    if "?" in (own[0], other[0]):
        return
    if other[0] == "-1" and name != "rt_sigreturn":
        if own != other:
            raise Differ("errno")
    elif name != "rt_sigreturn":
        compare(tally, f"{name} result", re.sub(r" \(.*\)$", "", ours), re.sub(r" \(.*\)$", "", theirs))


def compare_call(tally, ours, theirs):
    """Returns its kind."""
    (name, our_arguments, our_result), (their_name, their_arguments, their_result) = call_parts(ours), call_parts(theirs)
    if name != their_name:
        raise Differ("name")
    own = [labelled(argument) for argument in our_arguments]
    kind = f"{name}:{own[COMMANDS[name]][1]}" if name in COMMANDS else name
    if name == "clone":
        named = dict(map(labelled, their_arguments))
        pairs = [(label, value, named[CLONE_ARGUMENTS[label]]) for label, value in own if CLONE_ARGUMENTS.get(label) in named]
    else:
        pairs = [(label, value, other) for (label, value), other in zip(own, their_arguments)]
    for label, value, other in pairs:
        compare(tally, f"{kind} {label}", value, other)
    compare_result(tally, name, our_result, their_result)
    return kind


def threads_of(folder):
    """Our lines and strace's for each thread."""
    ours = defaultdict(list)
    for line in (folder / "ours").read_text(encoding="utf-8").split("\n"):
        if found := OUR_LINE.fullmatch(line):
            ours[found[1]].append(found[2])
    for path in sorted(folder.glob("theirs.*")):
        theirs = [line for line in path.read_text(encoding="ascii").splitlines() if re.match(r"\w+\(", line)]
        own = ours[path.suffix[1:]]
        # The first process is strace's own until it runs the command.
        if theirs and theirs[0].startswith("execve("):
            own = own[[line.startswith("execve(") for line in own].index(True):]
        yield path, own, theirs


def is_cut_off(lines):
    """A thread that another's exit kills may be entering a call that only one of the two sees.

    If it was stopped for strace there, the kernel skips the call, and leaves ENOSYS as its result.
    """
    ends = "= ?", "<unfinished ...>", "<unavailable>", "= -1 ENOSYS Function not implemented"
    return len(lines) == 1 and lines[0].endswith(ends)


def main():
    tally, kinds, calls, faults = Tally(), set(), 0, {}
    for folder in map(Path, sys.argv[2:]):
        for path, ours, theirs in threads_of(folder):
            shared = min(len(ours), len(theirs))
            if len(ours) != len(theirs) and not is_cut_off(ours[shared:] + theirs[shared:]):
                faults[path] = f"{path} has {len(theirs)} calls, and we have {len(ours)}: {(ours[shared:] + theirs[shared:])[:3]}"
            for own, other in zip(ours, theirs):
                try:
                    if not other.endswith(("<unfinished ...>", "<unavailable>")):
                        kinds.add(compare_call(tally, own, other.replace(" <unfinished ...>", "")))
                except Differ as differ:
                    faults.setdefault(str(differ), f"they differ in {differ}, in {path}:\n  {own[:900]}\n  {other[:1500]}")
            calls += shared
    lesser = {kind.split(" ")[0] for kind in tally.bare}
    print(f"{calls} calls of {len(kinds)} kinds, {len(kinds - lesser)} of them with no bare pointer; {tally.agreed} values agree")
    print(f"strace decodes {len(tally.decoded)} kinds of argument, and {len(tally.bare)} of them were left bare")
    for title, counts in ("bare", tally.bare), ("unnamed", tally.unnamed), ("not comparable", tally.unlike):
        if counts:
            print(f"{title}: " + "; ".join(f"{kind} ({count})" for kind, count in sorted(counts.items())))
    for fault in faults.values():
        print(fault)
    return bool(faults) or calls < int(sys.argv[1]) or len(tally.bare) > MOST_BARE * len(tally.decoded)


sys.exit(main())
