"""What is held out together. Neighbouring plugs correlate, so it is always whole wells or a
stretch of depth.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import NamedTuple

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.wells.blocks import BLOCKS, depth_blocks, depth_intervals, well_names
from bayes_petro.wells.plugs import Samples

GAP = 2.0  # m, between a held-out block and the training plugs
ZONE_PLUGS = 10
GROUPS = 10
EACH_WELL = "each"

type Groups = Mapping[str, tuple[str, ...]]  # the wells that are held out together, by the name of their fold


class Fold(NamedTuple):
    """Masks (n,) of the plugs to fit and to score. A plug in a gap is in neither."""

    name: str
    train: np.ndarray
    test: np.ndarray


def well_groups(targets: Iterable[Samples], count: int | str = GROUPS) -> Groups:
    """At most `count` groups that hold each well once, with about equally many plugs of each target.

    With no more wells than that, or with EACH_WELL, each well is a group under its own name.
    """
    if count != EACH_WELL and not (isinstance(count, Integral) and int(count) >= 2):
        raise InputError(f'--groups is {count}. Give a whole number of 2 or more, or "{EACH_WELL}".')
    sizes = [Counter(samples.well.tolist()) for samples in targets]
    wells = list(dict.fromkeys(well for size in sizes for well in size))
    if count == EACH_WELL or len(wells) <= int(count):
        return {well: (well,) for well in wells}
    # The target in the fewest wells is dealt first, or else they might all fall into one group.
    sizes.sort(key=len)
    plugs, group_of = np.zeros((int(count), len(sizes)), dtype=int), dict[str, int]()
    for target, size in enumerate(sizes):
        for _, well in sorted((-own, well) for well, own in size.items() if well not in group_of):
            group_of[well] = int(np.lexsort((plugs.sum(axis=1), plugs[:, target]))[0])
            plugs[group_of[well]] += [each[well] for each in sizes]
    return {
        f"group {number + 1}": tuple(well for well in wells if group_of[well] == number)
        for number in range(int(count))
    }


def outer_folds(
    samples: Samples, test_wells: tuple[str, ...] = (), groups: Groups | None = None
) -> list[Fold]:
    """The named wells together; otherwise each group or well in turn, or depth blocks of a single well."""
    wells = well_names(samples)
    if test_wells:
        test = np.isin(samples.well, test_wells)
        if test.all():
            raise InputError("--test names every cored well. Leave at least one to train on.")
        return [Fold(", ".join(test_wells), ~test, test)]
    if len(wells) > 1:
        groups = groups or well_groups([samples], EACH_WELL)
        tests = {name: np.isin(samples.well, members) for name, members in groups.items()}
        return [Fold(name, ~test, test) for name, test in tests.items() if test.any()]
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
