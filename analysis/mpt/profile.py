"""Profile-likelihood intervals (Venzon & Moolgavkar 1988), compiled.

A parameter is held at a value by a made-up binomial tree with that success rate and a great many
observations. This needs no second optimiser, and also holds a parameter that an order restriction
has turned into a function of several free ones.
"""

from typing import NamedTuple

import numpy as np

from trialtree.analysis.compiling import compiled, kernel
from trialtree.analysis.mpt.algebra import Floats
from trialtree.analysis.mpt.likelihood import Circuit
from trialtree.analysis.mpt.solver import (
    Search,
    expectation_maximisation,
    loglik_at,
    new_search,
    newton,
    total_of,
)

_EM_STEPS = np.intp(3)


class Hold(NamedTuple):
    """One side of one parameter's interval."""

    counts: Floats
    success: int
    failure: int
    """The two categories of the made-up tree."""
    best: float
    z: float
    restarts: Floats
    latest: Floats
    inside: Floats
    """Scratch space for the last fit, and for the last one within the interval."""


@compiled
def profile_intervals(
    circuit: Circuit, counts: Floats, optima: Floats, se: Floats, restarts: Floats, z: float
) -> Floats:
    """Rows x held parameters x (low, high): where the root of the deviance has risen to z.

    The circuit has the real categories, then each held parameter's complement and value.
    ``optima`` are each row's equally good optima; ``se`` only guides the first step.
    """
    real, search = counts.shape[1], new_search(circuit)
    limits = np.empty((len(counts), se.shape[1], 2))
    column = np.empty((circuit.categories, 1))
    column.fill(0.0)
    latest, inside = np.empty(circuit.parameters), np.empty(circuit.parameters)
    reach = np.empty((optima.shape[1], circuit.categories))
    for row in range(len(counts)):
        for c in range(real):
            column[c, 0] = counts[row, c]
        best = -np.inf
        for slot in range(optima.shape[1]):
            best = max(best, loglik_at(circuit, optima[row, slot], column, search))
            for c in range(real, circuit.categories):
                reach[slot, c] = search.point.work.probability[c, 0]
        for c in range(real, circuit.categories):
            # The lower limit of a parameter is the upper limit of its complement.
            held, upper = divmod(c - real, 2)
            slot = 0
            for other in range(len(reach)):
                slot = other if reach[other, c] > reach[slot, c] else slot
            hold = Hold(column, c, c - 1 if upper else c + 1, best, z, restarts, latest, inside)
            start, step = reach[slot, c], z * se[row, held]
            limit = _upper_limit(circuit, hold, optima[row, slot], start, step, search)
            limits[row, held, upper] = limit if upper else 1.0 - limit
    return limits


@kernel
def _upper_limit(
    circuit: Circuit, hold: Hold, optimum: Floats, start: float, step: float, search: Search
) -> float:
    """The secant method on the root of the deviance, which is nearly straight, within a bracket."""
    if start > 1 - 1e-12:
        return 1.0
    theta, inside, z = hold.latest, hold.inside, hold.z
    for k in range(len(optimum)):
        inside[k] = optimum[k]
    low, high, last, last_root = start, np.inf, start, 0.0
    target = min(start + (min(step, 0.3) if step > 0 else 0.2), 1.0)
    value = start
    for _ in range(100):
        root, value = _refit(circuit, hold, target, inside, theta, search)
        if root < z and target == 1:
            break
        if abs(root - z) < 2e-4 or high - low < 1e-9:
            # The path from the optimum may have stayed on a ridge that is no longer the highest.
            for restart in range(len(hold.restarts)):
                root, _ = _refit(circuit, hold, target, hold.restarts[restart], theta, search)
                if root < z - 1e-3:
                    break
            if not root < z - 1e-3 or high - low < 1e-9:
                break
            high, last, last_root = np.inf, start, 0.0
        if root < z:
            low = target
            theta, inside = inside, theta
        else:
            high = target
        secant = target + (z - root) * (target - last) / (root - last_root)
        last, last_root = target, root
        fallback = 1.0 if high > 1 else (low + high) / 2
        target = secant if low < secant < min(high, 1.0) else fallback
    return float(min(value, 1.0))


@kernel
def _refit(
    circuit: Circuit, hold: Hold, target: float, start: Floats, theta: Floats, search: Search
) -> tuple[float, float]:
    """Fits theta with the parameter held. Returns the root of the deviance, and the held value."""
    counts, point = hold.counts, search.point
    weight = 100.0 * total_of(counts) + 1e4
    counts[hold.success, 0], counts[hold.failure, 0] = weight * target, weight * (1.0 - target)
    for k in range(len(theta)):
        point.theta[k, 0] = min(max(start[k], 1e-3), 1 - 1e-3)
        point.complement[k, 0] = 1.0 - point.theta[k, 0]
    expectation_maximisation(circuit, point.theta, point.complement, counts, point.work, _EM_STEPS)
    for k in range(len(theta)):
        theta[k] = point.theta[k, 0]
    newton(circuit, theta, counts, search)
    counts[hold.success, 0] = counts[hold.failure, 0] = 0.0
    deviance = 2 * max(hold.best - loglik_at(circuit, theta, counts, search), 0.0)
    return np.sqrt(deviance), point.work.probability[hold.success, 0]
