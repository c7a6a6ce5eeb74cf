"""Find the columns of a sheet that may be labels, such as a facies or the zone."""

from collections.abc import Iterable

import numpy as np

from bayes_petro.io.formats.sheet import Column
from bayes_petro.io.formats.typed_numbers import USUAL_NULLS, unexplained
from bayes_petro.wells.labels import ZONE_COLUMNS, is_label_name, label_key
from bayes_petro.wells.names import squeeze
from bayes_petro.wells.plugs import ZONE

_PROBED = 1000  # cells, which rule out nearly every log at no cost


def label_cells(columns: Iterable[Column]) -> dict[str, np.ndarray]:
    """The (n,) cells of each column of text, of whole numbers or with a label's name, by `label_key`."""
    found: dict[str, np.ndarray] = {}
    for column in columns:
        if column.values.ndim == 1 and (is_label_name(column.name) or is_text(column) or is_whole(column)):
            found.setdefault(label_key(column.name), _cells(column))
    zone = next((key for key in map(label_key, ZONE_COLUMNS) if key in found), None)
    return {ZONE if key == zone else key: cells for key, cells in found.items() if squeeze(key)}


def is_text(column: Column) -> bool:
    """Whether it has more words than numbers. A log with a few garbled cells does not."""
    if column.text is None:
        return False
    return bool(unexplained(column.words(), lab_codes=False).sum() > np.isfinite(column.values).sum())


def is_whole(column: Column) -> bool:
    probe = column.values[:: 1 + len(column.values) // _PROBED]
    return not any(
        (values != np.rint(values))[np.isfinite(values)].any() for values in (probe, column.values)
    )


def _cells(column: Column) -> np.ndarray:
    values = np.where(np.isin(column.values, USUAL_NULLS), np.nan, column.values)
    if column.text is None:
        return values
    # The text is kept as it is written, as "2a" and "3 m" are categories and no numbers.
    is_filled = np.isfinite(values) | unexplained(column.words(), lab_codes=False)
    return np.where(is_filled, column.text, "")
