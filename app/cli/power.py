"""`trialtree power`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from trialtree.app.cli.lab_option import data_option, open_lab
from trialtree.app.cli.output import json_option, print_result, progress_bar, seed_option
from trialtree.app.cli.plot_option import plot_option, save_figure
from trialtree.app.cli.set_option import list_option, print_parameters, read_changes, set_option

if TYPE_CHECKING:
    from trialtree.app.studies.definition import Definition


@click.command()
@click.argument("source", metavar="SLUG_PRESET_OR_TOML")
@click.option(
    "--effect",
    type=float,
    help="The effect's size, in the unit that --list and the result name; 0 for none.  "
    "[default: what the parameters give]",
)
@set_option
@click.option("--factor", help="Compare the levels of this crossed factor, not all conditions.")
@click.option("--alpha", type=float, help="The significance level.  [default: 0.05]")
@click.option("--power", type=float, help="The power to reach.  [default: 0.8]")
@click.option("--studies", type=int, help="Simulated studies a sample size.  [default: 1000]")
@click.option("--max-participants", type=int, help="The largest sample to try.  [default: 2000]")
@click.option("--participants", type=int, multiple=True, help="Also give this sample's power.")
@list_option
@plot_option
@seed_option
@json_option
@data_option
def power(
    source: str,
    assignments: tuple[str, ...],
    listing: bool,
    plot: Path | None,
    seed: int,
    as_json: bool,
    **options: object,
) -> None:
    """Power against sample size for a study's main test."""
    from trialtree.app.runs.power import study_power

    definition = _definition(source)
    changes = read_changes(definition, assignments)
    if listing and (planning := definition.experiment.planning):
        unit = planning.settings.model_fields["effect"].description
        click.echo(click.wrap_text(f"--effect: {unit}", 100) + "\n")
        print_parameters(definition, changes)
        return
    request = {name: value for name, value in options.items() if value not in (None, ())}
    with progress_bar("Simulating studies") as progress:
        result = study_power(definition, request, changes=changes, seed=seed, progress=progress)
    print_result(result, as_json)
    save_figure(result.plot, plot)


def _definition(source: str) -> Definition:
    """A study in the lab comes before a preset of the same name."""
    from trialtree.app.studies.definition import define, preset_content, presets
    from trialtree.app.studies.store import UnknownStudy, find_study
    from trialtree.app.studies.study_file import read_study_file

    if Path(source).suffix:
        return read_study_file(Path(source)).definition
    lab = open_lab()
    try:
        with lab.database.read() as connection:
            return find_study(lab, connection, source).definition
    except UnknownStudy:
        if source not in presets():
            raise UnknownStudy(f"there is no study or preset named {source!r}") from None
    return define(preset_content(source))
