"""The simulated participants' parameters in a form: one condition's at a time, or all at once.

Defaults differ by condition, and a study may have too many for one page. So the form shows one
set of inputs, and carries the changes made so far in a hidden one.
"""

from dataclasses import replace
from typing import Any

from flask import abort, request
from pydantic import TypeAdapter, ValidationError

from trialtree.analysis.errors import InputError
from trialtree.app.admin.editor.typed import SINGLE_LINES, Converter, to_typed
from trialtree.app.runs.parameters import parameters_of
from trialtree.app.studies.declarations import Setting, declared
from trialtree.app.studies.definition import Definition, InvalidStudy, Place, Problem
from trialtree.app.studies.differences import changed_leaves, leaves, nested
from trialtree.experiments.conditions import merged
from trialtree.experiments.plan import Json

FIELD = "parameters"
ALL = ""


class ParameterSheet:
    def __init__(self, definition: Definition, changes: dict[str, Json], scope: str = ALL) -> None:
        self._definition = definition
        defaults = parameters_of(definition)
        self._settings = {name: declared(type(one)) for name, one in defaults.items()}
        self._defaults = {name: one.model_dump(mode="json") for name, one in defaults.items()}
        self.changes = changes
        """As `parameters_of` takes them."""
        self._values()
        self.scopes = [ALL] if self._can_show_all() else []
        self.scopes += defaults if len(defaults) > 1 else []
        self.turn_to(scope)

    def turn_to(self, scope: str) -> None:
        self.scope = scope if scope in self.scopes else self.scopes[0]
        self._conditions = [self.scope] if self.scope else list(self._defaults)

    @property
    def setting(self) -> Setting:
        return replace(self._settings[self._conditions[0]], name=FIELD, label="Parameters")

    def typed(self) -> Json:
        """Blank where the conditions in view differ."""
        values = self._values()
        each = [dict(leaves(to_typed(self.setting, values[name]))) for name in self._conditions]
        first, *others = each
        return nested(
            {p: text if all(o[p] == text for o in others) else "" for p, text in first.items()}
        )

    def take(self, typed: Json) -> None:
        """Applies what was typed to the conditions in view, or raises InvalidStudy."""
        converter, setting = Converter(self.setting, None), self.setting
        edited = {
            place: converter.value(setting.along(place)[-1], text, (FIELD, *place))
            for place, text in changed_leaves(self.typed(), typed).items()
        }
        if converter.problems:
            raise InvalidStudy(*converter.problems)
        changes = merged(self.changes, dict.fromkeys(self._conditions, nested(edited)))
        try:
            checked = parameters_of(self._definition, changes)
        except InvalidStudy as error:
            raise InvalidStudy(*map(self._beside_its_field, error.problems)) from None
        differences = {
            name: nested(changed_leaves(self._defaults[name], one.model_dump(mode="json")))
            for name, one in checked.items()
        }
        self.changes = {name: changed for name, changed in differences.items() if changed}

    def described(self) -> list[tuple[str, Any, Any, str]]:
        """Each change's title, default and value, and the conditions that have it."""
        found: dict[tuple[str, str, str], list[str]] = {}
        for name, changed in self.changes.items():
            defaults = dict(leaves(self._defaults[name]))
            for place, value in leaves(changed):
                key = (self._settings[name].title_of(place), str(defaults.get(place)), str(value))
                found.setdefault(key, []).append(name)
        return [(*key, ", ".join(names)) for key, names in found.items()]

    def _values(self) -> dict[str, Json]:
        checked = parameters_of(self._definition, self.changes)
        return {name: one.model_dump(mode="json") for name, one in checked.items()}

    def _can_show_all(self) -> bool:
        """Only an input for text can be left blank."""
        first, *others = self._settings.values()
        kinds = {setting.kind for _, setting in first.members()}
        are_alike = all(other is first for other in others)
        return not others or (are_alike and kinds <= {"group", *SINGLE_LINES})

    def _beside_its_field(self, problem: Problem) -> Problem:
        place: Place = (FIELD, *problem.place[1:])
        # A group's own rule may hold in one condition and fail in another.
        is_group = [s.kind for s in self.setting.along(place[1:])][-1:] in ([], ["group"])
        where = f"in {problem.place[0]}: " if is_group and len(self._conditions) > 1 else ""
        return Problem(place, where + problem.cause)


def sheet_for(definition: Definition, changes: Json | None = None) -> ParameterSheet | None:
    """As it was posted, or else with `changes`. None if the paradigm has no parameters."""
    if definition.experiment.population is None:
        return None
    if request.method == "POST":
        try:
            carried = request.form.get("changes:", "{}")
            changes = TypeAdapter(dict[str, Json]).validate_json(carried)
            return ParameterSheet(definition, changes, request.form.get("scope:", ALL))
        except ValidationError, InputError:
            abort(409, "The study's conditions have changed since you opened the form. Reload it.")
    return ParameterSheet(definition, changes or {})
