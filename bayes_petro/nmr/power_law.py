"""Timur-Coates and SDR as one regression, whose constants core can calibrate.

    log10 k = level + m log10(porosity / 0.1) + n log10(size) + Student's t error

`size` is free over bound fluid for Timur-Coates, and the T2 log mean over 100 ms for SDR. `level` is thus
the permeability of an ordinary rock, which plugs fix almost independently of the exponents.
"""

from typing import Literal

import numpy as np

from bayes_petro.nmr.formulas import sdr, timur_coates

Formula = Literal["timur-coates", "sdr"]
FORMULAS: tuple[Formula, ...] = ("timur-coates", "sdr")

PRIOR_SD = np.array([2.0, 1.5, 1.0])  # of level, m and n, about the textbook's values
ERROR_FREEDOM = 4.0  # a fractured plug does not drag the line
ERROR_PRIOR = (np.log(0.6), 0.7)  # mean and sd of the log of the error's scale, in log10 mD

_POROSITY, _LOG_MEAN_MS = np.array(0.1), np.array(100.0)
_LEAST_VOLUME = 1e-3  # v/v; a smaller volume is noise, and zero has no logarithm


def textbook(formula: Formula) -> np.ndarray:
    """The usual (level, m, n)."""
    one = np.array(1.0)
    ordinary = sdr(_POROSITY, _LOG_MEAN_MS) if formula == "sdr" else timur_coates(_POROSITY, one, one)
    return np.array([np.log10(ordinary), 4.0, 2.0])


def design(formula: Formula, porosity: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(n, 3) regressors. `second` is free fluid (v/v) for Timur-Coates, and the log mean (ms) for SDR."""
    if formula == "sdr":
        size = np.maximum(second, 0.01) / _LOG_MEAN_MS
    else:
        size = np.maximum(second, _LEAST_VOLUME) / np.maximum(porosity - second, _LEAST_VOLUME)
    relative = np.maximum(porosity, _LEAST_VOLUME) / _POROSITY
    return np.column_stack([np.ones(len(porosity)), np.log10(relative), np.log10(size)])


def constants(formula: Formula, coefficients: np.ndarray) -> dict[str, np.ndarray]:
    """a, m and n from (..., 3) coefficients.

    Timur-Coates is k = a (porosity in percent / 10)^m (free / bound)^n; SDR is k = a porosity^m log_mean^n.
    """
    level, m, n = np.moveaxis(coefficients, -1, 0)
    if formula == "sdr":
        level = level - m * np.log10(_POROSITY) - n * np.log10(_LOG_MEAN_MS)
    return {"a": 10**level, "m": m, "n": n}


def most_probable(formula: Formula, regressors: np.ndarray, log_k: np.ndarray) -> np.ndarray:
    """The posterior mode of (level, m, n), given (n, 3) regressors and (n,) log10 mD."""
    from scipy.optimize import minimize

    centre, spread = np.append(textbook(formula), ERROR_PRIOR[0]), np.append(PRIOR_SD, ERROR_PRIOR[1])

    def cost(point: np.ndarray) -> tuple[float, np.ndarray]:
        scale, prior = np.exp(point[3]), (point - centre) / spread
        z = (log_k - regressors @ point[:3]) / scale
        pull = (ERROR_FREEDOM + 1) * z / (ERROR_FREEDOM + z**2)
        value = (ERROR_FREEDOM + 1) / 2 * np.log1p(z**2 / ERROR_FREEDOM).sum() + len(z) * point[3]
        slope = np.append(-pull @ regressors / scale, len(z) - pull @ z)
        return value + prior @ prior / 2, slope + prior / spread

    bounds = [(None, None)] * 3 + [(np.log(1e-3), np.log(1e2))]
    return minimize(cost, centre, jac=True, method="L-BFGS-B", bounds=bounds).x[:3]
