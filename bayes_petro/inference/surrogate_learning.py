"""Learn a surrogate in rounds. Each evaluates the exact density at draws from the surrogate so far."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bayes_petro.inference.geometry import Geometry
from bayes_petro.inference.nuts_chain import Chain, LogPosterior, Trajectories
from bayes_petro.inference.surrogate import Evaluations, Prior, Surrogate

_PARTS, _MOST_IN_PART = 4, 50  # jobs in a round, and the most points in one
_ROUNDS = 4  # after that on the Laplace approximation
_GOOD_ERROR = 0.15  # sd of the log density's error at new points; about nine in ten proposals then pass
_POWER = 0.9  # the points come from the surrogate to this power, so that they reach into the tails
_WARM_UP = 15


@dataclass(frozen=True)
class _Flattened:
    surrogate: Surrogate

    def __call__(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = self.surrogate(theta)
        return _POWER * value, _POWER * gradient


def _evaluate(make_density: Callable[[], LogPosterior], mode: np.ndarray, points: np.ndarray) -> Evaluations:
    """A point far below the mode would swamp the interpolant, so it is first moved towards the mode."""
    density, found = make_density(), []
    least = density(mode)[0] - 20 - 1.5 * len(mode)
    for theta in points:
        while not (exact := density(theta))[0] > least:
            theta = mode + 0.7 * (theta - mode)
        found.append((theta, *exact))
    return Evaluations(*map(np.array, zip(*found, strict=True)))


def _explore(
    make_density: Callable[[], LogPosterior], mode: np.ndarray, surrogate: Surrogate, chain: Chain, count: int
) -> tuple[Chain, Evaluations]:
    move = Trajectories(_Flattened(surrogate), chain)
    points = [move.start]
    while len(points) < count:
        points.append(move(points[-1], 2)[0])
    found = _evaluate(make_density, mode, np.array(points))
    return move.chain_at(found.theta[-1]), found


def _joined(parts: list[Evaluations]) -> Evaluations:
    return Evaluations(*map(np.concatenate, zip(*parts, strict=True)))


def learn_surrogate(
    make_density: Callable[[], LogPosterior],
    prior: Prior,
    laplace: Geometry,
    seed: int,
    starmap: Callable,
) -> tuple[Surrogate, Geometry]:
    """The surrogate, and a better geometry than that of the `laplace` approximation at the mode."""
    mode, rng = laplace.centre, np.random.default_rng([seed, 2])
    count = min(8 + 5 * len(mode) // 8, _MOST_IN_PART)
    first = [laplace.draw(rng, count, _POWER) for _ in range(_PARTS)]
    parts = list(starmap(_evaluate, [(make_density, mode, points) for points in first]))
    surrogate, geometry = Surrogate(prior, _joined(parts)), laplace
    chains = [Chain(p.theta[-1], geometry, 0.4, 0.8, 0, (seed, 100 + n, 0)) for n, p in enumerate(parts)]
    for _ in range(_ROUNDS):
        chains = [replace(chain, geometry=geometry, warm_up=_WARM_UP) for chain in chains]
        explored = list(starmap(_explore, [(make_density, mode, surrogate, each, count) for each in chains]))
        chains, new = [chain for chain, _ in explored], _joined([found for _, found in explored])
        error = np.std(new.value - [surrogate(theta)[0] for theta in new.theta])
        parts.append(new)
        surrogate, drawn = Surrogate(prior, _joined(parts)), _joined(parts[_PARTS:])
        geometry = laplace.learnt(drawn.theta, drawn.gradient)
        if error < _GOOD_ERROR:
            break
    return surrogate, geometry
