"""`trialtree mpt hierarchical` and `trialtree mpt validate`."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from trialtree.analysis.errors import InputError
from trialtree.app.cli.mpt_options import Command, model_and_data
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

    from trialtree.analysis.hierarchical import Sampling
    from trialtree.analysis.hierarchical.bayes_factors import Hypothesis
    from trialtree.analysis.hierarchical.fit import PlotKind
    from trialtree.analysis.mpt import Model

PLOT_KINDS = ("estimates", "trace", "density", "fit", "prior-posterior", "regression")
SAMPLING_OPTIONS = {
    "chains": (int, "Chains, each in a thread of its own (default 4)."),
    "warmup": (int, "Warm-up steps of each chain (default 300)."),
    "max_draws": (int, "The budget: draws of each chain (default 10,000)."),
    "max_memory_gb": (float, "The budget: memory that the draws may take (default 4)."),
    "min_ess": (float, "Sample until every bulk ESS is this large (default 400)."),
    "max_rhat": (float, "Sample until every R-hat is this small (default 1.01)."),
    "target_accept": (float, "Raise it if there are divergences (default 0.9)."),
}


def shared_options(command: Command) -> Command:
    """The command gets ``sampling``, and ``covariates`` as a table."""

    @click.option("--covariates", type=EXISTING_FILE, help="A table to join to DATA by id.")
    @click.option("--id", "id_column", metavar="COLUMN", help="By default run_id, id or subject.")
    @click.option("--drop-incomplete", is_flag=True, help="Leave out people who lack a covariate.")
    @click.option(
        "--prior", multiple=True, metavar="TEXT", help='Such as "mu_sd=2" or "xi_max[a]=2".'
    )
    @seed_option
    @plot_option
    @json_option
    @functools.wraps(command)
    def with_shared(covariates: Path | None, **options: Any) -> None:
        from trialtree.analysis.files import read_table
        from trialtree.analysis.hierarchical import Sampling
        from trialtree.analysis.mpt.data import id_column

        given = {name: options.pop(name) for name in SAMPLING_OPTIONS}
        sampling = Sampling(**{name: value for name, value in given.items() if value is not None})
        key = options["id_column"] or id_column(options["model"], options["table"])
        ids = [key] if key else []
        table = read_table(covariates, expected=ids, text_columns=ids) if covariates else None
        command(covariates=table, sampling=sampling, **options)

    for name, (kind, text) in reversed(SAMPLING_OPTIONS.items()):
        click.option(f"--{name.replace('_', '-')}", type=kind, help=text)(with_shared)
    return with_shared


def _check_draws_path(
    context: click.Context, option: click.Parameter, path: Path | None
) -> Path | None:
    if path and not (path.suffix == ".nc" and path.parent.is_dir()):
        raise click.BadParameter(f"{path} must end in .nc and be in a folder that exists.")
    return path


@click.command()
@model_and_data
@click.option(
    "--predict", multiple=True, metavar="TEXT", help='Such as "a b ~ age + factor(site)".'
)
@click.option("--beta", is_flag=True, help="Fit the beta-MPT instead of the latent-trait model.")
@click.option(
    "--difference", nargs=2, multiple=True, metavar="A B", help="Compare two parameters' medians."
)
@click.option("--by", metavar="COLUMN", help="Also give T1 and T2 for each group.")
@click.option("--correlations", is_flag=True, help="Print the correlations.")
@click.option("--individuals", is_flag=True, help="Print each person's estimates and T1.")
@click.option("--loo", is_flag=True, help="Print LOO and WAIC.")
@click.option("--level", type=float, default=0.95, show_default=True, help="Of the intervals.")
@click.option(
    "--draws",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_check_draws_path,
    help="Save the draws for ArviZ, as .nc.",
)
@click.option("--plot-kind", type=click.Choice(PLOT_KINDS), default="estimates", show_default=True)
@shared_options
def hierarchical(
    model: Model,
    table: pd.DataFrame,
    predict: Sequence[str],
    beta: bool,
    difference: Sequence[tuple[str, str]],
    by: str | None,
    level: float,
    draws: Path | None,
    covariates: pd.DataFrame | None,
    id_column: str | None,
    drop_incomplete: bool,
    prior: Sequence[str],
    sampling: Sampling,
    seed: int,
    plot: Path | None,
    plot_kind: PlotKind,
    as_json: bool,
    **sections: bool,
) -> None:
    """Fit a Bayesian hierarchical model to DATA, which has one row a person."""
    from trialtree.analysis.hierarchical import BetaPriors, TraitPriors
    from trialtree.analysis.hierarchical.fit import fit_specified
    from trialtree.analysis.hierarchical.predictive import groups_of
    from trialtree.analysis.hierarchical.predictors import Covariate
    from trialtree.analysis.hierarchical.report import report_on
    from trialtree.analysis.hierarchical.specification import specify

    specification = specify(
        model,
        table,
        BetaPriors.parse(prior) if beta else TraitPriors.parse(prior),
        predict=predict,
        covariates=covariates,
        id_column=id_column,
        drop_incomplete=drop_incomplete,
    )
    # A typing error must not surface only after the sampling.
    model.check_parameters(name for pair in difference for name in pair)
    groups_of(specification, by)
    has_slope = any(isinstance(term.predictor, Covariate) for term in specification.terms)
    if plot_kind == "regression" and not has_slope:
        raise InputError('A regression plot needs a covariate, as in --predict "a ~ age".')

    with progress_bar("Sampling") as progress:
        fit = fit_specified(specification, sampling, level, seed, progress)
    with progress_bar("Checking") as progress:
        report = report_on(fit, differences=difference, by=by, progress=progress, **sections)
    print_result(report, as_json)
    save_figure(lambda: fit.plot(plot_kind), plot)
    if draws:
        try:
            fit.to_arviz().to_netcdf(draws, engine="h5netcdf")
        except OSError as error:
            raise InputError(f"{draws} cannot be written: {error.strerror}.") from error


@click.command()
@model_and_data
@click.option("--covariate", "columns", multiple=True, metavar="COLUMN", help="Repeatable.")
@click.option("--control", multiple=True, metavar="TEXT", help='In every model: "g ~ condition".')
@click.option("--one-sided", multiple=True, metavar="TEXT", help='Such as "a ~ pc > 0".')
@shared_options
def validate(
    model: Model,
    table: pd.DataFrame,
    columns: Sequence[str],
    control: Sequence[str],
    one_sided: Sequence[str],
    id_column: str | None,
    prior: Sequence[str],
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Test each covariate against every parameter, one latent-trait model a covariate.

    Without --covariate, MODEL and DATA are those of a source-memory export, and the analysis is
    that of Bott, Heck and Meiser (2020).
    """
    from trialtree.analysis.hierarchical import TraitPriors, validation

    if not columns and (control or one_sided or id_column):
        raise InputError("--control, --one-sided and --id need a --covariate.")
    priors = TraitPriors.parse(prior, validation.VALIDATION_PRIORS)
    with progress_bar("Sampling") as progress:
        options |= {"priors": priors, "progress": progress}
        if columns:
            options |= {"one_sided": dict(map(_one_sided, one_sided)), "id_column": id_column}
            result = validation.validate_covariates(
                model, table, columns, control=control, **options
            )
        else:
            result = validation.validate_source_memory(model, table, **options)
    print_result(result, as_json)
    save_figure(result.plot, plot)


def _one_sided(text: str) -> tuple[tuple[str, str], Hypothesis]:
    match = re.fullmatch(r"([^~]+)~([^<>]+)([<>]) *0", text.strip())
    if not match:
        raise InputError(f"--one-sided {text!r}: write it like 'a ~ pc > 0'.")
    return (match[1].strip(), match[2].strip()), ">0" if match[3] == ">" else "<0"
