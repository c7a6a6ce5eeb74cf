"""What a fit refuses, checked before any work starts."""

import os

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.model.design import solver_for
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.wells.plugs import Plugs

MIN_PLUGS = 10
MAX_PLUGS = 1_000_000
MAX_INPUTS = 50
MAX_EXACT = 15_000
MAX_NUTS_PLUGS = 50_000
MAX_PYMC_PLUGS = 2_000


def check_training(spec: ModelSpec, plugs: Plugs, sampling: Sampling) -> None:
    check_plugs(plugs)
    check_size(spec, plugs, sampling)


def check_size(spec: ModelSpec, plugs: Plugs, sampling: Sampling) -> None:
    if len(plugs) > MAX_PLUGS or len(plugs.inputs) > MAX_INPUTS:
        raise InputError(
            f"{len(plugs):,} plugs with {len(plugs.inputs)} inputs are past the limit of {MAX_PLUGS:,} plugs "
            f"and {MAX_INPUTS} inputs. Fit each field or formation on its own."
        )
    if spec.solver == "pymc":
        check_pymc_size(len(plugs))
    _check_memory(len(plugs), solver_for(spec, len(plugs)), spec.inducing)
    if sampling.method == "nuts" and len(plugs) > MAX_NUTS_PLUGS:
        raise InputError(
            f"NUTS takes at most {MAX_NUTS_PLUGS:,} plugs, and there are {len(plugs):,}. Use --method map: "
            "so many plugs leave the hyperparameters little uncertainty."
        )


def check_pymc_size(plugs: int) -> None:
    if plugs > MAX_PYMC_PLUGS:
        raise InputError(
            f"Stock PyMC takes at most {MAX_PYMC_PLUGS:,} plugs, and there are {plugs:,}: each gradient "
            "holds dozens of matrices of all pairs of plugs. Fit with --solver auto, or select plugs with "
            "--zone."
        )


def check_plugs(plugs: Plugs) -> None:
    """Refuse training plugs from which nothing can be learnt."""
    where = f"{plugs.target} in the training wells ({', '.join(np.unique(plugs.well)[:8])})"
    if len(plugs) < MIN_PLUGS:
        raise InputError(
            f"Only {len(plugs)} plugs have logs and {where}, and a fit needs {MIN_PLUGS}. "
            "Add core, hold out fewer wells, or name fewer logs with --inputs."
        )
    if plugs.censored.all() or not np.ptp(plugs.value):
        raise InputError(f"There is no variation in {where}, so there is nothing to fit. Check that column.")
    for name, spread in zip(
        plugs.inputs, np.fmax.reduce(plugs.logs) - np.fmin.reduce(plugs.logs), strict=True
    ):
        if spread == 0:
            raise InputError(f"{name} is constant at the plugs with {where}. Leave it out with --inputs.")


def _check_memory(plugs: int, solver: str, inducing: int) -> None:
    # Leaving out a well holds about four such matrices at once.
    needed = 32 * plugs * (plugs if solver == "exact" else inducing)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else 2**33
    if needed > memory or (solver == "exact" and plugs > MAX_EXACT):
        remedy = "Use --solver sparse" if solver == "exact" else "Use fewer --inducing points"
        raise InputError(
            f"The {solver} solver needs about {needed / 1e9:.0f} GB for {plugs:,} plugs; this machine has "
            f"{memory / 1e9:.0f} GB, and exact fits stop at {MAX_EXACT:,} plugs. {remedy}."
        )
