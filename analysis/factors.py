"""The rows and factor levels that a regression or an ANOVA works on."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.checks import locate, numeric_column, require_columns
from trialtree.analysis.files.messages import quoted


def complete_rows(data: pd.DataFrame, columns: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """The rows with a value in each of the columns, and a note on those left out."""
    require_columns(data, columns)
    if data.empty:
        raise InputError(f"{locate(data)} has no rows.")
    empty = data[columns].isna()
    incomplete = empty.any(axis="columns").to_numpy()
    if not incomplete.any():
        return data[columns], []
    gaps = ", ".join(f"{name} ({count:,})" for name, count in empty.sum().items() if count)
    if incomplete.all():
        raise InputError(f"{locate(data)} has no row without an empty cell in {gaps}.")
    note = f"Left out {incomplete.sum():,} of {len(data):,} rows for an empty cell in {gaps}."
    return data.loc[~incomplete, columns], [note]


def predictor_values(data: pd.DataFrame, column: str) -> NDArray[np.float64]:
    """A continuous predictor. If it has words in it, they are slips or it is a factor."""
    if column in data and pd.api.types.is_string_dtype(data[column]):
        padded = data[column][data[column].str.fullmatch(r"0\d+", na=False)]
        for row, value in padded.head(1).items():
            raise InputError(
                f"{locate(data, row, column)}: {quoted(value)} could be a label or a number. "
                f"Write factor({column}), or remove the leading zeros."
            )
    try:
        return numeric_column(data, column)
    except InputError as error:
        if column not in data or pd.api.types.is_numeric_dtype(data[column]):
            raise
        raise InputError(f"{error} If the column holds labels, write factor({column}).") from None


def factor_codes(column: pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's level and the levels' names, ordered as R's factor() orders them.

    That is by size, or by the alphabet whatever the case; a categorical keeps its own order.
    The column must have no empty cells.
    """
    codes, levels = pd.factorize(column, sort=True)
    names = [_level_name(level) for level in levels]
    if pd.api.types.is_numeric_dtype(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return codes, names
    order = sorted(range(len(names)), key=lambda i: (names[i].casefold(), names[i].swapcase()))
    return np.argsort(order)[codes], [names[index] for index in order]


def _level_name(level: object) -> str:
    if isinstance(level, bool | np.bool_):
        return str(level).upper()
    return str(level).removesuffix(".0") if isinstance(level, float) else str(level)
