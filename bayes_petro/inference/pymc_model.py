"""The GP as a PyMC model: named priors, and one observed variable whose density is the solver's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pytensor.gradient import grad_not_implemented
from pytensor.graph.basic import Apply, Variable
from pytensor.graph.op import Op

from bayes_petro.gp.draws import Shocks, draw_prior
from bayes_petro.inference.density import Density
from bayes_petro.inference.fit import density_of
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.likelihood import Sites


class MarginalLikelihood(Op):
    """(theta, y) to the log marginal likelihood and its gradient in theta, from one factorisation."""

    def __init__(self, density: Density) -> None:
        self.density = density

    def make_node(self, *inputs: Any) -> Apply:
        return Apply(self, [pt.as_tensor_variable(each) for each in inputs], [pt.dscalar(), pt.dvector()])

    def perform(self, node: Apply, inputs: Sequence[Any], output_storage: list[list[Any]]) -> None:
        (theta, y), density = inputs, self.density
        if not np.array_equal(y, density.sites.y):
            density = Density(density.hyper, density.solver, Sites(y, density.sites.extra))
        found = density.likelihood(theta)
        output_storage[0][0], output_storage[1][0] = np.asarray(found.value), found.gradient.copy()

    def pullback(
        self, inputs: Sequence[Variable], outputs: Sequence[Variable], cotangents: Sequence[Variable]
    ) -> list[Variable]:
        return [pt.mul(cotangents[0], outputs[1]), grad_not_implemented(self, 1, inputs[1])]


def sampler_model(density: Density) -> pm.Model:
    """The density of `pymc_model` with all log hyperparameters in one vector, which makes the graph tiny."""
    with pm.Model(check_bounds=False) as model:
        theta = pm.Normal("theta", density.hyper.prior_mean, density.hyper.prior_sd)
        pm.Potential("likelihood", MarginalLikelihood(density)(theta, density.sites.y)[0])  # type: ignore[index]
    return model


def pymc_model(fitted: FittedGP) -> pm.Model:
    """The model behind a fit, for `pm.sample` or anything else in PyMC.

    The observed variable is the standardised target, with censored plugs as their pseudo-observations.
    """
    design, density = fitted.design, density_of(fitted)
    hyper, likelihood, rows = design.hyper, MarginalLikelihood(density), design.rows

    def log_density(value: Any, theta: Any, _: Any) -> Any:
        return likelihood(theta, value)[0]  # type: ignore[index]

    def random(theta: np.ndarray, _: np.ndarray, rng: np.random.Generator, size: Any = None) -> np.ndarray:
        batch = np.broadcast_shapes(size or (), theta.shape[:-1])
        values = []
        for each in np.broadcast_to(theta, (*batch, hyper.size)).reshape(-1, hyper.size):
            scales, noise = hyper.scales(each)
            anchors, noises = density.solver.anchors(rows.x[:0]), np.full(len(rows), noise)
            values.append(draw_prior(design.spec.kernel, scales, anchors, rows, noises, 1, Shocks(rng)))
        return np.reshape(values, (*batch, len(rows)))

    with pm.Model(coords={"log": design.plugs.inputs, "plug": range(len(rows))}) as model:
        variables = [
            pm.LogNormal(
                name,
                hyper.prior_mean[span.start],
                hyper.prior_sd[span.start],
                dims="log" if hyper.is_vector(name) else None,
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
