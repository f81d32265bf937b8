"""How a paradigm's simulated participants are declared."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Annotated

from pydantic import Field

from trialtree.experiments.plan import Json
from trialtree.experiments.procedure import StudySettings
from trialtree.experiments.screen import Turn
from trialtree.experiments.settings import Settings

Share = Annotated[float, Field(ge=0, le=1)]
Percent = Annotated[float, Field(ge=0, le=100)]
Correlation = Annotated[float, Field(ge=-1, le=1)]

Person = Callable[[Turn], Json | None]
"""Answers the turns of one run, in order. None leaves a turn to its screen's `guess`."""


@dataclass(frozen=True)
class Population[S: StudySettings, P: Settings]:
    defaults: Callable[[S, Sequence[S]], P]
    """The parameters of a condition, given its settings and those of all the study's conditions."""
    people: Callable[[S, P, Random], Iterator[Person]]
    """An endless supply of people for one condition, drawn from the generator alone."""


def bounded(value: float, lowest: int, highest: int) -> int:
    """The nearest whole number that a scale offers."""
    return min(max(round(value), lowest), highest)
