from dataclasses import replace
from functools import partial

import arviz_stats
import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import chisquare, multivariate_normal, norm, qmc
from sklearn.gaussian_process.kernels import Matern

from bayes_petro import arviz_tree
from bayes_petro.evaluation.choice import compare_kernels
from bayes_petro.evaluation.loo import leave_out
from bayes_petro.inference.density import density_of, design_density
from bayes_petro.inference.fit import fit_gp
from bayes_petro.inference.mode import climb
from bayes_petro.inference.nuts import run_nuts
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.likelihood import Sites
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.model.terms import USUAL_PRIORS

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


@pytest.fixture(scope="module")
def tempered(make_field):
    """Every term, with a streak and censored plugs, but only two hyperparameters free."""
    priors = {name: (prior.median, 1) for name, prior in USUAL_PRIORS.items()}
    priors |= {"noise_sd": (0.55, 2), "ceiling_width": (0.8, 2)}
    plugs = make_field(45)
    value = np.maximum(plugs.value, 2.0) * np.where(np.arange(45) == 7, 1e4, 1)
    plugs = replace(plugs, value=value, censored=value == 2.0)
    return fit_gp(ModelSpec(priors=priors), plugs, Sampling("nuts", chains=2))


def grid_posterior(density):
    """(points, 2) log hyperparameters, and the posterior's weights at them."""
    steps = np.stack(np.meshgrid(*[np.linspace(-4, 4, 17)] * 2), axis=-1).reshape(-1, 2)
    grid = density.hyper.prior_mean + steps * density.hyper.prior_sd
    likelihood = np.array([density.likelihood(theta).value for theta in grid])
    return grid, softmax(0.15 * likelihood - 0.5 * (steps**2).sum(axis=1))


def test_the_tempered_posterior_equals_a_grid_integral(tempered):
    grid, weights = grid_posterior(density_of(tempered))
    mean = weights @ grid
    sd = np.sqrt(weights @ (grid - mean) ** 2)
    assert tempered.converged
    np.testing.assert_array_less(np.abs(tempered.draws.mean(axis=0) - mean), 0.15 * sd)
    np.testing.assert_allclose(tempered.draws.std(axis=0), sd, rtol=0.12)


def test_tempered_psis_equals_a_refit_without_the_plug(tempered):
    """The draws are the grid's points in proportion, so that chance hides no wrong weight."""
    design, density, rng = tempered.design, density_of(tempered), np.random.default_rng(0)
    grid, weights = grid_posterior(density)
    mean, variance = np.moveaxis([density.likelihood(theta).cavity for theta in grid], 1, 0)[:, None]

    def at(points):
        moments = {"plug_mean": mean[:, points], "plug_variance": variance[:, points]}
        return FittedGP(design, replace(tempered.estimate, theta=grid[None, points], **moments))

    draws = rng.permutation(np.repeat(np.arange(len(grid)), np.round(5000 * weights).astype(int)))
    found, densities = leave_out(at(draws), replicates=0), np.exp(at(slice(None)).log_likelihood()[0])
    censored = np.flatnonzero(design.plugs.censored)
    for row in (7, censored[np.argmin(found.elpd[censored])], *np.argsort(found.elpd)[:3]):
        others = np.delete(np.arange(45), row)
        sites = Sites(*(values[others] for values in tempered.sites))
        refit = grid_posterior(design_density(design, tempered.estimate.inducing, sites, others))[1]
        exact, unweighted = np.log(np.array([refit, weights]) @ densities[:, row])
        assert found.elpd[row] == pytest.approx(exact, abs=0.002 + 0.15 * abs(unweighted - exact))


@pytest.mark.slow
def test_simulation_based_calibration(make_field):
    """Core from the model's own prior: the truth's rank among untempered draws must be uniform.

    The scaling stays that of one template. Streaks are off, since their treatment is an approximation.
    """
    rng, ranks, plugs = np.random.default_rng(0), [], make_field(36)
    spec = ModelSpec(robust=False, tempering=1, length_per_log=False, without=["context", "labels"])
    template = fit_gp(spec, plugs, Sampling(starts=1))
    hyper, scaling, points = template.design.hyper, template.design.scaling, template.design.rows
    same = points.group[:, None] == points.group
    # Stratified, because the ranks of a weakly informed parameter mostly repeat the luck of these draws.
    truths = norm(hyper.prior_mean, hyper.prior_sd).ppf(qmc.LatinHypercube(hyper.size, rng=rng).random(70))
    for trial, truth in enumerate(truths):
        scales, rows, (ceiling, width) = hyper.at(truth, points)
        along = np.exp(-np.abs(rows.position[:, None] - rows.position) / scales.chain_length)
        own = scales.own_basis(rows)
        covariance = (
            scales.amplitude**2 * Matern(scales.lengths, nu=0.5)(rows.x)
            + (rows.basis * scales.trend_sd**2) @ rows.basis.T
            + same * (own @ own.T + (rows.chain_sd[:, None] * rows.chain_sd * along).sum(axis=2))
            + np.diag(rows.noise)
        )
        t = rng.multivariate_normal(np.zeros(len(plugs)), covariance)
        y = ceiling - width * np.logaddexp(0, (ceiling - t) / width)
        if y.max() > scaling.greatest:  # no fit meets such core, and a choice by the data keeps ranks uniform
            continue
        density = replace(density_of(template), y=y)
        mode = climb(density, hyper.prior_mean, np.diag(hyper.prior_sd**2), 0.01).theta
        sampling = Sampling("nuts", seed=trial, chains=2, max_draws=24)
        theta = run_nuts(partial(replace, density), mode, density.laplace_covariance(mode), sampling)[0][
            "theta"
        ]
        draws = np.vstack([truth, theta[:, ::2].reshape(24, -1)])
        # The likelihood's rank shows a fault that weakly informed parameters would hide.
        values = np.column_stack([draws, [density.likelihood(each).value for each in draws]])
        ranks.append((values[1:] < values[0]).sum(axis=0))
    assert len(ranks) >= 35
    for name, column in zip([*hyper.names, "likelihood"], np.transpose(ranks), strict=True):
        assert chisquare(np.bincount(column // 5, minlength=5)).pvalue > 0.001, name
