"""Take back draws of the hyperparameters from a user's own sampler, if they are this model's."""

import time
from collections.abc import Callable

import numpy as np
import xarray as xr

from bayes_petro.errors import InputError
from bayes_petro.inference.convergence import convergence_problem, stacked
from bayes_petro.inference.density import density_of, design_density
from bayes_petro.inference.sampled import kept_along, sampled_fit, sampler_statistics
from bayes_petro.model.effects import named_effects
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.hyperparameters import Hyperparameters
from bayes_petro.model.limits import MAX_PYMC_PLUGS

ADDED_TERMS = "added_terms"  # the variable by which the draws of an extended PyMC model are known
NO_ADDED_TERMS = (
    "predict and zones know only the model's own terms, and would answer as though there were no other. "
    "Predict from such draws with marginal.conditional of their PyMC model."
)
_DRAWS = ("chain", "draw")
_LEAST_DRAWS = 20
_CHECKED = 24  # draws at which the sampler's log density is compared with the model's
_SAME_DENSITY = 0.1  # sd of the difference; one more free variable alone gives 0.7


def fit_from_draws(fitted: FittedGP, given: xr.DataTree | xr.Dataset, starmap: Callable) -> FittedGP:
    """`fitted` with these draws in place of its own. `starmap` evaluates the model along each chain."""
    began, (posterior, stats) = time.perf_counter(), _groups(given)
    if ADDED_TERMS in posterior:
        raise InputError(f"These draws are of a model with an added term. {NO_ADDED_TERMS}")
    theta = log_hyperparameters(fitted.design.hyper, posterior)
    if theta.shape[1] < _LEAST_DRAWS or not len(theta):
        raise InputError(f"Each chain has {theta.shape[1]} draws, and needs {_LEAST_DRAWS} or more.")
    _check_model(fitted, theta, posterior, stats)

    draws = stacked(list(starmap(kept_along, [(fitted, chain) for chain in theta])))
    if impossible := int(np.sum(~np.isfinite(draws["lp"]))):
        raise InputError(
            f"The model gives no probability to {impossible} of the draws, so they are not from its "
            "posterior."
        )
    draws |= {"theta": theta} | sampler_statistics(stats)
    seconds = time.perf_counter() - began
    return sampled_fit(fitted, draws, problem=convergence_problem(draws), sampler="given", seconds=seconds)


def log_hyperparameters(hyper: Hyperparameters, posterior: xr.Dataset) -> np.ndarray:
    """(chains, draws, size) theta, from variables that are named and scaled as the priors are."""
    if missing := [name for name in hyper.free if name not in posterior]:
        raise InputError(
            f"The draws lack {', '.join(missing)}. Sample every hyperparameter of the model, and check that "
            "its kernel and options are those that were sampled."
        )
    parts = [_elements(name, posterior[name], hyper.elements[name]) for name in hyper.free]
    return np.log(np.concatenate(parts, axis=-1))


def _elements(name: str, draws: xr.DataArray, elements: tuple[str, ...]) -> np.ndarray:
    """(chains, draws, elements or 1) in the model's order."""
    others = [each for each in draws.dims if each not in _DRAWS]
    shape = [len(elements)] if elements else []
    if not set(_DRAWS) <= set(draws.dims) or [draws.sizes[each] for each in others] != shape:
        wanted = f"chain, draw and one more for {', '.join(elements)}" if elements else "chain and draw"
        raise InputError(f"The draws of {name} have the dimensions {dict(draws.sizes)}, and need {wanted}.")
    values = draws.transpose(*_DRAWS, *others).to_numpy()
    if values.dtype.kind not in "fiu" or not (np.isfinite(values) & (values > 0)).all():
        raise InputError(
            f"Some draws of {name} are not positive numbers. Give the hyperparameters themselves, and not "
            "their logarithms."
        )
    if not elements:
        return values.astype(float)[..., None]
    labels = [str(each) for each in draws[others[0]].to_numpy()]
    if sorted(labels) != sorted(elements):
        raise InputError(
            f"The draws of {name} are for {', '.join(labels)}, but the model has {', '.join(elements)}. "
            f"Give the dimension {others[0]} those coordinates, or the draws to the model that was sampled."
        )
    return values.astype(float)[..., [labels.index(each) for each in elements]]


def _groups(given: object) -> tuple[xr.Dataset, xr.Dataset]:
    """The posterior and the sampler's statistics, which may be empty."""
    if isinstance(given, xr.Dataset):
        return given, xr.Dataset()
    if isinstance(given, xr.DataTree) and given.name == "posterior":
        return given.to_dataset(), xr.Dataset()
    if not isinstance(given, xr.DataTree) or "posterior" not in given.children:
        raise InputError(
            "The draws must be an xarray.DataTree with the group posterior, as pm.sample gives, or that "
            "group as a Dataset."
        )
    posterior = given["posterior"].to_dataset()
    if "sample_stats" not in given.children:
        return posterior, xr.Dataset()
    stats = given["sample_stats"].to_dataset()
    try:  # the posterior alone may have been thinned
        return posterior, stats.sel({name: posterior[name] for name in _DRAWS if name in posterior.dims})
    except (KeyError, ValueError):
        raise InputError(
            "The groups posterior and sample_stats are not of the same chains and draws."
        ) from None


def _check_model(fitted: FittedGP, theta: np.ndarray, posterior: xr.Dataset, stats: xr.Dataset) -> None:
    """Names alone do not tell two targets or kernels apart, but the sampler's own log density does."""
    design = fitted.design
    known = {*design.hyper.free, *(f"{name}_log__" for name in design.hyper.free), *named_effects(design)}
    unknown = ", ".join(str(name) for name in posterior.data_vars if name not in known)
    reported = next((stats[name] for name in ("lp", "logp") if name in stats), None)
    if reported is not None and _has_density(fitted, theta, reported.transpose(*_DRAWS).to_numpy()):
        return
    if unknown:
        raise InputError(
            f"The draws have {unknown}, which the model has not. If that belongs to an added term, "
            f"{NO_ADDED_TERMS} If it is only derived from the hyperparameters, leave it out."
        )
    if reported is not None:
        raise InputError(
            f"The log density that the sampler recorded is not that of {fitted.name} for {fitted.target}, so "
            "the draws are of another target or kernel, other plugs or priors, or a model with an added "
            "term. Give them to the model that was sampled. If the sampler only has other transforms than "
            "the logarithm, give the group posterior alone."
        )


def _has_density(fitted: FittedGP, theta: np.ndarray, reported: np.ndarray) -> bool:
    """Whether `reported` is the log posterior up to a constant: of theta, or of the hyperparameters."""
    design, densities = fitted.design, [density_of(fitted)]
    if len(fitted.estimate.inducing) and len(design.y) <= MAX_PYMC_PLUGS:  # the PyMC model is never sparse
        densities.append(design_density(design, fitted.estimate.inducing[:0], fitted.sites))
    checked = np.unique(np.linspace(0, reported.size - 1, _CHECKED).astype(int))
    thetas, reported = theta.reshape(reported.size, -1)[checked], reported.ravel()[checked]
    for density in densities:
        difference = np.array([density.kept(each)["lp"] for each in thetas]) - reported
        if np.isfinite(difference).all() and (
            min(difference.std(), (difference - thetas.sum(axis=1)).std()) < _SAME_DENSITY
        ):
            return True
    return False
