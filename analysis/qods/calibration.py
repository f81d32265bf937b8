"""Estimating the selection tendency function itself, together with P(p) and P(q)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.checks import locate
from trialtree.analysis.qods import search
from trialtree.analysis.qods.cards import CARDS, Floats, Integers
from trialtree.analysis.qods.estimation import describe_optimum, deviance, loss
from trialtree.analysis.qods.grouping import is_export
from trialtree.analysis.qods.model import PUBLISHED, Model, information_shares, logistic
from trialtree.analysis.qods.selections import read_selections
from trialtree.analysis.results import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CHI_SQUARE_95 = 3.841
# A range of P(p) this wide no longer tells a rare p from a common one.
_LOOSE = 0.2


@dataclass(frozen=True, repr=False)
class Calibration(Result):
    model: Model
    """The model given, with the fitted a and b: ready for `fit`."""
    prob_p: float
    prob_q: float
    g2: float
    optimum: str
    n: int
    rows: int
    observed: Floats
    rival_prob_p: Floats
    rival_b: Floats
    """P(p) and b of some solutions that the data do not reject at 5%."""

    @property
    def a(self) -> float:
        return self.model.a

    @property
    def b(self) -> float:
        return self.model.b

    def _summary(self) -> dict[str, Any]:
        names = ("a", "b", "prob_p", "prob_q", "g2", "n", "optimum")
        return {name: getattr(self, name) for name in names}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([self._summary()])

    def to_dict(self) -> dict[str, Any]:
        return self._summary() | {"notes": self.notes()}

    def notes(self) -> list[str]:
        notes = ["Four parameters are fitted to four proportions, so there is no test of fit."]
        if self.rows > 1:
            notes.append(f"{self.rows:,} rows are pooled: they should share one P(p) and one P(q).")
        if np.ptp(self.rival_prob_p) > _LOOSE:
            notes.append(
                "These rates leave the tendency function poorly determined: solutions with P(p) "
                f"from {self.rival_prob_p.min():.2f} to {self.rival_prob_p.max():.2f} and b from "
                f"{self.rival_b.min():.1f} to {self.rival_b.max():.1f} fit about as well."
            )
        if self.g2 > 0.01:
            notes.append("No tendency function reproduces these proportions. This is the closest.")
        return notes

    def plot(self) -> Figure:
        from trialtree.analysis.qods.figures import plot_calibration

        return plot_calibration(self)


def calibrate(table: pd.DataFrame, model: Model = PUBLISHED) -> Calibration:
    """Fits a, b, P(p) and P(q) to the pooled rows by maximum likelihood (Hattori 2002, Eq. 6).

    Of an exported table only the subgroup `all` is pooled, because the others repeat it.
    """
    if is_export(table) and (table["subgroup"] == "all").any():
        table = table[table["subgroup"] == "all"]
    rows = read_selections(table)
    if not len(rows.n):
        raise InputError(f"{locate(table)} has no rows to calibrate on.")
    n = rows.n.sum()
    rates = rows.counts.sum(axis=0)[:, None] / n
    for card in np.flatnonzero((rates == 0) | (rates == 1)):
        raise InputError(
            f"{locate(table)}: {'everyone' if rates[card, 0] else 'nobody'} selected the "
            f"{CARDS[card]} card. Calibration needs each card's rate to lie between 0 and 1."
        )

    def shares_at(points: Floats) -> Floats:
        return information_shares(search.margins_at(points, model), model).reshape(4, -1)

    def objective(points: Floats, _: Integers) -> Floats:
        return _tendency_regression(shares_at(points), rates)[2].reshape(points.shape[1:])

    points, values = _candidates(objective)
    best = points[:, [values.argmin()]]
    rivals = points[:, 2 * n * (values - values.min()) < _CHI_SQUARE_95]
    a, b, least = _tendency_regression(shares_at(best), rates)
    if not 1e-3 < b[0] < 200:
        raise InputError(
            f"{locate(table)}: these rates do not determine a tendency function. At no P(p) and "
            "P(q) do they rise with the cards' information at a finite slope."
        )
    margins = search.margins_at(best, model)
    return Calibration(
        model=replace(model, a=float(a[0]), b=float(b[0])),
        prob_p=float(margins.p[0]),
        prob_q=float(margins.q[0]),
        g2=float(deviance(least, rates, np.asarray(n))[0]),
        optimum=str(describe_optimum(best, model)[0]),
        n=int(n),
        rows=len(rows.n),
        observed=rates[:, 0],
        rival_prob_p=search.margins_at(rivals, model).p,
        rival_b=_tendency_regression(shares_at(rivals), rates)[1],
    )


def _candidates(objective: search.Objective) -> tuple[Floats, Floats]:
    """Local optima, and the best point of each row of the grid.

    Near P(p) + P(q) = 1 the slope trades off against the probabilities, along a valley that is too
    narrow for the grid and crosses its rows. The rows' best points trace that valley's floor.
    """
    grid = search.GRID.reshape(2, *search.GRID_SHAPE)
    heights, rows = grid[1, 0], np.arange(search.GRID_SHAPE[1])
    scanned = objective(grid, rows)

    def along_row(points: Floats, row: Integers) -> Floats:
        return objective(np.stack(np.broadcast_arrays(points[0], heights[row])), row)

    floor, floor_values = search.descend(along_row, grid[:, scanned.argmin(axis=0), rows], rows)
    floor[1] = heights
    starts = np.hstack([floor, search.grid_minima(scanned.reshape(-1, 1))[0]])
    problems = np.arange(starts.shape[1])
    optima, values = search.descend(objective, starts, problems)
    optima, values = search.settle_on_sides(objective, optima, values, problems)
    return np.hstack([optima, floor]), np.concatenate([values, floor_values])


def _tendency_regression(shares: Floats, rates: Floats) -> tuple[Floats, Floats, Floats]:
    """a, b >= 0 and the loss of a logistic regression on each column of `shares` (4, k)."""
    flat = np.full(shares.shape[1], np.log(rates.mean() / (1 - rates.mean())))
    a, b = flat, np.zeros(shares.shape[1])
    for _ in range(50):
        fitted = logistic(a + b * shares)
        weights, residuals = fitted * (1 - fitted), rates - fitted
        centre = (weights * shares).sum(axis=0) / weights.sum(axis=0)
        spread = (weights * (shares - centre) ** 2).sum(axis=0)
        slope = (residuals * (shares - centre)).sum(axis=0) / (spread + 1e-14)
        level = residuals.sum(axis=0) / weights.sum(axis=0) - slope * centre
        # No logit moves by more than 1 in a step, which keeps Newton's method from overshooting.
        damping = np.maximum(np.abs(level + slope * shares).max(axis=0), 1)
        a, b = a + level / damping, b + slope / damping
        if (np.abs(slope) + np.abs(level) < 1e-9).all():
            break
    a, b = np.where(b > 0, a, flat), np.maximum(b, 0)
    return a, b, loss(a + b * shares, rates)
