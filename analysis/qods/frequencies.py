"""Tests on the selection frequencies themselves, which need no QODS fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.checks import locate
from trialtree.analysis.monte_carlo import simulated_p
from trialtree.analysis.qods.cards import CARDS, LOGICALLY_CORRECT, Floats, Integers
from trialtree.analysis.qods.grouping import Stratum, comparable_groups, stacked
from trialtree.analysis.qods.resampling import (
    batches,
    check_resamples,
    draw_without_replacement,
    pattern_probabilities,
)
from trialtree.analysis.qods.selections import read_selections
from trialtree.analysis.results import Result

INDEPENDENCE_DF = 11
_SHUFFLES = 9999


@dataclass(frozen=True, repr=False)
class Independence(Result):
    tests: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self.tests

    def notes(self) -> list[str]:
        return ["With few participants per pattern, trust p_simulated rather than p_value."]


def independence_test(
    table: pd.DataFrame, *, resamples: int = _SHUFFLES, seed: int = 1
) -> Independence:
    """G2 of the log-linear model with no association among the four cards (Hattori 2002).

    `p_simulated` is conditional on the card counts: each card is shuffled among the participants.
    """
    from scipy.special import chdtrc

    check_resamples(resamples)
    rows = read_selections(table)
    for row in table.index[~rows.has_patterns]:
        raise InputError(
            f"{locate(table, row)}: the test of independence needs the 16 patterns "
            "0000 to 1111. Card counts do not show who selected which cards together."
        )
    expected = rows.n[:, None] * pattern_probabilities(rows.counts / rows.n[:, None])
    g2 = _g2(rows.patterns, expected)
    p_simulated, generator = np.empty(len(g2)), np.random.default_rng(seed)
    for batch in batches(len(g2), resamples):
        shuffled = np.repeat(rows.n[None, batch, None], resamples, axis=0)
        for selected in rows.counts[batch].T:
            with_card = draw_without_replacement(generator, shuffled, selected)
            split = np.stack([shuffled - with_card, with_card], axis=-1)
            shuffled = split.reshape(*split.shape[:2], -1)
        p_simulated[batch] = simulated_p(g2[batch], _g2(shuffled, expected[batch]))
    results = {
        "n": rows.n,
        "g2": g2,
        "df": INDEPENDENCE_DF,
        "p_value": chdtrc(INDEPENDENCE_DF, g2),
        "p_simulated": p_simulated,
    }
    return Independence(rows.beside_labels(pd.DataFrame(results)))


def _g2(observed: Integers, expected: Floats) -> Floats:
    from scipy.special import rel_entr

    return np.asarray(np.maximum(2 * rel_entr(observed, expected).sum(axis=-1), 0))


@dataclass(frozen=True, repr=False)
class ProportionTests(Result):
    """One row per group and measure. The test is of that measure, so it repeats over groups."""

    tests: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self.tests

    def notes(self) -> list[str]:
        notes = [
            "Pearson's chi-square, with no correction for continuity or the number of tests. "
            "With small counts, trust p_simulated rather than p_value."
        ]
        if self.tests["df"].isna().any():
            notes.append("A measure that only one group has is not tested.")
        return notes


def proportion_test(
    measure: str, groups: Sequence[str], hits: Integers, n: Integers, seed: int
) -> pd.DataFrame:
    """Pearson's chi-square for equal proportions. It is 0 if everyone answered alike."""
    from scipy.special import chdtrc

    pooled, df = hits.sum() / n.sum(), len(n) - 1

    def statistic(counts: Integers) -> Floats:
        variance = pooled * (1 - pooled) or np.inf
        return np.asarray((n * (counts / n - pooled) ** 2).sum(axis=-1) / variance)

    urns = np.tile(n, (_SHUFFLES, 1))
    shuffled = draw_without_replacement(np.random.default_rng(seed), urns, np.asarray(hits.sum()))
    chi_square = statistic(hits)
    columns = {"measure": measure, "group": groups, "n": n, "count": hits, "share": hits / n}
    test = {
        "chi_square": float(chi_square),
        "df": df,
        "p_value": float(chdtrc(df, chi_square)),
        "p_simulated": float(simulated_p(chi_square, statistic(shuffled))),
    }
    return pd.DataFrame(columns | (test if df else dict.fromkeys(test, np.nan)))


def compare_cards(
    table: pd.DataFrame, by: str | None = None, within: Sequence[str] = (), *, seed: int = 1
) -> ProportionTests:
    """Tests each card's selection rate between groups, which are formed as in `compare_groups`.

    Where patterns are known, the measure `correct` is the choice of p and not-q alone.
    """
    parts: list[tuple[Stratum, pd.DataFrame]] = []
    for stratum, groups in comparable_groups(table, by, within):
        measures = dict(zip(CARDS, groups.counts.T, strict=True))
        if groups.has_patterns.all():
            measures["correct"] = groups.patterns[:, LOGICALLY_CORRECT]
        names = list(groups.labels["group"])
        parts += [
            (stratum, proportion_test(m, names, k, groups.n, seed)) for m, k in measures.items()
        ]
    return ProportionTests(stacked(parts))
