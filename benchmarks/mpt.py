"""Maximum-likelihood tree models against MPTinR, after one small fit to warm up.

Ours fits all the tables in every round. MPTinR would take minutes for that, so each round gives it
another few of them, and its time is scaled to all. What a call costs it besides the fits, measured
by a call with two tables, is counted only once.

Ours runs with its defaults: 20 starts and profile intervals for a participant, and 5 starts for a
bootstrap sample. MPTinR gets 5 starts and 1. Only our bootstrap's time includes drawing samples.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from measure import Figure, Timing, alternate, report, timed
from peer_r import PeerInR, peer_in_r

from trialtree.analysis import mpt
from trialtree.analysis.mpt.algebra import Floats
from trialtree.analysis.mpt.simulation import draw_counts
from trialtree.analysis.source_memory import Design, default_model
from trialtree.analysis.source_memory.design import VALENCES
from trialtree.experiments.source_memory.latent import model_name
from trialtree.experiments.source_memory.published import PROCESSES

ROUNDS = 3
CROSSED = default_model(Design(empty=[("desirable", "YA"), ("undesirable", "XB")]))
# Group medians and probit SDs, under the model's names.
PUBLISHED = {
    model_name(field, valence, towns=True): figures[:2]
    for field, both in PROCESSES.items()
    for valence, figures in zip(VALENCES, both, strict=True)
}
TRIALS = dict.fromkeys(CROSSED.trees, 6) | {"p_XA": 12, "n_YB": 12, "p_New": 24, "n_New": 24}


def crossed_table(people: int) -> pd.DataFrame:
    medians, sds = ({name: pair[side] for name, pair in PUBLISHED.items()} for side in (0, 1))
    return mpt.simulate(CROSSED, medians, TRIALS, participants=people, probit_sd=sds, seed=people)


def numbered_eqn(model: mpt.Model) -> str:
    lines = [
        f"{tree + 1} {category + 1} {term}"
        for category, (tree, terms) in enumerate(zip(model.tree_of, model.branches, strict=True))
        for term in terms
    ]
    return "\n".join([str(len(lines)), *lines, ""])


def against_mptinr(
    peer: PeerInR | None,
    work: str,
    counts: Floats,
    ours: Callable[[], Floats],
    starts: int,
    each_round: int,
) -> Figure:
    """`ours` fits all rows of `counts`, and returns each one's G2."""
    if peer is None:
        return Figure(work, str(timed(ours)), "MPTinR: not measured", target="50")
    table, path = pd.DataFrame(counts.astype(int)), peer.folder / "model.eqn"
    path.write_text(numbered_eqn(CROSSED))
    their_g2: list[float] = []

    def scaled_round(number: int) -> Timing:
        rows = table[number * each_round :][:each_round]
        two, some = (peer.timed(part, path, starts) for part in (rows[:2], rows))
        their_g2.extend(peer.answers[-1]["g2"])
        more = (len(table) - 2) / (each_round - 2)
        return Timing(
            two.cpu_s + more * (some.cpu_s - two.cpu_s),
            two.wall_s + more * (some.wall_s - two.wall_s),
        )

    took, theirs = alternate(lambda: timed(ours), scaled_round, ROUNDS)
    gain = their_g2 - ours()[: len(their_g2)]
    return Figure(
        work,
        f"{took}; G2 lower in {np.sum(gain > 1e-4)}, higher in {np.sum(gain < -1e-4)}",
        f"{peer}: {theirs}, scaled from {len(their_g2)} fits in {ROUNDS} rounds",
        theirs.cpu_s / took.cpu_s,
        "50",
    )


def individuals(peer: PeerInR | None, table: pd.DataFrame) -> Figure:
    def ours() -> Floats:
        return np.array([fit.g2 for fit in mpt.fit_individuals(CROSSED, table)])

    work, counts = (
        f"crossed sources, {len(table)} individual fits",
        mpt.count_matrix(CROSSED, table),
    )
    return against_mptinr(peer, work, counts, ours, starts=5, each_round=6)


def resamples(peer: PeerInR | None, table: pd.DataFrame, samples: int) -> Figure:
    fit = mpt.fit(CROSSED, table, fia=False)

    def ours() -> Floats:
        return mpt.bootstrap(fit, samples, seed=1).g2

    # The same draws again, in the bootstrap's own batches.
    generator, totals = np.random.default_rng(1), CROSSED.tree_totals(fit.counts)
    counts = np.vstack(
        [draw_counts(CROSSED, fit.expected, totals, 250, generator) for _ in range(samples // 250)]
    )
    assert np.allclose(mpt.maximise(CROSSED, counts).g2, ours())
    work = f"crossed sources, {samples:,} bootstrap fits"
    return against_mptinr(peer, work, counts, ours, starts=1, each_round=25)


def run() -> Iterator[Figure]:
    mpt.bootstrap(mpt.fit(CROSSED, crossed_table(2)), 2)
    study = crossed_table(130)
    with peer_in_r("mpt.R", "MPTinR") as peer:
        yield individuals(peer, study)
        yield resamples(peer, study, 1000)


if __name__ == "__main__":
    report(run())
