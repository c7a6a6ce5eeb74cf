"""What a plug at each depth would measure, noise included, over the whole posterior."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bayes_petro.gp.mixture import mixture_moments, mixture_quantiles
from bayes_petro.gp.terms import Rows
from bayes_petro.model.fitted import FittedGP
from bayes_petro.wells.plugs import Samples

PREDICTION_DRAWS = 64
# A variance costs n times as much as a mean, and changes between draws mostly by a common factor.
_VARIANCE_DRAWS = 3
_PROBES = 48
_ROWS_AT_ONCE = 50_000
_NODES = np.linspace(-5, 7, 49)
_NODE_WEIGHTS = np.exp(-0.5 * _NODES**2) / np.exp(-0.5 * _NODES**2).sum()


class Prediction(NamedTuple):
    """Quantiles (n, levels) on the target's scale, and the mean (n,) in v/v or mD."""

    quantiles: np.ndarray
    physical_mean: np.ndarray


class Components(NamedTuple):
    """Standardised normal components, with means and sds (n, k) and weights (k,)."""

    mean: np.ndarray
    sd: np.ndarray
    weights: np.ndarray


def thinned(draws: np.ndarray, count: int) -> np.ndarray:
    """At most `count` rows, evenly spaced."""
    count = min(count, len(draws))
    return draws[((np.arange(count) + 0.5) * len(draws) / count).astype(int)]


def widening(fitted: FittedGP, rows: Rows) -> np.ndarray:
    """(n,) factor on the standard deviation: 1 in a well that is tied to its core."""
    return np.where(rows.group < len(fitted.design.wells), 1.0, fitted.estimate.widening)


def components(fitted: FittedGP, rows: Rows, draws: int, variance_draws: int) -> Components:
    """One component for each of at most `draws` hyperparameter draws.

    Only `variance_draws` of them get their exact variance at every row. The others scale the average of
    those by a factor that is measured at some of the training plugs, once as cored and once as new.
    """
    thetas, design = thinned(fitted.draws, draws), fitted.design
    exact = thinned(np.arange(len(thetas)), variance_draws)
    cored = design.new_rows(design.plugs.take(thinned(np.arange(len(design.y)), _PROBES)))
    probes = cored.join(Rows(cored.x, cored.basis, cored.group + len(design.wells), cored.position))
    mean, variance = np.empty((2, len(thetas), len(rows)))
    at_probes = np.ones((len(thetas), 2))
    for index, theta in enumerate(thetas):
        posterior, noise = fitted.posterior(theta)
        if index in exact:
            mean[index], latent = posterior.predict(rows)
            variance[index] = latent + noise
        else:
            mean[index] = posterior.regress(rows, posterior.y[:, None])[:, 0]
        if len(exact) < len(thetas):
            at_probes[index] = posterior.predict(probes).variance.reshape(2, -1).mean(axis=1) + noise
    is_new = (rows.group >= len(design.wells)).astype(int)
    pattern = variance[exact].mean(axis=0) / at_probes[exact].mean(axis=0)[is_new]
    for index in np.setdiff1d(np.arange(len(thetas)), exact):
        variance[index] = pattern * at_probes[index, is_new]
    sd = np.sqrt(variance, out=variance)
    sd *= widening(fitted, rows)
    return Components(mean.T, sd.T, np.full(len(thetas), 1 / len(thetas)))


def _mixtures(
    fitted: FittedGP, samples: Samples, tied: bool, draws: int | None
) -> Iterator[tuple[slice, Components]]:
    for start in range(0, len(samples), _ROWS_AT_ONCE):
        chunk = slice(start, start + _ROWS_AT_ONCE)
        rows = fitted.design.new_rows(samples.take(chunk), tied=tied)
        yield chunk, components(fitted, rows, draws or PREDICTION_DRAWS, draws or _VARIANCE_DRAWS)


def predict(
    fitted: FittedGP,
    samples: Samples,
    levels: Sequence[float] | np.ndarray = (0.1, 0.5, 0.9),
    *,
    tied: bool = True,
    draws: int | None = None,
) -> Prediction:
    """Predict at samples of any wells, in any order, in bounded memory.

    With `tied`, a well that has a training well's name is tied to that core. Other wells are new.
    Given a number of `draws`, that many are used, each with its exact variance.
    """
    quantiles, physical_mean = np.empty((len(samples), len(levels))), np.empty(len(samples))
    for chunk, mixture in _mixtures(fitted, samples, tied, draws):
        quantiles[chunk] = fitted.measured(mixture_quantiles(*mixture, np.asarray(levels, dtype=float)))
        # One normal with the mixture's moments stands in here, so that no single wide draw decides a mean.
        centre, spread = mixture_moments(*mixture)
        physical_mean[chunk] = sum(
            weight * fitted.design.scale.physical(fitted.measured(centre + node * spread))
            for node, weight in zip(_NODES, _NODE_WEIGHTS, strict=True)
        )
    return Prediction(quantiles, physical_mean)


def predict_moments(fitted: FittedGP, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """The (n,) mean and standard deviation on the target's scale, with no physical bounds applied."""
    mean, sd = np.hstack([mixture_moments(*mixture) for _, mixture in _mixtures(fitted, samples, True, None)])
    return fitted.design.target_scaler.back(mean), sd * fitted.design.target_scaler.spread


def predict_at_mode(fitted: FittedGP, samples: Samples) -> np.ndarray:
    """(n,) a cheap central prediction on the target's scale, for asking what the model responds to."""
    posterior = fitted.posterior(fitted.estimate.mode)[0]
    return fitted.measured(posterior.regress(fitted.design.new_rows(samples), posterior.y[:, None])[:, 0])
