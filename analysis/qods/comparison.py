"""Whether groups of different participants differ in P(p) and P(q)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from trialtree.analysis.errors import InputError
from trialtree.analysis.monte_carlo import simulated_p
from trialtree.analysis.qods.cards import CARDS, PATTERNS, SELECTED, Floats, Integers
from trialtree.analysis.qods.estimation import best_points
from trialtree.analysis.qods.fitting import fit
from trialtree.analysis.qods.grouping import comparable_groups, stacked
from trialtree.analysis.qods.model import PUBLISHED, Model
from trialtree.analysis.qods.resampling import (
    batches,
    check_resamples,
    draw_without_replacement,
)
from trialtree.analysis.qods.selections import Selections, checked_counts, whole_numbers
from trialtree.analysis.results import Progress, Result, format_table

_GROUPS_AT_ONCE = 8


@dataclass(frozen=True)
class DifferenceTests:
    """Arrays with one entry per study."""

    g2: Floats
    df: int
    p_value: Floats
    """By permutation."""
    p_chi_square: Floats
    """Holds only for independent cards and an interior optimum."""
    null_g2: Floats
    """The statistic in each permutation, which are on an added first axis."""


def difference_test(
    counts: ArrayLike,
    n: ArrayLike | None = None,
    model: Model = PUBLISHED,
    *,
    resamples: int = 999,
    seed: int = 1,
    progress: Progress | None = None,
) -> DifferenceTests:
    """Likelihood-ratio tests of one P(p) and P(q) for all groups, for many studies at once.

    `counts` is patterns (..., groups, 16), whose participants are then dealt out to the groups
    anew, which is exact however the cards are associated. With `n` (..., groups), it is card
    counts (..., groups, 4), and each card is dealt out by itself.
    """
    from scipy.special import chdtrc

    check_resamples(resamples)
    patterns = whole_numbers(counts, 16) if n is None else None
    if patterns is not None:
        counts, n = patterns @ SELECTED, patterns.sum(axis=-1)
    cards, sizes = checked_counts(counts, np.asarray(n))
    if sizes.ndim == 0 or sizes.shape[-1] < 2:
        raise InputError("A comparison needs at least two groups.")
    shape, groups = sizes.shape[:-1], sizes.shape[-1]
    cards, sizes = cards.reshape(-1, groups, 4), sizes.reshape(-1, groups)
    pooled, everyone = checked_counts(cards.sum(axis=1), sizes.sum(axis=1))
    if patterns is None:
        urns = np.stack([pooled, everyone[:, None] - pooled], axis=-1)
    else:
        urns = patterns.reshape(-1, groups, 16).sum(axis=1, keepdims=True)
    common = _misfit(pooled, everyone, model)
    g2 = np.maximum(common - _misfit(cards, sizes, model).sum(axis=-1), 0)
    p_value, generator = np.empty(len(g2)), np.random.default_rng(seed)
    null = np.empty((resamples, len(g2)))
    for batch in batches(len(g2), resamples):
        left = np.repeat(urns[None, batch], resamples, axis=0)
        simulated = np.tile(common[batch], (resamples, 1))
        # Groups of like size get many of the same tables, which one call fits only once.
        for together in np.array_split(sizes[batch].T, -(-groups // _GROUPS_AT_ONCE)):
            selected = []
            for size in together:
                dealt = draw_without_replacement(generator, left, size[:, None])
                left -= dealt
                selected.append(dealt[..., 0] if patterns is None else dealt[..., 0, :] @ SELECTED)
            simulated -= _misfit(np.stack(selected), together[:, None], model).sum(axis=0)
        p_value[batch], null[:, batch] = simulated_p(g2[batch], simulated), simulated
        if progress:
            progress(batch.stop, len(g2))
    df = 2 * (groups - 1)
    g2 = g2.reshape(shape)
    null = null.reshape(resamples, *shape)
    return DifferenceTests(g2, df, p_value.reshape(shape), np.asarray(chdtrc(df, g2)), null)


def _misfit(cards: Integers, n: Integers, model: Model) -> Floats:
    """Minus twice the greatest log-likelihood."""
    losses = best_points((cards / n[..., None]).reshape(-1, 4).T, model)[1]
    return np.asarray(2 * n * losses.reshape(cards.shape[:-1]))


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    tests: pd.DataFrame
    differences: pd.DataFrame
    """First minus second, for each pair of groups and each of P(p) and P(q)."""
    by_participant: bool
    level: float

    def to_frame(self) -> pd.DataFrame:
        return self.tests

    def to_dict(self) -> dict[str, Any]:
        tables = {"tests": self.tests, "differences": self.differences}
        return {name: t.to_dict("records") for name, t in tables.items()} | {"notes": self.notes()}

    def notes(self) -> list[str]:
        return [
            "p_value comes from permuting participants, so it allows for associated cards."
            if self.by_participant
            else "Without every group's patterns, p_value has to take the cards to be independent.",
            f"Differences have {100 * self.level:g}% intervals, not adjusted for their number.",
        ]

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n\n{format_table(self.differences)}"


def compare_groups(
    table: pd.DataFrame,
    by: str | None = None,
    within: Sequence[str] = (),
    model: Model = PUBLISHED,
    *,
    level: float = 0.95,
    resamples: int = 999,
    seed: int = 1,
    progress: Progress | None = None,
) -> Comparison:
    """Tests whether the groups named in `by` share P(p) and P(q), in each stratum of `within`.

    An exported table is always split by task and subgroup, whose rows share participants.
    """
    strata = comparable_groups(table, by, within)
    tests, differences = [], []
    for done, (stratum, groups) in enumerate(strata, 1):
        known = groups.has_patterns.all()
        counts, n = (groups.patterns, None) if known else (groups.counts, groups.n)
        test = difference_test(counts, n, model, resamples=resamples, seed=seed)
        row = {"groups": len(groups.n), "n": groups.n.sum(), "g2": float(test.g2), "df": test.df}
        row |= {"p_value": float(test.p_value), "p_chi_square": float(test.p_chi_square)}
        tests.append((stratum, pd.DataFrame([row])))
        fits = fit(_as_table(groups), model, level=level, resamples=resamples, seed=seed)
        differences.append((stratum, _differences(fits.to_frame())))
        if progress:
            progress(done, len(strata))
    by_participant = all(groups.has_patterns.all() for _, groups in strata)
    return Comparison(stacked(tests), stacked(differences), by_participant, level)


def _as_table(groups: Selections) -> pd.DataFrame:
    patterns = np.where(groups.has_patterns[:, None], groups.patterns, np.nan)
    numbers = np.column_stack([groups.n, groups.counts, patterns])
    return groups.labels.join(pd.DataFrame(numbers, columns=["n", *CARDS, *PATTERNS]))


def _differences(fits: pd.DataFrame) -> pd.DataFrame:
    """Combines the two groups' own asymmetric intervals (Zou and Donner's MOVER method)."""
    first, second = np.triu_indices(len(fits), 1)
    names, frames = fits["group"].to_numpy(), []
    for parameter in ("prob_p", "prob_q"):
        value, low, high = fits[[parameter, f"{parameter}_low", f"{parameter}_high"]].to_numpy().T
        below, above, difference = value - low, high - value, value[first] - value[second]
        columns = {
            "first": names[first],
            "second": names[second],
            "parameter": parameter,
            "difference": difference,
            "low": difference - np.hypot(below[first], above[second]),
            "high": difference + np.hypot(above[first], below[second]),
        }
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames, ignore_index=True)
