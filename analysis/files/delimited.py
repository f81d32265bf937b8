"""Text with commas, semicolons, tabs, bars or spaces between its cells."""

import csv
import re
from collections.abc import Sequence
from io import StringIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trialtree.analysis.errors import InputError
from trialtree.analysis.files import limits
from trialtree.analysis.files.grid import Grid
from trialtree.analysis.files.header import SEARCHED_ROWS, find_header
from trialtree.analysis.files.numbers import is_number_or_missing

# In order of preference: a comma is the likeliest to be part of a value.
SEPARATORS = "\t;,|"
SINGLE_COLUMN = "\x1f"
SAMPLE_CHARACTERS = 500_000
BATCH_CELLS = 100_000


def find_separator(text: str, expected: Sequence[str], name: str) -> str:
    """The separator that brings out the most expected names, then the most even rows."""
    lines = text[:SAMPLE_CHARACTERS].lstrip("\n").split("\n")[:SEARCHED_ROWS]
    sample = "\n".join(lines).rstrip()
    spaced = _may_be_spaced(sample.rpartition("\n")[2])
    ranks = {}
    for separator in SINGLE_COLUMN + SEPARATORS + " " * spaced:
        if separator != SINGLE_COLUMN and separator not in sample:
            continue
        grid = _parse(sample, separator, name, strict=False)
        if not grid:
            continue
        header = find_header(grid, expected)
        if separator == SINGLE_COLUMN:
            ranks[separator] = (header.matches, header.matches > 0, 1.0)
        else:
            width = grid.widths[header.row]
            ranks[separator] = (header.matches, width > 1, float(np.mean(grid.widths == width)))
    return max(ranks, key=ranks.__getitem__, default=SINGLE_COLUMN)


def _may_be_spaced(line: str) -> bool:
    """Spaces separate cells only beside a number or a quoted cell, and never in a sentence."""
    bare = re.sub('"[^"]*"', "0", line)
    cells = bare.split()
    has_value = len(cells) > 1 and any(map(is_number_or_missing, cells))
    return has_value and not re.search("[;\t]|, ", bare)


def split_cells(text: str, separator: str, name: str) -> Grid:
    lines = text.count("\n")
    limits.check(name, lines, limits.LINES, "lines")
    limits.check(name, lines + text.count(separator), limits.CELLS, "cells")
    grid = None if separator == " " else _split_plain(text, separator)
    return _parse(text, separator, name, strict=True) if grid is None else grid


def _split_plain(text: str, separator: str) -> Grid | None:
    """The fast way, for a file whose quotes hide no separator, line end or quote."""
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
    rows = pc.split_pattern(lines, separator)
    cells = rows.flatten()
    if '"' in text:
        gap = re.escape(separator)
        cell = f'(?:"[^"{gap}]*"|[^"{gap}]*)'
        if not pc.all(pc.match_substring_regex(lines, f"^{cell}(?:{gap}{cell})*$")).as_py():
            return None
        cells = pc.ascii_trim(cells, '"')
    return Grid.of(cells, rows.value_lengths().to_numpy(), np.arange(1, len(rows) + 1))


def _parse(text: str, separator: str, name: str, *, strict: bool) -> Grid:
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    batches, cells, widths, lines = [], [], [], [1]
    try:
        for row in reader:
            cells += row
            widths.append(len(row))
            lines.append(reader.line_num + 1)
            if len(cells) > BATCH_CELLS:
                batches.append(pa.array(cells, pa.large_string()))
                cells = []
    except csv.Error as error:
        if strict:
            raise InputError(
                f"{name}, line {lines[-1]}: a cell begins with a quotation mark but does not end "
                f"with one, or is longer than {csv.field_size_limit():,} characters. Put the whole "
                'cell in quotation marks and double those inside it: "a ""quoted"" word".'
            ) from error
    batches.append(pa.array(cells, pa.large_string()))
    return Grid.of(
        pa.concat_arrays(batches), np.array(widths, np.int64), np.array(lines[:-1], np.int64)
    )
