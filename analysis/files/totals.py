"""A row of totals below a table. Read as data, it would count every observation twice."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.checks import locate
from trialtree.analysis.files.messages import quoted

LABEL = re.compile(r"\b(totals?|sums?|summen?|ergebnis)\b|gesamt|合計|総計|^[Σ∑]$", re.I)
MAX_LABEL_WORDS = 3
SEARCHED_ROWS = 5  # Means and notes may follow the totals.
LEAST_ADDENDS = 6


def refuse_total_row(frame: pd.DataFrame) -> None:
    """With a label such as "Total", one column that adds up is enough. With none, all must."""
    numbers = frame.select_dtypes("number").to_numpy(np.float64)
    first = max(len(frame) - SEARCHED_ROWS, 2)
    sums = np.nansum(numbers[:first], axis=0)
    for row in range(first, len(frame)):
        adds_up = np.isclose(sums, numbers[row])
        sums = sums + np.nan_to_num(numbers[row])
        if not (adds_up & (numbers[row] != 0)).any():
            continue
        texts = {name: cell for name, cell in frame.iloc[row].items() if isinstance(cell, str)}
        place = locate(frame, frame.index[row])
        for name, text in texts.items():
            if _is_label(text, frame[name]):
                raise InputError(
                    f"{place}: the row {quoted(text)} adds up the rows above it. "
                    "Remove it, or give it another label if it is data."
                )
        all_add_up = (adds_up | np.isnan(numbers[row])).all()
        if not texts and all_add_up and _is_beyond_chance(numbers[:row, adds_up]):
            raise InputError(
                f"{place}: the row adds up the rows above it. "
                "Remove it, or move it to the top if it is data."
            )


def _is_label(text: str, column: pd.Series[str]) -> bool:
    """A sentence is not, nor is a condition that other rows have too."""
    is_short = len(text.split()) <= MAX_LABEL_WORDS
    return bool(is_short and LABEL.search(text) and (column == text).sum() == 1)


def _is_beyond_chance(addends: NDArray[np.float64]) -> bool:
    """A few numbers, or numbers of both signs, often add up to the next one."""
    counts = (addends > 0).sum(axis=0)
    return bool(not (addends < 0).any() and counts[counts > 1].sum() >= LEAST_ADDENDS)
