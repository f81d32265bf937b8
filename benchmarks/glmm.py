"""Logistic mixed models against lme4's glmer with its default control.

Both sides are timed from the table in memory to the fit with standard errors, after one small
fit to warm up.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from measure import Figure, alternate, report, timed
from peer_r import PeerInR, peer_in_r

from trialtree.analysis.glmm import fit_glmm

UNCORRELATED = "y ~ a*b + (a*b || id)"
# A trial-level covariate leaves no two rows alike, so none can be pooled.
COVARIATE = "y ~ a*b + x + (a | id)"
# One fit cannot be split, and glmer takes up to half a minute for a large one.
ROUNDS = {(76, UNCORRELATED): 2, (76, COVARIATE): 3, (760, UNCORRELATED): 1, (760, COVARIATE): 1}


def simulate(people: int) -> pd.DataFrame:
    """A 2 x 2 within design with 8 trials a cell."""
    random = np.random.default_rng(people)
    person = np.repeat(np.arange(people), 32)
    a, b = (np.resize(codes, len(person)) for codes in ([-0.5, 0.5], [-0.5, -0.5, 0.5, 0.5]))
    x = random.normal(size=len(person)).round(4)
    slopes = random.normal([0.3, 0.6, -0.4, 0.5], [0.8, 0.5, 0.5, 0.3], (people, 4))[person]
    log_odds = (slopes * np.column_stack([np.ones_like(a), a, b, a * b])).sum(axis=1) + 0.2 * x
    y = (random.logistic(size=len(person)) < log_odds).astype(int)
    return pd.DataFrame({"id": person, "a": a, "b": b, "x": x, "y": y})


def compare(lme4: PeerInR | None, people: int, formula: str, rounds: int) -> Figure:
    table, fits = simulate(people), []
    ours = partial(timed, lambda: fits.append(fit_glmm(table, formula)))
    work = f"`{formula}`, {people} x 32 trials".replace("|", "\\|")
    if lme4 is None:
        return Figure(work, str(ours()), "lme4: not measured", target="5")
    took, theirs = alternate(ours, lambda _: lme4.timed(table, formula), rounds)
    return Figure(
        f"{work}, {rounds} round(s)",
        f"{took}; log-likelihood {fits[0].loglik:.3f}",
        f"{lme4}: {theirs}; log-likelihood {lme4.answers[-1]['loglik']:.3f}",
        theirs.cpu_s / took.cpu_s,
        "5",
    )


def run() -> Iterator[Figure]:
    fit_glmm(simulate(10), "y ~ 1 + (1 | id)")
    with peer_in_r("glmm.R", "lme4") as lme4:
        for (people, formula), rounds in ROUNDS.items():
            yield compare(lme4, people, formula, rounds)


if __name__ == "__main__":
    report(run())
