"""A slope's posterior density at zero, relative to the prior's.

A curve through the draws says little in a tail that they do not reach, which is where the large
Bayes factors are. Both methods here use the model's own density instead. Within reach of the
draws it is Chen's (1994) importance-weighted estimate. Beyond that, path sampling (Gelman & Meng
1998) carries the estimate out to zero, with short chains in which the slope is held fixed.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from trialtree.analysis.hierarchical.family import Family
from trialtree.analysis.hierarchical.sampling import (
    Posterior,
    Start,
    advance,
    rhat_and_ess,
    running_chains,
)
from trialtree.analysis.hierarchical.trait import LatentTrait
from trialtree.analysis.hierarchical.trait_density import Coefficients, Held
from trialtree.analysis.mpt.algebra import Floats

_DRAWS = 1000
_DIRECT_ERROR = 0.12
"""Importance weights that vary more than this allows may also hide their own error."""
_NODES, _PATH_WARMUP, _PATH_DRAWS, _PATH_ERROR = 4, 100, (200, 500), 0.2


class Ordinate(NamedTuple):
    log_ratio: float
    """log(posterior / prior)."""
    error: float
    at_zero: bool = True
    """Otherwise it is from a point nearer the mode, and so above the value at zero."""


class Ordinates:
    def __init__(
        self,
        posterior: Posterior,
        coefficients: Coefficients,
        rng: np.random.Generator,
        report: Callable[[], None],
    ) -> None:
        self.posterior, self.coefficients = posterior, coefficients
        self.rng, self.report = rng, report
        self.chains = list(zip(posterior.families, posterior.thinned(_DRAWS), strict=True))
        self.log_density = np.array(
            [[family.log_density(point)[0] for point in chain] for family, chain in self.chains]
        )

    def at_zero(self, index: int, draws: Floats) -> Ordinate:
        """For the coefficient `index`, which has these draws."""
        centre, spread = float(draws.mean()), float(draws.std())
        log_weights = self._log_weights(index, centre, spread)
        direct = self._chen(index, 0.0, log_weights)
        if direct.error <= _DIRECT_ERROR:
            return direct
        anchor = centre - math.copysign(min(spread, abs(centre) / 2), centre)
        near = self._chen(index, anchor, log_weights)
        rise, error = self._rise(index, anchor)
        if not math.isfinite(rise + error):
            return near._replace(at_zero=False)
        return Ordinate(near.log_ratio - rise, math.hypot(near.error, error))

    def _rise(self, index: int, end: float) -> tuple[float, float]:
        """How far the log density climbs from 0 to `end`: the integral of its mean gradient."""
        nodes, weights = np.polynomial.legendre.leggauss(_NODES)
        values, weights = (nodes + 1) * end / 2, weights * end / 2
        sources = [self.chains[node % len(self.chains)] for node in range(_NODES)]
        families = [cast(LatentTrait, family) for family, _ in sources]
        starts = [
            Start(family.holding(Held(index, value)), _with(chain[-1], index, 0.5))
            for family, value, (_, chain) in zip(families, values, sources, strict=True)
        ]
        settings = self.posterior.convergence.settings
        settings = replace(settings, warmup=_PATH_WARMUP, max_draws=_PATH_DRAWS[-1])
        with running_chains(starts, settings, self.rng) as chains:
            for draws in _PATH_DRAWS:
                advance(chains, draws, lambda steps: self.report())
                means, errors = np.transpose(
                    [
                        self._mean_gradient(family, index, value, np.array(chain.positions))
                        for family, value, chain in zip(families, values, chains, strict=True)
                    ]
                )
                error = float(np.linalg.norm(weights * errors))
                if error <= _PATH_ERROR:
                    break
        if np.mean([chain.diverging for chain in chains]) > 0.02:
            return math.nan, math.nan
        return float(weights @ means), error

    def _mean_gradient(
        self, family: Family, index: int, value: float, positions: Floats
    ) -> tuple[float, float]:
        points = [_with(position, index, value) for position in positions]
        gradient = np.array([family.log_density(point)[1][index] for point in points])
        tilt = np.array([1 / prior_at_zero(self.coefficients, index, point) for point in points])
        mean = float(np.average(gradient, weights=tilt))
        deviations = (gradient - mean) * tilt / tilt.mean()
        ess = min(rhat_and_ess(deviations.reshape(2, -1))[1], len(points))
        return mean, float(deviations.std()) / math.sqrt(ess) if ess else math.inf

    def _chen(self, index: int, value: float, log_weights: Floats) -> Ordinate:
        log_terms = log_weights + self._moved(index, value)[0]
        terms = np.exp(log_terms - log_terms.max())
        ess = min(rhat_and_ess(log_terms)[1], terms.size)
        error = float(terms.std() / terms.mean()) / math.sqrt(ess) if ess else math.inf
        return Ordinate(float(log_terms.max() + np.log(terms.mean())), error)

    def _log_weights(self, index: int, centre: float, spread: float) -> Floats:
        """Chen's weight may be any density of the slope given the rest. This one is close to it."""
        below, above = (self._moved(index, centre + step)[1] for step in (-spread, spread))
        precision = np.maximum((below - above) / (2 * spread), 1 / spread**2)
        mode = centre + (below + above) / 2 / precision
        precision *= 1.3  # light tails keep the variance finite
        slope = np.array([[point[index] for point in chain] for _, chain in self.chains])
        prior = [
            [prior_at_zero(self.coefficients, index, point) for point in chain]
            for _, chain in self.chains
        ]
        weight = (np.log(precision / (2 * math.pi)) - precision * (slope - mode) ** 2) / 2
        return np.asarray(weight - self.log_density - np.log(prior))

    def _moved(self, index: int, value: float) -> tuple[Floats, Floats]:
        """The log density and its derivative, with this coefficient of each draw set to `value`."""
        found = np.empty((2, *self.log_density.shape))
        for c, (family, chain) in enumerate(self.chains):
            for d, point in enumerate(chain):
                log_density, gradient = family.log_density(_with(point, index, value))
                found[:, c, d] = log_density, gradient[index]
        return found[0], found[1]


def prior_at_zero(coefficients: Coefficients, index: int, position: Floats) -> float:
    """The joint prior with this slope at zero, over the prior of the model without the slope.

    For a lone or a normal slope that is its prior density at zero. Slopes that share a Cauchy
    prior depend on each other, and the plain ratio would be wrong (Heck 2019, BJMSP 72).
    """
    scale, block = float(coefficients.prior_scale[index]), coefficients.block[index]
    if block < 0:
        return 1 / (scale * math.sqrt(2 * math.pi))
    members = np.flatnonzero(coefficients.block == block)
    others = position[members[members != index]] / scale
    ratio = math.exp(math.lgamma((len(members) + 1) / 2) - math.lgamma(len(members) / 2))
    return ratio / (scale * math.sqrt(math.pi * (1 + others @ others)))


def _with(position: Floats, index: int, value: float) -> Floats:
    changed = position.astype(np.float64)
    changed[index] = value
    return changed
