"""Each shortcut of prediction against the long way round."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.prediction import predict
from bayes_petro.model.realisations import realisations
from bayes_petro.model.representative_draws import representative_draws
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.wells.plugs import Samples


def fit(plugs, spec):
    return fit_gp(spec, plugs, Sampling(starts=1))


def well(rows, name="new"):
    logs = np.random.default_rng(5).normal(size=(rows, 3))
    return Samples(np.full(rows, name), 2000 + 0.15 * np.arange(rows), logs, ("A", "B", "C"), ("",) * 3)


def with_draws(fitted, spread):
    """Synthetic draws around the mode stand in for those of NUTS."""
    theta = fitted.estimate.mode + spread * np.random.default_rng(0).normal(size=(2, 150, fitted.draws.size))
    return FittedGP(fitted.design, replace(fitted.estimate, theta=theta))


@pytest.fixture(scope="module")
def fitted(make_plugs):
    return fit(make_plugs(), ModelSpec())


@pytest.mark.parametrize("name", ["new", "W0"])
@pytest.mark.parametrize(
    "spec", [ModelSpec(), ModelSpec.paper(kernel="se"), ModelSpec(solver="sparse", inducing=30)]
)
def test_a_few_draws_predict_nearly_as_all_do(make_plugs, spec, name):
    fitted, samples = with_draws(fit(make_plugs(), spec), 0.2), well(150, name)
    found, exact = (predict(fitted, samples, **draws).quantiles for draws in ({}, {"draws": 300}))
    error = np.abs(found - exact) / ((exact[:, 2:] - exact[:, :1]) / 2.563)
    assert np.sqrt(np.mean(error**2)) < 0.04
    assert error.max() < 0.15


@pytest.mark.parametrize("count", [1, 2, 16, 499])
def test_representative_draws_have_the_mean_and_spread_of_all(count):
    draws = np.random.default_rng(0).lognormal(size=(500, 30))
    draws[:, 0] = 0.3  # as from a chain that never moved
    few = representative_draws(draws, count)
    assert len(np.unique(few, axis=0)) == count
    np.testing.assert_allclose(few.mean(axis=0), draws.mean(axis=0))
    np.testing.assert_allclose(few.std(axis=0), draws.std(axis=0) * (count > 1), atol=1e-9)
    np.testing.assert_array_equal(representative_draws(draws[:count], count), draws[:count])


@pytest.mark.parametrize("noise", [0.3, 1e-4])
@pytest.mark.parametrize("spec", [ModelSpec(), ModelSpec.paper(kernel="se")])
def test_single_precision_changes_no_variance_even_without_noise(make_plugs, spec, noise):
    fitted = fit(make_plugs(n=200, wells=1, noise=noise), spec)
    mode, in_beds = fitted.estimate.mode, fitted.find_beds(fitted.design.new_rows(well(3000)))
    posterior, rows = fitted.posterior(mode), fitted.rows_at(mode, *in_beds)
    variance = rows.noise.min()
    many, few = posterior.predict(rows), posterior.predict(rows.take(slice(1000)))
    np.testing.assert_allclose(many.variance[:1000] + variance, few.variance + variance, rtol=1e-3)
    np.testing.assert_allclose(many.mean[:1000], few.mean, atol=1e-8)


@pytest.mark.parametrize(("name", "mirrored"), [("new", False), ("W0", False), ("new", True)])
def test_joint_draws_agree_with_the_quantile_curves(fitted, name, mirrored):
    many, samples = with_draws(fitted, 0.1), well(40, name)
    values = np.hstack([batch[0] for batch in realisations([many], samples, 6001, mirrored=mirrored)])
    assert values.shape == (40, 6001)
    below = (values[:, :, None] < predict(many, samples).quantiles[:, None]).mean(axis=(0, 1))
    np.testing.assert_allclose(below, [0.1, 0.5, 0.9], atol=0.012)


def test_joint_draws_build_no_depth_by_depth_matrix(fitted):
    samples = well(30_000)
    list(realisations([fitted], samples.take(slice(300)), 2))  # compile first
    tracemalloc.start()
    (values,) = next(realisations([fitted], samples, 4))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert values.shape == (30_000, 4)
    assert peak < 100e6  # such a matrix would take 7,200 MB
