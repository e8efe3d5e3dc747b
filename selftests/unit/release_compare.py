#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: release_compare.py json|csv RELEASED NOW

Succeeds if NOW has all that RELEASED has. JSON objects may have gained members, and CSV rows
fields at their end. Otherwise it prints the first difference.
"""
import csv
import json
import sys
from typing import Iterator


def documents(text: str) -> Iterator[tuple[bool, object]]:
    """Each JSON value of a series, and whether it is on one line."""
    decoder, at = json.JSONDecoder(), 0
    while at < len(text):
        value, end = decoder.raw_decode(text, at)
        yield "\n" not in text[at:end], value
        if text[end:end + 1] != "\n":
            sys.exit(f"no newline after the value that ends at byte {end}")
        at = end + 1


def compare(where: str, old: object, new: object) -> None:
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key not in new:
                sys.exit(f"{where}.{key} is gone")
            compare(f"{where}.{key}", value, new[key])
    elif isinstance(old, list) and isinstance(new, list):
        for index, (was, now) in enumerate(zip(old, new)):
            compare(f"{where}[{index}]", was, now)
        if len(old) != len(new):
            sys.exit(f"{where} had {len(old)} elements, and has {len(new)}")
    elif type(old) is not type(new) or old != new:
        sys.exit(f"{where} was {old!r:.200}, and is {new!r:.200}")


def compare_json(old_text: str, new_text: str) -> None:
    old, new = list(documents(old_text)), list(documents(new_text))
    compare("values", [value for _, value in old], [value for _, value in new])
    if any(was and not now for (was, _), (now, _) in zip(old, new)):
        sys.exit("a value that was one line is now several")


def compare_csv(old_text: str, new_text: str) -> None:
    old, new = (list(csv.reader(text.split("\n"))) for text in (old_text, new_text))
    for was, now in zip(old, new):
        del now[len(was):]
    compare("rows", old, new)


def read(path: str) -> str:
    with open(path, encoding="utf-8", newline="") as file:
        return file.read()


{"json": compare_json, "csv": compare_csv}[sys.argv[1]](read(sys.argv[2]), read(sys.argv[3]))
