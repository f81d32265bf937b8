"""The requests of a run (docs/protocol.md). They set no cookie.

They are answered in front of Flask, whose work for each request would nearly double a save's cost.
"""

import logging
import re
from collections.abc import Callable, Iterable
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import orjson
from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import (
    ClientDisconnected,
    HTTPException,
    MethodNotAllowed,
    RequestEntityTooLarge,
)
from werkzeug.wsgi import get_content_length, get_input_stream

from trialtree.app.runs import enrolment, erasure, resuming
from trialtree.app.runs.messages import Arrival, Message, Refusal, Save
from trialtree.app.runs.new_run import hash_token
from trialtree.app.runs.saving import SaveRequest
from trialtree.app.runs.writer import not_saved
from trialtree.app.storage.throttle import network_of
from trialtree.app.studies.store import UnknownStudy
from trialtree.app.web.context import Services
from trialtree.app.web.headers import DEFAULT_HEADERS
from trialtree.experiments.plan import Json

MAX_REQUEST_BYTES = 1_000_000
TOKEN = re.compile(r"[0-9a-f]{32}")
_PATH = re.compile(r"/run/(?P<action>resume|save|withdraw)|/s/(?P<slug>[^/]+)/enrol")
_HEADERS = [("Content-Type", "application/json"), *DEFAULT_HEADERS.items()]

log = logging.getLogger(__name__)


def run_urls(root: str, slug: str) -> dict[str, str]:
    actions = {action: f"{root}/run/{action}" for action in ("resume", "save", "withdraw")}
    return {"enrol": f"{root}/s/{slug}/enrol", **actions}


def with_run_api(pages: WSGIApplication, services: Callable[[], Services]) -> WSGIApplication:
    def respond(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if not (path := _PATH.fullmatch(environ.get("PATH_INFO", ""))):
            return pages(environ, start)
        try:
            status, content = HTTPStatus.OK, _answer(services(), path, environ)
        except Refusal as refusal:
            status = HTTPStatus(refusal.status)
            content = {"error": refusal.error, "message": str(refusal)}
        except HTTPException as error:
            # Not marked as ours, so a browser whose request was cut short sends it again.
            return error(environ, start)
        body = orjson.dumps({"trialtree": True, **content})
        start(f"{status} {status.phrase}", [*_HEADERS, ("Content-Length", str(len(body)))])
        return [body]

    return respond


def _answer(services: Services, path: re.Match[str], environ: WSGIEnvironment) -> Json:
    if environ["REQUEST_METHOD"] != "POST":
        raise MethodNotAllowed(["POST"])
    if not TOKEN.fullmatch(token := environ.get("HTTP_X_RUN_TOKEN", "")):
        raise Refusal("bad_request", "The header X-Run-Token must hold 32 hex digits.")
    try:
        match path["action"]:
            case "save":
                return services.writer.save(SaveRequest(hash_token(token), _body(environ, Save)))
            case "resume":
                return resuming.resume(services.lab, token)
            case "withdraw":
                return erasure.withdraw(services.lab, token)
            case _:
                arrival, address = _body(environ, Arrival), environ.get("REMOTE_ADDR") or ""
                return enrolment.enrol(
                    services.lab, path["slug"], token, arrival, network_of(address)
                )
    except UnknownStudy:
        raise Refusal("bad_link", "There is no study at this address.") from None
    except SQLAlchemyError as error:
        log.error("The database failed; the browser will retry: %s", error)
        raise not_saved() from None


def _body[M: Message](environ: WSGIEnvironment, model: type[M]) -> M:
    try:
        # One more, because Werkzeug silently cuts a body of unstated length at the limit.
        body = get_input_stream(environ, max_content_length=MAX_REQUEST_BYTES + 1).read()
        if len(body) > MAX_REQUEST_BYTES:
            raise RequestEntityTooLarge
        if len(body) < (get_content_length(environ) or 0):
            raise ClientDisconnected
        return model.model_validate_json(body)
    except RequestEntityTooLarge:
        raise Refusal("too_large", f"A request may have {MAX_REQUEST_BYTES:,} bytes.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        if "HTTP_TRANSFER_ENCODING" in environ and fault["msg"].startswith("Invalid JSON: EOF"):
            raise ClientDisconnected from None  # Chunks that stop early look like a whole body.
        place = ".".join(map(str, fault["loc"])) or "The body"
        raise Refusal("bad_request", f"{place}: {fault['msg']}") from None
