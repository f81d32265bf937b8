"""`trialtree qods`: the selection-task model."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from trialtree.analysis.errors import InputError
from trialtree.app.cli.designs_option import designs_option, refuse_pooled_designs
from trialtree.app.cli.output import json_option, print_result, progress_bar, seed_option
from trialtree.app.cli.plot_option import plot_option, save_figure

if TYPE_CHECKING:
    import pandas as pd

    from trialtree.analysis.qods import Model


def _options[Command: Callable[..., object]](
    *options: Callable[[Command], Command],
) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def table_options[Command: Callable[..., object]](command: Command) -> Command:
    return _options(
        click.argument("data", type=click.Path(exists=True, path_type=Path)),
        click.option(
            "--where",
            multiple=True,
            metavar="COLUMN=VALUE",
            help="Keep only these rows. Repeat a column to allow several values.",
        ),
    )(command)


def group_options[Command: Callable[..., object]](command: Command) -> Command:
    return _options(
        click.option(
            "--by",
            metavar="COLUMN",
            help="Names the groups, whose rows are summed.  [default: condition, or else each row]",
        ),
        click.option(
            "--within",
            multiple=True,
            metavar="COLUMN",
            help="Compare separately for each value of this column. Repeatable.",
        ),
        designs_option,
    )(command)


def hypothesis_options[Command: Callable[..., object]](command: Command) -> Command:
    return _options(
        click.option("--prior-rule", type=float, help="The rule's prior.  [default: 0.5]"),
        click.option(
            "--prior-opposite", type=float, help="The prior of 'if p then not q'.  [default: 0]"
        ),
        click.option(
            "--dependency", type=float, help="Below 1, the rule allows exceptions.  [default: 1]"
        ),
    )(command)


def model_options[Command: Callable[..., object]](command: Command) -> Command:
    return _options(
        hypothesis_options,
        click.option("--a", type=float, help="Tendency function's intercept.  [default: -2.43]"),
        click.option("--b", type=float, help="Tendency function's slope.  [default: 9.27]"),
    )(command)


def resamples_option[Command: Callable[..., object]](
    default: int, help_text: str
) -> Callable[[Command], Command]:
    return click.option("--resamples", default=default, show_default=True, help=help_text)


level_option = click.option(
    "--level", default=0.95, show_default=True, help="Coverage of the intervals."
)


@click.group()
def qods() -> None:
    """Fit the QODS model to selection-task data.

    DATA is a table with the columns n, p, not_p, q and not_q, or with the 16 patterns 0000 to
    1111 in that card order. Other columns are labels. It can also be an export folder.
    """


@qods.command()
@table_options
@model_options
@click.option("--intervals/--no-intervals", default=True, help="Give profile-likelihood intervals.")
@level_option
@resamples_option(999, "Bootstrap samples of each row that has patterns; 0 for none.")
@seed_option
@plot_option
@json_option
def fit(
    data: Path,
    where: tuple[str, ...],
    intervals: bool,
    level: float,
    resamples: int,
    seed: int,
    plot: Path | None,
    as_json: bool,
    **settings: float | None,
) -> None:
    """Estimate P(p) and P(q) for each row of DATA."""
    from trialtree.analysis.qods import fit

    with progress_bar("Fitting") as progress:
        fits = fit(
            _read(data, where),
            _model(settings),
            intervals=intervals,
            level=level,
            resamples=resamples,
            seed=seed,
            progress=progress,
        )
    print_result(fits, as_json)
    save_figure(fits.plot, plot)


@qods.command()
@table_options
@hypothesis_options
@designs_option
@plot_option
@json_option
def calibrate(
    data: Path, where: tuple[str, ...], plot: Path | None, as_json: bool, **settings: float | None
) -> None:
    """Fit the tendency function to the pooled rows of DATA."""
    from trialtree.analysis.qods import calibrate

    table = _read(data, where)
    refuse_pooled_designs(table, [], "Choose conditions with --where")
    calibration = calibrate(table, _model(settings))
    print_result(calibration, as_json)
    save_figure(calibration.plot, plot)


@qods.command()
@click.argument("prob_p", type=float)
@click.argument("prob_q", type=float)
@model_options
@plot_option
@json_option
def predict(
    prob_p: float, prob_q: float, plot: Path | None, as_json: bool, **settings: float | None
) -> None:
    """Give each card's information and selection tendency."""
    from trialtree.analysis.qods import predict

    prediction = predict(prob_p, prob_q, _model(settings))
    print_result(prediction, as_json)
    save_figure(prediction.plot, plot)


