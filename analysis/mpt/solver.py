"""The compiled search: EM steps (Hu & Batchelder 1994), then Newton's method inside [0, 1].

EM is safe from any start but crawls near the optimum, and never reaches 0 or 1. Damped Newton
steps finish in a few iterations and land on the bounds exactly.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trialtree.analysis.compiling import compiled, inner, kernel
from trialtree.analysis.mpt.algebra import Floats
from trialtree.analysis.mpt.derivatives import (
    Point,
    cholesky,
    fill_information,
    move_to,
    new_point,
)
from trialtree.analysis.mpt.likelihood import (
    Circuit,
    Workspace,
    backward,
    forward,
    new_workspace,
    sum_logs,
)

# As a plain int, a constant would get a compiled copy of the function that it is passed to.
_EM_STEPS = np.intp(20)
_NEWTON_STEPS = 500
_LEAST_DAMPING = 1e-10


class Search(NamedTuple):
    """Scratch space for Newton's method."""

    point: Point
    loglik: Floats
    trial: Floats
    free: NDArray[np.intp]
    pinned: NDArray[np.bool_]
    matrix: Floats
    step: Floats


@inner
def new_search(circuit: Circuit) -> Search:
    size = circuit.parameters
    return Search(
        new_point(circuit),
        np.empty(1),
        np.empty(size),
        np.empty(size, np.intp),
        np.empty(size, np.bool_),
        np.empty((size, size)),
        np.empty(size),
    )


@kernel
def expectation_maximisation(
    circuit: Circuit,
    theta: Floats,
    complement: Floats,
    counts: Floats,
    work: Workspace,
    steps: np.intp,
) -> None:
    """Improves every column of theta in place."""
    size, adjoint = circuit.parameters, work.adjoint
    for _ in range(steps):
        forward(circuit, theta, complement, work)
        backward(circuit, counts, work)
        for k in range(size):
            for i in range(theta.shape[1]):
                successes = theta[k, i] * adjoint[k, i]
                total = successes + complement[k, i] * adjoint[size + k, i]
                if total > 0:
                    theta[k, i] = successes / total
                    complement[k, i] = 1.0 - theta[k, i]


@kernel
def total_of(column: Floats) -> float:
    """The array's own `sum` takes long to compile."""
    total = 0.0
    for row in range(len(column)):
        total += column[row, 0]
    return total


@kernel
def loglik_at(circuit: Circuit, theta: Floats, counts: Floats, search: Search) -> float:
    move_to(circuit, theta, search.point)
    sum_logs(counts, search.point.work, search.loglik)
    return float(search.loglik[0])


@kernel
def newton(circuit: Circuit, theta: Floats, counts: Floats, search: Search) -> tuple[float, bool]:
    """Climbs from theta in place. Returns the log-likelihood, and whether it converged."""
    observations = total_of(counts) + 1e-3
    rounding = 2e-14 * observations
    loglik, damping = loglik_at(circuit, theta, counts, search), 1e-4
    for _ in range(_NEWTON_STEPS):
        fill_information(circuit, counts, search.point)
        while True:
            gain = _propose(theta, damping, 1e-6 * observations, search)
            if gain > -rounding:
                reached = loglik_at(circuit, search.trial, counts, search)
                if reached - loglik > 0.05 * gain - rounding:
                    break
            damping = max(8 * damping, 1e-4 if gain == -np.inf else 1e-6)
            if damping > 1e15:
                return loglik, False
        for k in range(len(theta)):
            theta[k] = search.trial[k]
        loglik = reached
        if gain < rounding:
            return loglik, True
        damping = max(damping / 6, _LEAST_DAMPING)
    return loglik, False


