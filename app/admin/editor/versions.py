"""A study's versions, and what changed between two of them."""

import orjson
from flask import Blueprint, abort, redirect, render_template, request, url_for
from sqlalchemy import func, select
from werkzeug import Response

from trialtree.app.admin.access import as_shown, requires
from trialtree.app.admin.editor.form import save_edit, seen_version
from trialtree.app.storage.schema import runs, versions
from trialtree.app.studies.differences import changes
from trialtree.app.studies.editing import Seen, definition_of, replace_with
from trialtree.app.studies.store import Study
from trialtree.app.web.context import current_lab

pages = Blueprint("versions", __name__, url_prefix="/versions")


@pages.get("")
@requires("viewer")
def index(study: Study) -> str:
    lab = current_lab()
    numbered = (
        select(*versions.c["id", "number", "author", "created_at_ms", "designs"])
        .where(versions.c.study_id == study.id, versions.c.number.is_not(None))
        .order_by(versions.c.number.desc())
    )
    real = select(runs.c.version_id, func.count()).filter_by(study_id=study.id, kind="real")
    with lab.database.read() as connection:
        rows = connection.execute(numbered).all()
        participants = {
            row[0]: row[1] for row in connection.execute(real.group_by(runs.c.version_id))
        }
        designs = {row.number: orjson.loads(row.designs) for row in rows}
        later = request.args.get("to", rows[0].number, int)
        earlier = request.args.get("from", max(later - 1, 1), int)
        if later not in designs or earlier not in designs:
            abort(404, "The study has no such version.")
        pair = [definition_of(lab, connection, study, number=n) for n in (earlier, later)]
    return render_template(
        "admin/editor/versions.html",
        versions=rows,
        participants=participants,
        earlier=earlier,
        later=later,
        changes=changes(*map(as_shown, pair)),
        redesigned=[
            n for n, first in designs[later].items() if designs[earlier].get(n, first) != first
        ],
    )


@pages.post("/<id:number>/restore")
@requires("editor")
def restore(study: Study, number: int) -> Response:
    lab = current_lab()
    with lab.database.read() as connection:
        definition = definition_of(lab, connection, study, number=number)
    save_edit(study, replace_with(definition), Seen(seen_version()))
    return redirect(url_for(".index"))
