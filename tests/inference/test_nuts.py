import arviz_stats
import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import Matern

from bayes_petro import arviz_tree
from bayes_petro.evaluation.choice import compare_kernels
from bayes_petro.evaluation.loo import leave_out
from bayes_petro.inference.density import density_of
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.spec import ModelSpec, Sampling

TWO_FREE = ModelSpec.paper(priors={"length": (2.0, 1), "amplitude": (1.0, 2), "noise_sd": (0.3, 2)})


@pytest.fixture(scope="module")
def sampled(make_plugs):
    return fit_gp(TWO_FREE, make_plugs(30), Sampling("nuts"))


def test_posterior_equals_a_grid_integral(sampled):
    x, y = sampled.design.rows.x, sampled.design.y
    correlation = Matern(2.0, nu=0.5)(x)
    grid = np.stack(np.meshgrid(np.linspace(-1.5, 1.5, 35), np.linspace(-4.5, 0.5, 35)), axis=-1).reshape(
        -1, 2
    )
    log_density = np.array(
        [
            multivariate_normal(cov=1 + a**2 * correlation + s**2 * np.eye(30)).logpdf(y)
            for a, s in np.exp(grid)
        ]
    )
    weights = np.exp(log_density - 0.5 * (((grid - np.log([1, 0.3])) / np.log(2)) ** 2).sum(axis=1))
    weights /= weights.sum()
    mean = weights @ grid
    sd = np.sqrt(weights @ (grid - mean) ** 2)
    np.testing.assert_array_less(np.abs(sampled.draws.mean(axis=0) - mean), 0.15 * sd)
    np.testing.assert_allclose(sampled.draws.std(axis=0), sd, rtol=0.12)


def test_it_runs_until_arviz_agrees_that_it_converged(sampled):
    summary = arviz_stats.summary(arviz_tree(sampled), round_to="none")
    assert sampled.converged
    assert sampled.estimate.theta.shape[0] == 4
    assert summary["r_hat"].max() <= 1.01
    assert summary[["ess_bulk", "ess_tail"]].min(axis=None) >= 400


def test_a_fit_that_hits_the_cap_is_marked(make_plugs):
    short = fit_gp(TWO_FREE, make_plugs(30), Sampling("nuts", chains=2, max_draws=30))
    assert not short.converged
    assert "ESS" in short.estimate.problem
    assert not compare_kernels([short], [leave_out(short)], by_group=False)["converged"].any()


def test_each_draw_keeps_its_own_left_out_plugs(sampled):
    expected = density_of(sampled).likelihood(sampled.estimate.theta[2, 17]).cavity
    np.testing.assert_allclose(sampled.estimate.plug_mean[2, 17], expected.mean, atol=1e-5)


def test_psis_equals_arviz_loo_and_the_refitted_truth(sampled):
    ours, theirs = leave_out(sampled), arviz_stats.loo(arviz_tree(sampled), pointwise=True)
    np.testing.assert_allclose(ours.elpd, theirs.elpd_i, atol=5e-3)
    # p(y_i | others) is the harmonic mean over the posterior of the conditional densities.
    harmonic = -np.log(np.exp(-sampled.log_likelihood()).mean(axis=(0, 1)))
    assert ours.elpd.sum() == pytest.approx(harmonic.sum(), abs=0.2)
    assert ours.pareto_k.max() < 0.7
