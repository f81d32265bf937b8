"""The beta-MPT's log posterior density and its gradient, compiled.

A position holds two values for each parameter that varies (its two shapes), one logit for each
that does not, and then each person's deviations (effects.py). Constants are left out.
"""

import math
from typing import NamedTuple

import numba
import numpy as np

from trialtree.analysis.compiling import compiled, inner
from trialtree.analysis.hierarchical.callback import Pointer, status
from trialtree.analysis.hierarchical.effects import Approximation, place, pull_back
from trialtree.analysis.hierarchical.kernels import Integers, digamma, softplus
from trialtree.analysis.mpt.algebra import Floats
from trialtree.analysis.mpt.likelihood import Circuit, log_likelihood


class Shapes(NamedTuple):
    """Gamma priors truncated at `minimum`. Arrays are (alpha, beta) x the parameters that vary."""

    varying: Integers
    fixed: Integers
    prior_shape: Floats
    prior_rate: Floats
    minimum: float


def entry(size: int, position: Pointer, gradient: Pointer, total: Pointer, data: Pointer) -> int:
    found = numba.carray(gradient, size)
    total[0] = _log_density(numba.carray(position, size), found, *data[0])
    return status(total[0], found)


@inner
def _log_density(
    position: Floats,
    gradient: Floats,
    circuit: Circuit,
    counts: Floats,
    shapes: Shapes,
    approximation: Approximation,
) -> float:
    gradient.fill(0.0)
    size, people = len(shapes.varying), counts.shape[1]
    first_person = 2 * size + len(shapes.fixed)
    shape = alpha_and_beta(position, shapes)
    mean, loading = mean_and_loading(position, shape, shapes, people)
    placed = place(position[first_person:].reshape(size, people), mean, loading, approximation)
    link = placed.link
    total, by_link = logit_log_likelihood(link, circuit, counts)
    total += placed.log_jacobian

    by_shape = np.zeros((2, size))
    for j in range(size):
        k, alpha, beta = shapes.varying[j], shape[0, j], shape[1, j]
        for i in range(people):
            log_complement = -softplus(link[k, i])
            by_shape[0, j] += link[k, i] + log_complement
            by_shape[1, j] += log_complement
            by_link[k, i] += (alpha + beta) * math.exp(log_complement) - beta
        log_beta = math.lgamma(alpha) + math.lgamma(beta) - math.lgamma(alpha + beta)
        total += alpha * by_shape[0, j] + beta * by_shape[1, j]
        total += people * (math.log(loading[k, j]) - log_beta)
    by_deviations, by_mean, by_loading = pull_back(placed, loading, approximation, by_link, 0.0)

    for j in range(size):
        k = shapes.varying[j]
        by_variance = (by_loading[k, j] + people / loading[k, j]) / (2 * loading[k, j])
        for side in range(2):
            value, sign = shape[side, j], 1 - 2 * side
            power, rate = shapes.prior_shape[side, j] - 1, shapes.prior_rate[side, j]
            log_excess = position[j] + sign * position[size + j]
            total += power * math.log(value) - rate * value + log_excess
            slope = by_shape[side, j] + people * (digamma(shape[:, j].sum()) - digamma(value))
            slope += (sign * by_mean[k].sum() + power - by_variance / value) / value - rate
            by_log_excess = slope * math.exp(log_excess) + 1
            gradient[j] += by_log_excess
            gradient[size + j] += sign * by_log_excess
    for j in range(len(shapes.fixed)):  # uniform priors
        logit = position[2 * size + j]
        total += logit - 2 * softplus(logit)
        gradient[2 * size + j] = by_mean[shapes.fixed[j]].sum() - math.tanh(logit / 2)
    flat = by_deviations.ravel()
    for index in range(len(flat)):
        gradient[first_person + index] = flat[index]
    return total


@compiled
def logit_log_likelihood(link: Floats, circuit: Circuit, counts: Floats) -> tuple[float, Floats]:
    theta, complement = np.empty(link.shape), np.empty(link.shape)
    for k in range(link.shape[0]):
        for i in range(link.shape[1]):
            odds = math.exp(min(link[k, i], 700.0))
            complement[k, i] = 1 / (1 + odds)
            theta[k, i] = odds * complement[k, i]
    total, gradient = log_likelihood(circuit, theta, complement, counts)
    for k in range(link.shape[0]):
        for i in range(link.shape[1]):
            gradient[k, i] *= theta[k, i] * complement[k, i]
    return total, gradient


@compiled
def alpha_and_beta(position: Floats, shapes: Shapes) -> Floats:
    """The data tell the shapes' ratio far better than their size, so those are the coordinates."""
    size = len(shapes.varying)
    shape = np.empty((2, size))
    for j in range(size):
        shape[0, j] = shapes.minimum + math.exp(position[j] + position[size + j])
        shape[1, j] = shapes.minimum + math.exp(position[j] - position[size + j])
    return shape


@compiled
def mean_and_loading(
    position: Floats, shape: Floats, shapes: Shapes, people: int
) -> tuple[Floats, Floats]:
    """The normal approximation at the mode of a beta variable's logit."""
    size, fixed = len(shapes.varying), len(shapes.fixed)
    mean, loading = np.empty((size + fixed, people)), np.zeros((size + fixed, size))
    for j in range(size):
        mean[shapes.varying[j]].fill(math.log(shape[0, j] / shape[1, j]))
        loading[shapes.varying[j], j] = math.sqrt(1 / shape[0, j] + 1 / shape[1, j])
    for j in range(fixed):
        mean[shapes.fixed[j]].fill(position[2 * size + j])
    return mean, loading
