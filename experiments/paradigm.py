"""The `Paradigm` object: all that the server knows of an experiment."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import entry_points
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from trialtree.experiments.columns import Column
from trialtree.experiments.conditions import Condition
from trialtree.experiments.plan import Block, Json
from trialtree.experiments.planning import Planning
from trialtree.experiments.population import Population
from trialtree.experiments.procedure import COMMON_SCREENS, StudySettings
from trialtree.experiments.screen import Screen
from trialtree.experiments.texts import Texts

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Preset:
    description: str
    conditions: Sequence[Condition]
    settings: Json = field(default_factory=dict)
    """Where it differs from the settings' defaults."""


@dataclass(frozen=True)
class Table:
    """An exported table that is derived from the trials of finished, included runs."""

    name: str
    description: str
    columns: Mapping[str, str]
    """Each column's description, in order."""
    needs: Sequence[str]
    """The trial columns that `build` reads, besides run_id, condition, phase and position."""
    build: Callable[[DataFrame], DataFrame]
    by_run: bool
    """Whether no row draws on two runs, so that the table can be built a few runs at a time.
    Several threads then call `build` at once."""
    also_as: Mapping[str, Callable[[DataFrame], str]] = field(default_factory=dict)
    """Other formats of the whole table, by file name under analysis/."""


@dataclass(frozen=True)
class AnalysisInputs:
    tables: Sequence[Table] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    """Texts by file name under analysis/. `{TABLE_file}` becomes the path of that table."""


@dataclass(frozen=True)
class Reporting:
    contents: str
    """As "module:function", so that the server need not import it. The function takes a
    `ReportedStudy` and returns `Contents` (experiments/report/study.py)."""
    options: Sequence[str] = ()
    """Which fields of `ReportOptions` it heeds, besides the seed."""


@dataclass(frozen=True)
class Paradigm[S: StudySettings]:
    title: str
    settings: type[S]
    presets: Mapping[str, Preset]
    plan: Callable[[S, str, Random, Texts], list[Block]]
    """Draws the task for one run, given its counterbalancing cell."""
    assets: Path
    """A folder with screens.js, screens.css and the shipped pictures."""
    screens: Mapping[str, Screen[Any]] = field(default_factory=dict)
    """Its own kinds of screen; screens.js exports the browser's half under the same names."""
    columns: Sequence[Column] = ()
    """What its facts and rows hold besides the common columns."""
    timed_parts: Sequence[Column] = ()
    """The achieved durations that its screens report, each named PART_ms."""
    cells: Callable[[S], Sequence[str]] = lambda settings: ("",)
    analysis_inputs: Callable[[Sequence[S]], AnalysisInputs] = lambda designs: AnalysisInputs()
    """Given the settings of every condition and version in an export."""
    population: Population[S, Any] | None = None
    """Its simulated participants. Without it, each screen's `guess` answers at random."""
    planning: Planning[S, Any] | None = None
    """The power analysis of its main test. It needs a `population`."""
    report: Reporting | None = None
    """Its Method paragraph and analyses. Without it, a report has the participant flow."""

    @cached_property
    def all_screens(self) -> Mapping[str, Screen[Any]]:
        return {**COMMON_SCREENS, **self.screens}


@cache
def paradigms() -> dict[str, Paradigm[Any]]:
    """Every installed paradigm, by the name of its entry point."""
    found = sorted(entry_points(group="trialtree.paradigms"), key=lambda entry: entry.name)
    return {entry.name: entry.load() for entry in found}
