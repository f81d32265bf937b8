"""The Bayesian mixed ANOVA against BayesFactor's anovaBF.

Both start from the table in memory, after a small warm-up. Ours is timed with its defaults, and
again with the fewest draws (1,000, doubled as needed) that leave its errors no larger than those of
anovaBF's first round, rank for rank. The ratio is for that second setting. On the large table
anovaBF gets a quarter of its default 10,000 iterations a round, which would take a minute.
"""

import itertools
from collections.abc import Collection, Iterator
from functools import partial

import numpy as np
import pandas as pd
from measure import Figure, Timing, alternate, mean_of, report, timed
from peer_r import PeerInR, peer_in_r

from trialtree.analysis.anova import bayesian_anova
from trialtree.analysis.anova.bayes import DEFAULT_DRAWS, MIN_DRAWS, NULL_MODEL

WITHIN = ["town", "group"]


def simulate(people: int) -> pd.DataFrame:
    """Two conditions of unequal size, by two towns and two groups within participants."""
    random = np.random.default_rng(people)
    cells = [range(people), ["X", "Y"], ["A", "B"]]
    table = pd.MultiIndex.from_product(cells, names=["id", "town", "group"]).to_frame(index=False)
    effects = 0.8 * (table["town"] == "X") + 0.3 * (table["group"] == "A")
    return table.assign(
        condition=np.where(table["id"] < 0.45 * people, "given", "withheld"),
        y=random.normal(effects + random.normal(scale=0.7, size=people)[table["id"]]),
    )


def ours(table: pd.DataFrame, between: list[str], draws: int) -> tuple[Timing, pd.DataFrame]:
    fits = []
    fit = partial(bayesian_anova, participant="id", between=between, within=WITHIN, draws=draws)
    took = timed(lambda: fits.append(fit(table, "y")))
    models = fits[0].models
    return took, models[models["model"] != NULL_MODEL]


def compare(
    peer: PeerInR | None, people: int, between: list[str], iterations: int, rounds: int
) -> Iterator[Figure]:
    table = simulate(people)
    took, models = ours(table, between, DEFAULT_DRAWS)
    work = f"Bayes factors of {len(models) + 1} models, {people} participants"
    yield Figure(
        f"{work}, default draws", _summary(took, models["error"], models["log_bf10"].max())
    )

    work += f", at the error of {iterations:,} iterations, {rounds} rounds"
    if peer is None:
        yield Figure(work, "not measured", "BayesFactor: not measured", target="5")
        return
    their_fit = partial(peer.timed, table, f"y ~ {'*'.join(between + WITHIN)} + id", iterations)
    first = their_fit()
    found = peer.answers[-1]
    for draws in (MIN_DRAWS * 2**doublings for doublings in itertools.count()):
        models = ours(table, between, draws)[1]
        if (np.sort(models["error"]) <= np.sort(found["errors"])).all():
            break
    took, later = alternate(
        lambda: ours(table, between, draws)[0], lambda _: their_fit(), rounds - 1
    )
    theirs = mean_of([first, *[later] * (rounds - 1)])
    yield Figure(
        work,
        _summary(took, models["error"], models["log_bf10"].max()),
        f"{peer}: {_summary(theirs, found['errors'], found['best_log_bf'])}",
        theirs.cpu_s / took.cpu_s,
        "5",
    )


def _summary(took: Timing, errors: Collection[float], best: float) -> str:
    return f"{took}; error {min(errors):.2%} to {max(errors):.2%}; best log BF {best:.2f}"


def run() -> Iterator[Figure]:
    bayesian_anova(simulate(5), "y", participant="id", within=["town"], draws=1000)
    with peer_in_r("anova.R", "BayesFactor") as peer:
        yield from compare(peer, 12, [], iterations=10_000, rounds=5)
        yield from compare(peer, 130, ["condition"], iterations=2_500, rounds=2)


if __name__ == "__main__":
    report(run())
