"""The independent pieces of `compare`. Each returns plain arrays, which an interrupted run can keep."""

import time

import numpy as np

from bayes_petro.baselines.catalogue import IN_LOG10_MD, make_baseline
from bayes_petro.evaluation.folds import Fold
from bayes_petro.evaluation.forecast import forecast_from_residuals, forecast_gp, scoring_floor
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.prediction import predict_at_mode
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.model.transforms import TargetScale, model_logs
from bayes_petro.wells.blocks import inner_groups
from bayes_petro.wells.plugs import Plugs, Samples

type Arrays = dict[str, np.ndarray]

FORECAST, ESTIMATE = "forecast.", "estimate."
_SHUFFLES = 3


def part(arrays: Arrays, prefix: str) -> Arrays:
    return {name.removeprefix(prefix): values for name, values in arrays.items() if name.startswith(prefix)}


def _prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {prefix + name: values for name, values in arrays.items()}


def gp_job(spec: ModelSpec, plugs: Plugs, fold: Fold, sampling: Sampling, keep_draws: bool) -> Arrays:
    """Fit to the fold's training plugs, and forecast its test plugs if it has any."""
    fitted = fit_gp(spec, plugs.take(fold.train), sampling)
    result = {"detail": np.array(fitted.solver_name), "problem": np.array(fitted.estimate.problem)}
    if fold.test.any():
        test = plugs.take(fold.test)
        result |= _prefixed(FORECAST, vars(forecast_gp(fitted, test, sampling.seed)))
        result["shuffled"] = _shuffled_errors(fitted, test, sampling.seed)
    estimate = fitted.estimate.to_arrays()
    if not keep_draws:  # these are draws by plugs, and the choice of kernel does without them
        estimate |= {name: estimate[name][:1, :1].copy() for name in ("plug_mean", "plug_variance")}
    return result | _prefixed(ESTIMATE, estimate)


def _shuffled_errors(fitted: FittedGP, test: Plugs, seed: int) -> np.ndarray:
    """(n, 1 + d) squared errors: as they are, then with each log in turn shuffled among the test plugs."""
    rng, (n, d) = np.random.default_rng(seed), test.logs.shape
    repeats = _SHUFFLES if n < 5000 else 1
    copies = np.tile(test.logs, (repeats, 1 + d, 1, 1))
    for copy in copies:
        for log in range(d):
            copy[1 + log, :, log] = rng.permutation(test.logs[:, log])
    tiled = test.take(np.tile(np.arange(n), repeats * (1 + d)))
    samples = Samples(tiled.well, tiled.depth, copies.reshape(-1, d), test.inputs, test.units)
    point, scale = predict_at_mode(fitted, samples).reshape(repeats, 1 + d, n), fitted.design.scale
    return ((np.maximum(point, scoring_floor(test, scale)) - scale.forward(test.value)) ** 2).mean(axis=0).T


def baseline_job(
    name: str, spec: ModelSpec, plugs: Plugs, fold: Fold, porosity: np.ndarray, seed: int
) -> Arrays:
    """Tune and fit a baseline on the training plugs, and forecast the test plugs.

    `porosity` (n,) is each plug's core porosity, or NaN. A censored plug stands at its limit.
    """
    train, test, scale = plugs.take(fold.train), plugs.take(fold.test), TargetScale.of(plugs.target, spec)
    own_scale = TargetScale(plugs.target, log=True) if name in IN_LOG10_MD else scale
    extra = {"porosity": porosity[fold.train]} if name == "poroperm" else {}
    estimator, y = make_baseline(name, plugs.inputs, seed), own_scale.forward(train.value)
    began = time.perf_counter()
    estimator.fit(model_logs(train, spec), y, groups=inner_groups(train), **extra)
    seconds = time.perf_counter() - began
    point, left_out = estimator.predict(model_logs(test, spec)), y - estimator.residuals_
    if own_scale != scale:
        point, left_out = own_scale.physical(point), own_scale.physical(left_out)
    forecast = forecast_from_residuals(
        point, scale.forward(train.value) - left_out, train, test, scale, seconds
    )
    return _prefixed(FORECAST, vars(forecast)) | {
        "detail": np.array(str(estimator.setting_)),
        "problem": np.array(""),
    }
