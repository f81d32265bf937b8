"""The parameters of simulated participants, and their defaults for a condition."""

from collections.abc import Sequence

from pydantic import Field

from trialtree.experiments.plan import Json
from trialtree.experiments.population import Share
from trialtree.experiments.settings import Settings
from trialtree.experiments.source_memory.published import IMPRESSIONS, PROCESSES
from trialtree.experiments.source_memory.settings import (
    VALENCES,
    EventTable,
    SourceMemorySettings,
)

PUBLISHED_HIGHEST_RATING = 9


class Process(Settings):
    median: Share
    """Its median over people, as a probability."""
    sd: float = Field(ge=0, le=5)
    """Its standard deviation between people, on the probit scale."""


class Guess(Process):
    rating_slope: float = Field(ge=-5, le=5)
    """Its probit's slope on the z-scored difference between the same sources' trait scores."""
    frequency_slope: float = Field(ge=-5, le=5)
    """Its slope on the z-scored difference between their frequency estimates."""


class Processes(Settings):
    recognition: Process
    """D: recognising an old behaviour, or detecting a new one."""
    b: Process
    """Guessing old."""
    d_group: Process
    """Remembering the group."""


class ProcessesWithoutTowns(Processes):
    g_group: Guess
    """Guessing Group A."""


class ProcessesWithTowns(Processes):
    d_town: Process
    """Remembering the town."""
    g_town: Guess
    """Guessing Town X."""
    g_group_x: Guess
    """Guessing Group A after answering Town X."""
    g_group_y: Guess
    """Guessing Group A after answering Town Y."""


class Impression(Settings):
    rating: float = Field(ge=0, le=PUBLISHED_HIGHEST_RATING)
    """The mean trait score, from 0 to 9; it is rescaled for another scale."""
    rating_sd: float = Field(ge=0, le=5)
    """The score's standard deviation between people."""
    frequency: Share
    """The mean estimated share of undesirable behaviours."""
    frequency_sd: float = Field(ge=0, le=0.5)
    """That share's standard deviation between people."""


class Judging(Settings):
    judgement_correlation: float = Field(default=-0.5, ge=-0.95, le=0.95)
    """The correlation between people's trait scores and their frequency estimates."""
    trait_sd: float = Field(default=1.2, ge=0, le=5)
    """How far single ratings scatter round a person's score, on the scale from 0 to 9."""


class WithoutTowns(Judging):
    desirable: ProcessesWithoutTowns
    """The tree model's parameters for desirable behaviours."""
    undesirable: ProcessesWithoutTowns
    """Those for undesirable behaviours."""
    a: Impression
    """Judgements of Group A."""
    b: Impression
    """Judgements of Group B."""


class WithTowns(Judging):
    desirable: ProcessesWithTowns
    """The tree model's parameters for desirable behaviours."""
    undesirable: ProcessesWithTowns
    """Those for undesirable behaviours."""
    xa: Impression
    """Judgements of Group A in Town X."""
    xb: Impression
    """Judgements of Group B in Town X."""
    ya: Impression
    """Judgements of Group A in Town Y."""
    yb: Impression
    """Judgements of Group B in Town Y."""


MemoryParameters = WithTowns | WithoutTowns


def defaults(
    settings: SourceMemorySettings, study: Sequence[SourceMemorySettings]
) -> MemoryParameters:
    """The published effects, each turned to point where the condition's own table does."""
    table = settings.table
    if not table.has_towns:
        group = _favoured_group(table, "none")
        processes = {
            "recognition": _process("recognition"),
            "b": _process("b"),
            # The only source dimension is remembered as well as the published first one.
            "d_group": _process("d_town"),
            "g_group": _process("g_group_x", group),
        }
        a, b = _turned(IMPRESSIONS["xa"], IMPRESSIONS["xb"], group)
        return WithoutTowns.model_validate(_content(processes, {"a": a, "b": b}))

    town, in_x, in_y = _better_town(table), _favoured_group(table, "X"), _favoured_group(table, "Y")
    signs = {"g_town": town, "g_group_x": in_x, "g_group_y": in_y}
    processes = {name: _process(name, signs.get(name, 1)) for name in PROCESSES}
    a_in_x, a_in_y = _turned(IMPRESSIONS["xa"], IMPRESSIONS["ya"], town)
    b_in_x, b_in_y = _turned(IMPRESSIONS["xb"], IMPRESSIONS["yb"], town)
    pairs = (*_turned(a_in_x, b_in_x, in_x), *_turned(a_in_y, b_in_y, in_y))
    return WithTowns.model_validate(_content(processes, dict(zip(IMPRESSIONS, pairs, strict=True))))


def _process(name: str, sign: int = 1) -> list[Json]:
    """With sign -1 the other source is guessed as often; with 0, both are."""
    return [
        dict(zip(Guess.model_fields, (round(0.5 + sign * (median - 0.5), 4), *rest), strict=False))
        for median, *rest in PROCESSES[name]
    ]


def _turned(
    first: Sequence[float], second: Sequence[float], sign: int
) -> tuple[Sequence[float], Sequence[float]]:
    if sign:
        return (first, second) if sign > 0 else (second, first)
    alike = [round((one + other) / 2, 4) for one, other in zip(first, second, strict=True)]
    return alike, alike


def _content(processes: dict[str, list[Json]], impressions: dict[str, Sequence[float]]) -> Json:
    by_valence = {
        valence: {name: both[index] for name, both in processes.items()}
        for index, valence in enumerate(VALENCES)
    }
    return by_valence | {
        source: dict(zip(Impression.model_fields, values, strict=True))
        for source, values in impressions.items()
    }


def _counts(table: EventTable, town: str) -> list[int]:
    return [getattr(table.source(town, group), valence) for group in "AB" for valence in VALENCES]


def _favoured_group(table: EventTable, town: str) -> int:
    """1 where the base rates favour Group A, -1 where they favour B, else 0."""
    from trialtree.analysis.two_by_two import heuristic_sign

    return int(heuristic_sign(_counts(table, town)))


def _better_town(table: EventTable) -> int:
    """1 where Town X has the greater share of desirable behaviours, -1 where Y has, else 0."""
    x, y = _counts(table, "X"), _counts(table, "Y")
    lead = sum(x[::2]) * sum(y) - sum(y[::2]) * sum(x)
    return (lead > 0) - (lead < 0)
