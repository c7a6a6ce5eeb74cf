"""The stock PyMC model is the one that the fast solver evaluates and predicts with."""

from dataclasses import replace

import numpy as np
import pymc as pm
import pytensor
import pytest
from pytensor.graph.traversal import applys_between
from scipy.stats import multivariate_normal

from bayes_petro import InputError, pymc_model
from bayes_petro.inference.density import density_of
from bayes_petro.inference.fit import fit_gp
from bayes_petro.inference.uncompiled import UNCOMPILED
from bayes_petro.model.prediction import mixture_at
from bayes_petro.model.spec import KERNELS, OPTIONAL_TERMS, ModelSpec, Sampling
from bayes_petro.model.terms import USUAL_PRIORS

slow = pytest.mark.slow
ALL_FREE = {name: (prior.median, 2) for name, prior in USUAL_PRIORS.items()}
STOCK = {
    "se": pm.gp.cov.ExpQuad,
    "matern52": pm.gp.cov.Matern52,
    "matern32": pm.gp.cov.Matern32,
    "exp": pm.gp.cov.Matern12,
}


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_solver_equals_a_marginal_that_is_written_by_hand(make_plugs, kernel):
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
    likelihood = density_of(fitted).likelihood(theta).value
    assert likelihood == pytest.approx(stock.compile_logp(mode=UNCOMPILED)({}), abs=2e-3)


@pytest.fixture(scope="module")
def awkward(make_field):
    """Zones, a label, censored plugs, a streak, a gap in a log, and two plugs at one depth."""
    plugs = make_field(60)
    plugs.logs[24:33, 1] = np.nan
    plugs.depth[41] = plugs.depth[40]
    value = np.maximum(plugs.value, 2.0) * np.where(np.arange(60) == 7, 1e4, 1)
    return replace(plugs, value=value, censored=value == 2.0)


@pytest.fixture(scope="module")
def whole(awkward):
    return fit_gp(ModelSpec(priors=ALL_FREE), awkward, Sampling(starts=1))


@pytest.fixture(scope="module")
def paper(make_plugs):
    return fit_gp(ModelSpec.paper(), make_plugs(30), Sampling(starts=1))


def thetas_near(fitted):
    return fitted.estimate.mode + np.random.default_rng(0).normal(0, 0.4, (3, fitted.design.hyper.size))


def values_at(fitted, theta):
    return {f"{name}_log__": value for name, value in fitted.design.hyper.split(theta).items()}


def check_density(fitted, model):
    outputs = [model.logp(), model.dlogp()]
    function = model.compile_fn(outputs, inputs=model.value_vars, mode=UNCOMPILED)
    for theta in thetas_near(fitted):
        for found, expected in zip(
            function(values_at(fitted, theta)), density_of(fitted)(theta), strict=True
        ):
            np.testing.assert_allclose(found, expected, atol=1e-4, rtol=1e-6)
    return outputs


def check_conditional(fitted, model):
    """At plugs, within their beds, between them, and in a new well."""
    plugs, theta = fitted.design.plugs, thetas_near(fitted)[0]
    shifts = np.resize([0.0, 0.1, 0.25, 0.3], len(plugs))
    wells = np.where(np.arange(len(plugs)) % 5 == 4, "New", plugs.well)
    samples = replace(plugs, depth=plugs.depth + shifts, well=wells, logs=plugs.logs * 1.02)
    point = fitted.design.hyper.split(np.exp(theta))
    with pytensor.config.change_flags(mode=UNCOMPILED):
        mean, variance = model.marginal.predict(
            model.inputs(samples).to_numpy(), point, diag=True, pred_noise=True, jitter=0.0, model=model
        )
    expected = mixture_at(fitted, fitted.design.new_rows(samples), theta[None])
    np.testing.assert_allclose(mean, expected.mean[0], atol=1e-4)
    np.testing.assert_allclose(variance, expected.variance[0], rtol=1e-3)
    median = fitted.design.scale.physical(fitted.on_scale(fitted.warp(theta).measured(mean)))
    np.testing.assert_allclose(model.physical(mean, point), median, rtol=1e-6)


def test_the_whole_model_has_the_solvers_density_and_gradient_without_an_op_of_ours(whole):
    assert set(ALL_FREE) - set(whole.design.hyper.free) == {"shape"}
    assert whole.sites.shift.any() and whole.streak_variance.max() > 0.05 and whole.design.rows.doubt.any()
    model = pymc_model(whole)
    outputs = check_density(whole, model)
    packages = {type(node.op).__module__.split(".")[0] for node in applys_between([], outputs)}
    assert packages <= {"pytensor", "pymc"}
    assert type(model.marginal) is pm.gp.Marginal
    assert [each.name for each in model.observed_RVs] == ["permeability"]


def test_the_whole_model_conditions_as_the_solver_does(whole):
    check_conditional(whole, pymc_model(whole))


@pytest.mark.parametrize(
    "spec",
    [
        ModelSpec.paper(log_permeability=True),
        *(pytest.param(ModelSpec(kernel=kernel), marks=slow) for kernel in KERNELS),
        pytest.param(ModelSpec.paper(kernel="rq"), marks=slow),
        pytest.param(ModelSpec(well_terms=False, tempering=1), marks=slow),
        pytest.param(ModelSpec(mean="zero", length_per_log=False, without=OPTIONAL_TERMS), marks=slow),
        pytest.param(
            ModelSpec(priors={"length": (2, 1), "ceiling": (0.5, 1), "scatter_factor": (1.1, 1)}), marks=slow
        ),
    ],
)
def test_other_models_equal_the_solver_too(awkward, spec):
    fitted = fit_gp(spec, awkward, Sampling(starts=1))
    model = pymc_model(fitted)
    check_density(fitted, model)
    check_conditional(fitted, model)


