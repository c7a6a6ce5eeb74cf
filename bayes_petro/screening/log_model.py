"""How the logs go together in the training wells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from bayes_petro.screening.mixture import Mixture
from bayes_petro.screening.rocks import PER_POROSITY, along, common_rocks, with_gas
from bayes_petro.screening.scales import POROSITY_LOGS, RESISTIVITY, TOLERANCE, by_role, roles_of, to_scale
from bayes_petro.screening.track import readings
from bayes_petro.wells.sampling import sample_at
from bayes_petro.wells.thinning import spaced
from bayes_petro.wells.well import Well

_MOST_ROWS = 2000
_MOST_PARTS, _ROWS_A_PART = 5, 60
_LEAST_PLUGS = 15  # for a well's level to count
_PRIOR_WELLS = 2  # the physical tolerance weighs as much as this many wells
_OTHER_POROSITY = 0.035  # standard deviation of the porosity of a somewhat better or tighter rock
_MIXTURES = ("cored", "logged")


@dataclass(frozen=True)
class LogModel:
    """The d logs of the training wells, on the scales of `scales.to_scale`.

    Attributes:
        cored: the logs at the plugs.
        logged: the logs along the whole wells, overburden included.
        spread: (d,) how far a log's level differs between sound wells, in the same rock.
        limits: (2, d) the 2nd and 98th percentiles at the plugs; NaN for a log that no plug has.
    """

    inputs: tuple[str, ...]
    units: tuple[str, ...]
    cored: Mixture
    logged: Mixture
    spread: np.ndarray
    limits: np.ndarray

    @classmethod
    def fit(cls, wells: Sequence[Well], inputs: Sequence[str], units: Sequence[str]) -> "LogModel":
        """From logs and the plugs' depths, never their values. If no well has core, every depth counts."""
        roles = roles_of(inputs, units)
        share = max(_MOST_ROWS // len(wells), 2 * _LEAST_PLUGS)
        logs = [readings(well, inputs) for well in wells]
        along_wells = [_thinned(each, share, roles) for each in logs]
        at_plugs = [_thinned(_at_plugs(*pair), share, roles) for pair in zip(wells, logs, strict=True)]
        at_plugs = [rows for rows in at_plugs if len(rows)] or along_wells
        plugs = np.concatenate(at_plugs)
        seen = np.isfinite(plugs).any(axis=0)
        limits = np.full((2, len(inputs)), np.nan)
        limits[:, seen] = np.nanpercentile(plugs[:, seen], [2, 98], axis=0)
        # A log of unknown physics may differ between wells by a tenth of its range.
        tolerance = by_role(
            TOLERANCE, roles, np.where(limits[1] > limits[0], (limits[1] - limits[0]) / 10, 1.0)
        )
        cored = _mixture(plugs, tolerance, _MOST_PARTS)
        logged = _mixture(np.concatenate(along_wells), tolerance, _MOST_PARTS + 1)
        spread = _spread(at_plugs, tolerance)
        # Porosity tools are calibrated. Beyond that wells differ in rock and fluid, which the mixtures hold.
        spread = np.where(np.isin(roles, POROSITY_LOGS), np.minimum(spread, 1.2 * tolerance), spread)
        return cls(tuple(inputs), tuple(units), cored, logged, spread, limits)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Plain arrays by name, for a model file."""
        arrays = {"inputs": np.array(self.inputs), "units": np.array(self.units)}
        for name in _MIXTURES:
            arrays |= {f"{name}_{part}": value for part, value in vars(getattr(self, name)).items()}
        return arrays | {"spread": self.spread, "limits": self.limits}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "LogModel":
        inputs, units = (tuple(map(str, arrays[name])) for name in ("inputs", "units"))
        cored, logged = (
            Mixture(*(arrays[f"{name}_{part.name}"] for part in fields(Mixture))) for name in _MIXTURES
        )
        return cls(inputs, units, cored, logged, arrays["spread"], arrays["limits"])

    @cached_property
    def roles(self) -> tuple[str, ...]:
        return roles_of(self.inputs, self.units)

    @cached_property
    def near(self) -> Mixture:
        """The cored rock as a sound well would log it."""
        return self.cored.widened(np.diag(self.spread**2))

    @cached_property
    def akin(self) -> Mixture:
        """The cored rock with any fluid, any SP baseline, and somewhat more or less porosity."""
        free = by_role({RESISTIVITY: 0.8, "SP": 1000.0}, self.roles)
        rock = self.near.widened(np.diag(free**2) + along(PER_POROSITY, self.roles, _OTHER_POROSITY))
        return Mixture.blend([rock, with_gas(rock, self.roles)], [0.9, 0.1])

    @cached_property
    def common(self) -> Mixture:
        """Sedimentary rocks at large."""
        centre = self.logged.weights @ self.logged.means
        variances = self.logged.covariances.diagonal(axis1=1, axis2=2) + (self.logged.means - centre) ** 2
        return common_rocks(self.roles, centre, 2 * np.sqrt(self.logged.weights @ variances + self.spread**2))

    @cached_property
    def any_rock(self) -> Mixture:
        """Whatever a sound well may pass through."""
        between_wells = np.diag((self.spread / 2) ** 2 + by_role({RESISTIVITY: 0.6}, self.roles) ** 2)
        cored, logged = self.cored.widened(between_wells), self.logged.widened(between_wells)
        return Mixture.blend([cored, with_gas(cored, self.roles), logged, self.common], [0.4, 0.1, 0.3, 0.2])


def _at_plugs(well: Well, logs: np.ndarray) -> np.ndarray:
    if well.core is None:
        return logs[:0]
    return sample_at(well.depth, logs, well.core.depth) if well.core.row is None else logs[well.core.row]


def _thinned(logs: np.ndarray, most: int, roles: Sequence[str]) -> np.ndarray:
    """Evenly spaced rows among those with at least half of the logs that the fullest row has."""
    counts = np.isfinite(logs).sum(axis=1)
    rows = np.flatnonzero(2 * counts > counts.max(initial=0))
    return to_scale(logs[rows[spaced(len(rows), most)]], roles)


def _mixture(rows: np.ndarray, tolerance: np.ndarray, most_parts: int) -> Mixture:
    """A log with no reading gets so wide a scatter that it rules nothing out."""
    rows = rows[spaced(len(rows), _MOST_ROWS)] if len(rows) else np.full((1, len(tolerance)), np.nan)
    unseen = np.isnan(rows).all(axis=0)
    rows[:, unseen] = 0.0
    # Spikes and tool limits would stretch a part over rock that is not there.
    rows = np.clip(rows, *np.nanpercentile(rows, [0.5, 99.5], axis=0))
    parts = int(np.clip(len(rows) // _ROWS_A_PART, 1, most_parts))
    return Mixture.fit(rows, parts, np.where(unseen, 1e4, tolerance / 4))


def _spread(wells: Sequence[np.ndarray], tolerance: np.ndarray) -> np.ndarray:
    """(d,) the scatter between wells of each log's level given the others, drawn towards the tolerance."""
    wells = [wells[index] for index in spaced(len(wells), _MOST_ROWS // (2 * _LEAST_PLUGS))]
    rows, ends = np.concatenate(wells), np.cumsum([len(well) for well in wells])
    pooled, spread = _mixture(rows, tolerance, 1), tolerance.copy()
    for column, prior in enumerate(tolerance):
        residuals = np.split(rows[:, column] - pooled.conditional(rows, column).means[:, 0], ends[:-1])
        levels = np.array(
            [np.nanmedian(each) for each in residuals if np.isfinite(each).sum() >= _LEAST_PLUGS]
        )
        if len(levels) > 1:
            # From the median difference between two wells, which one faulty well among many does not move.
            scatter = 1.05 * np.median(np.abs(levels[:, None] - levels)[np.triu_indices(len(levels), 1)])
            weight = (len(levels) - 1) / (len(levels) - 1 + _PRIOR_WELLS)
            spread[column] = max(np.sqrt(weight * scatter**2 + (1 - weight) * prior**2), 0.7 * prior)
    return spread
