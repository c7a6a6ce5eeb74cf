"""When draws count as converged."""

from typing import NamedTuple

import numpy as np

MAX_RHAT = 1.01
MIN_ESS = 400
MIN_BFMI = 0.3

type Draws = dict[str, np.ndarray]


class Mixing(NamedTuple):
    """The largest R-hat, and the least bulk and tail ESS, among the parameters."""

    rhat: float
    bulk: float
    tail: float

    @property
    def is_enough(self) -> bool:
        return self.rhat <= MAX_RHAT and self.bulk >= MIN_ESS and self.tail >= MIN_ESS


@np.errstate(all="ignore")  # a chain that never moved has no variance
def mixing_of(theta: np.ndarray) -> Mixing:
    """Of logs theta (chains, draws, size). Folded R-hat depends on the scale, so it is of the values."""
    from arviz_stats.base import array_stats

    values, axes = np.exp(theta), {"chain_axis": 0, "draw_axis": 1}
    return Mixing(
        float(np.max(array_stats.rhat(values, **axes))),
        float(np.min(array_stats.ess(values, method="bulk", **axes))),
        float(np.min(array_stats.ess(values, method="tail", prob=(0.05, 0.95), **axes))),
    )


def convergence_problem(draws: Draws) -> str:
    """Why these draws (chains, draws, ...) do not count as converged; empty if they do."""
    divergences = int(np.sum(draws.get("diverging", 0)))
    problems = [f"{divergences} divergent transitions"] if divergences else []
    if len(draws["theta"]) < 2:
        problems.append("one chain cannot show convergence")
    elif not (found := mixing_of(draws["theta"])).is_enough:
        problems.append(f"R-hat {found.rhat:.3f}, ESS {found.bulk:.0f} (bulk) and {found.tail:.0f} (tail)")
    return "; ".join(problems)


def stacked(chains: list[Draws]) -> Draws:
    """Arrays (chains, draws, ...) of what every chain has."""
    return {name: np.stack([chain[name] for chain in chains]) for name in min(chains, key=len)}
