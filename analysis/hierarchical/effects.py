"""The coordinates in which person effects are sampled.

A person's parameters on the link scale are ``mean + loading @ effect``. Sampling the effects
themselves (non-centred) is slow where people have many trials, and sampling the parameters
(centred) is slow where they have few. So the sampler gets each person's deviation from their
conditional posterior under a normal approximation to the likelihood, which is near a standard
normal whatever the group parameters are (compare Tan 2021, JRSS B 83, on mixed models).

This is a change of variables with its Jacobian: a poor approximation costs time, never accuracy.
Arrays have people on the last axis.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from trialtree.analysis.compiling import compiled, inner
from trialtree.analysis.hierarchical.kernels import cholesky, invert_lower
from trialtree.analysis.mpt.algebra import Floats


class Approximation(NamedTuple):
    """Person i's log-likelihood is about ``pull[:, i] @ x - x @ information @ x / 2``."""

    information: Floats
    pull: Floats


def no_approximation(parameters: int, people: int) -> Approximation:
    """Leaves the effects non-centred."""
    return Approximation(np.zeros((parameters, parameters)), np.zeros((parameters, people)))


def approximate(score: Callable[[Floats], Floats], points: Sequence[Floats]) -> Approximation:
    """Match the likelihood's mean gradient and curvature over some draws of the link values."""
    step, count = 1e-4, len(points[0])
    mean_score = np.zeros_like(points[0])
    curvature, squares = np.zeros((count, count)), np.zeros(count)
    for point in points:
        base = score(point)
        mean_score += base / len(points)
        for k, unit in enumerate(np.eye(count)):
            bend = (base - score(point + step * unit[:, None])) / step
            curvature[k] += bend.mean(axis=1) / len(points)
            squares[k] += np.mean(bend[k] ** 2) / len(points)
    values, vectors = np.linalg.eigh((curvature + curvature.T) / 2)
    # Where a few people hold all the curvature and the rest lie where the link is flat, a normal
    # is a poor likeness, and such a parameter samples better nearly non-centred.
    trust = abs(np.diag(curvature)) / np.sqrt(squares + 1e-12)
    information = (vectors * values.clip(min=0)) @ vectors.T * np.outer(trust, trust)
    pull = trust[:, None] ** 2 * mean_score + information @ np.mean(points, axis=0)
    return Approximation(information, pull)


class Placement(NamedTuple):
    """With Q = I + loading' information loading, the conditional precision of the effects."""

    link: Floats
    effects: Floats
    log_jacobian: float
    root: Floats
    """The inverse of Q's Cholesky factor."""
    spread: Floats
    """loading root'."""
    residual_pull: Floats
    whitened: Floats
    """effects = root' whitened."""


@compiled
def place(
    deviations: Floats, mean: Floats, loading: Floats, approximation: Approximation
) -> Placement:
    precision = np.dot(loading.T, np.dot(approximation.information, loading))
    for k in range(len(precision)):
        precision[k, k] += 1
    root = invert_lower(cholesky(precision))
    log_determinant = 0.0
    for k in range(len(root)):
        log_determinant += math.log(root[k, k])
    spread = np.dot(loading, root.T)
    residual_pull = _add(np.dot(approximation.information, mean), -1.0, approximation.pull)
    whitened = _add(np.dot(spread.T, residual_pull), 1.0, deviations)
    link = _add(np.dot(spread, whitened), 1.0, mean)
    effects = np.dot(root.T, whitened)
    log_jacobian = mean.shape[1] * log_determinant
    return Placement(link, effects, log_jacobian, root, spread, residual_pull, whitened)


@inner
def pull_back(
    placed: Placement,
    loading: Floats,
    approximation: Approximation,
    by_link: Floats,
    effect_precision: float,
) -> tuple[Floats, Floats, Floats]:
    """Reverse-mode derivatives through `place`: by the deviations, the mean and the loading.

    The function derived is f(link) - effect_precision |effects|^2 / 2 + log_jacobian, and
    `by_link` is the gradient of f. The Cholesky step follows Murray 2016, arXiv:1602.07527.
    """
    root, spread, information = placed.root, placed.spread, approximation.information
    by_deviations = _add(np.dot(root, placed.effects), -effect_precision, np.dot(spread.T, by_link))
    by_mean = _add(np.dot(np.dot(information, spread), by_deviations), -1.0, by_link)
    by_spread = _add(
        np.dot(by_link, placed.whitened.T), 1.0, np.dot(placed.residual_pull, by_deviations.T)
    )
    by_root = _add(
        np.dot(placed.whitened, placed.effects.T), -effect_precision, np.dot(by_spread.T, loading)
    )
    middle = np.dot(by_root, root.T)
    for row in range(len(middle)):
        middle[row, row] += by_link.shape[1]
        for column in range(row):
            middle[column, row] = middle[row, column]
    by_spread = _add(np.dot(np.dot(information, spread), middle), -1.0, by_spread)
    return by_deviations, by_mean, np.dot(by_spread, root)


@inner
def _add(scratch: Floats, factor: float, other: Floats) -> Floats:
    """factor * scratch + other, written over `scratch`."""
    for row in range(scratch.shape[0]):
        for column in range(scratch.shape[1]):
            scratch[row, column] = factor * scratch[row, column] + other[row, column]
    return scratch
