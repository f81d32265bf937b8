"""The report's sections that describe samples, decisions and estimates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from matplotlib.figure import Figure

from trialtree.analysis.choices.curves import sampling_curves
from trialtree.analysis.choices.descriptives import BOTH, Summary, describe_choices
from trialtree.analysis.report import apa
from trialtree.analysis.report.charts import (
    Chart,
    add_legend,
    cell_means,
    dot_plot,
    panels_of,
    styles,
)
from trialtree.analysis.report.parts import Part
from trialtree.analysis.report.tables import (
    CONDITION,
    Column,
    N,
    Table,
    as_published,
    interval,
    number,
    text,
)
from trialtree.analysis.results import Progress
from trialtree.experiments.report.study import Match, ReportedStudy
from trialtree.experiments.shares import published
from trialtree.experiments.shares.settings import OPTIONS, SharesSettings

CONTEXTS = ("C1", "C2")
_CONTEXT = text("Context", "context", {BOTH: "Both"})
_OPTION = text("Share", "option", {BOTH: "Both"})
_MEASURES = {"C1": "Context C1", "X1 in C1": "X1 within C1", "X1 in C2": "X1 within C2"}
_INTERVALS = "Lines are 95% confidence intervals of the mean."

Figures = Mapping[tuple[int, bool], Sequence[tuple[float, float]]]


@dataclass(frozen=True)
class Market:
    study: ReportedStudy[SharesSettings]
    match: Match

    @property
    def experiment(self) -> int:
        return published.EXPERIMENTS[self.match.preset]

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        return describe_choices(self.study.trials).results

    def means(self, summary: str, figures: Figures | None = None) -> pd.DataFrame:
        """`figures` are of X1 in each context, or of each share in each context."""
        per_run = self.summaries[summary].per_run
        means = cell_means(per_run, list(per_run.columns.drop(["run_id", "value"])))
        rows = []
        for label in self.match.conditions:
            sampled = bool(self.study.designs[label].learning.picks)
            values = (figures or {}).get((self.experiment, sampled), ())
            cells = [(c, x) for c in CONTEXTS for x in OPTIONS[: len(values) // 2]]
            rows += [(label, *cell, *pair) for cell, pair in zip(cells, values, strict=True)]
        if rows:
            keys = ["condition", "context", "option"]
            theirs = pd.DataFrame(rows, columns=[*keys, "published", "published_sd"])
            means = means.merge(theirs, how="left", on=keys)
        return self.study.in_order(means)


def _table(title: str, means: pd.DataFrame, labels: Sequence[Column], *notes: str) -> Table:
    return Table(
        title,
        means,
        [
            CONDITION,
            *labels,
            N,
            number("*M*", "mean"),
            number("*SD*", "sd"),
            interval("low", "high"),
            *as_published(number("*M*", "published"), number("*SD*", "published_sd")),
        ],
        notes,
        published.SOURCE,
    )


def _over_conditions(
    market: Market, names: Sequence[str], figures: Sequence[tuple[float, float]]
) -> str:
    """The figures that the paper gives only for all its conditions together."""
    if not (market.match.is_whole and figures):
        return ""
    means = (
        apa.rich("*M* = {} (*SD* = {}) for {}", apa.decimal(mean), apa.decimal(sd), name)
        for name, (mean, sd) in zip(names, figures, strict=False)
    )
    return apa.rich("Over the whole sample, {} found {}.", published.SOURCE, apa.series(means))


def sampling(market: Market, progress: Progress) -> Iterator[Part]:
    designs, counts = market.study.analysed, market.means("Samples")
    if any("context" in one.learning.picks or one.stop_after for one in designs.values()):
        yield _table(
            "Number of Samples in Each Context", counts[counts["option"] == BOTH], [_CONTEXT]
        )
    shares = market.means("Sampled options", published.SAMPLES)
    picking = [label for label, one in designs.items() if "option" in one.learning.picks]
    if picking:
        yield _table(
            "Percentage of Samples That Were of Share X1",
            shares[(shares["option"] == "X1") & shares["condition"].isin(picking)],
            [_CONTEXT],
            "The rest were of X2. A participant counts only in the contexts that were sampled.",
        )
    curves = cell_means(sampling_curves(market.study.trials), ["condition", "measure", "trial"])
    curves = market.study.in_order(curves)
    measure, trial = text("Sampled", "measure", _MEASURES), number("Middle trial", "trial")
    yield Chart(
        "Sampling Over the Course of the Learning Phase",
        lambda: _plot_curves(curves),
        "Each point is the mean over participants in a block of trials, drawn at the block’s "
        "middle. Bands are 95% confidence intervals, and the dotted line is even sampling.",
        _table("Sampling curves", curves, [measure, trial]),
    )
    if "Win-stay and lose-shift" in market.summaries:
        rules = {"win-stay": "Stay after a gain", "lose-shift": "Shift after a loss"}
        yield _table(
            "Win-Stay and Lose-Shift Sampling, in Percent",
            market.means("Win-stay and lose-shift"),
            [
                text("Pick of", "picked", {"context": "Context", "option": "Share"}),
                text("Behaviour", "rule", rules),
            ],
            "To stay is to pick the context or the share of the previous trial.",
        )


def _plot_curves(curves: pd.DataFrame) -> Figure:
    figure, panels = panels_of(list(curves["condition"].unique()), height=2.7)
    looks, handles = styles(list(_MEASURES)), {}
    for axes, (_, own) in zip(panels, curves.groupby("condition", sort=False), strict=True):
        for measure, rows in own.groupby("measure"):
            look = looks[str(measure)]
            axes.fill_between(
                rows["trial"], rows["low"], rows["high"], color=look["color"], alpha=0.15, lw=0
            )
            (handles[_MEASURES[str(measure)]],) = axes.plot(
                rows["trial"], rows["mean"], ms=4, lw=1.2, **look
            )
        axes.axhline(50, color="0.4", linewidth=0.8, linestyle=":", zorder=0)
        axes.set(xlabel="Learning trial", xlim=(0, None), ylim=(0, 100))
    sampled = f": {next(iter(handles))}" * (len(handles) == 1)
    for axes in panels:
        axes.set_ylabel(f"Samples, in percent{sampled}")
    add_legend(figure, handles)
    return figure


def decisions(market: Market, progress: Progress) -> Iterator[Part]:
    if "Choices" in market.summaries:
        choices = market.means("Choices", published.CHOICES)
        choices = choices[choices["option"] == "X1"]
        kinds = [one.decisions for one in market.study.analysed.values()]
        skips = any(kind.free for kind in kinds)
        yield _table(
            "Percentage of Decisions for Share X1",
            choices,
            [_CONTEXT],
            "The rest were for X2.",
            "Forced and free decisions are pooled." * (skips and any(k.forced for k in kinds)),
            "Skips are left out." * skips,
        )
        points = choices.assign(panel="", place=choices["context"], series=choices["condition"])
        yield Chart(
            "Decisions for Share X1 in Each Context",
            lambda: dot_plot(
                points.assign(place="Context " + points["place"]),
                "Percentage of decisions for X1",
                (0, 100),
                chance=50,
                source=published.SOURCE,
                height=3.2,
            ),
            f"{_INTERVALS} The dotted line is indifference.",
        )
    if "Skips" in market.summaries:
        theirs = _over_conditions(market, CONTEXTS, published.SKIPS[market.experiment][1:])
        yield _table("Number of Free Decisions Skipped", market.means("Skips"), [_CONTEXT], theirs)


def estimates(market: Market, progress: Progress) -> Iterator[Part]:
    means = market.means("Estimates", published.ESTIMATES)
    is_alone = (means["context"] == BOTH) | (means["option"] == BOTH)
    yield _table(
        "Estimated Chance of a Gain, in Percent",
        means,
        [_CONTEXT, _OPTION],
        "Rows marked “Both” are questions of their own, about a context or a share alone."
        * bool(is_alone.any()),
        _over_conditions(
            market,
            (*CONTEXTS, *OPTIONS),
            published.CONTEXT_ESTIMATES.get(market.experiment, ())
            + published.OPTION_ESTIMATES.get(market.experiment, ()),
        ),
    )
    if (joint := means[~is_alone]).empty:
        return
    points = joint.assign(
        panel=joint["condition"],
        place="Context " + joint["context"],
        series="Share " + joint["option"],
    )
    yield Chart(
        "Estimated Chance of a Gain With Each Share in Each Context",
        lambda: dot_plot(points, "Estimate, in percent", (0, 100), source=published.SOURCE),
        _INTERVALS,
    )
