from dataclasses import replace
from functools import partial

import arviz_stats
import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import softmax
from scipy.stats import chisquare, multivariate_normal, norm, qmc
from sklearn.gaussian_process.kernels import Matern

from bayes_petro import arviz_tree
from bayes_petro.evaluation.choice import compare_kernels
from bayes_petro.evaluation.loo import leave_out
from bayes_petro.inference.convergence import convergence_problem
from bayes_petro.inference.density import density_of, design_density
from bayes_petro.inference.fit import fit_gp
from bayes_petro.inference.geometry import Geometry
from bayes_petro.inference.mode import climb
from bayes_petro.inference.nuts import run_nuts
from bayes_petro.inference.nuts_chain import Chain, advance
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.likelihood import Sites
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.model.terms import USUAL_PRIORS

TWO_FREE = ModelSpec.paper(priors={"length": (2.0, 1), "amplitude": (1.0, 2), "noise_sd": (0.3, 2)})


@pytest.fixture(scope="module")
def sampled(make_plugs):
    return fit_gp(TWO_FREE, make_plugs(30), Sampling("nuts"))


@pytest.fixture(scope="module")
def assert_on_grid(sampled):
    """Check draws (..., 2) of TWO_FREE against an integral that owes nothing to our solver."""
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

    def check(theta):
        draws = theta.reshape(-1, 2)
        np.testing.assert_array_less(np.abs(draws.mean(axis=0) - mean), 0.15 * sd)
        np.testing.assert_allclose(draws.std(axis=0), sd, rtol=0.12)

    return check


def test_the_surrogates_posterior_equals_a_grid_integral(sampled, assert_on_grid):
    assert sampled.estimate.sampler == "surrogate"
    assert sampled.estimate.stats["accepted"].mean() > 0.9
    assert_on_grid(sampled.draws)


def test_so_does_that_from_exact_gradients(make_plugs, assert_on_grid):
    plain = fit_gp(TWO_FREE, make_plugs(30), Sampling("nuts", exact_gradients=True))
    assert (plain.estimate.sampler, plain.converged) == ("exact", True)
    assert_on_grid(plain.draws)


def run_on_wrong_normal(sampled, shift, width):
    """With a surrogate that is `shift` standard deviations off, and `width` times as wide as it should be."""
    mean, sd = sampled.draws.mean(axis=0), sampled.draws.std(axis=0)

    def wrong(theta):
        z = (theta - mean - shift * sd) / (width * sd)
        return -0.5 * z @ z, -z / (width * sd)

    geometry = Geometry.normal(mean, np.diag(sd**2))
    return run_nuts(partial(density_of, sampled), geometry, Sampling("nuts", chains=2), surrogate=wrong)


def test_a_bad_surrogate_leaves_the_posterior_exact(sampled, assert_on_grid):
    draws = run_on_wrong_normal(sampled, shift=-0.5, width=1.4)
    assert 0.4 < draws["accepted"].mean() < 0.7
    assert_on_grid(draws["theta"])
    stayed = ~(draws["accepted"] | draws["exact_gradients"])[:, 1:]
    for name in ("theta", "lp", "plug_mean"):
        np.testing.assert_array_equal(draws[name][:, 1:][stayed], draws[name][:, :-1][stayed])


@pytest.mark.slow
def test_exact_steps_cover_a_tail_that_the_surrogate_misses():
    def normal(theta):
        return -0.5 * theta @ theta, -theta

    def short_tailed(theta):
        over = max(theta[0] - 0.8, 0)
        return -0.5 * theta @ theta - 6 * over**2, -theta - 12 * over

    chain = Chain(np.zeros(1), Geometry.normal(np.zeros(1), np.eye(1)), 0.5, 0.85, 40, (0, 0))
    draws = advance(lambda: normal, short_tailed, chain, 20_000)[1]
    assert 0.02 < draws["exact_gradients"].mean() < 0.2
    assert draws["theta"].std() == pytest.approx(1, abs=0.05)
    assert (draws["theta"] > 2).mean() == pytest.approx(norm.sf(2), abs=0.012)  # the surrogate's is 1e-6


def test_a_start_in_a_false_mode_does_not_leave_the_chain_on_exact_gradients():
    def normal(theta):
        return -0.5 * theta @ theta, -theta

    def two_modes(theta):
        parts = -0.5 * np.r_[theta, theta - 12] ** 2
        return np.logaddexp(*parts), -theta + 12 * softmax(parts)[1]

    chain = Chain(np.array([9.0]), Geometry.normal(np.zeros(1), np.eye(1)), 0.5, 0.85, 10, (0, 0))
    draws = advance(lambda: normal, two_modes, chain, 50)[1]
    assert np.abs(draws["theta"]).max() < 4
    assert draws["accepted"].mean() > 0.9


