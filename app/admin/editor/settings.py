"""The forms for the paradigm's settings, and for recruitment, payment and quality."""

from collections import defaultdict
from io import BytesIO

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response
from werkzeug.exceptions import NotFound

from trialtree.app.admin.access import may, requires
from trialtree.app.admin.editor.controls import Setup
from trialtree.app.admin.editor.form import GeneratedForm, respond
from trialtree.app.admin.editor.navigation import settings_pages
from trialtree.app.admin.editor.typed import input_name, to_typed
from trialtree.app.admin.replies import download
from trialtree.app.studies.condition_edits import set_own_settings
from trialtree.app.studies.declarations import declared, value_at
from trialtree.app.studies.definition import Definition, Place
from trialtree.app.studies.differences import STUDY_PARTS, leaves
from trialtree.app.studies.editing import Edit
from trialtree.app.studies.store import Study
from trialtree.app.studies.table_files import write_items
from trialtree.app.studies.versions import catalogue_key
from trialtree.experiments.catalogues import catalogue_template
from trialtree.experiments.conditions import merged
from trialtree.experiments.plan import Json

pages = Blueprint("settings", __name__)
TEMPLATE = "admin/editor/settings.html"


@pages.get("")
@requires("viewer")
def index(study: Study) -> Response:
    return redirect(url_for("editor.conditions.index"))


@pages.route("/study/<part>", methods=["GET", "POST"])
@requires("viewer")
def part(study: Study, part: str) -> ResponseReturnValue:
    if part not in STUDY_PARTS:
        abort(404)
    if part == "recruitment" and not may("editor"):
        abort(403, "Only editors see the completion codes and addresses.")
    whole = declared(Definition).only([part])
    setting = whole.fields[0]
    place: Place = (part,) if setting.kind == "group" else ()

    def write(values: Json) -> Edit:
        return lambda connection, study, content: value_at(content, place).update(values)

    form = GeneratedForm(
        setting if place else whole,
        lambda definition: value_at(definition.model_dump(mode="json", include={part}), place),
        write,
        place,
        url_for(".part", part=part),
    )
    return respond(study, form, TEMPLATE, title=setting.label, lead=setting.help if place else "")


@pages.route("/settings/<page>", methods=["GET", "POST"])
@requires("viewer")
def page(study: Study, page: str) -> ResponseReturnValue:
    definition, condition = study.definition, _chosen_condition(study)
    shown = settings_pages(definition, bool(condition)).get(page) or abort(404)

    def write(values: Json) -> Edit:
        if condition:
            return lambda _, study, content: set_own_settings(content, condition, values)
        return lambda _, study, content: content["settings"].update(values)

    checked = definition.condition_settings.get(condition) or definition.base_settings
    place: Place = ("settings",)
    if condition:
        place = ("conditions", list(definition.condition_settings).index(condition), "settings")
    setup = Setup(
        inherited=to_typed(shown.setting, definition.settings) if condition else None,
        owners={} if condition else _owners(definition),
        translations=study.version.catalogues[catalogue_key(checked)],
        others=settings_of(definition, condition),
    )
    form = GeneratedForm(
        shown.setting,
        lambda definition: settings_of(definition, condition),
        write,
        place,
        url_for(".page", page=page, condition=condition or None),
        setup,
    )
    return respond(study, form, TEMPLATE, title=shown.title, page=page, condition=condition)


@pages.get("/lists/<name>")
@requires("viewer")
def download_list(study: Study, name: str) -> Response:
    settings = settings_of(study.definition, _chosen_condition(study))
    for place, setting, items in declared(study.definition.experiment.settings).walk(settings):
        if setting.takes_table_file and input_name(place) == name:
            return download(BytesIO(write_items(setting, items)), f"{study.slug}-{name}.xlsx")
    raise NotFound


@pages.get("/catalogue")
@requires("viewer")
def download_catalogue(study: Study) -> Response:
    return download(BytesIO(catalogue_template()), "catalogue.po")


def settings_of(definition: Definition, condition: str) -> Json:
    """The study's, if it has no condition of that name."""
    own = next((c.settings for c in definition.conditions if c.name == condition), {})
    return merged(definition.settings, own)


def _chosen_condition(study: Study) -> str:
    name = request.args.get("condition", "")
    if name and name not in study.definition.condition_settings:
        abort(404, f"The study has no condition {name!r}. It may have been renamed or removed.")
    return name


def _owners(definition: Definition) -> dict[Place, list[str]]:
    owners = defaultdict(list)
    for condition in definition.conditions:
        for place, _ in leaves(condition.settings):
            owners[place].append(condition.name)
    return owners
