"""One fitted GP. A fit is a set of hyperparameter draws, and MAP is one draw."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from bayes_petro.gp.covariance import Normal
from bayes_petro.gp.solver import Posterior
from bayes_petro.model.calibration import Shape, widened
from bayes_petro.model.design import Design
from bayes_petro.model.faulty_wells import FaultyWell
from bayes_petro.model.likelihood import IGNORED, Sites, log_predictive, outlier_probability
from bayes_petro.model.spec import Method
from bayes_petro.targets import Target


@dataclass(frozen=True)
class Estimate:
    """Everything that inference found, as plain arrays on the standardised scale.

    Attributes:
        mode: (size,) log hyperparameters at the posterior's mode.
        theta: (chains, draws, size) their draws; (1, 1, size) for MAP.
        inducing: (m, d) inducing points; none for the exact solver.
        site_y, site_extra: (n,) the plugs as Gaussian pseudo-observations, found at the mode.
        plug_mean, plug_variance: (chains, draws, n) each plug given all others.
        group_label: (n,) the well or depth block with which each plug is left out.
        group_mean, group_variance: (n,) each plug given all other wells or blocks, at the mode.
        widening: the factor on the sd of a new well's prediction, its noise apart.
        shape: (3,) the skew and upper tail of log permeability; see `Shape`.
        problem: why the fit did not converge; empty if it did.
        stats: (chains, draws) sampler statistics under ArviZ's names; for MAP only `lp`.
    """

    mode: np.ndarray
    theta: np.ndarray
    inducing: np.ndarray
    site_y: np.ndarray
    site_extra: np.ndarray
    plug_mean: np.ndarray
    plug_variance: np.ndarray
    group_label: np.ndarray
    group_mean: np.ndarray
    group_variance: np.ndarray
    widening: float
    shape: np.ndarray
    seconds: float
    problem: str
    stats: dict[str, np.ndarray] = field(default_factory=dict)

    def without_plug_draws(self) -> Self:
        """Small enough to send with a job: without each draw's left-out plugs, which only LOO reads."""
        mean, variance = (values[:1, :1].copy() for values in (self.plug_mean, self.plug_variance))
        return replace(self, plug_mean=mean, plug_variance=variance)


@dataclass(frozen=True)
class FittedGP:
    """A GP for one target and one kernel."""

    design: Design
    estimate: Estimate

    @property
    def name(self) -> str:
        return f"gp-{self.design.spec.kernel}"

    @property
    def target(self) -> Target:
        return self.design.plugs.target

    @property
    def method(self) -> Method:
        return "nuts" if len(self.draws) > 1 else "map"

    @property
    def converged(self) -> bool:
        return not self.estimate.problem

    @property
    def solver_name(self) -> str:
        return "sparse" if len(self.estimate.inducing) else "exact"

    @cached_property
    def draws(self) -> np.ndarray:
        """(chains * draws, size) log hyperparameters."""
        return self.estimate.theta.reshape(-1, self.design.hyper.size)

    @property
    def sites(self) -> Sites:
        return Sites(self.estimate.site_y, self.estimate.site_extra)

    def posterior(self, theta: np.ndarray) -> Posterior:
        """The process given the plugs at one draw."""
        return self._at_mode if np.array_equal(theta, self.estimate.mode) else self._condition(theta)

    @cached_property
    def _at_mode(self) -> Posterior:
        return self._condition(self.estimate.mode)

    def __getstate__(self) -> dict[str, Any]:
        """What goes to a worker: no cached matrices."""
        return {"design": self.design, "estimate": self.estimate}

    def _condition(self, theta: np.ndarray) -> Posterior:
        hyper, solver = self.design.hyper, self.design.solver(self.estimate.inducing)
        noise = hyper.noise(theta, solver.rows) + self.sites.extra
        return solver.condition(hyper.scales(theta), self.sites.y, noise)

    def measured(self, centre: np.ndarray, deviation: np.ndarray | float = 0.0) -> np.ndarray:
        """From the GP's standardised mean and a deviation from it, to what a plug could measure."""
        shaped = Shape(*self.estimate.shape)(centre, deviation)
        return self.design.scale.possible(self.design.target_scaler.back(shaped))

    def left_out(self, *, by_group: bool = False) -> Normal:
        """Each training plug, on the target's scale, given all other plugs (chains, draws, n).

        With `by_group`, given all other wells or depth blocks (1, 1, n).
        """
        mean, variance = self._cavity(by_group)
        scaler = self.design.target_scaler
        return Normal(scaler.back(mean), variance * scaler.spread**2)

    def log_likelihood(self, *, by_group: bool = False) -> np.ndarray:
        """Log densities of the plugs under `left_out`, on the target's scale."""
        design, censored = self.design, self.design.plugs.censored
        density = log_predictive(self._cavity(by_group), design.y, censored, robust=design.spec.robust)
        return density - np.where(censored, 0.0, np.log(design.target_scaler.spread))

    def _cavity(self, by_group: bool) -> Normal:
        found = self.estimate
        if by_group:
            left_out = Normal(found.group_mean[None, None], found.group_variance[None, None])
            return widened(left_out, self.design.hyper.noise(found.mode, self.design.rows), found.widening)
        return Normal(found.plug_mean.astype(float), found.plug_variance.astype(float))

    @cached_property
    def set_aside(self) -> np.ndarray:
        """(n,) True for the plugs of faulty wells, which have no say in the fit."""
        return self.estimate.site_extra > IGNORED

    @property
    def faulty_wells(self) -> list[FaultyWell]:
        return self.design.faults

    @property
    def outliers(self) -> np.ndarray:
        """(n,) True for plugs that are more likely fractures or mistakes than not, and were weighted so."""
        design = self.design
        cavity = Normal(*(values.mean(axis=(0, 1)) for values in self._cavity(by_group=False)))
        likely = outlier_probability(cavity, design.y, design.plugs.censored, design.hyper.scatter) > 0.5
        return likely & ~self.set_aside & self.design.spec.robust
