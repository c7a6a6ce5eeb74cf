"""Joint draws along wells: they keep the depth correlation, the well's offset and the tie between targets."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import ndtri

from bayes_petro.gp.draws import Shocks, anchoring, draw, draw_prior
from bayes_petro.model.beds import Beds
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.likelihood import Streaks
from bayes_petro.model.representative_draws import PREDICTION_DRAWS, representative_draws
from bayes_petro.targets import PERMEABILITY, POROSITY
from bayes_petro.wells.pairs import twin_rows
from bayes_petro.wells.plugs import Samples

_VALUES_AT_ONCE = 6_000_000
_NARROWEST_BATCH = 12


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
    `coupling_of` measures. With `mirrored`, half of the draws are the others reflected about the mean,
    which halves the cost and suits summaries.
    """
    rng = np.random.default_rng(seed)
    # Every batch builds the kernel anew, so the longest wells get more memory rather than tiny batches.
    widest = max(_VALUES_AT_ONCE // (len(samples) + len(fits[0].design.y)), _NARROWEST_BATCH)
    cycle = min(len(fits[0].draws), PREDICTION_DRAWS)
    batches = min(count, max(-(-count // widest), cycle))
    loadings = {POROSITY: 1.0, PERMEABILITY: coupling}
    points_of, beds_of = zip(
        *(fitted.find_beds(fitted.design.new_rows(samples, tied=tied)) for fitted in fits), strict=True
    )
    anchors_of = [
        anchoring(fitted.posterior(fitted.estimate.mode), points)
        for fitted, points in zip(fits, points_of, strict=True)
    ]
    for number, size in enumerate(np.diff(np.arange(batches + 1) * count // batches).tolist()):
        batch: list[np.ndarray] = []
        for fitted, points, beds, anchors in zip(fits, points_of, beds_of, anchors_of, strict=True):
            shared = (
                np.random.default_rng([seed, number, 1]) if coupling and fitted.target in loadings else None
            )
            shocks = Shocks(rng, shared, loadings.get(fitted.target, 0.0))
            thetas = representative_draws(fitted.draws)
            theta, fresh = thetas[number % len(thetas)], -(-size // 2) if mirrored else size
            mean, latent = draw(
                fitted.posterior(theta), fitted.rows_at(theta, points, beds), fresh, shocks, anchors
            )
            if mirrored:
                latent = np.hstack([latent, -latent[:, : size - fresh]])
            latent += mean
            add_streaks(latent, points.group, beds, fitted.streaks, rng)
            batch.append(fitted.on_scale(fitted.warp(theta).measured(latent)))
        yield batch


def add_streaks(
    latent: np.ndarray, well: np.ndarray, beds: Beds, streaks: Streaks, rng: np.random.Generator
) -> None:
    """To draws (n, k), add streaks in the beds that have no plug. `well` is (n,) integers."""
    rows = np.flatnonzero(beds.plug < 0)
    if streaks.rate and len(rows):
        distinct, bed = np.unique(well[rows] + 1j * beds.number[rows], return_inverse=True)
        sizes = np.zeros((len(distinct), latent.shape[1]))
        struck = rng.choice(sizes.size, rng.binomial(sizes.size, streaks.rate), replace=False)
        sizes.flat[struck] = rng.normal(0.0, np.sqrt(streaks.variance), len(struck))
        latent[rows] += sizes[bed]


def simulate_core(
    fitted: FittedGP,
    theta: np.ndarray,
    rng: np.random.Generator,
    plugs: np.ndarray | slice = slice(None),
    anchors: np.ndarray | None = None,
) -> np.ndarray:
    """The standardised target at the training `plugs`, drawn from the model at theta before any data.

    The kernel is drawn exactly on the `anchors`, which are by default the solver's.
    """
    design, solver = fitted.design, fitted.design.solver(fitted.estimate.inducing)
    scales, rows, warp = design.hyper.at(theta, design.rows.take(plugs))
    anchors = solver.anchors(scales, rows.x, rows.x[:0]) if anchors is None else anchors
    latent = draw_prior(design.spec.kernel, scales, anchors, rows, 1, Shocks(rng))
    add_streaks(latent, rows.group, Beds(np.arange(len(rows)), np.full(len(rows), -1)), fitted.streaks, rng)
    return warp.measured(latent[:, 0])


def seconds_to_draw(fits: Sequence[FittedGP], depths: int, count: int) -> float:
    """A rough cost of `realisations` on one core, to decide whether workers are worth starting."""
    batches = min(len(fits[0].draws), PREDICTION_DRAWS, count)
    return len(fits) * (depths * (2e-5 + 1e-7 * count) + 0.05 * (1 + batches))


def residual_correlation(first: FittedGP, second: FittedGP) -> float:
    """The correlation of two targets' left-out residuals, over the sound plugs that have both; else 0."""
    a, b = (
        np.where(
            fitted.design.plugs.censored | fitted.outliers,
            np.nan,
            ndtri(fitted.left_out(by_group=True).below(fitted.design.y)[0]),
        )
        for fitted in (first, second)
    )
    twins = twin_rows(first.design.plugs, second.design.plugs)
    paired = (twins >= 0) & np.isfinite(a + b[twins])
    return float(np.corrcoef(a[paired], b[twins[paired]])[0, 1]) if paired.sum() >= 10 else 0.0


def coupling_of(fits: Sequence[FittedGP]) -> float:
    """The `coupling` at which a new well's draws correlate as the left-out residuals do, or most nearly.

    Even equal random numbers give a correlation below one, because the targets share their variance out
    differently between the terms.
    """
    tied = [fitted for target in (POROSITY, PERMEABILITY) for fitted in fits if fitted.target == target]
    if len(tied) < 2 or not (wanted := residual_correlation(*tied)):
        return 0.0
    probes = tied[0].design.plugs.take(slice(0, 100))
    batches = list(realisations(tied, probes, 400, coupling=1.0, tied=False))
    a, b = (np.hstack(draws) for draws in zip(*batches, strict=True))
    # Normal scores, as in the residuals: the few streaks would otherwise decide the correlation.
    a, b = (ndtri((values.argsort(axis=1).argsort(axis=1) + 0.5) / values.shape[1]) for values in (a, b))
    reached = (a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum())
    return float(np.clip(wanted / max(reached, 1e-3), -1.0, 1.0))
