"""What a paradigm's report is given, and what it hands back."""

import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd
from pydantic import ValidationError

from trialtree.analysis.errors import InputError
from trialtree.analysis.exports import (
    MANIFEST,
    checksum,
    export_conditions,
    export_file,
    is_analysed,
    read_export_table,
    read_manifest,
)
from trialtree.analysis.report.options import ReportOptions
from trialtree.analysis.report.parts import DATA, Part, Section
from trialtree.experiments.conditions import merged
from trialtree.experiments.paradigm import Paradigm, paradigms
from trialtree.experiments.plan import Json
from trialtree.experiments.procedure import OUTSIDE_THE_DESIGN, StudySettings
from trialtree.experiments.texts import Texts


@dataclass(frozen=True)
class Export:
    manifest: Json
    fingerprint: str
    """The manifest's checksum, which vouches for every other file."""
    conditions: list[Json]
    runs: pd.DataFrame
    trials: pd.DataFrame
    """Of the finished runs that are not excluded."""
    open_conditions: dict[int, set[str]]
    """For each version that has runs, the names of the conditions that took participants."""

    @classmethod
    def read(cls, folder: Path | str) -> Self:
        manifest = read_manifest(folder)
        runs, trials = (read_export_table(folder, table) for table in ("runs", "trials"))
        trials = trials[trials["run_id"].isin(runs.loc[is_analysed(runs), "run_id"])]
        # Messages end up in the report, which must not depend on where the folder lay.
        runs.attrs["source"] = trials.attrs["source"] = DATA
        versions = sorted(map(int, runs["version"].unique()))
        return cls(
            manifest,
            checksum(Path(folder, MANIFEST)),
            export_conditions(folder),
            runs,
            trials,
            {number: _open_conditions(folder, number) for number in versions},
        )

    @property
    def moment(self) -> str:
        day, _, time = self.manifest["exported_at"].partition("T")
        return f"{day} at {time[:5]} UTC"


def _open_conditions(folder: Path | str, version: int) -> set[str]:
    path = export_file(folder, f"materials/version-{version}.toml")
    conditions = tomllib.loads(path.read_text("utf-8"))["conditions"]
    return {condition["name"] for condition in conditions if not condition["paused"]}


class Match(NamedTuple):
    """How the study's conditions stand to those of a published experiment."""

    preset: str
    conditions: dict[str, str]
    """For each label whose design is a published one, the preset's condition."""
    is_whole: bool
    """Whether the study has exactly the published conditions, so that pooled results compare."""
    departures: dict[str, list[str]]
    """For each other label, the settings in which it differs from the nearest condition."""
    own_materials: list[str]
    """The settings for materials in which the study has replaced the shipped ones."""


@dataclass(frozen=True)
class ReportedStudy[S: StudySettings]:
    export: Export
    options: ReportOptions
    paradigm: Paradigm[S]
    designs: Mapping[str, S]
    """The settings that ran, by the label of their condition in the tables."""

    @staticmethod
    def of(export: Export, options: ReportOptions) -> ReportedStudy[Any]:
        name = export.manifest["paradigm"]
        if not (paradigm := paradigms().get(name)):
            raise InputError(f"The paradigm {name} is not installed here.")
        try:
            designs = {
                condition["label"]: paradigm.settings.model_validate(condition["settings"])
                for condition in export.conditions
            }
        except ValidationError as error:
            raise InputError(
                f"The installed release of {name} cannot read the export's settings: "
                f"{error.errors()[0]['msg']}"
            ) from error
        return ReportedStudy(export, options, paradigm, designs)

    @property
    def trials(self) -> pd.DataFrame:
        """Of the finished runs that are not excluded."""
        return self.export.trials

    @cached_property
    def analysed(self) -> Mapping[str, S]:
        """The designs that have such runs."""
        labels = set(self.trials["condition"].unique())
        return {label: settings for label, settings in self.designs.items() if label in labels}

    def texts(self, label: str) -> Texts:
        """Gives a setting's text as that condition's participants read it."""
        condition = next(one for one in self.export.conditions if one["label"] == label)
        return Texts(condition.get("translations", {}))

    def in_order(self, frame: pd.DataFrame, column: str = "condition") -> pd.DataFrame:
        """With the conditions as the study lists them, and any other label after those."""
        places = {label: place for place, label in enumerate(self.designs)}
        return frame.sort_values(column, key=lambda labels: labels.map(places), kind="stable")

    def match(
        self,
        presets: Collection[str],
        open_settings: Collection[str] = (),
        materials: Sequence[str] = (),
    ) -> Match:
        """The nearest of the presets. It may differ in `open_settings`, which the paper leaves
        open, and in `materials`, which the paper does not give."""
        matches = [self._match(preset, open_settings, materials) for preset in presets]
        return min(
            matches,
            key=lambda one: (
                len(one.departures),
                sum(map(len, one.departures.values())),
                not one.is_whole,
            ),
        )

    def _match(self, name: str, open_settings: Collection[str], materials: Sequence[str]) -> Match:
        preset, designs = self.paradigm.presets[name], self.analysed or self.designs
        ignored = {*StudySettings.model_fields, *open_settings, *materials}
        published = {
            one.name: self.paradigm.settings.model_validate(merged(preset.settings, one.settings))
            for one in preset.conditions
        }
        conditions, departures = {}, {}
        for label, settings in designs.items():
            gaps = {key: differences([settings, one], ignored) for key, one in published.items()}
            nearest = min(gaps, key=lambda key: len(gaps[key]))
            if gaps[nearest]:
                departures[label] = list(gaps[nearest])
            else:
                conditions[label] = nearest
        is_whole = not departures and sorted(conditions.values()) == sorted(published)
        own = [
            setting
            for setting in (*materials, "catalogue")
            if any(
                attrgetter(setting)(designs[label]) != attrgetter(setting)(published[key])
                for label, key in conditions.items()
            )
        ]
        return Match(name, conditions, is_whole, departures, own)


def differences(
    designs: Sequence[StudySettings], ignored: Collection[str] = OUTSIDE_THE_DESIGN
) -> dict[str, list[Any]]:
    """For each setting that is not the same in all designs, its dotted name and its values."""

    def walk(groups: Sequence[Json], prefix: str) -> Iterator[tuple[str, list[Any]]]:
        for key in groups[0]:
            name, values = prefix + key, [group[key] for group in groups]
            if name in ignored or all(value == values[0] for value in values):
                continue
            if all(isinstance(one, dict) and one.keys() == values[0].keys() for one in values):
                yield from walk(values, f"{name}.")
            else:
                yield name, values

    return dict(walk([design.model_dump(mode="json") for design in designs], ""))


@dataclass(frozen=True)
class Contents:
    procedure: Callable[[Any, Texts], Sequence[Sequence[str]]] = lambda settings, texts: ()
    """Paragraphs of sentences about one condition's settings, quoting them through its texts. Each
    sentence keeps its place for all settings, and is empty where it does not apply, so that
    conditions can share it."""
    method: Sequence[Part] = ()
    """What follows those paragraphs, such as a table of the stimuli."""
    results: Sequence[Section] = ()
    references: Sequence[str] = ()
