"""A curve at the wrong level or scale, or one that does not follow the other logs at all.

For each log, a range of corrections is tried at depths along the well. A correction's gain at a depth is the
log of how much likelier it makes the reading, given the other logs there.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bayes_petro.screening.findings import Kind
from bayes_petro.screening.log_model import LogModel
from bayes_petro.screening.scales import RESISTIVITY, from_scale
from bayes_petro.screening.track import Track, best_runs
from bayes_petro.wells.thinning import spaced

_SPACING, _MOST_DEPTHS = 0.5, 1000  # m between the depths tried, and their number
_SHIFTS = np.array([1.0, 2.0, 3.0, 4.0, 5.2, 6.6, 8.2, 10.0, 12.5, 16.0])  # in spreads between wells
_ANY_FACTORS = (0.5, 0.7, 1.4, 2.0)
# On the other logs' scales a factor is much like a shift. The sonic's are feet for metres.
_FACTORS = {"NPHI": _ANY_FACTORS, "": _ANY_FACTORS, "DT": (0.3048, 1 / 0.3048)}
_MOST_RUNS = 4  # tried in each log, since the likeliest may be only a formation
_TOLERATED, _FAULTY = 1.1, 2.9  # spreads
_MOST_GAIN = 4.0  # at one depth, so that no odd bed outweighs the rest
_ORDINARY = 3.5  # distance from the cored rock
_SHORTEST = 10.0  # m of rock like the core's, and
_FEWEST = 15  # depths, to judge by
# Mean gains that convict. A whole log is often miscalibrated, and so is a run between two splices, but a run
# that fades in and out may be a strange formation, and resistivity may be a strange fluid.
_WHOLE_GAIN, _STEP_GAIN, _RUN_GAIN, _FLUID_GAIN = 0.5, 0.7, 3.0, 2.0
_SPLICE_SEARCH = 5.0  # m to either side of a run's end
# A stretch that fits better as delivered acquits the whole log, however much overburden the correction would
# turn into reservoir: some 15 m of it, unless that is a trifle beside the rest.
_ACQUITS, _TRIFLE = 15.0, 0.06
_UNRELATED, _UNRELATED_GAIN = 0.5, 0.25  # correlation with what the other logs imply, and mean gain


@dataclass(frozen=True)
class _Suspect:
    """Over `rows` of the track, the log would be right as (reading - shift) / factor, on its scale."""

    score: float
    column: int
    rows: slice
    kind: Kind
    evidence: str
    shift: float = np.nan
    factor: float = 1.0


def strike_miscalibrated(track: Track, model: LogModel, rock: np.ndarray) -> np.ndarray:
    """Strike out the likeliest culprit until none is left. Returns the scaled logs (n, d), put right."""
    recalibrated = track.scaled.copy(order="K")
    for _ in range(len(track.inputs) + 2):
        usable = np.flatnonzero((np.isfinite(track.scaled).sum(axis=1) >= 2) & (rock == 0))
        stride = max(_SPACING / track.step, 1.0)
        rows = usable[spaced(len(usable), min(int(len(usable) / stride), _MOST_DEPTHS))]
        thickness = len(usable) * track.step / max(len(rows), 1)
        suspects = []
        for column in np.flatnonzero(np.isfinite(model.limits[0])):
            tried = rows[np.isfinite(track.scaled[rows, column]) & ~track.trusted[rows, column]]
            if len(tried) >= _FEWEST:
                trial = _Trial(track, model, int(column), tried, thickness)
                suspects += [*trial.whole_well(), *trial.runs(), *trial.unrelated()]
        if not suspects:
            break
        worst = max(suspects, key=lambda suspect: suspect.score)
        track.strike(worst.column, worst.rows, worst.kind, worst.evidence)
        values, struck = recalibrated[worst.rows, worst.column], ~track.trusted[worst.rows, worst.column]
        values[struck] = (values[struck] - worst.shift) / worst.factor
    return recalibrated


class _Trial:
    """G corrections of one log at m rows of a track, each of which stands for `thickness` m."""

    def __init__(
        self, track: Track, model: LogModel, column: int, rows: np.ndarray, thickness: float
    ) -> None:
        self.track, self.model, self.column, self.rows, self.thickness = track, model, column, rows, thickness
        self.logs, self.follows_fluids = track.scaled[rows], track.roles[column] == RESISTIVITY
        self.values, spread = self.logs[:, column], model.spread[column]
        self.given = model.any_rock.conditional(self.logs, column)
        self.expected, self.sd = self.given.moments()
        factors = np.array(_FACTORS.get(track.roles[column], ()))
        gross = np.median(self.values - self.expected)  # of any size, as from a wrong unit or baseline
        self.shifts = np.r_[0.0, spread * _SHIFTS, -spread * _SHIFTS, gross, 0 * factors]
        self.factors = np.r_[np.ones(len(self.shifts) - len(factors)), factors]
        self.corrected = (self.values[:, None] - self.shifts) / self.factors
        self.sizes = np.abs(self.corrected - self.values[:, None]).mean(axis=0) / spread
        # One reading in a hundred may be anything.
        self.floor = 0.01 / (30 * spread)
        self.scores = np.log(self.given.density(self.corrected) / self.factors + self.floor)
        self.gains = np.clip(self.scores - self.scores[:, :1], -_MOST_GAIN, _MOST_GAIN)

    def whole_well(self) -> list[_Suspect]:
        totals = self.gains.sum(axis=0)
        best = int(totals.argmax())
        if self.sizes[best] < _FAULTY:
            return []
        ordinary = self._ordinary(best)
        tolerated = int(np.where(self.sizes <= _TOLERATED, totals, -np.inf).argmax())
        gains = self.gains[:, best] - self.gains[:, tolerated]
        against = best_runs(-self.gains[:, [best]])[0][0]
        acquitted = against * min(self.thickness, 1.0) > _ACQUITS and against > _TRIFLE * totals[best]
        needed = _FLUID_GAIN if self.follows_fluids else _WHOLE_GAIN
        if acquitted or not self._enough(ordinary) or gains[ordinary].mean() < needed:
            return []
        return [self._suspect(best, slice(0, len(self.rows)), slice(0, len(self.track.depth)), ordinary)]

    def runs(self) -> list[_Suspect]:
        if not self.track.is_log or self.follows_fluids:
            return []
        gains, suspects = np.where(self.sizes < _FAULTY, -1.0, self.gains - _STEP_GAIN / 2), []
        for _ in range(_MOST_RUNS):
            totals, starts, stops = best_runs(gains)
            best = int(totals.argmax())
            if totals[best] < _FEWEST * _STEP_GAIN / 2:
                break
            run = slice(starts[best], stops[best])
            suspects += self._run(run, best)
            gains[run] = -_MOST_GAIN
        return suspects

    def _run(self, run: slice, best: int) -> list[_Suspect]:
        if run.stop - run.start < _FEWEST:
            return []
        ordinary = self._ordinary(best)[run]
        if not self._enough(ordinary):
            return []
        gain = self.gains[run, best][ordinary].mean()
        (top, upper), (base, lower) = self._end(run.start, best, 1), self._end(run.stop, best, -1)
        ends = {upper, lower}
        spliced = "splice" in ends and "gradual" not in ends and gain > _STEP_GAIN
        if not spliced and not (gain > _RUN_GAIN and ordinary.mean() > 0.8):
            return []
        return [self._suspect(best, run, slice(top, base), ordinary)]

    def unrelated(self) -> list[_Suspect]:
        """The log does not vary with what the others imply, though they imply it closely."""
        if self.expected.std() < np.median(self.sd) or len(self.rows) * self.thickness < 2 * _SHORTEST:
            return []
        spreads = self.values.std() * self.expected.std()
        correlation = np.cov(self.values, self.expected, ddof=0)[0, 1] / spreads if spreads else 0.0
        if correlation > _UNRELATED or self.follows_fluids:
            return []
        alone = self.model.any_rock.conditional(np.full_like(self.logs, np.nan), self.column)
        scores = np.log(alone.density(self.values[:, None])[:, 0] + self.floor)
        gains = np.clip(scores - self.scores[:, 0], -_MOST_GAIN, _MOST_GAIN)
        if gains.mean() < _UNRELATED_GAIN:
            return []
        evidence = f"Its correlation with what the other logs imply is only {correlation:.2f}."
        return [_Suspect(gains.sum(), self.column, slice(0, len(self.track.depth)), "unrelated", evidence)]

    def _ordinary(self, correction: int) -> np.ndarray:
        """(m,) where the corrected logs are those of cored rock."""
        logs = self.logs.copy()
        logs[:, self.column] = self.corrected[:, correction]
        return self.model.near.distance(logs) < _ORDINARY

    def _enough(self, ordinary: np.ndarray) -> bool:
        return ordinary.sum() >= max(_FEWEST, _SHORTEST / self.thickness)

    def _end(self, at: int, correction: int, sign: int) -> tuple[int, Literal["splice", "open", "gradual"]]:
        """The track's row at a run's top (`sign` 1) or base (-1), and how the run ends there."""
        track, count = self.track, len(self.rows)
        slack = max(round(_SPLICE_SEARCH / self.thickness), 2)
        first, last = self.rows[max(at - slack, 0)], self.rows[min(at + slack, count - 1)]
        logs = track.scaled[first : last + 1]
        values = logs[:, self.column]
        errors = values - (values - self.shifts[correction]) / self.factors[correction]
        inside = errors[1:] if sign > 0 else errors[:-1]
        row = _splice(logs, self.column, sign * inside, self.model.spread)
        if row is not None:
            return first + row, "splice"
        if (at if sign > 0 else count - at) < slack:
            return (0 if sign > 0 else len(track.depth)), "open"
        return int(self.rows[min(at, count - 1)]), "gradual"

    def _suspect(self, correction: int, run: slice, rows: slice, ordinary: np.ndarray) -> _Suspect:
        track, column, role = self.track, self.column, self.track.roles[self.column]
        read, right = (
            track.amount(from_scale(np.median(each[run][ordinary]), role), column)
            for each in (self.values, self.corrected[:, correction])
        )
        evidence = (
            f"It reads {read} where the other logs imply about {right}, which is "
            f"{self.sizes[correction]:.0f} times the usual difference between wells."
        )
        factor = self.factors[correction]
        kind: Kind = "rescaled" if factor != 1 or role in ("GR", RESISTIVITY) else "shifted"
        score = (
            (self.scores[run, correction] - self.scores[run, 0]).clip(-2 * _MOST_GAIN, 2 * _MOST_GAIN).sum()
        )
        return _Suspect(score, column, rows, kind, evidence, self.shifts[correction], factor)


def _splice(logs: np.ndarray, column: int, expected: np.ndarray, spread: np.ndarray) -> int | None:
    """The row of (m, d) logs at which one alone jumps, by about `expected` (m - 1,), if there is one.

    A bed boundary shows in other logs too, and takes several samples, since the tools average over it.
    """
    jumps = np.nan_to_num(np.diff(logs, axis=0))
    usual = np.sqrt(np.minimum(jumps**2, np.percentile(jumps**2, 95, axis=0)).mean(axis=0)) + spread / 50
    own, others = jumps[:, column], np.delete(jumps / usual, column, axis=1)
    row = int((own * np.sign(expected)).argmax())
    beside = own[max(row - 1, 0) : row + 2].sum() - own[row]
    sudden = abs(own[row]) > max(
        0.5 * abs(expected[row]), 4 * usual[column], 1.5 * beside * np.sign(own[row])
    )
    return row + 1 if sudden and np.abs(others[row]).max() < 3.5 else None
