"""Joint draws along wells: they keep the depth correlation, the well's offset and the tie between targets."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from bayes_petro.gp.draws import Paths, anchoring, draw_prior
from bayes_petro.model.beds import Beds
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.likelihood import Streaks
from bayes_petro.model.representative_draws import PREDICTION_DRAWS, representative_draws
from bayes_petro.wells.pairs import twin_rows
from bayes_petro.wells.plugs import Samples

# The correlations between the targets' random numbers: a matrix, or one number for every pair.
type Coupling = list[list[float]] | float

_VALUES_AT_ONCE = 6_000_000
_NARROWEST_BATCH = 12
_FEWEST_TWINS = 10
_SET = 4  # mirrored draws: a pair that shares its response, and that pair's reflection


def realisations(
    fits: Sequence[FittedGP],
    samples: Samples,
    count: int,
    *,
    seed: int = 0,
    well: str = "",
    coupling: Coupling = 0.0,
    tied: bool = True,
    mirrored: bool = False,
) -> Iterator[list[np.ndarray]]:
    """Batches of joint draws that add up to `count`: for each fit, (n, batch) on its target's scale.

    They are what plugs would measure, noise included. Calls that differ only in `samples` and `well` draw
    one field: the same draw has the same hyperparameters and fitted response in all, while each name in
    `well` has offsets, residuals and noise of its own. `coupling_of` measures the `coupling`.

    `mirrored` draws cost less and suit summaries. Draws 0 and 1 then differ only in the rock's scatter, 2
    and 3 are their reflections about the mean, and so on. `response_share` reads such pairs.
    """
    own, in_set = _stream(seed, "well", well), _SET if mirrored else 1
    # Every batch builds the kernel anew, so the longest wells get more memory rather than tiny batches.
    widest = max(_VALUES_AT_ONCE // (len(samples) + len(fits[0].design.y)), _NARROWEST_BATCH) // in_set
    sets, loadings = -(-count // in_set), _loadings(coupling, len(fits))
    thetas_of = [representative_draws(fitted.draws) for fitted in fits]
    cycle = min(max(map(len, thetas_of)), sets)
    placed = [fitted.find_beds(fitted.design.new_rows(samples, tied=tied)) for fitted in fits]
    anchors_of = [
        anchoring(fitted.posterior(fitted.estimate.mode), points)
        for fitted, (points, _) in zip(fits, placed, strict=True)
    ]
    for number, block in enumerate(_even_parts(sets, cycle)):
        thetas = [few[number % len(few)] for few in thetas_of]
        paths = [
            Paths(fitted.posterior(theta), fitted.rows_at(theta, *where), anchors)
            for fitted, theta, where, anchors in zip(fits, thetas, placed, anchors_of, strict=True)
        ]
        common = [_stream(seed, "field", fitted.target.name, number) for fitted in fits]
        for size in _even_parts(block, -(-block // widest)):
            batch = _latent(paths, len(samples), size, common, own, loadings, mirrored)
            for index, (fitted, theta, (points, beds)) in enumerate(zip(fits, thetas, placed, strict=True)):
                batch[index] = batch[index][:, :count]
                add_streaks(batch[index], points.group, beds, fitted.streaks, own)
                batch[index] = fitted.on_scale(fitted.warp(theta).measured(batch[index]))
            count -= size * in_set
            yield batch
            del batch  # or else it is kept while the next is drawn


def response_share(values: np.ndarray) -> np.ndarray:
    """Of the variance of a figure's `mirrored` draws (..., k), the share that is not the rock's scatter.

    That is the correlation within pairs. It is NaN for a figure that does not vary. Draws may be NaN.
    """
    pairs = values[..., : values.shape[-1] // 2 * 2].reshape(*values.shape[:-1], -1, 2)
    whole = np.isfinite(pairs).all(axis=-1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.where(whole, pairs, 0.0).sum(axis=(-2, -1), keepdims=True) / (
            2 * whole.sum(axis=-2, keepdims=True)
        )
        centred = np.where(whole, pairs - mean, 0.0)
        squares = (centred**2).sum(axis=(-2, -1))
        varies = squares > 1e-20 * mean[..., 0, 0] ** 2 * values.shape[-1]  # by more than rounding
        return np.where(varies, np.maximum(2 * centred.prod(axis=-1).sum(axis=-1) / squares, 0.0), np.nan)


def _latent(
    paths: Sequence[Paths],
    rows: int,
    sets: int,
    common: Sequence[np.random.Generator],
    own: np.random.Generator,
    loadings: np.ndarray,
    mirrored: bool,
) -> list[np.ndarray]:
    """For each target, the draws (rows, k) of so many `sets`."""

    def coupled(*shape: int) -> np.ndarray:
        return np.tensordot(loadings, own.standard_normal((len(paths), *shape)), axes=1)

    in_pair = 2 if mirrored else 1
    scatters = [np.zeros((rows, sets * in_pair)) for _ in paths]
    for layer in range(max(each.layers for each in paths)):
        for each, scatter, shocks in zip(paths, scatters, coupled(rows, sets * in_pair), strict=True):
            if layer < each.layers:
                scatter += each.scatter(layer, shocks)
    # The targets may have different bases, so of the response only the wells' offsets are coupled.
    offsets, found = coupled(max(len(each.new_groups) for each in paths), sets), []
    for each, scatter, stream, offset in zip(paths, scatters, common, offsets, strict=True):
        mean, response = each.response(stream, own, offset[: len(each.new_groups)])
        scatter += np.repeat(response, in_pair, axis=1)
        if mirrored:
            # A pair of floats as one complex number is copied far faster than as an axis of two.
            pairs = scatter.view(complex)
            scatter = np.stack([pairs, -pairs], axis=2).view(float).reshape(rows, sets * _SET)
        scatter += mean
        found.append(scatter)
    return found


def _stream(*key: object) -> np.random.Generator:
    return np.random.default_rng(int.from_bytes(hashlib.sha256(ascii([*map(str, key)]).encode()).digest()))


def _even_parts(total: int, parts: int) -> list[int]:
    return np.diff(np.arange(parts + 1) * total // parts).tolist()


def _loadings(coupling: Coupling, targets: int) -> np.ndarray:
    """L (targets, targets) such that L L' is the coupling, or a correlation matrix near it if it is none."""
    values, vectors = np.linalg.eigh(np.where(np.eye(targets), 1.0, coupling))
    root = vectors * np.sqrt(np.maximum(values, 0.0)) @ vectors.T
    return root / np.linalg.norm(root, axis=1, keepdims=True)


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
    latent = draw_prior(design.spec.kernel, scales, anchors, rows, 1, rng)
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
    if (twins >= 0).sum() < _FEWEST_TWINS:  # a vertical plug is often cut beside the horizontal one
        twins = second.find_beds(second.design.new_rows(first.design.plugs))[1].plug
    paired = (twins >= 0) & np.isfinite(a + b[twins])
    return float(np.corrcoef(a[paired], b[twins[paired]])[0, 1]) if paired.sum() >= _FEWEST_TWINS else 0.0


def coupling_of(fits: Sequence[FittedGP]) -> Coupling:
    """The `coupling` at which a new well's draws correlate as the left-out residuals do, or most nearly.

    Even equal random numbers give a correlation below one, because the targets share their variance out
    differently between the terms.
    """
    wanted = np.eye(len(fits))
    for first, second in combinations(range(len(fits)), 2):
        wanted[first, second] = wanted[second, first] = residual_correlation(fits[first], fits[second])
    if np.count_nonzero(wanted) == len(fits):
        return wanted.tolist()
    probes = fits[0].design.plugs.take(slice(0, 100))
    batches = list(realisations(fits, probes, 400, coupling=1.0, tied=False))
    draws = np.array([np.hstack(of_target) for of_target in zip(*batches, strict=True)])
    # Normal scores, as in the residuals: the few streaks would otherwise decide the correlation.
    scores = ndtri((draws.argsort(axis=2).argsort(axis=2) + 0.5) / draws.shape[2])
    reached = np.corrcoef(scores.reshape(len(fits), -1))
    loadings = _loadings(np.clip(wanted / np.maximum(reached, 1e-3), -1.0, 1.0).tolist(), len(fits))
    return (loadings @ loadings.T).tolist()
