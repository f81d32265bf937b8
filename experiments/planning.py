"""How a paradigm's power analysis is declared."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from trialtree.experiments.procedure import StudySettings
from trialtree.experiments.settings import Line, OnlyIf, Settings

if TYPE_CHECKING:
    from trialtree.analysis.power import Groups, Scenario

Effect = Annotated[float, OnlyIf("effect_from", ("size",))]
MAX_SAMPLE = 10_000
# So many more than any sample that the pool's own noise does not matter.
_POOL, _SMALLEST_POOL = 200_000, 1_000


class PowerSettings(Settings):
    """Each paradigm's subclass declares `effect` again, with its own unit and limits."""

    effect_from: Literal["parameters", "size"] = "parameters"
    """Whether the effect is the one that the simulated participants' parameters give (by default
    the published one), or has a size that you state."""
    effect: Effect = 0
    """The size of the effect; 0 for none."""
    factor: Line = ""
    """In a crossed design, the factor whose levels are compared; empty for all conditions."""
    alpha: float = Field(default=0.05, ge=0.001, le=0.2)
    """The test's significance level."""
    power: float = Field(default=0.8, ge=0.3, le=0.99)
    """The power that the sample must reach."""
    studies: int = Field(default=1_000, ge=100, le=20_000)
    """How many studies are simulated at each sample size. Four times as many halve the error."""
    max_participants: int = Field(default=2_000, ge=10, le=MAX_SAMPLE)
    """The largest sample to try, over all conditions."""
    participants: list[Annotated[int, Field(ge=3, le=MAX_SAMPLE)]] = Field(
        default=[], max_length=20, title="Further sample sizes"
    )
    """Sample sizes, over all conditions, whose power is wanted besides those of the search."""

    @property
    def stated_effect(self) -> float | None:
        return self.effect if self.effect_from == "size" else None

    @model_validator(mode="after")
    def _tail_is_seen(self) -> Self:
        if self.studies * self.alpha < 5:
            raise ValueError(f"alpha = {self.alpha:g} needs {5 / self.alpha:,.0f} studies or more")
        return self


@dataclass(frozen=True)
class Arm[S: StudySettings, P: Settings]:
    """A condition that takes participants."""

    name: str
    level: str
    """The group that it counts towards in the test: its level of the factor, or its own name."""
    weight: int
    """Its size relative to the other conditions."""
    settings: S
    parameters: P


@dataclass(frozen=True)
class Planning[S: StudySettings, P: Settings]:
    settings: type[PowerSettings]
    scenario: Callable[[Sequence[Arm[S, P]], float | None, int], Scenario]
    """The main test and its population, given the stated effect (or None) and a seed."""


def groups_of(arms: Sequence[Arm[Any, Any]]) -> Groups:
    from trialtree.analysis.power import Groups

    return Groups([arm.level for arm in arms], [arm.weight for arm in arms])


def weights_of(arms: Sequence[Arm[Any, Any]]) -> dict[str, int]:
    return {arm.name: arm.weight for arm in arms}


def pool_sizes(arms: Sequence[Arm[Any, Any]]) -> list[int]:
    """How many people to simulate in each condition, for the studies to draw from."""
    total = sum(arm.weight for arm in arms)
    return [max(_POOL * arm.weight // total, _SMALLEST_POOL) for arm in arms]
