"""The exact solver beside LAPACK, stock PyMC and scikit-learn, on synthetic plugs with four logs.

    python benchmarks/exact_solver.py gradient    # one thread
    python benchmarks/exact_solver.py map         # one thread

Peers get the paper's model, with the same standardised data and priors.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from common import seconds, show, stock_model, synthetic_plugs
from scipy.linalg import lapack

from bayes_petro.execution.threads import one_thread
from bayes_petro.inference.density import density_of
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.design import Design
from bayes_petro.model.spec import KERNELS, ModelSpec, Sampling

SIZES = (130, 727, 2000)
ONE_START = Sampling(starts=1)


def fresh_gradient(fitted):
    """Each call is at a new point, because the density remembers old ones."""
    density, rng = density_of(fitted), np.random.default_rng(0)
    return lambda: density(fitted.estimate.mode + rng.normal(0, 1e-6, fitted.design.hyper.size))


def lapack_seconds(n, repeats):
    matrix, best = np.asfortranarray(np.eye(n) + 0.5), np.inf
    work = matrix.copy(order="F")
    for _ in range(repeats):
        work[:] = matrix
        best = min(
            best,
            *seconds(
                lambda: lapack.dpotri(lapack.dpotrf(work, overwrite_a=True, clean=False)[0], overwrite_c=True)
            ),
        )
    return best


def gradient():
    import pymc as pm

    rows = []
    for kernel in KERNELS:
        model = stock = None
        for n in SIZES:
            plugs, repeats = synthetic_plugs(n), 3 if n > 1000 else 20
            paper = fit_gp(ModelSpec.paper(kernel=kernel), plugs, ONE_START)
            default = fit_gp(ModelSpec(kernel=kernel, solver="exact"), plugs, ONE_START)
            if model is None:  # compiled once for all sizes
                model = stock_model(paper.design)
                stock = model.logp_dlogp_function(ravel_inputs=True)
                stock.set_extra_values({})
            pm.set_data({"x": paper.design.rows.x, "data": paper.design.y}, model=model)
            mode = paper.estimate.mode
            assert abs(stock(mode)[0] - density_of(paper)(mode)[0]) < 0.5
            ours, whole = seconds(fresh_gradient(paper), fresh_gradient(default), repeats=repeats)
            limit, (theirs,) = (
                lapack_seconds(n, repeats),
                seconds(lambda f=stock, at=mode: f(at), repeats=repeats // 2 + 1),
            )
            rows.append(
                {
                    "plugs": n,
                    "kernel": kernel,
                    "ours, ms": 1e3 * ours,
                    "PyMC / ours": theirs / ours,
                    "ours / LAPACK": ours / limit,
                    "default model / LAPACK": whole / limit,
                }
            )
    show(pd.DataFrame(rows).sort_values("plugs", kind="stable"), "Log density and gradient")


def mode():
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    shapes = {"se": kernels.RBF(), "rq": kernels.RationalQuadratic()}
    shapes |= {
        name: kernels.Matern(nu=nu) for name, nu in (("matern52", 2.5), ("matern32", 1.5), ("exp", 0.5))
    }
    warnings.simplefilter("ignore")
    fit_gp(ModelSpec.paper(), synthetic_plugs(50), ONE_START)
    rows = []
    for n in SIZES[:2]:
        for kernel in KERNELS:
            plugs, spec, fits = synthetic_plugs(n), ModelSpec.paper(kernel=kernel), []
            design = Design(spec, plugs)
            covariance = kernels.ConstantKernel(1.0, "fixed") + 1.0 * shapes[kernel] + kernels.WhiteKernel()
            peer = GaussianProcessRegressor(covariance, alpha=1e-6)
            ours, theirs = seconds(
                lambda: fits.append(fit_gp(spec, plugs, ONE_START)),  # noqa: B023
                lambda: peer.fit(design.rows.x, design.y),  # noqa: B023
            )
            gain = (
                density_of(fits[0]).likelihood(fits[0].estimate.mode).value
                - peer.log_marginal_likelihood_value_
            )
            rows.append(
                {"plugs": n, "kernel": kernel, "ours, s": ours, "scikit-learn / ours": theirs / ours}
                | {"log likelihood, ours less theirs": gain}
            )
    show(pd.DataFrame(rows), "MAP from one start")


if __name__ == "__main__":
    with one_thread():
        {"gradient": gradient, "map": mode}[sys.argv[1]]()
