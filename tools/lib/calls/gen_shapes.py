# SPDX-License-Identifier: GPL-2.0
"""Turns structs.tbl into C, on standard output. shapes.h explains the result.

usage: gen_shapes.py names|rows structs.tbl calls.tbl constant_values.h
"""
from __future__ import annotations

import re
import sys

from struct_table import ABIS, Layout, Mistake, Row, Table, Type

USUAL_ELEMENTS = 32
MOST_BYTES = 4096
MARKS = {"?": "ST_MEMBER_UNLESS_ZERO", ">": "ST_MEMBER_OF_OUTPUT", "!": "ST_MEMBER_ON_SUCCESS",
         "+": "ST_MEMBER_LATE"}
IOC_SIZE_SHIFT, IOC_SIZE_MASK = 16, 0x3fff

# The operand for each member of the struct around.
Scope = dict[str, str]


def operand(source: str, size: int, at: int | str) -> str:
    return f"{{ ST_FROM_{source}, {size}, {at} }}"


def read_constants(path: str) -> dict[str, dict[str, int]]:
    with open(path, encoding="ascii") as file:
        sets = re.findall(r"constants_(\w+)\[\] = \{(.*?)\n\};", file.read(), re.S)
    return {name: {word: int(value) for value, word in re.findall(r'(\d+)ULL, "(\w+)"', body)} for name, body in sets}


class Output:
    """The tables of all ABIs, in which what is equal is shared."""

    def __init__(self, constants: dict[str, dict[str, int]]) -> None:
        self.constants = constants
        self.shapes = {"{}": 0}
        self.lists: dict[str, list[str]] = {"member": [], "case": []}
        self.starts: dict[tuple[str, ...], int] = {}
        self.formats: set[str] = set()
        self.shows: set[str] = set()
        self.pointing: set[int] = set()

    def shape(self, form: str, flags: list[str], points: bool = False, **fields: object) -> int:
        fields["flags"] = " | ".join(f"ST_SHAPE_{flag}" for flag in flags + ["POINTS"] * points) or 0
        text = "".join(f", .{key} = {value}" for key, value in fields.items())
        index = self.shapes.setdefault(f"{{ .form = ST_FORM_{form}{text} }}", len(self.shapes))
        if points:
            self.pointing.add(index)
        return index

    def series(self, kind: str, items: list[str]) -> int:
        if (kind, *items) not in self.starts:
            self.starts[kind, *items] = len(self.lists[kind])
            self.lists[kind] += items
        return self.starts[kind, *items]


