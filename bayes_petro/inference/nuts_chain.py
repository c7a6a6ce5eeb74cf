"""One chain of PyMC's NUTS, on the exact density or on a surrogate with an exact correction.

Let w be the exact density over the surrogate. A NUTS transition is reversible with respect to the surrogate,
so it is a Metropolis-Hastings proposal that passes with the probability w(new) / w(old). The chain keeps the
exact posterior however poor the surrogate is (Christen and Fox, 2005).

Where w is far above its usual value, hardly any proposal passes, and the chain would stick. So the posterior
is split into the shares p and 1 - p, where p rises with w from 0 to 1. Each step draws one of the two, given
theta, and moves within it: within the first by exact gradients, and within the second by the surrogate.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit, log_expit

from bayes_petro.inference.convergence import Draws
from bayes_petro.inference.geometry import Geometry

_TRANSITIONS = 3  # in a proposal: they cost less than the exact density, and leave it nearly independent
_STUCK, _SHARPNESS = 2.8, 2.0  # p is a logistic function of log w, and one half so far above the usual log w
_SETTLINGS = 3
_SETTLING = 10  # steps that show the usual log w, and then as many more that end warm-up

# From theta (size,) to the log posterior and its gradient. If it has a `kept` like Density's, that gives the
# log posterior `lp` at less cost, and any arrays to keep with the draw.
type LogPosterior = Callable[[np.ndarray], tuple[float, np.ndarray]]


@dataclass(frozen=True)
class Chain:
    """All that a chain needs to go on, in whichever process. `usual_weight` is the median of log w."""

    theta: np.ndarray
    geometry: Geometry
    step_size: float
    accept: float
    warm_up: int
    seed: tuple[int, ...]
    usual_weight: float = np.inf


def sampler_model(density: LogPosterior, size: int) -> Any:
    """A `pm.Model` with all the parameters in one vector, which makes the graph tiny."""
    import pymc as pm

    from bayes_petro.inference.density_op import DensityOp

    with pm.Model(check_bounds=False) as model:
        pm.Potential("posterior", DensityOp(density).log_density(pm.Flat("theta", shape=size)))
    return model


class Trajectories:
    """NUTS transitions on one density, with a step size that was tuned if the chain had warm-up due."""

    def __init__(self, density: LogPosterior, chain: Chain, depth: int = 8) -> None:
        # Imported here, so that a process whose chains run on workers never pays for it.
        import pymc as pm
        from pymc.step_methods.hmc.quadpotential import QuadPotentialFull
        from pytensor.compile import Mode

        size, self._density, self._chain = len(chain.theta), density, chain
        self._step = pm.NUTS(
            model=sampler_model(self._in_coordinates, size),
            potential=QuadPotentialFull(chain.geometry.covariance),
            step_scale=chain.step_size * size**0.25,
            target_accept=chain.accept,
            max_treedepth=depth,
            # The default, 0.05, is made for a step size that may be wrong by orders of magnitude.
            gamma=0.3,
            initial_point={"theta": np.zeros(size)},
            # The graph around the density is so small that compiling it would cost more than it saves.
            compile_kwargs={"mode": Mode(linker="py", optimizer="fast_run")},
        )
        own, self.rng = np.random.default_rng(chain.seed).spawn(2)
        self._step.setup_chain(own, chain.warm_up, 0)
        self.start = chain.theta
        for _ in range(chain.warm_up):
            self.start = self(self.start)[0]
        self._step.stop_tuning()

    def _in_coordinates(self, u: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = self._density(self._chain.geometry.parameters(u))
        jacobian, by_u = self._chain.geometry.pull_back(u, gradient)
        return value + float(jacobian), by_u

    def __call__(self, theta: np.ndarray, transitions: int = 1) -> tuple[np.ndarray, dict[str, Any]]:
        """The next theta, and the statistics of the last trajectory under ArviZ's names.

        `diverging` and `n_steps` count all the trajectories.
        """
        geometry, every = self._chain.geometry, []
        point = {"theta": geometry.coordinates(theta)}
        for _ in range(transitions):
            point, (stats,) = self._step.step(point)
            every.append(stats)
        return geometry.parameters(point["theta"]), {
            "diverging": any(each["diverging"] for each in every),
            "n_steps": sum(each["tree_size"] for each in every),
            "energy": stats["energy"],
            "tree_depth": stats["depth"],
            "acceptance_rate": stats["mean_tree_accept"],
            "step_size": self._step.step_size,
        }

    def chain_at(self, theta: np.ndarray) -> Chain:
        """The chain that goes on from theta, with fresh random numbers."""
        seed = (*self._chain.seed[:-1], self._chain.seed[-1] + 1)
        return replace(self._chain, theta=theta, step_size=float(self._step.step_size), warm_up=0, seed=seed)


def _kept(density: LogPosterior, theta: np.ndarray, least: float = -np.inf) -> dict[str, Any]:
    found = density.kept(theta, least) if hasattr(density, "kept") else {"lp": density(theta)[0]}
    return {"theta": theta} | found


class _Corrected:
    """Draws from the exact `density`, mostly by moves on the `surrogate`."""

    def __init__(self, density: LogPosterior, surrogate: LogPosterior, move: Trajectories, chain: Chain):
        self._density, self._surrogate, self._move = density, surrogate, move
        self._current, self._weight = self._weighed(chain.theta)
        self.usual_weight = chain.usual_weight
        # The posterior is stiffer where the surrogate fails, and a short trajectory is enough to leave.
        tuned = move.chain_at(chain.theta)
        careful = replace(tuned, step_size=0.7 * tuned.step_size, seed=(*chain.seed, 1))
        self._exact_move = Trajectories(self._first_share, careful, depth=4)
        if chain.warm_up:
            self._settle()

    def _settle(self) -> None:
        """From a bad start, proposals understate the usual log w. Exact steps then lead to a better one."""
        for _ in range(_SETTLINGS):
            self.usual_weight = np.inf
            self.usual_weight = float(np.median([self._propose()[1] for _ in range(_SETTLING)]))
            if not all([self()["exact_gradients"] for _ in range(_SETTLING)][_SETTLING // 2 :]):
                return

    def _weighed(self, theta: np.ndarray, least: float = -np.inf) -> tuple[dict[str, Any], float]:
        """What is kept with a draw, and log w. That may be given as -inf if it is below `least`."""
        approximate = self._surrogate(theta)[0]
        kept = _kept(self._density, theta, least + approximate)
        return kept, kept["lp"] - approximate

    def _logit(self, weight: float) -> float:
        """Of p, at this log w."""
        return _SHARPNESS * (weight - self.usual_weight - _STUCK)

    def _first_share(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        (value, gradient), (approximate, by_approximate) = self._density(theta), self._surrogate(theta)
        logit = self._logit(value - approximate)
        return value + log_expit(logit), gradient + _SHARPNESS * expit(-logit) * (gradient - by_approximate)

    def _propose(self) -> tuple[dict[str, Any], float]:
        """A step within the second share: its statistics, and log w at the proposal."""
        theta, stats = self._move(self._current["theta"], _TRANSITIONS)
        threshold = self._weight + log_expit(-self._logit(self._weight)) - self._move.rng.exponential()
        proposed, weight = self._weighed(theta, threshold if np.isfinite(self.usual_weight) else -np.inf)
        if accepted := weight + log_expit(-self._logit(weight)) > threshold:
            self._current, self._weight = proposed, weight
        return stats | {"accepted": accepted, "exact_gradients": False}, weight

    def __call__(self) -> dict[str, Any]:
        if self._move.rng.logistic() < self._logit(self._weight):
            theta, stats = self._exact_move(self._current["theta"])
            self._current, self._weight = self._weighed(theta)
            return self._current | stats | {"accepted": False, "exact_gradients": True}
        stats = self._propose()[0]
        return self._current | stats


def advance(
    make_density: Callable[[], LogPosterior], surrogate: LogPosterior | None, chain: Chain, count: int
) -> tuple[Chain, Draws]:
    """Warm up if that is still due, then take `count` draws from the exact density."""
    density = make_density()
    move, records = Trajectories(surrogate or density, chain), []
    if surrogate:
        draw = _Corrected(density, surrogate, move, chain)
        records = [draw() for _ in range(count)]
        chain = replace(move.chain_at(records[-1]["theta"]), usual_weight=draw.usual_weight)
    else:
        theta = move.start
        for _ in range(count):
            theta, stats = move(theta)
            records.append(_kept(density, theta) | stats)
        chain = move.chain_at(theta)
    return chain, {name: np.array([record[name] for record in records]) for name in records[-1]}
