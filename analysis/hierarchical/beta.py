"""The beta-MPT (Smith & Batchelder 2010, J. Math. Psychol. 54) with TreeBUGS's priors."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import betaincinv, expit, gammaincc, gammainccinv

from trialtree.analysis.hierarchical import beta_density as density
from trialtree.analysis.hierarchical.callback import Density
from trialtree.analysis.hierarchical.effects import approximate, no_approximation
from trialtree.analysis.hierarchical.family import Draws, Family
from trialtree.analysis.hierarchical.priors import BetaPriors
from trialtree.analysis.mpt import Model
from trialtree.analysis.mpt.algebra import Floats


@dataclass(frozen=True)
class BetaMpt(Family):
    shapes: density.Shapes

    @classmethod
    def of(cls, model: Model, counts: Floats, priors: BetaPriors) -> Self:
        """`counts` is people x categories."""
        fixed = np.isin(model.parameters, list(model.fixed_effects))
        shape, rate = (
            np.array([priors.by_parameter(f"{s}_{what}", model)[~fixed] for s in ("alpha", "beta")])
            for what in ("shape", "rate")
        )
        return cls(
            model,
            np.ascontiguousarray(counts.T),
            no_approximation(len(fixed), len(counts)),
            density.Shapes(
                np.flatnonzero(~fixed), np.flatnonzero(fixed), shape, rate, float(priors.minimum)
            ),
        )

    @property
    def group_size(self) -> int:
        return 2 * len(self.shapes.varying) + len(self.shapes.fixed)

    @cached_property
    def log_density(self) -> Density:
        arguments = self.model.circuit, self.counts, self.shapes, self.approximation
        return Density(density.entry, arguments)

    def mean_and_loading(self, group: Floats) -> tuple[Floats, Floats]:
        shape = density.alpha_and_beta(group, self.shapes)
        return density.mean_and_loading(group, shape, self.shapes, self.people)

    def start(self, rng: np.random.Generator) -> Floats:
        size = len(self.shapes.varying)
        position = rng.uniform(-1, 1, self.group_size + size * self.people)
        position[:size] += 1.5
        return position

    def adapted(self, positions: list[Floats]) -> Self:
        def score(link: Floats) -> Floats:
            return density.logit_log_likelihood(link, self.model.circuit, self.counts)[1]

        links = [self.place(position).link for position in positions]
        return replace(self, approximation=approximate(score, links))

    def group_draws(self, positions: Floats) -> Draws:
        shape = np.array([density.alpha_and_beta(position, self.shapes) for position in positions])
        return self._named(shape, expit(positions[:, 2 * len(self.shapes.varying) :]))

    def theta(self, position: Floats) -> Floats:
        return expit(self.place(position).link.T)

    def prior(self, count: int, rng: np.random.Generator) -> tuple[Draws, Floats]:
        varying, fixed, prior_shape, prior_rate, minimum = self.shapes
        above = gammaincc(prior_shape, minimum * prior_rate)
        share = 1 - rng.random((count, 2, len(varying)))
        shape = gammainccinv(prior_shape, above * share) / prior_rate
        shared = rng.random((count, len(fixed)))
        theta = np.empty((count, self.people, len(self.model.parameters)))
        theta[:, :, fixed] = shared[:, None]
        theta[:, :, varying] = rng.beta(
            shape[:, None, 0], shape[:, None, 1], (count, self.people, len(varying))
        )
        return self._named(shape, shared), theta

    def _named(self, shape: Floats, shared: Floats) -> Draws:
        names = self.model.parameters
        varying = [names[k] for k in self.shapes.varying]
        fixed = {names[k]: values for k, values in zip(self.shapes.fixed, shared.T, strict=True)}
        alpha, beta = shape[:, 0].T, shape[:, 1].T
        mean = alpha / (alpha + beta)
        draws: Draws = {}
        for quantity, values in (
            ("median", betaincinv(alpha, beta, 0.5)),
            ("mean", mean),
            ("sd", np.sqrt(mean * (1 - mean) / (alpha + beta + 1))),
            ("alpha", alpha),
            ("beta", beta),
        ):
            named = dict(zip(varying, values, strict=True))
            if quantity in ("median", "mean"):
                named |= fixed
            if named:
                draws[quantity] = {name: named[name] for name in names if name in named}
        return draws
