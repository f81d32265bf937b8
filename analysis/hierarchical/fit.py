"""Fitting a hierarchical MPT model, and the result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.messages import listed, quoted
from trialtree.analysis.hierarchical.bayes_factors import BayesFactors, savage_dickey
from trialtree.analysis.hierarchical.beta import BetaMpt
from trialtree.analysis.hierarchical.loo import Loo, leave_one_out
from trialtree.analysis.hierarchical.names import (
    ordered_parameters,
    shared_parameters,
    varying_parameters,
)
from trialtree.analysis.hierarchical.predictive import PredictiveCheck, posterior_predictive_check
from trialtree.analysis.hierarchical.predictors import Factor
from trialtree.analysis.hierarchical.priors import BetaPriors, TraitPriors
from trialtree.analysis.hierarchical.sampling import Posterior, Sampling, rhat_and_ess, sample
from trialtree.analysis.hierarchical.specification import Predict, Specification, specify
from trialtree.analysis.hierarchical.summaries import (
    LEVEL,
    Table,
    difference_frame,
    summarise,
    summary_frame,
)
from trialtree.analysis.mpt import Model
from trialtree.analysis.mpt.algebra import Floats
from trialtree.analysis.mpt.uncertainty import check_level
from trialtree.analysis.results import Progress, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from xarray import DataTree

PlotKind = Literal["estimates", "trace", "density", "fit", "prior-posterior", "regression"]
_PERSON_DRAWS = 2000
_JSON_GROUPS = {
    "slope": "slopes",
    "slope_std": "standardised_slopes",
    "effect": "effects",
    "rho": "correlations",
}


def fit_latent_trait(
    model: Model,
    data: pd.DataFrame,
    *,
    predict: Predict = (),
    covariates: pd.DataFrame | None = None,
    id_column: str | None = None,
    drop_incomplete: bool = False,
    priors: TraitPriors | None = None,
    sampling: Sampling | None = None,
    level: float = LEVEL,
    seed: int = 1,
    progress: Progress | None = None,
) -> HierarchicalFit:
    """Klauer's (2010) model: probit(theta) = mu + predictors + a multivariate normal effect.

    `data` has one row a person. `predict` takes lines such as ``"a b ~ age + factor(site)"``,
    whose columns are in `data`, or in `covariates`, which is joined by id.
    """
    specification = specify(
        model,
        data,
        priors or TraitPriors(),
        predict=predict,
        covariates=covariates,
        id_column=id_column,
        drop_incomplete=drop_incomplete,
    )
    return fit_specified(specification, sampling, level, seed, progress)


def fit_beta_mpt(
    model: Model,
    data: pd.DataFrame,
    *,
    id_column: str | None = None,
    priors: BetaPriors | None = None,
    sampling: Sampling | None = None,
    level: float = LEVEL,
    seed: int = 1,
    progress: Progress | None = None,
) -> HierarchicalFit:
    """Smith and Batchelder's (2010) model: each parameter has a beta distribution over people."""
    specification = specify(model, data, priors or BetaPriors(), id_column=id_column)
    return fit_specified(specification, sampling, level, seed, progress)


def fit_specified(
    specification: Specification,
    sampling: Sampling | None,
    level: float,
    seed: int,
    progress: Progress | None,
) -> HierarchicalFit:
    check_level(level)
    posterior = sample(specification.family, sampling or Sampling(), seed, progress)
    return HierarchicalFit(specification, posterior, level, seed)


