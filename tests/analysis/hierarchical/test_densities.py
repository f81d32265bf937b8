"""The compiled densities, against finite differences and against scipy."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from trialtree.analysis.hierarchical import kernels
from trialtree.analysis.hierarchical.beta import BetaMpt
from trialtree.analysis.hierarchical.participants import gather
from trialtree.analysis.hierarchical.predictors import build_terms, parse_predictions
from trialtree.analysis.hierarchical.priors import BetaPriors, TraitPriors
from trialtree.analysis.hierarchical.trait import LatentTrait
from trialtree.analysis.hierarchical.trait_density import Held
from trialtree.analysis.mpt import parse_model
from trialtree.analysis.mpt.likelihood import log_probability

MODEL = parse_model(
    """7
old right D*d
old right D*(1-d)*g
old wrong D*(1-d)*(1-g)
old missed (1-D)
new rejected b
new first (1-b)*g
new second (1-b)*(1-g)
"""
)
ALL_FIXED = ["D=FE", "d=FE", "g=FE", "b=FE"]


def people_of(model, count=7):
    rng = np.random.default_rng(5)
    table = pd.DataFrame(rng.integers(0, 9, (count, 6)), columns=model.categories)
    table = table.assign(x=rng.normal(size=count), y=rng.normal(size=count))
    return gather(model, table.assign(site=np.resize(list("uvw"), count)))


def trait(restrictions=(), predict=(), count=7, **priors):
    model = MODEL.restrict(*restrictions)
    people = people_of(model, count)
    terms = build_terms(model, parse_predictions(model, predict), people)
    return LatentTrait.of(model, people.counts, terms, TraitPriors(**priors))


def beta(restrictions=(), **priors):
    model = MODEL.restrict(*restrictions)
    return BetaMpt.of(model, people_of(model).counts, BetaPriors(**priors))


@pytest.mark.parametrize("adapt", [False, True])
@pytest.mark.parametrize(
    "build",
    [
        lambda: trait(),
        lambda: trait(xi_max=0.7, df=9, mu_mean={"g": 1}, mu_sd=0.5),
        lambda: trait(correlated=False, xi_max={"D": 1}),
        lambda: trait(["d=FE"], ["* ~ x + y", "g ~ site"], factor_scale=0.5),
        lambda: trait(["d<D"], ["g ~ x + random(site)"], slope="normal", slope_scale=0.7),
        lambda: trait(ALL_FIXED),
        lambda: trait(["d=FE", "b=FE"], ["g ~ x"], count=200),  # more than one block of people
        lambda: beta(),
        lambda: beta(["d=FE"], alpha_shape=3, beta_rate={"g": 0.5}, minimum=0),
        lambda: beta(ALL_FIXED),
    ],
)
def test_gradient_matches_finite_differences(build, adapt):
    family, rng = build(), np.random.default_rng(1)
    if adapt:
        family = family.adapted([family.start(rng) for _ in range(3)])
    position = family.start(rng)
    position += rng.normal(0, 0.3, len(position))
    step = 1e-5
    numerical = [
        (family.log_density(position + move)[0] - family.log_density(position - move)[0]) / 2 / step
        for move in step * np.eye(len(position))
    ]
    assert family.log_density(position)[1] == pytest.approx(numerical, rel=1e-5, abs=1e-5)


def log_jacobian(transform, position):
    step = 1e-6
    columns = [
        (transform(position + move) - transform(position - move)) / 2 / step
        for move in step * np.eye(len(position))
    ]
    return np.linalg.slogdet(np.array(columns))[1]


def assert_same_up_to_a_constant(family, natural, log_posterior):
    """`natural` maps a position to the model's own parameters, whose density is `log_posterior`."""
    rng = np.random.default_rng(2)
    family = family.adapted([family.start(rng) for _ in range(3)])
    gaps = []
    for sign in (1, 1, -1, -1):
        position = family.start(rng)
        position[3] *= sign  # in the latent-trait test, an SD
        expected = log_posterior(natural(family, position))
        expected += log_jacobian(lambda p: natural(family, p), position)
        gaps.append(family.log_density(position)[0] - expected)
    assert np.ptp(gaps) < 1e-4


def log_likelihood(family, theta):
    return (family.counts.T * np.log(family.model.probabilities(theta))).sum()


