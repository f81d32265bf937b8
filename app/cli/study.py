"""`trialtree presets` and `trialtree study`."""

from pathlib import Path
from typing import BinaryIO

import click

from trialtree.app.cli.lab_option import data_option, open_lab


@click.command()
@data_option
def presets() -> None:
    """List the ready-made designs."""
    from trialtree.experiments.paradigm import paradigms

    for name, paradigm in paradigms().items():
        click.echo(f"{paradigm.title} (paradigm {name})")
        for preset_name, preset in paradigm.presets.items():
            click.echo(f"  {preset_name:<26}{preset.description}")


@click.group()
@data_option
def study() -> None:
    """Create, change and inspect studies."""


@study.command()
@click.argument("source", metavar="PRESET_OR_FILE")
@click.option("--slug", required=True, help="The end of the study's address, /s/SLUG.")
@click.option("--open", "is_open", is_flag=True, help="Let participants in at once.")
@data_option
def new(source: str, slug: str, is_open: bool) -> None:
    """Create a study from a preset, or from a study file (TOML or zip)."""
    from trialtree.app.storage.audit import COMMAND_LINE
    from trialtree.app.studies.definition import define, preset_content, presets
    from trialtree.app.studies.store import create_study, set_status
    from trialtree.app.studies.study_file import StudyFile, read_study_file
    from trialtree.app.studies.uploads import store_uploads

    if source not in presets() and (Path(source).suffix or Path(source).is_file()):
        file = read_study_file(Path(source))
    else:
        file = StudyFile(define(preset_content(source)), [])
    with open_lab().database.write() as connection:
        store_uploads(connection, file.uploads)
        study_id = create_study(connection, slug, file.definition, COMMAND_LINE)
        if is_open:
            set_status(connection, study_id, "open", COMMAND_LINE)
    click.echo(f"Created {slug} ({'open' if is_open else 'draft'}) at /s/{slug}")


@study.command()
@click.argument("slug")
@click.option(
    "--zip",
    "archive",
    type=click.File("wb", lazy=True),
    help="Write a zip that also holds the study's pictures and catalogues.",
)
@data_option
def dump(slug: str, archive: BinaryIO | None) -> None:
    """Print a study as TOML that `study new` accepts."""
    from trialtree.app.studies.material import upload_names
    from trialtree.app.studies.store import find_study
    from trialtree.app.studies.study_file import write_study_file, write_study_zip

    lab = open_lab()
    with lab.database.read() as connection:
        definition = find_study(lab, connection, slug).definition
        if archive is not None:
            archive.write(write_study_zip(connection, definition))
            return
    # As bytes, because TOML is UTF-8 whatever the console's encoding.
    click.echo(write_study_file(definition).encode(), nl=False)
    if upload_names(definition):
        click.echo("This study has uploads. To take it to another lab, use --zip.", err=True)


@study.command()
@click.argument("slug")
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path))
@data_option
def edit(slug: str, path: Path) -> None:
    """Replace all of a study's settings with a study file's, and say what changed."""
    from trialtree.app.storage.audit import COMMAND_LINE
    from trialtree.app.studies.differences import changes
    from trialtree.app.studies.editing import Seen, replace_with, revise
    from trialtree.app.studies.store import find_study
    from trialtree.app.studies.study_file import read_study_file

    file, lab = read_study_file(path), open_lab()
    with lab.database.read() as connection:
        before = find_study(lab, connection, slug)
    replacement = replace_with(file.definition, file.uploads)
    after = revise(lab, slug, replacement, COMMAND_LINE, Seen(before.version.id))
    if after is None:
        click.echo("Nothing changed.")
        return
    for change in changes(before.definition, after.definition):
        click.echo(str(change))
    click.echo(f"Saved {slug} as version {after.version.number}")


@study.command()
@click.argument("slug")
@click.argument("wanted", metavar="STATUS", type=click.Choice(["open", "paused", "closed"]))
@data_option
def status(slug: str, wanted: str) -> None:
    """Open, pause or close a study: STATUS is open, paused or closed."""
    from trialtree.app.storage.audit import COMMAND_LINE
    from trialtree.app.studies.status import change_status

    change_status(open_lab(), slug, wanted, COMMAND_LINE)
    click.echo(f"{slug} is {wanted}")


@study.command("list")
@data_option
def list_studies() -> None:
    """List the studies, with their status, version and number of real runs."""
    from sqlalchemy import select

    from trialtree.app.storage.schema import studies
    from trialtree.app.studies.condition_edits import participants_by_condition
    from trialtree.app.studies.store import find_study

    lab, rows = open_lab(), [["slug", "status", "version", "runs", "paradigm", "name"]]
    with lab.database.read() as connection:
        for slug in connection.scalars(select(studies.c.slug).order_by(studies.c.id)).all():
            one = find_study(lab, connection, slug)
            runs = participants_by_condition(connection, one.id).total()
            cells = (one.status, one.version.number, runs, one.definition.paradigm)
            rows.append([slug, *map(str, cells), " ".join(one.definition.name.split())])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths, strict=True)).rstrip())