@qods.command()
@table_options
@group_options
@model_options
@level_option
@resamples_option(999, "Permutations, and bootstrap samples for the intervals.")
@seed_option
@json_option
def compare(
    data: Path,
    where: tuple[str, ...],
    by: str | None,
    within: tuple[str, ...],
    level: float,
    resamples: int,
    seed: int,
    as_json: bool,
    **settings: float | None,
) -> None:
    """Test whether groups differ in P(p) and P(q)."""
    from trialtree.analysis.qods import compare_groups

    table, model = _read_groups(data, where, by, within), _model(settings)
    with progress_bar("Permuting") as progress:
        comparison = compare_groups(
            table, by, within, model, level=level, resamples=resamples, seed=seed, progress=progress
        )
    print_result(comparison, as_json)


@qods.command()
@table_options
@group_options
@seed_option
@json_option
def cards(
    data: Path,
    where: tuple[str, ...],
    by: str | None,
    within: tuple[str, ...],
    seed: int,
    as_json: bool,
) -> None:
    """Test whether groups differ in each card's selection rate."""
    from trialtree.analysis.qods import compare_cards

    table = _read_groups(data, where, by, within)
    print_result(compare_cards(table, by, within, seed=seed), as_json)


@qods.command()
@table_options
@resamples_option(9999, "Shuffles for the simulated p.")
@seed_option
@json_option
def independence(
    data: Path, where: tuple[str, ...], resamples: int, seed: int, as_json: bool
) -> None:
    """Test whether the four cards are selected independently."""
    from trialtree.analysis.qods import independence_test

    print_result(independence_test(_read(data, where), resamples=resamples, seed=seed), as_json)


@qods.command()
@click.argument("export", type=click.Path(exists=True, file_okay=False, path_type=Path))
@model_options
@resamples_option(999, "Permutations and bootstrap samples.")
@seed_option
@json_option
def study(export: Path, resamples: int, seed: int, as_json: bool, **settings: float | None) -> None:
    """Run every analysis on the export folder of a selection study."""
    from trialtree.analysis.exports import analysed_trials
    from trialtree.analysis.qods import analyse_study

    trials, model = analysed_trials(export), _model(settings)
    with progress_bar("Analysing") as progress:
        sections = analyse_study(trials, model, resamples=resamples, seed=seed, progress=progress)
    print_result(sections, as_json)


def _model(settings: dict[str, float | None]) -> Model:
    from trialtree.analysis.qods import Model

    return Model(**{name: value for name, value in settings.items() if value is not None})


def _read_groups(
    data: Path, where: tuple[str, ...], by: str | None, within: tuple[str, ...]
) -> pd.DataFrame:
    table = _read(data, where, by, *within)
    refuse_pooled_designs(table, [by or "condition", *within], "Add --within condition")
    return table


def _read(data: Path, where: tuple[str, ...], *labels: str | None) -> pd.DataFrame:
    from trialtree.analysis.exports import read_export_table
    from trialtree.analysis.files import read_table
    from trialtree.analysis.files.checks import locate, require_columns, require_distinct_labels
    from trialtree.analysis.files.messages import listed
    from trialtree.analysis.qods import QODS_COLUMNS

    allowed: dict[str, list[str]] = {}
    for condition in where:
        column, equals, value = condition.partition("=")
        if not equals:
            raise click.BadParameter(f"{condition!r} is not COLUMN=VALUE.", param_hint="--where")
        allowed.setdefault(column.strip(), []).append(value.strip())
    if data.is_dir():
        table = read_export_table(data, "qods")
    else:
        texts = ["condition", *allowed, *filter(None, labels)]
        table = read_table(data, literal_columns=texts, expected=QODS_COLUMNS)
        require_distinct_labels(table, texts)
    require_columns(table, allowed)
    for column, values in allowed.items():
        cells = table[column].astype(object).fillna("").astype(str)
        if absent := [value for value in values if not (cells == value).any()]:
            raise InputError(
                f"{locate(table, column=column)}: no row left has {listed(absent)}. "
                f"The values are {listed(cells.unique())}."
            )
        table = table[cells.isin(values)]
    return table
