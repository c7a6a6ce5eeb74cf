"""The log posterior of the hyperparameters, which MAP and NUTS share."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bayes_petro.gp.covariance import Evaluation, Marginal, Normal, Rows, Scales, leave_one_out
from bayes_petro.gp.solver import Solver
from bayes_petro.model.design import Design
from bayes_petro.model.effects import Coefficients
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.hyperparameters import Hyperparameters, Points, Setting
from bayes_petro.model.likelihood import Sites

_REMEMBERED = 32


class Likelihood(NamedTuple):
    """The log marginal likelihood, its gradient in theta, and each plug given all others, and as it is."""

    value: float
    gradient: np.ndarray
    cavity: Normal
    latent: np.ndarray


@dataclass
class Density:
    """It remembers its last evaluations: NUTS asks again for the point that it accepted.

    Attributes:
        y: (n,) the standardised target at the `points`.
        measured: (n,) True where y counts as a value, and not as a limit or not at all.
        power: to which the likelihood is raised.
    """

    hyper: Hyperparameters
    solver: Solver
    points: Points
    y: np.ndarray
    measured: np.ndarray
    sites: Sites
    power: float = 1.0
    _seen: dict[bytes, Likelihood] = field(default_factory=dict, init=False)

    def likelihood(self, theta: np.ndarray) -> Likelihood:
        """The value is -inf where the covariance is numerically singular."""
        key = np.round(theta, 12).tobytes()
        found = self._seen.pop(key, None) or self._evaluate(theta)
        self._seen[key] = found
        if len(self._seen) > _REMEMBERED:
            del self._seen[next(iter(self._seen))]
        return found

    def _solved[T: (Evaluation, Marginal)](
        self, theta: np.ndarray, method: Callable[[Scales, Rows, np.ndarray], T], least: float = -np.inf
    ) -> tuple[T, Setting, Likelihood] | None:
        """What a `method` of the solver finds, and from it all of the Likelihood but the gradient.

        None if the log likelihood is not above `least`.
        """
        if not np.all(np.abs(theta) < 25):
            return None
        scales, rows, warp = setting = self.hyper.at(theta, self.points)
        latent, log_slope = warp.latent(self.y)
        values = latent + self.sites.shift
        try:
            found = method(scales, replace(rows, noise=rows.noise + self.sites.extra), values)
        except np.linalg.LinAlgError:
            return None
        value = float(found.value + log_slope @ self.measured)
        if not least < value < np.inf:
            return None
        return (
            found,
            setting,
            Likelihood(value, np.empty(0), self.sites.cavity(leave_one_out(values, found)), latent),
        )

    @np.errstate(all="ignore")  # far out, where the search or a trajectory is about to turn back
    def _with_gradient(self, theta: np.ndarray) -> tuple[Evaluation, Setting, Likelihood] | None:
        if solved := self._solved(theta, self.solver.evaluate):
            found, (_, rows, warp), likelihood = solved
            by_warp = warp.gradient(self.y, -found.weights, self.measured)
            gradient = self.hyper.gradient(theta, rows, found, by_warp)
            if np.isfinite(gradient).all():
                return found, solved[1], likelihood._replace(gradient=gradient)
        return None

    def _evaluate(self, theta: np.ndarray) -> Likelihood:
        if solved := self._with_gradient(theta):
            return solved[2]
        return Likelihood(-np.inf, np.zeros(len(theta)), Normal(self.y, np.ones(len(self.y))), self.y)

    @np.errstate(all="ignore")
    def kept(self, theta: np.ndarray, least: float = -np.inf) -> dict[str, Any]:
        """What a sampler keeps with a draw, from one factorisation and no gradient.

        That is the log posterior `lp`, each plug given all others and a draw of the coefficients. If `lp` is
        not above `least`, it is given as -inf and alone.
        """
        prior = float(self.hyper.log_prior(theta)[0].sum())
        if not (solved := self._solved(theta, self.solver.marginal, (least - prior) / self.power)):
            return {"lp": -np.inf}
        marginal, setting, (value, _, (mean, variance), _) = solved
        return {
            "lp": self.power * value + prior,
            "plug_mean": mean.astype(np.float32),
            "plug_variance": variance.astype(np.float32),
            "effects": self._coefficients.draw(theta, setting, marginal),
        }

    def with_misfit(self, theta: np.ndarray) -> tuple[float, np.ndarray, float, np.ndarray]:
        """The log posterior, then the tempered t' K^-1 t / 2 that it loses to the data t: both
        with gradients.
        """
        if not (solved := self._with_gradient(theta)):
            return -np.inf, np.zeros(len(theta)), np.inf, np.zeros(len(theta))
        found, (scales, rows, warp), whole = solved
        noisy = replace(rows, noise=rows.noise + self.sites.extra)
        empty = self.solver.without_data(scales, noisy, whole.latent + self.sites.shift, found)
        by_jacobian = warp.gradient(self.y, empty.weights, self.measured)
        gradient = self.hyper.gradient(theta, rows, empty, by_jacobian) - whole.gradient
        return *self._posterior(theta, whole), self.power * (empty.value - found.value), self.power * gradient

    @cached_property
    def _coefficients(self) -> Coefficients:
        return Coefficients(self.hyper, self.points, self.y)

    def __call__(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        """The log posterior of theta, up to a constant, and its gradient."""
        return self._posterior(theta, self.likelihood(theta))

    def _posterior(self, theta: np.ndarray, found: Likelihood) -> tuple[float, np.ndarray]:
        prior, by_prior = self.hyper.log_prior(theta)
        return self.power * found.value + float(prior.sum()), self.power * found.gradient + by_prior

    def laplace_covariance(self, mode: np.ndarray) -> np.ndarray:
        """(size, size) inverse curvature at the mode, nowhere wider than the prior."""
        sd, step = self.hyper.prior_sd, 1e-3
        centre = self(mode)[1]
        curvature = np.array([(centre - self(mode + step * axis)[1]) / step for axis in np.eye(len(mode))])
        values, vectors = np.linalg.eigh(0.5 * (curvature + curvature.T) * np.outer(sd, sd))
        return (vectors / np.maximum(values, 1.0)) @ vectors.T * np.outer(sd, sd)


def design_density(
    design: Design, inducing: np.ndarray, sites: Sites, rows: np.ndarray | slice = slice(None)
) -> Density:
    """Of all the design's plugs, or of some `rows`, to which the `sites` then belong."""
    measured = ~design.plugs.censored
    data = design.rows.take(rows), design.y[rows], measured[rows]
    return Density(design.hyper, design.solver(inducing), *data, sites, design.power)


def density_of(fitted: FittedGP) -> Density:
    """The log posterior that `fitted` maximised or sampled."""
    return design_density(fitted.design, fitted.estimate.inducing, fitted.sites)
