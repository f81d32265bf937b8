"""Two-by-two tables (k00, k01, k10, k11): group A with + and -, then group B with + and -.

Apart from the contingency models, because the study editor needs these and no pandas.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trialtree.analysis.errors import InputError

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

CELLS = ("k00", "k01", "k10", "k11")
MAX_OBSERVATIONS = 10_000_000
TOO_MANY = f"a table can hold at most {MAX_OBSERVATIONS:,} observations"


def checked_tables(tables: ArrayLike) -> Integers:
    cells = np.asarray(tables, dtype=float)
    if cells.shape[-1:] != (4,):
        raise InputError("A table is four counts: k00, k01, k10 and k11.")
    wrong = ~((cells >= 0) & (cells == np.floor(cells)))
    if wrong.any():
        raise InputError(f"{cells[wrong][0]:g} is not a count (a whole number, 0 or more).")
    if (cells.sum(axis=-1) > MAX_OBSERVATIONS).any():
        raise InputError(f"The counts are too large: {TOO_MANY}.")
    return cells.astype(np.int64)


def margins(tables: Integers) -> tuple[Integers, Integers, Integers, Integers]:
    """The totals of A, B, + and -."""
    k00, k01, k10, k11 = np.moveaxis(tables, -1, 0)
    return k00 + k01, k10 + k11, k00 + k10, k01 + k11


def associations(tables: Integers) -> tuple[Floats, Floats]:
    """phi and delta-p, with NaN where a margin that they divide by is empty."""
    a, b, plus, minus = (np.where(total > 0, total, np.nan) for total in margins(tables))
    cross = tables[..., 0] * tables[..., 3] - tables[..., 1] * tables[..., 2]
    return cross / np.sqrt(a * b * plus * minus), cross / (a * b)


def phi(tables: ArrayLike) -> Floats:
    """The correlation of group and outcome: (k00 k11 - k01 k10) / sqrt(product of the margins)."""
    values = associations(checked_tables(tables))[0]
    if np.isnan(values).any():
        raise InputError("phi is undefined where a group or an outcome was never observed.")
    return values


def delta_p(tables: ArrayLike) -> Floats:
    """P(+ | A) - P(+ | B)."""
    values = associations(checked_tables(tables))[1]
    if np.isnan(values).any():
        raise InputError("delta-p is undefined where a group was never observed.")
    return values


def heuristic_sign(tables: ArrayLike) -> Integers:
    """The sign of delta-p that the pseudocontingency heuristic infers (Bott et al. 2020).

    It pairs the frequent group with the frequent outcome, and is 0 if either margin is even.
    """
    a, b, plus, minus = margins(checked_tables(tables))
    return np.asarray(np.sign(a - b) * np.sign(plus - minus))
