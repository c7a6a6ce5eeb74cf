"""Samples grouped by well or by stretch of depth, since neighbouring ones correlate."""

import numpy as np

from bayes_petro.wells.plugs import Samples

BLOCKS = 5
ZONE_LENGTH = 10.0  # m


def well_names(samples: Samples) -> list[str]:
    """In order of first appearance."""
    return list(dict.fromkeys(samples.well.tolist()))


def rows_by_well(wells: np.ndarray) -> dict[str, np.ndarray]:
    """The indices in `wells` (n,) of each name, in order of first appearance. It sorts once for them all."""
    names, first, codes = np.unique(wells, return_index=True, return_inverse=True)
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return {str(names[code]): rows[code] for code in np.argsort(first)}


def depth_blocks(samples: Samples, count: int) -> np.ndarray:
    """(n,) labels that cut each well into `count` stretches of equally many plugs; by row without depths."""
    labels = np.empty(len(samples), dtype=int)
    for number, members in enumerate(rows_by_well(samples.well).values()):
        order = members[np.argsort(samples.depth[members], kind="stable")]
        labels[order] = number * count + np.arange(len(order)) * count // len(order)
    return np.unique(labels, return_inverse=True)[1]


def inner_groups(samples: Samples) -> np.ndarray:
    """(n,) labels for leaving out within training data: wells, or depth blocks if there are under three."""
    wells, codes = np.unique(samples.well, return_inverse=True)
    return codes if len(wells) >= 3 else depth_blocks(samples, -(-BLOCKS // len(wells)))


def inner_unit(samples: Samples) -> str:
    """What `inner_groups` leaves out."""
    return "well" if len(well_names(samples)) >= 3 else "depth block"


def depth_intervals(samples: Samples) -> np.ndarray:
    """(n,) labels of the 10 m intervals of each well; without depths, of runs of 30 rows."""
    wells = np.unique(samples.well, return_inverse=True)[1]
    place = np.where(np.isnan(samples.depth), np.arange(len(samples)) // 30, samples.depth // ZONE_LENGTH)
    places = np.unique(place, return_inverse=True)[1]
    return np.unique(wells * (places.max() + 1) + places, return_inverse=True)[1]
