"""Puts an export where it was asked for: whole, or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from trialtree.analysis.errors import InputError
from trialtree.analysis.exports import MANIFEST, checksum, read_manifest
from trialtree.app.export.folder import write_folder, write_table
from trialtree.app.export.request import ExportRequest
from trialtree.app.export.zipping import write_zip
from trialtree.app.lab import Lab
from trialtree.app.storage.audit import audit
from trialtree.app.studies.store import find_study
from trialtree.experiments.plan import Json


def export_study(lab: Lab, request: ExportRequest, target: Path) -> Json:
    """Writes a .zip, an .xlsx or else a folder, by the target's ending. Returns the manifest."""
    study_id = _study_id(lab, request)
    packer = {".zip": _write_zip, ".xlsx": _write_xlsx}.get(target.suffix.lower())
    with _writing(target):
        _check_target(target, request, is_file=packer is not None)
        target.parent.mkdir(parents=True, exist_ok=True)
        beside = target if target.is_dir() else target.parent
        with TemporaryDirectory(prefix=".unfinished-export-", dir=beside) as scratch:
            folder = Path(scratch, "export")
            folder.mkdir()
            manifest = write_folder(lab, request, folder)
            if packer:
                packer(folder, manifest, Path(scratch, "packed"))
                Path(scratch, "packed").replace(target)
            else:
                _move_in(folder, target)
    _record(lab, request, study_id)
    return manifest


def export_table(lab: Lab, request: ExportRequest, name: str, folder: Path) -> Path | list[str]:
    """As `folder.write_table`. The caller removes the folder."""
    study_id = _study_id(lab, request)
    with _writing(folder):
        written = write_table(lab, request, name, folder)
    if isinstance(written, Path):
        _record(lab, request, study_id)
    return written


def _study_id(lab: Lab, request: ExportRequest) -> int:
    with lab.database.read() as connection:
        return find_study(lab, connection, request.slug).id


@contextmanager
def _writing(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{target}: cannot write the export: {error.strerror or error}") from error


def _record(lab: Lab, request: ExportRequest, study_id: int) -> None:
    with lab.database.write() as connection:
        audit(connection, request.actor, study_id, "exported", request.describe())


def _check_target(target: Path, request: ExportRequest, is_file: bool) -> None:
    """Only an untouched export of the same runs is replaced, so that nobody's work is."""
    if not target.exists():
        return
    if is_file or not target.is_dir():
        raise InputError(f"{target} exists already: remove it, or choose another name")
    found = {path.relative_to(target).as_posix() for path in target.rglob("*") if path.is_file()}
    if not found:
        return
    if MANIFEST not in found:
        raise InputError(f"{target} is not empty: choose a new folder")
    manifest = read_manifest(target)
    if (manifest["slug"], manifest["simulated"]) != (request.slug, request.simulated):
        kind = "simulated" if manifest["simulated"] else "real"
        raise InputError(
            f"{target} holds the {kind} runs of {manifest['slug']}: choose a new folder"
        )
    for name in sorted(found - {MANIFEST}):
        if manifest["sha256"].get(name) != checksum(target / name):
            raise InputError(f"{target / name} is not as it was exported: choose a new folder")


def _move_in(folder: Path, target: Path) -> None:
    """The target itself stays, since it may be someone's working directory."""
    target.mkdir(exist_ok=True)
    (target / MANIFEST).unlink(missing_ok=True)
    for path in sorted(folder.iterdir(), key=lambda path: path.name == MANIFEST):
        if (target / path.name).is_dir():
            shutil.rmtree(target / path.name)
        path.replace(target / path.name)


def _write_zip(folder: Path, manifest: Json, path: Path) -> None:
    write_zip(folder, [*manifest["sha256"], MANIFEST], path)


def _write_xlsx(folder: Path, manifest: Json, path: Path) -> None:
    from trialtree.app.export.workbook import write_workbook

    write_workbook(folder, manifest, path)
