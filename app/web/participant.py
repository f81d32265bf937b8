"""The routes that participants use (docs/protocol.md). They set no cookie."""

import logging
import re
from wsgiref.types import WSGIEnvironment

import orjson
from flask import Blueprint, Response, abort, render_template, request, url_for
from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import RequestEntityTooLarge

from trialtree.app.runs import enrolment, erasure, resuming
from trialtree.app.runs.assignment import Places
from trialtree.app.runs.messages import Arrival, Message, Refusal, Save
from trialtree.app.runs.new_run import hash_token
from trialtree.app.runs.saving import SaveRequest
from trialtree.app.runs.views import frame
from trialtree.app.runs.writer import not_saved
from trialtree.app.storage.schema import uploads
from trialtree.app.storage.throttle import network_of
from trialtree.app.studies.store import UnknownStudy, find_study
from trialtree.app.web.assets import FOR_EVER, media_type, static_url, task_folder
from trialtree.app.web.context import current_lab, services
from trialtree.experiments.plan import Json
from trialtree.experiments.settings import UPLOAD_NAME

MAX_REQUEST_BYTES = 1_000_000
TOKEN = re.compile(r"[0-9a-f]{32}")

log = logging.getLogger(__name__)
pages = Blueprint("participant", __name__)
api = Blueprint("run", __name__)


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
            "enrol": url_for("run.enrol", slug=slug),
            **{name: url_for(f"run.{name}") for name in ("resume", "save", "withdraw")},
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


@api.post("/s/<slug>/enrol")
def enrol(slug: str) -> Response:
    address = network_of(request.remote_addr or "")
    try:
        return _reply(enrolment.enrol(current_lab(), slug, _token(), _body(Arrival), address))
    except UnknownStudy:
        raise Refusal("bad_link", "There is no study at this address.") from None


@api.post("/run/resume")
def resume() -> Response:
    return _reply(resuming.resume(current_lab(), _token()))


@api.post("/run/save")
def save() -> Response:
    return _reply(services().writer.save(SaveRequest(hash_token(_token()), _body(Save))))


@api.post("/run/withdraw")
def withdraw() -> Response:
    return _reply(erasure.withdraw(current_lab(), _token()))


@api.errorhandler(Refusal)
def _refuse(refusal: Refusal) -> Response:
    return _reply({"error": refusal.error, "message": str(refusal)}, refusal.status)


@api.errorhandler(SQLAlchemyError)
def _database_failed(error: SQLAlchemyError) -> Response:
    log.error("The database failed; the browser will retry: %s", error)
    return _refuse(not_saved())


def _token() -> str:
    token = request.headers.get("X-Run-Token", "")
    if not TOKEN.fullmatch(token):
        raise Refusal("bad_request", "The header X-Run-Token must hold 32 hex digits.")
    return token


def _body[M: Message](model: type[M]) -> M:
    # One more, because Werkzeug silently cuts a body of unstated length at the limit.
    request.max_content_length = MAX_REQUEST_BYTES + 1
    try:
        if len(body := request.get_data(cache=False)) > MAX_REQUEST_BYTES:
            raise RequestEntityTooLarge
        return model.model_validate_json(body)
    except RequestEntityTooLarge:
        raise Refusal("too_large", f"A request may have {MAX_REQUEST_BYTES:,} bytes.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "The body"
        raise Refusal("bad_request", f"{place}: {fault['msg']}") from None


class _InOnePiece(Response):
    def get_app_iter(self, environ: WSGIEnvironment) -> list[bytes]:
        """granian sends a list at once, and anything else by turns with another thread."""
        return list(super().get_app_iter(environ))


def _reply(content: Json, status: int = 200) -> Response:
    body = orjson.dumps({"trialtree": True, **content})
    return _InOnePiece(body, status, content_type="application/json")
