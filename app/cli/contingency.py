"""`trialtree contingency`: models of contingency judgements."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from trialtree.app.cli.designs_option import designs_option, refuse_pooled_designs
from trialtree.app.cli.output import json_option, print_result, progress_bar, seed_option
from trialtree.app.cli.plot_option import plot_option, save_figure

if TYPE_CHECKING:
    import pandas as pd

    from trialtree.analysis.contingency import Posterior
    from trialtree.analysis.contingency.succession import Estimator

# The options of `predict` that each model takes.
_MODEL_OPTIONS = {
    "marginal": {"alpha", "bounds", "samples", "plot"},
    "succession": {"alpha", "estimator", "forgetting"},
    "carnap": {"alpha", "strength", "prior_mean", "estimator", "forgetting"},
}


def _numbers(context: click.Context, option: click.Parameter, text: str) -> list[float]:
    parts = text.split(",")
    try:
        if len(parts) in (1, 4):
            return [float(part) for part in parts]
    except ValueError:
        pass
    raise click.BadParameter(f"{text!r} is not one number, or four with commas between them.")


alpha_option = click.option(
    "--alpha",
    default="1",
    show_default=True,
    callback=_numbers,
    metavar="A",
    help="The prior's pseudocount in each cell. The marginal model also takes four: 3,1,3,1.",
)
range_option = click.option(
    "--range",
    "bounds",
    type=(float, float),
    metavar="LOW HIGH",
    help="Also give the chance that each group's probability lies in this range.",
)
samples_option = click.option(
    "--samples", type=int, metavar="N", help="Print N posterior draws as CSV instead."
)
data_argument = click.argument("data", type=click.Path(exists=True, path_type=Path))


@click.group()
def contingency() -> None:
    """Predict and fit judgements of a two-by-two contingency.

    A table is K00 K01 K10 K11: group A with + and -, then group B with + and -. DATA has those
    four columns and the estimates p_a and p_b, or is the export folder of a share-trading or
    source-memory study.
    """


# So that a negative count is refused as a count, and not as an unknown option.
@contingency.command(context_settings={"ignore_unknown_options": True})
@click.argument("table", nargs=4, type=float, metavar="K00 K01 K10 K11")
@click.option(
    "--model", type=click.Choice(list(_MODEL_OPTIONS)), default="marginal", show_default=True
)
@alpha_option
@click.option("--lambda", "strength", type=float, help="Carnap's prior strength.  [default: 2 A]")
@click.option("--prior-mean", default=0.5, show_default=True, help="Carnap's pi.")
@click.option(
    "--estimator",
    type=click.Choice(["mean", "median", "mode"]),
    default="mean",
    show_default=True,
    help="The rules' summary of the posterior.",
)
@click.option("--forgetting", default=0.0, help="The rules' chance of losing each observation.")
@range_option
@samples_option
@seed_option
@plot_option
@json_option
def predict(
    table: tuple[float, ...],
    model: str,
    alpha: list[float],
    strength: float | None,
    prior_mean: float,
    estimator: Estimator,
    forgetting: float,
    bounds: tuple[float, float] | None,
    samples: int | None,
    seed: int,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Give a model's P(+ | A) and P(+ | B) for one table."""
    context = click.get_current_context()
    given = {
        str(option.name): option.opts[0]
        for option in context.command.params
        if context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
    }
    for name in sorted(set().union(*_MODEL_OPTIONS.values()) - _MODEL_OPTIONS[model]):
        if name in given:
            raise click.UsageError(f"{given[name]} does not apply to --model {model}.")
    if model == "succession" and alpha != [1]:
        raise click.UsageError("The Rule of Succession has alpha = 1. Use --model carnap.")
    if model == "carnap" and (len(alpha) > 1 or {"alpha", "strength"} <= given.keys()):
        raise click.UsageError("Carnap's rule takes one --alpha or one --lambda (twice alpha).")

    from trialtree.analysis.contingency import carnap, marginal_model

    if model == "marginal":
        _show(marginal_model(table, alpha), bounds, samples, seed, plot, as_json)
    else:
        strength = 2 * alpha[0] if strength is None else strength
        estimates = carnap(table, strength, prior_mean, estimator=estimator, forgetting=forgetting)
        print_result(estimates, as_json)


