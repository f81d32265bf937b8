"""The latent-trait model's log posterior density and its gradient, compiled.

A position holds the group's coordinates (trait_coordinates.py) and then each person's deviations
(effects.py). Constants are left out.
"""

import math
from typing import NamedTuple

import numba
import numpy as np

from trialtree.analysis.compiling import compiled, inner
from trialtree.analysis.hierarchical.callback import Pointer, status
from trialtree.analysis.hierarchical.effects import Approximation, place, pull_back
from trialtree.analysis.hierarchical.kernels import (
    Integers,
    invert_lower,
    log_gamma_cdf,
    normal_tails,
)
from trialtree.analysis.hierarchical.trait_coordinates import Rows, carry_back, to_values
from trialtree.analysis.mpt.algebra import Floats
from trialtree.analysis.mpt.likelihood import Circuit, log_likelihood

_BLOCK = 192
"""So many people's arrays fit in the processor's cache."""


class Coefficients(NamedTuple):
    """One entry a coefficient. The means on the probit scale are their matrix times `design`."""

    design: Floats
    """Columns x people. The first column is the intercept."""
    parameter: Integers
    column: Integers
    block: Integers
    """Coefficients with one block number share a multivariate Cauchy prior. -1: a normal prior."""
    prior_mean: Floats
    prior_scale: Floats


class Covariance(NamedTuple):
    """TreeBUGS's scaled inverse-Wishart prior, with one entry a parameter that varies."""

    parameter: Integers
    xi_max: Floats
    df: float
    correlated: int
    """1 or 0."""


class Held(NamedTuple):
    """A slope that is given. An idle standard normal fills its place in the position."""

    place: int
    value: float


NOTHING_HELD = Held(-1, 0.0)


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
    coefficients: Coefficients,
    covariance: Covariance,
    rows: Rows,
    approximation: Approximation,
    held: Held,
) -> float:
    first_sd, size, people = len(coefficients.parameter), len(rows.sd), counts.shape[1]
    first_person = len(position) - size * people
    values, total = to_values(position[:first_person], rows)
    if held.place >= 0:
        values[held.place] = held.value
    sd, factor = sd_and_correlation_factor(values[first_sd:], covariance)
    matrix, loading = matrix_and_loading(
        values, sd, factor, coefficients, covariance, circuit.parameters
    )
    deviations = position[first_person:].reshape(size, people)
    by_deviations = gradient[first_person:].reshape(size, people)
    by_loading = np.zeros(loading.shape)
    gradient[:first_person].fill(0.0)

    blocks = (people + _BLOCK - 1) // _BLOCK
    for block in range(blocks):
        span = block * people // blocks, (block + 1) * people // blocks
        design = _columns(coefficients.design, span)
        near = Approximation(approximation.information, _columns(approximation.pull, span))
        placed = place(_columns(deviations, span), np.dot(matrix, design), loading, near)
        loglik, by_link = probit_log_likelihood(placed.link, circuit, _columns(counts, span))
        effects = placed.effects.reshape(placed.effects.size)
        total += loglik + placed.log_jacobian - np.dot(effects, effects) / 2
        by_these, by_mean, by_their_loading = pull_back(placed, loading, near, by_link, 1.0)
        for row in range(size):
            into = by_deviations[row][span[0] :]
            for i in range(span[1] - span[0]):
                into[i] = by_these[row, i]
            for k in range(len(loading)):
                by_loading[k, row] += by_their_loading[k, row]
        by_matrix = np.dot(by_mean, design.T)
        for index in range(first_sd):
            gradient[index] += by_matrix[coefficients.parameter[index], coefficients.column[index]]

    total += _coefficient_prior(values, coefficients, gradient)
    total += _covariance_prior(sd, factor, by_loading, covariance, gradient[first_sd:first_person])
    carry_back(position, rows, gradient)
    if held.place >= 0:
        gradient[held.place] = -position[held.place]
        total -= position[held.place] * position[held.place] / 2
    return total


@inner
def _columns(whole: Floats, span: tuple[int, int]) -> Floats:
    if span[1] - span[0] == whole.shape[1]:
        return whole
    part = np.empty((len(whole), span[1] - span[0]))
    for row in range(len(whole)):
        source = whole[row][span[0] :]
        for i in range(part.shape[1]):
            part[row, i] = source[i]
    return part


