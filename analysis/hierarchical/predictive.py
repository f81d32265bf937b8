"""Data that a model predicts: before it has seen any, and after."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from trialtree.analysis.errors import InputError
from trialtree.analysis.hierarchical.family import Draws
from trialtree.analysis.hierarchical.priors import BetaPriors, TraitPriors
from trialtree.analysis.hierarchical.sampling import Posterior
from trialtree.analysis.hierarchical.specification import Predict, Specification, specify
from trialtree.analysis.hierarchical.summaries import Table, summary_frame
from trialtree.analysis.mpt import Model
from trialtree.analysis.mpt.algebra import Floats
from trialtree.analysis.results import Progress, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_PRIOR_CELLS = 50_000_000
_DRAWS = 2000
_CELLS_IN_CACHE = 200_000


def draw_responses(
    model: Model, probabilities: Floats, counts: Floats, rng: np.random.Generator
) -> Floats:
    """New counts in which each person has as many trials in each tree as in `counts`."""
    responses = np.empty_like(probabilities)
    for tree, trials in enumerate(model.tree_totals(counts).T):
        shares = probabilities[..., model.tree_of == tree]
        shares = shares / shares.sum(axis=-1, keepdims=True)
        responses[..., model.tree_of == tree] = rng.multinomial(trials.astype(np.int64), shares)
    return responses


def t1(counts: Floats, expected: Floats) -> Floats:
    """Pearson's statistic over the last axis. Categories that cannot occur add nothing."""
    return np.asarray(((counts - expected) ** 2 / np.where(expected > 0, expected, np.inf)).sum(-1))


def expected_covariance(model: Model, expected: Floats, probabilities: Floats) -> Floats:
    """Of the counts over people: that of their expectations, plus the multinomial noise."""
    people = len(expected)
    same_tree = model.tree_of[:, None] == model.tree_of
    noise = (np.diag(expected.sum(axis=0)) - same_tree * (expected.T @ probabilities)) / people
    return np.asarray(np.cov(expected.T) + (people - 1) / people * noise)


def t2(counts: Floats, covariance: Floats) -> float:
    variance = np.diag(covariance)
    scale = np.where(variance > 0, variance, np.inf) ** -0.5
    return float(scale @ (np.cov(counts.T) - covariance) ** 2 @ scale)


@dataclass(frozen=True, repr=False)
class PredictiveCheck(Table):
    """A p-value near 0 means that the model misfits the means (T1) or the covariances (T2)."""

    individuals: Table
    """T1 for each person."""
    model: Model
    observed: Floats
    """The mean count in each category."""
    replicated: Floats
    """The same for each replication."""

    @property
    def t1_p(self) -> float:
        return float(self.frame["p_value"].iloc[0])

    @property
    def t2_p(self) -> float:
        return float(self.frame["p_value"].iloc[1])

    def plot(self) -> Figure:
        from trialtree.analysis.hierarchical.plots import plot_frequencies

        return plot_frequencies(self.model, self.replicated, self.observed, self.remarks)


