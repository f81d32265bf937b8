"""Turning a request's filters into an export, for the page and the API alike."""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile
from threading import Semaphore

from flask import abort
from werkzeug import Response
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import ServiceUnavailable

from trialtree.analysis.errors import InputError
from trialtree.app.admin.access import current_account, may
from trialtree.app.admin.replies import download
from trialtree.app.export.apart import export_apart, export_table_apart
from trialtree.app.export.request import STATUSES, ExportRequest
from trialtree.app.storage.scratch import scratch_folder
from trialtree.app.studies.store import Study
from trialtree.app.web.context import current_lab

FILTERS = ("version", "condition", "status", "simulated")
EXPORTS_AT_ONCE = 3  # Each is a process, and holds one of the server's threads while it runs.

_slots = Semaphore(EXPORTS_AT_ONCE)


def read_export_request(study: Study, values: MultiDict[str, str]) -> ExportRequest:
    recruiter_ids = _is_on(values, "recruiter_ids")
    if recruiter_ids and not may("editor"):
        abort(403, "Recruiter ids are for the study's editors and its owner.")
    if not set(values.getlist("status")) <= set(STATUSES):
        raise InputError(f"a status is one of {', '.join(STATUSES)}")
    try:
        versions = tuple(map(int, values.getlist("version")))
    except ValueError:
        raise InputError("a version is a whole number") from None
    return ExportRequest(
        study.slug,
        current_account().name,
        simulated=_is_on(values, "simulated"),
        versions=versions,
        conditions=tuple(values.getlist("condition")),
        statuses=tuple(values.getlist("status")),
        recruiter_ids=recruiter_ids,
    )


def _is_on(values: MultiDict[str, str], name: str) -> bool:
    if (value := values.get(name, "0")) not in ("0", "1"):
        raise InputError(f"the value of {name} is 0 or 1")
    return value == "1"


def send_archive(request: ExportRequest, ending: str) -> Response:
    """The whole export, as `zip` or `xlsx`."""

    def make(scratch: Path) -> Path:
        export_apart(current_lab(), request, archive := scratch / f"export.{ending}")
        return archive

    return _send(make, f"{_stem(request)}.{ending}")


def send_table(request: ExportRequest, name: str) -> Response:
    def make(scratch: Path) -> Path:
        written = export_table_apart(current_lab(), request, name, scratch)
        if isinstance(written, list):
            abort(404, f"There is no table {name!r}; there are {', '.join(written)}.")
        return written

    return _send(make, f"{_stem(request)}-{name}.csv")


def send_mdt(request: ExportRequest) -> Response:
    def make(scratch: Path) -> Path:
        manifest = export_apart(current_lab(), request, scratch / "export")
        found: list[str] = [name for name in manifest["sha256"] if name.endswith(".mdt")]
        if len(found) != 1:
            raise InputError(f"these runs give {len(found)} .mdt files, not one: download the zip")
        return scratch / "export" / found[0]

    return _send(make, f"{_stem(request)}.mdt")


def _stem(request: ExportRequest) -> str:
    parts = (request.slug, request.simulated and "simulated", request.recruiter_ids and "with-ids")
    return "-".join(part for part in parts if part)


def _send(make: Callable[[Path], Path], name: str) -> Response:
    """The export is whole before its first byte is sent, so no download holds the database."""
    if not _slots.acquire(blocking=False):
        raise ServiceUnavailable("Other exports are running. Please try again.", retry_after=10)
    try:
        with scratch_folder() as scratch, make(Path(scratch)).open("rb") as source:
            # This one has no name, so it is gone however the download or the server ends.
            copy = TemporaryFile()  # noqa: SIM115
            shutil.copyfileobj(source, copy)
    finally:
        _slots.release()
    return download(copy, name)