def test_a_hopeless_surrogate_gives_way_to_exact_gradients(sampled, assert_on_grid):
    draws = run_on_wrong_normal(sampled, shift=4, width=0.5)
    assert "accepted" not in draws
    assert not convergence_problem(draws)
    assert_on_grid(draws["theta"])


def walled(theta):
    """A standard normal with a wall above 1, which a step that suits the rest cannot climb."""
    over = max(theta[0] - 1, 0)
    return -0.5 * theta @ theta - 250 * over**2, -theta - 500 * over


@pytest.mark.parametrize("surrogate", [None, walled])
def test_a_divergence_restarts_the_chains_with_smaller_steps(surrogate):
    batches = []

    def recording(function, arguments):
        results = [function(*each) for each in arguments]
        batches.append((arguments[0][0].accept, sum(draws["diverging"].sum() for _, draws in results)))
        return results

    sampling, geometry = Sampling("nuts", chains=2, max_draws=150), Geometry.normal(np.zeros(1), np.eye(1))
    draws = run_nuts(lambda: walled, geometry, sampling, recording, surrogate)
    targets, divergences = np.transpose(batches)
    assert divergences[targets == targets[0]].sum() > 0
    assert targets[-1] > targets[0]
    assert not draws["diverging"].any()
    grid = np.linspace(-6, 2, 801)
    mean = softmax([walled(grid[[i]])[0] for i in range(801)]) @ grid
    assert draws["theta"].mean() == pytest.approx(mean, abs=0.25)


@pytest.mark.slow
def test_the_whole_model_has_the_same_posterior_with_and_without_a_surrogate(make_field):
    plugs = make_field(90)
    fast, plain = (fit_gp(ModelSpec(), plugs, Sampling("nuts", exact_gradients=on)) for on in (False, True))
    assert (fast.estimate.sampler, fast.converged, plain.converged) == ("surrogate", True, True)
    ours, theirs = (np.quantile(each.draws, [0.1, 0.5, 0.9], axis=0) for each in (fast, plain))
    np.testing.assert_array_less(np.abs(ours - theirs) / plain.draws.std(axis=0), 0.3)
    assert abs(fast.estimate.stats["lp"].mean() - plain.estimate.stats["lp"].mean()) < 0.7


def test_it_runs_until_arviz_agrees_that_it_converged(sampled):
    summary = arviz_stats.summary(arviz_tree(sampled), round_to="none")
    assert sampled.converged
    assert sampled.estimate.theta.shape[0] == 4
    assert summary["r_hat"].max() <= 1.01
    assert summary["ess_bulk"].min() >= 400
    assert arviz_stats.ess(arviz_tree(sampled), method="tail", prob=(0.05, 0.95))["noise_sd"] >= 400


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


def test_the_misfit_is_the_datas_quadratic_form(tempered):
    density, theta = density_of(tempered), tempered.estimate.mode + 0.2
    scales, rows, warp = density.hyper.at(theta, density.points)
    values, rows = (
        warp.latent(density.y)[0] + density.sites.shift,
        replace(rows, noise=rows.noise + density.sites.extra),
    )
    lp, by_lp, value, gradient = density.with_misfit(theta)
    assert (lp, *by_lp) == pytest.approx((density(theta)[0], *density(theta)[1]))
    assert value == pytest.approx(0.15 * values @ density.solver.marginal(scales, rows, values).weights / 2)
    np.testing.assert_allclose(
        gradient, approx_fprime(theta, lambda at: density.with_misfit(at)[2], 1e-6), atol=1e-4
    )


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
    truths = norm(hyper.prior_mean, hyper.prior_sd).ppf(qmc.LatinHypercube(hyper.size, rng=rng).random(110))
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
        laplace = Geometry.normal(mode, density.laplace_covariance(mode))
        theta = run_nuts(partial(replace, density), laplace, sampling)["theta"]
        draws = np.vstack([truth, theta[:, ::2].reshape(24, -1)])
        # The likelihood's rank shows a fault that weakly informed parameters would hide.
        values = np.column_stack([draws, [density.likelihood(each).value for each in draws]])
        ranks.append((values[1:] < values[0]).sum(axis=0))
    assert len(ranks) >= 35
    for name, column in zip([*hyper.names, "likelihood"], np.transpose(ranks), strict=True):
        assert chisquare(np.bincount(column // 5, minlength=5)).pvalue > 0.001, name
