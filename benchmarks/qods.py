"""QODS fits against a multi-start scipy loop.

Ours fits all the tables in every round. The loop gets another few each round, and its time is
scaled to all.
"""

import math
from collections.abc import Iterator

import numpy as np
from measure import Figure, Timing, alternate, report, timed
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import xlogy
from threadpoolctl import threadpool_limits

from trialtree.analysis import qods

# As (logit of P(p), root of the gap to the logit of P(q)): the middle, the edge and the corners.
STARTS = ((-1, 0.4), (0.7, 0.4), (-6, 0.7), (5, 0.7), (-6, 3.4))
TABLES, ROUNDS, EACH_ROUND = 10_000, 4, 75


def run() -> Iterator[Figure]:
    generator = np.random.default_rng(TABLES)
    n = generator.integers(15, 300, TABLES)
    rates = qods.selection_tendency(*np.sort(generator.random((2, TABLES)), axis=0))
    counts = generator.binomial(n[:, None], rates)
    our_g2 = qods.estimate(counts, n).g2
    their_g2: list[float] = []

    def scaled_round(number: int) -> Timing:
        rows = slice(number * EACH_ROUND, (number + 1) * EACH_ROUND)
        fits = map(_scipy_g2, counts[rows].tolist(), n[rows].tolist(), strict=True)
        with threadpool_limits(1):  # Spinning BLAS threads would count against the loop.
            return timed(lambda: their_g2.extend(fits)).times(TABLES / EACH_ROUND)

    ours, peer = alternate(lambda: timed(lambda: qods.estimate(counts, n)), scaled_round, ROUNDS)
    lead = their_g2 - our_g2[: len(their_g2)]
    yield Figure(
        f"{TABLES:,} QODS fits",
        f"{ours}; worse by over 0.01 in G2 on {(lead < -0.01).sum()}",
        f"L-BFGS-B, {len(STARTS)} starts: {peer}, scaled from {len(their_g2)} fits in {ROUNDS} "
        f"rounds; worse on {(lead > 0.01).sum()}",
        peer.cpu_s / ours.cpu_s,
        "20",
    )


def _scipy_g2(counts: list[int], n: int) -> float:
    """In plain floats, which for one table are several times faster than arrays."""

    def misfit(point: NDArray[np.float64]) -> float:
        logit, root_gap = point.tolist()
        x, y = 1 / (1 + math.exp(-logit)), 1 / (1 + math.exp(-min(logit + root_gap**2, 14)))
        gains = _gain(1, y), _gain((y - x) / (1 - x), y), _gain(x / y, x), _gain(0, x)
        logits = [-2.43 + 9.27 * gain / sum(gains) for gain in gains]
        return sum(math.log1p(math.exp(z)) - k / n * z for k, z in zip(counts, logits, strict=True))

    bounds = ((-13, 13), (-5.2, 5.2))
    least = min(minimize(misfit, start, method="L-BFGS-B", bounds=bounds).fun for start in STARTS)
    cells = np.array([*counts, *(n - k for k in counts)])
    return float(2 * (n * least + xlogy(cells, cells / n).sum()))


def _gain(under_rule: float, under_independence: float) -> float:
    mixed = _entropy((under_rule + under_independence) / 2)
    return mixed - (_entropy(under_rule) + _entropy(under_independence)) / 2


def _entropy(p: float) -> float:
    return -p * math.log(p) - (1 - p) * math.log1p(-p) if 0 < p < 1 else 0.0


if __name__ == "__main__":
    report(run())
