"""Find the same plug among the plugs of two targets."""

import numpy as np

from bayes_petro.wells.plugs import Plugs


def twin_rows(plugs: Plugs, others: Plugs) -> np.ndarray:
    """(n,) each plug's index in `others`, or -1."""
    by_row = plugs.core_row is not None and others.core_row is not None
    places = {key: index for index, key in enumerate(_keys(others, by_row))}
    return np.array([places.get(key, -1) for key in _keys(plugs, by_row)], dtype=int)


def _keys(plugs: Plugs, by_row: bool) -> list[tuple[str, bytes]]:
    """Without its row in the core, a plug is known by its logs beside its depth, as it may have no depth."""
    numbers = np.column_stack([plugs.core_row] if by_row else [np.nan_to_num(plugs.depth), plugs.logs])  # type: ignore[list-item]
    return list(zip(plugs.well.tolist(), map(np.ndarray.tobytes, numbers), strict=True))
