"""Fit one GP, by MAP or by NUTS."""

import itertools
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from bayes_petro.inference.density import density_of
from bayes_petro.inference.mode import find_mode
from bayes_petro.model.calibration import calibrate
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
        stats=draws,
        problem=problem,
        seconds=fitted.estimate.seconds + time.perf_counter() - began,
    )
    return FittedGP(fitted.design, estimate)


def _fit_mode(design: Design, sampling: Sampling) -> FittedGP:
    began = time.perf_counter()
    inducing = design.choose_inducing()
    mode, density, problem = find_mode(
        design, inducing, sampling.starts, np.random.default_rng(sampling.seed)
    )
    by_plug, log_posterior, sites = density.likelihood(mode).cavity, density(mode)[0], density.sites
    del density  # with its work space

    scales, noise = design.hyper.scales(mode), design.hyper.noise(mode, design.rows)
    labels = inner_groups(design.plugs)
    posterior = design.solver(inducing).condition(scales, sites.y, noise + sites.extra)
    by_group = sites.cavity(posterior.leave_out(labels))
    widening, shape = calibrate(design, by_group, noise)
    estimate = Estimate(
        mode=mode,
        theta=mode[None, None],
        inducing=inducing,
        site_y=sites.y,
        site_extra=sites.extra,
        plug_mean=by_plug.mean[None, None],
        plug_variance=by_plug.variance[None, None],
        group_label=labels,
        group_mean=by_group.mean,
        group_variance=by_group.variance,
        widening=widening,
        shape=np.array(shape),
        seconds=time.perf_counter() - began,
        problem=problem,
        stats={"lp": np.full((1, 1), log_posterior)},
    )
    return FittedGP(design, estimate)
