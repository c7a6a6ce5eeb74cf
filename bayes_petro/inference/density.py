"""The log posterior of the hyperparameters, which MAP and NUTS share."""

from typing import NamedTuple

import numpy as np

from bayes_petro.gp.covariance import Normal, leave_one_out
from bayes_petro.gp.solver import Solver
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.hyperparameters import Hyperparameters
from bayes_petro.model.likelihood import Sites

_REMEMBERED = 32


class Likelihood(NamedTuple):
    """The log marginal likelihood, its gradient in theta, and each plug given all others."""

    value: float
    gradient: np.ndarray
    cavity: Normal


class Density:
    """It remembers its last evaluations: NUTS asks again for the point that it accepted."""

    def __init__(self, hyper: Hyperparameters, solver: Solver, sites: Sites) -> None:
        self.hyper, self.solver, self.sites = hyper, solver, sites
        self._seen: dict[bytes, Likelihood] = {}

    def likelihood(self, theta: np.ndarray) -> Likelihood:
        """The value is -inf where the covariance is numerically singular."""
        key = np.round(theta, 12).tobytes()
        found = self._seen.pop(key, None) or self._evaluate(theta)
        self._seen[key] = found
        if len(self._seen) > _REMEMBERED:
            del self._seen[next(iter(self._seen))]
        return found

    def _evaluate(self, theta: np.ndarray) -> Likelihood:
        y, extra = self.sites
        impossible = Likelihood(-np.inf, np.zeros(len(theta)), Normal(y, extra))
        if not np.all(np.abs(theta) < 25):
            return impossible
        scales, noise = self.hyper.scales(theta), self.hyper.noise(theta, self.solver.rows)
        try:
            found = self.solver.evaluate(scales, y, noise + extra)
        except np.linalg.LinAlgError:
            return impossible
        cavity = self.sites.cavity(leave_one_out(y, found.weights, found.precision))
        return Likelihood(found.value, self.hyper.gradient(theta, found), cavity)

    def kept(self, theta: np.ndarray) -> dict[str, np.ndarray]:
        """What a sampler keeps with each draw."""
        mean, variance = self.likelihood(theta).cavity
        return {"plug_mean": mean.astype(np.float32), "plug_variance": variance.astype(np.float32)}

    def __call__(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        """The log posterior of theta, up to a constant, and its gradient."""
        found, (prior, by_prior) = self.likelihood(theta), self.hyper.log_prior(theta)
        return found.value + float(prior.sum()), found.gradient + by_prior

    def laplace_covariance(self, mode: np.ndarray) -> np.ndarray:
        """(size, size) inverse curvature at the mode, nowhere wider than the prior."""
        sd, step = self.hyper.prior_sd, 1e-3
        centre = self(mode)[1]
        curvature = np.array([(centre - self(mode + step * axis)[1]) / step for axis in np.eye(len(mode))])
        values, vectors = np.linalg.eigh(0.5 * (curvature + curvature.T) * np.outer(sd, sd))
        return (vectors / np.maximum(values, 1.0)) @ vectors.T * np.outer(sd, sd)


def density_of(fitted: FittedGP) -> Density:
    """The log posterior that `fitted` maximised or sampled."""
    return Density(fitted.design.hyper, fitted.design.solver(fitted.estimate.inducing), fitted.sites)
