"""The report's section on the latent-trait model."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from trialtree.analysis.report import apa
from trialtree.analysis.report.charts import PAGE_INCHES, Chart, add_legend, styles
from trialtree.analysis.report.parts import Caution, Part
from trialtree.analysis.report.tables import (
    CONDITION,
    Column,
    Table,
    as_published,
    interval,
    number,
    text,
    under,
)
from trialtree.analysis.results import Progress
from trialtree.analysis.source_memory.design import VALENCES
from trialtree.experiments.report.study import differences
from trialtree.experiments.source_memory import published
from trialtree.experiments.source_memory.report.sample import PROCESS, PROCESSES, VALENCE, Sample

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from trialtree.analysis.hierarchical import HierarchicalFit, Sampling

CREDIBLE = "CrI = credibility interval, equal-tailed."


def sampling_for(sample: Sample) -> Sampling:
    from trialtree.analysis.hierarchical import Sampling

    is_short = sample.study.options.hierarchical == "short"
    return Sampling(chains=2, warmup=100, max_draws=100) if is_short else Sampling()


def doubts(sample: Sample, fit: HierarchicalFit) -> tuple[str, str]:
    """A few words for each table and figure, and the whole reason. Empty for a sound fit."""
    posterior, convergence = fit.posterior, fit.posterior.convergence
    reasons = []
    if not fit.converged:
        cause = " Sampling was cut short on request." * (
            sample.study.options.hierarchical == "short"
        )
        reasons.append(
            f"The sampler has not converged: R-hat is up to {convergence.rhat_max:.2f} (wanted: "
            f"at most {convergence.settings.max_rhat}) and the effective sample size down to "
            f"{convergence.ess_min:,.0f} (wanted: {convergence.settings.min_ess:g}).{cause} "
            "Do not rely on these estimates."
        )
    if posterior.divergences:
        reasons.append(
            f"Of {posterior.draw_count:,} draws, {posterior.divergences:,} diverged, so the "
            "sampler may have missed part of the posterior."
        )
    mark = "Not converged" if not fit.converged else "Divergent draws" * bool(reasons)
    return mark, " ".join(reasons)


def _estimate(prefix: str = "") -> list[Column]:
    return [
        number("Est.", f"{prefix}mean", apa.proportion),
        interval(f"{prefix}lower", f"{prefix}upper", apa.proportion, "95% CrI"),
    ]


def latent_trait(sample: Sample, progress: Progress) -> Iterator[Part]:
    options = sample.study.options
    if options.hierarchical == "skip":
        yield "The hierarchical model was skipped on request."
        return
    from trialtree.analysis.hierarchical import fit_latent_trait

    # As in the paper, base rates may change source guessing. Anything else may change everything.
    varied = set(differences(list(sample.designs.values())))
    only_guessing = varied <= {"learning.base_rates"}
    fields = [field for field in sample.pairs if field.startswith("g_") or not only_guessing]
    names = " ".join(name for field in fields for name in sample.pairs[field])
    several = len(sample.designs) > 1
    fit = fit_latent_trait(
        sample.model,
        sample.counts.astype({"condition": "category"}),
        predict=[f"{names} ~ factor(condition)"] * several,
        id_column="run_id",
        sampling=sampling_for(sample),
        seed=options.seed,
        progress=lambda done, total: progress(done, total + total // 8),
    )
    warning, reason = doubts(sample, fit)
    if reason:
        yield Caution(reason)
    convergence = fit.posterior.convergence
    scope = "the source-guessing parameters" if only_guessing else "every parameter"
    yield (
        f"The same model was fitted to the {len(sample.counts):,} participants’ own frequencies as "
        "a latent-trait model (Klauer, 2010), with the default priors of TreeBUGS (Heck et al., "
        f"2018). {f'Condition was a factor on {scope}. ' * several}The No-U-Turn sampler gave "
        f"{fit.posterior.draw_count:,} draws in {convergence.settings.chains} chains; the largest "
        f"R-hat was {convergence.rhat_max:.3f}, and the smallest bulk effective sample size "
        f"{convergence.ess_min:,.0f}."
    )
    medians = _medians(sample, fit)
    yield Table(
        "Parameter Estimates of the Hierarchical Model",
        medians,
        [
            PROCESS,
            VALENCE,
            *under("Group median", *_estimate()),
            *under(
                apa.rich("*SD* (probit)"),
                number("Est.", "sigma_mean"),
                interval("sigma_lower", "sigma_upper", heading="95% CrI"),
            ),
            *as_published(*_estimate("published_"), number("*SD*", "published_sd")),
        ],
        [f"Est. = posterior mean. {CREDIBLE}", _over_conditions(sample)],
        published.SOURCE,
        warning,
    )
    yield Chart(
        "Memory and Guessing for Desirable and Undesirable Behaviours",
        lambda: _plot_medians(medians),
        "Points are the group medians of the hierarchical model, and lines their 95% credibility "
        "intervals. The dotted line is guessing the source at chance.",
        warning=warning,
    )
    yield from _valence_effects(sample, fit, warning)
    if several:
        yield from _condition_effects(sample, fit, warning)
    yield _predictive_checks(sample, fit, warning)


def _over_conditions(sample: Sample) -> str:
    if len(sample.designs) == 1:
        return ""
    return apa.rich("Averaged on the probit scale over {}.", apa.series(sample.designs))


def _medians(sample: Sample, fit: HierarchicalFit) -> pd.DataFrame:
    frame = fit.to_frame().set_index(["quantity", "parameter"])
    medians = frame.xs("median").join(frame.xs("sigma").add_prefix("sigma_"))
    medians = sample.labelled(medians.reset_index())
    if not sample.is_published:
        return medians
    theirs = [
        (field, valence, *figures[:2], *ends)
        for field, both in published.PROCESSES.items()
        for valence, figures, ends in zip(VALENCES, both, published.INTERVALS[field], strict=True)
    ]
    columns = ["process", "valence", *(f"published_{c}" for c in ("mean", "sd", "lower", "upper"))]
    return medians.merge(pd.DataFrame(theirs, columns=columns))


def _plot_medians(medians: pd.DataFrame) -> Figure:
    from trialtree.analysis.figures import new_figure

    fields = list(medians["process"].unique())
    figure, (axes,) = new_figure(panel_inches=(PAGE_INCHES, 1.1 + 0.42 * len(fields)))
    rows, handles, theirs = np.arange(len(fields)), {}, {}
    for shift, (valence, look) in zip((-0.19, 0.19), styles(list(VALENCES)).items(), strict=True):
        own = medians[medians["valence"] == valence]
        axes.hlines(rows + shift, own["lower"], own["upper"], look["color"], linewidth=1.5)
        (handles[valence.capitalize()],) = axes.plot(own["mean"], rows + shift, ls="", ms=5, **look)
        if "published_mean" in own:
            (theirs[published.SOURCE],) = axes.plot(
                own["published_mean"], rows + shift, "x", color="black", ms=4.5
            )
    guesses = sum(field.startswith("g_") for field in fields)
    bottom = len(fields) - 0.5
    axes.vlines(0.5, bottom - guesses, bottom, "0.4", ":", linewidth=0.8, zorder=0)
    axes.hlines(rows[1:] - 0.5, 0, 1, "0.92", linewidth=0.6, zorder=0)
    axes.set_yticks(rows, [PROCESSES[field].meaning for field in fields])
    axes.set(xlim=(0, 1), ylim=(bottom, -0.5), xlabel="Probability")
    add_legend(figure, handles | theirs)
    return figure


def _positive(fit: HierarchicalFit) -> Column:
    return number("*P*(> 0)", "p_positive", partial(apa.p_value, draws=fit.posterior.draw_count))


def _valence_effects(sample: Sample, fit: HierarchicalFit, warning: str) -> Iterator[Part]:
    effects = fit.differences(list(sample.pairs.values())).frame.assign(process=list(sample.pairs))
    if sample.is_published:
        columns = ["published_mean", "published_lower", "published_upper"]
        effects = effects.join(pd.DataFrame(published.DIFFERENCES, columns).T, on="process")
    if fit.converged:
        guessing = [
            apa.rich(
                f"Δ{PROCESSES[row['process']].symbol} = {{}} [{{}}, {{}}]",
                *(apa.proportion(row[key]) for key in ("mean", "lower", "upper")),
            )
            for row in effects.to_dict("records")
            if row["process"].startswith("g_")
        ]
        yield apa.rich(
            "For desirable minus undesirable behaviours, source guessing differed by {} "
            "(95% credibility intervals).",
            apa.series(guessing),
        )
    yield Table(
        "Desirable Minus Undesirable Behaviours in the Hierarchical Model",
        effects,
        [PROCESS, *_estimate(), _positive(fit), *as_published(*_estimate("published_"))],
        [
            apa.rich("Differences of group medians; *P*(> 0) is a posterior probability."),
            CREDIBLE,
            _over_conditions(sample),
        ],
        published.SOURCE,
        warning,
    )


def _condition_effects(sample: Sample, fit: HierarchicalFit, warning: str) -> Iterator[Part]:
    medians = fit.group_medians().frame.rename(columns={"level": "condition"})
    yield Table(
        "Group Medians in Each Condition",
        sample.labelled(sample.study.in_order(medians)),
        [PROCESS, VALENCE, CONDITION, *_estimate()],
        [CREDIBLE],
        warning=warning,
    )
    yield Table(
        "Differences Between Conditions in the Group Medians",
        sample.labelled(fit.group_differences().frame),
        [
            PROCESS,
            VALENCE,
            text("Conditions", "difference", lambda pair: pair.replace(" - ", " − ")),
            *_estimate(),
            _positive(fit),
        ],
        [CREDIBLE],
        warning=warning,
    )


def _predictive_checks(sample: Sample, fit: HierarchicalFit, warning: str) -> Table:
    sizes = sample.counts["condition"].value_counts()
    checks = fit.check("condition" if len(sizes) > 1 and sizes.min() > 1 else None)
    statistics = {"T1": apa.rich("Means (*T*~1~)"), "T2": apa.rich("Covariances (*T*~2~)")}
    return Table(
        "Posterior Predictive Checks of the Hierarchical Model",
        checks.frame,
        [
            text(
                "Participants",
                "people",
                lambda who: "All" if who == "all" else who.removeprefix("condition="),
            ),
            text("Fit to", "statistic", statistics),
            number("Observed", "observed"),
            number("Predicted", "predicted"),
            number("*p*", "p_value", partial(apa.p_value, draws=len(checks.replicated))),
        ],
        [apa.rich("A posterior predictive *p* near 0 means misfit (Klauer, 2010).")],
        warning=warning,
    )