@contingency.command()
@click.argument("count", type=click.IntRange(0))
@click.argument("total", type=click.IntRange(0, 2**53))
@click.option(
    "--cell",
    "name",
    type=click.Choice(["k00", "k01", "k10", "k11"]),
    default="k00",
    show_default=True,
    help="The cell that was counted.",
)
@alpha_option
@range_option
@samples_option
@seed_option
@plot_option
@json_option
def cell(
    count: int,
    total: int,
    name: str,
    alpha: list[float],
    bounds: tuple[float, float] | None,
    samples: int | None,
    seed: int,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Give the marginal model's belief from one cell's COUNT of TOTAL."""
    from trialtree.analysis.contingency import single_cell_model

    _show(single_cell_model(count, total, alpha, cell=name), bounds, samples, seed, plot, as_json)


@contingency.command()
@data_argument
@json_option
def describe(data: Path, as_json: bool) -> None:
    """Give phi, delta-p and the heuristic's sign for each table in DATA."""
    from trialtree.analysis.contingency import describe

    print_result(describe(_read(data)), as_json)


@contingency.command()
@data_argument
@click.option(
    "--by",
    multiple=True,
    metavar="COLUMN",
    help="Fit one strength for each value. Repeatable.  "
    "[default: condition and context if there is a run_id, or else each row]",
)
@click.option(
    "--constrained", is_flag=True, help="Require the observed effect and miss, where possible."
)
@designs_option
@plot_option
@json_option
def fit(
    data: Path, by: tuple[str, ...], constrained: bool, plot: Path | None, as_json: bool
) -> None:
    """Fit the three models to the estimates in DATA, and compare them."""
    from trialtree.analysis.contingency import fit

    table = _read(data, *by)
    refuse_pooled_designs(table, by or ["condition"], "Add --by condition")
    with progress_bar("Fitting") as progress:
        fits = fit(table, by or None, constrained=constrained, progress=progress)
    print_result(fits, as_json)
    save_figure(fits.plot, plot)


@contingency.command()
@data_argument
@click.option(
    "--within",
    multiple=True,
    metavar="COLUMN",
    help="Give each value its own intercept. Repeatable.  [default: condition and context]",
)
@designs_option
@json_option
def regress(data: Path, within: tuple[str, ...], as_json: bool) -> None:
    """Regress the minority's estimate on the majority's."""
    from trialtree.analysis.contingency import dependency_regression

    table = _read(data, *within)
    refuse_pooled_designs(table, within or ["condition"], "Add --within condition")
    print_result(dependency_regression(table, within or None), as_json)


def _show(
    posterior: Posterior,
    bounds: tuple[float, float] | None,
    samples: int | None,
    seed: int,
    plot: Path | None,
    as_json: bool,
) -> None:
    if samples is None:
        print_result(posterior.with_range(*bounds) if bounds else posterior, as_json)
    elif bounds or as_json:
        raise click.UsageError("--samples prints CSV, so it cannot go with --range or --json.")
    else:
        draws = posterior.sample(samples, seed=seed)
        click.echo(draws.to_csv(index=False, lineterminator="\n"), nl=False)
    save_figure(lambda: posterior.plot(seed=seed), plot)


def _read(data: Path, *labels: str) -> pd.DataFrame:
    from trialtree.analysis.contingency import JUDGEMENT_COLUMNS, judgement_table
    from trialtree.analysis.exports import analysed_trials
    from trialtree.analysis.files import read_table
    from trialtree.analysis.files.checks import require_distinct_labels

    if data.is_dir():
        return judgement_table(analysed_trials(data))
    texts = [*JUDGEMENT_COLUMNS[:3], *labels]
    table = read_table(data, literal_columns=texts, expected=JUDGEMENT_COLUMNS)
    require_distinct_labels(table, texts)
    return table
