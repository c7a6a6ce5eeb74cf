"""Timur-Coates and SDR as baselines, with their three constants calibrated on the training core."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from bayes_petro.baselines.nmr_power_law import (
    LOG10_MEAN,
    Formula,
    Measurements,
    constants,
    design,
    formula_inputs,
    most_probable,
)
from bayes_petro.baselines.tuning import assign_folds, out_of_fold
from bayes_petro.wells.names import squeeze


class NmrFormula(RegressorMixin, BaseEstimator):
    """Permeability in log10 mD, at the posterior mode of the model that `t2 fit` samples.

    Args:
        inputs: the names of X's columns, among which are the NMR curves that the formula needs.
    """

    def __init__(self, formula: Formula, inputs: Sequence[str]) -> None:
        self.formula = formula
        self.inputs = inputs

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        """Calibrate on y in log10 mD."""
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2)
        # A contractor's volumes may be in percent; no fraction exceeds one.
        self.percent_ = bool(np.quantile(self._curves(X)[0], 0.75) > 1)
        regressors = self._regressors(X)

        def calibrated(rows: np.ndarray | slice) -> np.ndarray:
            core = Measurements(regressors[rows], y[rows], np.zeros(len(y), dtype=bool)[rows])
            return most_probable(self.formula, core)[:3]

        self.residuals_ = y - out_of_fold(
            assign_folds(groups, len(y)), lambda kept, held: regressors[held] @ calibrated(kept)
        )
        self.coefficients_ = calibrated(slice(None))
        self.setting_ = {name: float(v) for name, v in constants(self.formula, self.coefficients_).items()}
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Permeability in log10 mD."""
        check_is_fitted(self)
        return self._regressors(validate_data(self, X, dtype=float, reset=False)) @ self.coefficients_

    def _curves(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        names = formula_inputs(self.formula, self.inputs)
        assert names is not None
        porosity, second = (X[:, list(self.inputs).index(name)] for name in names)
        return porosity, 10**second if squeeze(names[1]) == squeeze(LOG10_MEAN) else second

    def _regressors(self, X: np.ndarray) -> np.ndarray:
        (porosity, second), factor = self._curves(X), 0.01 if self.percent_ else 1.0
        return design(self.formula, porosity * factor, second if self.formula == "sdr" else second * factor)
