"""What an event table implies, for the researcher who is typing it in."""

from collections.abc import Mapping
from math import isnan


def contingency_summary(
    heading: str,
    tables: Mapping[str, tuple[int, int, int, int]],
    options: tuple[str, str],
    outcomes: tuple[str, str],
) -> list[dict[str, str]]:
    """A row for each context, and one for their sum if there are several.

    A table is the first option's good and bad outcomes, then the second option's.
    """
    import numpy as np

    from trialtree.analysis.two_by_two import associations, heuristic_sign, margins

    names, cells = list(tables), np.array(list(tables.values()), dtype=np.int64)
    if len(names) > 1:
        names, cells = [*names, "Pooled"], np.vstack([cells, cells.sum(axis=0)])
    first, second, good, bad = margins(cells)
    phi, delta_p = associations(cells)
    suggested = heuristic_sign(cells)

    def favoured(difference: float) -> str:
        return options[0] if difference > 0 else options[1] if difference < 0 else "neither"

    return [
        {
            heading: name,
            " : ".join(options): f"{first[row]} : {second[row]}",
            " : ".join(outcomes): f"{good[row]} : {bad[row]}",
            "Δp": _rounded(delta_p[row]),
            "φ": _rounded(phi[row]),
            "Truly better": favoured(delta_p[row]),
            "Base rates favour": favoured(suggested[row]),
        }
        for row, name in enumerate(names)
    ]


def _rounded(value: float) -> str:
    return "undefined" if isnan(value) else f"{value:.3f}"
