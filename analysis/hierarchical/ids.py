"""People's ids, by which their covariates are joined to their counts."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.checks import locate, text_column
from trialtree.analysis.files.header import name_key
from trialtree.analysis.files.messages import quoted
from trialtree.analysis.mpt.data import ID_COLUMNS


def with_index_as_id(table: pd.DataFrame, id_column: str | None) -> pd.DataFrame:
    """A notebook's frame may hold its ids in the index."""
    name = table.index.name
    is_id = isinstance(name, str) and (name == id_column or name_key(name) in ID_COLUMNS)
    return table.reset_index() if is_id and name not in table.columns else table


def as_labels(table: pd.DataFrame, column: str) -> list[str]:
    """As text, in which 1 and 1.0 are the same."""
    texts = text_column(table, column).str.strip()
    return texts.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True).tolist()


def unique_ids(table: pd.DataFrame, column: str) -> list[str]:
    ids = as_labels(table, column)
    repeated = pd.Index(ids).duplicated()
    if repeated.any():
        first = int(repeated.argmax())
        raise InputError(
            f"{locate(table, table.index[first], column)}: {quoted(ids[first])} occurs twice. "
            "Each person needs one row, and an id of their own."
        )
    return ids


def refuse_rival_ids(
    data: pd.DataFrame, covariates: pd.DataFrame, rows: NDArray[np.intp], column: str
) -> None:
    """`column` was chosen by its name alone, and may only count the rows of each table."""
    ours, theirs = data[rows >= 0], covariates.iloc[rows[rows >= 0]]
    their_names = {name_key(str(name)): name for name in theirs.columns}
    for name in ours.columns:
        key = name_key(str(name))
        if (
            key in ID_COLUMNS
            and key in their_names
            and differ(ours, theirs, name, their_names[key])
        ):
            raise InputError(
                f"{locate(data)} and {locate(covariates)} pair people differently by "
                f"{quoted(column)} and by {quoted(name)}. Name the column to join by with --id "
                "(in Python, id_column)."
            )


def differ(one: pd.DataFrame, other: pd.DataFrame, column: str, other_column: str) -> bool:
    """In any pair of rows that both have a value."""
    both = one[column].notna().to_numpy() & other[other_column].notna().to_numpy()
    return as_labels(one[both], column) != as_labels(other[both], other_column)
