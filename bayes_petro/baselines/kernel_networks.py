"""The general regression network and the radial basis function network."""

import heapq
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from bayes_petro.baselines.tuning import Setting, TunedRegressor

PATTERNS = 4000
CENTRES = 50
_CLUSTERED_ROWS = 20_000
_CHUNK_CELLS = 100_000  # distances held at once; they fit the processor's cache
_LEAST_EXPONENT = -60.0  # such weights add nothing, and underflowing ones are slow to compute
_THREADS = ThreadpoolController()


class GRNN(TunedRegressor):
    """Nadaraya-Watson regression with weights exp(-r^2 / (2 spread^2)); the spread is searched.

    Above PATTERNS training rows, close rows are merged into that many weighted patterns.
    """

    def _candidates(self, best: Setting | None) -> Sequence[Setting]:
        if best is None:
            return [{"spread": 0.05 * 2**step} for step in range(7)]
        return [{"spread": best["spread"] * 2**step} for step in (-0.5, -0.25, 0.25, 0.5)]

    def _train(self, X: np.ndarray, y: np.ndarray, setting: Setting, final: bool) -> Any:
        return _KernelMean(*_patterns(X, y), setting["spread"])

    def _try(self, X: np.ndarray, y: np.ndarray, new: np.ndarray, settings: Sequence[Setting]) -> np.ndarray:
        return _kernel_means(*_patterns(X, y), new, [setting["spread"] for setting in settings])


class RBFNN(TunedRegressor):
    """Ridge regression on Gaussian units at k-means centres; their number, width and ridge are searched."""

    def _candidates(self, best: Setting | None) -> Sequence[Setting]:
        return [
            {"centres": centres, "width": width, "ridge": ridge}
            for centres in (15, CENTRES)
            for width in (0.5, 1.0, 1.5, 2.5, 4.0, 8.0)
            for ridge in (1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0, 100.0)
        ]

    def _train(self, X: np.ndarray, y: np.ndarray, setting: Setting, final: bool) -> Any:
        centres = self._centres(X, setting["centres"])
        return _fit_units(X, y, centres, setting["width"], setting["ridge"])

    def _try(self, X: np.ndarray, y: np.ndarray, new: np.ndarray, settings: Sequence[Setting]) -> np.ndarray:
        centres = {count: self._centres(X, count) for count in {each["centres"] for each in settings}}
        layers = [(each["centres"], each["width"]) for each in settings]
        predicted = np.empty((len(new), len(settings)))
        for count, width in set(layers):
            columns = [index for index, layer in enumerate(layers) if layer == (count, width)]
            ridges = np.array([settings[index]["ridge"] for index in columns])
            predicted[:, columns] = _fit_units(X, y, centres[count], width, ridges).predict(new)
        return predicted

    def _centres(self, X: np.ndarray, count: int) -> np.ndarray:
        rows = X[:: -(-len(X) // _CLUSTERED_ROWS)]
        with warnings.catch_warnings(), _THREADS.limit(limits=1):
            warnings.simplefilter("ignore", ConvergenceWarning)  # duplicate rows give fewer distinct centres
            return (
                KMeans(min(count, len(rows)), max_iter=30, random_state=self.seed_).fit(rows).cluster_centers_
            )


@dataclass(frozen=True)
class _KernelMean:
    points: np.ndarray
    totals: np.ndarray
    spread: float

    def predict(self, X: np.ndarray) -> np.ndarray:
        return _kernel_means(self.points, self.totals, X, [self.spread])[:, 0]


@dataclass(frozen=True)
class _Units:
    centres: np.ndarray
    width: float
    weights: np.ndarray
    intercept: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray:
        parts = [_gaussian(squared, self.width) @ self.weights for squared in _distances(X, self.centres)]
        return np.concatenate(parts) + self.intercept


def _fit_units(X: np.ndarray, y: np.ndarray, centres: np.ndarray, width: float, ridge: np.ndarray) -> _Units:
    """Ridge regression with a free intercept. An array of ridges gives a column of weights for each."""
    units = _gaussian(cdist(X, centres, "sqeuclidean"), width)
    mean = units.mean(axis=0)
    units -= mean
    values, vectors = np.linalg.eigh(units.T @ units)
    weights = vectors @ (vectors.T @ (units.T @ y) / np.add.outer(ridge, values)).T
    return _Units(centres, width, weights, y.mean() - mean @ weights)


def _kernel_means(points: np.ndarray, totals: np.ndarray, X: np.ndarray, spreads: list[float]) -> np.ndarray:
    """(len(X), len(spreads)) weighted means; `totals` holds each point's sum of y and count of rows."""
    parts = []
    for squared in _distances(X, points):
        squared -= squared.min(axis=1, keepdims=True)  # far from the data, the nearest point decides
        sums = np.stack([_gaussian(squared, spread) @ totals for spread in spreads], axis=1)
        parts.append(sums[..., 0] / sums[..., 1])
    return np.concatenate(parts)


def _gaussian(squared: np.ndarray, width: float) -> np.ndarray:
    exponent = squared * (-0.5 / width**2)
    return np.exp(np.maximum(exponent, _LEAST_EXPONENT, out=exponent), out=exponent)


def _distances(X: np.ndarray, points: np.ndarray) -> Iterator[np.ndarray]:
    step = max(1, _CHUNK_CELLS // len(points))
    for start in range(0, len(X), step):
        yield cdist(X[start : start + step], points, "sqeuclidean")


def _patterns(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At most PATTERNS points, and for each the sum of y and the count of the rows that it stands for."""
    if len(X) <= PATTERNS:
        return X, np.column_stack([y, np.ones(len(y))])

    def cell(rows: np.ndarray) -> tuple[float, int, int, np.ndarray]:
        scatter = X[rows].var(axis=0) * len(rows)
        return -scatter.sum(), rows[0], scatter.argmax(), rows

    # Halving the most scattered cell each time keeps rare rocks apart, as equal counts would not.
    cells = [cell(np.arange(len(X)))]
    while len(cells) < PATTERNS:
        *_, axis, rows = cells[0]
        values = X[rows, axis]
        low = values <= values.mean()
        if low.all() or not low.any():
            break
        heapq.heapreplace(cells, cell(rows[low]))
        heapq.heappush(cells, cell(rows[~low]))
    members = [rows for *_, rows in cells]
    return (
        np.array([X[rows].mean(axis=0) for rows in members]),
        np.array([(y[rows].sum(), len(rows)) for rows in members]),
    )