@compiled
def probit_log_likelihood(link: Floats, circuit: Circuit, counts: Floats) -> tuple[float, Floats]:
    theta, complement, slope = np.empty(link.shape), np.empty(link.shape), np.empty(link.shape)
    normal_tails(link.reshape(link.size), theta.reshape(link.size), slope.reshape(link.size))
    for k in range(link.shape[0]):
        for i in range(link.shape[1]):
            tail, above = theta[k, i], link[k, i] > 0
            theta[k, i] = 1 - tail if above else tail
            complement[k, i] = tail if above else 1 - tail
    total, gradient = log_likelihood(circuit, theta, complement, counts)
    for k in range(link.shape[0]):
        for i in range(link.shape[1]):
            gradient[k, i] *= slope[k, i]
    return total, gradient


@compiled
def sd_and_correlation_factor(values: Floats, covariance: Covariance) -> tuple[Floats, Floats]:
    """The SDs keep their signs. Row j of the factor is (j free values, 1), made of length 1."""
    size = len(covariance.parameter)
    sd, factor = values[:size].copy(), np.zeros((size, size))
    index = size
    for row in range(size):
        factor[row, row] = square = 1.0
        for column in range(row * covariance.correlated):
            factor[row, column] = values[index]
            square += values[index] * values[index]
            index += 1
        for column in range(row + 1):
            factor[row, column] /= math.sqrt(square)
    return sd, factor


@compiled
def matrix_and_loading(
    values: Floats,
    sd: Floats,
    factor: Floats,
    coefficients: Coefficients,
    covariance: Covariance,
    parameters: int,
) -> tuple[Floats, Floats]:
    matrix = np.zeros((parameters, len(coefficients.design)))
    for index in range(len(coefficients.parameter)):
        matrix[coefficients.parameter[index], coefficients.column[index]] = values[index]
    loading = np.zeros((parameters, len(sd)))
    for row in range(len(sd)):
        for column in range(row + 1):
            loading[covariance.parameter[row], column] = sd[row] * factor[row, column]
    return matrix, loading


@inner
def _coefficient_prior(values: Floats, coefficients: Coefficients, gradient: Floats) -> float:
    """A normal whose precision is Gamma(1/2, scale^2 / 2) integrates to a multivariate Cauchy."""
    count = len(coefficients.parameter)
    standard, members, squares = np.zeros(count), np.zeros(count), np.zeros(count)
    for index in range(count):
        distance = values[index] - coefficients.prior_mean[index]
        standard[index] = distance / coefficients.prior_scale[index]
        if coefficients.block[index] >= 0:
            members[coefficients.block[index]] += 1
            squares[coefficients.block[index]] += standard[index] * standard[index]
    total = 0.0
    for index in range(count):
        block, precision = coefficients.block[index], 1.0
        if block < 0:
            total -= standard[index] * standard[index] / 2
        else:
            total -= (1 + members[block]) / 2 * math.log1p(squares[block]) / members[block]
            precision = (1 + members[block]) / (1 + squares[block])
        gradient[index] -= precision * standard[index] / coefficients.prior_scale[index]
    return total


@inner
def _covariance_prior(
    sd: Floats, factor: Floats, by_loading: Floats, covariance: Covariance, gradient: Floats
) -> float:
    """The prior with its redundant scale integrated out; also carries `by_loading` to `gradient`.

    With r the diagonal of the inverse correlation matrix and a = (df + 1) / 2, the density is
    |R|^(-(df + K + 1) / 2) prod r^-a P(a, r xi_max^2 / (2 sd^2)). The change of variables
    contributes the factor's diagonal to the power K + 1, which leaves it to the power -df.
    """
    size, shape = len(sd), (covariance.df + 1) / 2
    inverse = invert_lower(factor)
    inverse_correlation = np.dot(inverse.T, inverse)
    by_inverse = np.empty((size, size))
    total = 0.0
    for k in range(size):
        r, reach = inverse_correlation[k, k], covariance.xi_max[k] / sd[k]
        log_cdf, elasticity = log_gamma_cdf(shape, r * reach * reach / 2)
        total += log_cdf - shape * math.log(r) - covariance.df * math.log(factor[k, k])
        gradient[k] = -2 * elasticity / sd[k] if elasticity else 0.0
        for j in range(size):
            gradient[k] += by_loading[covariance.parameter[k], j] * factor[k, j]
            by_inverse[j, k] = 2 * inverse[j, k] * (elasticity - shape) / r
    if not covariance.correlated:
        return total
    by_factor = np.dot(np.dot(inverse.T, by_inverse), inverse.T)
    index = size
    for row in range(size):
        along = -covariance.df
        for column in range(row + 1):
            from_loading = by_loading[covariance.parameter[row], column] * sd[row]
            by_factor[row, column] = from_loading - by_factor[row, column]
            along += by_factor[row, column] * factor[row, column]
        for column in range(row):
            across = by_factor[row, column] - along * factor[row, column]
            gradient[index] = across * factor[row, row]
            index += 1
    return total
