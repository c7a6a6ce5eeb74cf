"""Zones, labels and log context as plain columns, so that a baseline can know what the GP knows."""

import numpy as np

from bayes_petro.wells.context import with_log_resistivity
from bayes_petro.wells.plugs import ZONE, Samples


def geology_columns(samples: Samples, train: np.ndarray) -> dict[str, np.ndarray]:
    """(n, k) columns for each of "zones", "labels" and "context" that varies among the `train` rows (a mask).

    A category that those rows lack has no column, and whatever is unknown is 0.
    """
    groups: dict[str, list[np.ndarray]] = {"zones": [], "labels": [], "context": []}
    for label, names in samples.labels.items():
        known = np.setdiff1d(names[train], [""])
        groups["zones" if label == ZONE else "labels"].append(names[:, None] == known)
    if samples.place is not None:
        groups["zones"].append(np.nan_to_num(np.cos(np.pi * np.outer(samples.place, [1, 2]))))
    if samples.smoothed is not None:
        own = with_log_resistivity(samples.logs, samples.units)[:, None]
        bands = np.nan_to_num(-np.diff(samples.smoothed, axis=1, prepend=own)).reshape(len(samples), -1)
        groups["context"].append(np.clip(bands, *np.quantile(bands[train], [0.01, 0.99], axis=0)))
    stacked = {name: np.column_stack(parts).astype(float) for name, parts in groups.items() if parts}
    varying = {name: columns[:, np.ptp(columns[train], axis=0) > 1e-9] for name, columns in stacked.items()}
    return {name: columns for name, columns in varying.items() if columns.size}
