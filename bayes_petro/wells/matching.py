"""Shift each core run to log depth, against a raw porosity-sensitive log.

Plain correlation finds false matches, because neighbouring plugs are not independent and a short run fits
somewhere by chance. So each shift is scored by a regression of core on log whose errors are correlated
along depth, weighed by a prior that favours small shifts and against the chance of no relation at all.
"""

from collections.abc import Mapping
from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.targets import PERMEABILITY, POROSITY
from bayes_petro.wells.names import squeeze
from bayes_petro.wells.sampling import depth_step, sample_at
from bayes_petro.wells.well import Core, Note, RunShift, Well

MAX_SHIFT = 6.0  # m
# In order of preference, with the sign of each log's response to porosity.
MATCH_LOGS = {"RHOB": -1.0, "DT": 1.0, "NPHI": 1.0}
FEWEST_PLUGS = 8
CONFIDENT = 0.8
_GRID_STEP = 0.05  # m
_NEAR = 0.5  # m; shifts this close are one answer
_PRIOR_SCALE = 1.5  # m, of a Cauchy prior
_ERROR_LENGTHS = (0.3, 1.0, 3.0)  # m
_CORRELATED_SHARES = (0.0, 0.25, 0.5, 0.75, 0.95)
_MOST_POINTS = 500
_WORTH_MOVING = 3.0  # the log-likelihood that a shift must gain over none
_LOG_SAMPLE = 0.1524  # m; a shift within one sample of a log is noise
_ADJOINS = 1.5  # m
_RUN_GAP = 1.5  # m
_LONGEST_RUN = 60.0  # m; no core barrel is longer


def match_core(
    well: Well,
    notes: list[Note],
    *,
    given: float | Mapping[str, float] | None = None,
    automatic: bool = True,
    max_shift: float = MAX_SHIFT,
) -> Well:
    """The well with its core at log depth. `given` shifts (m), for the well or by run, win."""
    core = well.core
    assert core is not None
    if np.isnan(core.depth).any():
        raise InputError(
            f"well {well.name} has no depths, so its core cannot be shifted. Add a depth column."
        )
    runs = label_runs(core)
    members = {run: runs == run for run in dict.fromkeys(runs[np.argsort(core.driller_depth)])}
    stated = _given_by_run(given, list(members), well.name)
    shifts = []
    for run, rows in members.items():
        depth = core.driller_depth[rows]
        blank = RunShift(run, float(depth.min()), float(depth.max()), len(depth), 0.0, "given", "not matched")
        if run in stated:
            blank = replace(blank, shift=stated[run], reason="given by the user")
        shifts.append(_match_run(well, rows, blank, max_shift, search=automatic and run not in stated))
    shifts = _settle_slight_shifts(shifts)
    shifts = [_follow_neighbour(shift, shifts) if shift.status == "uncertain" else shift for shift in shifts]
    # The correlations are those of the shifts as finally applied.
    shifts = [_match_run(well, members[shift.run], shift, max_shift, search=False) for shift in shifts]
    depth = core.driller_depth.copy()
    for shift in shifts:
        depth[members[shift.run]] += shift.shift
        text = f"Core run {shift.run} ({shift.top:.2f} to {shift.base:.2f} m) is shifted {shift.shift:+.2f} m"
        level = "warning" if shift.status == "uncertain" else "info"
        notes.append(Note(level, well.name, f"{text}: {shift.status}, {shift.reason}."))  # type: ignore[arg-type]
    return replace(well, core=replace(core, depth=depth, run=runs, row=None, shifts=tuple(shifts)))