@pytest.mark.parametrize("count", [7, 200])
def test_trait_density_is_treebugs_model_with_xi_integrated_numerically(count):
    family = trait(["d=0.3", "b=0.6"], ["g ~ x"], count, xi_max=1.5)
    x = people_of(MODEL, count).numbers("x")

    def natural(family, position):
        draws = family.group_draws(position[None, : family.group_size])
        group = [v[0] for q in ("mu", "sigma", "rho", "slope") for v in draws[q].values()]
        return np.concatenate([group, special.ndtri(family.theta(position)).ravel()])

    def log_posterior(values):
        mu, sd, rho, slope, link = values[:2], values[2:4], values[4], values[5], values[6:]
        link = link.reshape(-1, 2)
        correlation = np.array([[1, rho], [rho, 1]])
        nodes, weights = special.roots_legendre(40)
        grid = np.stack(np.meshgrid(*[(nodes + 1) * 0.75] * 2), axis=-1).reshape(-1, 2)
        raw = sd / grid
        wishart = stats.invwishart(3, np.eye(2)).pdf(
            (correlation * raw[:, None] * raw[..., None]).T
        )
        # (sd, rho) to the three entries of the raw covariance matrix, for given xi.
        jacobian = 4 * raw.prod(axis=1) ** 2 / grid.prod(axis=1)
        covariance_prior = np.outer(weights, weights).ravel() @ (wishart * jacobian)
        residual = link - mu - np.outer(x - x.mean(), [0, slope])
        return (
            np.log(covariance_prior)
            + stats.norm.logpdf(mu).sum()
            + stats.cauchy.logpdf(slope, scale=1 / x.std(ddof=1))
            + stats.multivariate_normal(cov=correlation * np.outer(sd, sd)).logpdf(residual).sum()
            + log_likelihood(family, special.ndtr(link))
        )

    assert family.model.parameters == ("D", "g")
    assert_same_up_to_a_constant(family, natural, log_posterior)


def test_beta_density_is_the_textbook_one():
    family = beta(["d=0.3", "b=FE"], alpha_shape=2)

    def natural(family, position):
        draws = family.group_draws(position[None, : family.group_size])
        shapes = [v[0] for q in ("alpha", "beta") for v in draws[q].values()]
        theta = family.theta(position)
        return np.concatenate([shapes, theta[0, 2:], theta[:, :2].ravel()])

    def log_posterior(values):
        alpha, beta, shared, theta = values[:2], values[2:4], values[4], values[5:].reshape(-1, 2)
        return (
            stats.gamma(2, scale=10).logpdf(alpha).sum()
            + stats.gamma(1, scale=10).logpdf(beta).sum()
            + stats.beta(alpha, beta).logpdf(theta).sum()
            + log_likelihood(family, np.column_stack([theta, np.full(len(theta), shared)]))
        )

    assert family.model.parameters == ("D", "g", "b")
    assert_same_up_to_a_constant(family, natural, log_posterior)


@pytest.mark.parametrize(
    "build", [lambda: trait(predict=["g ~ x"]), lambda: trait(correlated=False), beta]
)
def test_a_position_means_the_same_in_better_coordinates(build):
    family, rng = build(), np.random.default_rng(3)
    better = family.adapted([family.start(rng) for _ in range(3)])
    old = family.start(rng) * rng.choice([-1, 1], len(family.start(rng)))
    new = better.translate(old, family)
    assert abs(new - old).max() > 0.1
    assert better.theta(new) == pytest.approx(family.theta(old))
    before = family.group_draws(old[None, : family.group_size])
    after = better.group_draws(new[None, : family.group_size])
    for quantity, named in before.items():
        for name, value in named.items():
            assert after[quantity][name] == pytest.approx(value)


def test_a_held_coefficient_leaves_a_standard_normal_in_its_place():
    family = trait(predict=["g ~ x"])
    position = family.start(np.random.default_rng(4))
    position[4] = 0.25
    total, gradient = family.log_density(position)
    position[4], gradient[4] = 2.0, -2.0
    held = family.holding(Held(4, 0.25))(position)
    assert held[0] == pytest.approx(total - 2)
    assert held[1] == pytest.approx(gradient)


def test_a_pickled_density_reads_its_own_copy_of_the_data():
    family = trait()
    position = family.start(np.random.default_rng(4))
    expected = family.log_density(position)[0]
    copy = pickle.loads(pickle.dumps(family))
    family.counts[:] = 0
    assert family.log_density(position)[0] != expected
    assert copy.log_density(position)[0] == expected


def test_special_functions_match_scipy():
    x, tail, height = np.linspace(-9, 9, 1401), np.empty(1401), np.empty(1401)
    kernels.normal_tails(x, tail, height)
    assert tail == pytest.approx(special.ndtr(-abs(x)), rel=1e-7, abs=0)
    assert height == pytest.approx(stats.norm.pdf(x), rel=1e-7, abs=0)
    p = np.concatenate([np.geomspace(1e-307, 1, 999), np.linspace(0.01, 1.1, 999), [1 - 1e-15]])
    assert list(map(log_probability, p)) == pytest.approx(np.log(p), rel=5e-16, abs=0)
    assert (log_probability(0.0), log_probability(1.0)) == (-np.inf, 0)
    for x in np.geomspace(1e-3, 3e3, 60):
        assert kernels.digamma(x) == pytest.approx(special.digamma(x), abs=1e-10)
        for shape in (1.0, 3.0, 8.0, 50.5):
            expected = np.log(special.gammainc(shape, x))
            assert kernels.log_gamma_cdf(shape, x)[0] == pytest.approx(expected, abs=1e-10)