@slow
@pytest.mark.parametrize("without_depth", [slice(None), slice(40, None)])
def test_wells_without_depths_equal_the_solver_too(make_field, without_depth):
    plugs = make_field(60)
    plugs.depth[without_depth] = np.nan
    fitted = fit_gp(ModelSpec(), plugs, Sampling(starts=1))
    model = pymc_model(fitted)
    check_density(fitted, model)
    check_conditional(fitted, model)
    with pytest.raises(
        InputError, match=r"no input 'depth'\. It has well, GR, RHOB, DT, place, zone, facies"
    ):
        model.on("depth")


def test_added_terms_enter_the_likelihood(paper):
    with pymc_model(paper, observe=False) as model:
        slope = pm.Normal("burial")
        along = pm.gp.cov.ExpQuad(**model.on("depth"), ls=2.0)
        observed = model.observe(
            mean=lambda x: slope * (x["depth"] - 2000), cov=0.3 * along * model.same("well")
        )
    theta, design = paper.estimate.mode, paper.design
    amplitude, length, noise_sd = np.exp(theta)
    x, depth, well = design.rows.x, design.plugs.depth, design.plugs.well
    covariance = 1 + amplitude**2 * np.exp(-np.linalg.norm(x[:, None] - x, axis=2) / length)
    covariance += (noise_sd**2 + 1e-6) * np.eye(len(x))
    covariance += 0.3 * np.exp(-0.5 * ((depth[:, None] - depth) / 2) ** 2) * (well[:, None] == well)
    found = model.compile_logp([observed], mode=UNCOMPILED)(
        values_at(paper, theta) | {"burial": np.array(0.1)}
    )
    assert found == pytest.approx(
        multivariate_normal(0.1 * (depth - 2000), covariance).logpdf(design.y), abs=1e-4
    )


def test_a_misused_term_is_refused(paper):
    with pytest.raises(InputError, match="observe=False"):
        pymc_model(paper).observe(mean=pm.gp.mean.Constant(1.0))
    for term in {"mean": 1.0}, {"cov": np.eye(30)}:
        with pytest.raises(InputError, match="must be a"):
            pymc_model(paper, observe=False).observe(**term)


def test_a_fit_too_large_for_stock_pymc_can_still_be_sampled(paper, monkeypatch):
    for module in "api.pymc_model", "model.limits":
        monkeypatch.setattr(f"bayes_petro.{module}.MAX_PYMC_PLUGS", 20)
    model = pymc_model(paper)
    check_density(paper, model)
    assert pm.draw(model["porosity"], mode=UNCOMPILED, random_seed=0).shape == (30,)
    with pytest.raises(InputError, match="at most 20 plugs"):
        pymc_model(paper, observe=False)


def test_prior_predictive_has_the_priors_variance_and_streaks_but_no_pseudo_observations(make_plugs):
    fixed = {name: (prior.median, 1) for name, prior in USUAL_PRIORS.items()} | {"noise_sd": (0.3, 1.001)}
    fitted = fit_gp(
        ModelSpec(priors=fixed, without=["warp"], robust=False), make_plugs(20), Sampling(starts=1)
    )
    fitted = replace(fitted, estimate=replace(fitted.estimate, site_extra=np.full(20, 9.0), streak_rate=0.5))
    draws = pm.sample_prior_predictive(
        600, pymc_model(fitted), random_seed=1, compile_kwargs={"mode": UNCOMPILED}
    )
    hyper = fitted.design.hyper
    scales, rows, _ = hyper.at(hyper.prior_mean, fitted.design.rows)
    variance = draws["prior_predictive"]["porosity"].var(["chain", "draw"])
    np.testing.assert_allclose(variance, scales.prior_variance(rows) + rows.noise + 0.5 * 2**2, rtol=0.25)


@slow
def test_the_prior_predictive_stays_under_the_ceiling(whole):
    model = pymc_model(whole)
    draws = pm.sample_prior_predictive(400, model, random_seed=1, compile_kwargs={"mode": UNCOMPILED})
    plugs, spec = draws["prior_predictive"]["permeability"], whole.design.spec
    assert plugs.max() < whole.design.scaling.greatest + spec.least_ceiling + spec.ceiling_range


@slow
def test_users_can_sample_and_condition_with_pymc_alone(make_plugs):
    """Compiled, and in PyMC's own processes."""
    fitted = fit_gp(ModelSpec.paper(kernel="matern32"), make_plugs(40), Sampling())
    with pymc_model(fitted) as model:
        tree = pm.sample(200, tune=200, chains=2, cores=2, random_seed=1, progressbar=False)
        latent = model.marginal.conditional("latent", model.inputs().to_numpy()[:10])
        pm.Deterministic("phi", model.physical(latent))
        new = pm.sample_posterior_predictive(
            tree, var_names=["latent", "phi"], random_seed=1, progressbar=False
        )
    noise = np.log(tree["posterior"]["noise_sd"])
    assert abs(noise.median() - fitted.estimate.mode[-1]) < 2 * noise.std()
    phi = new["posterior_predictive"]["phi"].mean(["chain", "draw"])
    np.testing.assert_allclose(phi, fitted.design.plugs.value[:10], atol=0.03)
