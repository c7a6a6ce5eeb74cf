"""Fit one GP, by MAP or by NUTS."""

import itertools
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from bayes_petro.inference.convergence import convergence_problem
from bayes_petro.inference.density import Density, Likelihood, density_of, design_density
from bayes_petro.inference.geometry import Geometry
from bayes_petro.inference.mode import UNSETTLED, find_mode, is_mode
from bayes_petro.inference.nuts import run_nuts
from bayes_petro.inference.sampled import sampled_fit
from bayes_petro.model.design import Design
from bayes_petro.model.fitted import Estimate, FittedGP
from bayes_petro.model.likelihood import Sites
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.wells.blocks import inner_groups
from bayes_petro.wells.plugs import Plugs

NOT_FITTED = "its hyperparameters have not been fitted"


class _Mode(NamedTuple):
    """What a search found. `evaluated` is the likelihood and the log posterior there, if they are at hand."""

    theta: np.ndarray
    sites: Sites
    inducing: np.ndarray
    streak_rate: float
    problem: str
    evaluated: tuple[Likelihood, float] | None = None


def fit_gp(
    spec: ModelSpec, plugs: Plugs, sampling: Sampling, starmap: Callable = itertools.starmap
) -> FittedGP:
    """Fit to all of `plugs`. `starmap` runs the chains of NUTS, with the same results however it does so."""
    fitted = fit_mode(Design(spec, plugs), sampling)
    return sample(fitted, sampling, starmap) if sampling.method == "nuts" else fitted


def sample(fitted: FittedGP, sampling: Sampling, starmap: Callable = itertools.starmap) -> FittedGP:
    """Turn a MAP fit into a NUTS fit."""
    if fitted.design.spec.solver == "pymc":
        return _sample_by_pymc(fitted, sampling, starmap)
    from bayes_petro.inference.surrogate import Prior
    from bayes_petro.inference.surrogate_learning import learn_surrogate

    began, make_density = time.perf_counter(), partial(density_of, fitted)
    mode, hyper, surrogate = fitted.estimate.mode, fitted.design.hyper, None
    geometry = Geometry.normal(mode, make_density().laplace_covariance(mode))
    if not sampling.exact_gradients:
        prior = Prior(hyper.prior_mean, hyper.prior_sd)
        surrogate, geometry = learn_surrogate(make_density, prior, geometry, sampling.seed, starmap)
    draws = run_nuts(make_density, geometry, sampling, starmap, surrogate)
    problem = convergence_problem(draws)
    sampler = "surrogate" if "accepted" in draws else "exact"
    return sampled_fit(fitted, draws, problem=problem, sampler=sampler, seconds=time.perf_counter() - began)


def _sample_by_pymc(fitted: FittedGP, sampling: Sampling, starmap: Callable) -> FittedGP:
    from bayes_petro.inference.pymc_fit import pymc_draws

    began = time.perf_counter()
    draws, problem = pymc_draws(fitted, sampling, starmap)
    return sampled_fit(fitted, draws, problem=problem, sampler="pymc", seconds=time.perf_counter() - began)


def fit_mode(design: Design, sampling: Sampling) -> FittedGP:
    return (_mode_by_pymc if design.spec.solver == "pymc" else _search)(design, sampling)


def unfitted_gp(design: Design, sampling: Sampling) -> FittedGP:
    """All that the likelihood needs besides the hyperparameters, which are the pseudo-observations.

    They are defined at the mode, so that is searched for if any plug can have one.
    """
    if design.spec.robust or design.plugs.censored.any():
        return _search(design, sampling)
    began, sites = time.perf_counter(), Sites(*np.zeros((2, len(design.y))))
    found = _Mode(design.hyper.prior_mean, sites, design.choose_inducing(), 0.0, NOT_FITTED)
    return _fit_at(design, found, began)


def _mode_by_pymc(design: Design, sampling: Sampling) -> FittedGP:
    from bayes_petro.inference.pymc_fit import pymc_mode

    began, start = time.perf_counter(), unfitted_gp(design, sampling)
    mode = pymc_mode(start, sampling)
    is_settled = start.estimate.problem != UNSETTLED and is_mode(density_of(start), mode)
    problem = "" if is_settled else UNSETTLED
    return _fit_at(
        design, _Mode(mode, start.sites, start.estimate.inducing, start.streaks.rate, problem), began
    )


def _search(design: Design, sampling: Sampling) -> FittedGP:
    began = time.perf_counter()
    mode, inducing, density, streak_rate, problem = find_mode(
        design, sampling.starts, np.random.default_rng(sampling.seed)
    )
    found = _Mode(mode, density.sites, inducing, streak_rate, problem, _evaluated(density, mode))
    del density  # with its work space
    return _fit_at(design, found, began)


def _evaluated(density: Density, theta: np.ndarray) -> tuple[Likelihood, float]:
    return density.likelihood(theta), density(theta)[0]


def _fit_at(design: Design, found: _Mode, began: float) -> FittedGP:
    mode, sites, inducing, streak_rate, problem, evaluated = found
    likelihood, log_posterior = evaluated or _evaluated(design_density(design, inducing, sites), mode)
    _, _, by_plug, latent = likelihood

    (scales, rows, _), labels = design.hyper.at(mode, design.rows), inner_groups(design.plugs)
    rows = replace(rows, noise=rows.noise + sites.extra)
    by_group = sites.cavity(
        design.solver(inducing).condition(scales, rows, latent + sites.shift).leave_out(labels)
    )
    estimate = Estimate(
        mode=mode,
        theta=mode[None, None],
        inducing=inducing,
        site_shift=sites.shift,
        site_extra=sites.extra,
        plug_mean=by_plug.mean[None, None],
        plug_variance=by_plug.variance[None, None],
        group_label=labels,
        group_mean=by_group.mean,
        group_variance=by_group.variance,
        streak_rate=streak_rate,
        seconds=time.perf_counter() - began,
        problem=problem,
        stats={"lp": np.full((1, 1), log_posterior)},
    )
    return FittedGP(design, estimate)
