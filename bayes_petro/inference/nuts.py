"""The one driver of NUTS, with or without a surrogate: chains run until they have converged."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

import numpy as np

from bayes_petro.inference.convergence import MIN_ESS, Draws, Mixing, mixing_of, stacked
from bayes_petro.inference.geometry import Geometry
from bayes_petro.inference.nuts_chain import Chain, LogPosterior, advance
from bayes_petro.model.spec import Sampling

_FIRST_DRAWS = 150
# Warm-up iterations and the step size's acceptance target in each attempt. A divergence starts the next.
_ATTEMPTS = ((40, 0.85), (80, 0.93), (150, 0.98))
_POOR_ACCEPTANCE = 0.4  # below this, exact gradients cost less


def run_nuts(
    make_density: Callable[[], LogPosterior],
    geometry: Geometry,
    sampling: Sampling,
    starmap: Callable = itertools.starmap,
    surrogate: LogPosterior | None = None,
) -> Draws:
    """Arrays (chains, draws, ...) of theta, of the statistics, and of what the density keeps with a draw.

    They hold `accepted` if the `surrogate` served to the end. `starmap` runs the chains, perhaps in other
    processes, each of which makes a density of its own.
    """
    starts = geometry.draw(np.random.default_rng([sampling.seed, 1]), sampling.chains)
    attempt, step_size = 0, 0.5
    for run in itertools.count():
        warm_up, accept = _ATTEMPTS[attempt]
        chains = [
            Chain(start, geometry, step_size, accept, warm_up, (sampling.seed, run, number, 0))
            for number, start in enumerate(starts)
        ]
        for draws, mixing in _batches(partial(advance, make_density, surrogate), chains, sampling, starmap):
            if fault := _fault(draws, mixing, attempt):
                break
        else:
            return draws
        # The draws so far are dropped, but the next run starts from all that they show.
        starts = draws["theta"][:, -1]
        if fault == "surrogate":
            surrogate = None
        else:
            attempt, step_size = attempt + 1, 0.5 * float(draws["step_size"].mean())
            geometry = geometry.learnt(np.concatenate(draws["theta"]))
    raise AssertionError("The last attempt has no fault.")


def _batches(
    advance_chain: Callable, chains: list[Chain], sampling: Sampling, starmap: Callable
) -> Iterator[tuple[Draws, Mixing]]:
    """All the draws so far, after each batch, until they have mixed or have reached the cap."""
    draws: Draws = {}
    taken, count = 0, _FIRST_DRAWS
    while count := min(count, sampling.max_draws - taken):
        advanced = list(starmap(advance_chain, [(chain, count) for chain in chains]))
        chains, new = [chain for chain, _ in advanced], stacked([part for _, part in advanced])
        draws = {name: np.concatenate([draws[name], new[name]], axis=1) for name in new} if draws else new
        taken, mixing = taken + count, mixing_of(draws["theta"])
        yield draws, mixing
        if mixing.is_enough:
            return
        # Tail ESS is erratic while it is small, so the chains grow by half at most.
        wanted = taken * (1.1 * MIN_ESS / np.nanmin([mixing.bulk, mixing.tail, MIN_ESS]) - 1)
        count = int(max(50, np.clip(wanted, taken // 8, taken // 2)))


def _fault(draws: Draws, mixing: Mixing, attempt: int) -> Literal["surrogate", "geometry", ""]:
    """What, if anything, calls for a new run."""
    if "accepted" in draws and draws["accepted"].mean() < _POOR_ACCEPTANCE:
        return "surrogate"
    chains, taken = draws["lp"].shape
    # A posterior far from normal mixes slowly under the mode's curvature; its own draws do better.
    is_slow = "accepted" not in draws and taken == _FIRST_DRAWS and mixing.bulk < 0.1 * taken * chains
    can_retry = attempt + 1 < len(_ATTEMPTS)
    return "geometry" if can_retry and (draws["diverging"].any() or (is_slow and not attempt)) else ""
