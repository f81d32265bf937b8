"""Validating parameters by covariates: does each covariate predict its own parameters alone?"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.checks import is_meant_as_numbers, locate
from trialtree.analysis.files.messages import listed, quoted
from trialtree.analysis.hierarchical.bayes_factors import BayesFactors, Hypothesis
from trialtree.analysis.hierarchical.fit import HierarchicalFit, fit_specified
from trialtree.analysis.hierarchical.names import free_name
from trialtree.analysis.hierarchical.predictors import Prediction, parse_predictions
from trialtree.analysis.hierarchical.priors import TraitPriors
from trialtree.analysis.hierarchical.sampling import Sampling
from trialtree.analysis.hierarchical.specification import Predict, specify
from trialtree.analysis.hierarchical.summaries import LEVEL
from trialtree.analysis.mpt import Model
from trialtree.analysis.results import Progress
from trialtree.analysis.source_memory import Design, covariate_columns

if TYPE_CHECKING:
    from matplotlib.figure import Figure

VALIDATION_PRIORS = TraitPriors(slope="normal", slope_scale=2**0.5 / 2)
OneSided = Mapping[tuple[str, str], Hypothesis]
"""By (parameter, covariate)."""
# The source-guessing parameters, less their valence, and the difference that each should follow.
_OWN_CONTRAST = {
    "_town": "x_minus_y",
    "_groupX": "a_minus_b_in_x",
    "_groupY": "a_minus_b_in_y",
    "": "a_minus_b",
}


@dataclass(frozen=True, repr=False)
class Validation(BayesFactors):
    """One row a covariate and parameter. Slopes are per standard deviation of the covariate."""

    fits: dict[str, HierarchicalFit]

    @property
    def converged(self) -> bool:
        return all(fit.converged for fit in self.fits.values())

    def to_dict(self) -> dict[str, Any]:
        divergences = sum(fit.posterior.divergences for fit in self.fits.values())
        first = {"notes": self.notes(), "converged": self.converged, "divergences": divergences}
        return first | super().to_dict()

    def plot(self, covariate: str | None = None) -> Figure:
        """One covariate against every parameter; or by default, the one-sided tests if any."""
        from trialtree.analysis.hierarchical.plots import plot_regressions

        rows = self.frame
        if covariate is not None:
            if covariate not in self.fits:
                raise InputError(f"{quoted(covariate)} is not among {listed(self.fits)}.")
            rows = rows[rows["covariate"] == covariate]
        elif (one_sided := rows["hypothesis"] != "!=0").any():
            rows = rows[one_sided]
        pairs = zip(rows["parameter"], rows["covariate"], strict=True)
        return plot_regressions([(self.fits[column], name, column) for name, column in pairs])


def validate_covariates(
    model: Model,
    data: pd.DataFrame,
    columns: Sequence[str],
    *,
    control: Predict = (),
    one_sided: OneSided | None = None,
    covariates: pd.DataFrame | None = None,
    id_column: str | None = None,
    drop_incomplete: bool = False,
    priors: TraitPriors = VALIDATION_PRIORS,
    sampling: Sampling | None = None,
    seed: int = 1,
    progress: Progress | None = None,
) -> Validation:
    """One latent-trait model for each of `columns`, which predicts every parameter in it.

    The method and the priors are those of Bott, Heck and Meiser (2020). `control` holds
    predictors that are in every model.
    """
    columns = list(dict.fromkeys([columns] if isinstance(columns, str) else columns))
    if not columns:
        raise InputError("Name at least one covariate to validate the parameters with.")
    sides = {(free_name(model, name), c): side for (name, c), side in (one_sided or {}).items()}
    for (name, column), side in sides.items():
        if column not in columns or side not in (">0", "<0"):
            raise InputError(
                f"{name}~{column}{side}: a one-sided test is '>0' or '<0', and its covariate is "
                f"one of {listed(columns)}."
            )
    controls = parse_predictions(model, control)
    # Every model is checked before the first is fitted, so bad input costs no waiting.
    specifications = {}
    for column in columns:
        specifications[column] = specify(
            model,
            data,
            priors,
            predict=[*(Prediction(name, column, "continuous") for name in model.parameters)]
            + [other for other in controls if other.column != column],
            covariates=covariates,
            id_column=id_column,
            drop_incomplete=drop_incomplete,
        )
    stages = _Stages(progress, len(columns))
    fits, frames = {}, []
    for index, (column, specification) in enumerate(specifications.items()):
        fit = fit_specified(specification, sampling, LEVEL, seed, stages.part(index, 0, 850))
        frame = fit.bayes_factors(stages.part(index, 850, 1000)).to_frame()
        wanted = [sides.get((name, column), "!=0") for name in frame["parameter"]]
        frame = frame[(frame["covariate"] == column) & (frame["hypothesis"] == wanted)].copy()
        frame[["slope", "lower", "upper"]] *= specification.people.numbers(column).std(ddof=1)
        frame.insert(0, "covariate", frame.pop("covariate"))
        fits[column] = fit
        frames.append(frame)
    notes = [f"{column}: {warning}" for column, fit in fits.items() for warning in fit.warnings()]
    notes += dict.fromkeys(note for one in specifications.values() for note in one.notes)
    notes.append("Slopes are on the probit scale, per SD of the covariate, with 95% intervals.")
    return Validation(pd.concat(frames, ignore_index=True), notes, fits)


def validate_source_memory(
    model: Model,
    table: pd.DataFrame,
    *,
    covariates: pd.DataFrame | None = None,
    columns: Sequence[str] | None = None,
    drop_incomplete: bool = False,
    priors: TraitPriors = VALIDATION_PRIORS,
    sampling: Sampling | None = None,
    seed: int = 1,
    progress: Progress | None = None,
) -> Validation:
    """Bott, Heck and Meiser's (2020) analysis, on an export's `mpt` table and `model.eqn`.

    By default it takes the task's trait and frequency differences, and every numeric column of
    `covariates`, which is joined by run_id. The condition is a factor on source guessing.
    """
    guessing = {
        (valence, contrast): f"g{valence}{suffix}"
        for valence in "pn"
        for suffix, contrast in _OWN_CONTRAST.items()
        if f"g{valence}{suffix}" in model.parameters
    }
    own = list(covariate_columns(Design(towns="gp_town" in model.definitions)))
    if not guessing or not {"run_id", "condition", *own} <= set(table.columns):
        raise InputError(
            f"{model.name} and {locate(table)} are not the model and the mpt table of a "
            "source-memory export. Name the covariates to test."
        )
    skipped, texts = [], []
    if columns is None:
        skipped = [column for column in own if table[column].nunique() < 2]
        columns = [column for column in own if column not in skipped]
        if covariates is not None:
            added = [c for c in covariates.columns if c not in ("run_id", "condition")]
            texts = [c for c in added if not is_meant_as_numbers(covariates, c)]
            columns += [c for c in added if c not in texts]
        if not columns:
            raise InputError(f"{locate(table)}: no trait or frequency difference varies.")
    # Liking a source raises guessing it for desirable statements and lowers it for undesirable
    # ones. Frequency estimates are of undesirable behaviour, so they work the other way round.
    one_sided: OneSided = {
        (name, column): ">0" if (valence == "p") == (measure == "trait") else "<0"
        for (valence, contrast), name in guessing.items()
        for measure in ("trait", "frequency")
        if (column := f"{measure}_{contrast}") in columns
    }
    several = table["condition"].nunique() > 1
    result = validate_covariates(
        model,
        table,
        columns,
        control=[Prediction(name, "condition", "factor") for name in guessing.values() if several],
        one_sided=one_sided,
        covariates=covariates,
        id_column="run_id",
        drop_incomplete=drop_incomplete,
        priors=priors,
        sampling=sampling,
        seed=seed,
        progress=progress,
    )
    if skipped:
        result.remarks.append(f"Not analysed, being empty or constant: {listed(skipped)}.")
    if texts:
        result.remarks.append(f"Not analysed, being text: {listed(texts)}.")
    return result


@dataclass
class _Stages:
    """One progress bar over several fits, which never moves back when a fit needs more draws."""

    progress: Progress | None
    fits: int
    reached: int = 0

    def part(self, fit: int, start: int, end: int) -> Progress:
        def report(done: int, total: int) -> None:
            self.reached = max(self.reached, 1000 * fit + start + (end - start) * done // total)
            if self.progress:
                self.progress(self.reached, 1000 * self.fits)

        return report
