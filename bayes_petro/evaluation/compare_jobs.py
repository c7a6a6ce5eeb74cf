"""The independent pieces of `compare`. An interrupted run keeps the results of those that ended."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from bayes_petro.evaluation.folds import Fold
from bayes_petro.evaluation.forecast import Forecast, forecast_gp, scoring_floor
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.features import own_smoothings
from bayes_petro.model.fitted import Estimate, FittedGP
from bayes_petro.model.prediction import predict_at_mode
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.wells.blocks import rows_by_well
from bayes_petro.wells.plugs import Plugs

_SHUFFLES = 3


@dataclass(frozen=True)
class FoldResult:
    """One model on one fold.

    Attributes:
        detail: a GP's solver, or a baseline's setting.
        forecast: of the test plugs, if the fold has any.
        estimate, shuffled: a GP's fit, and its `_shuffled_errors` on any test plugs.
    """

    detail: str
    forecast: Forecast | None = None
    estimate: Estimate | None = None
    shuffled: np.ndarray | None = None

    @property
    def problem(self) -> str:
        return self.estimate.problem if self.estimate else ""


def gp_job(spec: ModelSpec, plugs: Plugs, fold: Fold, sampling: Sampling, keep_draws: bool) -> FoldResult:
    """Fit to the fold's training plugs, and forecast its test plugs if it has any."""
    fitted = fit_gp(spec, plugs.take(fold.train), sampling)
    # The choice of kernel does without the draws by plugs.
    estimate = fitted.estimate if keep_draws else fitted.estimate.without_plug_draws()
    if not fold.test.any():
        return FoldResult(fitted.solver_name, estimate=estimate)
    test = plugs.take(fold.test)
    forecast = forecast_gp(fitted, test, sampling.seed)
    return FoldResult(fitted.solver_name, forecast, estimate, _shuffled_errors(fitted, test, sampling.seed))


def _shuffled_errors(fitted: FittedGP, test: Plugs, seed: int) -> np.ndarray:
    """(n, 1 + d) squared errors: as they are, then with each log in turn shuffled within each test well."""
    rng, (n, d) = np.random.default_rng(seed), test.logs.shape
    repeats = _SHUFFLES if n < 1000 else 1
    source = np.tile(np.arange(n)[:, None], (repeats, 1 + d, 1, d))
    # Within wells, so that a log's importance does not depend on which wells are held out together.
    for copy, log, rows in product(source, range(d), rows_by_well(test.well).values()):
        copy[1 + log, rows, log] = rng.permutation(rows)
    source, logs = source.reshape(-1, d), np.arange(d)
    smoothed = own_smoothings(fitted.design.spec, test)[source, :, logs].swapaxes(
        1, 2
    )  # they go with their log
    samples = replace(test.take(np.arange(len(source)) % n), logs=test.logs[source, logs], smoothed=smoothed)
    point, scale = predict_at_mode(fitted, samples).reshape(repeats, 1 + d, n), fitted.design.scale
    return ((np.maximum(point, scoring_floor(test, scale)) - scale.forward(test.value)) ** 2).mean(axis=0).T
