"""A T2 distribution as a sum of Gaussians in log10 T2.

Equation 3.3 of Misra, Li and He, Machine Learning for Subsurface Characterization:

    amplitude(x) = sum_i alpha_i * normal_density(x; mu_i, sigma_i),  x = log10(T2 / ms)
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

_ROOT_TWO_PI = np.sqrt(2 * np.pi)
_CHUNK = 1024  # depths at a time: bounds the memory of the Jacobians

# A further component must add this much R2 ...
_LEAST_GAIN = 0.001
# ... and either pass an F test or add this much: misfit from a third peak is no noise, and blunts the test.
_CLEAR_GAIN = 0.01
_F_LEVEL = 0.999
# Past this R2 it must also add a peak, or else explain nearly all that is left: two halves of one slightly
# skewed peak are not two kinds of pore.
_GOOD_FIT, _NEARLY_ALL = 0.99, 0.999


@dataclass(frozen=True)
class Mixtures:
    """Fits at n depths, NaN where a bin is null.

    Attributes:
        parameters: (n, k, 3) alpha, mu and sigma, by rising mu. Unused components come last and are zero.
        errors: (n, k, 3) standard errors; NaN for unused components and where the bins fix no value.
        r2: (n,) R2 across bins; NaN at an empty depth, whose parameters are all zero.
    """

    parameters: np.ndarray
    errors: np.ndarray
    r2: np.ndarray


def mixture_amplitudes(parameters: np.ndarray, times_ms: np.ndarray) -> np.ndarray:
    """The (n, b) amplitudes of (n, k, 3) parameters. A component without width adds nothing."""
    total = np.zeros((len(parameters), len(times_ms)))
    for alpha, mu, sigma in parameters.transpose(1, 2, 0)[..., None]:
        width = np.where(sigma <= 0, np.inf, sigma)
        total += alpha * np.exp(-0.5 * ((np.log10(times_ms) - mu) / width) ** 2) / (width * _ROOT_TWO_PI)
    return total


def r2_by_depth(observed: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """(n,) R2 across the bins of (n, b) amplitudes; NaN where the observed bins are all equal."""
    spread = np.where(np.ptp(observed, axis=1) > 0, observed.var(axis=1), np.nan)
    return 1 - np.mean((observed - predicted) ** 2, axis=1) / spread


def parameter_bounds(times_ms: np.ndarray) -> np.ndarray:
    """(2, 3) limits of a peak's height, mu and sigma.

    Beyond them the bins say next to nothing of a peak's area: it is far off the axis, or falls between bins.
    """
    x = np.log10(times_ms)
    span = x[-1] - x[0]
    return np.array([[0.0, x[0] - 0.1 * span, 0.3 * np.diff(x).min()], [np.inf, x[-1] + 0.1 * span, span]])


def fit_mixtures(
    amplitudes: np.ndarray, times_ms: np.ndarray, components: int = 2, jobs: int = 1
) -> Mixtures:
    """Fit up to k Gaussians to each row of (n, b) amplitudes at (b,) rising times; b must exceed 3k."""
    count = len(amplitudes)
    parameters, errors = np.full((2, count, components, 3), np.nan)
    r2 = np.full(count, np.nan)
    complete = np.isfinite(amplitudes).all(axis=1)
    parameters[complete] = 0.0
    rows = np.flatnonzero(complete & (amplitudes.max(axis=1) > 0))

    def fit_chunk(first: int) -> None:
        chunk = rows[first : first + _CHUNK]
        observed = np.ascontiguousarray(amplitudes[chunk], dtype=float)
        parameters[chunk] = _fit(observed, times_ms, components)
        fitted = mixture_amplitudes(parameters[chunk], times_ms)
        errors[chunk] = _standard_errors(parameters[chunk], times_ms, observed - fitted)
        r2[chunk] = r2_by_depth(observed, fitted)

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(fit_chunk, range(0, len(rows), _CHUNK)))
    return Mixtures(parameters, errors, r2)


def _fit(amplitudes: np.ndarray, times_ms: np.ndarray, components: int) -> np.ndarray:
    from bayes_petro.t2.least_squares import search  # Numba is slow to import, and only fitting needs it

    count, bins = amplitudes.shape
    top = amplitudes.max(axis=1, keepdims=True)
    y = amplitudes / top
    total = bins * y.var(axis=1)
    chosen, chosen_sums = np.zeros((count, components, 3)), np.full(count, np.inf)
    found = np.empty((count, 0))
    for size in range(1, components + 1):
        fewer, found = found, np.empty((count, 3 * size))
        sums = search(np.log10(times_ms), y, parameter_bounds(times_ms), fewer, found)
        gain, freedom = chosen_sums - sums, bins - 3 * size
        significant = gain / 3 > fdtri(3, freedom, _F_LEVEL) * sums / freedom
        better = (gain > _LEAST_GAIN * total + 1e-12) & (significant | (gain > _CLEAR_GAIN * total))
        candidate = found.reshape(count, size, 3).copy()
        candidate[..., 0] *= top * candidate[..., 2] * _ROOT_TWO_PI
        better &= (
            (chosen_sums > (1 - _GOOD_FIT) * total)
            | (_peaks(candidate, times_ms) > _peaks(chosen, times_ms))
            | (gain > _NEARLY_ALL * chosen_sums)
        )
        chosen[better, :size] = candidate[better]
        chosen_sums[better] = sums[better]
    used = chosen[..., 0] > 0
    chosen[~used] = 0.0
    order = np.argsort(np.where(used, chosen[..., 1], np.inf), axis=1)
    return np.take_along_axis(chosen, order[..., None], axis=1)


def _peaks(parameters: np.ndarray, times_ms: np.ndarray) -> np.ndarray:
    """(n,) the number of local maxima of each mixture over the bins, the two ends included."""
    steps = np.diff(mixture_amplitudes(parameters, times_ms), axis=1, prepend=0.0, append=0.0)
    return ((steps[:, :-1] > 0) & (steps[:, 1:] <= 0)).sum(axis=1)


def _standard_errors(parameters: np.ndarray, times_ms: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Roots of the diagonal of s^2 (J'J)^-1, the usual linearisation with independent, equal errors."""
    count, bins = residuals.shape
    alpha, mu, sigma = parameters.transpose(2, 0, 1)[..., None]
    used = alpha[..., 0] > 0
    width = np.where(sigma > 0, sigma, np.inf)
    z = (np.log10(times_ms) - mu) / width
    density = np.exp(-0.5 * z**2) / (width * _ROOT_TWO_PI)
    slopes = np.stack([density, alpha * density * z / width, alpha * density * (z**2 - 1) / width], axis=2)
    slopes = slopes.reshape(count, -1, bins)
    norms = np.maximum(np.linalg.norm(slopes, axis=2), 1e-150)
    slopes /= norms[..., None]
    ridge = 1e-13  # keeps the inverse finite, and marks by its size the values that the bins do not fix
    inverse = np.linalg.inv(slopes @ slopes.transpose(0, 2, 1) + ridge * np.eye(slopes.shape[1]))
    inflation = np.diagonal(inverse, axis1=1, axis2=2)
    inflation = np.where((inflation > 0) & (inflation < 1e-3 / ridge), inflation, np.nan)
    noise = np.sum(residuals**2, axis=1) / (bins - 3 * used.sum(axis=1))
    return (np.sqrt(noise[:, None] * inflation) / norms).reshape(parameters.shape)
