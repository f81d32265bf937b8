"""Which columns hold numbers, and whether their decimal mark is a point or a comma."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

MISSING_TEXT = ("", "NA", "NaN", "#N/A", "#NV", "<NA>")
# Among words these may be meant, such as a condition named "null".
MISSING_NUMBER = (*MISSING_TEXT, "N/A", "n/a", "na", "nan", "NULL", "null", "#NULL!", ".")
MAX_EXACT_INTEGER = 2**53
NUMBER_PROBLEMS = "number_problems"
"""The key in `frame.attrs` of the reasons why columns with numbers in them stayed text."""

OTHER_MARK = {".": ",", ",": "."}
SIGN = "[-+−]?"
THOUSANDS_GAP = "[ \u00a0\u2009\u202f'’]"
# What a Japanese or Chinese keyboard types.
FULL_WIDTH = dict(zip("０１２３４５６７８９．－", "0123456789.-", strict=True))


def _pattern(mark: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:(?:[{OTHER_MARK[mark]}]|{THOUSANDS_GAP})[0-9]{{3}})+"
    digits = f"(?:(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    return f"^{SIGN}{digits}(?:[eE][-+]?[0-9]+)?$"


PATTERNS = {mark: _pattern(mark) for mark in OTHER_MARK}
# Such as 1.234, where the mark may stand before decimals or after thousands.
TWO_READINGS = {mark: f"^{SIGN}[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}$" for mark in OTHER_MARK}
ANY_NUMBER = re.compile("|".join(PATTERNS.values()))
# Leading zeros, or more digits than a float keeps: a number would not give the same id back.
IDENTIFIER = "^(?:0[0-9]+|[0-9]{16,})$"


def is_number(cell: str) -> bool:
    return ANY_NUMBER.match(cell) is not None


def is_number_or_missing(cell: str) -> bool:
    """An empty cell is neither, since titles and headers have them too."""
    return bool(cell) and (cell in MISSING_NUMBER or is_number(cell))


@dataclass(frozen=True)
class Numerals:
    """A column's distinct values, and the decimal marks with which all of them are numbers."""

    values: pa.Array
    marks: frozenset[str]

    @classmethod
    def of(cls, values: pa.Array, points_are_decimal: bool) -> Numerals:
        if _any(values, f"[{''.join(FULL_WIDTH)}]"):
            for wide, narrow in FULL_WIDTH.items():
                values = pc.replace_substring(values, wide, narrow)
        if _any(values, IDENTIFIER):
            return cls(values, frozenset())
        possible = "." if points_are_decimal and _any(values, TWO_READINGS["."]) else ".,"
        marks = (mark for mark in possible if not pc.any(_misfits(values, mark)).as_py())
        return cls(values, frozenset(marks))

    def proven_mark(self) -> str | None:
        """An ordinal such as the German "1." proves nothing."""
        if len(self.marks) == 1 and _any(self.values, "[.,][0-9]"):
            return max(self.marks)
        return None

    def doubtful_thousands(self, mark: str) -> str | None:
        """A value such as 1.234 that `mark` makes 1234, though no other value is even 100."""
        doubtful = pc.match_substring_regex(self.values, TWO_READINGS[OTHER_MARK[mark]])
        if not (value := _first(self.values, doubtful)):
            return None
        others = Numerals(self.values.filter(pc.invert(doubtful)), self.marks).parse(mark)
        return None if (np.abs(others) >= 100).any() else value

    def ambiguous_value(self) -> str | None:
        """A value such as 1,234, if nothing else in the column shows how to read it."""
        if len(self.marks) < 2:
            return None
        return _first(self.values, pc.match_substring_regex(self.values, "[.,]"))

    def stray_value(self) -> str | None:
        """The first value that keeps a column with decimal commas from being numbers."""
        if not _any(self.values, f"^{SIGN}[0-9.]*,[0-9]+$"):
            return None
        misfits = [_misfits(self.values, mark) for mark in PATTERNS]
        return _first(self.values, min(misfits, key=lambda mask: pc.sum(mask).as_py()))

    def parse(self, mark: str) -> NDArray[np.int64] | NDArray[np.float64]:
        values = self.values
        unwanted = f"^[+]|[{OTHER_MARK[mark]}]|{THOUSANDS_GAP}"
        if _any(values, f"{unwanted}|[,−]"):
            values = pc.replace_substring_regex(values, unwanted, "")
            values = pc.replace_substring(pc.replace_substring(values, ",", "."), "−", "-")
        whole = len(values) and not values.null_count and not _any(values, "[.eE]|[0-9]{16}")
        numbers: NDArray[np.float64] = values.cast(pa.float64()).to_numpy(zero_copy_only=False)
        return numbers.astype(np.int64) if whole else numbers


def settle_mark(value: str, marks_elsewhere: set[str], usual_mark: str) -> str | None:
    """The decimal mark for a value such as 1,234, or None if the file leaves it open.

    `marks_elsewhere` are those that other columns prove. `usual_mark` goes with the separator.
    """
    looks_usual = usual_mark in value
    if len(marks_elsewhere) != 1:
        return usual_mark if looks_usual else None
    [proven] = marks_elsewhere
    return None if looks_usual and proven != usual_mark else proven


def _misfits(values: pa.Array, mark: str) -> pa.Array:
    return pc.invert(pc.match_substring_regex(values, PATTERNS[mark]))


def _any(values: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(values, pattern)).as_py())


def _first(values: pa.Array, mask: pa.Array) -> str | None:
    chosen = values.filter(mask)
    return str(chosen[0].as_py()) if len(chosen) else None
