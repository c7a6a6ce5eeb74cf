"""The posterior's mode in the log hyperparameters, where NUTS also starts.

Restarts run on a pilot of the plugs. The best is refined on more of them and last on all, each time with
the curvature learnt so far, so few gradients are paid at full size.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from bayes_petro.inference.density import Density, design_density
from bayes_petro.model.design import Design
from bayes_petro.model.hyperparameters import Hyperparameters
from bayes_petro.model.likelihood import IGNORED, USUAL_STREAK_RATE, Sites, Streaks, matching_sites

UNSETTLED = "the search for the mode did not settle"
_PILOT = 400
_STRETCH = 25  # neighbouring plugs stay together in a pilot, to show the correlation along depth
_NEIGHBOURS = 3
_GROWTH = {"exact": 3, "sparse": 8}  # from one pilot to the next; an exact gradient costs n^3
_SITE_ROUNDS = 8
_OUTLIER_ROUNDS = 2  # without an end, each round's smaller noise would make outliers of more plugs
_SITE_TOLERANCE = 0.02


def _tolerance(plugs: int) -> float:
    """Converged means that a Newton step would gain less log posterior than this.

    Even the largest is less than a typical draw from the posterior lies below the mode.
    """
    return float(np.clip(plugs / 30_000, 0.01, 1.0))


class Peak(NamedTuple):
    """theta (size,), the log posterior there, the inverse curvature, and what a Newton step would gain."""

    theta: np.ndarray
    value: float
    covariance: np.ndarray
    gain: float


def climb(density: Density, theta: np.ndarray, covariance: np.ndarray, tolerance: float) -> Peak:
    """BFGS in coordinates whitened by a guess at the posterior's covariance."""
    root = np.linalg.cholesky(covariance)

    def loss(step: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = density(theta + root @ step)
        return min(-value, 1e100), -gradient @ root

    options = {"gtol": np.sqrt(tolerance), "norm": 2, "maxiter": 200}
    found = minimize(loss, np.zeros(len(theta)), jac=True, method="BFGS", options=options)
    inverse = 0.5 * (found.hess_inv + found.hess_inv.T)
    if not np.isfinite(inverse).all() or np.linalg.eigvalsh(inverse)[0] <= 1e-9:
        inverse = np.eye(len(theta))
    gain = 0.5 * found.jac @ inverse @ found.jac if found.fun < 1e100 else np.inf
    return Peak(theta + root @ found.x, -found.fun, root @ inverse @ root.T, float(gain))


class _Stage:
    """Some or all of the plugs, with their sites."""

    def __init__(self, design: Design, inducing: np.ndarray, index: np.ndarray) -> None:
        self.size, self.censored = len(index), design.plugs.censored[index]
        self.in_streak = np.zeros(len(index))
        self.streaks = Streaks(USUAL_STREAK_RATE * design.spec.robust, design.spec.streak_sd**2)
        # The exact mode can lie where the variational bound is so low that no search finds its way back.
        is_exact_pilot = len(index) == _PILOT < len(design.y) and not design.is_variational
        sites = Sites(np.zeros(len(index)), np.zeros(len(index)))
        self.density = design_density(design, inducing[:0] if is_exact_pilot else inducing, sites, index)

    def update_sites(self, theta: np.ndarray, streaks: bool) -> bool:
        """A few steps of expectation propagation at theta. False if the sites were right already."""
        if not (streaks or self.censored.any()):
            return False
        for step in range(4 if self.censored.any() else 2):
            old, (_, _, cavity, t) = self.density.sites, self.density.likelihood(theta)
            if streaks:
                self.in_streak = self.streaks.probability(
                    cavity, t, self.censored, self.density.hyper.scatter
                )
                self.streaks = self.streaks.given(self.in_streak)
            new = matching_sites(cavity, t, self.censored, self.in_streak, self.streaks.variance)
            # Each site's say, and its pull in standard deviations. Mixing these damps the update.
            old_say, say = (cavity.variance / (cavity.variance + e) for e in (old.extra, new.extra))
            miss = t - cavity.mean
            old_pull, pull = old_say * (miss + old.shift), say * (miss + new.shift)
            change = (pull - old_pull) ** 2 / cavity.variance + (say - old_say) ** 2
            if np.sqrt(change.mean()) < _SITE_TOLERANCE:
                return step > 0
            say, pull = 0.8 * say + 0.2 * old_say, 0.8 * pull + 0.2 * old_pull
            extra = np.clip(cavity.variance * (1 / say - 1), 0.0, IGNORED)
            self.density = replace(
                self.density, sites=Sites(np.where(self.censored, pull / say - miss, 0.0), extra)
            )
        return True

    def settle(self, peak: Peak, tolerance: float, rounds: int, robust: bool) -> tuple[Peak, bool]:
        """Alternate between the sites and theta until neither moves; say whether that happened."""
        self.update_sites(peak.theta, robust)
        for turn in range(1, rounds + 1):
            before, peak = peak, climb(self.density, peak.theta, peak.covariance, tolerance)
            if peak.gain < tolerance and (peak.value - self.density(before.theta)[0] < 0.1):
                return peak, True
            moved = self.update_sites(peak.theta, robust and turn < _OUTLIER_ROUNDS)
            if not moved and peak.gain < tolerance:
                return peak, True
        return peak, False


def _pilots(count: int, growth: int) -> list[np.ndarray]:
    """Growing subsets of `count` row numbers, each of stretches spread evenly through them."""
    pilots, size = [], _PILOT
    while size * (1.5 if size == _PILOT else np.sqrt(growth)) < count:
        starts = np.linspace(0, count - _STRETCH, size // _STRETCH).astype(int)
        pilots.append((starts[:, None] + np.arange(_STRETCH)).ravel())
        size *= growth
    return pilots


def _with_every_rock(pilot: np.ndarray, x: np.ndarray, inducing: np.ndarray) -> np.ndarray:
    """With a few plugs around the one among x (n, d) that is nearest each inducing point.

    The rarest rocks weigh most in the variational bound, and even stretches seldom hold them.
    """
    from scipy.cluster.vq import vq

    around = vq(inducing, x, check_finite=False)[0][:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)
    return np.union1d(pilot, np.clip(around, 0, len(x) - 1))


def starting_points(hyper: Hyperparameters, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, size) the prior's median, then draws around it."""
    shocks = rng.standard_normal((count, hyper.size)) * (np.arange(count) > 0)[:, None]
    return hyper.prior_mean + shocks * np.minimum(hyper.prior_sd, 1.0)


def is_mode(density: Density, theta: np.ndarray) -> bool:
    """Whether another optimiser's answer meets the tolerance of our own search."""
    value, gradient = density(theta)
    gain = 0.5 * gradient @ density.laplace_covariance(theta) @ gradient
    return bool(np.isfinite(value) and gain < _tolerance(len(density.y)))


def find_mode(
    design: Design, starts: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, Density, float, str]:
    """The mode (size,), the inducing points, the density with its final sites, the rate of streaks, and any
    problem.
    """
    hyper, count, inducing = design.hyper, len(design.y), design.choose_inducing()
    pilots = _pilots(count, _GROWTH[design.solver_name])
    if pilots and design.is_variational:
        pilots[-1] = _with_every_rock(pilots[-1], design.rows.x, inducing)
    indices = [*pilots, np.arange(count)]
    stage = _Stage(design, inducing, indices[0])

    information = np.full(hyper.size, 0.02 * design.power * len(indices[0]))
    information[hyper.free.get("noise_sd", slice(0))] *= 20
    guess = np.diag(1 / (information + hyper.prior_sd**-2))
    points = starting_points(hyper, starts, rng)
    peak = max((climb(stage.density, point, guess, 0.1) for point in points), key=lambda p: p.value)

    for index in indices[1:]:
        # Pilots take every plug at its word. Rare rocks, such as coals, would pass for outliers in them.
        peak, _ = stage.settle(peak, 10 * _tolerance(stage.size), 1, robust=False)
        # Some hyperparameters sharpen with every plug, and others hardly at all.
        peak = peak._replace(covariance=peak.covariance * (stage.size / len(index)) ** 0.7)
        if design.is_variational and design.spec.well_terms and len(index) == count:
            # Context and zones give the kernel more inputs than the points can cover, so they go along
            # those that the pilot found to matter.
            inducing = design.choose_inducing(peak.theta)
        stage = _Stage(design, inducing, index)
    peak, settled = stage.settle(peak, _tolerance(count), _SITE_ROUNDS, design.spec.robust)
    return (
        peak.theta,
        inducing,
        stage.density,
        stage.streaks.rate,
        "" if settled else UNSETTLED,
    )