def posterior_predictive_check(
    specification: Specification,
    posterior: Posterior,
    by: str | None,
    seed: int,
    progress: Progress | None,
) -> PredictiveCheck:
    """Klauer's (2010) T1 and T2 as TreeBUGS computes them, with the same people replicated."""
    model, people = specification.model, specification.people
    counts, groups = people.counts, groups_of(specification, by)
    trials = model.tree_totals(counts)[:, model.tree_of]
    rng, thetas = np.random.default_rng(seed), np.concatenate(posterior.theta(_DRAWS))
    # The last axis is (observed, replicated).
    overall = np.empty((len(thetas), len(groups), 2, 2))
    personal = np.empty((len(thetas), len(counts), 2))
    means = np.empty((len(thetas), counts.shape[1]))
    batch = max(1, _CELLS_IN_CACHE // counts.size)
    with threadpool_limits(1):
        for first in range(0, len(thetas), batch):
            probabilities = model.probabilities(thetas[first : first + batch])
            replicas = draw_responses(model, probabilities, counts, rng)
            for draw, (chance, replica) in enumerate(
                zip(probabilities, replicas, strict=True), first
            ):
                expected, both = chance * trials, np.stack([counts, replica])
                personal[draw], means[draw] = t1(both, expected).T, replica.mean(axis=0)
                for g, (_, rows) in enumerate(groups):
                    overall[draw, g, 0] = t1(
                        both[:, rows].mean(axis=1), expected[rows].mean(axis=0)
                    )
                    covariance = expected_covariance(model, expected[rows], chance[rows])
                    overall[draw, g, 1] = [t2(one[rows], covariance) for one in both]
            if progress:
                progress(min(first + batch, len(thetas)), len(thetas))
    labels = {
        "people": [name for name, _ in groups for _ in range(2)],
        "statistic": ["T1", "T2"] * len(groups),
    }
    responded = counts.any(axis=1)
    ids = {"id": np.array(people.ids)[responded].tolist()}
    return PredictiveCheck(
        _p_values(labels, overall.reshape(len(thetas), -1, 2)),
        posterior.warnings(),
        Table(_p_values(ids, personal[:, responded]), posterior.warnings()),
        model,
        counts.mean(axis=0),
        means,
    )


def groups_of(specification: Specification, by: str | None) -> list[tuple[str, list[int]]]:
    """Everybody, and then the rows of each level of the column `by`."""
    groups = [("all", list(range(len(specification.people.ids))))]
    labels = np.array(specification.people.labels(by) if by else [])
    for level in np.unique(labels):
        groups.append((f"{by}={level}", np.flatnonzero(labels == level).tolist()))
        if len(groups[-1][1]) < 2:
            raise InputError(f"T2 needs two people in each group, and {by}={level} has one.")
    return groups


def _p_values(labels: dict[str, list[str]], statistics: Floats) -> pd.DataFrame:
    observed, replicated = statistics[..., 0], statistics[..., 1]
    # With few trials a replication often equals the data, and that is no sign of misfit.
    as_large = (replicated >= observed).mean(axis=0)
    return pd.DataFrame(labels).assign(
        observed=observed.mean(axis=0), predicted=replicated.mean(axis=0), p_value=as_large
    )


@dataclass(frozen=True, repr=False)
class PriorPredictive(Result):
    model: Model
    draws: Draws
    """The group parameters, one value a draw."""
    theta: Floats
    """Draws x people x parameters."""
    counts: Floats
    """Draws x people x categories."""
    remarks: list[str]

    def to_frame(self) -> pd.DataFrame:
        """The mean count in each category, over the draws."""
        means = self.counts.mean(axis=1).T
        named = zip(self.model.categories, means, strict=True)
        return summary_frame(["category"], {(name,): values for name, values in named})

    def notes(self) -> list[str]:
        return list(self.remarks)

    def plot(self) -> Figure:
        from trialtree.analysis.hierarchical.plots import plot_frequencies

        return plot_frequencies(self.model, self.counts.mean(axis=1), None, [])


def prior_predictive(
    model: Model,
    data: pd.DataFrame,
    *,
    predict: Predict = (),
    covariates: pd.DataFrame | None = None,
    id_column: str | None = None,
    drop_incomplete: bool = False,
    priors: TraitPriors | BetaPriors | None = None,
    draws: int = 1000,
    seed: int = 1,
) -> PriorPredictive:
    """Data sets drawn from the priors. `data` gives only the trial numbers and predictors."""
    specification = specify(
        model,
        data,
        priors or TraitPriors(),
        predict=predict,
        covariates=covariates,
        id_column=id_column,
        drop_incomplete=drop_incomplete,
    )
    counts = specification.people.counts
    most = MAX_PRIOR_CELLS // max(counts.size, len(model.parameters) ** 2)
    if not 2 <= draws <= most:
        raise InputError(f"For these data the number of draws must be from 2 to {most:,}.")
    rng = np.random.default_rng(seed)
    group, theta = specification.family.prior(draws, rng)
    responses = np.empty((draws, *counts.shape))
    batch = max(1, _CELLS_IN_CACHE // counts.size)
    for part in (slice(first, first + batch) for first in range(0, draws, batch)):
        responses[part] = draw_responses(model, model.probabilities(theta[part]), counts, rng)
    return PriorPredictive(model, group, theta, responses, specification.people.notes)
