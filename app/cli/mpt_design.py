"""The `trialtree mpt` commands that plan a study or convert its files, and fit nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from trialtree.app.cli.mpt_options import (
    assignments,
    data_argument,
    model_argument,
    one_or_each,
    split_list,
)
from trialtree.app.cli.output import json_option, print_result, progress_bar, seed_option
from trialtree.app.cli.plot_option import plot_option, save_figure

if TYPE_CHECKING:
    from trialtree.analysis.mpt import Model

values_option = click.option(
    "--values", multiple=True, required=True, metavar="a=0.6,b=0.3", help="The true parameters."
)
trials_option = click.option(
    "--trials",
    multiple=True,
    required=True,
    metavar="N | TREE=N,...",
    help="Observations a participant gives in each tree.",
)


@click.command()
@model_argument
@click.option("--empty", multiple=True, metavar="TREE", help="A tree with no data. Repeatable.")
@seed_option
@json_option
def check(model: Model, empty: Sequence[str], seed: int, as_json: bool) -> None:
    """Check that MODEL is identifiable, and name the parameters that are not."""
    from trialtree.analysis.mpt import check_identifiability

    with progress_bar("Checking") as progress:
        result = check_identifiability(model, empty_trees=empty, seed=seed, progress=progress)
    print_result(result, as_json)


@click.command()
@model_argument
@click.option("--tree", "trees", multiple=True, help="Draw only this tree. Repeatable.")
@plot_option
def draw(model: Model, trees: Sequence[str], plot: Path | None) -> None:
    """Draw the trees of MODEL."""
    if not plot:
        raise click.UsageError("Name the figure's file with --plot.")
    save_figure(lambda: model.plot(trees), plot)


@click.command()
@model_argument
@values_option
@trials_option
@click.option("--participants", default=1, show_default=True, help="Rows to draw.")
@click.option(
    "--sd",
    multiple=True,
    metavar="SD | a=SD,...",
    help="Differences between participants, on the probit scale.",
)
@seed_option
def simulate(
    model: Model,
    values: Sequence[str],
    trials: Sequence[str],
    participants: int,
    sd: Sequence[str],
    seed: int,
) -> None:
    """Print a CSV table of counts drawn from MODEL."""
    from trialtree.analysis import mpt

    varying = [name for name in model.parameters if name not in model.fixed_effects]
    table = mpt.simulate(
        model,
        assignments(values, "--values"),
        one_or_each(assignments(trials, "--trials"), model.trees),
        participants=participants,
        probit_sd=one_or_each(assignments(sd, "--sd"), varying),
        seed=seed,
    )
    click.echo(table.to_csv(index=False, lineterminator="\n"), nl=False)


@click.command()
@model_argument
@click.option("--test", "hypothesis", required=True, metavar="TEXT", help='Such as "a=b".')
@values_option
@trials_option
@click.option("--participants", type=int, help="Find the power of this sample (post hoc).")
@click.option(
    "--power", "target", type=float, help="Find the sample with this power (a priori; default 0.8)."
)
@click.option("--alpha", default=0.05, show_default=True, help="Level of the test.")
@json_option
def power(
    model: Model,
    hypothesis: str,
    values: Sequence[str],
    trials: Sequence[str],
    participants: int | None,
    target: float | None,
    alpha: float,
    as_json: bool,
) -> None:
    """Power, or the sample needed, to reject a restriction."""
    from trialtree.analysis.mpt import a_priori_power, post_hoc_power

    if participants is not None and target is not None:
        raise click.UsageError("Give --participants or --power, not both.")
    truth = assignments(values, "--values")
    design = one_or_each(assignments(trials, "--trials"), model.trees)
    if participants is None:
        wanted = 0.8 if target is None else target
        result = a_priori_power(model, hypothesis, truth, design, power=wanted, alpha=alpha)
    else:
        result = post_hoc_power(
            model, hypothesis, truth, design, participants=participants, alpha=alpha
        )
    print_result(result, as_json)


@click.command()
@model_argument
@click.option("--copies", default="", metavar="A,B,...", help="One copy for each condition.")
@click.option("--shared", default="", metavar="a,b,...", help="Parameters that all copies share.")
def eqn(model: Model, copies: str, shared: str) -> None:
    """Print MODEL as an EQN file, with its restrictions applied."""
    if shared and not copies:
        raise click.UsageError("--shared needs --copies.")
    if copies:
        model = model.replicate(split_list(copies), split_list(shared))
    click.echo(model.to_eqn(), nl=False)


@click.command()
@model_argument
@data_argument
def mdt(model: Model, data_file: Path) -> None:
    """Print DATA as an .mdt file, one data set a row."""
    from trialtree.analysis.mpt import read_counts, to_mdt
    from trialtree.analysis.mpt.data import table_notes

    table = read_counts(data_file, model)
    click.echo(to_mdt(model, table), nl=False)
    for note in table_notes(model, table, ["condition"]) if len(table) else ():
        click.echo(note, err=True)


@click.command()
@click.argument("name", type=click.Choice(["two-source", "crossed-source"]))
def builtin(name: str) -> None:
    """Print a source-memory model as an EQN file, with all its trees and no restriction."""
    from trialtree.analysis.source_memory import Design, unrestricted_model

    click.echo(unrestricted_model(Design(towns=name == "crossed-source")).to_eqn(), nl=False)


COMMANDS = [builtin, check, draw, simulate, power, eqn, mdt]
