"""Least-squares fits of the three models to estimates (Bott, Kellen & Klauer 2020)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from trialtree.analysis.contingency.judgements import Judgements, read_judgements
from trialtree.analysis.contingency.marginal import marginal_means
from trialtree.analysis.contingency.succession import SUCCESSION_STRENGTH, carnap_means
from trialtree.analysis.results import Progress, Result, format_table
from trialtree.analysis.two_by_two import Floats, Integers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MODELS: dict[str, Callable[[Integers, Floats], Floats]] = {
    "succession": carnap_means,
    "carnap": carnap_means,
    "marginal": lambda tables, alpha: marginal_means(tables, alpha[:, None]),
}
_LOG_STRENGTHS = np.linspace(-3, 4, 71)
_ZOOMS, _ZOOM_OFFSETS = 9, np.array([-3, -2, -1, 1, 2, 3]) / 4
_ROUNDING = 1e-9
# A constrained fit must show the pattern by this much, so that it is visible in the table.
_CLEAR_MARGIN = 1e-4
_SHOWN_FITS = 120


@dataclass(frozen=True, repr=False)
class ModelFits(Result):
    fits: pd.DataFrame
    """One row per unit and model."""
    comparison: pd.DataFrame
    """One row per model."""
    remarks: list[str]

    def to_frame(self) -> pd.DataFrame:
        return self.fits

    def to_dict(self) -> dict[str, Any]:
        tables = {"fits": self.fits, "comparison": self.comparison}
        return {name: t.to_dict("records") for name, t in tables.items()} | {"notes": self.notes()}

    def notes(self) -> list[str]:
        return self.remarks

    def __repr__(self) -> str:
        hidden = len(self.fits) - _SHOWN_FITS
        more = [f"{hidden:,} more rows are in --json and in .to_frame()."] if hidden > 0 else []
        tables = format_table(self.comparison), "", format_table(self.fits.head(_SHOWN_FITS))
        return "\n".join([*self.notes(), *tables, *more])

    def plot(self) -> Figure:
        """Each model against the data."""
        from trialtree.analysis.contingency.figures import plot_fits

        return plot_fits(self)


class _Units:
    """The sets of rows that share one prior strength."""

    def __init__(self, judgements: Judgements, codes: Integers) -> None:
        self.judgements, self.codes = judgements, codes
        self.rows = np.bincount(codes)
        self._skewed = judgements.skewed
        self.skewed_rows = np.bincount(codes, self._skewed)
        self.observed = self.pattern(judgements.estimates)

    def squared_error(self, predicted: Floats) -> Floats:
        errors = ((predicted - self.judgements.estimates) ** 2).sum(axis=1)
        return np.bincount(self.codes, errors).astype(float)

    def pattern(self, estimates: Floats) -> Floats:
        """The mean (majority, minority) of each unit's skewed rows, or NaN if it has none."""
        oriented = self.judgements.oriented(estimates).T * self._skewed
        sums = np.stack([np.bincount(self.codes, group) for group in oriented])
        return np.asarray(sums / np.where(self.skewed_rows > 0, self.skewed_rows, np.nan))

    def violations(self, predicted: Floats) -> Integers:
        majority, minority = self.pattern(predicted)
        effect = _effect_sign(self.observed)
        wrong_way = (effect != 0) & (effect * (majority - minority) < _CLEAR_MARGIN)
        no_miss = _is_miss(self.observed) & (minority > 0.5 - _CLEAR_MARGIN)
        return np.asarray(wrong_way.astype(np.int64) + no_miss)


def _effect_sign(pattern: Floats) -> Floats:
    effect = pattern[0] - pattern[1]
    return np.where(np.abs(effect) > _ROUNDING, np.sign(effect), 0)


def _is_miss(pattern: Floats) -> NDArray[np.bool_]:
    return np.asarray(pattern[1] < 0.5 - _ROUNDING)


def fit(
    judgements: pd.DataFrame,
    by: Sequence[str] | None = None,
    *,
    constrained: bool = False,
    progress: Progress | None = None,
) -> ModelFits:
    """Fits one prior strength to each unit's p_a and p_b, predicting each row from its own table.

    The strength is lambda (with pi = .5) for Carnap's rule and the common alpha for the marginal
    model. A unit is the rows that share the labels in `by`. By default that is condition and
    context for a table with `run_id`, and otherwise each row is a unit. `constrained` searches
    only strengths that show the observed effect's sign and qualitative miss, as far as any does.
    """
    rows = read_judgements(judgements)
    if by is None and "run_id" not in rows.labels:
        codes, labels = np.arange(len(rows.tables)), rows.labels
    else:
        by = (
            [name for name in ("condition", "context") if name in rows.labels] if by is None else by
        )
        codes = rows.units(by)
        labels = rows.labels.iloc[np.unique(codes, return_index=True)[1]][list(dict.fromkeys(by))]
    units, parts = _Units(rows, codes), []
    for done, model in enumerate(MODELS, 1):
        results = _fit_model(model, units, constrained)
        names = labels.rename(columns={name: f"{name}_label" for name in results})
        parts.append(names.reset_index(drop=True).join(results))
        if progress:
            progress(done, len(MODELS))
    fits = pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
    return ModelFits(fits, _comparison(parts, units), _remarks(fits, units))


