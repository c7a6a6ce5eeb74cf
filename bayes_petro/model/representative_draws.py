"""A few draws of the hyperparameters that stand for all, since each one costs a whole prediction."""

import numpy as np

PREDICTION_DRAWS = 16


def thinned(draws: np.ndarray, count: int) -> np.ndarray:
    """At most `count` rows, evenly spaced."""
    count = min(count, len(draws))
    return draws[((np.arange(count) + 0.5) * len(draws) / count).astype(int)]


def representative_draws(draws: np.ndarray, count: int = PREDICTION_DRAWS) -> np.ndarray:
    """(count, size) with the mean and sd of all `draws` (total, size); or all, if they are no more.

    Each draw is picked to bring the mean so far nearest to that of all, so that the last shift is small.
    """
    if count >= len(draws):
        return draws
    scores, picked = _standardised(draws), list[int]()
    squares = (scores**2).sum(axis=1)
    for _ in range(count):
        distance = squares + 2 * scores @ scores[picked].sum(axis=0)
        distance[picked] = np.inf
        picked.append(int(distance.argmin()))
    return draws.mean(axis=0) + draws.std(axis=0) * _standardised(draws[picked])


def _standardised(draws: np.ndarray) -> np.ndarray:
    return (draws - draws.mean(axis=0)) / np.maximum(draws.std(axis=0), 1e-9)
