"""Small numerical routines for compiled code.

SciPy has all of these, but numba cannot cache a function that calls into scipy.special, and its
LAPACK wrappers raise where the sampler needs a NaN.
"""

import math

import numpy as np
from numpy.typing import NDArray

from trialtree.analysis.compiling import compiled, inner
from trialtree.analysis.mpt.algebra import Floats

Integers = NDArray[np.int64]

_KNOTS_PER_UNIT, _LAST_KNOT = 128, 8
_KNOTS = np.arange(_LAST_KNOT * _KNOTS_PER_UNIT + 1) / _KNOTS_PER_UNIT
_TAILS = np.array([math.erfc(x / math.sqrt(2)) / 2 for x in _KNOTS])
_HEIGHTS = np.exp(-_KNOTS * _KNOTS / 2) / math.sqrt(2 * math.pi)


@compiled
def normal_tails(x: Floats, tail: Floats, height: Floats) -> None:
    """Fills in Phi(-|x|) and phi(x), to a relative error below 1e-7.

    A Taylor series about the nearest tabulated point runs on the vector units, unlike erfc and exp.
    """
    far = False
    for i in range(len(x)):
        near = abs(x[i]) < _LAST_KNOT
        far |= not near
        distance = abs(x[i]) if near else 0.0
        index = np.uint32(np.int32(distance * _KNOTS_PER_UNIT + 0.5))
        knot = np.int32(index) / _KNOTS_PER_UNIT
        step, square = distance - knot, knot * knot
        first, second, third = -knot, (square - 1) * 0.5, knot * (3 - square) * (1 / 6)
        area = step * (1 + step * (first * 0.5 + step * (second * (1 / 3) + step * third * 0.25)))
        density = _HEIGHTS[index]
        tail[i] = _TAILS[index] - density * area
        height[i] = density * (1 + step * (first + step * (second + step * third)))
    for i in range(len(x) if far else 0):
        if not abs(x[i]) < _LAST_KNOT:
            # The floor keeps the log-likelihood finite wherever a wild first step lands.
            tail[i] = math.erfc(abs(x[i]) / math.sqrt(2)) / 2 + 1e-30
            height[i] = math.exp(-x[i] * x[i] / 2) / math.sqrt(2 * math.pi)


@inner
def cholesky(matrix: Floats) -> Floats:
    size = len(matrix)
    lower = np.zeros((size, size))
    for row in range(size):
        for column in range(row + 1):
            rest = matrix[row, column]
            for k in range(column):
                rest -= lower[row, k] * lower[column, k]
            lower[row, column] = math.sqrt(rest) if row == column else rest / lower[column, column]
    return lower


@inner
def invert_lower(lower: Floats) -> Floats:
    size = len(lower)
    inverse = np.zeros((size, size))
    for row in range(size):
        reciprocal = 1 / lower[row, row]
        inverse[row, row] = reciprocal
        for column in range(row):
            total = 0.0
            for k in range(column, row):
                total += lower[row, k] * inverse[k, column]
            inverse[row, column] = -total * reciprocal
    return inverse


@compiled
def log_gamma_cdf(shape: float, x: float) -> tuple[float, float]:
    """log P(shape, x) and its derivative by log x, from the series of DLMF 8.11.4."""
    if x > shape + 9 * math.sqrt(shape) + 40:  # P is 1 to machine precision
        return 0.0, 0.0
    term, total, divisor = 1.0, 1.0, shape
    while term > 1e-16 * total:
        divisor += 1
        term *= x / divisor
        total += term
    return shape * math.log(x) - x - math.lgamma(shape + 1) + math.log(total), shape / total


@compiled
def digamma(x: float) -> float:
    """For x > 0: the recurrence of DLMF 5.5.2, then the expansion of DLMF 5.11.2."""
    result = 0.0
    while x < 12:
        result -= 1 / x
        x += 1
    y = 1 / (x * x)
    return result + math.log(x) - 0.5 / x - y * (1 / 12 - y * (1 / 120 - y * (1 / 252 - y / 240)))


@inner
def softplus(x: float) -> float:
    return max(x, 0.0) + math.log1p(math.exp(-abs(x)))
