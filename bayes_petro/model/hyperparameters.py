"""The vector that MAP and NUTS move: the logarithms of the hyperparameters that are free."""

from typing import Any

import numpy as np

from bayes_petro.gp.terms import Evaluation, Scales
from bayes_petro.model.spec import ModelSpec, Prior

_JITTER = 1e-6
# Resampled or smoothed core has no scatter between neighbours. A fit that believed it would take its slopes
# from differences across centimetres, which logs do not resolve. So the noise is never less than this share
# of the depth residual's variance.
NOISE_SHARE = 0.5
_IN_SCATTER = ("amplitude", "noise_sd", "offset_sd", "depth_sd", "well_slope_sd")


class Hyperparameters:
    """Maps theta (size,) to the solver's scales, and the solver's gradient back.

    The trend's basis is a constant; with a linear mean the d logs follow, and with depths their d details.
    The amplitude, the noise and the well terms are in units of `scatter`.
    """

    def __init__(self, spec: ModelSpec, logs: int, *, has_depth: bool, scatter: float = 1.0) -> None:
        self.spec, self.logs, self.scatter = spec, logs, scatter
        linear, along_depth = spec.mean == "linear", spec.well_terms and has_depth
        self.slopes, self.details = logs * linear, logs * (linear and along_depth)
        sizes = {
            "amplitude": 1,
            "length": logs if spec.length_per_log else 1,
            "shape": spec.kernel == "rq",
            "noise_sd": 1,
            "offset_sd": spec.well_terms,
            "depth_sd": along_depth,
            "depth_length": along_depth,
            "slope_sd": linear,
            "well_slope_sd": linear and spec.well_terms,
            "detail_sd": linear and along_depth,
        }
        self.fixed: dict[str, float] = {}
        self.free: dict[str, slice] = {}
        priors: list[Prior] = []
        for name, size in sizes.items():
            prior = spec.priors[name]
            if not size:
                self.fixed[name] = 0.0 if name.endswith("_sd") else 1.0
            elif prior.factor == 1:
                self.fixed[name] = prior.median
            else:
                self.free[name] = slice(len(priors), len(priors) + size)
                priors += [prior] * size
        self.prior_mean, self.prior_sd = np.log(np.reshape(priors, (-1, 2))).T
        self.size = len(priors)

    def is_vector(self, name: str) -> bool:
        return name == "length" and self.spec.length_per_log

    def split(self, values: np.ndarray) -> dict[str, np.ndarray]:
        """Values (..., size) by the name of their hyperparameter."""
        return {
            name: values[..., span if self.is_vector(name) else span.start]
            for name, span in self.free.items()
        }

    def scales(self, theta: np.ndarray) -> tuple[Scales, float]:
        """The covariance's scales, and the noise variance of a plug."""
        free = self.split(np.exp(theta))
        value: dict[str, Any] = self.fixed | {name: v if v.ndim else float(v) for name, v in free.items()}
        value |= {name: self.scatter * value[name] for name in _IN_SCATTER}
        widths = [1, self.slopes, self.details]
        scales = Scales(
            amplitude=value["amplitude"],
            lengths=value["length"] * np.ones(self.logs),
            shape=value["shape"],
            trend_sd=np.repeat([self.spec.mean != "zero", value["slope_sd"], value["detail_sd"]], widths),
            group_sd=np.repeat([value["offset_sd"], value["well_slope_sd"], 0.0], widths),
            chain_sd=value["depth_sd"],
            chain_length=value["depth_length"],
        )
        return scales, value["noise_sd"] ** 2 + NOISE_SHARE * value["depth_sd"] ** 2 + _JITTER

    def gradient(self, evaluation: Evaluation, scales: Scales, noise: float) -> np.ndarray:
        """(size,) gradient of the log likelihood in theta."""
        by, by_noise = evaluation.gradient, 2 * evaluation.noise_gradient.sum()
        shared, slopes = NOISE_SHARE * scales.chain_sd**2, slice(1, 1 + self.slopes)
        parts = {
            "amplitude": by.amplitude,
            "length": by.lengths if self.spec.length_per_log else by.lengths.sum(),
            "shape": by.shape,
            "noise_sd": by_noise * (noise - shared - _JITTER),
            "offset_sd": by.group_sd[0],
            "depth_sd": by.chain_sd + by_noise * shared,
            "depth_length": by.chain_length,
            "slope_sd": by.trend_sd[slopes].sum(),
            "well_slope_sd": by.group_sd[slopes].sum(),
            "detail_sd": by.trend_sd[slopes.stop :].sum(),
        }
        return np.hstack([parts[name] for name in self.free])

    def log_prior(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The normal log density of each element of theta (..., size), and its derivative."""
        z = (theta - self.prior_mean) / self.prior_sd
        return -0.5 * z**2 - np.log(self.prior_sd * np.sqrt(2 * np.pi)), -z / self.prior_sd
