"""A study as a TOML file, alone or in a zip with its pictures and catalogues."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import tomli_w
from sqlalchemy import Connection

from trialtree.analysis.errors import InputError
from trialtree.analysis.files import read_text
from trialtree.app.studies.declarations import Setting, set_at
from trialtree.app.studies.definition import Definition, InvalidStudy, Problem, define
from trialtree.app.studies.material import pictures_in, settings_in, upload_names
from trialtree.app.studies.study_folder import StudyFolder, open_bytes, open_path, write_zip
from trialtree.app.studies.table_files import read_items
from trialtree.app.studies.uploads import Upload, catalogue_upload, picture_upload, stored_uploads


@dataclass(frozen=True)
class StudyFile:
    definition: Definition
    uploads: list[Upload]
    """To be stored in the transaction that stores the definition, before it."""


def read_study_file(path: Path) -> StudyFile:
    return _read(open_path(path), str(path))


def read_study_upload(content: bytes, name: str) -> StudyFile:
    return _read(open_bytes(content, name), name)


def write_study_file(definition: Definition) -> str:
    return tomli_w.dumps(definition.model_dump(mode="json"), multiline_strings=True)


def write_public_study_file(definition: Definition) -> str:
    """Without the codes and addresses with which a reader could claim pay or credit."""
    return (
        f"# Recruitment as it ran: {definition.recruitment.recruiter.title}. "
        "Any recruiter, completion codes and addresses are left out below.\n"
    ) + write_study_file(definition.without_exits())


def write_study_zip(connection: Connection, definition: Definition) -> bytes:
    files = {u.name: u.content for u in stored_uploads(connection, upload_names(definition))}
    return write_zip({"study.toml": write_study_file(definition).encode(), **files})


def _read(folder: StudyFolder, name: str) -> StudyFile:
    text, files = read_text(folder.toml, name=name), _NamedFiles(folder)
    try:
        content = tomllib.loads(text)
        for place, setting, value in list(settings_in(content)):
            if isinstance(value, str) and value:
                try:
                    set_at(content, place, files.resolve(setting, value))
                except InputError as error:
                    raise InvalidStudy(Problem(place, str(error))) from error
        return StudyFile(define(content), list(files.uploads.values()))
    except (ValueError, InvalidStudy) as error:
        raise InputError(f"{name}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{name}: its lists or tables are nested too deeply") from error


class _NamedFiles:
    """Puts a table's rows in place of its name, and an upload's name in place of a file's."""

    def __init__(self, folder: StudyFolder) -> None:
        self._folder = folder
        self.uploads: dict[tuple[object, str], Upload] = {}

    def resolve(self, setting: Setting, value: str) -> Any:
        if setting.takes_table_file:
            if (content := self._folder.read(value)) is None:
                raise InputError(f"there is no file {value!r} beside the study file")
            return read_items(setting, content, value)
        if setting.kind == "picture":
            return self._upload(value, picture_upload)
        if setting.kind == "catalogue":
            return self._upload(value, catalogue_upload)
        for name in pictures_in(value) if setting.kind == "markdown" else ():
            upload = self._upload(name, picture_upload)
            if upload != name:
                spelt = "|".join(map(re.escape, (name, quote(name))))
                value = re.sub(rf"(\][(:]\s*<?)(?:{spelt})(?![^\s)>])", rf"\g<1>{upload}", value)
        return value

    def _upload(self, name: str, check: Callable[[bytes, str], Upload]) -> str:
        """A name with no file stays: it may be a shipped picture, or an earlier upload."""
        if (check, name) not in self.uploads:
            if (content := self._folder.read(name)) is None:
                return name
            self.uploads[check, name] = check(content, name)
        return self.uploads[check, name].name
