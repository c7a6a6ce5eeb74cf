"""Read a log between its samples, never across a gap."""

import numpy as np

GAP_STEPS = 1.9  # one missing sample is already a gap
LONGEST_STEP = 1.6  # m; readings further apart are points, not a log
SAME_DEPTH = 1e-3  # m


def depth_step(depth: np.ndarray) -> float:
    """The usual distance between distinct depths; 0 if there are fewer than two."""
    steps = np.diff(np.unique(depth[np.isfinite(depth)]))
    return float(np.median(steps)) if len(steps) else 0.0


def sample_at(depth: np.ndarray, values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Interpolate `values` ((n,) or (n, d), on depths in any order) linearly at `at` ((m,), in m).

    The result is NaN outside the log, beside a null, and where rows are missing.
    """
    known = np.flatnonzero(np.isfinite(depth))
    grid, first = np.unique(depth[known], return_index=True)
    result = np.full((len(at), *values.shape[1:]), np.nan)
    if not len(grid):
        return result
    values = values[known[first]]
    lower = np.clip(np.searchsorted(grid, at + SAME_DEPTH, side="right") - 1, 0, len(grid) - 1)
    on_sample = np.abs(at - grid[lower]) <= SAME_DEPTH
    result[on_sample] = values[lower[on_sample]]
    bridged = np.append(_bridged(np.diff(grid)), False)
    between = ~on_sample & (at > grid[lower]) & bridged[lower]
    above = lower[between]
    weight = (at[between] - grid[above]) / (grid[above + 1] - grid[above])
    weight = weight.reshape(-1, *[1] * (values.ndim - 1))
    result[between] = (1 - weight) * values[above] + weight * values[above + 1]
    return result


def _bridged(steps: np.ndarray) -> np.ndarray:
    """Which steps are ordinary ones. A spliced log may change its step, so neighbours count too."""
    if not len(steps):
        return np.zeros(0, bool)
    padded = np.pad(steps, 2, constant_values=0.0)
    local = np.maximum(np.minimum(padded[:-4], padded[1:-3]), np.minimum(padded[3:-1], padded[4:]))
    return (steps <= GAP_STEPS * np.maximum(np.median(steps), local)) & (steps <= LONGEST_STEP)
