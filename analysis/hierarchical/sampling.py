"""Running chains until they have converged."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from trialtree.analysis.errors import InputError
from trialtree.analysis.hierarchical.callback import Density
from trialtree.analysis.hierarchical.family import Draws, Family, stack_chains
from trialtree.analysis.mpt.algebra import Floats
from trialtree.analysis.results import Progress

if TYPE_CHECKING:
    from trialtree.analysis.hierarchical.sampler import Chain, Position

MONITORED = ("median", "mu", "sigma", "slope", "effect", "mean", "sd")
_FIRST_CHECK = 500


@dataclass(frozen=True)
class Sampling:
    """Draws are counted per chain. The same settings and seed give the same draws."""

    chains: int = 4
    warmup: int = 300
    max_draws: int = 10_000
    """The budget: sampling ends here even if it has not converged."""
    max_memory_gb: float = 4
    """Lowers `max_draws` for a model so large that its draws would take more than this."""
    min_ess: float = 400
    max_rhat: float = 1.01
    target_accept: float = 0.9

    def __post_init__(self) -> None:
        for name, low, high in (
            ("chains", 2, 64),
            ("warmup", 20, 100_000),
            ("max_draws", 20, 1_000_000),
            ("max_memory_gb", 0.001, 10_000),
            ("min_ess", 1, 1_000_000),
            ("max_rhat", 1.0001, 2),
            ("target_accept", 0.5, 0.999),
        ):
            if not low <= getattr(self, name) <= high:
                raise InputError(f"{name} must be between {low:,} and {high:,}.")


# Short, rough runs whose only use is to find good coordinates (effects.py).
_PILOT = Sampling(warmup=50, max_draws=20, target_accept=0.8)
_PILOTS, _PILOT_DEPTH = 2, 4


@dataclass(frozen=True)
class Convergence:
    """Rank-normalised split R-hat and bulk ESS (Vehtari et al. 2021, Bayesian Analysis 16)."""

    rhat: dict[str, float]
    ess: dict[str, float]
    """Both by names such as ``sigma[a]``, for every group mean, SD, slope and factor effect."""
    settings: Sampling

    @classmethod
    def of(cls, draws: Draws, settings: Sampling) -> Convergence:
        found = {
            f"{quantity}[{name}]": rhat_and_ess(values)
            for quantity in MONITORED
            for name, values in draws.get(quantity, {}).items()
        }
        rhat, ess = ({name: pair[side] for name, pair in found.items()} for side in (0, 1))
        return cls(rhat, ess, settings)

    @property
    def rhat_max(self) -> float:
        return max(self.rhat.values())

    @property
    def ess_min(self) -> float:
        return min(self.ess.values())

    @property
    def reached(self) -> bool:
        return self.rhat_max <= self.settings.max_rhat and self.ess_min >= self.settings.min_ess


def rhat_and_ess(values: Floats) -> tuple[float, float]:
    """A chain that never moved has failed, whatever the formulas make of it."""
    from arviz_stats.base import array_stats

    if not (np.isfinite(values).all() and np.ptp(values, axis=1).all()):
        return math.inf, 0.0
    return float(array_stats.rhat(values)), float(array_stats.ess(values))


@dataclass(frozen=True)
class Posterior:
    draws: Draws
    convergence: Convergence
    diverging: NDArray[np.bool_]
    """Chains x draws."""
    families: list[Family]
    """One a chain, because each chain has coordinates of its own."""
    positions: list[list[Position]]
    """For each chain, its whole position at every `stride`-th draw."""
    stride: int

    def thinned(self, most: int) -> list[list[Floats]]:
        """For each chain, evenly spaced positions: about `most` in all, or all that were kept."""
        kept = len(self.positions[0])
        count = min(kept, max(most // len(self.families), 20))
        chosen = np.linspace(0, kept - 1, count).round().astype(int)
        return [[chain[index].astype(np.float64) for index in chosen] for chain in self.positions]

    def theta(self, most: int) -> Floats:
        """Chains x thinned draws x people x parameters."""
        with threadpool_limits(1):
            return np.array(
                [
                    [family.theta(position) for position in chain]
                    for family, chain in zip(self.families, self.thinned(most), strict=True)
                ]
            )

    def warnings(self) -> list[str]:
        """Why these draws cannot be trusted. Empty if nothing speaks against them."""
        found, convergence, settings = [], self.convergence, self.convergence.settings
        if not convergence.reached:
            rhat, ess = convergence.rhat, convergence.ess
            found.append(
                f"NOT CONVERGED after {settings.chains} chains of {settings.max_draws:,} draws: "
                f"R-hat is up to {convergence.rhat_max:.3f} ({max(rhat, key=rhat.__getitem__)}; "
                f"wanted {settings.max_rhat} at most) and bulk ESS down to "
                f"{convergence.ess_min:.0f} ({min(ess, key=ess.__getitem__)}; wanted "
                f"{settings.min_ess:g}). Do not rely on these figures. Allow more draws "
                "(max_draws, and for a large model max_memory_gb), or simplify the model."
            )
        if self.divergences:
            found.append(
                f"DIVERGENCES in {self.divergences:,} of {self.draw_count:,} draws: the sampler "
                "may have missed part of the posterior. Fit again with a target acceptance rate "
                f"above {settings.target_accept}."
            )
        return found

    @property
    def draw_count(self) -> int:
        return self.diverging.size

    @property
    def divergences(self) -> int:
        return int(self.diverging.sum())


class Start(NamedTuple):
    log_density: Density
    position: Floats


def sample(family: Family, settings: Sampling, seed: int, progress: Progress | None) -> Posterior:
    if seed < 0:
        raise InputError("The seed must be 0 or more.")
    rng = np.random.default_rng(seed)
    # nutpie holds every step's position and gradient until the chain ends, whatever it is told.
    step_bytes = 16 * settings.chains * len(family.start(np.random.default_rng(0)))
    affordable = int(settings.max_memory_gb * 1e9 / step_bytes) - settings.warmup
    settings = replace(settings, max_draws=min(settings.max_draws, max(affordable, 20)))
    draws = min(_FIRST_CHECK, settings.max_draws)
    pilot_steps = _PILOT.warmup + _PILOT.max_draws
    pilots_done = 0

    def report(steps: int) -> None:
        if progress:
            planned = _PILOTS * pilot_steps + settings.warmup + draws
            progress(steps + settings.chains * pilots_done * pilot_steps, settings.chains * planned)

    # Each chain finds its own coordinates, so chains share nothing that could fool R-hat.
    families = [family] * settings.chains
    starts = [Start(family.log_density, family.start(rng)) for _ in families]
    while pilots_done < _PILOTS:
        with running_chains(starts, _PILOT, rng, max_depth=_PILOT_DEPTH) as chains:
            advance(chains, _PILOT.max_draws, report)
            for index, (old, chain) in enumerate(zip(families, chains, strict=True)):
                visited = [position.astype(np.float64) for position in chain.positions[1::2]]
                new = families[index] = old.adapted(visited)
                starts[index] = Start(new.log_density, new.translate(visited[-1], old))
        pilots_done += 1
    with running_chains(starts, settings, rng, group_size=family.group_size) as chains:
        while True:
            advance(chains, draws, report)
            group_draws = stack_chains(
                [
                    one.group_draws(np.array(chain.group_draws))
                    for one, chain in zip(families, chains, strict=True)
                ]
            )
            convergence = Convergence.of(group_draws, settings)
            if convergence.reached or draws == settings.max_draws:
                break
            shortfall = 1.1 * settings.min_ess / max(convergence.ess_min, 1)
            draws = min(round(draws * min(max(shortfall, 1.25), 2)), settings.max_draws)
    diverging = np.array([chain.diverging for chain in chains])
    positions = [chain.positions for chain in chains]
    return Posterior(group_draws, convergence, diverging, families, positions, chains[0].stride)


@contextmanager
def running_chains(
    starts: list[Start],
    settings: Sampling,
    rng: np.random.Generator,
    *,
    group_size: int = 0,
    max_depth: int = 10,
) -> Iterator[list[Chain]]:
    """One chain a start. They end with the block, also when it raises."""
    from trialtree.analysis.hierarchical.sampler import Chain

    chains = []
    # The chains use the cores; threads inside each small matrix product would only fight them.
    with threadpool_limits(1), ExitStack() as running:
        for start in starts:
            chain = Chain(
                *start,
                group_size=group_size,
                seed=int(rng.integers(2**32)),
                warmup=settings.warmup,
                most_draws=settings.max_draws,
                target_accept=settings.target_accept,
                max_depth=max_depth,
            )
            running.callback(chain.stop)
            chains.append(chain)
        yield chains


def advance(chains: list[Chain], draws: int, report: Callable[[int], None]) -> None:
    """Until each chain has `draws`. `report` gets the steps done, in the calling thread."""
    for chain in chains:
        chain.request(draws)
    for chain in chains:
        finished = False
        while not finished:
            finished = chain.wait(0.2)
            report(sum(one.steps_done for one in chains))
