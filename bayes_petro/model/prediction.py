"""What a plug at each depth would measure, noise included, over the whole posterior."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bayes_petro.gp.covariance import Normal, Rows
from bayes_petro.gp.mixture import mixture_moments, mixture_quantiles
from bayes_petro.model.calibration import NODE_WEIGHTS, NODES, widened
from bayes_petro.model.draw_compression import Blend, blend_of
from bayes_petro.model.fitted import FittedGP
from bayes_petro.wells.plugs import Samples

_ROWS_AT_ONCE = 50_000
_VALUES_AT_ONCE = 3_200_000


class Prediction(NamedTuple):
    """Quantiles (n, levels) on the target's scale, and the mean (n,) in v/v or mD."""

    quantiles: np.ndarray
    physical_mean: np.ndarray


class Components(NamedTuple):
    """Standardised normal components, with means and sds (n, k) and weights (k,)."""

    mean: np.ndarray
    sd: np.ndarray
    weights: np.ndarray


def widening(fitted: FittedGP, rows: Rows) -> np.ndarray:
    """(n,) factor on the standard deviation of all but the noise: 1 in a well that is tied to its core."""
    with_a_say = np.unique(fitted.design.rows.group[~fitted.set_aside])
    return np.where(np.isin(rows.group, with_a_say), 1.0, fitted.estimate.widening)


def components(fitted: FittedGP, rows: Rows, blend: Blend) -> Components:
    """One component for each of the blend's hyperparameter draws."""
    means, variances = {}, {}
    noise = np.column_stack([fitted.design.hyper.noise(theta, rows) for theta in blend.thetas])
    for index in blend.mean.exact:
        posterior = fitted.posterior(blend.thetas[index])
        if index in blend.variance.exact:
            means[index], latent = posterior.predict(rows)
            variances[index] = latent + noise[:, index]
        else:
            means[index] = posterior.regress(rows, posterior.y[:, None])[:, 0]
    mean, variance = (
        np.column_stack([found[index] for index in skeleton.exact]) @ skeleton.coefficients.T
        for found, skeleton in ((means, blend.mean), (variances, blend.variance))
    )
    wide = widened(Normal(mean, variance), noise, widening(fitted, rows)[:, None])
    return Components(mean, np.sqrt(wide.variance), blend.weights)


def _mixtures(
    fitted: FittedGP, samples: Samples, tied: bool, draws: int | Blend | None
) -> Iterator[tuple[slice, Components]]:
    blend = draws if isinstance(draws, Blend) else blend_of(fitted, draws)
    size = min(_ROWS_AT_ONCE, _VALUES_AT_ONCE // len(blend.thetas))
    for start in range(0, len(samples), size):
        chunk = slice(start, start + size)
        yield chunk, components(fitted, fitted.design.new_rows(samples.take(chunk), tied=tied), blend)


def predict(
    fitted: FittedGP,
    samples: Samples,
    levels: Sequence[float] | np.ndarray = (0.1, 0.5, 0.9),
    *,
    tied: bool = True,
    draws: int | Blend | None = None,
) -> Prediction:
    """Predict at samples of any wells, in any order, in bounded memory.

    With `tied`, a well that has a training well's name is tied to that core. Other wells are new.
    Given a number of `draws`, that many are used, each exactly. A `blend_of` this fit may be given
    instead, to make it once for many calls.
    """
    quantiles, physical_mean = np.empty((len(samples), len(levels))), np.empty(len(samples))
    for chunk, mixture in _mixtures(fitted, samples, tied, draws):
        centre, spread = mixture_moments(*mixture)
        deviations = mixture_quantiles(*mixture, np.asarray(levels, dtype=float)) - centre[:, None]
        quantiles[chunk] = fitted.measured(centre[:, None], deviations)
        # One normal with the mixture's moments stands in here, so that no single wide draw decides a mean.
        physical_mean[chunk] = sum(
            weight * fitted.design.scale.physical(fitted.measured(centre, node * spread))
            for node, weight in zip(NODES, NODE_WEIGHTS, strict=True)
        )
    return Prediction(quantiles, physical_mean)


def predict_moments(fitted: FittedGP, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """The (n,) mean and standard deviation on the target's scale, with no physical bounds applied."""
    mean, sd = np.hstack([mixture_moments(*mixture) for _, mixture in _mixtures(fitted, samples, True, None)])
    return fitted.design.target_scaler.back(mean), sd * fitted.design.target_scaler.spread


def predict_at_mode(fitted: FittedGP, samples: Samples) -> np.ndarray:
    """(n,) a cheap central prediction on the target's scale, for asking what the model responds to."""
    posterior = fitted.posterior(fitted.estimate.mode)
    return fitted.measured(posterior.regress(fitted.design.new_rows(samples), posterior.y[:, None])[:, 0])
