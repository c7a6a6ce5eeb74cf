"""The predictive distribution against SciPy's normals and quadrature."""

import numpy as np
import pytest
from scipy.stats import norm

from bayes_petro.gp.mixture import Mixture
from bayes_petro.gp.warp import Warp

ROWS, TAIL_VARIANCE = 5, 4.0


@pytest.fixture(params=[1, 3, 16])
def mixture(request):
    """Its rows run from far below the ceilings to above them."""
    rng, count = np.random.default_rng(0), request.param
    return Mixture(
        mean=np.linspace(-3, 3, ROWS) + rng.normal(0, 0.2, (count, ROWS)),
        variance=np.array([0.5, 0.002, 0.1, 1.0, 0.3]) * rng.lognormal(0, 0.4, (count, ROWS)),
        warps=np.column_stack([rng.uniform(2.2, 2.8, count), rng.uniform(0.3, 1.2, count)]),
        weights=rng.dirichlet(np.full(count, 50)),
        tail_rate=np.array([0.01, 0.0, 0.2, 0.05, 0.01]),
        tail_variance=TAIL_VARIANCE,
    )


def parts(mixture):
    """Each normal's (k, n) probability and standard deviation."""
    for share, more in ((1 - mixture.tail_rate, 0.0), (mixture.tail_rate, TAIL_VARIANCE)):
        yield mixture.weights[:, None] * share, np.sqrt(mixture.variance + more)


def below(mixture, y):
    ceiling, width = mixture.warps.T[:, :, None]
    t = ceiling - width * np.log(np.expm1(np.maximum(ceiling - y, 1e-300) / width))
    return sum((share * norm.cdf(t, mixture.mean, sd)).sum(axis=0) for share, sd in parts(mixture))


def test_quantiles_have_their_probabilities(mixture):
    levels = np.array([0.001, 0.02, 0.1, 0.5, 0.9, 0.98, 0.999])
    for level, quantiles in zip(levels, mixture.quantiles(levels).T, strict=True):
        np.testing.assert_allclose(below(mixture, quantiles), level, atol=2e-5)


def test_the_density_is_the_slope_of_the_distribution_function(mixture):
    y, censored = np.array([-4.0, -1.5, 0.3, 1.0, 2.4]), np.array([False, False, True, False, False])
    slope = (below(mixture, y + 1e-6) - below(mixture, y - 1e-6)) / 2e-6
    np.testing.assert_allclose(mixture.weights @ mixture.below(y), below(mixture, y), atol=1e-9)
    exact = np.where(censored, below(mixture, y), slope)
    np.testing.assert_allclose(mixture.weights @ np.exp(mixture.log_density(y, censored)), exact, atol=1e-6)


@pytest.mark.parametrize("bounds", [(-1e300, 1e300), (-3.5, 2.0)])
def test_moments_equal_a_fine_quadrature(mixture, bounds):
    z, (ceiling, width), exact = np.linspace(-9, 9, 1801)[:, None, None], mixture.warps.T[:, :, None], 0.0
    for share, sd in parts(mixture):
        y = np.clip(ceiling - width * np.logaddexp(0, (ceiling - mixture.mean - z * sd) / width), *bounds)
        exact += (np.array([y, y**2, np.exp(2.5 * y)]) * share * norm.pdf(z) * 0.01).sum(axis=(1, 2))
    np.testing.assert_allclose(mixture.moments(2.5, bounds), exact, rtol=0.02, atol=1e-3)


def test_draws_follow_the_distribution(mixture):
    rng, levels = np.random.default_rng(0), np.array([0.03, 0.5, 0.9])
    picks = rng.choice(len(mixture.weights), (4000, ROWS), p=mixture.weights)
    picked = np.array([mixture.draw(rng, pick) for pick in picks])
    every = np.array([mixture.draw(rng)[pick, range(ROWS)] for pick in picks])
    for draws in (picked, every):
        shares = (draws[:, :, None] < mixture.quantiles(levels)).mean(axis=0)
        assert (np.abs(shares - levels) < 4 * np.sqrt(levels * (1 - levels) / 4000)).all()


def test_a_warp_is_undone_by_its_latent_and_by_default_changes_nothing():
    t = np.linspace(-30, 6, 50)
    np.testing.assert_allclose(Warp(2.0, 0.5).latent(Warp(2.0, 0.5).measured(t))[0], t, atol=1e-8)
    np.testing.assert_allclose(Warp().measured(t), t)
    np.testing.assert_array_equal(Warp().latent(t), (t, 0 * t))


@pytest.mark.parametrize("count", [1, 16, 200])
def test_quantiles_are_found_where_widths_differ_greatly(count):
    """As at a plug under a wide posterior. Newton's steps alone can go to and fro here without end."""
    rng, rows = np.random.default_rng(0), 400
    mixture = Mixture(
        mean=rng.uniform(-2, 2, rows) + rng.normal(0, 0.02, (count, rows)),
        variance=0.01 * np.exp(rng.uniform(0, 2, rows) * rng.normal(size=(count, rows))),
        warps=np.column_stack([2.2 + rng.uniform(0, 1.5, count), rng.lognormal(-0.2, 0.7, count)]),
        weights=np.full(count, 1 / count),
        tail_rate=rng.choice([0.0, 0.01, 0.2], rows),
        tail_variance=TAIL_VARIANCE,
    )
    levels = np.array([0.02, 0.1, 0.5, 0.9, 0.98])
    for level, quantiles in zip(levels, mixture.quantiles(levels).T, strict=True):
        np.testing.assert_allclose(below(mixture, quantiles), level, atol=5e-4)
