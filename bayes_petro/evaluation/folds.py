"""What is held out together. Neighbouring plugs correlate, so it is always a well or a stretch of depth."""

from typing import NamedTuple

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.wells.plugs import Samples

BLOCKS = 5
GAP = 2.0  # m, between a held-out block and the training plugs
ZONE_LENGTH = 10.0  # m
ZONE_PLUGS = 10


class Fold(NamedTuple):
    """Masks (n,) of the plugs to fit and to score. A plug in a gap is in neither."""

    name: str
    train: np.ndarray
    test: np.ndarray


def well_names(samples: Samples) -> list[str]:
    """In order of first appearance."""
    return list(dict.fromkeys(samples.well.tolist()))


def depth_blocks(samples: Samples, count: int) -> np.ndarray:
    """(n,) labels that cut each well into `count` stretches of equally many plugs; by row without depths."""
    labels = np.empty(len(samples), dtype=int)
    for number, well in enumerate(well_names(samples)):
        members = np.flatnonzero(samples.well == well)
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


def outer_folds(samples: Samples, test_wells: tuple[str, ...] = ()) -> list[Fold]:
    """The named wells together; otherwise each well in turn, or depth blocks of a single well."""
    wells = well_names(samples)
    if test_wells:
        test = np.isin(samples.well, test_wells)
        if test.all():
            raise InputError("--test names every cored well. Leave at least one to train on.")
        return [Fold(", ".join(test_wells), ~test, test)]
    if len(wells) > 1:
        return [Fold(well, samples.well != well, samples.well == well) for well in wells]
    folds, labels = [], depth_blocks(samples, BLOCKS)
    for label in np.unique(labels):
        test = labels == label
        depths = samples.depth[test]
        near = (samples.depth > depths.min() - GAP) & (samples.depth < depths.max() + GAP)
        folds.append(Fold(f"block {label + 1}", ~test & ~near, test))
    return folds


def depth_intervals(samples: Samples) -> np.ndarray:
    """(n,) labels of the 10 m intervals of each well; without depths, of runs of 30 rows."""
    wells = np.unique(samples.well, return_inverse=True)[1]
    place = np.where(np.isnan(samples.depth), np.arange(len(samples)) // 30, samples.depth // ZONE_LENGTH)
    places = np.unique(place, return_inverse=True)[1]
    return np.unique(wells * (places.max() + 1) + places, return_inverse=True)[1]


def scoring_zones(samples: Samples) -> list[np.ndarray]:
    """Indices of the plugs of each 10 m interval that holds at least ten."""
    labels = depth_intervals(samples)
    order = np.argsort(labels, kind="stable")
    zones = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return [zone for zone in zones if len(zone) >= ZONE_PLUGS and np.isfinite(samples.depth[zone[0]])]
