"""The tree likelihood, compiled. Maximum likelihood and the hierarchical models share it.

Branches that begin alike share their products, so a model becomes a short list of
multiplications, which reverse-mode differentiation walks back. Nothing divides by a parameter, so
0 and 1 are ordinary values. Every array has one column a person (or start, or sample), which lets
the innermost loops run on the processor's vector units.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trialtree.analysis.compiling import compiled, inner, kernel
from trialtree.analysis.mpt.algebra import Floats, Sum

Indices = NDArray[np.uint32]
_SMALLEST_PROBABILITY = 1e-140
_ROOT_HALF_BITS = np.float64(math.sqrt(0.5)).view(np.int64)
_LOG_SERIES = tuple(2 / power for power in range(21, 1, -2))


class Circuit(NamedTuple):
    """Rows 0..K-1 hold theta, K..2K-1 its complement, 2K the number 1; products follow."""

    prefix: Indices
    factor: Indices
    """Row 2K + 1 + i is row prefix[i] times row factor[i]."""
    branch_row: Indices
    branch_category: Indices
    branch_weight: Floats
    parameters: int
    categories: int


class Workspace(NamedTuple):
    """Scratch space for one thread. It keeps the last call's values."""

    value: Floats
    adjoint: Floats
    """Rows k and K + k: the log-likelihood's derivative by theta and by its complement.
    Times the same rows of ``value`` they are the expected successes and failures."""
    probability: Floats
    """Categories x columns."""
    ratio: Floats
    """Count over probability."""


def build_circuit(branches: Sequence[Sum], parameters: Sequence[str]) -> Circuit:
    index = {name: position for position, name in enumerate(parameters)}
    one = 2 * len(parameters)
    products: dict[tuple[int, int], int] = {}
    weights: dict[tuple[int, int], float] = {}
    for category, terms in enumerate(branches):
        for term in terms:
            row = one
            for name, complement in term.factors:
                factor = index[name] + complement * len(parameters)
                next_row = one + 1 + len(products)
                row = factor if row == one else products.setdefault((row, factor), next_row)
            weights[row, category] = weights.get((row, category), 0.0) + term.weight
    prefix, factors = np.array(list(products), dtype=np.uint32).reshape(-1, 2).T.copy()
    rows, categories = np.array(list(weights), dtype=np.uint32).reshape(-1, 2).T.copy()
    branch_weight = np.array(list(weights.values()), dtype=np.float64)
    return Circuit(prefix, factors, rows, categories, branch_weight, len(parameters), len(branches))


@inner
def new_workspace(circuit: Circuit, columns: int) -> Workspace:
    rows = 2 * circuit.parameters + 1 + len(circuit.prefix)
    return Workspace(
        np.empty((rows, columns)),
        np.empty((rows, columns)),
        np.empty((circuit.categories, columns)),
        np.empty((circuit.categories, columns)),
    )


@compiled
def log_likelihood(
    circuit: Circuit, theta: Floats, complement: Floats, counts: Floats
) -> tuple[float, Floats]:
    """The sum of count * log(probability) over all columns, and its gradient by theta.

    theta and complement are parameters x columns, and counts is categories x columns: all float64
    and C-contiguous.
    """
    size, columns = theta.shape
    work, loglik = new_workspace(circuit, columns), np.empty(columns)
    forward(circuit, theta, complement, work)
    sum_logs(counts, work, loglik)
    backward(circuit, counts, work)
    adjoint, gradient, total = work.adjoint, np.empty((size, columns)), 0.0
    for k in range(size):
        for i in range(columns):
            gradient[k, i] = adjoint[k, i] - adjoint[size + k, i]
    for i in range(columns):
        total += loglik[i]
    return total, gradient


@kernel
def forward(circuit: Circuit, theta: Floats, complement: Floats, work: Workspace) -> None:
    """Fills ``work.probability``."""
    value, probability = work.value, work.probability
    size, columns = circuit.parameters, value.shape[1]
    for k in range(size):
        for i in range(columns):
            value[k, i] = theta[k, i]
        for i in range(columns):
            value[size + k, i] = complement[k, i]
    for i in range(columns):
        value[2 * size, i] = 1.0
    for node in range(len(circuit.prefix)):
        row, prefix, factor = 2 * size + 1 + node, circuit.prefix[node], circuit.factor[node]
        for i in range(columns):
            value[row, i] = value[prefix, i] * value[factor, i]
    probability.fill(0.0)
    for branch in range(len(circuit.branch_row)):
        end, category = circuit.branch_row[branch], circuit.branch_category[branch]
        weight = circuit.branch_weight[branch]
        for i in range(columns):
            probability[category, i] += weight * value[end, i]


@kernel
def sum_logs(counts: Floats, work: Workspace, loglik: Floats) -> None:
    """After ``forward``: each column's log-likelihood, without the multinomial constant."""
    probability = work.probability
    loglik.fill(0.0)
    for category in range(len(probability)):
        for i in range(len(loglik)):
            term = counts[category, i] * log_probability(probability[category, i])
            loglik[i] += term if counts[category, i] > 0 else 0.0


@compiled
def log_probability(p: float) -> float:
    """The natural logarithm, by DLMF 4.6.4. A loop over `math.log` cannot use the vector units."""
    bits = np.float64(p).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    excess = np.int64(bits - (exponent << 52)).view(np.float64) - 1
    ratio, series = excess / (2 + excess), 0.0
    for coefficient in _LOG_SERIES:
        series = (series + coefficient) * (ratio * ratio)
    result = np.int32(exponent) * math.log(2) + (excess - ratio * (excess - series))
    return result if p > 0 else -math.inf if p == 0 else math.nan


@kernel
def backward(circuit: Circuit, counts: Floats, work: Workspace) -> None:
    """After ``forward``: fills ``work.ratio`` and ``work.adjoint``."""
    value, adjoint, probability, ratio = work
    first, columns = 2 * circuit.parameters + 1, value.shape[1]
    for c in range(circuit.categories):
        for i in range(columns):
            ratio[c, i] = counts[c, i] / (probability[c, i] + _SMALLEST_PROBABILITY)
    adjoint.fill(0.0)
    for branch in range(len(circuit.branch_row)):
        end, category = circuit.branch_row[branch], circuit.branch_category[branch]
        weight = circuit.branch_weight[branch]
        for i in range(columns):
            adjoint[end, i] += weight * ratio[category, i]
    for node in range(len(circuit.prefix) - 1, -1, -1):
        row, prefix, factor = first + node, circuit.prefix[node], circuit.factor[node]
        for i in range(columns):
            adjoint[prefix, i] += adjoint[row, i] * value[factor, i]
        for i in range(columns):
            adjoint[factor, i] += adjoint[row, i] * value[prefix, i]
