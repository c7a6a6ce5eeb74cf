"""A depth's context: how each log there departs from its own averages over the beds around it."""

from collections.abc import Sequence

import numpy as np

CONTEXT_WIDTHS = (0.3, 1.5, 8.0)  # m, standard deviations of Gaussian smoothings
_NODES_IN_A_WIDTH, _REACH = 4, 4
_WINDOW = np.exp(-0.5 * np.linspace(-_REACH, _REACH, 2 * _REACH * _NODES_IN_A_WIDTH + 1) ** 2)


def with_log_resistivity(logs: np.ndarray, units: Sequence[str]) -> np.ndarray:
    """A copy of logs (n, d) with resistivities as log10."""
    logs, resistivities = np.array(logs, dtype=float), [unit == "ohm.m" for unit in units]
    with np.errstate(divide="ignore", invalid="ignore"):
        logs[:, resistivities] = np.log10(logs[:, resistivities])
    return logs


def smoothed_logs(
    depth: np.ndarray, logs: np.ndarray, at: np.ndarray, widths: Sequence[float] = CONTEXT_WIDTHS
) -> np.ndarray:
    """(m, widths, d) Gaussian means of one well's logs (n, d) around the depths `at` (m,).

    Depths are in m, in any order and at any spacing. Nulls have no part in a mean, and a mean of none is NaN.
    Readings at one depth count as one.
    """
    means = np.full((len(at), len(widths), logs.shape[1]), np.nan)
    rows, wanted = np.flatnonzero(np.isfinite(depth)), np.isfinite(at)
    if not len(rows) or not wanted.any():
        return means
    distinct, index = np.unique(np.r_[depth[rows], at[wanted]], return_inverse=True)
    present = np.isfinite(logs[rows].T)
    own = index[: len(rows)]
    shares = [each / np.maximum(np.bincount(own, each), 1)[own] for each in present]
    readings = np.where(present, logs[rows].T, 0.0) * shares
    for band, width in enumerate(widths):
        # Gaps that no window spans are closed up, so that the grid is never much longer than the data.
        steps = np.minimum(np.diff(distinct, prepend=distinct[0]) / width, _REACH + 1)
        places = np.cumsum(steps * _NODES_IN_A_WIDTH)[index]
        known, asked = (_Places(part) for part in np.split(places, [len(rows)]))
        size = int(places.max()) + 2
        for log, (values, counts) in enumerate(zip(readings, shares, strict=True)):
            total, weight = (asked.read(_blurred(known.spread(each, size))) for each in (values, counts))
            means[wanted, band, log] = total / np.where(weight > 1e-6, weight, np.nan)
    # Rounded, so that the order of the rows and the unit of depth leave no trace to change a seed's draws.
    return means.astype(np.float32).astype(float)


class _Places:
    """Points on a grid of unit step, each shared between the nodes on either side of it."""

    def __init__(self, places: np.ndarray) -> None:
        self.node = places.astype(int)
        self.beyond = places - self.node

    def spread(self, values: np.ndarray, size: int) -> np.ndarray:
        upper = values * self.beyond
        return np.bincount(self.node, values - upper, size) + np.bincount(self.node + 1, upper, size)

    def read(self, grid: np.ndarray) -> np.ndarray:
        return grid[self.node] + self.beyond * np.diff(grid)[self.node]


def _blurred(grid: np.ndarray) -> np.ndarray:
    return np.convolve(grid, _WINDOW)[len(_WINDOW) // 2 :][: len(grid)]
