"""Everything that a researcher decides about a study, checked as a whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError

from trialtree.analysis.errors import InputError
from trialtree.app.studies.pattern_words import PATTERN_WORDS
from trialtree.app.studies.payment import Payment
from trialtree.app.studies.quality import Quality
from trialtree.app.studies.recruitment import Recruitment
from trialtree.experiments.conditions import Condition, merged
from trialtree.experiments.paradigm import Paradigm, Preset, paradigms
from trialtree.experiments.plan import Json
from trialtree.experiments.procedure import StudySettings
from trialtree.experiments.settings import Label, Settings

Place = tuple[str | int, ...]


@dataclass(frozen=True)
class Problem:
    place: Place
    """The path to the field, from the top of the definition."""
    cause: str

    def __str__(self) -> str:
        # People count list items from 1.
        path = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in self.place)
        return f"{path.lstrip('.')}: {self.cause}" if path else self.cause


class InvalidStudy(InputError):
    def __init__(self, *problems: Problem) -> None:
        super().__init__("; ".join(map(str, problems[:5])))
        self.problems = problems


class Definition(Settings):
    """Make one with `define`, which also checks the settings against the paradigm."""

    paradigm: str
    """The kind of experiment, as `trialtree presets` lists it."""
    name: Label
    """The study's name for researchers. Participants never see it."""
    recruitment: Recruitment = Recruitment()
    """Where participants come from and go back to."""
    payment: Payment = Payment()
    """How points become a bonus."""
    quality: Quality = Quality()
    """When a run is flagged."""
    settings: Json = Field(default={})
    """The paradigm's settings, for all conditions."""
    conditions: list[Condition] = Field(min_length=1, max_length=200)
    """The conditions, between participants."""

    @property
    def experiment(self) -> Paradigm[Any]:
        return paradigms()[self.paradigm]

    def without_exits(self) -> Self:
        return self.model_copy(update={"recruitment": self.recruitment.without_exits()})

    @cached_property
    def base_settings(self) -> StudySettings:
        settings: StudySettings = validated(self.experiment.settings, self.settings, "settings")
        return settings

    @cached_property
    def condition_settings(self) -> dict[str, StudySettings]:
        return {
            condition.name: validated(
                self.experiment.settings,
                merged(self.settings, condition.settings),
                *("conditions", index, "settings"),
            )
            for index, condition in enumerate(self.conditions)
        }


def define(content: Json) -> Definition:
    """Checks a definition and writes out every default, so that no release can change one."""
    draft = validated(Definition, content)
    if draft.paradigm not in paradigms():
        cause = f"{draft.paradigm!r} is not installed; there are {', '.join(paradigms())}"
        raise InvalidStudy(Problem(("paradigm",), cause))
    if problems := list(_condition_problems(draft.conditions)):
        raise InvalidStudy(*problems)
    base = draft.base_settings.model_dump(mode="json")
    complete: Json = draft.model_dump(mode="json") | {"settings": base}
    resolved = Definition.model_validate(complete).condition_settings
    for condition in complete["conditions"]:
        settings = resolved[condition["name"]].model_dump(mode="json")
        condition["settings"] = _named_by(condition["settings"], settings)
    return Definition.model_validate(complete)


def _named_by(changes: Json, settings: Json) -> Json:
    """The checked values of the settings that `changes` names."""
    return {
        name: _named_by(value, settings[name]) if isinstance(value, dict) else settings[name]
        for name, value in changes.items()
    }


def _condition_problems(conditions: list[Condition]) -> Iterator[Problem]:
    names = [condition.name for condition in conditions]
    has_targets = any(condition.target for condition in conditions)
    for index, condition in enumerate(conditions):
        if condition.name in names[:index]:
            yield Problem(("conditions", index, "name"), "another condition has this name")
        if has_targets and not condition.target and not condition.paused:
            yield Problem(("conditions", index, "target"), "give every condition a target, or none")


def validated[M: BaseModel](model: type[M], content: object, *place: str | int) -> M:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        problems = (
            Problem(
                (*place, *fault["loc"]),
                "there is no such setting"
                if fault["type"] == "extra_forbidden"
                else PATTERN_WORDS.get(fault.get("ctx", {}).get("pattern", ""))
                or fault["msg"].removeprefix("Value error, "),
            )
            for fault in error.errors()
        )
        raise InvalidStudy(*problems) from None


def presets() -> dict[str, tuple[str, Preset]]:
    """Each preset with the name of its paradigm."""
    return {
        name: (paradigm_name, preset)
        for paradigm_name, paradigm in paradigms().items()
        for name, preset in paradigm.presets.items()
    }


def preset_content(name: str) -> Json:
    """A preset as `define` takes it."""
    if name not in presets():
        raise InputError(f"there is no preset {name!r}; there are {', '.join(presets())}")
    paradigm, preset = presets()[name]
    return {
        "paradigm": paradigm,
        "name": name,
        "settings": dict(preset.settings),
        "conditions": [condition.model_dump() for condition in preset.conditions],
    }
