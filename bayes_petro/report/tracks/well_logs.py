"""What the log viewer shows of one well, as plain arrays. Depths are in m, and in any order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bayes_petro.targets import Target
from bayes_petro.wells.well import Curve
from bayes_petro.wells.zone_layout import Zone


class CorePoints(NamedTuple):
    """(m,) plugs. A `censored` value is a detection limit."""

    depth: np.ndarray
    value: np.ndarray
    censored: np.ndarray


@dataclass(frozen=True)
class TargetLog:
    """One target in one well.

    Attributes:
        quantiles: (k, 3) Q10, Q50 and Q90 in the target's unit, NaN where there is no prediction.
        field_values: the plugs of all wells, which give every well the same scale.
        depth: (k,) those of `quantiles`, if they are not the logs' depths.
    """

    target: Target
    quantiles: np.ndarray
    plugs: CorePoints
    field_values: np.ndarray
    depth: np.ndarray | None = None


@dataclass(frozen=True)
class WellLogs:
    """A well with n depths.

    Attributes:
        depth_unit: that of the well's file; "" if `depth` holds row numbers, for want of depths.
        faulty: for some of the `logs`, (n,) True where a reading was left out as faulty.
        flag: (n,) the FLAG curve.
        net, pay: (n,) from 0 to 1, as `net_meaning` explains.
        uncored: the names of the `zones` that have no core in any training well.
        about: a sentence on the well, such as whether it is tied to its core.
    """

    name: str
    depth: np.ndarray
    depth_unit: str
    logs: dict[str, Curve]
    targets: Sequence[TargetLog]
    faulty: dict[str, np.ndarray] = field(default_factory=dict)
    flag: np.ndarray | None = None
    net: np.ndarray | None = None
    pay: np.ndarray | None = None
    net_meaning: str = ""
    zones: Sequence[Zone] = ()
    uncored: frozenset[str] = frozenset()
    about: str = ""


def median_net(medians: Mapping[Target, np.ndarray]) -> tuple[np.ndarray | None, str]:
    """From each target's (n,) Q50: `net` under the default cut-offs, if there are any, and `net_meaning`."""
    cutoffs = {target: target.cutoff for target in medians if target.cutoff is not None}
    if not cutoffs:
        return None, ""
    margin = np.min([medians[target] - cutoff for target, cutoff in cutoffs.items()], axis=0)
    limits = " and ".join(f"{t.cutoff:g} {t.unit} for {t.title.lower()}" for t in cutoffs)
    net = np.where(np.isnan(margin), np.nan, margin >= 0)
    return net, f"Net is where Q50 reaches the default cut-off: {limits}."
