"""Predict from many hyperparameter draws at the cost of a few.

The draws' predictions differ in few ways. So a few draws are predicted exactly at every row, and the others
are linear blends of those. Which draws, and which blends, is learnt at probes where all are predicted.
"""

from typing import NamedTuple

import numpy as np

from bayes_petro.gp.covariance import Rows
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.hyperparameters import Points

PREDICTION_DRAWS = 64
_PROBED_PLUGS = 96
# Root-mean-square errors allowed in one draw at the probes. They mostly cancel in the mixture.
_MEAN_TOLERANCE = 0.02  # of the predictive standard deviation
_VARIANCE_TOLERANCE = 0.02  # of the predictive variance


class Skeleton(NamedTuple):
    """The values of k draws are `coefficients` (k, q) times those of the q draws `exact`."""

    exact: list[int]
    coefficients: np.ndarray


class Blend(NamedTuple):
    """The k draws (k, size) that predict, their weights (k,), and how to get their means and variances.

    The draws whose variance is exact are among those whose mean is.
    """

    thetas: np.ndarray
    weights: np.ndarray
    mean: Skeleton
    variance: Skeleton


def thinned(draws: np.ndarray, count: int) -> np.ndarray:
    """At most `count` rows, evenly spaced."""
    count = min(count, len(draws))
    return draws[((np.arange(count) + 0.5) * len(draws) / count).astype(int)]


def blend_of(fitted: FittedGP, draws: int | None = None) -> Blend:
    """Given a number of `draws`, that many are used, each exactly. It depends on the fit alone."""
    thetas = thinned(fitted.draws, draws or PREDICTION_DRAWS)
    weights = _balanced(thetas, fitted.draws.mean(axis=0))
    if draws or len(thetas) == 1:
        every = Skeleton(list(range(len(thetas))), np.eye(len(thetas)))
        return Blend(thetas, weights, every, every)
    probes, beds = fitted.find_beds(_probes(fitted))
    mean, variance, own = np.empty((3, len(thetas), len(probes)))
    for index, theta in enumerate(thetas):
        rows = fitted.rows_at(theta, probes, beds)
        mean[index], latent = fitted.posterior(theta).predict(rows)
        variance[index], own[index] = latent + rows.noise, own_variance(rows)
    # The rock's own variance is known for every draw, so only the rest is blended.
    excess = np.log(variance / own)
    most_usual = int(np.linalg.norm(excess - weights @ excess, axis=1).argmin())
    of_variance = _skeleton(excess, _VARIANCE_TOLERANCE, [most_usual])
    # A draw's exact variance brings its exact mean with it.
    of_mean = _skeleton(mean / np.sqrt(weights @ variance), _MEAN_TOLERANCE, of_variance.exact)
    return Blend(thetas, weights, of_mean, of_variance)


def own_variance(rows: Rows) -> np.ndarray:
    """(n,) of the noise and the residuals along depth."""
    return rows.noise + (rows.chain_sd**2).sum(axis=1)


def _balanced(thetas: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Nearly equal weights under which the thinned draws have the mean of all the draws."""
    weights, spread = np.full(len(thetas), 1 / len(thetas)), thetas - thetas.mean(axis=0)
    if len(thetas) >= 3 * thetas.shape[1]:
        weights += np.linalg.lstsq(spread.T, centre - thetas.mean(axis=0), rcond=1e-6)[0]
    weights = np.maximum(weights, 0.0)
    return weights / weights.sum()


def _probes(fitted: FittedGP) -> Points:
    """Training plugs as cored; then unseen logs, out to and past the training range, as cored and as new."""
    design, rng = fitted.design, np.random.default_rng(0)
    picked = np.resize(thinned(np.arange(len(design.y)), _PROBED_PLUGS), _PROBED_PLUGS)
    features, cored = (
        design.scaling.features(design.spec, design.plugs.take(picked)),
        design.rows.take(picked),
    )
    depth, probes = np.nan_to_num(design.plugs.depth[picked]), cored
    for groups in (cored.group, cored.group + len(design.wells)):
        x = features.x + rng.normal(size=features.x.shape) * rng.uniform(0, 1.2, (len(cored), 1))
        # Every fourth probe is in a zone, or under a label, that no plug has.
        category = {
            label: np.where(np.arange(len(cored)) % 4, codes, len(design.scaling.categories[label]))
            for label, codes in features.category.items()
        }
        position = depth + 5 * rng.standard_cauchy(len(cored))
        probes = probes.join(design.hyper.points(features._replace(x=x, category=category), groups, position))
    return probes


def _skeleton(values: np.ndarray, tolerance: float, start: list[int]) -> Skeleton:
    """To the rows `start` of `values` (k, probes), add the worst blended until the blends are near."""
    exact = list(start)
    while True:
        # Coefficients that sum to one keep what the draws share, wherever they are used.
        change = values - values[exact[0]]
        others = np.linalg.lstsq(change[exact[1:]].T, change.T)[0].T
        errors = np.sqrt(np.mean((change - others @ change[exact[1:]]) ** 2, axis=1))
        if np.sqrt(np.mean(errors**2)) <= tolerance or len(exact) == len(values):
            return Skeleton(exact, np.column_stack([1 - others.sum(axis=1), others]))
        exact.append(int(errors.argmax()))
