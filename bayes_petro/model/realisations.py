"""Joint draws along wells: they keep the depth correlation, the well's offset and the tie between targets."""

from collections.abc import Iterator, Sequence

import numpy as np

from bayes_petro.gp.draws import Shocks, anchoring, draw
from bayes_petro.model.draw_compression import thinned
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.prediction import widening
from bayes_petro.targets import PERMEABILITY, POROSITY
from bayes_petro.wells.pairs import twin_rows
from bayes_petro.wells.plugs import Samples

_VALUES_AT_ONCE = 6_000_000
_NARROWEST_BATCH = 12
_HYPERPARAMETER_DRAWS = 16


def realisations(
    fits: Sequence[FittedGP],
    samples: Samples,
    count: int,
    *,
    seed: int = 0,
    coupling: float = 0.0,
    tied: bool = True,
    mirrored: bool = False,
) -> Iterator[list[np.ndarray]]:
    """Batches of joint draws that add up to `count`: for each fit, (n, batch) on its target's scale.

    They are what plugs would measure, noise included. Each batch has its own draw of the hyperparameters.
    `coupling` is the correlation between the random numbers of porosity and of permeability, which
    `residual_coupling` measures. With `mirrored`, half of the draws are the others reflected about the mean,
    which halves the cost and suits summaries.
    """
    rng = np.random.default_rng(seed)
    # Every batch builds the kernel anew, so the longest wells get more memory rather than tiny batches.
    widest = max(_VALUES_AT_ONCE // (len(samples) + len(fits[0].design.y)), _NARROWEST_BATCH)
    cycle = min(len(fits[0].draws), _HYPERPARAMETER_DRAWS)
    batches = min(count, max(-(-count // widest), cycle))
    loadings = {POROSITY: 1.0, PERMEABILITY: coupling}
    rows_of = [fitted.design.new_rows(samples, tied=tied) for fitted in fits]
    anchors_of = [
        anchoring(fitted.posterior(fitted.draws.mean(axis=0)), rows)
        for fitted, rows in zip(fits, rows_of, strict=True)
    ]
    for number, size in enumerate(np.diff(np.arange(batches + 1) * count // batches).tolist()):
        batch: list[np.ndarray] = []
        for fitted, rows, anchors in zip(fits, rows_of, anchors_of, strict=True):
            shared = np.random.default_rng([seed, number, 1]) if coupling else None
            shocks = Shocks(rng, shared, loadings.get(fitted.target, 0.0))
            thetas = thinned(fitted.draws, batches)
            theta = thetas[number % len(thetas)]
            posterior, noise = fitted.posterior(theta), fitted.design.hyper.noise(theta, rows)
            fresh = -(-size // 2) if mirrored else size
            factor = widening(fitted, rows)  # which spares the noise
            mean, values = draw(posterior, rows, noise / factor**2, fresh, shocks, anchors)
            values *= factor[:, None]
            if mirrored:
                values = np.hstack([values, -values[:, : size - fresh]])
            batch.append(fitted.measured(mean, values))
        yield batch


def seconds_to_draw(fits: Sequence[FittedGP], depths: int, count: int) -> float:
    """A rough cost of `realisations` on one core, to decide whether workers are worth starting."""
    batches = min(len(fits[0].draws), _HYPERPARAMETER_DRAWS, count)
    return len(fits) * (depths * (2e-5 + 1e-7 * count) + 0.05 * (1 + batches))


def residual_correlation(first: FittedGP, second: FittedGP) -> float:
    """The correlation of two targets' left-out residuals, over the sound plugs that have both; else 0."""
    a, b = (
        np.where(
            fitted.design.plugs.censored | fitted.set_aside | fitted.outliers,
            np.nan,
            (fitted.design.y - fitted.estimate.group_mean) / np.sqrt(fitted.estimate.group_variance),
        )
        for fitted in (first, second)
    )
    twins = twin_rows(first.design.plugs, second.design.plugs)
    paired = (twins >= 0) & np.isfinite(a + b[twins])
    return float(np.corrcoef(a[paired], b[twins[paired]])[0, 1]) if paired.sum() >= 10 else 0.0


def residual_coupling(first: FittedGP, second: FittedGP) -> float:
    """The `coupling` at which a new well's draws correlate as the left-out residuals do, or most nearly.

    Even equal random numbers give a correlation below one, because the targets share their variance out
    differently between the terms.
    """
    wanted = residual_correlation(first, second)
    if not wanted:
        return 0.0
    probes = first.design.plugs.take(slice(0, 100))
    batches = list(realisations([first, second], probes, 400, coupling=1.0, tied=False))
    a, b = (np.hstack(draws) for draws in zip(*batches, strict=True))
    a, b = (values - values.mean(axis=1, keepdims=True) for values in (a, b))
    reached = (a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum())
    return float(np.clip(wanted / max(reached, 1e-3), -1.0, 1.0))
