"""A belief about a two-by-two table's probabilities, as a mixture of Dirichlet distributions."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from trialtree.analysis.errors import InputError
from trialtree.analysis.results import Result
from trialtree.analysis.two_by_two import Floats, Integers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_SAMPLES = 1_000_000


@dataclass(frozen=True, repr=False)
class Posterior(Result):
    """Within a component, P(+ | A), P(+ | B) and P(A) are independent beta variables."""

    alpha: Floats
    weights: Floats
    shapes: Floats
    """(components, 3, 2): the two shapes of each of those three variables."""
    varying_cell: str
    varying_counts: Integers
    """The count that each component supposes in `varying_cell`."""
    reported_range: tuple[float, float] | None = None

    @property
    def p_a(self) -> float:
        """The posterior mean of P(+ | A)."""
        return self._mean(0)

    @property
    def p_b(self) -> float:
        """The posterior mean of P(+ | B)."""
        return self._mean(1)

    @property
    def delta_p(self) -> float:
        return self.p_a - self.p_b

    def _mean(self, group: int) -> float:
        plus, minus = self.shapes[:, group].T
        return float(self.weights @ (plus / (plus + minus)))

    def range_probabilities(self, low: float, high: float) -> tuple[float, float]:
        """The exact chance that P(+ | A) lies from `low` to `high`, and that P(+ | B) does."""
        from scipy.special import betainc

        if not 0 <= low <= high <= 1:
            raise InputError(f"A range needs 0 <= low <= high <= 1, not {low:g} to {high:g}.")
        plus, minus = self.shapes[:, :2].T
        inside = betainc(plus, minus, high) - betainc(plus, minus, low)
        for_a, for_b = np.clip(inside @ self.weights, 0, 1)
        return float(for_a), float(for_b)

    def with_range(self, low: float, high: float) -> Posterior:
        """The same belief, with that range's probabilities in its table."""
        return replace(self, reported_range=(low, high))

    def sample(self, size: int = 10_000, *, seed: int = 1) -> pd.DataFrame:
        """Independent draws of p_a, p_b, delta_p, phi and the cell probabilities p00 to p11."""
        if not 1 <= size <= MAX_SAMPLES:
            raise InputError(
                f"The number of samples must be from 1 to {MAX_SAMPLES:,}, not {size}."
            )
        generator = np.random.default_rng(seed)
        components = generator.choice(len(self.weights), size, p=self.weights)
        logs = log_beta_draws(self.shapes[components], generator)
        cells = logs[:, 2, :, None] + logs[:, :2]
        log_spread = (logs[:, 2].sum(axis=1) + np.logaddexp(*cells.swapaxes(0, 1)).sum(axis=1)) / 2
        (l00, l10), (l01, l11) = cells.T
        p_a, p_b = np.exp(logs[:, :2, 0]).T
        phi = np.exp(l00 + l11 - log_spread) - np.exp(l01 + l10 - log_spread)
        draws = {"p_a": p_a, "p_b": p_b, "delta_p": p_a - p_b, "phi": np.clip(phi, -1, 1)}
        joint = {"p00": l00, "p01": l01, "p10": l10, "p11": l11}
        return pd.DataFrame(draws | {name: np.exp(log) for name, log in joint.items()})

    def _summary(self) -> dict[str, Any]:
        summary = {"p_a": self.p_a, "p_b": self.p_b, "delta_p": self.delta_p}
        if self.reported_range:
            chances = self.range_probabilities(*self.reported_range)
            summary |= dict(zip(("p_a_in_range", "p_b_in_range"), chances, strict=True))
        return summary | {"tables": len(self.weights)}

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([self._summary()])

    def to_dict(self) -> dict[str, Any]:
        return self._summary() | {"notes": self.notes()}

    def plot(self, *, seed: int = 1) -> Figure:
        """The mixture weights, and the prior and posterior of phi."""
        from trialtree.analysis.contingency.figures import plot_posterior

        return plot_posterior(self, seed=seed)


def log_beta_draws(shapes: Floats, generator: np.random.Generator) -> Floats:
    """log x and log(1 - x) for each pair of shapes. Small shapes would round x itself to 0 or 1."""
    # Gamma(a) is distributed as Gamma(a + 1) times a uniform to the power 1 / a.
    logs = np.log(generator.gamma(shapes + 1)) - generator.exponential(size=shapes.shape) / shapes
    return np.asarray(logs - np.logaddexp(logs[..., :1], logs[..., 1:]))
