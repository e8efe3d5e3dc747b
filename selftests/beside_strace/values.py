# SPDX-License-Identifier: GPL-2.0
"""Compares one of our values with strace's."""
import re
from collections import Counter

from syntax import FILE, STRING, labelled, number, split, uncommented, unescape

# strace's names for what we call otherwise.
MEMBERS = {"rows": ["ws_row"], "columns": ["ws_col"], "addr": ["sin_addr", "si_addr"], "tid": ["sigev_notify_thread_id"]}
WORDS = {"INFINITY": "RLIM64_INFINITY", "TAB3": "XTABS",
         "RT_0": "RTMIN", "SIGRT_0": "SIGRTMIN", "POLL": "IO", "SIGPOLL": "SIGIO", "ASYNC": "FASYNC",
         "EXT4_SUPER_MAGIC": "EXT2_SUPER_MAGIC", "NORMAL": "SCHED_OTHER"}
# Names for no bit at all, and for several.
NOTHING = {"NL0", "CR0", "TAB0", "BS0", "VT0", "FF0", "AT_STATX_SYNC_AS_STAT", "MAP_FILE", "CS5", "IPPROTO_IP"}
SEVERAL = {"STATX_ALL": ["BASIC_STATS", "BTIME"], "NLM_F_DUMP": ["DUMP"]}


class Differ(Exception):
    pass


class Tally:
    def __init__(self):
        self.agreed = 0
        self.decoded = Counter()    # by kind of argument: pointers that strace followed
        self.bare = Counter()       # those of them that we did not
        self.unnamed = Counter()    # numbers that only strace has a name for
        self.unlike = Counter()     # both say something, in forms that cannot be compared


def is_contents(text):
    return text.startswith(("{", "[", '"', "~[", '@"')) or text.endswith(" entries */")


def same_number(ours, theirs):
    return ours == theirs or (ours - theirs) % 2**64 == 0 or (min(ours, theirs) < 0 and (ours - theirs) % 2**32 == 0)


def words_of(text):
    """The names, and the bits of the rest."""
    names, bits = [], 0
    for word in text.split("|"):
        if (value := number(word)) is None:
            names.append(word.removeprefix("1<<"))
        else:
            bits |= value
    return names, bits


def is_name_of(ours, theirs):
    return theirs in (ours, WORDS.get(ours)) or theirs.removesuffix("_OLD").endswith(ours) or theirs.endswith(ours)


def compare_words(tally, kind, ours, theirs):
    (our_names, our_bits), (their_names, their_bits) = words_of(ours), words_of(theirs)
    # FUTEX_WAIT_PRIVATE is two names.
    their_names = [part for name in their_names if name not in NOTHING for part in
                   SEVERAL.get(name, [name[:-8], "PRIVATE_FLAG"] if re.match(r"FUTEX_.*_PRIVATE$", name) else [name])]
    extra = [name for name in our_names if not any(is_name_of(name, other) for other in their_names)]
    lacking = [name for name in their_names if not any(is_name_of(own, name) for own in our_names)]
    if not extra and not lacking:
        if not same_number(our_bits, their_bits):
            raise Differ(kind)
        tally.agreed += 1
    elif lacking and not extra and (our_bits or not our_names):
        tally.unnamed[kind] += 1
    elif extra and not lacking and (their_bits or not their_names):
        tally.unlike[kind] += 1
    else:
        raise Differ(kind)


def compare_strings(tally, kind, ours, theirs):
    texts = [unescape(re.search(STRING, text)[0][1:-1]) for text in (ours, theirs)]
    if ours.endswith("...") or theirs.endswith("..."):
        texts = [text[:min(map(len, texts))] for text in texts]
    if texts[0].rstrip("\0") != texts[1].rstrip("\0"):
        raise Differ(kind)
    tally.agreed += 1


def members_of(text):
    return dict(labelled(part) for part in split(text[1:-1]))


def compare_structs(tally, kind, ours, theirs):
    their_members = members_of(theirs)
    for name, value in members_of(ours).items():
        matches = [other for other in their_members if name and other == name] or \
                  [other for other in MEMBERS.get(name, []) if other in their_members] or \
                  [other for other in their_members if name and other.partition("_")[2] == name] or \
                  [other for other in their_members if name and other.endswith("_" + name)]
        if matches:
            compare(tally, f"{kind}.{name}", value, their_members[matches[0]])


def compare_lists(tally, kind, ours, theirs):
    if re.match(r"\[+\{nlmsg_len=", theirs):
        # strace has each header beside its payload.
        their_items = re.findall(r"(?<!msg=)(?<!msg=\[)\{nlmsg_len=[1-9][^}]*\}", theirs)
    else:
        their_items = split(theirs[1:-1])
    our_items = split(ours[1:-1])
    whole = "..." not in our_items and "..." not in their_items and "...]" not in theirs
    if whole and len(our_items) != len(their_items):
        raise Differ(kind)
    for own, other in zip(our_items, their_items):
        if "..." not in (own, other):
            compare(tally, kind, own, other)


def compare_sets(tally, kind, ours, theirs):
    """[INT TERM], or ~[KILL]."""
    own, other = (text.strip("~[].").split() for text in (ours, theirs))
    if ours.startswith("~") != theirs.startswith("~"):
        # One lists what the other lacks.
        if any(b in (a, f"CAP_{a}") for a in own for b in other):
            raise Differ(kind)
        tally.unlike[kind] += 1
        return
    if len(own) != len(other) or not all(is_name_of(a, b) for a, b in zip(own, other)):
        raise Differ(kind)
    tally.agreed += 1


