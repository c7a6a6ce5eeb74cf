"""Find the same plug among the plugs of two targets."""

import numpy as np

from bayes_petro.wells.plugs import Samples


def twin_rows(samples: Samples, others: Samples) -> np.ndarray:
    """(n,) each sample's index in `others`, or -1. Logs count beside depth, as a table may have no depths."""
    places = {key: index for index, key in enumerate(_keys(others))}
    return np.array([places.get(key, -1) for key in _keys(samples)], dtype=int)


def _keys(samples: Samples) -> list[tuple[str, bytes]]:
    numbers = np.column_stack([np.nan_to_num(samples.depth), samples.logs])
    return list(zip(samples.well.tolist(), map(np.ndarray.tobytes, numbers), strict=True))
