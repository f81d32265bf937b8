"""What the latent-trait model and the beta-MPT have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from trialtree.analysis.hierarchical.callback import Density
from trialtree.analysis.hierarchical.effects import Approximation, Placement, place
from trialtree.analysis.mpt import Model
from trialtree.analysis.mpt.algebra import Floats

Draws = dict[str, dict[str, Floats]]
"""Draws of the group parameters, as ``draws["sigma"]["a"]``: each is chains x draws."""


@dataclass(frozen=True)
class Family(ABC):
    """A hierarchical model of these counts, in the coordinates that one chain samples."""

    model: Model
    counts: Floats
    """Categories x people."""
    approximation: Approximation

    @property
    def people(self) -> int:
        return int(self.counts.shape[1])

    @property
    @abstractmethod
    def group_size(self) -> int:
        """How many coordinates come before the people's."""

    @property
    @abstractmethod
    def log_density(self) -> Density: ...

    @abstractmethod
    def mean_and_loading(self, group: Floats) -> tuple[Floats, Floats]:
        """Of the people's link values, at the group's coordinates."""

    def place(self, position: Floats) -> Placement:
        mean, loading = self.mean_and_loading(position[: self.group_size])
        deviations = position[self.group_size :].reshape(loading.shape[1], self.people)
        return place(deviations, mean, loading, self.approximation)

    def translate(self, position: Floats, source: Self) -> Floats:
        """In these coordinates, the point that is at `position` in those of `source`."""
        group = self.translate_group(position[: self.group_size], source)
        centre = self.place(np.pad(group, (0, len(position) - len(group))))
        deviations = np.linalg.lstsq(centre.spread, source.place(position).link - centre.link)[0]
        return np.concatenate([group, deviations.ravel()])

    def translate_group(self, group: Floats, source: Self) -> Floats:
        return group

    @abstractmethod
    def start(self, rng: np.random.Generator) -> Floats:
        """A random position to begin from."""

    @abstractmethod
    def adapted(self, positions: list[Floats]) -> Self:
        """The same model in coordinates that suit the posterior near these positions."""

    @abstractmethod
    def group_draws(self, positions: Floats) -> Draws:
        """From the first `group_size` coordinates of one chain's draws."""

    @abstractmethod
    def theta(self, position: Floats) -> Floats:
        """People x parameters, on the probability scale."""

    @abstractmethod
    def prior(self, count: int, rng: np.random.Generator) -> tuple[Draws, Floats]:
        """Independent draws of the group parameters, and of theta (draws x people x parameters)."""


def stack_chains(chains: list[Draws]) -> Draws:
    return {
        quantity: {name: np.stack([chain[quantity][name] for chain in chains]) for name in names}
        for quantity, names in chains[0].items()
    }
