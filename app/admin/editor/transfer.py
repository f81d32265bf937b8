"""Copying a study, downloading it, and loading a study file."""

from io import BytesIO

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.file import FileField, FileRequired
from werkzeug import Response
from wtforms import Field, HiddenField

from trialtree.analysis.errors import InputError
from trialtree.app.admin import forms
from trialtree.app.admin.access import as_shown, requires
from trialtree.app.admin.editor.form import save_edit
from trialtree.app.admin.layout import sentence
from trialtree.app.admin.replies import download
from trialtree.app.admin.studies import create_own_study, slug_field, suggest_slug
from trialtree.app.studies.definition import InvalidStudy, define
from trialtree.app.studies.editing import Seen, definition_of, replace_with
from trialtree.app.studies.recruitment import Exit
from trialtree.app.studies.store import Study
from trialtree.app.studies.study_file import StudyFile, read_study_upload, write_study_zip
from trialtree.app.studies.uploads import store_uploads
from trialtree.app.web.context import current_lab

pages = Blueprint("transfer", __name__, url_prefix="/files")
site_pages = Blueprint("load", __name__)

CHECK_CODES = "It has the completion codes of the original: check them under Recruitment."
ENTER_CODES = "The copy has no recruiter and no completion codes: set its own under Recruitment."


def _file_field() -> Field:
    return FileField(
        "Study file",
        [FileRequired("Choose a file.")],
        description="A zip as it is downloaded from a study, or a TOML file.",
        render_kw={"accept": ".zip,.toml"},
    )


class CopyForm(forms.Form):
    name = forms.line_field("Name of the copy")
    slug = slug_field()


class ReplaceForm(forms.Form):
    file = _file_field()
    version = HiddenField(name="version:")


class LoadForm(forms.Form):
    file = _file_field()
    slug = slug_field()


@pages.get("")
@requires("viewer")
def index(study: Study) -> ResponseReturnValue:
    return _page(study)


@pages.get("/download")
@requires("viewer")
def download_study(study: Study) -> Response:
    lab, number = current_lab(), request.args.get("number", study.version.number or 0, int)
    with lab.database.read() as connection:
        definition = definition_of(lab, connection, study, number=number)
        archive = write_study_zip(connection, as_shown(definition))
    return download(BytesIO(archive), f"{study.slug}-v{number}.zip")


@pages.post("/copy")
@requires("editor")
def copy(study: Study) -> ResponseReturnValue:
    form = CopyForm()
    if form.validate():
        with forms.errors_beside(form.name):
            # The original's codes would credit the copy's participants to the wrong study.
            content = study.definition.without_exits().model_dump(mode="json")
            definition = define(content | {"name": form.name.data})
            with forms.errors_beside(form.slug):
                response = _create(form.slug.data, StudyFile(definition, []))
                if definition.recruitment != study.definition.recruitment:
                    flash(ENTER_CODES, "warning")
                return response
    return _page(study, copy_form=form), 400


@pages.post("/replace")
@requires("editor")
def replace(study: Study) -> ResponseReturnValue:
    form = ReplaceForm()
    if form.validate():
        with forms.errors_beside(form.file):
            file, seen = _read(form.file), Seen(request.form.get("version:", 0, int))
            save_edit(study, replace_with(file.definition, file.uploads), seen)
            return redirect(url_for("editor.versions.index"))
    form.version.data = study.version.id
    return _page(study, replace_form=form), 400


@site_pages.route("/load", methods=["GET", "POST"])
@requires("account")
def load() -> ResponseReturnValue:
    form = LoadForm(slug=suggest_slug())
    if form.validate_on_submit():
        with forms.errors_beside(form.file):
            file = _read(form.file)
            try:
                return _create(form.slug.data, file)
            except InvalidStudy:
                raise
            except InputError as error:
                form.slug.errors = [sentence(error)]
    return render_template("admin/editor/load.html", form=form), 400 if form.errors else 200


def _page(study: Study, **sent: forms.Form) -> str:
    name = f"Copy of {study.definition.name}"[:200]
    blank = {
        "copy_form": CopyForm(formdata=None, name=name, slug=suggest_slug()),
        "replace_form": ReplaceForm(formdata=None, version=study.version.id),
    }
    return render_template("admin/editor/files.html", **blank | sent)


def _read(field: Field) -> StudyFile:
    return read_study_upload(field.data.read(), field.data.filename)


def _create(slug: str, file: StudyFile) -> Response:
    with current_lab().database.write() as connection:
        store_uploads(connection, file.uploads)
        create_own_study(connection, slug, file.definition)
    flash("The new study is a draft: nobody can take part until you open it.", "success")
    if file.definition.recruitment.finished != Exit():
        flash(CHECK_CODES, "warning")
    return redirect(url_for("overview.show", slug=slug))
