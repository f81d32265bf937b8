"""The Rule of Succession and Carnap's rule, which judge each group from its own counts."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from trialtree.analysis.errors import InputError
from trialtree.analysis.results import Result
from trialtree.analysis.two_by_two import Floats, checked_tables

Estimator = Literal["mean", "median", "mode"]
SUCCESSION_STRENGTH = 2.0
_RECALL_NODES = 200


@dataclass(frozen=True, repr=False)
class PointEstimates(Result):
    p_a: float
    p_b: float

    @property
    def delta_p(self) -> float:
        return self.p_a - self.p_b

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"p_a": [self.p_a], "p_b": self.p_b, "delta_p": self.delta_p})

    def to_dict(self) -> dict[str, Any]:
        return {"p_a": self.p_a, "p_b": self.p_b, "delta_p": self.delta_p, "notes": self.notes()}


def rule_of_succession(
    table: ArrayLike, *, estimator: Estimator = "mean", forgetting: float = 0.0
) -> PointEstimates:
    """(k + 1) / (N + 2) for each group: Carnap's rule with a uniform prior."""
    return carnap(table, SUCCESSION_STRENGTH, estimator=estimator, forgetting=forgetting)


def carnap(
    table: ArrayLike,
    strength: float,
    prior_mean: float = 0.5,
    *,
    estimator: Estimator = "mean",
    forgetting: float = 0.0,
) -> PointEstimates:
    """(lambda pi + k) / (lambda + N) for each group (Bott, Kellen & Klauer 2020, Eq. 5).

    `strength` is lambda and `prior_mean` is pi. That is the mean of a beta posterior, whose median
    or mode can be had instead. With `forgetting`, each observation is lost with that probability,
    and the result is the estimate's expectation over what is recalled.
    """
    counts = checked_tables(table)
    if counts.ndim > 1:
        raise InputError("Give one table here. carnap_means takes many.")
    _check_prior(np.asarray(strength), prior_mean)
    if not 0 <= forgetting <= 1:
        raise InputError(f"Forgetting is a probability from 0 to 1, not {forgetting:g}.")
    if estimator not in get_args(Estimator):
        raise InputError(f"The estimator must be mean, median or mode, not {estimator!r}.")
    estimates = []
    for plus, minus in counts.reshape(2, 2):
        (hits, hit_weights), (misses, miss_weights) = (
            _recall(k, forgetting) for k in (plus, minus)
        )
        values = _summary(hits[:, None], misses, strength, prior_mean, estimator)
        estimates.append(float(hit_weights @ values @ miss_weights))
    return PointEstimates(*estimates)


def carnap_means(tables: ArrayLike, strength: ArrayLike, prior_mean: float = 0.5) -> Floats:
    """P(+ | A) and P(+ | B) (..., 2) for tables (..., 4), each with its own strength (...)."""
    counts, weight = checked_tables(tables).astype(float), np.asarray(strength, dtype=float)
    _check_prior(weight, prior_mean)
    return _summary(counts[..., ::2], counts[..., 1::2], weight[..., None], prior_mean, "mean")


def _check_prior(strength: Floats, prior_mean: float) -> None:
    if (wrong := ~((strength >= 0) & (strength <= 1e9))).any():
        raise InputError(f"lambda must be from 0 to 1e9, not {strength[wrong][0]:g}.")
    if not 0 <= prior_mean <= 1:
        raise InputError(f"The prior mean is a probability from 0 to 1, not {prior_mean:g}.")


def _summary(
    hits: Floats, misses: Floats, strength: Floats | float, prior_mean: float, estimator: Estimator
) -> Floats:
    # With no prior and no observation, the limit as lambda tends to 0 applies.
    weight = np.maximum(strength, 1e-100)
    a, b = weight * prior_mean + hits, weight * (1 - prior_mean) + misses
    if estimator == "mean":
        return np.asarray(a / (a + b))
    # The end with the smaller shape has the higher density. A tie between the ends gives .5.
    end = (np.sign(a - b) + 1) / 2
    if estimator == "mode":
        peaked = (a > 1) & (b > 1)
        return np.where(peaked, (a - 1) / np.where(peaked, a + b - 2, 1), end)
    from scipy.special import betaincinv

    proper = (np.minimum(a, b) > 1e-50) & (a != b)
    return np.where(proper, betaincinv(np.where(proper, a, 1), np.where(proper, b, 1), 0.5), end)


def _recall(count: int, forgetting: float) -> tuple[Floats, Floats]:
    """The binomial distribution of how many are recalled. A wide one is thinned evenly."""
    if forgetting in (0, 1):
        return np.array([count * (1.0 - forgetting)]), np.ones(1)
    from scipy.special import betaln

    centre, reach = (
        count * (1 - forgetting),
        9 * np.sqrt(count * forgetting * (1 - forgetting)) + 20,
    )
    low, high = max(0, int(centre - reach)), min(count, int(centre + reach))
    recalled = np.arange(low, high + 1, 1 + (high - low) // _RECALL_NODES, dtype=float)
    logs = recalled * np.log((1 - forgetting) / forgetting) - betaln(
        recalled + 1, count - recalled + 1
    )
    weights = np.exp(logs - logs.max())
    return recalled, weights / weights.sum()
