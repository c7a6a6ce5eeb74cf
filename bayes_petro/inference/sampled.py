"""Draws of the hyperparameters as a fit, whichever sampler made them."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from bayes_petro.inference.convergence import Draws
from bayes_petro.inference.density import density_of
from bayes_petro.model.fitted import Estimate, FittedGP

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
