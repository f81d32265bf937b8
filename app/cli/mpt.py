"""`trialtree mpt`: fitting and comparing multinomial processing trees."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from trialtree.app.cli import mpt_design
from trialtree.app.cli.designs_option import designs_option
from trialtree.app.cli.mpt_hierarchical import hierarchical, validate
from trialtree.app.cli.mpt_options import (
    categories_option,
    counts_to_analyse,
    data_argument,
    model_and_data,
    restrict_option,
    split_list,
)
from trialtree.app.cli.output import (
    EXISTING_FILE,
    json_option,
    print_result,
    progress_bar,
    seed_option,
)
from trialtree.app.cli.plot_option import plot_option, save_figure

if TYPE_CHECKING:
    import pandas as pd

    from trialtree.analysis.mpt import Fits, Model
    from trialtree.analysis.mpt.resampling import Kind

by_option = click.option("--by", metavar="COLUMN", help="Fit each group's summed rows.")
individual_option = click.option("--individual", is_flag=True, help="Fit each row.")
resample_option = click.option(
    "--resample",
    type=click.Choice(["parametric", "nonparametric", "participants"]),
    default="parametric",
    show_default=True,
    help="Draw the samples from the model, from the responses or from the participants.",
)
starts_option = click.option(
    "--starts", type=int, help="Random starts (default 20; five times as many if they disagree)."
)


@click.group(commands=[*mpt_design.COMMANDS, hierarchical, validate])
def mpt() -> None:
    """Multinomial processing tree models.

    MODEL is an EQN or .model file. DATA is a table with a column for each category, or an .mdt
    file.
    """


@mpt.command()
@model_and_data
@by_option
@individual_option
@click.option(
    "--bootstrap",
    "samples",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Refit N bootstrap samples.",
)
@resample_option
@click.option("--level", default=0.95, show_default=True, help="Confidence level.")
@click.option("--fia/--no-fia", default=None, help="Compute FIA (default: unless --individual).")
@starts_option
@plot_option
@click.option(
    "--figure",
    type=click.Choice(["estimates", "predictions"]),
    default="estimates",
    show_default=True,
    help="What --plot shows: intervals, or observed against predicted.",
)
@seed_option
@json_option
def fit(
    model: Model,
    table: pd.DataFrame,
    samples: int,
    resample: Kind,
    plot: Path | None,
    figure: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Fit MODEL to DATA by maximum likelihood. Rows are summed by default."""
    from trialtree.analysis.mpt.resampling import bootstrap_each

    _check_resampling(resample, samples)
    fits = _fit(model, table, **options)
    with progress_bar("Bootstrap") as progress:
        result = (
            bootstrap_each(fits, samples, kind=resample, seed=options["seed"], progress=progress)
            if samples
            else fits
        )
    print_result(result, as_json)
    save_figure(fits.plot if figure == "estimates" else fits.plot_fit, plot)


@mpt.command()
@model_and_data
@click.option(
    "--test",
    "hypotheses",
    multiple=True,
    required=True,
    metavar="TEXT",
    help='Further restrictions, such as "a=b; c=0.5". Repeat for separate tests.',
)
@click.option(
    "--by", metavar="COLUMN", help="Copy the model for each group: g becomes g_GROUP in --test."
)
@click.option(
    "--bootstrap",
    "samples",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Also find p from N bootstrap samples.",
)
@resample_option
@starts_option
@seed_option
@json_option
def compare(
    model: Model,
    table: pd.DataFrame,
    hypotheses: Sequence[str],
    by: str | None,
    samples: int,
    resample: Kind,
    starts: int | None,
    seed: int,
    as_json: bool,
) -> None:
    """Test restrictions against MODEL by the difference in G2."""
    from trialtree.analysis.mpt import join_groups, likelihood_ratio_test
    from trialtree.analysis.mpt.comparison import NestedTests

    _check_resampling(resample, samples)
    if by:
        model, table = join_groups(model, table, by)
    models = [model, *map(model.restrict, hypotheses)]
    full, *others = (_fit(one, table, starts=starts, fia=False, seed=seed)[0] for one in models)
    with progress_bar("Testing") as progress:
        tests = tuple(
            likelihood_ratio_test(
                full, restricted, samples=samples, kind=resample, seed=seed, progress=progress
            )
            for restricted in others
        )
    print_result(NestedTests(tests), as_json)


@mpt.command()
@click.argument("model_files", metavar="MODEL...", nargs=-1, required=True, type=EXISTING_FILE)
@data_argument
@click.option(
    "--variant",
    "variants",
    multiple=True,
    metavar="TEXT",
    help="Also try each MODEL with these restrictions. Repeatable.",
)
@restrict_option
@categories_option
@by_option
@individual_option
@designs_option
@starts_option
@seed_option
@json_option
def select(
    model_files: Sequence[Path],
    data_file: Path,
    variants: Sequence[str],
    restrict: Sequence[str],
    categories: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Compare models by AIC, BIC and FIA."""
    from trialtree.analysis.mpt import model_selection, read_model

    fits = {}
    distinct_names = len({path.name for path in model_files}) == len(model_files)
    for path in model_files:
        model = read_model(path, restrict, categories=split_list(categories))
        table = counts_to_analyse(data_file, model, options)
        for variant in ("", *variants):
            name = f"{path.name if distinct_names else path} {variant}".strip()
            fits[name] = _fit(model.restrict(variant), table, fia=True, **options)
    print_result(model_selection(fits), as_json)


@mpt.command()
@model_and_data
@click.option("--by", metavar="COLUMN", help="Test within these groups.")
@click.option("--samples", default=2000, show_default=True, help="Tables for the simulated p.")
@seed_option
@json_option
def heterogeneity(
    model: Model, table: pd.DataFrame, by: str | None, samples: int, seed: int, as_json: bool
) -> None:
    """Test whether participants (rows) differ by more than chance."""
    from trialtree.analysis.mpt import heterogeneity_test, join_groups

    if by:
        model, table = join_groups(model, table, by)
    with progress_bar("Simulating") as progress:
        result = heterogeneity_test(model, table, samples=samples, seed=seed, progress=progress)
    print_result(result, as_json)


def _check_resampling(resample: Kind, samples: int) -> None:
    if resample != "parametric" and not samples:
        raise click.UsageError("--resample needs --bootstrap N.")


def _fit(
    model: Model,
    table: pd.DataFrame,
    by: str | None = None,
    individual: bool = False,
    **options: Any,
) -> Fits:
    from trialtree.analysis import mpt as trees

    if by and individual:
        raise click.UsageError("Give --by or --individual, not both.")
    options = {name: value for name, value in options.items() if value is not None}
    with progress_bar("Fitting (the first use also compiles)") as progress:
        if individual:
            return trees.fit_individuals(model, table, progress=progress, **options)
        if by:
            return trees.fit_groups(model, table, by, progress=progress, **options)
        return trees.Fits((trees.fit(model, table, **options),))
