"""Timur-Coates and SDR as one regression, whose constants core can calibrate.

    log10 k = level + m log10(porosity / 0.1) + n log10(size) + Student's t error

`size` is free over bound fluid for Timur-Coates, and the T2 log mean over 100 ms for SDR. `level` is thus
the permeability of an ordinary rock, which plugs fix almost independently of the exponents.
Porosities are v/v, times ms, and permeability mD.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import betaln, stdtr

from bayes_petro.wells.names import squeeze

Formula = Literal["timur-coates", "sdr"]
FORMULAS: tuple[Formula, ...] = ("timur-coates", "sdr")

FREEDOM = 4.0  # of the error, so that a fractured plug does not drag the line
_LOG_T_CONSTANT = -betaln(0.5, FREEDOM / 2) - 0.5 * np.log(FREEDOM)

_ORDINARY_POROSITY, _ORDINARY_LOG_MEAN = np.array(0.1), np.array(100.0)
_LEAST_VOLUME = 1e-3  # v/v; a smaller volume is noise, and zero has no logarithm

POROSITY, FREE_FLUID, LOG_MEAN, LOG10_MEAN = "NMR_PHI", "NMR_FFI", "NMR_T2LM", "NMR_LOGT2"

# Ours, then the contractors' names for the same things, in order of preference.
_POROSITY_NAMES = (POROSITY, "TCMR", "MPHS", "MSIG", "PHITMRI", "PHI_NMR", "PHIT_NMR", "MPHI", "CMRP")
_FREE_FLUID_NAMES = (FREE_FLUID, "CMFF", "MBVM", "MFFI", "FFI", "FFV", "FF")
_LOG_MEAN_NAMES = (LOG10_MEAN, LOG_MEAN, "T2LM", "T2GM", "T2ML")


def formula_inputs(formula: str, inputs: Sequence[str]) -> tuple[str, str] | None:
    """Which of `inputs` are the porosity and the second curve that a formula needs, if it has both."""
    by_name = {squeeze(name): name for name in inputs}
    porosity, second = (
        next((by_name[squeeze(name)] for name in names if squeeze(name) in by_name), None)
        for names in (_POROSITY_NAMES, _LOG_MEAN_NAMES if formula == "sdr" else _FREE_FLUID_NAMES)
    )
    return (porosity, second) if porosity and second else None


def timur_coates(porosity: np.ndarray, free: np.ndarray, bound: np.ndarray) -> np.ndarray:
    """k = (porosity in percent / 10)^4 (free / bound)^2; NaN without bound fluid."""
    return (10 * porosity) ** 4 * (free / np.where(bound > 0, bound, np.nan)) ** 2


def sdr(porosity: np.ndarray, log_mean_ms: np.ndarray) -> np.ndarray:
    """k = 4 porosity^4 log_mean^2, the Schlumberger-Doll Research formula."""
    return 4 * porosity**4 * log_mean_ms**2


def textbook(formula: Formula) -> np.ndarray:
    """The usual (level, m, n)."""
    one = np.array(1.0)
    ordinary = (
        sdr(_ORDINARY_POROSITY, _ORDINARY_LOG_MEAN)
        if formula == "sdr"
        else timur_coates(_ORDINARY_POROSITY, one, one)
    )
    return np.array([np.log10(ordinary), 4.0, 2.0])


def design(formula: Formula, porosity: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(n, 3) regressors. `second` is free fluid (v/v) for Timur-Coates, and the log mean (ms) for SDR."""
    if formula == "sdr":
        size = np.maximum(second, 0.01) / _ORDINARY_LOG_MEAN
    else:
        size = np.maximum(second, _LEAST_VOLUME) / np.maximum(porosity - second, _LEAST_VOLUME)
    relative = np.maximum(porosity, _LEAST_VOLUME) / _ORDINARY_POROSITY
    return np.column_stack([np.ones(len(porosity)), np.log10(relative), np.log10(size)])


def constants(formula: Formula, coefficients: np.ndarray) -> dict[str, np.ndarray]:
    """a, m and n from (..., 3) coefficients.

    Timur-Coates is k = a (porosity in percent / 10)^m (free / bound)^n; SDR is k = a porosity^m log_mean^n.
    """
    level, m, n = np.moveaxis(coefficients, -1, 0)
    if formula == "sdr":
        level = level - m * np.log10(_ORDINARY_POROSITY) - n * np.log10(_ORDINARY_LOG_MEAN)
    return {"a": 10**level, "m": m, "n": n}


def prior(formula: Formula) -> tuple[np.ndarray, np.ndarray]:
    """The means and sds of normal priors on a point (level, m, n, log of the error's scale)."""
    return np.append(textbook(formula), np.log(0.6)), np.array([2.0, 1.5, 1.0, 0.7])


class Measurements(NamedTuple):
    """(n, 3) regressors at the plugs, and (n,) log10 mD, which is a detection limit where `censored`."""

    regressors: np.ndarray
    log_k: np.ndarray
    censored: np.ndarray

    def log_likelihood(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """Its value and (4,) gradient."""
        scale = np.exp(point[3])
        z = (self.log_k - self.regressors @ point[:3]) / scale
        terms = _LOG_T_CONSTANT - (FREEDOM + 1) / 2 * np.log1p(z**2 / FREEDOM)
        pull = (FREEDOM + 1) * z / (FREEDOM + z**2)
        below = stdtr(FREEDOM, z[self.censored])
        pull[self.censored] = -np.exp(terms[self.censored]) / below
        terms[self.censored] = np.log(below)
        measured = len(z) - self.censored.sum()
        return terms.sum() - measured * point[3], np.append(
            pull @ self.regressors / scale, pull @ z - measured
        )


def log_posterior(formula: Formula, core: Measurements, point: np.ndarray) -> tuple[float, np.ndarray]:
    """Its value, up to a constant, and (4,) gradient."""
    centre, spread = prior(formula)
    (value, slope), z = core.log_likelihood(point), (point - centre) / spread
    return value - z @ z / 2, slope - z / spread


def most_probable(formula: Formula, core: Measurements) -> np.ndarray:
    """The (4,) point at the posterior's mode."""
    from scipy.optimize import minimize

    def cost(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = log_posterior(formula, core, point)
        return -value, -slope

    bounds = [(None, None)] * 3 + [(np.log(1e-3), np.log(1e2))]
    return minimize(cost, prior(formula)[0], jac=True, method="L-BFGS-B", bounds=bounds).x