def _fit_model(model: str, units: _Units, constrained: bool) -> pd.DataFrame:
    def predict(strength: Floats) -> Floats:
        return MODELS[model](units.judgements.tables, strength[units.codes])

    def cost(log_strength: Floats) -> Floats:
        predicted = predict(10**log_strength)
        # A mean squared error is below 1, so one violation outweighs any error.
        error = units.squared_error(predicted) / (2 * units.rows)
        return error + units.violations(predicted) if constrained else error

    if model == "succession":
        strength, optimum = np.full(len(units.rows), SUCCESSION_STRENGTH), np.array("fixed")
    else:
        strength, optimum = _best_strength(cost, len(units.rows))
    predicted = predict(strength)
    pattern, skewed = units.pattern(predicted), units.skewed_rows > 0

    def if_skewed(flags: NDArray[np.bool_]) -> NDArray[np.object_]:
        return np.where(skewed, flags.astype(object), np.array(None))

    return pd.DataFrame(
        {
            "model": model,
            "rows": units.rows,
            "strength": strength,
            "optimum": np.broadcast_to(optimum, strength.shape),
            "sse": units.squared_error(predicted),
            "observed_majority": units.observed[0],
            "observed_minority": units.observed[1],
            "predicted_majority": pattern[0],
            "predicted_minority": pattern[1],
            "sign_right": if_skewed(_effect_sign(pattern) == _effect_sign(units.observed)),
            "observed_miss": if_skewed(_is_miss(units.observed)),
            "predicted_miss": if_skewed(_is_miss(pattern)),
        }
    )


def _best_strength(cost: Callable[[Floats], Floats], size: int) -> tuple[Floats, NDArray[np.str_]]:
    """A grid that zooms in on each unit's best point, since constraints make the cost jump."""
    costs = np.array([cost(np.full(size, value)) for value in _LOG_STRENGTHS])
    flat = np.ptp(costs, axis=0) < 1e-12
    best, least = np.where(flat, 0, _LOG_STRENGTHS[costs.argmin(axis=0)]), costs.min(axis=0)
    ends, spacing = _LOG_STRENGTHS[[0, -1]], _LOG_STRENGTHS[1] - _LOG_STRENGTHS[0]
    for zoom in range(_ZOOMS):
        for trial in np.clip(best + _ZOOM_OFFSETS[:, None] * spacing / 4**zoom, *ends):
            reached = cost(trial)
            better = (reached < least - 1e-14) & ~flat
            best, least = np.where(better, trial, best), np.where(better, reached, least)
    return 10**best, np.select([flat, np.isin(best, ends)], ["undetermined", "limit"], "interior")


def _comparison(parts: list[pd.DataFrame], units: _Units) -> pd.DataFrame:
    least = np.min([part["sse"] for part in parts], axis=0)
    return pd.DataFrame(
        {
            "model": model,
            "parameters": 0 if model == "succession" else len(part),
            "sse": part["sse"].sum(),
            "rmse": np.sqrt(part["sse"].sum() / (2 * units.rows.sum())),
            "units": len(part),
            "best_in": int((part["sse"] <= least + _ROUNDING).sum()),
            "sign_right": int(part["sign_right"].eq(True).sum()),
            "misses": int(part["observed_miss"].eq(True).sum()),
            "misses_predicted": int(
                part[["observed_miss", "predicted_miss"]].eq(True).all(axis=1).sum()
            ),
        }
        for model, part in zip(MODELS, parts, strict=True)
    )


def _remarks(fits: pd.DataFrame, units: _Units) -> list[str]:
    remarks = [
        "Majority and minority are the estimates of the frequent outcome, by each table's own "
        "margins. A miss is a minority estimate below .5.",
        *units.judgements.notes(),
    ]
    if even := int((~units.judgements.skewed).sum()):
        remarks.append(
            f"Rows with an even margin, which count in the fit but have no pattern: {even:,}."
        )
    if (fits["optimum"] == "limit").any():
        remarks.append("Optimum 'limit': the strength is at an end of its range, 0.001 to 10,000.")
    if (fits["optimum"] == "undetermined").any():
        remarks.append("Optimum 'undetermined': every strength fits equally well, and 1 is shown.")
    return remarks
