"""Calibrate Timur-Coates or SDR to core with PyMC. `baselines/nmr_power_law.py` states the model."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pytensor.compile import Mode
from pytensor.graph.basic import Apply, Variable
from pytensor.graph.op import Op

from bayes_petro.baselines.nmr_power_law import Formula, Measurements, most_probable, prior
from bayes_petro.inference.nuts import worst_diagnostics

_CHAINS, _WARM_UP, _DRAWS = 2, 60, 450
_MOST_RHAT, _LEAST_ESS = 1.02, 200


class Calibration(NamedTuple):
    """Draws of (level, m, n) as (draws, 3), and of the error's scale in log10 mD as (draws,)."""

    coefficients: np.ndarray
    scale: np.ndarray
    converged: bool


class _Likelihood(Op):
    """A point to the plugs' log likelihood and its gradient. As one node, the graph needs no compiling."""

    def __init__(self, core: Measurements) -> None:
        self.core = core

    def make_node(self, *inputs: Any) -> Apply:
        return Apply(self, list(inputs), [pt.dscalar(), pt.dvector()])

    def perform(self, node: Apply, inputs: Sequence[Any], output_storage: list[list[Any]]) -> None:
        for storage, found in zip(output_storage, self.core.log_likelihood(inputs[0]), strict=True):
            storage[0] = np.asarray(found)

    def pullback(
        self, inputs: Sequence[Variable], outputs: Sequence[Variable], cotangents: Sequence[Variable]
    ) -> list[Variable]:
        return [pt.mul(cotangents[0], outputs[1])]


def calibration_model(formula: Formula, core: Measurements) -> pm.Model:
    with pm.Model(coords={"term": ("level", "m", "n", "log_scale")}) as model:
        point = pm.Normal("point", *prior(formula), dims="term")
        pm.Potential("plugs", _Likelihood(core)(point)[0])  # type: ignore[index]
    return model


def calibrate(formula: Formula, core: Measurements, seed: int) -> Calibration:
    """Sample `calibration_model` by NUTS, from the mode, with least squares' covariance as the metric."""
    mode = most_probable(formula, core)
    precision = np.diag(prior(formula)[1] ** -2 + [0, 0, 0, len(core.log_k)])
    precision[:3, :3] += core.regressors.T @ core.regressors / np.exp(2 * mode[3])
    model, start = calibration_model(formula, core), {"point": mode}
    step = pm.NUTS(
        model=model,
        scaling=np.linalg.inv(precision),
        is_cov=True,
        step_scale=1.0,
        gamma=0.3,  # the step size starts nearly right, so it needs only gentle tuning
        initial_point=start,
        compile_kwargs={"mode": Mode(linker="py", optimizer="merge")},
    )
    draws, divergences = np.empty((_CHAINS, _DRAWS, 4)), 0
    for chain in range(_CHAINS):
        point, step.tune = start, True
        step.setup_chain(np.random.default_rng([seed, chain]), _WARM_UP, _DRAWS)
        for index in range(-_WARM_UP, _DRAWS):
            if index == 0:
                step.stop_tuning()
            point, (stats,) = step.step(point)
            if index >= 0:
                draws[chain, index] = point["point"]
                divergences += stats["diverging"]
    rhat, bulk, tail = worst_diagnostics(draws)
    pooled = draws.reshape(-1, 4)
    converged = rhat <= _MOST_RHAT and min(bulk, tail) >= _LEAST_ESS and not divergences
    return Calibration(pooled[:, :3], np.exp(pooled[:, 3]), converged)
