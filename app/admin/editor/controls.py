"""A draft as the templates draw it: one control for each setting in view."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from flask import request
from markupsafe import Markup

from trialtree.app.admin.editor.draft import ITEMS_SHOWN, Draft
from trialtree.app.admin.editor.typed import (
    Converter,
    Typed,
    applies,
    as_inputs,
    has_items,
    input_name,
    is_lines,
)
from trialtree.app.admin.layout import sentence
from trialtree.app.studies.declarations import Setting, value_at
from trialtree.app.studies.definition import Definition, InvalidStudy, Place, validated
from trialtree.app.studies.material import shipped_pictures, upload_names
from trialtree.app.studies.uploads import picture_type
from trialtree.app.web.assets import static_url, task_folder
from trialtree.experiments.plan import Json
from trialtree.experiments.settings import UPLOAD_NAME, Settings
from trialtree.experiments.texts import render_markdown

# Pydantic's words for programmers, and ours.
REWORDED = {
    "String should have at least 1 character": "this cannot be empty",
    "String should match pattern": "this is not in the required form, which is",
    "String should": "this should",
    "Input should": "this should",
    "Decimal input should": "this should",
    "List should": "the list should",
    " after validation": "",
}
ROW_KINDS = ("line", "integer", "number", "decimal", "choice", "switch")


@dataclass(frozen=True)
class Setup:
    """What a page knows of its settings besides their values."""

    inherited: Json | None = None
    """On a condition's page, what the study has, as typed."""
    owners: Mapping[Place, list[str]] = field(default_factory=dict)
    """On the study's page, the conditions that set this for themselves."""
    translations: Mapping[str, str] = field(default_factory=dict)
    others: Json = field(default_factory=dict)
    """The values of the top group's fields that are on other pages."""


@dataclass
class Summary:
    name: str
    rows: list[dict[str, str]]
    problem: str = ""


@dataclass
class Control:
    setting: Setting
    place: Place
    name: str
    typed: Typed
    errors: list[str]
    children: list[Control] = field(default_factory=list)
    start: int = 0
    is_open: bool = False
    """Whether it, or something in it, has the focus or an error."""
    has_focus: bool = False
    is_hidden: bool = False
    is_own: bool = False
    owners: list[str] = field(default_factory=list)
    note: str = ""
    translation: str | None = None
    """Empty if the study is translated and this text is not."""
    formatted: Markup | None = None
    summary: Summary | None = None

    @property
    def shape(self) -> str:
        if self.setting.kind != "list":
            return self.setting.kind
        if is_lines(self.setting):
            return "lines"
        item = self.setting.item
        is_flat = item.kind == "group" and all(f.kind in ROW_KINDS for f in item.fields)
        return "rows" if is_flat and len(item.fields) <= 5 else "cards"

    @property
    def heading(self) -> str:
        """An item's first text, by which one knows it."""
        texts = (c.typed for c in self.children if c.setting.kind in ("line", "markdown"))
        return next(filter(None, texts), "")[:60]


class Controls:
    def __init__(self, draft: Draft, setup: Setup, definition: Definition) -> None:
        self._draft, self._setup, self._definition = draft, setup, definition
        self.carried: dict[str, str] = {}
        self.errors: dict[Place, list[str]] = defaultdict(list)
        for problem in draft.problems:
            place, cause = self._field_of(problem.place), reworded(problem.cause)
            inner = problem.place[len(place) :]
            if inner and isinstance(inner[0], int):
                cause = f"Line {inner[0] + 1}: {cause}"
            self.errors[place].append(cause)
        self._wanted = [*self.errors, draft.focus]
        self._summaries = {summary.name: summary for summary in summaries(draft, setup)}
        self.top = self._control(draft.setting, draft.typed, ())

    def files(self, control: Control) -> list[tuple[str, str, str]]:
        """What a picture or catalogue may be set to: the name, its label and its address."""
        is_picture = control.setting.kind == "picture"
        names = shipped_pictures(self._definition) if is_picture else []
        names += [n for n in upload_names(self._definition) if bool(picture_type(n)) == is_picture]
        return [
            (name, f"Upload {name[:6]}" if UPLOAD_NAME.fullmatch(name) else name, self._url(name))
            for name in dict.fromkeys([*names, control.typed])
            if name
        ]

    def _url(self, name: str) -> str:
        if UPLOAD_NAME.fullmatch(name):
            return f"{request.script_root}/files/{name}"
        return static_url(task_folder(self._definition.paradigm) + quote(name, safe=""))

    def _field_of(self, place: Place) -> Place:
        """The nearest place that has a control."""
        way = self._draft.setting.along(place)
        return place[: next((n for n, step in enumerate(way, 1) if is_lines(step)), len(way))]

    def _control(self, setting: Setting, typed: Typed, place: Place) -> Control:
        draft, setup, name = self._draft, self._setup, input_name(place)
        control = Control(setting, place, name, typed, self.errors.get(place, []))
        control.is_open = any(wanted[: len(place)] == place for wanted in self._wanted)
        control.has_focus = bool(place) and place == draft.focus
        control.note, control.owners = draft.notes.get(place, ""), setup.owners.get(place, [])
        control.summary = self._summaries.get(name)
        if setting.kind == "group":
            control.children = [
                self._control(f, typed[f.name], (*place, f.name)) for f in setting.fields
            ]
            for child in control.children:
                child.is_hidden = not applies(child.setting, typed)
            return control
        if setup.inherited and all(isinstance(key, str) for key in place):
            control.is_own = typed != value_at(setup.inherited, place)
        if has_items(setting):
            self._add_items(control)
        elif setting.kind in ("markdown", "line") and setup.translations and typed:
            found = setup.translations.get(typed)
            control.translation = found or ("" if setting.kind == "markdown" else None)
        if setting.kind == "markdown" and place == draft.formatted:
            html = render_markdown(typed[: setting.most])
            control.formatted = Markup(html.replace('src="../', f'src="{request.script_root}/'))
        return control

    def _add_items(self, control: Control) -> None:
        place, depth = control.place, len(control.place)
        inside = (w[depth] for w in self._wanted if w[:depth] == place and len(w) > depth)
        index = int(next(inside, self._draft.starts.get(control.name, 0)))
        control.start = max(0, min(index, len(control.typed) - 1)) // ITEMS_SHOWN * ITEMS_SHOWN
        for index, item in enumerate(control.typed):
            if control.start <= index < control.start + ITEMS_SHOWN:
                control.children.append(self._control(control.setting.item, item, (*place, index)))
            else:
                self.carried.update(as_inputs(control.setting.item, item, (*place, index)))


def summaries(draft: Draft, setup: Setup) -> list[Summary]:
    """For each group that has one, from the values as they are typed."""
    found = []
    for place, setting, typed in draft.setting.walk(draft.typed):
        if setting.model is None or setting.model.summary is Settings.summary:
            continue
        converter, summary = Converter(setting, None), Summary(input_name(place), [])
        values = converter.value(setting, typed)
        try:
            if converter.problems:
                raise InvalidStudy(*converter.problems)
            summary.rows = validated(
                setting.model, values if place else setup.others | values
            ).summary()
        except InvalidStudy as error:
            problem = error.problems[0]
            parts = (setting.title_of(problem.place), reworded(problem.cause))
            summary.problem = ": ".join(filter(None, parts))
        found.append(summary)
    return found


def reworded(cause: str) -> str:
    for theirs, ours in REWORDED.items():
        cause = cause.replace(theirs, ours)
    # A file's name keeps its case.
    return cause if "." in cause.partition(" ")[0] else sentence(cause)
