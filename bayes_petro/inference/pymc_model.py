"""The GP as a PyMC model: named priors, and one observed variable whose density is the solver's."""

from functools import partial
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from bayes_petro.gp.draws import Shocks, draw_prior
from bayes_petro.inference.density import Density, density_of
from bayes_petro.inference.density_op import DensityOp
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.likelihood import Sites


def _likelihood(density: Density, theta: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    if not np.array_equal(y, density.sites.y):
        density = Density(density.hyper, density.solver, Sites(y, density.sites.extra))
    return density.likelihood(theta)[:2]


def pymc_model(fitted: FittedGP) -> pm.Model:
    """The model behind a fit, for `pm.sample` or anything else in PyMC.

    The observed variable is the standardised target, with censored plugs as their pseudo-observations.
    """
    design, density = fitted.design, density_of(fitted)
    hyper, likelihood, rows = design.hyper, DensityOp(partial(_likelihood, density)), design.rows

    def log_density(value: Any, theta: Any, _: Any) -> Any:
        return likelihood.log_density(theta, value)

    def random(theta: np.ndarray, _: np.ndarray, rng: np.random.Generator, size: Any = None) -> np.ndarray:
        batch = np.broadcast_shapes(size or (), theta.shape[:-1])
        values = []
        for each in np.broadcast_to(theta, (*batch, hyper.size)).reshape(-1, hyper.size):
            scales, noise = hyper.scales(each), hyper.noise(each, rows)
            anchors = density.solver.anchors(rows.x[:0])
            values.append(draw_prior(design.spec.kernel, scales, anchors, rows, noise, 1, Shocks(rng)))
        return np.reshape(values, (*batch, len(rows)))

    with pm.Model(coords={"log": design.plugs.inputs, "plug": range(len(rows))}) as model:
        variables = [
            pm.LogNormal(
                name,
                hyper.prior_mean[span.start],
                hyper.prior_sd[span.start],
                dims="log" if hyper.shapes[name] else None,
            )
            for name, span in hyper.free.items()
        ]
        pm.CustomDist(
            design.plugs.target.name,
            pt.log(pt.concatenate([pt.atleast_1d(variable) for variable in variables])),
            np.zeros(len(rows)),
            logp=log_density,
            random=random,
            signature="(p),(n)->(n)",
            observed=density.sites.y,
            dims="plug",
        )
    return model
