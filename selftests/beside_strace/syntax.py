# SPDX-License-Identifier: GPL-2.0
"""What the lines of strace and of `systrace trace` have in common: lists, members, strings and numbers."""
import re

STRING = r'"(?:[^"\\]|\\.)*"'
FILE = r"(?<=\w)<(?!<).*?>(?:\(deleted\))?(?=[,)\]} ]|$)"
TOKEN = re.compile(rf"{STRING}|{FILE}|/\*.*?\*/|<<| => |[][{{}}(),]")
LABEL = re.compile(r"([\w.]+)(?:=(?!>)|: )")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def split(text, separator=","):
    """At the separators outside all brackets."""
    if separator not in text:
        return [text] if text else []
    parts, depth, start = [], 0, 0
    for token in TOKEN.finditer(text):
        depth += (token[0] in "[{(") - (token[0] in ")}]")
        if token[0] == separator and not depth:
            parts.append(text[start:token.start()].strip())
            start = token.end()
    return parts + [text[start:].strip()]


def call_parts(line):
    """The name, the arguments and the result."""
    name, _, rest = line.partition("(")
    depth = 1
    for token in TOKEN.finditer(rest):
        depth += (token[0] in "[{(") - (token[0] in ")}]")
        if not depth:
            return name, split(rest[:token.start()]), rest[token.end():].strip().removeprefix("= ")
    raise ValueError(f"unbalanced: {line}")


def labelled(text):
    found = LABEL.match(text)
    return (found[1], text[found.end():]) if found else ("", text)


def uncommented(text):
    return re.sub(r" ?/\*.*?\*/", "", text) if "/*" in text else text


def unescape(text):
    def one(found):
        return chr(int(found[1][1:], 16)) if len(found[1]) > 1 else ESCAPES.get(found[1], found[1])

    return re.sub(r"\\(x[0-9a-f]{2}|.)", one, text.encode().decode("latin-1"))


def number(text):
    """Or None."""
    if found := re.fullmatch(r"(\d+)\*1024", text):
        return int(found[1]) * 1024
    if text == "NULL":
        return 0
    if not re.fullmatch(r"-?(0x[0-9a-f]+|\d+)", text):
        return None
    return int(text, 8 if re.fullmatch(r"0[0-7]+", text) else 16 if "x" in text else 10)
