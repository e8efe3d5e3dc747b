#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Checks that the folders of a tree use each other one way.

usage: check-layers.py [--objects DIR] TREE...

TREE/layers lists the tree's folders, top first. Each may use only what is on the lines
below it, so those that share a line may not use each other. "#" begins a comment.

    folder      with all that is under it, but for what has an entry of its own
    folder/*    each folder in it, as if they shared a line
    name.h      one file
    .           the files at the top of the tree

A use is an #include. With --objects it is also an undefined symbol in DIR/TREE/NAME.o,
which finds a call that goes up through a declaration in a lower header. Trees are given
top first too. A tree that has no list is passed over.
"""
import argparse
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


class Layer(NamedTuple):
    depth: tuple[int, int]  # of its tree, and of its line
    path: Path


def read_layers(tree: Path, tree_depth: int) -> Iterator[Layer]:
    for number, line in enumerate((tree / 'layers').read_text().splitlines()):
        for entry in line.partition('#')[0].split():
            paths = [tree / entry]
            if entry.endswith('/*'):
                paths = [path for path in sorted(tree.glob(entry)) if path.is_dir()]
            yield from (Layer((tree_depth, number), path) for path in paths)


def find_layer(source: Path, tree: Path, layers: dict[Path, Layer]) -> Layer | None:
    for path in (source, *source.parents):
        if path == tree:
            return layers.get(tree) if source.parent == tree else None
        if path in layers:
            return layers[path]
    return None


def includes(source: Path, trees: list[Path]) -> Iterator[tuple[str, Path]]:
    """Each header is looked for beside the source, then from the top of its tree and the others."""
    roots = [source.parent, *sorted(trees, key=lambda tree: not source.is_relative_to(tree))]
    for name in INCLUDE.findall(source.read_text()):
        header = next((root / name for root in roots if (root / name).is_file()), None)
        if header:
            yield f'includes {name}', Path(os.path.normpath(header))


def symbol_uses(sources: list[Path], folder: Path) -> Iterator[tuple[Path, str, Path]]:
    objects = {str(folder / source.with_suffix('.o')): source for source in sources}
    built = [name for name in objects if os.path.exists(name)]
    if not built:
        sys.exit(f'{folder} has no objects of {sources[0].parts[0]}: build them first')
    listing = subprocess.run(['nm', '-APg', *built], check=True, stdout=subprocess.PIPE, text=True)
    rows = [(objects[row[0][:-1]], row[1], row[2] == 'U')
            for row in map(str.split, listing.stdout.splitlines())]
    defined = {symbol: source for source, symbol, undefined in rows if not undefined}
    for source, symbol, undefined in rows:
        if undefined and symbol in defined:
            yield source, f'uses {symbol}', defined[symbol]


def check(trees: list[Path], objects: Path | None) -> Iterator[str]:
    layer_of: dict[Path, Layer] = {}
    uses: list[tuple[Path, str, Path]] = []
    for depth, tree in enumerate(trees):
        if not (tree / 'layers').exists():
            continue
        layers = {layer.path: layer for layer in read_layers(tree, depth)}
        sources = sorted(tree.rglob('*.[ch]'))
        yield from (f'{tree}/layers: there is no {path}' for path in layers if not path.exists())
        for source in sources:
            if layer := find_layer(source, tree, layers):
                layer_of[source] = layer
            else:
                yield f'{source}: its folder is missing from {tree}/layers'
            uses += [(source, how, header) for how, header in includes(source, trees)]
        if objects:
            uses += symbol_uses([source for source in sources if source.suffix == '.c'], objects)

    for source, how, target in uses:
        user, used = layer_of.get(source), layer_of.get(target)
        if user and used and user != used and used.depth <= user.depth:
            yield f'{source}: {how}, but {used.path} is not below {user.path}'


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument('--objects', type=Path, metavar='DIR')
    parser.add_argument('trees', type=Path, nargs='+', metavar='TREE')
    arguments = parser.parse_args()
    faults = list(check(arguments.trees, arguments.objects))
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == '__main__':
    sys.exit(main())
