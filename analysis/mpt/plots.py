"""Estimates with their intervals, and observed against predicted shares."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from trialtree.analysis.figures import COLOURS, MARKERS, new_figure
from trialtree.analysis.mpt.algebra import parameters_of

if TYPE_CHECKING:
    from matplotlib.artist import Artist

    from trialtree.analysis.mpt.fits import Fits


def plot_estimates(fits: Fits) -> Figure:
    model = fits[0].model
    # Equal parameters share a row, and constants have none.
    rows: dict[object, list[int]] = {}
    for index, definition in enumerate(model.definitions.values()):
        if parameters_of(definition.value):
            rows.setdefault(definition, []).append(index)
    names, shown = list(model.definitions), [members[0] for members in rows.values()]
    many = len(fits) > len(COLOURS)
    row_inches = 0.3 if many else 0.18 + 0.1 * len(fits)
    figure, (axes,) = new_figure(panel_inches=(5.6, 1.0 + row_inches * max(len(rows), 2)))
    handles: list[Artist] = []
    heights = np.arange(len(rows)) + 0.6 * ((np.arange(len(fits))[:, None] + 0.5) / len(fits) - 0.5)
    if many:
        estimates = np.concatenate([fit.written.estimate[shown] for fit in fits])
        axes.plot(estimates, heights.ravel(), ".", color=COLOURS[0], alpha=0.35, clip_on=False)
    else:
        for index, (fit, y) in enumerate(zip(fits, heights, strict=True)):
            estimate, _, low, high = (column[shown] for column in fit.written)
            axes.hlines(y, low, high, color=COLOURS[index])
            handles += axes.plot(estimate, y, MARKERS[index], color=COLOURS[index], markersize=5)
    labels = [" = ".join(names[index] for index in members) for members in rows.values()]
    axes.set_yticks(range(len(rows)), labels, parse_math=False)
    what = (
        f"Estimates of {len(fits)} fits" if many else f"Estimate and {fits[0].level:.0%} interval"
    )
    axes.set(xlim=(-0.02, 1.02), ylim=(max(len(rows), 1) - 0.5, -0.5), xlabel=what)
    axes.grid(axis="x", color="0.9")
    axes.set_axisbelow(True)
    _legend(figure, handles, fits)
    return figure


def plot_predictions(fits: Fits) -> Figure:
    figure, (axes,) = new_figure(panel_inches=(4.6, 4.4))
    axes.axline((0, 0), slope=1, color="0.7", linewidth=1)
    many = len(fits) > len(COLOURS)
    handles: list[Artist] = []
    cloud = []
    for index, fit in enumerate(fits):
        totals = fit.model.tree_totals(fit.counts)[fit.model.tree_of]
        seen = np.flatnonzero(totals)
        predicted, observed = fit.expected[seen] / totals[seen], fit.counts[seen] / totals[seen]
        if many:
            cloud.append((predicted, observed))
            continue
        handles += axes.plot(predicted, observed, MARKERS[index], color=COLOURS[index], mfc="none")
        error = np.sqrt(predicted * (1 - predicted).clip(0) / totals[seen])
        misfit = np.abs(observed - predicted) - 2 * error
        for worst in np.argsort(-misfit)[: min(3, int(np.sum(misfit > 1e-9)))]:
            axes.annotate(
                fit.model.categories[seen[worst]],
                (predicted[worst], observed[worst]),
                xytext=(5, 3),
                textcoords="offset points",
                fontsize=8,
                parse_math=False,
            )
    if cloud:
        axes.plot(*np.hstack(cloud), ".", color=COLOURS[0], alpha=0.25)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    axes.set(xlabel="Predicted share of its tree", ylabel="Observed share of its tree")
    _legend(figure, handles, fits)
    return figure


def _legend(figure: Figure, handles: list[Artist], fits: Fits) -> None:
    if len(handles) > 1:
        labels = [fit.label for fit in fits]
        legend = figure.legend(handles, labels, loc="outside upper center", ncols=3, frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)
