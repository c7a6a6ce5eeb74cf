"""The gradient that the search follows, and where the search ends."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize

from bayes_petro.inference.density import density_of
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.model.terms import USUAL_PRIORS

ALL_FREE = {name: (prior.median, 2) for name, prior in USUAL_PRIORS.items()}


@pytest.mark.parametrize(
    "spec",
    [
        ModelSpec(kernel="rq", priors=ALL_FREE, tempering=1),
        ModelSpec(kernel="matern32", priors=ALL_FREE, solver="sparse", inducing=10),
        ModelSpec(mean="zero", length_per_log=False, solver="sparse", inducing=10),
        ModelSpec(kernel="rq", priors=ALL_FREE, solver="sparse", inducing=10, fitc_up_to=1),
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


def test_a_variational_fit_learns_a_rare_rock_that_lies_between_the_pilots_stretches(make_plugs):
    """Three thin beds whose logs promise a porosity of 0.4, as a coal's do. They are no outliers."""
    plugs = make_plugs(1500, noise=0.05)
    rare = np.isin(np.arange(1500) // 4, [14, 160, 309])
    logs = np.where(rare[:, None], 0.1 * plugs.logs + [4.0, 0.0, 3.0], plugs.logs)
    plugs = replace(plugs, logs=logs, value=np.where(rare, 0.25, plugs.value))
    fitted = fit_gp(ModelSpec(kernel="matern52", solver="sparse", inducing=40), plugs, Sampling(starts=1))
    assert fitted.design.is_variational and fitted.converged
    assert not fitted.outliers[rare].any()
