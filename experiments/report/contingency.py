"""Parts for any paradigm that teaches two-by-two tables and asks for estimates of them."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from trialtree.analysis import contingency
from trialtree.analysis.contingency.figures import MODEL_NAMES
from trialtree.analysis.errors import InputError
from trialtree.analysis.report import apa
from trialtree.analysis.report.charts import Chart, at_page_width
from trialtree.analysis.report.parts import Caution, Part, refusal
from trialtree.analysis.report.tables import CONDITION, Table, if_known, number, text, under
from trialtree.analysis.results import Progress
from trialtree.analysis.two_by_two import CELLS, associations
from trialtree.experiments.report.study import ReportedStudy

REFERENCE = apa.rich(
    "Bott, F. M., Kellen, D., & Klauer, K. C. (2020). Normative accounts of illusory "
    "correlations. In F. M. Bott, *New insights into cognitive processes in pseudocontingency "
    "inference by means of experimental methods and statistical modeling* [Doctoral "
    "dissertation]. University of Mannheim."
)
_MODEL = text("Model", "model", MODEL_NAMES)


def stimulus_table(
    tables: Mapping[str, Mapping[str, tuple[int, int, int, int]]],
    context: str,
    options: tuple[str, str],
    outcomes: tuple[str, str],
) -> Table:
    """`tables` are by condition and context: each option's good and then its bad outcomes."""
    labels: dict[tuple[str, tuple[int, ...]], list[str]] = {}
    for label, by_context in tables.items():
        for place in by_context.items():
            labels.setdefault(place, []).append(label)
    cells = np.array([counts for _, counts in labels])
    phi, delta_p = associations(cells)
    is_shared = all(len(names) == len(tables) for names in labels.values())
    frame = pd.DataFrame(cells, columns=list(CELLS)).assign(
        condition=None if is_shared else [", ".join(names) for names in labels.values()],
        context=pd.Series([name or None for name, _ in labels]),
        phi=phi,
        delta_p=delta_p,
    )
    counts = [
        column
        for option, keys in zip(options, (CELLS[:2], CELLS[2:]), strict=True)
        for column in under(option, *map(number, outcomes, keys, [apa.whole] * 2, strict=True))
    ]
    return Table(
        "Frequencies of the Events to Be Learnt",
        frame,
        [
            *if_known(CONDITION, text(context, "context")),
            *counts,
            number("Δ*p*", "delta_p", apa.thousandths),
            number("φ", "phi", apa.thousandths),
        ],
        [apa.rich("A positive Δ*p* or φ favours {}, and a negative one {}.", *options)],
    )


def contingency_models(
    study: ReportedStudy[Any], context: str, option: str, progress: Progress
) -> Iterator[Part]:
    """`context` and `option` are the paradigm's words for them."""
    judgements = contingency.judgement_table(study.trials)
    fits = contingency.fit(study.in_order(judgements), progress=progress)
    cell = f"condition in a {context.lower()}" if context else "condition"
    yield (
        "Three models (Bott, Kellen, & Klauer, 2020) predicted each participant’s estimates from "
        "the events that this participant had seen. Carnap’s rule and the Bayesian Marginal Model "
        f"have one prior strength for each {cell}, fitted by least "
        f"squares. The majority is the {option} seen more often, and estimates are of the more "
        "frequent outcome. A miss is a minority estimate below .50, which shrinkage towards .50 "
        "cannot produce unless the minority’s own events call for it."
    )
    yield Table(
        "Comparison of the Contingency Models",
        fits.comparison,
        [
            _MODEL,
            number("Parameters", "parameters", apa.whole),
            number("RMSE", "rmse", apa.thousandths),
            *under(
                "Number of cells",
                number("All", "units", apa.whole),
                number("Best fit", "best_in", apa.whole),
                number("Right direction", "sign_right", apa.whole),
                number("Miss observed", "misses", apa.whole),
                number("Miss predicted too", "misses_predicted", apa.whole),
            ),
        ],
        [f"A cell is a {cell}. RMSE = root mean squared error of the single estimates."],
    )
    cells = fits.fits.assign(context=fits.fits["context"].replace("", None))
    is_open = cells["optimum"].isin(["limit", "undetermined"])
    yield Table(
        "Observed and Predicted Estimates of the Frequent Outcome",
        cells.assign(strength=cells["strength"].mask(is_open | (cells["optimum"] == "fixed"))),
        [
            CONDITION,
            *if_known(text(context, "context")),
            _MODEL,
            number("Strength", "strength"),
            *(
                column
                for kind in ("observed", "predicted")
                for column in under(
                    kind.capitalize(),
                    number("Majority", f"{kind}_majority", apa.proportion),
                    number("Minority", f"{kind}_minority", apa.proportion),
                )
            ),
        ],
        [
            "Means over the participants whose events had a majority and a frequent outcome. The "
            "Rule of Succession has no free strength.",
            "Another model has none shown if the data drive it to the end of its range, or leave "
            "it open." * bool(is_open.any()),
        ],
    )
    yield Chart(
        "Each Contingency Model Against the Estimates",
        lambda: _plot(fits),
        f"Each point is a {cell}. On the diagonal the model is right; "
        "in the grey quadrants it is on the wrong side of .50 (top) or of 0 (bottom). The effect "
        "is the majority’s estimate minus the minority’s.",
    )
    try:
        slope = contingency.dependency_regression(judgements)
    except InputError as error:
        yield Caution(f"The regression between the estimates is missing. {refusal(str(error))}")
        return
    yield apa.rich(
        "The Marginal Model predicts that the minority’s estimate falls as the majority’s rises, "
        "and the Rule of Succession that it does not. Within cells, and with that rule’s "
        "predictions from each participant’s own events held constant, the slope was *b* = {}, "
        "*SE* = {} (clustered by participant), *t*({}) = {}, {}.",
        apa.decimal(slope.slope),
        apa.decimal(slope.se),
        slope.df,
        apa.decimal(slope.t),
        apa.p_clause(slope.p_value),
    )


def _plot(fits: contingency.ModelFits) -> Figure:
    figure = at_page_width(fits.plot())
    for axes in figure.axes[len(MODEL_NAMES) :]:
        axes.set(xlabel="Observed effect", ylabel="Predicted effect")
    return figure
