"""The Bayesian Marginal Model (Bott, Kellen & Klauer 2020, Eq. 9).

`alpha` is the Dirichlet prior: one number for all four cells, or one for each.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from trialtree.analysis.contingency.posterior import Posterior, log_beta_draws
from trialtree.analysis.errors import InputError
from trialtree.analysis.two_by_two import CELLS, Floats, Integers, checked_tables, margins

# Adding this to a table leaves its margins as they are.
_EXCHANGE = np.array([1, -1, -1, 1])
_WEIGHTS_AT_ONCE = 100_000


def marginal_model(table: ArrayLike, alpha: ArrayLike = 1.0) -> Posterior:
    """The belief of someone who noticed only the table's margins."""
    counts, prior = _one_table(table), _one_prior(alpha)
    first, steps = _first_tables(counts[None])
    weights = _weights(first, prior[None], steps, int(steps[0]))[0]
    possible = first + np.arange(len(weights))[:, None] * _EXCHANGE
    return Posterior(prior, weights, _shapes(prior + possible), "k00", possible[:, 0])


def joint_model(table: ArrayLike, alpha: ArrayLike = 1.0) -> Posterior:
    """The belief of someone who noticed all four cells. An empty table gives the prior."""
    counts, prior = _one_table(table), _one_prior(alpha)
    return Posterior(prior, np.ones(1), _shapes(prior + counts[None]), "k00", counts[:1])


def single_cell_model(
    count: int, total: int, alpha: ArrayLike = 1.0, *, cell: str = "k00"
) -> Posterior:
    """The belief of someone told only that `count` of `total` cases fell in one cell.

    That says nothing of how the other group splits, so the sum over its two cells collapses. What
    is left is a beta-binomial mixture over the other cell of the same group.
    """
    if cell not in CELLS:
        raise InputError(f"The cell must be one of {', '.join(CELLS)}, not {cell!r}.")
    if count > total:
        raise InputError(f"The cell's count ({count}) is above the total ({total}).")
    prior, rest = _one_prior(alpha), _one_table([count, total - count, 0, 0])[1]
    known = CELLS.index(cell)
    beside, other_group = known ^ 1, 1 - known // 2
    other_alpha = prior.reshape(2, 2)[other_group].sum()
    supposed = np.arange(rest + 1)
    ratios = _rise(supposed[:-1], prior[beside]) / _rise(rest - supposed[1:], other_alpha)
    possible = np.zeros((rest + 1, 4))
    possible[:, known], possible[:, beside] = count, supposed
    shapes = _shapes(prior + possible)
    shapes[:, 2, other_group] += rest - supposed
    return Posterior(prior, _normalised(np.log(ratios)), shapes, CELLS[beside], supposed)


def marginal_means(tables: ArrayLike, alpha: ArrayLike = 1.0) -> Floats:
    """Posterior means of P(+ | A) and P(+ | B) (..., 2) for tables (..., 4).

    `alpha` broadcasts against the tables: (..., 1) gives each table its own equal prior.
    """
    shape, first, steps, prior = _many(tables, alpha)
    moves = np.empty(len(first))
    for rows, weights in _weight_batches(first, prior, steps):
        moves[rows] = weights @ np.arange(weights.shape[1])
    # A group's total is the same in every component, so its mean is linear in the counts.
    updated = (prior + first + moves[:, None] * _EXCHANGE).reshape(*shape, 2, 2)
    return np.asarray(updated[..., 0] / updated.sum(axis=-1))


def marginal_draws(tables: ArrayLike, alpha: ArrayLike = 1.0, *, seed: int = 1) -> Floats:
    """One posterior draw of P(+ | A) and P(+ | B) for each table, shaped as `marginal_means`."""
    shape, first, steps, prior = _many(tables, alpha)
    generator = np.random.default_rng(seed)
    moves, quantiles = np.empty(len(first)), generator.random((len(first), 1))
    for rows, weights in _weight_batches(first, prior, steps):
        moves[rows] = np.minimum(
            (weights.cumsum(axis=1) < quantiles[rows]).sum(axis=1), steps[rows]
        )
    updated = (prior + first + moves[:, None] * _EXCHANGE).reshape(*shape, 2, 2)
    return np.exp(log_beta_draws(updated, generator)[..., 0])