@kernel
def _propose(theta: Floats, damping: float, floor: float, search: Search) -> float:
    """Fills ``search.trial`` and returns the gain that the quadratic model expects there.

    A parameter that the step would carry past 0 or 1 is pinned there, and the rest solved again.
    """
    gradient, information = search.point.gradient, search.point.information
    _, _, trial, free, pinned, matrix, step = search
    size = len(theta)
    for k in range(size):
        trial[k] = theta[k]
        pinned[k] = (theta[k] == 0 and gradient[k] <= 0) or (theta[k] == 1 and gradient[k] >= 0)
    crossed = True
    while crossed:
        count = 0
        for k in range(size):
            if not pinned[k]:
                free[count] = k
                count += 1
        for a in range(count):
            j = free[a]
            step[a] = gradient[j]
            for k in range(size):
                if pinned[k]:
                    step[a] -= information[j, k] * (trial[k] - theta[k])
            for b in range(a + 1):
                matrix[a, b] = information[j, free[b]]
            matrix[a, a] += damping * (abs(information[j, j]) + floor)
        if not cholesky(matrix, count):
            return -np.inf
        for a in range(count):
            for b in range(a):
                step[a] -= matrix[a, b] * step[b]
            step[a] /= matrix[a, a]
        crossed = False
        for a in range(count - 1, -1, -1):
            for b in range(a + 1, count):
                step[a] -= matrix[b, a] * step[b]
            step[a] /= matrix[a, a]
            j = free[a]
            trial[j] = min(max(theta[j] + step[a], 0.0), 1.0)
            if not 0 <= theta[j] + step[a] <= 1:
                pinned[j] = crossed = True
    gain = 0.0
    for j in range(size):
        slope = gradient[j]
        for k in range(size):
            slope -= 0.5 * information[j, k] * (trial[k] - theta[k])
        gain += slope * (trial[j] - theta[j])
    return float(gain)


@compiled
def multistart(
    circuit: Circuit, counts: Floats, guess: Floats, starts: Floats, keep: int
) -> tuple[Floats, NDArray[np.intp]]:
    """The best optimum for each row of counts.

    The search begins at ``guess`` (no row, or one for each row of counts) and the first round of
    ``starts`` (rounds x parameters x starts). It uses the other rounds only if those disagree.
    Returns rows x ``keep`` x parameters (equally good optima, the first repeated where there are
    fewer), and for each row: the starts tried, how many reached the best, and 1 if it converged.
    """
    size, lanes = circuit.parameters, starts.shape[2]
    optima = np.empty((len(counts), keep, size))
    tally = np.zeros((len(counts), 3), np.intp)
    search, work = new_search(circuit), new_workspace(circuit, lanes)
    theta, column = np.empty(size), np.empty((circuit.categories, 1))
    thetas, complements = np.empty((size, lanes)), np.empty((size, lanes))
    columns = np.empty((circuit.categories, lanes))
    for row in range(len(counts)):
        for c in range(circuit.categories):
            column[c, 0] = counts[row, c]
            for lane in range(lanes):
                columns[c, lane] = counts[row, c]
        tie = 1e-8 + 1e-12 * total_of(column)
        best, tried, hits = -np.inf, 0, 0
        for attempt in range(-1 if len(guess) else 0, len(starts) * lanes):
            if attempt == lanes and hits == tried:
                break
            if attempt >= 0 and attempt % lanes == 0:
                for k in range(size):
                    for lane in range(lanes):
                        thetas[k, lane] = starts[attempt // lanes, k, lane]
                        complements[k, lane] = 1.0 - thetas[k, lane]
                expectation_maximisation(circuit, thetas, complements, columns, work, _EM_STEPS)
            for k in range(size):
                if attempt < 0:
                    theta[k] = min(max(guess[row, k], 0.01), 0.99)
                elif attempt % 2:
                    # EM funnels most starts into one basin, so every other start goes without it.
                    theta[k] = starts[attempt // lanes, k, attempt % lanes]
                else:
                    theta[k] = thetas[k, attempt % lanes]
            loglik, converged = newton(circuit, theta, column, search)
            tried += 1
            if tried == 1 or loglik > best + tie:
                best, hits, tally[row, 2] = loglik, 0, 0
            if loglik >= best - tie:
                for slot in range(hits, keep if hits == 0 else min(hits + 1, keep)):
                    for k in range(size):
                        optima[row, slot, k] = theta[k]
                hits += 1
                tally[row, 2] |= converged
        tally[row, 0], tally[row, 1] = tried, hits
    return optima, tally
