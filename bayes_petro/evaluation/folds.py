"""What is held out together. Neighbouring plugs correlate, so it is always a well or a stretch of depth."""

from typing import NamedTuple

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.wells.blocks import BLOCKS, depth_blocks, depth_intervals, well_names
from bayes_petro.wells.plugs import Samples

GAP = 2.0  # m, between a held-out block and the training plugs
ZONE_PLUGS = 10


class Fold(NamedTuple):
    """Masks (n,) of the plugs to fit and to score. A plug in a gap is in neither."""

    name: str
    train: np.ndarray
    test: np.ndarray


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


def scoring_zones(samples: Samples) -> list[np.ndarray]:
    """Indices of the plugs of each 10 m interval that holds at least ten."""
    labels = depth_intervals(samples)
    order = np.argsort(labels, kind="stable")
    zones = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return [zone for zone in zones if len(zone) >= ZONE_PLUGS and np.isfinite(samples.depth[zone[0]])]
