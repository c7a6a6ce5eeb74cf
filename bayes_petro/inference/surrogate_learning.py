"""Learn a surrogate in rounds. Each evaluates the exact density at draws from the surrogate so far."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import iqr

from bayes_petro.inference.density import Density
from bayes_petro.inference.geometry import Geometry
from bayes_petro.inference.nuts_chain import Chain, Trajectories
from bayes_petro.inference.surrogate import Evaluations, Prior, Surrogate

_PARTS, _MOST_IN_PART = 4, 50  # jobs in a round, and the most points in one
_ROUNDS = 3  # after that on the Laplace approximation
_GOOD_ERROR = 0.25  # sd of the log density's error at new points; about nine in ten proposals then pass
_MOST_OPTIMISM = 0.35
_TILT, _MOST_TILT = 7.0, 1.5  # variance added to all the standardised coordinates together, and to any one
_WARM_UP, _SURVEY_DRAWS = 10, 100


@dataclass
class _Tilted:
    """A surrogate whose draws are pushed along `tilt` (size,) in the coordinates of the `geometry`."""

    surrogate: Surrogate
    geometry: Geometry
    tilt: np.ndarray

    def __call__(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        (value, gradient), u = self.surrogate(theta), self.geometry.coordinates(theta)
        return value + self.tilt @ u, gradient + self.tilt / (self.geometry.scale * self.geometry.slope(u))


class _Evaluator:
    """A point far below the mode would swamp the interpolant, so it is first moved towards the mode."""

    def __init__(self, density: Density, mode: np.ndarray) -> None:
        self.density, self.mode, self.found = density, mode, list[tuple]()
        self.least = density(mode)[0] - 6 - 0.6 * len(mode) - 3 * np.sqrt(len(mode))

    def add(self, theta: np.ndarray) -> bool:
        """True if the point could stay where it was."""
        moved = theta
        while not (exact := self.density.with_misfit(moved))[0] > self.least:
            moved = self.mode + 0.7 * (moved - self.mode)
        self.found.append((moved, *exact))
        return moved is theta

    def evaluations(self) -> Evaluations:
        return Evaluations(*map(np.array, zip(*self.found, strict=True)))


def _evaluate(make_density: Callable[[], Density], mode: np.ndarray, points: np.ndarray) -> Evaluations:
    evaluator = _Evaluator(make_density(), mode)
    for theta in points:
        evaluator.add(theta)
    return evaluator.evaluations()


def _explore(
    make_density: Callable[[], Density],
    mode: np.ndarray,
    surrogate: Surrogate,
    chain: Chain,
    tilts: np.ndarray,
) -> tuple[Chain, Evaluations]:
    """One point for each of the `tilts` (count, size). A step to where the surrogate misleads is undone."""
    tilted = _Tilted(surrogate, chain.geometry, np.zeros(len(mode)))
    move, evaluator, theta = Trajectories(tilted, chain), _Evaluator(make_density(), mode), chain.theta
    for tilted.tilt in tilts:
        proposed = move(theta, 2)[0]
        theta = proposed if evaluator.add(proposed) else theta
    return move.chain_at(theta), evaluator.evaluations()


def _survey(surrogate: Surrogate, chain: Chain) -> np.ndarray:
    """(draws, size) from the surrogate alone."""
    move, points = Trajectories(surrogate, chain), [chain.theta]
    for _ in range(_SURVEY_DRAWS):
        points.append(move(points[-1])[0])
    return np.array(points[1:])


def _tilt_sd(geometry: Geometry, known: Evaluations) -> np.ndarray:
    """(size,) chains stick in tails that were not learnt, so the least normal coordinates are pushed most."""
    u, sd = geometry.coordinates(known.theta), np.sqrt(geometry.covariance.diagonal())
    misfit = geometry.pull_back(u, known.gradient)[1] + np.linalg.solve(geometry.covariance, u.T).T
    shares = (np.abs(misfit).mean(axis=0) * sd) ** 3 + 1e-30
    return np.sqrt(np.minimum(_TILT * shares / shares.sum(), _MOST_TILT)) / sd


def _joined(parts: list[Evaluations]) -> Evaluations:
    return Evaluations(*map(np.concatenate, zip(*parts, strict=True)))


def learn_surrogate(
    make_density: Callable[[], Density], prior: Prior, laplace: Geometry, seed: int, starmap: Callable
) -> tuple[Surrogate, Geometry]:
    """The surrogate, and a better geometry than that of the `laplace` approximation at the mode."""
    mode, rng, geometry = laplace.centre, np.random.default_rng([seed, 2]), laplace
    count = min(4 + 3 * len(mode) // 4, _MOST_IN_PART)
    # A few points must reach as far as the rare ones among the many draws to come.
    first = [laplace.draw(rng, count, spread=np.sqrt(1 + 4 / len(mode))) for _ in range(_PARTS)]
    parts = list(starmap(_evaluate, [(make_density, mode, points) for points in first]))
    surrogate = Surrogate(prior, _joined(parts))
    chains = [Chain(mode, laplace, 0.4, 0.8, 0, (seed, 100 + part, 0)) for part in range(_PARTS)]
    for _ in range(_ROUNDS):
        tilts = rng.standard_normal((_PARTS, count, len(mode))) * _tilt_sd(geometry, _joined(parts))
        jobs = [
            (make_density, mode, surrogate, replace(chain, geometry=geometry, warm_up=_WARM_UP), own)
            for chain, own in zip(chains, tilts, strict=True)
        ]
        explored = list(starmap(_explore, jobs))
        chains, new = [chain for chain, _ in explored], _joined([found for _, found in explored])
        errors = new.value - [surrogate(theta)[0] for theta in new.theta]
        parts.append(new)
        surrogate = Surrogate(prior, _joined(parts), min(iqr(errors, scale="normal") / 2, _MOST_OPTIMISM))
        drawn = _joined(parts[_PARTS:])
        geometry = laplace.learnt(drawn.theta, drawn.gradient)
        if errors.std() < _GOOD_ERROR:  # one large error shows a tail that is not learnt yet
            break
    surveys = [(surrogate, replace(chain, geometry=geometry, warm_up=_WARM_UP)) for chain in chains]
    theta = np.concatenate(list(starmap(_survey, surveys)))
    return surrogate, geometry.learnt(theta, np.array([surrogate(each)[1] for each in theta]))
