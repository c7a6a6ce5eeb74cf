"""One chain of PyMC's NUTS, on the exact density or on a surrogate with an exact correction.

A NUTS transition is reversible with respect to the density that it runs on. So as a Metropolis-Hastings
proposal it is accepted with the probability w(new) / w(old), where w is the exact density over the surrogate,
and the chain keeps the exact posterior however poor the surrogate is (Liu, 2001; Christen and Fox, 2005).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayes_petro.inference.convergence import Draws
from bayes_petro.inference.geometry import Geometry

# For each proposal. They cost far less than the exact density, and leave proposals nearly independent.
_TRANSITIONS = 3
_SETTLING = 4  # corrected draws that are dropped, since warm-up ends in a draw from the surrogate

# From theta (size,) to the log posterior and its gradient. If it has a method `kept`, that gives the log
# posterior `lp` at less cost, and any arrays to keep with the draw.
type LogPosterior = Callable[[np.ndarray], tuple[float, np.ndarray]]


@dataclass(frozen=True)
class Chain:
    """All that a chain needs to go on, in whichever process."""

    theta: np.ndarray
    geometry: Geometry
    step_size: float
    accept: float
    warm_up: int
    seed: tuple[int, ...]


def sampler_model(density: LogPosterior, size: int) -> Any:
    """A `pm.Model` with all the parameters in one vector, which makes the graph tiny."""
    import pymc as pm

    from bayes_petro.inference.density_op import DensityOp

    with pm.Model(check_bounds=False) as model:
        pm.Potential("posterior", DensityOp(density).log_density(pm.Flat("theta", shape=size)))
    return model


class Trajectories:
    """NUTS transitions on one density, with a step size that was tuned if the chain had warm-up due."""

    def __init__(self, density: LogPosterior, chain: Chain) -> None:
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
            max_treedepth=8,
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


def advance(
    make_density: Callable[[], LogPosterior], surrogate: LogPosterior | None, chain: Chain, count: int
) -> tuple[Chain, Draws]:
    """Warm up if that is still due, then take `count` draws from the exact density."""
    density = make_density()
    kept = getattr(density, "kept", lambda theta: {"lp": density(theta)[0]})
    move = Trajectories(surrogate or density, chain)
    current = {"theta": move.start, **kept(move.start)}
    if not np.isfinite(current["lp"]):  # a surrogate may lead where the density cannot be computed
        current = {"theta": chain.theta, **kept(chain.theta)}
    log_weight = current["lp"] - surrogate(current["theta"])[0] if surrogate else 0.0
    records = []
    for _ in range(count + (_SETTLING if surrogate and chain.warm_up else 0)):
        theta, stats = move(current["theta"], _TRANSITIONS if surrogate else 1)
        proposed = {"theta": theta, **kept(theta)}
        if surrogate:
            new_weight = proposed["lp"] - surrogate(theta)[0]
            stats["accepted"] = new_weight - log_weight > -move.rng.exponential()
            if stats["accepted"]:
                current, log_weight = proposed, new_weight
        else:
            current = proposed
        records.append(current | stats)
    draws = {name: np.array([record[name] for record in records[-count:]]) for name in records[-1]}
    return move.chain_at(current["theta"]), draws
