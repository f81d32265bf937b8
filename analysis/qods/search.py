"""Global minimisation over all admissible P(p) and P(q), for many objectives at once.

The triangle 0 < x <= y < 1 is awkward: predictions at its corners depend on the direction of
approach, and their slope is infinite on the edge x = y. So the search runs on a square, where
every limit is an ordinary point. One side is x / (x + 1 - y); the other is the correlation of p
and q under the rule. Each is the squared sine of a coordinate, which mirrors the square at its
sides and leaves no constraint to handle.
"""

from collections.abc import Callable

import numpy as np

from trialtree.analysis.qods.cards import Floats, Integers
from trialtree.analysis.qods.model import Margins, Model

Objective = Callable[[Floats, Integers], Floats]
"""Takes points (2, ..., k) and the k problems they belong to; returns (..., k) values near 1."""

GRID_SHAPE = (28, 20)
GRID: Floats = np.stack(
    np.meshgrid(*[(np.arange(size) + 0.5) / size for size in GRID_SHAPE], indexing="ij")
).reshape(2, -1)

_LEAST_BALANCE, _LEAST_CORRELATION = 1e-10, 1e-8
_STEP = 1e-4
_STENCIL = _STEP * np.array([[1, -1, 0, 0, 1], [0, 0, 1, -1, 1]])[:, :, None]
_TOLERANCE = 1e-12
_MAX_ITERATIONS = 200


def margins_at(points: Floats, model: Model) -> Margins:
    across, up = np.sin(np.pi / 2 * points) ** 2
    widest = 0.5 if model.prior_opposite else 1 - _LEAST_BALANCE
    balance = _LEAST_BALANCE + (widest - _LEAST_BALANCE) * across
    correlation = _LEAST_CORRELATION + (1 - _LEAST_CORRELATION) * up
    bend = balance * (1 - balance) * (1 / correlation**2 - 1)
    outside = 2 / (1 + np.sqrt(1 + 4 * bend))  # x + 1 - y
    x, gap, not_y = balance * outside, bend * outside**2, (1 - balance) * outside
    return Margins(x, gap + not_y, x + gap, not_y)


def grid_minima(values: Floats) -> tuple[Floats, Integers]:
    """Every grid point that no neighbour beats, and its problem, from (grid, problems) values."""
    surface = values.reshape(*GRID_SHAPE, -1)
    lowest = surface.copy()
    np.minimum(lowest[1:], surface[:-1], out=lowest[1:])
    np.minimum(lowest[:-1], surface[1:], out=lowest[:-1])
    unbeaten = surface <= lowest
    unbeaten[:, 1:] &= surface[:, 1:] <= lowest[:, :-1]
    unbeaten[:, :-1] &= surface[:, :-1] <= lowest[:, 1:]
    places, problems = np.divmod(np.flatnonzero(unbeaten), values.shape[1])
    return GRID[:, places], problems


def descend(
    objective: Objective, starts: Floats, problems: Integers, *, on_a_line: bool = False
) -> tuple[Floats, Floats]:
    """Trust-region Newton steps from each start. Returns points in the unit square, and values.

    An objective `on_a_line` ignores the second coordinate.
    """
    points, values = starts.copy(), objective(starts, problems)
    radius = np.full(len(values), 0.1)
    active = np.arange(len(values))
    for _ in range(_MAX_ITERATIONS):
        if not len(active):
            break
        here, value = points[:, active], values[active]
        around = objective(here[:, None] + _STENCIL[:, : 2 if on_a_line else 5], problems[active])
        if on_a_line:
            around = np.stack([*around, value, value, around[0]])
        step, promised = _newton_step(value, around, radius[active])
        reached = objective(here + step, problems[active])
        better = reached < value
        points[:, active[better]] += step[:, better]
        values[active[better]] = reached[better]
        trusted = value - reached > promised / 4
        radius[active] = np.where(trusted, np.minimum(4 * radius[active], 0.5), np.hypot(*step) / 4)
        active = active[promised > _TOLERANCE]
    return np.abs((points + 1) % 2 - 1), values


def _newton_step(centre: Floats, around: Floats, radius: Floats) -> tuple[Floats, Floats]:
    right, left, above, below, diagonal = around
    g0, g1 = (right - left) / (2 * _STEP), (above - below) / (2 * _STEP)
    h00, h11 = (right + left - 2 * centre) / _STEP**2, (above + below - 2 * centre) / _STEP**2
    h01 = (diagonal - right - above + centre) / _STEP**2
    least_curvature = (h00 + h11) / 2 - np.hypot((h00 - h11) / 2, h01)
    # The smallest shift that is sure to make the step go downhill and stay within the radius.
    shift = np.maximum(np.hypot(g0, g1) / radius + 1e-9 - least_curvature, 0)
    d00, d11 = h00 + shift, h11 + shift
    step = np.stack([h01 * g1 - d11 * g0, h01 * g0 - d00 * g1]) / (d00 * d11 - h01**2)
    s0, s1 = step
    return step, -(g0 * s0 + g1 * s1 + (h00 * s0**2 + h11 * s1**2) / 2 + h01 * s0 * s1)


def settle_on_sides(
    objective: Objective, points: Floats, values: Floats, problems: Integers
) -> tuple[Floats, Floats]:
    """Moves a point onto a side that it has been creeping towards, if that is no worse."""
    points, values = points.copy(), values.copy()
    for axis in range(2):
        near = np.flatnonzero(np.abs(points[axis] - 0.5) > 0.45)
        moved = points[:, near]
        moved[axis] = moved[axis].round()
        reached = objective(moved, problems[near])
        kept = reached <= values[near] + _TOLERANCE
        points[:, near[kept]], values[near[kept]] = moved[:, kept], reached[kept]
    return points, values


def lowest_of_each(values: Floats, problems: Integers) -> Integers:
    """Where each problem's lowest value stands, in the order of the problems."""
    order = np.lexsort((values, problems))
    return order[np.diff(problems[order], prepend=-1) > 0]
