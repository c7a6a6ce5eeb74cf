"""Which kernel to trust in a new well, from wells or depth blocks left out of the training data."""

from collections.abc import Sequence

import numpy as np

from bayes_petro.model.fitted import FittedGP
from bayes_petro.wells.blocks import depth_intervals

# Roughest first: it claims the least about rock between and beyond the training plugs.
_CAUTION = ("exp", "matern32", "matern52", "rq", "se")
# Not two: the best of several kernels is flattered, and a few wells show little of how wells differ.
CLEAR_ERRORS = 3
_CLEAR_DIFFERENCE = 4.0  # log density; below it, standard errors are not to be trusted


def too_close_to_call(difference: np.ndarray | float, error: np.ndarray | float) -> np.ndarray:
    """Whether a difference in summed log density is within three standard errors, or simply small."""
    return np.abs(difference) < np.maximum(CLEAR_ERRORS * error, _CLEAR_DIFFERENCE)


def block_error(pointwise: np.ndarray, blocks: np.ndarray) -> float:
    """The standard error of the sum of `pointwise` (n,), with its `blocks` (n,) taken as independent."""
    sums = np.bincount(blocks, pointwise - pointwise.mean())
    return float(np.sqrt((sums**2).sum() * len(sums) / max(len(sums) - 1, 1)))


def choose_kernel(fits: Sequence[FittedGP]) -> FittedGP:
    """The roughest kernel that is not clearly worse than the best. All fits are to the same plugs.

    It is made at the mode, so it passes over a mode that was not found, but not over a short NUTS run.
    """
    converged = [fitted for fitted in fits if fitted.converged or fitted.method == "nuts"]
    fits = sorted(converged or fits, key=lambda fitted: _CAUTION.index(fitted.design.spec.kernel))
    kept = ~fits[0].set_aside
    blocks = depth_intervals(fits[0].design.plugs.take(kept))
    densities = np.array([fitted.log_likelihood(by_group=True)[0, 0, kept] for fitted in fits])
    gaps = densities - densities[densities.sum(axis=1).argmax()]
    return next(
        fitted
        for fitted, gap in zip(fits, gaps, strict=True)
        if too_close_to_call(gap.sum(), block_error(gap, blocks))
    )
