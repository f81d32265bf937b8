"""How often the QODS intervals cover the truth, and its tests reject it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from measure import Figure, report, timed
from numpy.typing import NDArray

from trialtree.analysis import qods

# Invented: most people choose p alone, p and q, or everything, so the cards are associated.
HABITS = (2, 2, 5, 1, 2, 4, 1, 1, 30, 4, 32, 2, 2, 1, 1, 10)


def run() -> Iterator[Figure]:
    generator = np.random.default_rng(1)
    places = {"interior": (0.3, 0.36), "edge": (0.4, 0.4), "ridge": (0.01, 0.013)}
    for place, truth in places.items():
        shares = qods.pattern_probabilities(qods.selection_tendency(*truth), like=HABITS)
        groups = pd.DataFrame(generator.multinomial(45, shares, 1000), columns=qods.PATTERNS)
        fits = qods.fit(groups, resamples=199).to_frame()
        covered = [
            ((fits[f"{name}_low"] <= value) & (value <= fits[f"{name}_high"])).mean()
            for name, value in zip(("prob_p", "prob_q"), truth, strict=True)
        ]
        yield Figure(
            f"1,000 groups of 45 with associated cards, {place} {truth}",
            f"95% intervals cover {covered[0]:.1%} and {covered[1]:.1%}; a true model is rejected "
            f"by p_bootstrap in {(fits['p_bootstrap'] <= 0.05).mean():.1%}, "
            f"by p_value in {(fits['p_value'] <= 0.05).mean():.1%}",
        )
        yield _false_differences(place, generator.multinomial(45, shares, (2000, 2)))


def _false_differences(place: str, studies: NDArray[np.int64]) -> Figure:
    tests: list[qods.DifferenceTests] = []
    timing = timed(lambda: tests.append(qods.difference_test(studies, resamples=199)))
    return Figure(
        f"2,000 tests of two equal groups, 199 permutations each, {place}",
        f"{timing}; p_value rejects {(tests[0].p_value <= 0.05).mean():.1%}, "
        f"p_chi_square {(tests[0].p_chi_square <= 0.05).mean():.1%}",
    )


if __name__ == "__main__":
    report(run())