def in_our_form(ours, theirs):
    """Rewrites the values for which strace has a notation of its own."""
    if found := re.fullmatch(r"\{tv_sec=(\d+), tv_([nu])sec=(\d+)\}", theirs):
        if ours.endswith("s"):
            return ours, f"{found[1]}.{int(found[3]):0{9 if found[2] == 'n' else 6}}s"
    elif found := re.fullmatch(r"(SIG\w+) \{(.*)\}", ours):
        return f"{{signo: {found[1]}, {found[2]}}}", theirs
    elif found := re.fullmatch(r"makedev\((\w+), (\w+)\)", theirs):
        return ours, f"{int(found[1], 0)}:{int(found[2], 0)}"
    elif found := re.fullmatch(r"htons\((\d+)\)", theirs):
        return ours, found[1]
    elif found := re.fullmatch(rf"inet_addr\(({STRING})\)", theirs):
        return ours, unescape(found[1][1:-1])
    elif found := re.fullmatch(r"\[\{WIFEXITED\(s\) && WEXITSTATUS\(s\) == (\d+)\}\]", theirs):
        return ours, f"[exited with {found[1]}]"
    elif found := re.fullmatch(r"\[\{WIFSIGNALED\(s\) && WTERMSIG\(s\) == (\w+)\}\]", theirs):
        return ours, f"[killed by {found[1]}]"
    elif theirs.startswith("[") and ours.startswith("{atime"):
        return f"[{', '.join(members_of(ours).values())}]", theirs
    elif found := re.fullmatch(r"\{(?:u32=\d+, u64|sival_int=-?\d+, sival_ptr)=(\w+)\}", theirs):
        return ours, found[1]
    elif found := re.fullmatch(r"(S_IF\w+\|)?((?:S_IS(?:UID|GID|VTX)\|)+)(\d+)", theirs):
        bits = sum(bit for name, bit in (("UID", 0o4000), ("GID", 0o2000), ("VTX", 0o1000)) if name in found[2])
        return ours, f"{found[1] or ''}0{bits | int(found[3], 8):o}"
    elif theirs.startswith("{val="):
        return ours, theirs[5:-1]
    elif theirs.startswith("{effective="):
        return ours, re.sub(r"=(0|1<<[^,}]*)", lambda bits: "=[" + " ".join(re.findall(r"CAP_\w+", bits[1])) + "]", theirs)
    return re.sub(r"^(-?\d+) \(.*\)$", r"\1", ours), theirs


def compare_files(tally, kind, ours, theirs):
    own, other = (re.search(FILE, text) for text in (ours, theirs))
    compare(tally, kind, ours[:own.start()] if own else ours, theirs[:other.start()])
    name = unescape(other[0])
    # A file whose mount has been detached is the root of that, to strace.
    if own and name.startswith(("</", "<pipe:")) and name != "</>":
        if unescape(own[0]) != name:
            raise Differ(f"{kind}: the file")
        tally.agreed += 1


def compare(tally, kind, ours, theirs):
    """Raises Differ."""
    if " => " in ours + theirs and len(pairs := [(a, b) for a in split(ours, " => ") for b in split(theirs, " => ")]) > 1:
        return compare_any(tally, kind, pairs)
    if re.fullmatch(r"\[\w+ => \w+\]", theirs):
        return compare_any(tally, kind, [(ours, f"[{value}]") for value in theirs[1:-1].split(" => ")])
    if theirs.startswith(("{u32=", "{sival_int=")):
        ours, theirs = in_our_form(ours, theirs)
    if is_contents(theirs) and re.fullmatch(r"0x[0-9a-f]+", ours) and len(ours) > 6:
        tally.decoded[kind] += 1
        tally.bare[kind] += 1
        return None
    if is_contents(theirs) and "." not in kind.partition(" ")[2]:
        tally.decoded[kind] += 1
    if found := re.search(r"/\* (\d+) entries \*/$", theirs):
        theirs = f"{{entries={found[1]}}}"
    ours, theirs = in_our_form(ours, uncommented(theirs))
    if ours == theirs:
        tally.agreed += 1
    elif re.fullmatch(rf"\w+{FILE}", theirs):
        compare_files(tally, kind, ours, theirs)
    elif re.fullmatch(rf"\w+{FILE}", ours):
        compare(tally, kind, ours.partition("<")[0], theirs)
    elif ours.lstrip("@").startswith('"') and theirs.lstrip("@").startswith('"'):
        compare_strings(tally, kind, ours, theirs)
    elif ours.startswith("{") and theirs.startswith("{"):
        compare_structs(tally, kind, ours, theirs)
    elif ours.startswith("[{len") and theirs.startswith("{nlmsg_len"):
        compare_lists(tally, kind, ours, f"[{theirs}]")
    elif all(re.fullmatch(r"~?\[\w*( \w+)*( ?\.\.\.)?\](\.\.\.)?", text) for text in (ours, theirs)) and \
            any(" " in text or "~" in text for text in (ours, theirs)):
        compare_sets(tally, kind, ours, theirs.replace(" ...", ""))
    elif ours.startswith("[") and theirs.startswith("["):
        compare_lists(tally, kind, ours, theirs)
    elif re.fullmatch(r"[\d.:]+s?", ours) and re.fullmatch(r"\d+[.:][\d.:]+s?", theirs):
        raise Differ(kind)
    elif all(re.fullmatch(r"[-\w|*]+", text.replace("1<<", "")) for text in (ours, theirs)):
        compare_words(tally, kind, ours, theirs)
    else:
        tally.unlike[kind] += 1
    return None


def compare_any(tally, kind, pairs):
    """Of a value that the call changes, either may show what it was before or after."""
    for index, (ours, theirs) in enumerate(pairs, 1):
        try:
            return compare(tally, kind, ours, theirs)
        except Differ:
            if index == len(pairs):
                raise
    return None
