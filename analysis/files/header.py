"""Finding the header among a file's first rows, and naming the columns."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.grid import Grid
from trialtree.analysis.files.messages import listed, quoted
from trialtree.analysis.files.numbers import is_number, is_number_or_missing

SEARCHED_ROWS = 100
# What pandas and readr call a column that had no name when they read it.
PLACEHOLDER = re.compile(r"Unnamed: \d+|\.\.\.\d+")


@dataclass(frozen=True)
class Header:
    row: int
    matches: int
    """How many of the expected names it has."""
    width: int
    """The commonest width of the first rows."""


def find_header(grid: Grid, expected: Iterable[str]) -> Header:
    """The row with the most expected names, or else the first that is as wide as the table."""
    searched = range(min(len(grid), SEARCHED_ROWS))
    widths = Counter(grid.extents[searched].tolist())
    width = max(widths, key=lambda extent: (widths[extent], extent))
    keys = set(map(name_key, expected))
    # Only where the data has numbers does a row of words stand out as the header.
    last = grid.row(searched[-1])
    numeric = {position for position, cell in enumerate(last) if is_number(cell)}
    ranks = []
    may_be_in_data = False
    for index in searched:
        cells = grid.row(index)
        has_number = any(map(is_number_or_missing, cells))
        wide, full = 2 * len(cells) > width, len(cells) >= width
        matches = len(keys.intersection(map(name_key, cells)))
        if not may_be_in_data:
            filled = {position for position, cell in enumerate(cells) if cell}
            named = numeric - filled <= {0}  # R leaves its first column unnamed.
            stands_out = bool(numeric) and not has_number and full and named
            ranks.append((matches, stands_out, wide, -index))
        elif not has_number and matches > 1:
            ranks.append((matches, False, wide, -index))
        before_gap = index + 1 < len(grid) and grid.lines[index + 1] > grid.lines[index] + 1
        if wide and has_number and not before_gap:
            if full:
                break  # Data is never skipped as a title.
            may_be_in_data = True  # Or in titles such as "Study 1, 2024": only names can tell.
    best = max(ranks)
    return Header(row=-best[-1], matches=best[0], width=width)


def name_key(name: str) -> str:
    """What is left of a name when case, spacing and the habits of R and Excel are set aside."""
    key = re.sub(r"[\s._-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())
    # R turns the name 0010 into X0010, and Excel turns it into 10.
    digits = re.fullmatch(r"x?(\d+)", key)
    return digits[1].lstrip("0") or "0" if digits else key


def column_names(cells: list[str], expected: Iterable[str], place: str) -> list[str]:
    """The header's names, spelled as expected where they match. An unnamed column gets ""."""
    names = ["" if PLACEHOLDER.fullmatch(cell) else cell for cell in cells]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise InputError(f"{place}: {count} columns are named {quoted(name)}. Rename them.")
    wanted, found = _by_key(dict.fromkeys(expected)), _by_key(filter(None, names))
    spellings = {}
    for key, targets in wanted.items():
        missing = [name for name in targets if name not in found[key]]
        spare = [name for name in found[key] if name not in targets]
        if not missing or not spare:
            continue
        if len(targets) > 1:
            raise InputError(
                f"{place}: column {quoted(spare[0])} could be any of {listed(targets)}, which "
                "differ only in case or spelling. Write the name exactly."
            )
        if len(spare) > 1:
            raise InputError(
                f"{place}: each of the columns {listed(spare)} could be {quoted(missing[0])}. "
                "Give the right one exactly that name."
            )
        spellings[spare[0]] = missing[0]
    return [spellings.get(name, name) for name in names]


def _by_key(names: Iterable[str]) -> defaultdict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[name_key(name)].append(name)
    return groups
