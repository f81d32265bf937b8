"""Equality, constant and order restrictions, solved by writing each parameter in free ones."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.messages import quoted
from trialtree.analysis.mpt.algebra import Sum, check_branches, constant, multiply, variable
from trialtree.analysis.mpt.expressions import NAME, NUMBER
from trialtree.analysis.mpt.limits import (
    MAX_ORDERED,
    MAX_RESTRICTIONS,
    MAX_TEXT_CHARACTERS,
    SMALLEST_CONSTANT,
)

Operand = str | float
FIXED_EFFECT = "FE"
"""TreeBUGS's ``a = FE``: one value for all participants."""
_RELATION = re.compile(r"(<=|>=|==|[<>=])")
_FRACTION = re.compile(rf"({NUMBER.pattern})(?:\s*/\s*({NUMBER.pattern}))?")


@dataclass(frozen=True)
class Restriction:
    text: str
    place: str
    """How a message points to it."""
    equal: tuple[tuple[Operand, Operand], ...]
    ordered: tuple[tuple[Operand, Operand], ...]
    """Pairs of (lower, upper)."""

    def renamed(self, new: Mapping[str, str]) -> Restriction:
        def rename(match: re.Match[str]) -> str:
            return new.get(match[0], match[0])

        # Numbers are matched too, so that the e of 1e-3 is not taken for a name.
        text = re.sub(f"{NUMBER.pattern}|{NAME.pattern}", rename, self.text)
        return _parse_restriction(text, self.place)


class Definition(NamedTuple):
    """A parameter and its complement, each in terms of the free parameters."""

    value: Sum
    complement: Sum


class Solution(NamedTuple):
    definitions: dict[str, Definition]
    fixed_effects: tuple[str, ...]


