"""Profile-likelihood intervals for P(p) and P(q).

Unlike Wald intervals they need no curvature, so they hold on the edge x = y and on a flat ridge.
Parameter 0 is P(p) and parameter 1 is P(q), both on the logit scale.
"""

import numpy as np

from trialtree.analysis.qods import search
from trialtree.analysis.qods.cards import Floats, Integers
from trialtree.analysis.qods.estimation import card_logits, local_optima, loss
from trialtree.analysis.qods.model import Margins, Model, logistic

# An interval that reaches a logit of 20 is taken to reach 0 or 1. The other parameter goes further.
_OUTERMOST, _OTHER_OUTERMOST = 20.0, 36.0
_SCAN = (np.arange(64) + 0.5) / 64


def logits_of(margins: Margins) -> Floats:
    return np.log(np.stack([margins.p / margins.not_p, margins.q / margins.not_q]))


def profile_loss(parameter: int, fixed: Floats, rates: Floats, model: Model) -> Floats:
    """The least loss of each table of `rates` (4, copies, k) with one parameter `fixed` (k)."""

    def logits(position: Floats, held: Floats) -> Floats:
        if parameter == 0:
            start, end = held, -held if model.prior_opposite else _OTHER_OUTERMOST
        else:
            start, end = -np.abs(held) if model.prior_opposite else held, -_OTHER_OUTERMOST
        free = start + (end - start) * np.sin(np.pi / 2 * position) ** 2
        x, y = (held, free) if parameter == 0 else (free, held)
        return card_logits(Margins(logistic(x), logistic(-x), logistic(y), logistic(-y)), model)

    flat = rates.reshape(4, -1)

    def objective(points: Floats, tables: Integers) -> Floats:
        return loss(logits(points[0], fixed[tables % len(fixed)]), flat[:, tables])

    scanned = loss(logits(_SCAN[:, None, None], fixed), rates).reshape(len(_SCAN), -1)
    # Rounded, so that noise on a plateau does not pass for many minima.
    slopes = np.diff(scanned.round(9), axis=0, prepend=np.inf, append=np.inf)
    places, tables = np.nonzero((slopes[:-1] < 0) & (slopes[1:] >= 0))
    _, values = search.descend(objective, np.stack([_SCAN[places]] * 2), tables, on_a_line=True)
    return values[search.lowest_of_each(values, tables)].reshape(rates.shape[1:])


def profile_intervals(rates: Floats, n: Integers, cutoffs: Floats, model: Model) -> Floats:
    """The outermost values whose G2 is within `cutoffs` (2, k) of the best: (2, low/high, k)."""
    from scipy.optimize.elementwise import find_root

    points, losses, tables = local_optima(rates, model)
    optima = logits_of(search.margins_at(points, model))
    least = losses[search.lowest_of_each(losses, tables)]

    def limits(parameter: int) -> Floats:
        ceiling = least + cutoffs[parameter] / (2 * n)

        def excess(value: Floats, table: Integers) -> Floats:
            profile = profile_loss(parameter, value, rates[:, None, table], model)[0]
            return np.asarray(profile - ceiling[table])

        # The region can be in pieces, but each piece holds a local optimum.
        inside = losses <= ceiling[tables]
        held, owners = optima[parameter, inside], tables[inside]
        inner = np.concatenate([held[search.lowest_of_each(way * held, owners)] for way in (1, -1)])
        capped = parameter == 0 and model.prior_opposite > 0
        outer = np.repeat([-_OUTERMOST, 0 if capped else _OUTERMOST], len(n))
        table = np.tile(np.arange(len(n)), 2)
        found = np.repeat([-np.inf, 0 if capped else np.inf], len(n))
        closed = (excess(outer, table) > 0) & (np.repeat([-1, 1], len(n)) * inner < _OUTERMOST)
        if closed.any():
            ends = np.sort([inner[closed], outer[closed]], axis=0)
            root = find_root(excess, tuple(ends), args=(table[closed],), tolerances={"xatol": 1e-6})
            # At a tiny level the optimum itself can be the limit, and then no sign changes.
            found[closed] = np.where(root.success, root.x, inner[closed])
        return logistic(found).reshape(2, -1)

    return np.stack([limits(0), limits(1)])
