"""PyMC's NUTS, started at the mode with the curvature there as its metric, and run until it has converged."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pymc as pm
from arviz_stats.base import array_stats
from pymc.step_methods.hmc.quadpotential import QuadPotentialFull
from pytensor.compile import Mode

from bayes_petro.inference.convergence import MAX_RHAT, MIN_ESS
from bayes_petro.inference.density_op import DensityOp
from bayes_petro.model.spec import Sampling

_FIRST_DRAWS = 150
# Warm-up iterations and acceptance target of each attempt. A divergence starts the next one.
_ATTEMPTS = ((40, 0.85), (80, 0.93), (150, 0.98))
_STATS = {
    "model_logp": "lp",
    "diverging": "diverging",
    "energy": "energy",
    "depth": "tree_depth",
    "tree_size": "n_steps",
    "mean_tree_accept": "acceptance_rate",
}

type Draws = dict[str, np.ndarray]
# From theta (size,) to the log posterior and its gradient. If it has a method `kept`, the arrays that this
# gives for a draw are kept with the draw.
type LogPosterior = Callable[[np.ndarray], tuple[float, np.ndarray]]


@dataclass(frozen=True)
class _Chain:
    """All that a chain needs to go on, in whichever process."""

    theta: np.ndarray
    covariance: np.ndarray
    step_size: float
    accept: float
    warm_up: int
    seed: tuple[int, ...]


def sampler_model(density: LogPosterior, size: int) -> pm.Model:
    """All the parameters in one vector, which makes the graph tiny."""
    with pm.Model(check_bounds=False) as model:
        pm.Potential("posterior", DensityOp(density).log_density(pm.Flat("theta", shape=size)))
    return model


def _advance(make_density: Callable[[], LogPosterior], chain: _Chain, count: int) -> tuple[_Chain, Draws]:
    """Warm up if that is still due, then take `count` draws."""
    density, size = make_density(), len(chain.theta)
    point = {"theta": chain.theta}
    step = pm.NUTS(
        model=sampler_model(density, size),
        potential=QuadPotentialFull(chain.covariance),
        step_scale=chain.step_size * size**0.25,
        target_accept=chain.accept,
        max_treedepth=8,
        # The default, 0.05, is made for a step size that may be wrong by orders of magnitude.
        gamma=0.3,
        initial_point=point,
        # The graph around the solver is so small that compiling it would cost more than it saves.
        compile_kwargs={"mode": Mode(linker="py", optimizer="merge")},
    )
    step.setup_chain(np.random.default_rng(chain.seed), chain.warm_up, count)
    records = []
    for iteration in range(chain.warm_up + count):
        if iteration == chain.warm_up:
            step.stop_tuning()
        point, (stats,) = step.step(point)
        if iteration >= chain.warm_up:
            theta = point["theta"]
            record = {"theta": theta, "step_size": step.step_size}
            record |= density.kept(theta) if hasattr(density, "kept") else {}
            records.append(record | {name: stats[key] for key, name in _STATS.items()})
    seed = (*chain.seed[:-1], chain.seed[-1] + 1)
    later = replace(chain, theta=theta, step_size=float(step.step_size), warm_up=0, seed=seed)
    return later, {name: np.array([record[name] for record in records]) for name in records[0]}


def worst_diagnostics(theta: np.ndarray) -> tuple[float, float, float]:
    """The largest R-hat and the least bulk and tail ESS of theta (chains, draws, size)."""
    axes = {"chain_axis": 0, "draw_axis": 1}
    return (
        float(np.max(array_stats.rhat(theta, **axes))),
        float(np.min(array_stats.ess(theta, method="bulk", **axes))),
        float(np.min(array_stats.ess(theta, method="tail", prob=(0.05, 0.95), **axes))),
    )


def run_nuts(
    make_density: Callable[[], LogPosterior],
    mode: np.ndarray,
    covariance: np.ndarray,
    sampling: Sampling,
    starmap: Callable = itertools.starmap,
) -> tuple[Draws, str]:
    """Arrays (chains, draws, ...) of theta and of the statistics; and what is wrong, if anything.

    `starmap` runs the chains, perhaps in other processes, each of which makes a density of its own.
    """
    rng = np.random.default_rng([sampling.seed, 1])
    starts = rng.multivariate_normal(mode, covariance, sampling.chains, method="cholesky")
    step_size = 0.5
    for attempt, (warm_up, accept) in enumerate(_ATTEMPTS):
        chains = [
            _Chain(start, covariance, step_size, accept, warm_up, (sampling.seed, attempt, number, 0))
            for number, start in enumerate(starts)
        ]
        can_retry = attempt + 1 < len(_ATTEMPTS)
        draws: Draws = {}
        count = min(_FIRST_DRAWS, sampling.max_draws)
        while True:
            advanced = list(starmap(_advance, [(make_density, chain, count) for chain in chains]))
            chains, parts = [chain for chain, _ in advanced], [part for _, part in advanced]
            new = {name: np.stack([part[name] for part in parts]) for name in parts[0]}
            draws = {name: np.concatenate([draws[name], new[name]], axis=1) for name in new} if draws else new
            rhat, bulk, tail = worst_diagnostics(draws["theta"])
            taken, divergences = draws["theta"].shape[1], int(draws["diverging"].sum())
            mixed = rhat <= MAX_RHAT and min(bulk, tail) >= MIN_ESS
            # A posterior far from normal mixes slowly under the mode's curvature; its own draws do better.
            slow = attempt == 0 and taken == _FIRST_DRAWS and bulk < 0.1 * taken * sampling.chains
            if (divergences or slow) and can_retry:
                break
            if mixed or taken >= sampling.max_draws:
                problems = [f"{divergences} divergent transitions"] if divergences else []
                if not mixed:
                    problems.append(
                        f"R-hat {rhat:.3f}, ESS {bulk:.0f} (bulk) and {tail:.0f} (tail) at the cap"
                    )
                return draws, "; ".join(problems)
            wanted = taken * (1.1 * MIN_ESS / min(bulk, tail) - 1)
            count = int(min(np.clip(wanted, max(50, taken // 5), taken), sampling.max_draws - taken))
        pooled = np.atleast_2d(np.cov(draws["theta"].reshape(-1, len(mode)).T))
        covariance, starts = 0.8 * pooled + 0.2 * covariance, draws["theta"][:, -1]
        step_size = 0.5 * float(draws["step_size"].mean())
    raise AssertionError("The last attempt always returns.")
