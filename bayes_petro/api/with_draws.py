"""A model that predicts from draws of the user's own sampler."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import xarray as xr

from bayes_petro.errors import InputError
from bayes_petro.execution.jobs import Runner
from bayes_petro.execution.threads import one_thread
from bayes_petro.inference.fit import NOT_FITTED, fit_mode
from bayes_petro.inference.given_draws import ADDED_TERMS, NO_ADDED_TERMS, fit_from_draws
from bayes_petro.inference.migration import load_model
from bayes_petro.model.field_model import FieldModel, fit_in
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.realisations import coupling_of
from bayes_petro.model.spec import Sampling


def with_draws(
    model: Any,
    draws: xr.DataTree | xr.Dataset,
    target: str | None = None,
    kernel: str | None = None,
    *,
    jobs: int | None = None,
) -> Any:
    """A copy of `model` in which one fit has these draws of its hyperparameters, and predicts its target.

    Args:
        model: a model, its file, or the `pymc_model` that was sampled. One fit alone gives one fit.
        draws: a tree with the group `posterior` and perhaps `sample_stats`, or the posterior alone.
        target, kernel: which fit of a model. By default, the one that predicts the tree's observed variable.
        jobs: the most processes, which evaluate the model once for each draw.
    """
    if isinstance(model, str | os.PathLike):
        model = load_model(Path(model))
    if not isinstance(model, FieldModel | FittedGP):
        model, sampled = _behind(model)
        target, kernel = target or sampled.target.name, kernel or sampled.design.spec.kernel
    fitted = _chosen(model, draws, target and target.lower(), kernel and kernel.lower())
    with Runner(jobs) as runner, one_thread():
        # Wells are left out at the mode, so a fit needs one whatever its draws.
        found = fit_mode(fitted.design, Sampling()) if fitted.estimate.problem == NOT_FITTED else fitted
        given = fit_from_draws(found, draws, runner.starmap("Evaluating the draws"))
        if isinstance(model, FittedGP):
            return given
        others = (each for each in model.fits[given.target.name] if each is not fitted)
        fits = model.fits | {given.target.name: (given, *others)}
        return replace(model, fits=fits, coupling=coupling_of([each[0] for each in fits.values()]))


def _behind(model: Any) -> tuple[FieldModel | FittedGP, FittedGP]:
    """What a PyMC model was built from, and the fit in that."""
    from bayes_petro.inference.pymc_model import GPModel

    if not isinstance(model, GPModel):
        raise InputError(
            "with_draws takes first a fitted model, its file or its pymc_model, and then the draws."
        )
    if ADDED_TERMS in model.named_vars or model.potentials or len(model.observed_RVs) > 1:
        raise InputError(f"This PyMC model has an added term. {NO_ADDED_TERMS}")
    return model.source, model.fitted


def _chosen(model: FieldModel | FittedGP, draws: Any, target: str | None, kernel: str | None) -> FittedGP:
    has_data = isinstance(draws, xr.DataTree) and "observed_data" in draws.children
    targets = list(model.fits) if isinstance(model, FieldModel) else [model.target.name]
    observed = [name for name in targets if has_data and name in draws["observed_data"].data_vars]
    if target is None and len(candidates := observed or targets) > 1:
        raise InputError(f"Say which target the draws are of: {' or '.join(candidates)}.")
    target = target or (observed or targets)[0]
    if observed and target not in observed:
        raise InputError(f"The draws are of {' and '.join(observed)}, and not of {target}.")
    return fit_in(model, target, kernel)