@dataclass(frozen=True, repr=False)
class HierarchicalFit(Result):
    specification: Specification
    posterior: Posterior
    level: float
    seed: int

    @property
    def model(self) -> Model:
        return self.specification.model

    @property
    def converged(self) -> bool:
        return self.posterior.convergence.reached

    def warnings(self) -> list[str]:
        return self.posterior.warnings()

    def notes(self) -> list[str]:
        specification, convergence = self.specification, self.posterior.convergence
        kind = "Beta-MPT" if isinstance(specification.family, BetaMpt) else "Latent-trait model"
        return [
            *self.warnings(),
            *specification.notes,
            f"{kind} of {len(specification.people.ids):,} people; {self.posterior.draw_count:,} "
            f"draws; largest R-hat {convergence.rhat_max:.3f}, smallest bulk ESS "
            f"{convergence.ess_min:,.0f}. Intervals are equal-tailed, at {100 * self.level:g}%.",
        ]

    def draws(self, quantity: str, name: str) -> Floats:
        """Chains x draws, named as in the table, such as ``draws("sigma", "a")``."""
        draws = self.posterior.draws
        if quantity not in draws or name not in draws[quantity]:
            known = draws.get(quantity, draws)
            raise InputError(f"The fit has no {quantity} of {quoted(name)}, only {listed(known)}.")
        return draws[quantity][name]

    def median(self, parameter: str) -> Floats:
        """Draws of a group median. Any name in the model as written will do."""
        if parameter in self.model.parameters:
            return self.draws("median", parameter)
        self.model.check_parameters([parameter])
        free = np.stack(list(self.posterior.draws["median"].values()), axis=-1)
        return self.model.expand(free)[..., list(self.model.definitions).index(parameter)]

    def to_frame(self) -> pd.DataFrame:
        return self._frame.copy()

    def to_dict(self) -> dict[str, Any]:
        convergence = self.posterior.convergence
        found: dict[str, Any] = {
            "notes": self.notes(),
            "converged": self.converged,
            "divergences": self.posterior.divergences,
            "rhat_max": convergence.rhat_max,
            "ess_min": convergence.ess_min,
            "n_people": len(self.specification.people.ids),
            "n_draws": self.posterior.draw_count,
            "level": self.level,
            "parameters": {},
            **{group: {} for group in _JSON_GROUPS.values()},
        }
        for row in self._frame.to_dict("records"):
            quantity, name = row.pop("quantity"), row.pop("parameter")
            if quantity in _JSON_GROUPS:
                found[_JSON_GROUPS[quantity]][name] = row
            else:
                found["parameters"].setdefault(name, {})[quantity] = row
        for name, values in self.posterior.draws.get("rho", {}).items():
            found["correlations"][name] = summarise(values, self.level)._asdict()
        return found

    def correlations(self) -> Table:
        """Between person effects on the probit scale, net of any predictors.

        A model without correlations gives the sample correlation of its people's parameters.
        """
        if "rho" in self.posterior.draws:
            frame = self._diagnosed({("rho", n): v for n, v in self.posterior.draws["rho"].items()})
            return Table(frame, self.warnings())
        theta = self.posterior.theta(_PERSON_DRAWS)
        standard = (theta - theta.mean(axis=2, keepdims=True)).transpose(3, 0, 1, 2)
        of = dict(zip(self.model.parameters, standard, strict=True))
        sample_r: dict[tuple[str, ...], Floats] = {
            ("sample_r", f"{a},{b}"): (of[a] * of[b]).mean(2) / (of[a].std(2) * of[b].std(2))
            for a, b in combinations(varying_parameters(self.model), 2)
        }
        note = "The model has no correlations. These are among this sample's probabilities."
        return Table(self._diagnosed(sample_r), [*self.warnings(), note])

    def individuals(self) -> Table:
        """Each person's parameters on the probability scale."""
        model, theta = self.model, self.posterior.theta(_PERSON_DRAWS)
        values = dict(zip(model.parameters, np.moveaxis(theta, -1, 0), strict=True))
        if ordered := ordered_parameters(model):
            written = dict(
                zip(model.definitions, np.moveaxis(model.expand(theta), -1, 0), strict=True)
            )
            values |= {name: written[name] for name in ordered}
        draws: dict[tuple[str, ...], Floats] = {
            (person, name): everybody[..., index]
            for index, person in enumerate(self.specification.people.ids)
            for name, everybody in values.items()
        }
        notes = self.warnings()
        if not self.specification.people.id_column:
            notes.append("The data have no id column, so 'id' counts their rows from 1.")
        return Table(summary_frame(["id", "parameter"], draws, self.level), notes)

    def differences(self, pairs: Sequence[tuple[str, str]]) -> Table:
        """First minus second, between the group medians of two parameters."""
        draws: dict[tuple[str, ...], Floats] = {
            (f"{first} - {second}",): self.median(first) - self.median(second)
            for first, second in pairs
        }
        return Table(difference_frame(["difference"], draws, self.level), self.warnings())

    def group_medians(self) -> Table:
        """At each level of each factor, with covariates at their means and other effects at 0."""
        draws: dict[tuple[str, ...], Floats] = {
            (*key, level): values
            for key, levels in self._by_level().items()
            for level, values in levels.items()
        }
        frame = summary_frame(["parameter", "factor", "level"], draws, self.level)
        return Table(frame, self.warnings())

    def group_differences(self) -> Table:
        """Between the medians of each pair of a factor's levels."""
        draws: dict[tuple[str, ...], Floats] = {
            (*key, f"{first} - {second}"): levels[first] - levels[second]
            for key, levels in self._by_level().items()
            for first, second in combinations(levels, 2)
        }
        frame = difference_frame(["parameter", "factor", "difference"], draws, self.level)
        return Table(frame, self.warnings())

    def minus(self, other: HierarchicalFit) -> Table:
        """Group medians of this fit minus those of a fit to other people."""
        shared = shared_parameters(self.model, other.model)
        if not shared:
            raise InputError("The two fits have no parameter in common.")
        # Fits from one seed share their random numbers, so their draws are paired at random.
        rng = np.random.default_rng(self.seed)
        count = max(self.posterior.draw_count, other.posterior.draw_count)
        ours, theirs = (rng.permutation(count) % fit.posterior.draw_count for fit in (self, other))
        draws: dict[tuple[str, ...], Floats] = {
            (name,): self.median(name).ravel()[ours] - other.median(name).ravel()[theirs]
            for name in shared
        }
        warnings = [f"First fit: {warning}" for warning in self.warnings()]
        warnings += [f"Second fit: {warning}" for warning in other.warnings()]
        return Table(difference_frame(["parameter"], draws, self.level), warnings)

    def bayes_factors(self, progress: Progress | None = None) -> BayesFactors:
        """For every slope: other than, above and below zero, each against zero."""
        return savage_dickey(self.specification, self.posterior, self.level, self.seed, progress)

    def check(self, by: str | None = None, progress: Progress | None = None) -> PredictiveCheck:
        """Posterior predictive T1 and T2, for everybody and for each level of the column `by`."""
        return posterior_predictive_check(
            self.specification, self.posterior, by, self.seed, progress
        )

    def loo(self, progress: Progress | None = None) -> Loo:
        return leave_one_out(self.specification, self.posterior, progress)

    def to_arviz(self) -> DataTree:
        """ArviZ's groups, with each person's thinned theta in the extra group ``people``."""
        from trialtree.analysis.hierarchical.to_arviz import to_arviz

        return to_arviz(self.specification, self.posterior)

    def plot(self, kind: PlotKind = "estimates") -> Figure:
        from trialtree.analysis.hierarchical import plots

        if kind not in plots.OF_FIT:
            raise InputError(f"There is no plot {quoted(kind)}, only {listed(plots.OF_FIT)}.")
        return plots.OF_FIT[kind](self)

    @cached_property
    def _frame(self) -> pd.DataFrame:
        draws: dict[tuple[str, ...], Floats] = {}
        for quantity, named in self.posterior.draws.items():
            if quantity != "rho":
                draws |= {(quantity, name): values for name, values in named.items()}
            if quantity == "median":
                draws |= {("implied", n): self.median(n) for n in ordered_parameters(self.model)}
        return self._diagnosed(draws)

    def _diagnosed(self, draws: dict[tuple[str, ...], Floats]) -> pd.DataFrame:
        diagnostics = [rhat_and_ess(values) for values in draws.values()]
        return summary_frame(["quantity", "parameter"], draws, self.level).assign(
            rhat=[rhat for rhat, _ in diagnostics], ess=[round(ess) for _, ess in diagnostics]
        )

    def _by_level(self) -> dict[tuple[str, str], dict[str, Floats]]:
        from scipy.special import ndtr

        found = {
            (term.parameter, term.column): {
                level: ndtr(
                    self.draws("mu", term.parameter) + self.draws("effect", f"{term.name}[{level}]")
                )
                for level in term.predictor.levels
            }
            for term in self.specification.terms
            if isinstance(term.predictor, Factor)
        }
        if not found:
            raise InputError("The fit has no factor. Add one, as in predict='a ~ factor(group)'.")
        return found
