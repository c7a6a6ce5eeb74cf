"""A fit too large for stock PyMC as a PyMC model, whose observed variable has the solver's density."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from bayes_petro.inference.density import Density, density_of
from bayes_petro.inference.density_op import DensityOp
from bayes_petro.inference.pymc_priors import coordinates, named_priors
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.realisations import simulate_core


def _likelihood(density: Density, theta: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
    value, gradient, *_ = (density if np.array_equal(y, density.y) else replace(density, y=y)).likelihood(
        theta
    )
    return density.power * value, density.power * gradient


def model_around_solver(fitted: FittedGP) -> pm.Model:
    """It can be sampled, but it takes no further term and cannot be conditioned.

    The observed variable is the standardised target. Its log density is tempered as it was in the fit, and
    keeps the fit's pseudo-observations for censored plugs and streaks.
    """
    design, density = fitted.design, density_of(fitted)
    hyper, likelihood, size = design.hyper, DensityOp(partial(_likelihood, density)), len(design.y)

    def log_density(value: Any, theta: Any, _: Any) -> Any:
        return likelihood.log_density(theta, value)

    def random(theta: np.ndarray, _: np.ndarray, rng: np.random.Generator, size: Any = None) -> np.ndarray:
        batch = np.broadcast_shapes(size or (), theta.shape[:-1])
        thetas = np.broadcast_to(theta, (*batch, hyper.size)).reshape(-1, hyper.size)
        return np.reshape([simulate_core(fitted, each, rng) for each in thetas], (*batch, -1))

    with pm.Model(coords=coordinates(design)) as model:
        variables = named_priors(design).values()
        pm.CustomDist(
            fitted.target.name,
            pt.log(pt.concatenate([pt.atleast_1d(variable) for variable in variables])),
            np.zeros(size),
            logp=log_density,
            random=random,
            signature="(p),(n)->(n)",
            observed=density.y,
            dims="plug",
        )
    return model
