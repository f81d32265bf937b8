"""`trialtree report`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from trialtree.analysis.errors import InputError
from trialtree.analysis.exports import MANIFEST, read_manifest
from trialtree.analysis.report.options import EFFORTS, Effort, ReportOptions
from trialtree.app.cli.lab_option import data_option, open_lab
from trialtree.app.cli.output import progress_bar, seed_option


@click.command()
@click.argument("source", metavar="SLUG_OR_EXPORT_DIR")
@click.option(
    "--out",
    "target",
    metavar="FILE.html",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The file to write.",
)
@click.option("--simulated", is_flag=True, help="The simulated runs instead of the real ones.")
@click.option(
    "--hierarchical",
    type=click.Choice(EFFORTS),
    default="full",
    show_default=True,
    help="Sample hierarchical models until they converge, briefly, or not at all.",
)
@click.option("--validation", is_flag=True, help="Add the validation analysis; takes minutes.")
@seed_option
@data_option
def report(
    source: str, target: Path, simulated: bool, hierarchical: Effort, validation: bool, seed: int
) -> None:
    """Write a study's results as one HTML file.

    The source is a study's slug, or a folder that `trialtree export` wrote.
    """
    from trialtree.experiments.report import render_report

    options = ReportOptions(seed, hierarchical, validation)
    if target.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{target}: the report is a web page, so its name must end in .html")
    folder = _export_folder(source, simulated)
    try:
        # Made first, so that a place that cannot be written costs no waiting.
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".unfinished-report-", dir=target.parent) as scratch:
            with progress_bar("Analysing") as progress:
                page = render_report(folder, options, progress=progress)
            Path(scratch, target.name).write_bytes(page.encode())
            Path(scratch, target.name).replace(target)
    except OSError as error:
        raise InputError(f"{target}: cannot write the report: {error.strerror or error}") from error
    manifest = read_manifest(folder)
    click.echo("\n".join([f"Wrote {target}.", *manifest["notes"]]))
    if not (manifest["runs"]["all"] or manifest["simulated"]):
        click.echo("For a report on simulated runs, add --simulated.")


def _export_folder(source: str, simulated: bool) -> Path:
    """A slug's runs are exported to a folder that lasts until the command ends."""
    folder = Path(source)
    if (folder / MANIFEST).is_file() or folder.name != source or folder.suffix:
        if folder.is_file():
            raise InputError(f"{source} is a file: name an export's folder, unzipped, or a slug")
        if not read_manifest(folder)["simulated"] and simulated:
            raise InputError(f"{source} holds real runs: leave out --simulated, or export again")
        return folder

    from trialtree.app.export.delivery import export_study
    from trialtree.app.export.request import ExportRequest
    from trialtree.app.storage.audit import COMMAND_LINE
    from trialtree.app.storage.scratch import scratch_folder

    folder = Path(click.get_current_context().with_resource(scratch_folder()), "export")
    export_study(open_lab(), ExportRequest(source, COMMAND_LINE, simulated), folder)
    return folder
