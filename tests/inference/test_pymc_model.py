from dataclasses import replace

import numpy as np
import pymc as pm
import pytest
from pytensor.compile import Mode
from scipy.optimize import minimize

from bayes_petro import pymc_model
from bayes_petro.inference.density import density_of
from bayes_petro.inference.fit import fit_gp
from bayes_petro.inference.nuts import sampler_model
from bayes_petro.model.spec import KERNELS, OPTIONAL_TERMS, ModelSpec, Sampling
from bayes_petro.model.terms import USUAL_PRIORS

UNCOMPILED = Mode(linker="py", optimizer=None)
ALL_FREE = {name: (prior.median, 2) for name, prior in USUAL_PRIORS.items()}
STOCK = {
    "se": pm.gp.cov.ExpQuad,
    "matern52": pm.gp.cov.Matern52,
    "matern32": pm.gp.cov.Matern32,
    "exp": pm.gp.cov.Matern12,
}


@pytest.mark.parametrize("kernel", KERNELS)
def test_density_equals_stock_marginal(make_plugs, kernel):
    """The model without its optional terms, written again with PyMC's own covariance functions."""
    spec = ModelSpec(kernel=kernel, robust=False, without=OPTIONAL_TERMS)
    fitted = fit_gp(spec, make_plugs(45), Sampling(starts=1))
    rows, hyper = fitted.design.rows, fitted.design.hyper
    theta = fitted.estimate.mode + 0.1
    at = hyper.split(np.exp(theta))
    sizes = ("amplitude", "noise_sd", "offset_sd", "depth_sd", "short_sd")
    at |= {name: hyper.scatter * at[name] for name in sizes}
    logs, well, depth = [0, 1, 2], [3], [4]
    cov = pm.gp.cov
    with pm.Model() as stock:
        shape = {"alpha": at["shape"]} if kernel == "rq" else {}
        f = STOCK.get(kernel, cov.RatQuad)(5, ls=at["length"], active_dims=logs, **shape)
        linear = cov.Linear(5, c=0.0, active_dims=logs)
        long, short = (
            at[f"{name}_sd"] ** 2 * cov.Matern12(5, ls=float(at[f"{name}_length"]), active_dims=depth)
            for name in ("depth", "short")
        )
        own = cov.Constant(at["offset_sd"] ** 2) + (0.04 * hyper.scatter) ** 2 * linear + long + short
        same_well = cov.Coregion(5, B=np.eye(3), active_dims=well)
        gp = pm.gp.Marginal(
            cov_func=at["amplitude"] ** 2 * f + cov.Constant(1.0) + 0.7**2 * linear + same_well * own
        )
        columns = np.column_stack([rows.x, rows.group, rows.position[:, 0] - 2000])
        gp.marginal_likelihood("y", columns, fitted.design.y, at["noise_sd"])
    ours = pymc_model(fitted)
    point = {f"{name}_log__": value for name, value in hyper.split(theta).items()}
    likelihood = ours.compile_logp(vars=ours.observed_RVs, mode=UNCOMPILED)(point)
    assert likelihood == pytest.approx(0.15 * stock.compile_logp(mode=UNCOMPILED)({}), abs=2e-4)
    value, gradient = density_of(fitted)(theta)
    assert ours.compile_logp(mode=UNCOMPILED)(point) == pytest.approx(value)
    vectorised = sampler_model(density_of(fitted), hyper.size)
    assert vectorised.compile_logp(mode=UNCOMPILED)({"theta": theta}) == pytest.approx(value)
    np.testing.assert_allclose(ours.compile_dlogp(mode=UNCOMPILED)(point), gradient, atol=1e-5)


@pytest.mark.parametrize(
    "spec",
    [
        ModelSpec(kernel="rq", priors=ALL_FREE, tempering=1),
        ModelSpec(kernel="matern32", priors=ALL_FREE, solver="sparse", inducing=10),
        ModelSpec(mean="zero", length_per_log=False, solver="sparse", inducing=10),
        ModelSpec.paper(),
    ],
)
def test_gradient_in_theta_equals_finite_differences(make_field, spec):
    """With every term on, censored plugs, a streak, and a gap in a log."""
    plugs = make_field(60)
    plugs.logs[24:33, 1] = np.nan
    value = np.maximum(plugs.value, 2.0) * np.where(np.arange(60) == 7, 1e4, 1)
    fitted = fit_gp(spec, replace(plugs, value=value, censored=value == 2.0), Sampling(starts=1))
    density, mode = density_of(fitted), fitted.estimate.mode
    if len(spec.priors) == len(ALL_FREE):
        assert set(ALL_FREE) - set(fitted.design.hyper.free) <= {"shape"}
    theta = mode + np.random.default_rng(0).normal(0, 0.2, len(mode))
    expected = [
        (density(theta + step)[0] - density(theta - step)[0]) / 2e-5 for step in 1e-5 * np.eye(len(mode))
    ]
    np.testing.assert_allclose(density(theta)[1], expected, atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize("spec", [ModelSpec(solver="sparse", inducing=24), ModelSpec.paper(kernel="se")])
def test_the_staged_search_ends_at_the_mode(make_plugs, spec):
    fitted = fit_gp(spec, make_plugs(700), Sampling())
    density = density_of(fitted)
    polished = minimize(
        lambda theta: tuple(-part for part in density(theta)),
        fitted.estimate.mode,
        jac=True,
        method="L-BFGS-B",
    )
    assert fitted.converged
    assert -polished.fun - density(fitted.estimate.mode)[0] < 0.1


def test_prior_predictive_has_the_priors_variance(make_plugs):
    fixed = {name: (prior.median, 1) for name, prior in USUAL_PRIORS.items()} | {"noise_sd": (0.3, 1.001)}
    fitted = fit_gp(
        ModelSpec(priors=fixed, without=["warp"], robust=False), make_plugs(20), Sampling(starts=1)
    )
    draws = pm.sample_prior_predictive(
        600, pymc_model(fitted), random_seed=1, compile_kwargs={"mode": UNCOMPILED}
    )
    hyper = fitted.design.hyper
    scales, rows, _ = hyper.at(hyper.prior_mean, fitted.design.rows)
    variance = draws["prior_predictive"]["porosity"].var(["chain", "draw"])
    np.testing.assert_allclose(variance, scales.prior_variance(rows) + rows.noise, rtol=0.25)


@pytest.mark.slow
def test_users_can_hand_the_model_to_pm_sample(make_plugs):
    fitted = fit_gp(replace(ModelSpec.paper(), kernel="matern32"), make_plugs(40), Sampling())
    with pymc_model(fitted):
        tree = pm.sample(200, tune=200, chains=2, cores=2, random_seed=1, progressbar=False)
    noise = np.log(tree["posterior"]["noise_sd"])
    assert abs(noise.median() - fitted.estimate.mode[-1]) < 2 * noise.std()
