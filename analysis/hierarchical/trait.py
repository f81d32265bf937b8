"""The latent-trait model (Klauer 2010, Psychometrika 75) with TreeBUGS's priors."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
from scipy.special import ndtr

from trialtree.analysis.errors import InputError
from trialtree.analysis.hierarchical import trait_density as density
from trialtree.analysis.hierarchical.callback import Density
from trialtree.analysis.hierarchical.effects import approximate, no_approximation
from trialtree.analysis.hierarchical.family import Draws, Family
from trialtree.analysis.hierarchical.names import varying_parameters
from trialtree.analysis.hierarchical.predictors import Covariate, Term
from trialtree.analysis.hierarchical.priors import TraitPriors
from trialtree.analysis.hierarchical.trait_coordinates import (
    Rows,
    lay_out,
    to_coordinates,
    to_values,
)
from trialtree.analysis.mpt import Model
from trialtree.analysis.mpt.algebra import Floats


@dataclass(frozen=True)
class LatentTrait(Family):
    terms: list[Term]
    coefficients: density.Coefficients
    covariance: density.Covariance

    @classmethod
    def of(cls, model: Model, counts: Floats, terms: list[Term], priors: TraitPriors) -> Self:
        """`counts` is people x categories."""
        return cls(
            model,
            np.ascontiguousarray(counts.T),
            no_approximation(len(model.parameters), len(counts)),
            terms,
            _coefficients(model, len(counts), terms, priors),
            _covariance(model, priors),
        )

    @property
    def group_size(self) -> int:
        size = len(self.covariance.parameter)
        correlations = size * (size - 1) // 2 if self.covariance.correlated else 0
        return self._first_sd + size + correlations

    @cached_property
    def log_density(self) -> Density:
        return self.holding(density.NOTHING_HELD)

    def holding(self, held: density.Held) -> Density:
        model = self.model.circuit, self.counts, self.coefficients, self.covariance
        return Density(density.entry, (*model, self._rows, self.approximation, held))

    def mean_and_loading(self, group: Floats) -> tuple[Floats, Floats]:
        matrix, loading = density.matrix_and_loading(
            *self._values(group), self.coefficients, self.covariance, len(self.model.parameters)
        )
        return matrix @ self.coefficients.design, loading

    def translate_group(self, group: Floats, source: Self) -> Floats:
        """The parameters may have changed their order, so the Cholesky factor is found anew."""
        coefficients = source._values(group)[0]
        loading = source.mean_and_loading(group)[1][self.covariance.parameter]
        factor = np.linalg.qr(loading.T).R.T
        factor *= np.sign(np.diag(factor))
        free = (factor / np.diag(factor)[:, None])[np.tril_indices(len(factor), -1)]
        values = np.concatenate([coefficients, np.linalg.norm(factor, axis=1), free])
        return to_coordinates(values[: self.group_size], self._rows)

    def start(self, rng: np.random.Generator) -> Floats:
        size, first_sd = len(self.covariance.parameter), self._first_sd
        position = rng.uniform(-1, 1, self.group_size + size * self.people)
        position[:first_sd] *= self.coefficients.prior_scale.clip(max=1)
        position[len(self.model.parameters) : self.group_size] *= 0.3
        position[:first_sd] += self.coefficients.prior_mean
        position[first_sd : first_sd + size] += 0.7
        return position

    def adapted(self, positions: list[Floats]) -> Self:
        def score(link: Floats) -> Floats:
            return density.probit_log_likelihood(link, self.model.circuit, self.counts)[1]

        links = [self.place(position).link for position in positions]
        approximation = approximate(score, links)
        # The Cholesky factor regresses each effect on those before it. That samples best with
        # the effects that the data determine well in front.
        varying = self.covariance.parameter
        reliability = np.diag(approximation.information) * np.mean(links, axis=0).var(axis=1)
        order = np.argsort(-reliability[varying], kind="stable")
        covariance = self.covariance._replace(
            parameter=varying[order], xi_max=self.covariance.xi_max[order]
        )
        return replace(self, approximation=approximation, covariance=covariance)

    def group_draws(self, positions: Floats) -> Draws:
        parts = zip(*map(self._values, positions), strict=True)
        coefficients, sd, factor = (np.array(part) for part in parts)
        factor *= np.copysign(1, sd)[:, :, None]
        return self._named(coefficients, abs(sd), factor @ factor.mT)

    def theta(self, position: Floats) -> Floats:
        return ndtr(self.place(position).link.T)

    def prior(self, count: int, rng: np.random.Generator) -> tuple[Draws, Floats]:
        """Drawn as TreeBUGS states the prior, and not in the integrated form that is sampled."""
        design, parameter, column, block, prior_mean, prior_scale = self.coefficients
        precision = np.where(block < 0, 1, rng.chisquare(1, (count, len(block)))[:, block])
        normal = rng.standard_normal(precision.shape)
        coefficients = prior_mean + prior_scale * normal / np.sqrt(precision)
        matrix = np.zeros((count, len(self.model.parameters), len(design)))
        matrix[:, parameter, column] = coefficients

        varying, xi_max, df, correlated = self.covariance
        size = len(varying)
        # Bartlett's decomposition: the precision matrix is root root'.
        root = np.tril(rng.standard_normal((count, size, size)), -1) * correlated
        diagonal = np.arange(size)
        root[:, diagonal, diagonal] = np.sqrt(
            rng.chisquare(df - diagonal * correlated, (count, size))
        )
        loading = rng.uniform(0, xi_max, (count, size))[:, :, None] * np.linalg.inv(root).mT
        link = matrix @ design
        link[:, varying] += loading @ rng.standard_normal((count, size, self.people))
        sd = np.linalg.norm(loading, axis=2)
        factor = loading / sd[:, :, None]
        return self._named(coefficients, sd, factor @ factor.mT), ndtr(link.mT)

    @cached_property
    def _rows(self) -> Rows:
        varying, _, df, correlated = self.covariance
        information = np.diag(self.approximation.information)
        return lay_out(varying, self._first_sd, correlated, df, information, self.people)

    @property
    def _first_sd(self) -> int:
        return len(self.coefficients.parameter)

    def _values(self, group: Floats) -> tuple[Floats, Floats, Floats]:
        """The coefficients, the signed SDs and the correlations' Cholesky factor."""
        coefficients, rest = np.split(to_values(group, self._rows)[0], [self._first_sd])
        return coefficients, *density.sd_and_correlation_factor(rest, self.covariance)

    def _named(self, coefficients: Floats, sd: Floats, correlation: Floats) -> Draws:
        names, varying = self.model.parameters, varying_parameters(self.model)
        at = {names[k]: j for j, k in enumerate(self.covariance.parameter)}
        mu = {name: coefficients[:, k] for k, name in enumerate(names)}
        sigma = {name: sd[:, at[name]] for name in varying}
        pairs = combinations(varying, 2) if self.covariance.correlated else ()
        draws: Draws = {
            "median": {name: ndtr(values) for name, values in mu.items()},
            "mu": mu,
            "sigma": sigma,
            "slope": {},
            "slope_std": {},
            "effect": {},
            "rho": {f"{a},{b}": correlation[:, at[a], at[b]] for a, b in pairs},
        }
        for term in self.terms:
            values = coefficients[:, term.coefficients]
            if isinstance(term.predictor, Covariate):
                draws["slope"][term.name] = values[:, 0] / term.predictor.sd
                if term.parameter in sigma:
                    total_sd = np.hypot(values[:, 0], sigma[term.parameter])
                    draws["slope_std"][term.name] = values[:, 0] / total_sd
            else:
                effects = (values @ term.predictor.contrasts).T
                for level, effect in zip(term.predictor.levels, effects, strict=True):
                    draws["effect"][f"{term.name}[{level}]"] = effect
        return {quantity: named for quantity, named in draws.items() if named}