def parse_restrictions(text: str, source: str = "") -> tuple[Restriction, ...]:
    """One restriction a line (or between semicolons): ``a=b=c``, ``g=.5``, ``a<b<c``."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"{source or 'restrictions'}: over the limit of {MAX_TEXT_CHARACTERS:,} characters"
        )
    restrictions, relations = [], 0
    for number, line in enumerate(text.splitlines(), 1):
        for part in filter(None, map(str.strip, line.partition("#")[0].split(";"))):
            place = f"{source}, line {number}" if source else f"restriction {quoted(part)}"
            relations += len(_RELATION.findall(part))
            if relations > MAX_RESTRICTIONS:
                raise InputError(f"{place}: over the limit of {MAX_RESTRICTIONS:,} relations")
            restrictions.append(_parse_restriction(part, place))
    return tuple(restrictions)


def _parse_restriction(text: str, place: str) -> Restriction:
    parts = _RELATION.split(text)
    if len(parts) == 1:
        raise InputError(f"{place}: a restriction needs =, < or >, as in a=b, g=0.5 or a<b")
    operands = [_operand(part.strip(), place) for part in parts[::2]]
    equal, ordered = [], []
    for relation, (left, right) in zip(parts[1::2], pairwise(operands), strict=True):
        if relation[0] == "=":
            equal.append((left, right))
        else:
            ordered.append((left, right) if relation[0] == "<" else (right, left))
    return Restriction("".join(text.split()), place, tuple(equal), tuple(ordered))


def _operand(text: str, place: str) -> Operand:
    if NAME.fullmatch(text):
        return text
    number = _FRACTION.fullmatch(text)
    if not number:
        raise InputError(f"{place}: {quoted(text)} is neither a parameter nor a number")
    divisor = float(number[2] or 1)
    if not divisor or not 0 <= float(number[1]) / divisor <= 1:
        raise InputError(f"{place}: {quoted(text)} is not a probability between 0 and 1")
    if 0 < float(number[1]) / divisor < SMALLEST_CONSTANT:
        raise InputError(f"{place}: {quoted(text)} is too small; write 0")
    return float(number[1]) / divisor


def unknown_parameter(name: str, parameters: Sequence[str]) -> str:
    close = difflib.get_close_matches(name[:100], parameters, n=1)
    hint = f"did you mean {close[0]}?" if close else f"it has {', '.join(parameters[:30])}"
    return f"the model has no parameter {quoted(name)}; {hint}"


def solve(parameters: Sequence[str], restrictions: Sequence[Restriction]) -> Solution:
    """Equal parameters take the name that was mentioned first, as in TreeBUGS."""
    stands_for: dict[Operand, Operand] = {name: name for name in parameters}
    mentioned: dict[Operand, int] = {}
    fixed_effects = []
    for restriction in restrictions:
        for left, right in restriction.equal:
            if right == FIXED_EFFECT and right not in stands_for:
                _check_known([left], stands_for, restriction)
                fixed_effects.append(left)
                continue
            _check_known([left, right], stands_for, restriction)
            pair = {stands_for.get(left, left), stands_for.get(right, right)}
            for operand in (left, right):
                mentioned.setdefault(operand, len(mentioned))
            if len(pair) == 2 and not any(isinstance(operand, str) for operand in pair):
                raise InputError(f"{restriction.place}: this sets two different numbers equal")
            kept = min(pair, key=lambda operand: (isinstance(operand, str), mentioned[operand]))
            stands_for = {name: kept if to in pair else to for name, to in stands_for.items()}

    order = _Order()
    for restriction in restrictions:
        for lower, upper in restriction.ordered:
            _check_known([lower, upper], stands_for, restriction)
            order.add(stands_for.get(lower, lower), stands_for.get(upper, upper), restriction)
    ordered = order.definitions(set(parameters))
    definitions = {
        name: ordered.get(stands_for[name]) or _itself(stands_for[name]) for name in parameters
    }
    shared = dict.fromkeys(stands_for.get(name, name) for name in fixed_effects)
    for name in shared:
        if isinstance(name, str) and definitions[name] != _itself(name):
            raise InputError(f"{name} cannot be both {FIXED_EFFECT} and in an order restriction")
    return Solution(definitions, tuple(name for name in shared if isinstance(name, str)))


def _check_known(
    operands: Iterable[Operand], known: dict[Operand, Operand], restriction: Restriction
) -> None:
    for operand in operands:
        if isinstance(operand, str) and operand not in known:
            message = unknown_parameter(operand, [str(name) for name in known])
            raise InputError(f"{restriction.place}: {message}")


def _itself(operand: Operand) -> Definition:
    if isinstance(operand, str):
        return Definition(variable(operand), variable(operand, complement=True))
    return Definition(constant(operand), constant(1 - operand))


class _Order:
    """A partial order, turned into free parameters as in Knapp and Batchelder (2004).

    Parameters are placed one by one between the tightest bounds L and U among those already
    placed (at first 0 and 1), as U*r + L*(1-r) with a new free parameter r.
    """

    def __init__(self) -> None:
        self._above: dict[Operand, set[Operand]] = {}
        self._places: dict[Operand, str] = {}

    def add(self, lower: Operand, upper: Operand, restriction: Restriction) -> None:
        if lower != upper and (upper == 0 or lower == 1):
            raise InputError(f"{restriction.place}: no probability is below 0 or above 1; use =")
        for operand in (lower, upper):
            self._above.setdefault(operand, set())
            self._places[operand] = restriction.place
        if len(self._above) > MAX_ORDERED:
            raise InputError(f"{restriction.place}: over the limit of {MAX_ORDERED} ordered terms")
        numbers = sorted(operand for operand in self._above if not isinstance(operand, str))
        for low, high in [*pairwise(numbers), (lower, upper)]:
            if low in self._above[high]:
                raise InputError(f"{restriction.place}: this order contradicts itself or another")
            if low != high and high not in self._above[low]:
                for operand, above in self._above.items():
                    if operand == low or low in above:
                        above |= {high} | self._above[high]

    def definitions(self, taken: set[str]) -> dict[Operand, Definition]:
        above = self._above
        below = {one: {other for other in above if one in above[other]} for one in above}
        placed: dict[Operand, Definition] = {
            one: _itself(one) for one in above if not isinstance(one, str)
        }

        def priority(name: Operand) -> tuple[bool, int, int]:
            related = above[name] | below[name]
            return bool(related & placed.keys()), len(related), len(below[name])

        while waiting := [one for one in above if one not in placed]:
            name = max(waiting, key=priority)
            lower = _tightest(below[name] & placed.keys(), above)
            upper = _tightest(above[name] & placed.keys(), below)
            if len(lower) > 1 or len(upper) > 1:
                raise InputError(
                    f"{self._places[name]}: {name} lies between several parameters that have no "
                    "order among themselves, which no tree model can express"
                )
            ratio = f"{name}_ratio" if lower or upper else str(name)
            while (lower or upper) and ratio in taken:
                ratio += "_"
            taken.add(ratio)
            low = placed[lower[0]] if lower else _itself(0.0)
            high = placed[upper[0]] if upper else _itself(1.0)
            try:
                placed[name] = _between(low, high, _itself(ratio))
            except InputError as error:
                raise InputError(f"{self._places[name]}: {error}") from None
        return placed


def _tightest(bounds: set[Operand], inward: dict[Operand, set[Operand]]) -> list[Operand]:
    return [bound for bound in bounds if not inward[bound] & bounds]


def _between(low: Definition, high: Definition, ratio: Definition) -> Definition:
    def mix(lower: Sum, upper: Sum) -> Sum:
        check_branches(len(lower) + len(upper))
        return multiply(upper, ratio.value) + multiply(lower, ratio.complement)

    return Definition(mix(low.value, high.value), mix(low.complement, high.complement))
