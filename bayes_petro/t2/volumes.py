"""Fluid volumes from a T2 distribution. Porosities are v/v, and times ms."""

from dataclasses import dataclass

import numpy as np

CLAY_CUTOFF_MS = 3.0
SANDSTONE_CUTOFF_MS = 33.0
CARBONATE_CUTOFF_MS = 92.0


@dataclass(frozen=True)
class Volumes:
    """(n,) curves. `bound` is all below the free-fluid cut-off, clay-bound water included."""

    total: np.ndarray
    log_mean_ms: np.ndarray
    clay_bound: np.ndarray
    bound: np.ndarray
    free: np.ndarray


def bin_edges(times_ms: np.ndarray) -> np.ndarray:
    """(b + 1,) edges in log10 ms, halfway between the bins' times."""
    x = np.log10(times_ms)
    return np.concatenate([[1.5 * x[0] - 0.5 * x[1]], (x[1:] + x[:-1]) / 2, [1.5 * x[-1] - 0.5 * x[-2]]])


def share_below(times_ms: np.ndarray, cutoff_ms: float) -> np.ndarray:
    """(b,) the part of each bin below a cut-off. The bin that straddles it is split in log T2."""
    edges = bin_edges(times_ms)
    return np.clip((np.log10(cutoff_ms) - edges[:-1]) / np.diff(edges), 0, 1)


def volumes(
    amplitudes: np.ndarray,
    times_ms: np.ndarray,
    clay_cutoff_ms: float = CLAY_CUTOFF_MS,
    cutoff_ms: float = SANDSTONE_CUTOFF_MS,
) -> Volumes:
    """Sum (n, b) amplitudes. A null bin makes its depth null, and an empty depth has no log mean."""
    total = amplitudes.sum(axis=1)
    bound_share = share_below(times_ms, cutoff_ms)
    return Volumes(
        total=total,
        log_mean_ms=10 ** (amplitudes @ np.log10(times_ms) / np.where(total > 0, total, np.nan)),
        clay_bound=amplitudes @ share_below(times_ms, clay_cutoff_ms),
        bound=amplitudes @ bound_share,
        free=amplitudes @ (1 - bound_share),
    )
