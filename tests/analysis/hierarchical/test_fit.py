import threading
from dataclasses import fields, replace
from io import BytesIO

import numpy as np
import pytest
from scipy import stats

from support.hierarchical import RECOGNITION, TOKEN, recognition_data
from trialtree.analysis.errors import InputError
from trialtree.analysis.hierarchical import (
    Sampling,
    TraitPriors,
    fit_beta_mpt,
    fit_latent_trait,
    sampler,
)
from trialtree.analysis.hierarchical.callback import Density, status
from trialtree.analysis.hierarchical.plots import OF_FIT
from trialtree.analysis.hierarchical.sampling import sample
from trialtree.analysis.hierarchical.specification import specify
from trialtree.analysis.mpt import parse_model, simulate

DATA = recognition_data()
PREDICT = ["g ~ age", "D ~ group"]


@pytest.fixture(scope="module")
def fit():
    return fit_latent_trait(RECOGNITION, DATA, predict=PREDICT)


@pytest.fixture(scope="module")
def unfinished():
    return fit_latent_trait(RECOGNITION, DATA, predict=PREDICT, sampling=TOKEN)


def test_slopes_are_per_unit_and_groups_differ_as_simulated(fit):
    assert fit.warnings() == []
    slope = fit.to_dict()["slopes"]["g~age"]
    assert slope["lower"] < 0.05 < slope["upper"] < 0.08
    medians = fit.group_medians().to_frame().set_index("level")["mean"]
    assert medians.to_dict() == pytest.approx({"u": 0.655, "v": 0.345}, abs=0.07)
    (row,) = fit.group_differences().to_frame().itertuples()
    assert (row.difference, row.p_positive) == ("u - v", 1)
    assert row.lower < 0.311 < row.upper


def test_differences_are_taken_draw_by_draw(fit):
    (row,) = fit.differences([("D", "g")]).to_frame().itertuples()
    draws = fit.draws("median", "D") - fit.draws("median", "g")
    assert (row.lower, row.upper) == pytest.approx(np.quantile(draws, [0.025, 0.975]))


def test_separate_fits_are_independent_even_from_one_seed(fit):
    row = fit.minus(fit).to_frame().iloc[0]
    assert row["sd"] == pytest.approx(2**0.5 * fit.median("D").std(), rel=0.1)


def test_people_without_ids_are_said_to_be_numbered():
    fit = fit_latent_trait(RECOGNITION, DATA.drop(columns="id").tail(3), sampling=TOKEN)
    assert "counts their rows" in fit.individuals().notes()[-1]


def test_individual_estimates_belong_to_their_ids(fit):
    estimates = fit.individuals().to_frame().query("parameter == 'D'").set_index("id")["mean"]
    by_hand = (DATA["hit"] - DATA["alarm"]) / 40
    # Within a group, because estimates shrink towards their group's mean.
    for _, people in DATA.assign(by_hand=by_hand).groupby("group"):
        assert np.corrcoef(estimates[people["id"].astype(str)], people["by_hand"])[0, 1] > 0.9


def test_arviz_reads_the_draws(fit):
    import arviz_stats

    tree = fit.to_arviz()
    assert float(arviz_stats.ess(tree)["sigma"].sel(sigma_of="g")) == pytest.approx(
        fit.posterior.convergence.ess["sigma[g]"]
    )
    assert tree["observed_data"]["counts"].sel(id="101", category="hit") == DATA["hit"][0]
    assert tree["people"]["theta"].shape[2:] == (30, 2)


def test_it_samples_on_until_the_target_is_met_and_keeps_memory_bounded():
    fit = fit_beta_mpt(RECOGNITION, DATA.head(6), sampling=Sampling(chains=2, min_ess=2000))
    assert fit.converged
    assert fit.to_frame().query("quantity in ('mean', 'sd')")["ess"].min() >= 2000
    assert fit.posterior.draw_count > 1000
    assert len(fit.posterior.positions[0]) <= sampler.MOST_POSITIONS
    # The thinned positions are the draws that their labels say.
    tree = fit.to_arviz()
    draw = int(tree["people"]["draw"][-1])
    position = fit.posterior.positions[0][-1][None, :4].astype(float)
    alpha = fit.posterior.families[0].group_draws(position)["alpha"]["D"][0]
    assert alpha == pytest.approx(fit.draws("alpha", "D")[0, draw], rel=1e-5)


def test_the_memory_budget_limits_the_draws():
    # 65 coordinates take 2,080 bytes a step in two chains, so a megabyte holds 480 steps.
    sampling = Sampling(chains=2, warmup=400, max_memory_gb=0.001)
    fit = fit_latent_trait(RECOGNITION, DATA, sampling=sampling)
    assert fit.notes()[0].startswith("NOT CONVERGED after 2 chains of 80 draws")


def test_a_seed_repeats_the_fit(unfinished):
    again = fit_latent_trait(RECOGNITION, DATA, predict=PREDICT, sampling=TOKEN)
    other = fit_latent_trait(RECOGNITION, DATA, predict=PREDICT, sampling=TOKEN, seed=2)
    assert again.to_dict() == unfinished.to_dict()
    assert not np.isin(other.median("D"), unfinished.median("D")).any()


def test_an_unconverged_fit_says_so_first_everywhere(unfinished):
    fit = unfinished
    assert not fit.to_dict()["converged"]
    for result in (
        fit,
        fit.correlations(),
        fit.individuals(),
        fit.differences([("D", "g")]),
        fit.group_medians(),
        fit.group_differences(),
        fit.bayes_factors(),
        fit.check(),
        fit.check().individuals,
        fit.loo(),
    ):
        assert str(result).startswith("NOT CONVERGED")
        assert result.to_dict()["notes"][0].startswith("NOT CONVERGED")
    assert fit.bayes_factors().to_frame()["bf10"].isna().all()
    assert "NOT CONVERGED" in fit.minus(fit).notes()[0]
    assert fit.to_arviz()["posterior"].attrs["warnings"].startswith("NOT CONVERGED")
    for kind in OF_FIT:
        assert fit.plot(kind).get_suptitle().startswith("NOT CONVERGED")