def corpus_alphas(size: int, *, seed: int = 1) -> Floats:
    """Priors (size, 1) as the paper found them: .63 Gamma(1.26, rate 1.16) + .37 Uniform(0, 50)."""
    # A stream of its own, so that one seed can serve here and in marginal_draws.
    (generator,) = np.random.default_rng(seed).spawn(1)
    weak, strong = generator.gamma(1.26, 1 / 1.16, size), generator.uniform(0, 50, size)
    return np.maximum(np.where(generator.random(size) < 0.63, weak, strong), 1e-9)[:, None]


def _first_tables(tables: Integers) -> tuple[Integers, Integers]:
    """The table with the same margins and the least k00, and how far k00 can rise from it."""
    least = np.minimum(tables[:, 0], tables[:, 3])
    return tables - least[:, None] * _EXCHANGE, np.min(margins(tables), axis=0)


def _weights(first: Integers, prior: Floats, steps: Integers, width: int) -> Floats:
    """Proportional to the product of Gamma(alpha + k) / k! over the cells; padded with zeros.

    Built from the ratios of neighbouring tables, which stay near 1 where the gammas overflow.
    """
    move = np.minimum(np.arange(width), steps[:, None] - 1)
    (k00, k01, k10, k11), (a00, a01, a10, a11) = first.T[:, :, None], prior.T[:, :, None]
    gained = _rise(np.maximum(k00 + move, 0), a00) * _rise(np.maximum(k11 + move, 0), a11)
    lost = _rise(k01 - move - 1, a01) * _rise(k10 - move - 1, a10)
    return _normalised(np.where(np.arange(width) < steps[:, None], np.log(gained / lost), -np.inf))


def _rise(count: Integers, alpha: Floats) -> Floats:
    """The factor by which Gamma(alpha + k) / k! grows when k rises by one from `count`."""
    return np.asarray((alpha + count) / (count + 1))


def _normalised(log_ratios: Floats) -> Floats:
    logs = np.insert(log_ratios, 0, 0, axis=-1).cumsum(axis=-1)
    weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def _weight_batches(
    first: Integers, prior: Floats, steps: Integers
) -> Iterator[tuple[Integers, Floats]]:
    """Widest first, so that one large table does not pad all the small ones."""
    waiting = np.argsort(-steps, kind="stable")
    while len(waiting):
        width = int(steps[waiting[0]])
        rows, waiting = np.split(waiting, [max(1, _WEIGHTS_AT_ONCE // (width + 1))])
        yield rows, _weights(first[rows], prior[rows], steps[rows], width)


def _shapes(dirichlet: Floats) -> Floats:
    groups = dirichlet.reshape(-1, 2, 2)
    return np.concatenate([groups, groups.sum(axis=2)[:, None]], axis=1)


def _many(
    tables: ArrayLike, alpha: ArrayLike
) -> tuple[tuple[int, ...], Integers, Integers, Floats]:
    counts, prior = np.broadcast_arrays(checked_tables(tables), _checked_prior(alpha))
    return counts.shape[:-1], *_first_tables(counts.reshape(-1, 4)), prior.reshape(-1, 4)


def _checked_prior(alpha: ArrayLike) -> Floats:
    prior = np.atleast_1d(np.asarray(alpha, dtype=float))
    if prior.shape[-1] not in (1, 4):
        raise InputError(
            f"alpha is one number, or one for each of the four cells, not {prior.shape[-1]}."
        )
    if (wrong := ~((prior >= 1e-9) & (prior <= 1e9))).any():
        raise InputError(f"Each alpha must be above 0 (from 1e-9 to 1e9), not {prior[wrong][0]:g}.")
    return prior


def _one_prior(alpha: ArrayLike) -> Floats:
    return _checked_prior(np.ravel(alpha)) * np.ones(4)


def _one_table(table: ArrayLike) -> Integers:
    counts = checked_tables(table)
    if counts.ndim > 1:
        raise InputError("Give one table here. marginal_means and marginal_draws take many.")
    return counts
