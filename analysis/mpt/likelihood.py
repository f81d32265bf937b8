"""The tree likelihood, compiled. Maximum likelihood and the hierarchical models share it.

Branches that begin alike share their products, so a model becomes a short list of
multiplications, which reverse-mode differentiation walks back. Nothing divides by a parameter, so
0 and 1 are ordinary values. Every array has one column a person (or start, or sample), which lets
the innermost loops run on the processor's vector units.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from trialtree.analysis.mpt.algebra import Floats, Sum

Indices = NDArray[np.uint32]
_Function = TypeVar("_Function", bound=Callable[..., Any])
_SMALLEST_PROBABILITY = 1e-140


def compiled(function: _Function, **more: bool) -> _Function:
    options = {"nogil": True, "cache": True, "error_model": "numpy", **more}
    return cast(_Function, numba.njit(**options, fastmath={"contract"})(function))


def inner(function: _Function, **more: bool) -> _Function:
    """For what Python never calls: unpacking its arguments would take long to compile."""
    return compiled(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, **more)


def kernel(function: _Function) -> _Function:
    """An inner function that allocates nothing, and so need not count references to arrays.

    Counting those of every array in a tuple, at every call, took 40% of a fit's time.
    """
    return inner(function, _nrt=False)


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


@compiled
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
    circuit: Circuit,
    theta: Floats,
    complement: Floats,
    counts: Floats,
    work: Workspace,
    loglik: Floats,
    gradient: Floats,
) -> None:
    """Each column's sum of count * log(probability), and its gradient by theta.

    theta, complement and gradient are parameters x columns, counts is categories x columns, and
    loglik has one entry a column: all float64 and C-contiguous. Nothing is allocated.
    """
    forward(circuit, theta, complement, work)
    sum_logs(counts, work, loglik)
    backward(circuit, counts, work)
    adjoint, size = work.adjoint, circuit.parameters
    for k in range(size):
        for i in range(len(loglik)):
            gradient[k, i] = adjoint[k, i] - adjoint[size + k, i]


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
            if counts[category, i] > 0:
                loglik[i] += counts[category, i] * np.log(probability[category, i])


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
