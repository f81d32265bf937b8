"""The coordinates in which the latent-trait model's group parameters are sampled.

The values are the coefficients, the person SDs and, for row j of the correlations' Cholesky
factor, its first j entries over its last. An SD may be negative, which turns its row round and
lets the sampler pass through zero. Many people tie these values to each other, in three ways that
the coordinates undo as far as the data warrant.

- People fix the mean probability, Phi(mu / sqrt(1 + sd^2)), so that ratio stands for mu.
- They fix an effect's regression on the earlier effects apart from its residual SD, so the
  residual SD stands for the SD.
- The prior scales that regression by the residual SD, but only until the data pin it.

Like effects.py, this is a change of variables with its Jacobian.
"""

import math
from typing import NamedTuple

import numpy as np

from trialtree.analysis.compiling import compiled, kernel
from trialtree.analysis.hierarchical.kernels import Integers
from trialtree.analysis.mpt.algebra import Floats

_BEND = 3.0
"""Beyond this an SD's scale turns logarithmic. That shortens the prior's long tail, and gives its
flat part a slope, without which the sampler will not start."""


class Rows(NamedTuple):
    """One entry a parameter that varies, in the order of the Cholesky factor."""

    intercept: Integers
    sd: Integers
    first_free: Integers
    free: Integers
    """The places of its values, and how many of the factor's it has."""
    weight: Floats
    """From 0 where the prior rules to 1 where the data do."""
    prior_share: Floats
    """The prior's share of what is known about mu."""
    pinning: Floats
    """The data's precision for the regression, over the prior's at a residual SD of 1."""


def lay_out(
    varying: Integers, first_sd: int, correlated: int, df: float, information: Floats, people: int
) -> Rows:
    """`information` is one person's, on each parameter's link."""
    size, known = len(varying), people * information[varying]
    free = np.arange(size) * correlated
    first_free = first_sd + size + np.cumsum(free) - free
    weight = known / (known + 10)
    prior_share = 1 / (1 + known / (1 + information[varying]))
    sd = first_sd + np.arange(size)
    return Rows(varying, sd, first_free, free, weight, prior_share, known / df / 2)


@compiled
def to_values(position: Floats, rows: Rows) -> tuple[Floats, float]:
    """From the group's coordinates. Also the log Jacobian."""
    values, log_jacobian = position.copy(), 0.0
    for row in range(len(rows.sd)):
        _, shortening, _, loosening, length, sd, stretch = _steps(position, rows, row)
        values[rows.intercept[row]] *= stretch
        values[rows.sd[row]] = sd
        for index in range(rows.first_free[row], rows.first_free[row] + rows.free[row]):
            values[index] *= loosening
        log_jacobian += math.log(math.cosh(position[rows.sd[row]] / _BEND))
        log_jacobian += math.log(shortening * length * stretch * loosening ** rows.free[row])
    return values, log_jacobian


def to_coordinates(values: Floats, rows: Rows) -> Floats:
    position = values.copy()
    for intercept, sd, first, count, weight, prior_share, pinning in zip(*rows, strict=True):
        free = position[first : first + count]
        residual = values[sd] / math.sqrt(1 + free @ free)
        free *= math.sqrt(1 + pinning * residual**2)
        position[sd] = _BEND * math.asinh(
            residual * (1 + free @ free) ** ((1 - weight) / 2) / _BEND
        )
        position[intercept] /= _stretch(values[sd], prior_share)
    return position


@kernel
def carry_back(position: Floats, rows: Rows, gradient: Floats) -> None:
    """Turns the gradient by the values into that by the coordinates, with the log Jacobian's."""
    for row in range(len(rows.sd)):
        square, shortening, residual, loosening, length, sd, stretch = _steps(position, rows, row)
        intercept, weight = rows.intercept[row], rows.weight[row]
        first, last = rows.first_free[row], rows.first_free[row] + rows.free[row]
        by_log_stretch = 1 + gradient[intercept] * position[intercept] * stretch
        gradient[intercept] *= stretch
        growth = sd * (1 - rows.prior_share[row] * stretch * stretch) / (1 + sd * sd)
        by_sd = gradient[rows.sd[row]] + by_log_stretch * growth
        by_square = (1 + by_sd * sd) * (loosening / length) ** 2 / 2
        by_log_loosening = rows.free[row] + 2 * by_square * square
        for index in range(first, last):
            by_log_loosening += gradient[index] * position[index] * loosening
        by_residual = by_sd * length
        by_residual -= by_log_loosening * rows.pinning[row] * residual * loosening * loosening
        bent = position[rows.sd[row]] / _BEND
        gradient[rows.sd[row]] = (
            by_residual * shortening * math.cosh(bent) + math.tanh(bent) / _BEND
        )
        by_square += (1 + by_residual * residual) * (weight - 1) / (1 + square) / 2
        for index in range(first, last):
            gradient[index] = gradient[index] * loosening + 2 * by_square * position[index]


@kernel
def _steps(
    position: Floats, rows: Rows, row: int
) -> tuple[float, float, float, float, float, float, float]:
    square = 0.0
    for index in range(rows.first_free[row], rows.first_free[row] + rows.free[row]):
        square += position[index] * position[index]
    shortening = (1 + square) ** ((rows.weight[row] - 1) / 2)
    residual = _BEND * math.sinh(position[rows.sd[row]] / _BEND) * shortening
    loosening = 1 / math.sqrt(1 + rows.pinning[row] * residual * residual)
    length = math.sqrt(1 + square * loosening * loosening)
    sd = residual * length
    stretch = _stretch(sd, rows.prior_share[row])
    return square, shortening, residual, loosening, length, sd, stretch


@compiled
def _stretch(sd: float, prior_share: float) -> float:
    """It levels off, because under a wide enough SD only the prior holds mu."""
    return math.sqrt((1 + sd * sd) / (1 + prior_share * sd * sd))
