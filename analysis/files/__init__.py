"""The one reader for every table and text file that a user gives us (docs/input-files.md)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from trialtree.analysis.files import limits
from trialtree.analysis.files.text import Source, read_bytes, read_text, source_name

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Source", "read_table", "read_text"]


def read_table(
    source: Source,
    *,
    name: str | None = None,
    text_columns: Iterable[str] = (),
    literal_columns: Iterable[str] = (),
    expected: Iterable[str] = (),
) -> pd.DataFrame:
    """The table in a delimited text file or an xlsx workbook, given as a path or as its bytes.

    Columns of numbers are int64 or float64. The others, and `text_columns`, are text. Names in
    `expected` and `text_columns` help to find the header, and are matched whatever their case and
    spacing; the table need not have them. The index is the line in the file, and
    `attrs["source"]` is `name`, which is what messages call the file. `literal_columns` are text
    columns in which only an empty cell is missing, for labels such as "NA".
    """
    # The server reads study files as text, and starts faster without pandas.
    from trialtree.analysis.files.table import parse_table

    name = source_name(source, name)
    data = read_bytes(source, name, limits.TABLE_BYTES)
    literal = list(literal_columns)
    return parse_table(data, name, [*text_columns, *literal], literal, list(expected))
