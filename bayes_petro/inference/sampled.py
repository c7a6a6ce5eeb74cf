"""Draws of the hyperparameters as a fit, whichever sampler made them."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from bayes_petro.inference.convergence import MAX_RHAT, MIN_ESS
from bayes_petro.inference.density import density_of
from bayes_petro.model.fitted import Estimate, FittedGP

type Draws = dict[str, np.ndarray]

# ArviZ's name for each statistic that the diagnostics read, and then nutpie's.
_STATS = {
    "diverging": "diverging",
    "energy": "energy",
    "tree_depth": "depth",
    "n_steps": "n_steps",
    "acceptance_rate": "mean_tree_accept",
    "step_size": "step_size",
}


def sampled_fit(fitted: FittedGP, draws: Draws, *, problem: str, sampler: str, seconds: float) -> FittedGP:
    """`draws` (chains, draws, ...) are fields of an Estimate, or else statistics. They took `seconds`."""
    own = {each.name for each in fields(Estimate)}
    estimate = replace(
        fitted.estimate,
        **{name: values for name, values in draws.items() if name in own},  # type: ignore[arg-type]
        stats={name: values for name, values in draws.items() if name not in own},
        problem=problem,
        sampler=sampler,
        seconds=fitted.estimate.seconds + seconds,
    )
    return FittedGP(fitted.design, estimate)


def kept_along(fitted: FittedGP, chain: np.ndarray) -> Draws:
    """What a fit keeps with each of the log hyperparameters `chain` (draws, size).

    Where the model cannot be evaluated at one of them, that is `lp` alone.
    """
    density = density_of(fitted)
    records = [density.kept(theta) for theta in chain]
    names = min(records, key=len)
    return {name: np.array([record[name] for record in records]) for name in names}


def sampler_statistics(stats: Mapping[Any, Any]) -> Draws:
    """Those (chains, draws) that the diagnostics read, from a group `sample_stats`."""
    found = {
        name: next((stats[key] for key in (name, other) if key in stats), None)
        for name, other in _STATS.items()
    }
    return {
        name: values.transpose("chain", "draw").to_numpy()
        for name, values in found.items()
        if values is not None and set(values.dims) == {"chain", "draw"}
    }


def stacked(chains: list[Draws]) -> Draws:
    return {name: np.stack([chain[name] for chain in chains]) for name in min(chains, key=len)}


def convergence_problem(draws: Draws) -> str:
    """Why these draws do not count as converged; empty if they do."""
    from bayes_petro.inference.nuts import worst_diagnostics

    divergences = int(np.sum(draws.get("diverging", 0)))
    problems = [f"{divergences} divergent transitions"] if divergences else []
    if len(draws["theta"]) < 2:
        return "; ".join([*problems, "one chain cannot show convergence"])
    with np.errstate(all="ignore"):  # a chain that never moved has no variance
        rhat, bulk, tail = worst_diagnostics(draws["theta"])
    if not (rhat <= MAX_RHAT and bulk >= MIN_ESS and tail >= MIN_ESS):
        problems.append(f"R-hat {rhat:.3f}, ESS {bulk:.0f} (bulk) and {tail:.0f} (tail)")
    return "; ".join(problems)