def _coefficients(
    model: Model, people: int, terms: list[Term], priors: TraitPriors
) -> density.Coefficients:
    count = len(model.parameters)
    design, first_column = [np.ones(people)], {}
    parameter, column, block = list(range(count)), [0] * count, [-1] * count
    scale = priors.by_parameter("mu_sd", model).tolist()
    for term in terms:
        if term.column not in first_column:
            first_column[term.column] = len(design)
            design += list(term.predictor.design)
        k, size = model.parameters.index(term.parameter), len(term.predictor.design)
        parameter += [k] * size
        column += range(first_column[term.column], first_column[term.column] + size)
        if isinstance(term.predictor, Covariate):
            # TreeBUGS gives all slopes of one parameter the same precision.
            block.append(k if priors.slope == "cauchy" else -1)
            scale.append(priors.slope_scale)
        else:
            block += [term.coefficients.start] * size
            scale += [priors.factor_scale] * size
    return density.Coefficients(
        np.array(design),
        np.array(parameter, dtype=np.int64),
        np.array(column, dtype=np.int64),
        np.array(block, dtype=np.int64),
        np.pad(priors.by_parameter("mu_mean", model), (0, len(scale) - count)),
        np.array(scale),
    )


def _covariance(model: Model, priors: TraitPriors) -> density.Covariance:
    varying = np.array([model.parameters.index(n) for n in varying_parameters(model)], np.int64)
    df = priors.df or (len(varying) + 1 if priors.correlated else 1)
    if priors.correlated and df < len(varying):
        raise InputError(
            f"Prior 'df': {len(varying)} parameters vary, so it must be at least {len(varying)}."
        )
    xi_max = priors.by_parameter("xi_max", model)[varying]
    return density.Covariance(varying, xi_max, float(df), int(priors.correlated))
