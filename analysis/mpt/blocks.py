"""Splitting a model into blocks of trees that share no parameter.

Each block is searched alone. A start then has to be lucky in one block only, not in all at once,
and the matrices stay small however many groups there are.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trialtree.analysis.mpt.algebra import parameters_of
from trialtree.analysis.mpt.model import Model

if TYPE_CHECKING:
    from trialtree.analysis.mpt.likelihood import Circuit

Positions = NDArray[np.intp]


class Block(NamedTuple):
    parameters: Positions
    """In ``model.parameters``, sorted by name so that the order of a file's lines has no effect."""
    categories: Positions
    written: Positions
    """In ``model.definitions``."""
    circuit: Circuit
    extended: Circuit
    """With two more categories for each written parameter: its complement and its value."""


@lru_cache(maxsize=32)
def blocks_of(model: Model) -> tuple[Block, ...]:
    from trialtree.analysis.mpt.likelihood import build_circuit

    uses = [parameters_of(terms) for terms in model.branches]
    definitions = list(model.definitions.values())
    depends = [parameters_of(value) for value, _ in definitions]
    links: list[Sequence[Hashable]] = [
        *((int(tree), *names) for tree, names in zip(model.tree_of, uses, strict=True)),
        *depends,
    ]
    position = {name: index for index, name in enumerate(model.parameters)}
    blocks = []
    for members in connected(links):
        names = sorted(member for member in members if isinstance(member, str))
        if not names:
            continue
        categories = [index for index, tree in enumerate(model.tree_of) if tree in members]
        written = [index for index, free in enumerate(depends) if members.intersection(free)]
        branches = [model.branches[index] for index in categories]
        held = [terms for index in written for terms in reversed(definitions[index])]
        blocks.append(
            Block(
                np.array([position[name] for name in names], dtype=np.intp),
                np.array(categories, dtype=np.intp),
                np.array(written, dtype=np.intp),
                build_circuit(branches, names),
                build_circuit(branches + held, names),
            )
        )
    return tuple(blocks)


def connected(links: Iterable[Iterable[Hashable]]) -> list[set[Hashable]]:
    """The sets that remain when all that overlap are merged."""
    groups: list[set[Hashable]] = []
    for link in filter(None, map(set, links)):
        merged = link.union(*(group for group in groups if not group.isdisjoint(link)))
        groups = [group for group in groups if group.isdisjoint(link)] + [merged]
    return groups