def normal_with_a_cliff(size, position, gradient, total, arguments):
    total[0] = 0.0
    for index in range(size):
        total[0] -= position[index] ** 2 / 2
        gradient[index] = -position[index]
    return status(total[0] if position[size - 1] < arguments[0][0] else -np.inf, np.zeros(1))


def test_divergences_are_counted_and_come_first(fit):
    class Cliff(type(fit.specification.family)):
        log_density = Density(normal_with_a_cliff, (1.0,))

        def translate(self, position, source):
            return position

    family = specify(RECOGNITION, DATA, TraitPriors()).family
    posterior = sample(Cliff(*(getattr(family, f.name) for f in fields(family))), TOKEN, 1, None)
    assert 0 < posterior.divergences <= 60
    posterior = replace(fit.posterior, diverging=posterior.diverging)
    assert str(replace(fit, posterior=posterior)).startswith("DIVERGENCES")


def test_labels_stay_text_in_figures():
    data = DATA.rename(columns={"age": r"$\nosuch$"})
    fit = fit_latent_trait(RECOGNITION, data, predict=r"g ~ $\nosuch$", sampling=TOKEN)
    for kind in ("regression", "density"):
        fit.plot(kind).savefig(BytesIO(), format="png", dpi=30)
    assert fit.plot("regression").axes[0].get_xlabel() == r"$\nosuch$"


def test_progress_runs_in_the_callers_thread_and_can_cancel(monkeypatch):
    calls, chains = [], []
    stop = sampler.Chain.stop
    monkeypatch.setattr(sampler.Chain, "stop", lambda chain: (stop(chain), chains.append(chain)))

    def progress(done, total):
        calls.append((threading.get_ident(), done, total))
        if done > 700:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit_latent_trait(RECOGNITION, DATA, sampling=Sampling(warmup=100_000), progress=progress)
    threads, done, totals = zip(*calls, strict=True)
    assert set(threads) == {threading.get_ident()}
    assert list(done) == sorted(done) and done[-1] < totals[-1]
    assert len(chains) == 12  # two pilots and the run itself, each of four chains


def test_parameters_held_equal_have_the_conjugate_posterior():
    model = parse_model("2\nt yes p\nt no (1-p)\n").restrict("p=FE")
    data = DATA.head(3).assign(yes=[1, 2, 0], no=[5, 3, 6])
    expected = stats.beta(4, 15)
    for function in (fit_latent_trait, fit_beta_mpt):
        draws = function(model, data).median("p")
        assert draws.mean() == pytest.approx(expected.mean(), abs=0.15 * expected.std())
        assert draws.std() == pytest.approx(expected.std(), rel=0.1)


@pytest.mark.parametrize("function", [fit_latent_trait, fit_beta_mpt])
def test_one_parameter_held_equal_and_an_order_restriction(function):
    fixed = function(RECOGNITION.restrict("g=FE"), DATA, sampling=TOKEN)
    assert fixed.individuals().to_frame().query("parameter == 'g'")["mean"].std() < 1e-12
    assert not {"sigma", "sd"} & set(fixed.to_dict()["parameters"]["g"])
    assert fixed.correlations().to_frame().empty

    ordered = function(RECOGNITION.restrict("g<D"), DATA, sampling=TOKEN)
    people = ordered.individuals().to_frame().pivot(index="id", columns="parameter", values="mean")
    assert (people["g"] < people["D"]).all()
    assert "implied" in set(ordered.to_frame()["quantity"])


def test_without_information_the_posterior_is_treebugs_prior():
    """The integrated prior that is sampled, against the plain one, with three correlations."""
    model = parse_model("4\nt w a*b\nt x a*(1-b)\nt y (1-a)*c\nt z (1-a)*(1-c)\n")
    data = simulate(model, dict.fromkeys("abc", 0.5), 1, participants=2)
    family = specify(model, data, TraitPriors(xi_max={"b": 1})).family
    family = replace(family, counts=0 * family.counts)
    posterior = sample(family, Sampling(min_ess=1200), 1, None)
    prior, _ = family.prior(20_000, np.random.default_rng(0))
    for quantity in ("mu", "sigma", "rho"):
        for name, draws in posterior.draws[quantity].items():
            assert stats.ks_2samp(draws.ravel(), prior[quantity][name]).statistic < 0.05
    # With one more degree of freedom than parameters, each correlation is uniform.
    assert stats.kstest(prior["rho"]["a,c"], "uniform", (-1, 2)).statistic < 0.02


def test_an_unidentified_model_is_named():
    fit = fit_latent_trait(RECOGNITION, DATA.assign(alarm=0, rejection=0), sampling=TOKEN)
    assert any(note.startswith("Not identifiable: D, g") for note in fit.notes())


def test_asking_for_what_the_fit_lacks(unfinished):
    plain = fit_beta_mpt(RECOGNITION, DATA, sampling=TOKEN)
    for ask, message in (
        (plain.bayes_factors, "no slope"),
        (plain.group_medians, "no factor"),
        (lambda: plain.plot("regression"), "no slope"),
        (lambda: plain.plot("pie"), "no plot 'pie'"),
        (lambda: unfinished.draws("sigma", "x"), "only 'D', 'g'"),
        (lambda: unfinished.differences([("D", "x")]), "no parameter 'x'"),
    ):
        with pytest.raises(InputError, match=message):
            ask()
