"""Hierarchical MPT models beside TreeBUGS, in effective draws per CPU second.

TreeBUGS takes about half an hour. Each of our measurements runs in a process of its own.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import hierarchical_peer as peer
import pandas as pd
from measure import Figure, Timing, report, timed

from trialtree.analysis.mpt import Model, read_model, simulate

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "reference"


class Problem(NamedTuple):
    model_file: Path
    restrictions: list[str]
    peer_chains: int
    seeds: range
    target: str

    @property
    def model(self) -> Model:
        return read_model(self.model_file, self.restrictions)


PROBLEMS = {
    "arnold2013": Problem(
        REFERENCE / "models/2htsm.eqn", ["D1=D2=D3", "d1=d2", "a=g"], 3, range(101, 106), "10"
    ),
    "crossed-source": Problem(
        REFERENCE / "models/crossed_source_8trees.eqn",
        ["dp_group=ep_group", "dn_group=en_group"],
        2,
        range(101, 104),
        "500",
    ),
}


def true_values() -> pd.DataFrame:
    return pd.read_csv(REFERENCE / "data/crossed_source_sim_true_group.csv", index_col=0)


def counts_of(name: str, people: int = 0, sample: int = 0) -> pd.DataFrame:
    """The problem's data, or so many people simulated from the crossed-source truth."""
    model = PROBLEMS[name].model
    if name == "arnold2013":
        table = pd.read_csv(REFERENCE / "data/arnold2013.csv").query("group == 'encoding'")
    else:
        table = pd.read_csv(REFERENCE / "data/crossed_source_sim.csv")
    table = table[[column for column in table.columns if column in model.categories]]
    if not people:
        return table
    truth = true_values()
    trials = model.tree_totals(table[list(model.categories)].iloc[0]).astype(int)
    return simulate(
        model,
        dict(zip(truth.index, truth["median"], strict=True)),
        dict(zip(model.trees, trials.tolist(), strict=True)),
        participants=people,
        probit_sd=dict(zip(truth.index, truth["probit_sd"], strict=True)),
        seed=people + sample,
    )


def covers_truth(estimates: pd.DataFrame) -> pd.Series[bool]:
    """Whether each true crossed-source median and SD lies in its interval."""
    table = true_values()
    truth = pd.concat({"median": table["median"], "sigma": table["probit_sd"]})
    rows = estimates.set_index(["quantity", "parameter"]).loc[truth.index]
    return pd.Series(truth.between(rows["lower"], rows["upper"]), dtype=bool)


class OurFit(NamedTuple):
    cpu_s: float
    wall_s: float
    ess: float
    rhat: float
    divergences: int
    covered: int | None
    """How many of the 28 true group medians and SDs lie in their 95% intervals."""

    def __str__(self) -> str:
        return (
            f"{Timing(self.cpu_s, self.wall_s)}, ESS {self.ess:.0f}, R-hat {self.rhat:.3f}, "
            f"{self.divergences} divergences"
        ) + ("" if self.covered is None else f", {self.covered} of 28 true values covered")


def fit_here(name: str, people: int, seeds: list[int]) -> None:
    """Prints the fits as JSON. A token fit first loads the libraries and the compiled code."""
    from trialtree.analysis.hierarchical import Sampling, fit_latent_trait

    model, counts = PROBLEMS[name].model, counts_of(name, people)
    fit_latent_trait(model, counts.head(3), sampling=Sampling(chains=2, warmup=20, max_draws=20))

    def measure(seed: int) -> OurFit:
        fits = []
        timing = timed(lambda: fits.append(fit_latent_trait(model, counts, seed=seed)))
        posterior = fits[0].posterior
        worst = posterior.convergence.ess_min, posterior.convergence.rhat_max
        covered = int(covers_truth(fits[0].to_frame()).sum()) if name == "crossed-source" else None
        return OurFit(timing.cpu_s, timing.wall_s, *worst, posterior.divergences, covered)

    print(json.dumps([measure(seed) for seed in seeds]))


def fit_apart(name: str, seeds: range, people: int = 0, **environment: str) -> list[OurFit]:
    command = [sys.executable, __file__, name, str(people), *map(str, seeds)]
    printed = subprocess.check_output(command, env=os.environ | environment)
    return [OurFit(*fit) for fit in json.loads(printed)]


def compare(peer_fits: dict[str, peer.PeerFit]) -> Iterator[Figure]:
    from trialtree.analysis.hierarchical.sampling import rhat_and_ess

    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (
            timed(lambda: fit_apart("arnold2013", range(0), NUMBA_CACHE_DIR=cache))
            for _ in range(2)
        )
    yield Figure("Start-up on first use, with compilation", str(cold))
    yield Figure("Start-up afterwards", str(warm))
    for name, problem in PROBLEMS.items():
        fits = fit_apart(name, problem.seeds)
        for seed, fit in zip(problem.seeds, fits, strict=True):
            yield Figure(f"{name}, seed {seed}", str(fit))
        ours = median(fit.ess / fit.cpu_s for fit in fits)
        theirs, ratio = "TreeBUGS: not measured", None
        if name in peer_fits:
            draws, cpu_s = peer_fits[name].draws, peer_fits[name].cpu_s
            rhat, ess = zip(*map(rhat_and_ess, draws.transpose(2, 0, 1)), strict=True)
            ratio = ours / (min(ess) / cpu_s)
            theirs = (
                f"TreeBUGS: {min(ess) / cpu_s:.3g} ({cpu_s:,.0f} s CPU, ESS {min(ess):.0f}, "
                f"R-hat {max(rhat):.3f})"
            )
        work = f"{name}: effective draws per CPU second, worst parameter, median of the seeds"
        yield Figure(work, f"{ours:.3g}", theirs, ratio, problem.target)


def scaling() -> Iterator[Figure]:
    cpu_s = []
    for people in (130, 1300):
        fits = fit_apart("crossed-source", range(3), people)
        for seed, fit in enumerate(fits):
            yield Figure(f"{people:,} simulated people, seed {seed}", str(fit))
        cpu_s.append(median(fit.cpu_s for fit in fits))
    growth = f"{cpu_s[1] / cpu_s[0]:.1f} times the CPU time"
    yield Figure("Ten times the people, median of the seeds", growth, target="about 20 times")


def run() -> Iterator[Figure]:
    if not REFERENCE.is_dir():
        yield Figure("Hierarchical MPT", "not measured: needs ../shared/reference")
        return
    peer_fits = {
        name: peer.trait_mpt(one.model_file, counts_of(name), one.restrictions, one.peer_chains)
        for name, one in PROBLEMS.items()
        if peer.installed()
    }
    yield from compare(peer_fits)
    yield from scaling()


if __name__ == "__main__":
    if sys.argv[1:]:
        fit_here(sys.argv[1], int(sys.argv[2]), [int(seed) for seed in sys.argv[3:]])
    else:
        report(run())