class Builder:
    def __init__(self, layout: Layout, output: Output) -> None:
        self.layout, self.output = layout, output

    def operand(self, text: str, scope: Scope) -> str:
        if text in scope:
            return scope[text]
        if found := re.fullmatch(r"(\*?)@(\d?)", text):
            return operand("BEHIND_ARG" if found[1] else "ARG", 4, found[2] or "ST_ARG_SIBLING")
        if text.isdigit():
            return operand("NUMBER", 0, text)
        if text not in ("ret", "netlink"):
            raise Mistake(f"'{text}' is not a member, an argument or a number")
        return operand("ARG", 4, "ST_ARG_RET") if text == "ret" else operand("NETLINK", 0, 0)

    def number(self, type_: Type) -> int:
        size = self.layout.size(type_).bytes
        flags = ["SIGNED"] if type_.name == "long" or type_.name.startswith("s") else []
        name = type_.format or ("ptr" if type_.name == "ptr" else "")
        if not name or name == "hidden":
            return self.output.shape("HIDDEN" if name else "NUMBER", flags, size=size)
        if name.isupper():
            return self.output.shape("CONSTANT", [], size=size, how=f"ST_SET_{name}")
        self.output.formats.add(name)
        return self.output.shape("FORMATTED", flags, size=size, how=f"ST_FORMAT_{name.upper()}")

    def extent(self, type_: Type) -> int:
        """The bytes of one that are ever looked at."""
        type_ = self.layout.resolve(type_)
        if type_.stored or type_.bracket or self.layout.number(type_.name):
            return self.layout.size(type_).bytes
        row = self.layout.row(type_.name)
        ends = [offset + self.extent(member.type) for member, offset in zip(row.members, self.layout.place(row)[0])
                if "-" not in member.marks]
        return max(ends, default=self.layout.size(type_).bytes)

    def pointer(self, type_: Type, scope: Scope) -> int:
        flags = ["OUTPUT"] if type_.out else []
        fields: dict[str, object] = {"size": self.layout.size(type_).bytes}
        if type_.name == "string":
            return self.output.shape("STRING", flags, True, most=type_.amount or MOST_BYTES, **fields)
        fields["amount"] = self.operand(type_.amount or "1", scope)
        if type_.name in ("data", "text"):
            return self.output.shape("BYTES", flags + ["BUFFER", "PAYLOAD"] * (type_.name == "data"), True,
                                     most=type_.limit or 256, **fields)
        fields["inner"] = self.build(type_.element(), {})
        if type_.bracket in ("", "("):
            return self.output.shape("SIZED" if type_.bracket else "ONE", flags, True,
                                     most=self.extent(type_.element()), **fields)
        most = (type_.limit or USUAL_ELEMENTS) * self.layout.size(type_.element()).bytes
        if most > MOST_BYTES:
            raise Mistake(f"so many of {type_.name} take more than {MOST_BYTES} bytes")
        if type_.bracket == "[":
            return self.output.shape("MANY", flags, True, most=most, **fields)
        row = self.layout.row(type_.name)
        member, align = row.options["pitch"].split(",")
        flags += [option.upper() for option in ("tally", "payload") if option in row.options]
        return self.output.shape("CHAIN", flags, True, most=most, pitch=self.scope(row)[member],
                                 align=self.layout.word if align == "word" else align,
                                 skip=row.options.get("skip", 0), **fields)

    def scope(self, row: Row) -> Scope:
        return {member.name: operand("ELEMENT", self.layout.size(member.type).bytes, offset)
                for member, offset in zip(row.members, self.layout.place(row)[0])}

    def struct(self, row: Row) -> int:
        offsets, size = self.layout.place(row)
        if show := row.options.get("show"):
            self.output.shows.add(show)
            elastic = len(row.members) == 1 and row.members[0].name == "bytes"
            return self.output.shape("SHOWN", ["ELASTIC"] * elastic, size=size.bytes, how=f"ST_SHOW_{show.upper()}",
                                     most=offsets[-1] + self.extent(row.members[-1].type))
        scope, items, points = self.scope(row), [], False
        for member, offset in sorted(zip(row.members, offsets), key=lambda pair: "+" in pair[0].marks):
            if "-" in member.marks:
                continue
            shape = self.build(member.type, scope)
            points |= shape in self.output.pointing
            marks = " | ".join(MARKS[mark] for mark in member.marks if mark in MARKS) or 0
            items.append(f'{{ "{member.name}", {len(member.name)}, {marks}, {offset}, {shape} }}')
        filled = {"amount": scope[row.options["filled"]]} if "filled" in row.options else {}
        return self.output.shape("STRUCT", [], points, size=size.bytes, first=self.output.series("member", items),
                                 count=len(items), **filled)

    def values(self, row: Row, word: str, case: Type) -> list[int]:
        named = self.output.constants.get(row.options.get("set", ""), {})
        if word not in named and not word[0].isdigit():
            raise Mistake(f"the set {row.options.get('set')} has no {word}")
        value = named[word] if word in named else int(word, 0)
        size = value >> IOC_SIZE_SHIFT & IOC_SIZE_MASK
        if row.options.get("set") != "IOCTL" or self.layout.word == 8 or not size or not case.stored:
            return [value]
        # A request's number holds the size of its argument, and the set has those of 64-bit tasks.
        own = self.layout.size(case.element()).bytes
        return sorted({value, value + (own - size << IOC_SIZE_SHIFT)})

    def choice(self, row: Row, size: int, scope: Scope) -> int:
        mask, items, points = int(row.options.get("mask", "0xffffffff"), 0), [], False
        for words, case in row.cases:
            shape = self.build(case, scope)
            points |= shape in self.output.pointing
            tests = [(0, 0)] if words == ["*"] else [(mask, value) for word in words
                                                      for value in self.values(row, word, case)]
            items += [f"{{ {bits:#x}, {value:#x}, {shape} }}" for bits, value in tests]
        if row.cases[-1][0] != ["*"]:
            raise Mistake("a choice ends with the case *")
        return self.output.shape("CHOICE", [], points, size=size, first=self.output.series("case", items),
                                 count=len(items), amount=self.operand(row.options["on"], scope))

    def build(self, type_: Type, scope: Scope) -> int:
        type_ = self.layout.resolve(type_)
        size = self.layout.size(type_).bytes
        if type_.stored:
            return self.pointer(type_, scope)
        if type_.name == "char":
            return self.output.shape("CHARS", [], size=size)
        if type_.bracket:
            return self.output.shape("ARRAY", [], size=size, inner=self.build(type_.element(), scope))
        if self.layout.number(type_.name):
            return self.number(type_)
        row = self.layout.row(type_.name)
        return self.choice(row, size, scope) if row.is_choice else self.struct(row)

    def argument(self, name: str) -> int:
        """An argument that names a struct or a number points to one."""
        is_value = name in self.layout.table.aliases or (not self.layout.number(name) and self.layout.row(name).is_choice)
        return self.build(Type(name, stored="" if is_value else "ptr"), {})


def print_list(name: str, words: list[str]) -> None:
    print(f"#define ST_{name}_LIST(X)" + "".join(f" \\\n\tX({word.upper()}, {word})" for word in words))


def print_array(declaration: str, items: list[str]) -> None:
    print(f"const {declaration} = {{\n" + "".join(f"\t{item},\n" for item in items) + "};")


def main(part: str, structs: str, calls: str, constants: str) -> None:
    table, output = Table(structs), Output(read_constants(constants))
    with open(calls, encoding="ascii") as file:
        names = sorted({name for line in file if not line.startswith("#") for name in re.findall(r"&(\w+)", line)})
    roots = [[Builder(Layout(table, abi), output).argument(name) for name in names] for abi in ABIS]
    print("/* Generated from structs.tbl. */")
    if part == "names":
        print_list("ROOT", names)
        print_list("FORMAT", sorted(output.formats))
        print_list("SHOW", sorted(output.shows))
        return
    print_array("struct st_shape st_shapes[]", list(output.shapes))
    print_array("struct st_member st_members[]", output.lists["member"])
    print_array("struct st_case st_cases[]", output.lists["case"])
    print_array("uint16_t st_roots[ST_CALLS_UNKNOWN][ST_ROOTS]",
                [f"[ST_CALLS_{abi.upper()}] = {{ 0, {', '.join(map(str, row))} }}" for abi, row in zip(ABIS, roots)])


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Mistake as mistake:
        sys.exit(f"structs.tbl: {mistake}")
