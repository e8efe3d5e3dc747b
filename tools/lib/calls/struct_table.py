# SPDX-License-Identifier: GPL-2.0
"""Reads structs.tbl, and lays its structs out as a compiler would for each ABI."""
from __future__ import annotations

import re
from dataclasses import dataclass, field

ABIS = ("x86_64", "i386", "arm64")
TYPE = re.compile(r"(?:(?P<stored>\w*)(?P<star>\*)(?P<out>>?))?(?P<name>\w+)(?:\[(?P<early>\d+)\](?=:))?"
                  r"(?::(?P<format>\w+))?(?:(?P<bracket>[\[({])(?P<amount>[^,]+?)(?:,(?P<limit>\d+))?[\])}])?")
MEMBER = re.compile(r"(?P<marks>[-+?>!]*)(?P<name>\w*)(?:/(?P<c_name>\w*))?=(?P<type>\S+)")


class Mistake(Exception):
    """In the table."""


@dataclass(frozen=True)
class Type:
    """One type as it is written. A pointer's bracket says how much it points to; any other's makes an array."""
    name: str
    format: str = ""
    stored: str = ""
    out: bool = False
    bracket: str = ""
    amount: str = ""
    limit: int = 0

    @staticmethod
    def parse(text: str) -> "Type":
        if not (found := TYPE.fullmatch(text)):
            raise Mistake(f"'{text}' is not a type")
        return Type(found["name"], found["format"] or "", (found["stored"] or "ptr") if found["star"] else "",
                    bool(found["out"]), "[" if found["early"] else found["bracket"] or "",
                    found["early"] or found["amount"] or "", int(found["limit"] or 0))

    def element(self) -> "Type":
        return Type(self.name, self.format)


@dataclass
class Member:
    marks: str
    name: str
    c_name: str
    type: Type


@dataclass
class Row:
    """A struct with its members, or a choice with its cases."""
    is_choice: bool
    options: dict[str, str]
    members: list[Member] = field(default_factory=list)
    cases: list[tuple[list[str], Type]] = field(default_factory=list)


@dataclass(frozen=True)
class Size:
    bytes: int
    align: int


def round_up(size: int, align: int) -> int:
    return -(-size // align) * align


class Table:
    def __init__(self, path: str) -> None:
        self.rows: dict[str, Row] = {}
        self.aliases: dict[str, Type] = {}
        with open(path, encoding="ascii") as file:
            for number, line in enumerate(file, 1):
                try:
                    if line.strip() and not line.startswith("#"):
                        self.take(line)
                except (Mistake, ValueError) as mistake:
                    raise Mistake(f"{path}:{number}: {mistake}") from None

    def take(self, line: str) -> None:
        words = line.split()
        if words[0] in ("struct", "choice") and not line[0].isspace():
            options = dict(word.partition("=")[::2] for word in words[2:])
            self.rows[words[1]] = Row(words[0] == "choice", options)
        elif not line[0].isspace():
            name, _, text = words
            self.aliases[name] = Type.parse(text)
        elif (row := next(reversed(self.rows.values()))).is_choice:
            row.cases.append((words[:-2], Type.parse(words[-1])))
        else:
            for word in words:
                if not (found := MEMBER.fullmatch(word)):
                    raise Mistake(f"'{word}' is not a member")
                c_name = found["name"] if found["c_name"] is None else found["c_name"]
                row.members.append(Member(found["marks"], found["name"], c_name, Type.parse(found["type"])))


class Layout:
    """The table as one ABI has it."""

    def __init__(self, table: Table, abi: str) -> None:
        self.table, self.abi = table, abi
        self.word = 4 if abi == "i386" else 8

    def number(self, name: str) -> Size | None:
        if name in ("long", "ulong", "ptr"):
            return Size(self.word, self.word)
        if name in ("a64", "char"):
            return Size(8, 8) if name == "a64" else Size(1, 1)
        if found := re.fullmatch(r"[su](0|8|16|32|64)", name):
            return Size(int(found[1]) // 8, max(1, min(int(found[1]) // 8, self.word)))
        return None

    def row(self, name: str) -> Row:
        if row := self.table.rows.get(f"{name}@{self.abi}") or self.table.rows.get(name):
            return row
        raise Mistake(f"there is no type '{name}' for {self.abi}")

    def resolve(self, type_: Type) -> Type:
        while type_ == Type(type_.name) and type_.name in self.table.aliases:
            type_ = self.table.aliases[type_.name]
        return type_

    def size(self, type_: Type) -> Size:
        type_ = self.resolve(type_)
        if type_.stored:
            return self.size(Type(type_.stored))
        if type_.bracket:
            one = self.size(type_.element())
            return Size(one.bytes * int(type_.amount), one.align)
        if number := self.number(type_.name):
            return number
        row = self.row(type_.name)
        if not row.is_choice:
            return self.place(row)[1]
        sizes = [self.size(case) for _, case in row.cases]
        return Size(max(size.bytes for size in sizes), max(size.align for size in sizes))

    def place(self, row: Row) -> tuple[list[int], Size]:
        """The offset of each member, and the whole."""
        offsets, end, align = [], 0, 1
        for member in row.members:
            size = self.size(member.type)
            own = 1 if "packed" in row.options else size.align
            offsets.append(round_up(end, own))
            end, align = offsets[-1] + size.bytes, max(align, own)
        return offsets, Size(round_up(end, align), align)
