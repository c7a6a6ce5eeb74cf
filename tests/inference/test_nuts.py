from dataclasses import replace

import arviz_stats
import numpy as np
import pytest
from scipy.stats import chisquare, multivariate_normal, norm, qmc
from sklearn.gaussian_process.kernels import Matern

from bayes_petro import arviz_tree
from bayes_petro.evaluation.loo import compare_kernels, leave_out
from bayes_petro.inference.density import Density, density_of
from bayes_petro.inference.fit import fit_gp, sample
from bayes_petro.inference.mode import climb
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.likelihood import Sites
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


@pytest.mark.slow
def test_simulation_based_calibration(make_plugs):
    """Data from the well-aware model's own prior: the truth's rank among the draws must be uniform."""
    rng, ranks = np.random.default_rng(0), []
    spec = ModelSpec(
        robust=False, length_per_log=False, priors={"amplitude": (0.5, 1.5), "depth_sd": (0.5, 1.6)}
    )
    template = fit_gp(spec, make_plugs(30), Sampling(starts=1))
    design, hyper, rows = template.design, template.design.hyper, template.design.rows
    same = rows.group[:, None] == rows.group
    # Stratified, because the ranks of a weakly informed parameter mostly repeat the luck of these draws.
    truths = norm(hyper.prior_mean, hyper.prior_sd).ppf(qmc.LatinHypercube(hyper.size, rng=rng).random(100))
    for trial, truth in enumerate(truths):
        scales, noise = hyper.scales(truth), hyper.noise(truth, rows)
        along = np.exp(-np.abs(rows.position[:, None] - rows.position) / scales.chain_length)
        covariance = (
            scales.amplitude**2 * Matern(scales.lengths, nu=0.5)(rows.x)
            + (rows.basis * scales.trend_sd**2) @ rows.basis.T
            + same * ((rows.basis * scales.group_sd**2) @ rows.basis.T + scales.chain_sd**2 * along)
            + noise * np.eye(30)
        )
        y = rng.multivariate_normal(np.zeros(30), covariance)
        density = Density(hyper, design.solver(template.estimate.inducing), Sites(y, np.zeros(30)))
        mode = climb(density, hyper.prior_mean, np.diag(hyper.prior_sd**2), 0.01).theta
        start = FittedGP(design, replace(template.estimate, mode=mode, site_y=y))
        theta = sample(start, Sampling("nuts", seed=trial, chains=2, max_draws=36)).estimate.theta
        ranks.append((theta[:, ::3].reshape(24, -1) < truth).sum(axis=0))
    for column in np.transpose(ranks):
        assert chisquare(np.bincount(column // 5, minlength=5)).pvalue > 0.002
