"""A well's logs in order of depth, from which faulty readings are struck out one finding at a time."""

from collections.abc import Sequence

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.screening.findings import Fault, Kind
from bayes_petro.screening.scales import roles_of, to_scale
from bayes_petro.wells.default_inputs import holding
from bayes_petro.wells.names import squeeze
from bayes_petro.wells.sampling import LONGEST_STEP, depth_step
from bayes_petro.wells.well import Overrule, Well

_ROW_SPACING = 0.5  # m that a row stands for in a table without depths


def readings(well: Well, inputs: Sequence[str]) -> np.ndarray:
    """(n, d) with a column of NaN for each log that the well lacks."""
    return holding(well, inputs).log_matrix(inputs).astype(float)


class Track:
    """The n rows of a well, sorted by depth.

    Attributes:
        order: (n,) each row's place in the well.
        depth: (n,) m; evenly spaced stand-ins unless `has_depths`.
        is_log: whether neighbouring rows are close enough to be read as a curve.
        logs, scaled: (n, d) readings, and the same on their scales; NaN once struck out.
        trusted: (n, d) where the user says that a log is sound; everywhere else too, if `trusting`.
    """

    def __init__(
        self,
        well: Well,
        inputs: Sequence[str],
        units: Sequence[str],
        overrule: Sequence[Overrule] = (),
        *,
        trusting: bool = False,
    ) -> None:
        self.well, self.inputs, self.units, self.roles = well, inputs, units, roles_of(inputs, units)
        count = len(well.depth)
        self.has_depths = bool(np.isfinite(well.depth).all())
        depth = well.depth if self.has_depths else _ROW_SPACING * np.arange(count)
        self.order = np.argsort(depth, kind="stable")
        self.depth = depth[self.order]
        self.step = depth_step(self.depth) or _ROW_SPACING
        self.is_log = self.has_depths and count > 2 and self.step <= LONGEST_STEP
        self.logs = np.asfortranarray(readings(well, inputs)[self.order])
        self.scaled = to_scale(self.logs, self.roles)
        self.logs[np.isnan(self.scaled)] = np.nan
        self.faulty, self.trusted = np.zeros_like(self.logs, bool), np.full_like(self.logs, trusting, bool)
        self.faults: list[Fault] = []
        self._obey(overrule)

    def log(self, name: str) -> np.ndarray:
        """(n,) a standard log, whether or not it is an input; NaN where missing or struck out."""
        if name in self.inputs and self.roles[self.inputs.index(name)] == name:
            return self.logs[:, self.inputs.index(name)]
        if name in self.roles:
            return self.logs[:, self.roles.index(name)]
        curve = self.well.curves.get(name)
        if curve is None or curve.values.ndim != 1:
            return np.full(len(self.depth), np.nan)
        return curve.values[self.order]

    def columns(self, roles: Sequence[str]) -> list[int]:
        return [column for column, role in enumerate(self.roles) if role in roles]

    def amount(self, value: float, column: int) -> str:
        """A reading with its unit."""
        return f"{float(f'{value:.3g}'):g} {self.units[column]}".strip()

    def runs(self, mask: np.ndarray, shortest: float = 0.0, bridge: float = 0.0) -> list[slice]:
        """Stretches of true rows at least `shortest` m thick, joined across breaks of up to `bridge` m."""
        rows = np.flatnonzero(mask)
        if not len(rows):
            return []
        apart = np.diff(self.depth[rows])
        breaks = np.flatnonzero((apart > bridge + LONGEST_STEP) | (np.diff(rows) > 1) & (apart > bridge))
        first, last = rows[np.r_[0, breaks + 1]], rows[np.r_[breaks, -1]]
        thick = self.depth[last] - self.depth[first] + self.step >= shortest
        return [slice(start, end + 1) for start, end in zip(first[thick], last[thick], strict=True)]

    def strike(self, column: int, rows: slice, kind: Kind, evidence: str) -> None:
        """Take a log's readings out, except where it is trusted, and put that on record."""
        trusted = self.trusted[rows, column]
        struck = np.flatnonzero(np.isfinite(self.logs[rows, column]) & ~trusted)
        if not len(struck):
            return
        parts = np.split(rows.start + struck, np.flatnonzero(np.diff(np.cumsum(trusted)[struck])) + 1)
        for part in parts:
            self.logs[part, column] = self.scaled[part, column] = np.nan
            self.faulty[part, column] = True
            top, base = self.depth[part[[0, -1]]] if self.has_depths else (np.nan, np.nan)
            self.faults.append(Fault(self.inputs[column], kind, float(top), float(base), evidence))

    def in_well_order(self, values: np.ndarray) -> np.ndarray:
        result = np.empty(values.shape, values.dtype)
        result[self.order] = values
        return result

    def _obey(self, overrule: Sequence[Overrule]) -> None:
        stated = np.zeros_like(self.trusted)
        for word in overrule:
            key = self.well.find_curve(word.log)
            named = [
                squeeze(name) == squeeze(word.log) or (key is not None and self.well.find_curve(name) == key)
                for name in self.inputs
            ]
            if not any(named):
                self.well.curve(word.log)  # refuses a name that means nothing in this well
            if not self.has_depths and np.isfinite([word.top, word.base]).any():
                raise InputError(
                    f"Well {self.well.name} has no depths, so {word.log} can be called sound or faulty only "
                    "as a whole. Remove the depths from that statement."
                )
            cells = np.ix_((self.depth >= word.top) & (self.depth <= word.base), named)
            self.trusted[cells], stated[cells] = word.sound, not word.sound
        for column in np.flatnonzero(stated.any(axis=0)):
            for start, stop in np.flatnonzero(np.diff(np.r_[0, stated[:, column], 0])).reshape(-1, 2):
                self.strike(int(column), slice(start, stop), "stated", "The study says that it is faulty.")


def best_runs(gains: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each column of (n, G) gains, the greatest sum over consecutive rows, with its start and stop."""
    totals = np.cumsum(np.r_[np.zeros((1, gains.shape[1])), gains], axis=0)
    rises = totals - np.minimum.accumulate(totals, axis=0)
    stop = rises.argmax(axis=0)
    start = np.where(np.arange(len(totals))[:, None] <= stop, totals, np.inf).argmin(axis=0)
    return rises.max(axis=0), start, stop
