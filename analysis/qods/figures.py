"""Figures of the model and of its fits."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from trialtree.analysis.figures import COLOURS, MARKERS, new_figure
from trialtree.analysis.qods.calibration import Calibration
from trialtree.analysis.qods.cards import CARDS
from trialtree.analysis.qods.fitting import Fits
from trialtree.analysis.qods.model import (
    PUBLISHED,
    Model,
    logistic,
    scaled_information,
    selection_tendency,
)

CARD_NAMES = tuple(card.replace("_", "-") for card in CARDS)
_UNIT = (-0.03, 1.03)


def plot_tendency_function(model: Model = PUBLISHED) -> Figure:
    figure, (axes,) = new_figure(panel_inches=(4.4, 3.4))
    shares = np.linspace(0, 1, 200)
    axes.plot(shares, logistic(model.a + model.b * shares), color="black")
    axes.set(xlabel="Scaled information", ylabel="Selection tendency", xlim=(0, 1), ylim=_UNIT)
    axes.set_title(f"a = {model.a:.2f}, b = {model.b:.2f}", fontsize="medium")
    return figure


def plot_calibration(calibration: Calibration) -> Figure:
    figure = plot_tendency_function(calibration.model)
    (axes,) = figure.axes
    shares = scaled_information(calibration.prob_p, calibration.prob_q, calibration.model)
    for card, name in enumerate(CARD_NAMES):
        point = shares[card], calibration.observed[card]
        axes.plot(*point, MARKERS[card], color=COLOURS[card], label=name, clip_on=False)
    axes.legend(title="Observed", frameon=False, loc="lower right")
    return figure


def plot_tendency_surfaces(
    model: Model = PUBLISHED, mark: tuple[float, float] | None = None
) -> Figure:
    """Each card's selection tendency over all admissible P(p) and P(q)."""
    figure, panels = new_figure(4, columns=2, panel_inches=(3.4, 3.0))
    # A grid stretched over the triangle, so that its sides are drawn straight.
    x, height = np.meshgrid(
        np.linspace(0.002, 0.498 if model.prior_opposite else 0.996, 120),
        np.linspace(0, 1, 120) ** 2,
    )
    y = x + height * ((1 - x if model.prior_opposite else 0.998) - x)
    tendencies = selection_tendency(x, y, model)
    for card, axes in enumerate(panels):
        bands = axes.contourf(x, y, tendencies[..., card], np.linspace(0, 1, 11), cmap="cividis")
        axes.set(xlabel="P(p)", ylabel="P(q)", xlim=(0, 1), ylim=(0, 1), aspect="equal")
        axes.set_title(f"{CARD_NAMES[card]} card", fontsize="medium")
        if mark:
            axes.plot(*mark, "o", color="white", markeredgecolor="black")
    figure.colorbar(bands, ax=panels, label="Selection tendency", shrink=0.6)
    return figure


def plot_fits(fits: Fits) -> Figure:
    figure, (plane, agreement) = new_figure(2, panel_inches=(4.8, 4.6))
    _draw_estimates(plane, fits)
    _draw_agreement(agreement, fits.results)
    return figure


def plot_estimates(fits: Fits) -> Figure:
    """Each row's estimate in the P(p)-P(q) plane. A few rows are named, and show intervals."""
    figure, (axes,) = new_figure(panel_inches=(4.8, 4.6))
    _draw_estimates(axes, fits)
    return figure


def plot_observed_against_predicted(fits: Fits) -> Figure:
    figure, (axes,) = new_figure(panel_inches=(4.2, 4.0))
    _draw_agreement(axes, fits.results)
    return figure


def _draw_estimates(axes: Axes, fits: Fits) -> None:
    results = fits.results
    outline = ([0.0, 1, 1], [0.0, 1, 0])
    if fits.model.prior_opposite:
        outline = ([0, 0.5, 0, 1, 1], [0, 0.5, 1, 1, 0])
    axes.fill(*outline, color="0.93", linewidth=0)
    axes.set(
        xlabel="Estimated P(p)", ylabel="Estimated P(q)", xlim=_UNIT, ylim=_UNIT, aspect="equal"
    )
    is_few = len(results) <= len(MARKERS)
    labels = fits.selections.labels.astype(object).fillna("").astype(str).reset_index(drop=True)
    names = _row_names(labels) if is_few else _coarse_names(labels)
    handles, texts = [], []
    for index, (name, rows) in enumerate(results.groupby(names, sort=False)):
        x, y, colour = rows["prob_p"], rows["prob_q"], COLOURS[index]
        if is_few and "prob_p_low" in rows:
            axes.hlines(y, rows["prob_p_low"], rows["prob_p_high"], colour, linewidth=1)
            axes.vlines(x, rows["prob_q_low"], rows["prob_q_high"], colour, linewidth=1)
        size, opacity = (6, 1) if is_few else (4.5, 0.7)
        handles += axes.plot(x, y, MARKERS[index], color=colour, markersize=size, alpha=opacity)
        texts.append(textwrap.fill(str(name), 28, max_lines=2, placeholder="…"))
    if any(texts):
        legend = axes.legend(handles, texts, frameon=False, loc="lower right", fontsize="small")
        for text in legend.get_texts():
            text.set_parse_math(False)


def _row_names(labels: pd.DataFrame) -> pd.Series[str]:
    telling = labels.loc[:, labels.nunique() > min(len(labels) - 1, 1)]
    names = [", ".join(filter(None, row)) for row in telling.to_numpy()]
    return pd.Series([name or f"row {row}" for row, name in enumerate(names, 1)], dtype=str)


def _coarse_names(labels: pd.DataFrame) -> pd.Series[str]:
    """The first label with few enough values for each to have a colour."""
    few = (labels[name] for name in labels if 1 < labels[name].nunique() <= len(MARKERS))
    return next(few, pd.Series("", index=labels.index))


def _draw_agreement(axes: Axes, results: pd.DataFrame) -> None:
    axes.plot([0, 1], [0, 1], color="0.6", linewidth=1, zorder=0)
    for card, name, marker in zip(CARDS, CARD_NAMES, MARKERS, strict=False):
        predicted, observed = results[f"predicted_{card}"], results[f"observed_{card}"]
        axes.plot(predicted, observed, marker, markersize=4.5, alpha=0.7, label=name)
    axes.set(xlabel="Predicted proportion", ylabel="Observed proportion")
    axes.set(xlim=_UNIT, ylim=_UNIT, aspect="equal")
    axes.legend(title="Card", frameon=False, loc="lower right", fontsize="small")
