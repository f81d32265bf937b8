"""Simulation-based calibration (Talts et al. 2018) of the hierarchical models.

Parameters are drawn from the priors and data from the parameters. If the sampler is right, each
true value's rank among its posterior draws is uniform. The likelihood is ranked too, because a
sampler that ignored the data would pass on the parameters alone (Modrák et al. 2023).
"""

from collections import defaultdict
from collections.abc import Iterator

import hierarchical as crossed
import numpy as np
import pandas as pd
from measure import Figure, report
from scipy import stats

from trialtree.analysis.hierarchical import (
    BetaPriors,
    Sampling,
    TraitPriors,
    fit_latent_trait,
    prior_predictive,
)
from trialtree.analysis.hierarchical.fit import fit_specified
from trialtree.analysis.hierarchical.specification import specify
from trialtree.analysis.mpt import parse_model, simulate

MODEL = parse_model(
    "6\nold hit D\nold hit (1-D)*g\nold miss (1-D)*(1-g)\n"
    "new rejection D\nnew rejection (1-D)*(1-g)\nnew alarm (1-D)*g\n"
)
CASES: dict[str, tuple[TraitPriors | BetaPriors, list[str]]] = {
    "latent trait, default priors": (TraitPriors(), []),
    "latent trait with a slope and a factor": (TraitPriors(xi_max=1), ["g ~ x", "D ~ group"]),
    "beta-MPT, default priors": (BetaPriors(), []),
}
REPLICATIONS, PEOPLE, TRIALS = 100, 8, 12
SAMPLING = Sampling(chains=2, warmup=100, max_draws=100)


def ranks(priors: TraitPriors | BetaPriors, predict: list[str]) -> pd.DataFrame:
    """Replications x quantities, each rank spread evenly over its share of (0, 1)."""
    rng = np.random.default_rng(0)
    design = simulate(MODEL, {"D": 0.5, "g": 0.5}, TRIALS, participants=PEOPLE)
    design = design.assign(x=rng.normal(size=PEOPLE), group=["u", "v"] * (PEOPLE // 2))
    truth = prior_predictive(MODEL, design, priors=priors, predict=predict, draws=REPLICATIONS)
    found = defaultdict(list)
    for index, counts in enumerate(truth.counts):
        design[list(MODEL.categories)] = counts
        specification = specify(MODEL, design, priors, predict=predict)
        posterior = fit_specified(specification, SAMPLING, 0.95, index, None).posterior
        theta = np.concatenate([truth.theta[index, None], *posterior.theta(200)])
        by_cell = stats.poisson.logpmf(counts, TRIALS * MODEL.probabilities(theta))
        loglik = np.asarray(by_cell).sum(axis=(1, 2))
        pairs = {"log-likelihood": (loglik[0], loglik[1:])} | {
            f"{quantity}[{name}]": (truth.draws[quantity][name][index], draws.ravel())
            for quantity, named in posterior.draws.items()
            for name, draws in named.items()
        }
        for name, (true, draws) in pairs.items():
            thinned = draws[::5]
            found[name].append(((thinned < true).sum() + rng.random()) / (len(thinned) + 1))
    return pd.DataFrame(found)


def crossed_source_coverage(samples: int = 30) -> Figure:
    """The reference data are one sample from their true values. These are fresh ones."""
    name = "crossed-source"
    fits = (
        fit_latent_trait(crossed.PROBLEMS[name].model, crossed.counts_of(name, 130, sample))
        for sample in range(1, samples + 1)
    )
    found = [(crossed.covers_truth(fit.to_frame()), bool(fit.warnings())) for fit in fits]
    covered = pd.concat([one for one, _ in found], axis=1)
    worst = covered.mean(axis=1).nsmallest(4)
    return Figure(
        f"Coverage of 95% intervals, {samples} samples of 130 people with crossed sources",
        f"{covered.to_numpy().mean():.1%}; {covered.sum().min()} to {covered.sum().max()} of 28 in "
        f"a sample; lowest {worst.round(2).to_dict()}; {sum(w for _, w in found)} fits warn",
        target="about 95%",
    )


def run() -> Iterator[Figure]:
    for name, case in CASES.items():
        table = ranks(*case)
        p_values = pd.Series(np.asarray(stats.kstest(table, "uniform").pvalue), table.columns)
        corrected = min(1.0, float(p_values.min()) * len(p_values))
        covered = ((table - 0.5).abs() < 0.45).to_numpy().mean()
        yield Figure(
            f"Calibration, {name}: {REPLICATIONS} data sets, {len(p_values)} quantities",
            f"{'passes' if corrected > 0.05 else 'FAILS'}: smallest Kolmogorov-Smirnov p "
            f"{corrected:.2f} after Bonferroni ({p_values.idxmin()}); 90% intervals cover "
            f"{covered:.1%}",
            target="p above 0.05",
        )
    if crossed.REFERENCE.is_dir():
        yield crossed_source_coverage()


if __name__ == "__main__":
    report(run())
