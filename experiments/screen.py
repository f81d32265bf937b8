"""The server's half of a kind of screen: which answers it takes, and what it records."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Literal

from pydantic import BaseModel, ConfigDict

from trialtree.experiments.plan import Block, Json, Step

Then = Literal["next", "repeat", "end_block", "declined", "screened_out"]


class Answer(BaseModel):
    """What the person did, in terms of places on the screen."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class ImpossibleAnswer(ValueError):
    """The screen offered no way to give this answer."""


@dataclass(slots=True)
class Turn:
    block: Block
    index: int
    state: Json
    """Carried from step to step of a block, and changed in place. The browser gets it on a
    reload, so it holds only what the participant has seen."""

    @property
    def step(self) -> Step:
        return self.block.steps[self.index]


@dataclass(slots=True)
class Recorded:
    row: Json = field(default_factory=dict)
    """Columns that follow from the answer. `points` adds to the run's total, and
    `check_passed` = 0 to its failed checks."""
    result: Json | None = None
    """What the browser must show next in this trial. After a reload it is shown again, with
    the state as it is after the trial, unless its display was completed."""
    then: Then = "next"
    """Anything but "next" needs a screen that waits for the server's reply."""
    exclusion: str = ""
    """The reason, if a rule of the study now excludes the run."""


@dataclass(frozen=True)
class Screen[A: Answer]:
    answer: type[A]
    record: Callable[[A, Turn], Recorded]
    guess: Callable[[Turn, Random], Json]
    """A random answer that `record` accepts and that lets the run go on."""
