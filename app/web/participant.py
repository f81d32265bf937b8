"""The page and the pictures that participants load (docs/protocol.md). No cookie is set."""

from flask import Blueprint, Response, abort, render_template, request
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from trialtree.app.runs import enrolment
from trialtree.app.runs.assignment import Places
from trialtree.app.runs.views import frame
from trialtree.app.storage.schema import uploads
from trialtree.app.studies.store import UnknownStudy, find_study
from trialtree.app.web.assets import FOR_EVER, media_type, static_url, task_folder
from trialtree.app.web.context import current_lab
from trialtree.app.web.run_api import run_urls
from trialtree.experiments.settings import UPLOAD_NAME

pages = Blueprint("participant", __name__)


@pages.get("/s/<slug>")
def entry(slug: str) -> str:
    lab = current_lab()
    with lab.database.read() as connection:
        try:
            study = find_study(lab, connection, slug)
        except UnknownStudy:
            abort(404, "There is no study at this address. Please check your link.")
        places = Places(connection, study, "real")
    reason = enrolment.reason_to_refuse_anyone(study, request.args, places)
    settings = study.definition.base_settings
    texts = study.version.texts(settings)
    boot = {
        "slug": slug,
        "urls": {
            **run_urls(request.script_root, slug),
            "task": static_url(task_folder(study.definition.paradigm)),
            "files": f"{request.script_root}/files/",
        },
        "frame": frame(settings, texts),
        "welcome": texts.html(settings.welcome),
        "identity": study.definition.recruitment.recruiter.id_parameter,
        "refusal": reason and str(enrolment.refusal(study, reason)),
    }
    return render_template("participant.html", boot=boot)


@pages.get("/files/<name>")
def uploaded_picture(name: str) -> Response:
    """Public, like the study itself; the name is a hash that only its users know."""
    if not UPLOAD_NAME.fullmatch(name) or not media_type(name).startswith("image/"):
        abort(404)
    with current_lab().database.read() as connection:
        content = connection.scalar(select(uploads.c.content).filter_by(name=name))
    if content is None:
        abort(404)
    headers = {
        "Cache-Control": FOR_EVER,
        # An SVG that is opened by itself must not run its scripts.
        "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
    }
    return Response(content, mimetype=media_type(name), headers=headers)


@pages.get("/healthz")
def health() -> Response:
    try:
        with current_lab().database.read() as connection:
            connection.execute(select(uploads.c.name).limit(1)).all()
    except SQLAlchemyError:
        return Response("The database does not answer.\n", 503, mimetype="text/plain")
    return Response("ok\n", mimetype="text/plain")
