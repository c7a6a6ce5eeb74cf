"""One fitted GP. A fit is a set of hyperparameter draws, and MAP is one draw."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from bayes_petro.gp.covariance import Marginal, Normal
from bayes_petro.gp.mixture import Mixture
from bayes_petro.gp.solver import Posterior, Solver
from bayes_petro.gp.warp import Warp
from bayes_petro.model.beds import Beds, beds_of_plugs, find_beds, in_beds, with_bed_chain
from bayes_petro.model.design import Design
from bayes_petro.model.effects import Coefficients
from bayes_petro.model.hyperparameters import Points, Setting
from bayes_petro.model.likelihood import Sites, Streaks
from bayes_petro.model.spec import Method
from bayes_petro.targets import Target

DRAWS = ("chain", "draw")  # the first axes of what is kept for each draw, as ArviZ names them


@dataclass(frozen=True)
class Estimate:
    """Everything that inference found, as plain arrays on the latent scale.

    Attributes:
        mode: (size,) log hyperparameters at the posterior's mode.
        theta: (chains, draws, size) their draws; (1, 1, size) for MAP.
        inducing: (m, d) inducing points; none for the exact solver.
        site_shift, site_extra: (n,) the plugs as Gaussian pseudo-observations, found at the mode.
        streak_rate: the share of thin beds that are streaks, found at the mode.
        plug_mean, plug_variance: (chains, draws, n) each plug given all others.
        group_label: (n,) the well or depth block with which each plug is left out.
        group_mean, group_variance: (n,) each plug given all other wells or blocks, at the mode.
        problem: why the fit did not converge; empty if it did.
        stats: (chains, draws) sampler statistics under ArviZ's names; for MAP only `lp`.
        sampler: what made the draws; empty for MAP. "surrogate" is NUTS on a surrogate, whose proposals are
            `accepted` or not by the exact density; "exact" is NUTS with exact gradients; "pymc" is
            `pm.sample` on the stock model; and "given" is a sampler of the user's.
        effects: (chains, draws, p) a draw of the Coefficients with each theta, if a sampler kept them.
    """

    mode: np.ndarray
    theta: np.ndarray
    inducing: np.ndarray
    site_shift: np.ndarray
    site_extra: np.ndarray
    streak_rate: float
    plug_mean: np.ndarray
    plug_variance: np.ndarray
    group_label: np.ndarray
    group_mean: np.ndarray
    group_variance: np.ndarray
    seconds: float
    problem: str
    stats: dict[str, np.ndarray] = field(default_factory=dict)
    sampler: str = ""
    effects: np.ndarray = field(default_factory=lambda: np.empty((0, 0, 0)))

    def without_plug_draws(self) -> Self:
        """A light copy, for all but the diagnostics: it has the left-out plugs of one draw alone."""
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
        return Sites(self.estimate.site_shift, self.estimate.site_extra)

    @property
    def streaks(self) -> Streaks:
        return Streaks(self.estimate.streak_rate, self.design.spec.streak_sd**2)

    def __getstate__(self) -> dict[str, Any]:
        """What goes to a worker: no cached matrices."""
        return {"design": self.design, "estimate": self.estimate}

    def posterior(self, theta: np.ndarray) -> Posterior:
        """The latent process given the plugs at one draw. It predicts at `rows_at` that draw."""
        return self._at_mode if np.array_equal(theta, self.estimate.mode) else self._condition(theta)

    @cached_property
    def _at_mode(self) -> Posterior:
        return self._condition(self.estimate.mode)

    def _condition(self, theta: np.ndarray) -> Posterior:
        design = self.design
        scales, _, warp = design.hyper.at(theta, design.rows)
        rows = self.rows_at(theta, design.rows, beds_of_plugs(len(design.rows)))
        rows = replace(rows, noise=rows.noise + self.sites.extra - self.streak_variance)
        values = warp.latent(design.y)[0] + self.sites.shift
        return design.solver(self.estimate.inducing).condition(with_bed_chain(scales), rows, values)

    @cached_property
    def streak_variance(self) -> np.ndarray:
        """(n,) the part of each site's extra variance that is in the rock."""
        return np.where(self.design.plugs.censored, 0.0, self.sites.extra)

    @cached_property
    def effects(self) -> np.ndarray:
        """(chains, draws, p) the Coefficients: a draw with each theta, or under MAP their mean."""
        found, design = self.estimate, self.design
        if self.method == "map":
            return self.effects_at_mode[0][None, None]
        if found.effects.shape[:2] == found.theta.shape[:2]:
            return found.effects
        # An older file lacks them, and each then costs a factorisation.
        coefficients, solver = (
            Coefficients(design.hyper, design.rows, design.y),
            design.solver(found.inducing),
        )
        distinct, repeats = np.unique(self.draws, axis=0, return_inverse=True)
        drawn = np.array([coefficients.draw(theta, *self._solved(theta, solver)) for theta in distinct])
        return drawn[repeats.reshape(found.theta.shape[:2])]

    @cached_property
    def effects_at_mode(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean (p,) and the covariance (p, p) of the Coefficients, given the mode."""
        design, found = self.design, self.estimate
        solved = self._solved(found.mode, design.solver(found.inducing))
        return Coefficients(design.hyper, design.rows, design.y).given(*solved)

    def _solved(self, theta: np.ndarray, solver: Solver) -> tuple[Setting, Marginal]:
        scales, rows, warp = setting = self.design.hyper.at(theta, self.design.rows)
        values = warp.latent(self.design.y)[0] + self.sites.shift
        return setting, solver.marginal(scales, replace(rows, noise=rows.noise + self.sites.extra), values)

    def find_beds(self, points: Points) -> tuple[Points, Beds]:
        return find_beds(self.design.rows, points, self.design.spec.bed_thickness)

    def rows_at(self, theta: np.ndarray, points: Points, beds: Beds) -> Points:
        """The points with the noise and the residuals of one draw, in their `beds`."""
        rows = self.design.hyper.at(theta, points).rows
        return in_beds(rows, beds, self.design.spec.bed_share, self.streak_variance)

    def warp(self, theta: np.ndarray) -> Warp:
        return self.design.hyper.warp(theta)

    def on_scale(self, standardised: np.ndarray) -> np.ndarray:
        """On the target's scale, and within what a plug could measure."""
        return self.design.scale.possible(self.design.scaling.target.back(standardised))

    def left_out(self, *, by_group: bool = False) -> Mixture:
        """Each training plug, standardised, given all other plugs, with a component for each draw.

        With `by_group`, given all other wells or depth blocks, at the mode.
        """
        found, size = self.estimate, len(self.design.y)
        moments = (
            (found.group_mean, found.group_variance) if by_group else (found.plug_mean, found.plug_variance)
        )
        mean, variance = (values.reshape(-1, size).astype(float) for values in moments)
        warps = np.array([self.warp(found.mode)]) if by_group else self._warps
        return Mixture(mean, variance, warps, np.full(len(mean), 1 / len(mean)), *self.streaks)

    @cached_property
    def _warps(self) -> np.ndarray:
        return np.array([self.warp(theta) for theta in self.draws])

    def log_likelihood(self, *, by_group: bool = False) -> np.ndarray:
        """(chains, draws, n) log densities of the plugs under `left_out`, on the target's scale."""
        design, censored = self.design, self.design.plugs.censored
        density = self.left_out(by_group=by_group).log_density(design.y, censored)
        density -= np.where(censored, 0.0, np.log(design.scaling.target.spread))
        return density.reshape(1 if by_group else len(self.estimate.theta), -1, len(censored))

    @cached_property
    def streak_probability(self) -> np.ndarray:
        """(n,) that each plug is a streak, a fracture or a mistake."""
        design, found = self.design, self.estimate
        cavity = Normal(found.plug_mean.mean(axis=(0, 1)), found.plug_variance.mean(axis=(0, 1)))
        latent = self.warp(found.mode).latent(design.y)[0]
        return self.streaks.probability(cavity, latent, design.plugs.censored, design.hyper.scatter)

    @property
    def outliers(self) -> np.ndarray:
        """(n,) True for plugs that are more likely streaks, fractures or mistakes than not."""
        return self.streak_probability > 0.5
