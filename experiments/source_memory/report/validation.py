"""The report's section on whether guessing, and nothing else, follows the direct judgements."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from trialtree.analysis.report import apa
from trialtree.analysis.report.charts import Chart
from trialtree.analysis.report.parts import Caution, Part
from trialtree.analysis.report.tables import Table, as_published, if_known, interval, number, text
from trialtree.analysis.results import Progress
from trialtree.analysis.source_memory.design import VALENCES
from trialtree.experiments.source_memory import published
from trialtree.experiments.source_memory.report.hierarchical import CREDIBLE, doubts, sampling_for
from trialtree.experiments.source_memory.report.sample import PROCESS, PROCESSES, VALENCE, Sample

_MEASURES = {"trait": "Trait score", "frequency": "Frequency"}
_CONTRASTS = {
    "x_minus_y": "X − Y",
    "a_minus_b_in_x": "A − B in X",
    "a_minus_b_in_y": "A − B in Y",
    "a_minus_b": "A − B",
}
_SIDES = {">0": "> 0", "<0": "< 0"}


def _covariate(column: str) -> str:
    measure, _, contrast = column.partition("_")
    return f"{_MEASURES[measure]}, {_CONTRASTS[contrast]}"


def slopes(sample: Sample, progress: Progress) -> Iterator[Part]:
    from trialtree.analysis.hierarchical import validate_source_memory

    result = validate_source_memory(
        sample.model,
        sample.counts.astype({"condition": "category"}),
        drop_incomplete=True,
        sampling=sampling_for(sample),
        seed=sample.study.options.seed,
        progress=progress,
    )
    warning = ""
    for column, fit in result.fits.items():
        mark, reason = doubts(sample, fit)
        warning = max(warning, mark)  # "Not converged" comes before the milder mark.
        if reason:
            yield Caution(f"{_covariate(column)}. {reason}")
    sizes = sorted({len(fit.specification.people.ids) for fit in result.fits.values()})
    yield apa.rich(
        "For each of {} differences between the judgements of sources, one latent-trait model "
        "regressed every parameter on it (*N* = {}). {}Covariates were standardised, and slopes "
        "had a normal prior with *SD* = √2/2. Bayes factors are Savage–Dickey ratios against a "
        "slope of 0. A difference that did not vary was left out.",
        len(result.fits),
        " to ".join(map(str, sorted({sizes[0], sizes[-1]}))),
        "Condition was a factor on source guessing. " * (len(sample.designs) > 1),
    )
    order = {column: place for place, column in enumerate(result.fits)}
    rows = sample.labelled(result.frame.assign(bound=result.frame["bound"].replace("", None)))
    rows = rows.sort_values("covariate", key=lambda columns: columns.map(order), kind="stable")
    labels = [text("Covariate", "covariate", _covariate), PROCESS, VALENCE]
    estimate = [number("Slope", "slope"), interval("lower", "upper", heading="95% CrI")]
    evidence = [*if_known(text("Bound", "bound")), number("BF~10~", "bf10", apa.bayes_factor)]
    notes = [
        f"Slopes are on the probit scale, per standard deviation of the covariate. {CREDIBLE}",
        "A Bayes factor that the draws cannot support would be marked as a bound."
        * bool(rows["bound"].notna().any()),
    ]
    is_own = rows["hypothesis"] != "!=0"
    yield Table(
        "Slopes of Source Guessing on the Corresponding Judgements",
        _with_published(rows[is_own]) if sample.is_published else rows[is_own],
        [
            labels[0],
            text("Parameter", "process", lambda field: apa.rich(PROCESSES[field].symbol)),
            VALENCE,
            *estimate,
            text(apa.rich("*H*~1~"), "hypothesis", _SIDES),
            *evidence,
            *as_published(
                number("Slope", "published"), number("BF~10~", "published_bf", apa.bayes_factor)
            ),
        ],
        ["The tests are one-sided.", *notes],
        published.SOURCE,
        warning,
    )
    axis_names = {column: _covariate(column) for column in result.fits} | {
        name: f"{PROCESSES[field].meaning.replace(' in Town', ' in')},\n{valence}"
        for field, pair in sample.pairs.items()
        for valence, name in zip(VALENCES, pair, strict=True)
    }

    def draw() -> Figure:
        figure = result.plot()
        figure.suptitle("")  # The chart carries the warning in the report's words.
        figure.set_size_inches(8.2, 0.4 + 1.9 * math.ceil(len(figure.axes) / 4))
        for axes in figure.axes:
            axes.set(xlabel=axis_names[axes.get_xlabel()], ylabel=axis_names[axes.get_ylabel()])
        return figure

    yield Chart(
        "Source Guessing Against the Corresponding Judgements",
        draw,
        "Points are participants’ posterior means. The line is the regression of the group "
        "median, with its 95% credibility band.",
        warning=warning,
    )
    yield Table(
        "Slopes of All Other Parameters on the Judgements",
        rows[~is_own],
        [*labels, *estimate, *evidence],
        ["The tests are two-sided, and a Bayes factor below 1 favours no relation.", *notes],
        warning=warning,
    )


def _with_published(rows: pd.DataFrame) -> pd.DataFrame:
    theirs = [
        (field, valence, measure, slope, factor)
        for field, both in published.SLOPE_BAYES_FACTORS.items()
        for valence, factors, figures in zip(
            VALENCES, both, published.PROCESSES[field], strict=True
        )
        for measure, factor, slope in zip(_MEASURES, factors, figures[2:], strict=True)
    ]
    columns = ["process", "valence", "measure", "published", "published_bf"]
    rows = rows.assign(measure=rows["covariate"].str.partition("_")[0])
    return rows.merge(pd.DataFrame(theirs, columns=columns), how="left")
