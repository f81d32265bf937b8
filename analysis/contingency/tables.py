"""Data frames with a two-by-two table in each row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.checks import count_column, locate, require_columns
from trialtree.analysis.results import Result
from trialtree.analysis.two_by_two import (
    CELLS,
    MAX_OBSERVATIONS,
    TOO_MANY,
    Integers,
    associations,
    heuristic_sign,
)


def tables_in(frame: pd.DataFrame) -> Integers:
    require_columns(frame, CELLS)
    tables = np.column_stack([count_column(frame, cell) for cell in CELLS])
    for row in frame.index[tables.sum(axis=1) > MAX_OBSERVATIONS]:
        raise InputError(f"{locate(frame, row)}: {TOO_MANY}.")
    return tables


@dataclass(frozen=True, repr=False)
class Description(Result):
    tables: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self.tables

    def notes(self) -> list[str]:
        notes = ["heuristic_sign is the sign of delta_p that the skewed margins alone suggest."]
        if self.tables["phi"].isna().any():
            notes.append("phi is undefined where a margin is empty, and delta_p where a group is.")
        return notes


def describe(frame: pd.DataFrame) -> Description:
    """Adds phi, delta-p and the heuristic's sign to each row. With contexts, give a row to each."""
    tables = tables_in(frame)
    correlation, difference = associations(tables)
    added = {"phi": correlation, "delta_p": difference, "heuristic_sign": heuristic_sign(tables)}
    return Description(frame.assign(**added).reset_index(drop=True))
