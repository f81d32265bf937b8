"""Whether participants differ by more than chance."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from trialtree.analysis.errors import InputError
from trialtree.analysis.monte_carlo import simulated_p
from trialtree.analysis.mpt.algebra import Floats
from trialtree.analysis.mpt.data import count_matrix, table_notes
from trialtree.analysis.mpt.estimation import chunks
from trialtree.analysis.mpt.fits import chi_square_p
from trialtree.analysis.mpt.model import Model
from trialtree.analysis.mpt.simulation import check_samples
from trialtree.analysis.results import Progress, Result

_MOST_PERMUTED_OBSERVATIONS = 10_000_000
_CELLS_AT_ONCE = 200_000  # So that they stay in the processor's cache.


@dataclass(frozen=True, repr=False, eq=False)
class Heterogeneity(Result):
    """The test over all trees; ``trees`` has that of each."""

    chi_square: float
    df: int
    p_value: float
    simulated_p: float
    trees: pd.DataFrame
    remarks: tuple[str, ...] = ()

    def to_frame(self) -> pd.DataFrame:
        total = ["(all)", self.chi_square, self.df, self.p_value, self.simulated_p]
        together = pd.DataFrame([total], columns=self.trees.columns)
        return pd.concat([self.trees, together], ignore_index=True)

    def to_dict(self) -> dict[str, Any]:
        names = ("chi_square", "df", "p_value", "simulated_p")
        return {name: getattr(self, name) for name in names} | {
            "trees": self.trees.to_dict("records"),
            "notes": self.notes(),
        }

    def notes(self) -> list[str]:
        if (self.p_value if math.isnan(self.simulated_p) else self.simulated_p) >= 0.05:
            return [*self.remarks]
        advice = "Participants differ: bootstrap over them, or fit the hierarchical model."
        return [*self.remarks, advice]


def heterogeneity_test(
    model: Model,
    data: pd.DataFrame,
    *,
    samples: int = 2000,
    seed: int = 1,
    progress: Progress | None = None,
) -> Heterogeneity:
    """Pearson's chi-square of participants by categories, summed over trees (Smith & Batchelder
    2008). Such tables are sparse, so p is also simulated, from tables with the same margins."""
    check_samples(samples, "samples", least=0)
    counts, generator = count_matrix(model, data), np.random.default_rng(seed)
    rows, total = [], np.zeros(samples)
    for index, tree in enumerate(model.trees):
        table = counts[:, model.tree_of == index]
        table = table[table.any(axis=1)][:, table.any(axis=0)]
        if min(table.shape) > 1:
            statistic, df = float(_pearson(table, table)), math.prod(n - 1 for n in table.shape)
            simulated = _simulate(table, samples, generator)
            total += simulated
            rows.append((tree, statistic, df, *_p_values(statistic, df, simulated)))
        if progress:
            progress(index + 1, len(model.trees))
    if not rows:
        raise InputError("this test needs two or more participants, and answers that vary")
    trees = pd.DataFrame(rows, columns=["tree", "chi_square", "df", "p_value", "simulated_p"])
    statistic, df = float(trees["chi_square"].sum()), int(trees["df"].sum())
    remarks = table_notes(model, data)
    return Heterogeneity(statistic, df, *_p_values(statistic, df, total), trees, remarks)


def _p_values(statistic: float, df: int, simulated: Floats) -> tuple[float, float]:
    drawn = len(simulated) and not np.isnan(simulated).any()
    by_simulation = float(simulated_p(statistic, simulated)) if drawn else math.nan
    return chi_square_p(statistic, df), by_simulation


def _pearson(tables: Floats | NDArray[np.integer], margins_of: Floats) -> Floats:
    expected = np.outer(margins_of.sum(axis=1), margins_of.sum(axis=0)) / margins_of.sum()
    departures = (tables - expected).reshape(*tables.shape[:-2], -1)
    statistic: Floats = np.square(departures, out=departures) @ (1 / expected.ravel())
    return statistic


def _simulate(table: Floats, samples: int, generator: np.random.Generator) -> Floats:
    from scipy.stats import random_table

    simulated = np.full(samples, np.nan)
    if table.sum() <= _MOST_PERMUTED_OBSERVATIONS:
        tables = random_table(*(table.sum(axis=axis).astype(np.int64) for axis in (1, 0)))
        for part in chunks(samples, max(1, _CELLS_AT_ONCE // table.size), None):
            drawn = tables.rvs(part.stop - part.start, random_state=generator)
            simulated[part] = _pearson(drawn, table)
    return simulated
