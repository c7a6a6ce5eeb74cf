"""What least squares shows of the wells' offsets and of the ceiling, for the medians of their priors.

Tempering leaves the plugs little say on either, although both decide a field's totals. Plugs are sorted by
well, and the target is standardised.
"""

import numpy as np
from scipy.special import softmax

from bayes_petro.gp.warp import Warp
from bayes_petro.model.spec import ModelSpec
from bayes_petro.model.terms import USUAL_PRIORS, ceiling_gap

_LEAST_PLUGS = 10  # for a well's bias to count
_USUAL_PLUGS = 600  # the size of core for which the ceiling's usual median holds
_MOST_PLUGS = 2000  # more would not change the warp's medians, only the time
_TIGHTEST = 0.25  # this share of the rock says nothing of the ceiling, and holds most censored plugs
_WIDTHS = np.geomspace(0.05, 2.5, 12)  # equally likely: from no bend below the ceiling to a bend throughout


def _cored_wells(starts: np.ndarray, count: int) -> list[slice]:
    """The plugs of each well that has a bias. There are none unless two wells have enough."""
    wells = [
        slice(start, stop)
        for start, stop in zip(starts, [*starts[1:], count], strict=True)
        if stop - start >= _LEAST_PLUGS
    ]
    return wells if len(wells) > 1 else []


def well_biases(basis: np.ndarray, y: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each well's median residual from a ridge regression in the others. Wells begin at the `starts`."""
    gram, moment = basis.T @ basis + np.eye(basis.shape[1]), basis.T @ y
    wells = ((basis[rows], y[rows]) for rows in _cored_wells(starts, len(y)))
    return np.array(
        [
            np.median(values - own @ np.linalg.solve(gram - own.T @ own, moment - own.T @ values))
            for own, values in wells
        ]
    )


def chance_variance(spec: ModelSpec, depth: np.ndarray, starts: np.ndarray) -> float:
    """What the residuals and the noise alone give to the variance of a well's bias, in squared scatters."""
    median = {name: prior[0] for name, prior in (USUAL_PRIORS | spec.priors).items()}
    variances = [
        median["depth_sd"] ** 2 * _mean_correlation(depth[rows] / median["depth_length"])
        + median["short_sd"] ** 2 * _mean_correlation(depth[rows] / median["short_length"])
        + median["noise_sd"] ** 2 / len(depth[rows])
        for rows in _cored_wells(starts, len(depth))
    ]
    return float(np.mean(variances)) if variances else 0.0


def _mean_correlation(position: np.ndarray) -> float:
    """The mean of exp(-distance) over all pairs of positions. Unknown ones are independent."""
    known = np.sort(position[np.isfinite(position)])
    with_earlier = np.expm1(np.logaddexp.accumulate(known) - known)
    return float((len(position) + 2 * with_earlier.sum()) / len(position) ** 2)


def warp_medians(
    spec: ModelSpec, x: np.ndarray, y: np.ndarray, trend: np.ndarray, well: np.ndarray
) -> np.ndarray:
    """(2,) `ceiling` and `ceiling_width`: the means of their logs, given a regression of the latent target.

    The regression is on the logs `x` (n, d), with a level for each `well` (n,). `trend` (n,) ranks the rock.
    """
    # The greatest of n plugs nears a ceiling as 1 / sqrt(n), where the density falls linearly to zero.
    usual, factor = USUAL_PRIORS["ceiling"]
    steps, width = (each.ravel() for each in np.meshgrid(np.linspace(-3, 3, 13), _WIDTHS))
    ceiling = usual * np.sqrt(_USUAL_PLUGS / len(y)) * factor**steps

    rows = np.flatnonzero(trend >= np.quantile(trend, _TIGHTEST))
    rows = rows[:: -(-len(rows) // _MOST_PLUGS)]
    warps = Warp((y.max() + ceiling_gap(spec, ceiling, np))[:, None], width[:, None])  # type: ignore[arg-type]
    weights = softmax(_evidence(warps, x[rows], y[rows], well[rows]) - 0.5 * steps**2)
    return np.exp(np.log([ceiling, width]) @ weights)


def _evidence(warps: Warp, x: np.ndarray, y: np.ndarray, well: np.ndarray) -> np.ndarray:
    """(k,) Box and Cox's log marginal likelihood of each of the `warps` (k, 1), up to a constant."""
    latent, log_slope = warps.latent(y)
    scaled = (latent / np.exp(log_slope.mean(axis=1, keepdims=True))).T
    starts = np.flatnonzero(np.r_[True, well[1:] != well[:-1]])
    sizes = np.diff(starts, append=len(y))
    x, scaled = (
        each - np.repeat(np.add.reduceat(each, starts) / sizes[:, None], sizes, axis=0)
        for each in (x, scaled)
    )
    squares = ((scaled - x @ (np.linalg.pinv(x) @ scaled)) ** 2).sum(axis=0)
    return -0.5 * max(len(y) - len(sizes) - x.shape[1], 0) * np.log(squares + 1e-12)
