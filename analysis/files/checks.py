"""Checks on a table's columns, with messages that name the file, the line and the column.

They also take a notebook's frame, which has no file name and whose index is not a line number.
"""

import unicodedata
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.messages import listed, quoted
from trialtree.analysis.files.numbers import MAX_EXACT_INTEGER, NUMBER_PROBLEMS, is_number


def locate(frame: pd.DataFrame, row: Hashable | None = None, column: str | None = None) -> str:
    """A place for a message, such as "counts.csv, line 4, column 'n'". `row` is an index label."""
    parts = [str(frame.attrs.get("source", "the table"))]
    if row is not None:
        parts.append(f"{'line' if frame.index.name == 'line' else 'row'} {row}")
    if column is not None:
        parts.append(f"column {quoted(column)}")
    return ", ".join(parts)


def require_columns(frame: pd.DataFrame, names: Iterable[str]) -> None:
    """Refuse a table that lacks one of these columns, or has it twice."""
    names = list(names)
    missing = [name for name in names if name not in frame.columns]
    if missing:
        noun = "column" if len(missing) == 1 else "columns"
        raise InputError(
            f"{locate(frame)} has no {noun} {listed(missing)}. "
            f"Its columns are {listed(frame.columns)}."
        )
    for name in frame.columns[frame.columns.duplicated()].intersection(names):
        raise InputError(f"{locate(frame)} has two columns named {quoted(name)}. Rename one.")


def is_meant_as_numbers(frame: pd.DataFrame, column: str) -> bool:
    """Numbers with typing slips among them are still numbers, and must not pass for labels."""
    cells = frame[column]
    if isinstance(cells.dtype, pd.CategoricalDtype) or pd.api.types.is_bool_dtype(cells):
        return False
    if pd.api.types.is_numeric_dtype(cells) or column in frame.attrs.get(NUMBER_PROBLEMS, {}):
        return True
    times = cells.value_counts()
    numbers = np.array([is_number(str(value).strip()) for value in times.index], dtype=bool)
    return bool(2 * numbers.sum() > len(times) or 2 * times[numbers].sum() > times.sum())


def numeric_column(
    frame: pd.DataFrame, column: str, *, allow_missing: bool = False
) -> NDArray[np.float64]:
    """The column as finite numbers, with NaN for empty cells if those are allowed."""
    require_columns(frame, [column])
    cells = frame[column]
    # The reader knows why it left a column as text, such as a comma that can be read two ways.
    problem = frame.attrs.get(NUMBER_PROBLEMS, {}).get(column)
    if problem and not pd.api.types.is_numeric_dtype(cells):
        raise InputError(problem)
    values = pd.to_numeric(cells, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    empty = cells.isna().to_numpy()
    _refuse_first(frame, column, ~np.isfinite(values) & ~empty, "is not a number")
    if not allow_missing:
        _refuse_empty(frame, column, empty)
    return values


def count_column(frame: pd.DataFrame, column: str) -> NDArray[np.int64]:
    """The column as whole numbers of 0 or more."""
    values = numeric_column(frame, column)
    not_a_count = (values < 0) | (values != np.floor(values))
    _refuse_first(frame, column, not_a_count, "is not a count (a whole number, 0 or more)")
    _refuse_first(frame, column, values > MAX_EXACT_INTEGER, "is too large for a count")
    return values.astype(np.int64)


def text_column(frame: pd.DataFrame, column: str) -> pd.Series[str]:
    """The column as text, with no empty cell."""
    require_columns(frame, [column])
    texts = frame[column].astype(str)
    _refuse_empty(frame, column, (frame[column].isna() | (texts.str.strip() == "")).to_numpy())
    return texts


def require_distinct_labels(frame: pd.DataFrame, columns: Iterable[str]) -> None:
    """Refuse `young` beside `Young`, which would be two groups. Absent columns are passed over."""
    for column in columns:
        if column not in frame or pd.api.types.is_numeric_dtype(frame[column]):
            continue
        if isinstance(frame[column].dtype, pd.CategoricalDtype):
            continue  # Its levels were declared, not typed into rows.
        spellings: dict[str, str] = {}
        for row, label in frame[column].dropna().drop_duplicates().astype(str).items():
            key = unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
            if (earlier := spellings.setdefault(key, label)) != label:
                raise InputError(
                    f"{locate(frame, row, column)}: {quoted(label)} is almost {quoted(earlier)}. "
                    "Write them alike, or if they differ, give them names that differ more."
                )


def _refuse_first(frame: pd.DataFrame, column: str, bad: NDArray[np.bool_], cause: str) -> None:
    if bad.any():
        first = int(bad.argmax())
        place = locate(frame, frame.index[first], column)
        raise InputError(f"{place}: {quoted(frame[column].iloc[first])} {cause}.")


def _refuse_empty(frame: pd.DataFrame, column: str, empty: NDArray[np.bool_]) -> None:
    if empty.any():
        place = locate(frame, frame.index[int(empty.argmax())], column)
        raise InputError(f"{place}: the value is missing. Fill it in, or remove the row.")
