import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import skew

from bayes_petro.inference.geometry import Geometry
from bayes_petro.inference.surrogate import Evaluations, Prior, Surrogate

PRIOR = Prior(np.array([-1.0, -0.5, 0.0]), np.array([0.9, 0.7, 0.3]))


def misfit(theta):
    return 10 / (np.exp(2 * theta[0]) + np.exp(2 * (theta[1] + theta[2])))


def log_posterior(theta):
    """Twenty values of unit variance, of which only the sum of two variances is known: a curved ridge."""
    variance = 10 / misfit(theta)
    return -10 * (np.log(variance) + 1 / variance) - 0.5 * np.sum(((theta - PRIOR.mean) / PRIOR.sd) ** 2)


@pytest.fixture(scope="module")
def draws():
    """Exact ones, by rejection from the prior."""
    rng = np.random.default_rng(0)
    z = rng.standard_normal((2000, 3))
    theta = PRIOR.mean + PRIOR.sd * z
    likelihood = np.array([log_posterior(each) for each in theta]) + 0.5 * (z**2).sum(axis=1)
    return theta[likelihood + 10 > -rng.exponential(size=len(z))]


@pytest.fixture(scope="module")
def surrogate(draws):
    rows = [
        (
            theta,
            log_posterior(theta),
            approx_fprime(theta, log_posterior),
            misfit(theta),
            approx_fprime(theta, misfit),
        )
        for theta in draws[:100]
    ]
    return Surrogate(PRIOR, Evaluations(*map(np.array, zip(*rows, strict=True))))


def test_it_is_near_the_density_at_new_draws(surrogate, draws):
    errors = [surrogate(theta)[0] - log_posterior(theta) for theta in draws[100:]]
    assert np.quantile(np.abs(errors), 0.9) < 0.15


def test_its_gradient_equals_finite_differences(surrogate, draws):
    for theta in draws[100:105]:
        expected = approx_fprime(theta, lambda each: surrogate(each)[0], 1e-6)
        np.testing.assert_allclose(surrogate(theta)[1], expected, atol=1e-3)


def test_its_tails_are_no_lighter_than_the_posteriors(surrogate):
    directions = np.random.default_rng(1).standard_normal((200, 3))
    far = PRIOR.mean + 30 * PRIOR.sd * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    assert max(log_posterior(theta) - surrogate(theta)[0] for theta in far) < 15


def test_learnt_coordinates_take_out_skew_and_keep_the_density(draws):
    geometry = Geometry.normal(draws.mean(axis=0), np.cov(draws.T)).learnt(draws)
    u = geometry.coordinates(draws)
    np.testing.assert_allclose(geometry.parameters(u), draws, atol=1e-12)
    assert np.abs(skew(u)).max() < 0.6 * np.abs(skew(draws)).max()

    def in_coordinates(point):
        slopes = (geometry.parameters(point + 1e-4) - geometry.parameters(point - 1e-4)) / 2e-4
        return log_posterior(geometry.parameters(point)) + np.log(slopes / geometry.scale).sum()

    jacobian, gradient = geometry.pull_back(u[0], approx_fprime(draws[0], log_posterior))
    assert log_posterior(draws[0]) + jacobian == pytest.approx(in_coordinates(u[0]))
    np.testing.assert_allclose(gradient, approx_fprime(u[0], in_coordinates, 1e-6), atol=1e-3)