def label_runs(core: Core) -> np.ndarray:
    """(n,) the lab's run labels; where there are none, numbers for the stretches between depth gaps."""
    runs = core.run.copy()
    rows = np.flatnonzero(runs == "")
    if not len(rows):
        return runs
    rows = rows[np.argsort(core.driller_depth[rows], kind="stable")]
    depth = core.driller_depth[rows]
    starts = np.flatnonzero(np.diff(depth) > max(_RUN_GAP, 4 * depth_step(depth))) + 1
    pieces = [
        piece
        for stretch in np.split(rows, starts)
        for piece in np.array_split(stretch, int(np.ptp(core.driller_depth[stretch]) // _LONGEST_RUN) + 1)
    ]
    prefix = "" if len(rows) == len(runs) else "unnumbered "
    for number, piece in enumerate(pieces, 1):
        runs[piece] = f"{prefix}{number}"
    return runs


def _given_by_run(given: float | Mapping[str, float] | None, runs: list[str], well: str) -> dict[str, float]:
    if not isinstance(given, Mapping):
        return {} if given is None else dict.fromkeys(runs, given)
    known = {squeeze(run): run for run in runs}
    for run in given:
        if squeeze(run) not in known:
            raise InputError(
                f'A shift is given for core run "{run}", but the runs of well {well} are {", ".join(runs)}.'
            )
    return {known[squeeze(run)]: shift for run, shift in given.items()}


def core_signal(core: Core, rows: np.ndarray) -> tuple[str, np.ndarray]:
    """The name and values of what is matched: porosity, or log10 permeability where that is far fuller."""
    porosity, permeability = core.values[POROSITY.name][rows], core.values[PERMEABILITY.name][rows]
    if 2 * np.isfinite(porosity).sum() >= np.isfinite(permeability).sum():
        return POROSITY.name, porosity
    return f"log10 {PERMEABILITY}", np.log10(permeability)


def _match_run(well: Well, rows: np.ndarray, run: RunShift, max_shift: float, *, search: bool) -> RunShift:
    assert well.core is not None
    depth, signal = well.core.driller_depth[rows], core_signal(well.core, rows)[1]
    depth, signal = _thin(depth[np.isfinite(signal)], signal[np.isfinite(signal)])
    steps = int(max_shift / _GRID_STEP + 1e-9)
    grid = np.round(np.arange(-steps, steps + 1) * _GRID_STEP, 2)
    unmatched = replace(run, status="uncertain") if search else run
    if search and not len(depth):
        return replace(unmatched, reason=f"it has no {POROSITY} or {PERMEABILITY} to match")
    if len(depth) < FEWEST_PLUGS or np.ptp(signal) == 0:
        return replace(unmatched, reason="too few distinct plugs to match") if search else run
    found = _matching_log(well, depth, np.append(grid, run.shift))
    if found is None:
        return replace(unmatched, reason="no density, sonic or neutron log covers it") if search else run
    name, readings = found
    run = replace(run, log=name, r_before=_correlation(signal, readings[steps]))
    if not search:
        return replace(run, r_after=_correlation(signal, readings[-1]))
    # Tight streaks show best in the values, and stray plugs do least harm to the ranks.
    shares = (pd.Series(signal).rank().to_numpy() - 0.5) / len(signal)
    ranks = np.array(list(map(NormalDist().inv_cdf, shares)))  # spares `inspect` the import of SciPy
    evidence = log_evidence(depth, np.vstack([signal, ranks]), readings[:-1]).mean(axis=0)
    log_prior = -np.log1p((grid / _PRIOR_SCALE) ** 2)
    log_weight = evidence + log_prior - np.logaddexp.reduce(log_prior)
    best = int(np.argmax(log_weight))
    near = np.abs(grid - grid[best]) <= _NEAR + 1e-9
    total = np.logaddexp(np.logaddexp.reduce(log_weight), 0.0)  # no relation has even prior odds
    run = replace(
        run, probability=float(np.exp(np.logaddexp.reduce(log_weight[near]) - total)), r_after=run.r_before
    )
    if run.probability < CONFIDENT or (steps and best in (0, len(grid) - 1)):
        doubt = (
            "is at the search limit"
            if run.probability >= CONFIDENT
            else f"has a probability of only {run.probability:.2f}"
        )
        return replace(
            run, status="uncertain", reason=f"the best match with {name}, {grid[best]:+.2f} m, {doubt}"
        )
    weight = np.exp(log_weight[near] - log_weight[best])
    shift = round(float(weight @ grid[near] / weight.sum()), 2) + 0.0  # never -0.0
    is_slight = evidence[best] - evidence[steps] < _WORTH_MOVING or abs(grid[best]) <= _LOG_SAMPLE
    reason = f"the best fit to {name}, with a probability of {run.probability:.2f}"
    return replace(run, shift=shift, status="aligned" if is_slight else "matched", reason=reason)


def _settle_slight_shifts(runs: list[RunShift]) -> list[RunShift]:
    """Slight shifts are real in a well that is off depth elsewhere, and noise in one that is not."""
    is_off_depth = any(run.shift and run.status in ("matched", "given") for run in runs)
    return [
        run
        if run.status != "aligned"
        else replace(run, status="matched")
        if is_off_depth and run.shift
        else replace(run, shift=0.0, reason=f"no shift fits {run.log} clearly better")
        for run in runs
    ]


def _thin(depth: np.ndarray, signal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Plugs at one depth count once, and a densely sampled run is averaged down to a few hundred points."""
    distinct, place = np.unique(depth.round(3), return_inverse=True)
    place //= len(distinct) // _MOST_POINTS + 1
    count = np.bincount(place)
    return np.bincount(place, depth) / count, np.bincount(place, signal) / count


def _matching_log(well: Well, depth: np.ndarray, shifts: np.ndarray) -> tuple[str, np.ndarray] | None:
    """The first log that covers the run, and its signed readings (shifts, plugs)."""
    at = depth + shifts[:, None]
    around = (well.depth > at.min() - 2) & (well.depth < at.max() + 2)
    for name, sign in MATCH_LOGS.items():
        if name in well.curves and around.any():
            readings = sample_at(well.depth[around], well.curves[name].values[around], at.ravel()).reshape(
                at.shape
            )
            if np.isfinite(readings).mean(axis=1).max() >= 0.6 and np.nanstd(readings) > 1e-9:
                return name, sign * readings
    return None


def log_evidence(depth: np.ndarray, signals: np.ndarray, readings: np.ndarray) -> np.ndarray:
    """(k, shifts) log Bayes factors that each of `signals` (k, n) rises with `readings` (shifts, n).

    The errors are plug scatter plus a part with correlation exp(-distance / length), averaged over lengths
    and shares; the slope has Zellner's unit-information prior. A missing reading takes the mean, so every
    shift is judged on the same plugs.
    """
    k, n = signals.shape
    present = np.isfinite(readings)
    mean = np.where(present, readings, 0).sum(axis=1) / np.maximum(present.sum(axis=1), 1)
    series = np.vstack([np.ones(n), signals, np.where(present, readings - mean[:, None], 0)])
    related, unrelated = [], []
    for length in _ERROR_LENGTHS:
        variances, axes = np.linalg.eigh(np.exp(-np.abs(depth[:, None] - depth) / length))
        rotated = series @ axes
        for share in _CORRELATED_SHARES:
            spread = np.sqrt(share * variances + 1 - share)
            ones, white = rotated[0] / spread, rotated[1:] / spread
            white -= np.outer(white @ ones, ones) / (ones @ ones)
            y, x = white[:k], white[k:]
            total = (y * y).sum(axis=1, keepdims=True)
            r2 = np.maximum(y @ x.T, 0) ** 2 / np.maximum(total * (x * x).sum(axis=1), 1e-300)
            unrelated.append(-np.log(spread).sum() - np.log(ones @ ones) / 2 - (n - 1) / 2 * np.log(total))
            related.append(unrelated[-1] + (n - 2) / 2 * np.log1p(n) - (n - 1) / 2 * np.log1p(n * (1 - r2)))
    return np.logaddexp.reduce(related, axis=0) - np.logaddexp.reduce(unrelated, axis=0)


def _correlation(signal: np.ndarray, readings: np.ndarray) -> float:
    present = np.isfinite(readings)
    if present.sum() < 3 or np.ptp(readings[present]) == 0 or np.ptp(signal[present]) == 0:
        return np.nan
    return float(np.corrcoef(signal[present], readings[present])[0, 1])


def _follow_neighbour(run: RunShift, runs: list[RunShift]) -> RunShift:
    """An uncertain run goes with the nearest settled run that it adjoins, or else stays."""
    gaps = [
        (max(other.top - run.base, run.top - other.base), i)
        for i, other in enumerate(runs)
        if other.status != "uncertain"
    ]
    if not gaps or min(gaps)[0] > _ADJOINS:
        return replace(run, reason=f"{run.reason}; left where it was")
    neighbour = runs[min(gaps)[1]]
    reason = f"{run.reason}; moved with run {neighbour.run}, which it adjoins"
    return replace(run, shift=neighbour.shift, reason=reason)
