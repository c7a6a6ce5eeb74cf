"""The petrophysicist's own baselines: porosity from one log, and the porosity-permeability line."""

from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import least_squares
from scipy.stats import median_abs_deviation
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from bayes_petro.baselines.tuning import assign_folds, out_of_fold

_LEAST_PLUGS = 5  # with a core porosity, to calibrate on
_CAUCHY_SCALE = 2.385  # in standard deviations: 95% as efficient as least squares on Gaussian errors


class _EndPoints(NamedTuple):
    """A log's readings in (matrix, fluid): those of water-filled quartz sand, and their bounds."""

    usual: tuple[float, float]
    least: tuple[float, float]
    most: tuple[float, float]


_END_POINTS = {
    "RHOB": _EndPoints((2.65, 1.0), (2.4, 0.1), (3.0, 1.3)),  # g/cm3; from gas to saturated brine
    "NPHI": _EndPoints((0.0, 1.0), (-0.15, 0.4), (0.3, 2.0)),  # v/v; clay raises the matrix's reading
    "DT": _EndPoints((55.5, 189.0), (40.0, 140.0), (90.0, 350.0)),  # us/ft; slow in uncompacted sand
}


class _OneLog(RegressorMixin, BaseEstimator):
    def __init__(self, log: str = "RHOB", column: int = 0) -> None:
        self.log = log
        self.column = column

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # on data that are not logs
        return tags

    def _training(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2)
        return X[:, self.column], y.astype(float)

    def _reading(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=float, reset=False)[:, self.column]


class LogPorosity(_OneLog):
    """Porosity (v/v) = (matrix - reading) / (matrix - fluid), with both end points calibrated on core.

    Args:
        log: RHOB (g/cm3) for density porosity, NPHI (v/v) or DT (us/ft).
        column: where X holds that log.
    """

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        """Calibrate on core porosity y, in v/v."""
        reading, y = self._training(X, y)
        self.residuals_ = y - out_of_fold(
            assign_folds(groups, len(y)),
            lambda kept, held: _porosity(reading[held], *_calibrate(self.log, reading[kept], y[kept])),
        )
        self.setting_ = dict(zip(("matrix", "fluid"), _calibrate(self.log, reading, y), strict=True))
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Porosity in v/v."""
        return _porosity(self._reading(X), **self.setting_)


class PoroPerm(_OneLog):
    """The line of core log10 permeability against core porosity, applied to `LogPorosity`'s porosity.

    With fewer than five core porosities, the log keeps its usual end points and the line is fitted
    against its porosity.
    """

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        groups: np.ndarray | None = None,
        porosity: np.ndarray | None = None,
    ) -> Self:
        """Fit to y in log10 mD. `porosity` is the same plugs' (n,) core porosity in v/v, NaN where absent."""
        reading, y = self._training(X, y)
        core = np.full(len(y), np.nan) if porosity is None else np.asarray(porosity, dtype=float)
        check_consistent_length(y, core)
        self.residuals_ = y - out_of_fold(
            assign_folds(groups, len(y)),
            lambda kept, held: _permeability(reading[held], **self._line(reading[kept], y[kept], core[kept])),
        )
        self.setting_ = self._line(reading, y, core)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Permeability in log10 mD."""
        return _permeability(self._reading(X), **self.setting_)

    def _line(self, reading: np.ndarray, y: np.ndarray, core: np.ndarray) -> dict[str, float]:
        known = np.isfinite(core)
        matrix, fluid = _calibrate(self.log, reading[known], core[known])
        if known.sum() >= _LEAST_PLUGS:
            porosity, y = core[known], y[known]
        else:
            porosity = _porosity(reading, matrix, fluid)
        slope = float(np.polyfit(porosity, y, 1)[0]) if np.ptp(porosity) > 1e-6 else 0.0
        return {
            "matrix": matrix,
            "fluid": fluid,
            "slope": slope,
            "intercept": float(y.mean() - slope * porosity.mean()),
            "most_porosity": float(porosity.max()),
        }


def _porosity(reading: np.ndarray, matrix: float, fluid: float) -> np.ndarray:
    return np.clip((matrix - reading) / (matrix - fluid), 0.0, 1.0)


def _permeability(
    reading: np.ndarray, matrix: float, fluid: float, slope: float, intercept: float, most_porosity: float
) -> np.ndarray:
    # A washout reads as a huge porosity, where the line would give millions of darcies.
    return intercept + slope * np.minimum(_porosity(reading, matrix, fluid), most_porosity)


def _calibrate(log: str, reading: np.ndarray, porosity: np.ndarray) -> tuple[float, float]:
    """The bounded (matrix, fluid) that fit the core best. The Cauchy loss ignores spikes on either axis."""
    ends, least, most = _END_POINTS[log]
    if len(porosity) < _LEAST_PLUGS:
        return ends

    def misfit(points: tuple[float, float]) -> np.ndarray:
        return (points[0] - reading) / (points[0] - points[1]) - porosity

    for _ in range(2):  # the scatter is first judged at the usual end points, then at the fitted ones
        scale = _CAUCHY_SCALE * max(median_abs_deviation(misfit(ends), scale="normal"), 0.005)
        ends = least_squares(
            misfit, ends, bounds=(least, most), loss="cauchy", f_scale=scale, x_scale="jac"
        ).x
    return float(ends[0]), float(ends[1])
