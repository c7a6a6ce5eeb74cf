"""Core plugs with the logs at their depths: what every model is fitted to."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Self

import numpy as np

from bayes_petro.targets import Target

ZONE = "zone"


@dataclass(frozen=True)
class Samples:
    """Log readings at n depths, in any order.

    Attributes:
        well: (n,) well names, a NumPy string array.
        depth: (n,) log depth in m; all NaN in a well whose table has no depths.
        logs: (n, d) readings in standard units, not transformed; NaN where a log is missing or faulty.
        inputs: the d curve names.
        units: the d units; "" where unknown. Resistivities have "ohm.m".
        smoothed: (n, widths, d) the well's whole logs smoothed around each depth, resistivity as log10.
            Without it, a model smooths the samples' own rows.
        labels: (n,) categories by the label's name, ZONE among them; "" where a sample has none.
        place: (n,) from 0 at the zone's top to 1 at its base; NaN outside every zone.
    """

    well: np.ndarray
    depth: np.ndarray
    logs: np.ndarray
    inputs: tuple[str, ...]
    units: tuple[str, ...]
    _: KW_ONLY
    smoothed: np.ndarray | None = None
    labels: dict[str, np.ndarray] = field(default_factory=dict)
    place: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.depth)

    @property
    def zone(self) -> np.ndarray:
        """(n,) each sample's zone; "" where it has none."""
        return self.labels.get(ZONE, np.full(len(self), ""))

    def take(self, rows: np.ndarray | slice) -> Self:
        """The rows picked by a mask, an index array or a slice."""
        arrays = {name: value[rows] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        labels = {name: values[rows] for name, values in self.labels.items()}
        return replace(self, **arrays, labels=labels)  # type: ignore[arg-type]

    def without_logs(self, names: Collection[str]) -> Self:
        kept = [column for column, name in enumerate(self.inputs) if name not in names]
        return replace(
            self,
            logs=self.logs[:, kept],
            inputs=tuple(self.inputs[column] for column in kept),
            units=tuple(self.units[column] for column in kept),
            smoothed=None if self.smoothed is None else self.smoothed[:, :, kept],
        )


@dataclass(frozen=True)
class Plugs(Samples):
    """Samples with one measured target.

    Attributes:
        value: (n,) in the target's unit; above zero if it is logarithmic.
        censored: (n,) True where `value` is a detection limit and the truth lies below it.
        core_depth: (n,) as the core file gives it, in that file's unit, for finding the plug there.
        core_row: (n,) its index in its well's Core.
    """

    target: Target
    value: np.ndarray
    censored: np.ndarray
    core_depth: np.ndarray | None = field(default=None, kw_only=True)
    core_row: np.ndarray | None = field(default=None, kw_only=True)
