"""Fit one GP, by MAP or by NUTS."""

import itertools
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from bayes_petro.inference.density import density_of
from bayes_petro.inference.mode import find_mode
from bayes_petro.model.design import Design
from bayes_petro.model.fitted import Estimate, FittedGP
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.wells.blocks import inner_groups
from bayes_petro.wells.plugs import Plugs


def fit_gp(
    spec: ModelSpec, plugs: Plugs, sampling: Sampling, starmap: Callable = itertools.starmap
) -> FittedGP:
    """Fit to all of `plugs`. `starmap` runs the chains of NUTS, with the same results however it does so."""
    fitted = _fit_mode(Design(spec, plugs), sampling)
    return sample(fitted, sampling, starmap) if sampling.method == "nuts" else fitted


def sample(fitted: FittedGP, sampling: Sampling, starmap: Callable = itertools.starmap) -> FittedGP:
    """Turn a MAP fit into a NUTS fit."""
    from bayes_petro.inference.nuts import run_nuts

    began = time.perf_counter()
    mode = fitted.estimate.mode
    covariance = density_of(fitted).laplace_covariance(mode)
    draws, problem = run_nuts(partial(density_of, fitted), mode, covariance, sampling, starmap)
    estimate = replace(
        fitted.estimate,
        theta=draws.pop("theta"),
        plug_mean=draws.pop("plug_mean"),
        plug_variance=draws.pop("plug_variance"),
        effects=draws.pop("effects"),
        stats=draws,
        problem=problem,
        sampler="surrogate" if "accepted" in draws else "exact",
        seconds=fitted.estimate.seconds + time.perf_counter() - began,
    )
    return FittedGP(fitted.design, estimate)


def _fit_mode(design: Design, sampling: Sampling) -> FittedGP:
    began = time.perf_counter()
    inducing = design.choose_inducing()
    mode, density, streak_rate, problem = find_mode(
        design, inducing, sampling.starts, np.random.default_rng(sampling.seed)
    )
    (_, _, by_plug, latent), log_posterior, sites = density.likelihood(mode), density(mode)[0], density.sites
    del density  # with its work space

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
