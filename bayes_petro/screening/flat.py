"""Runs where a log does not measure: one value repeated, or a straight line across a gap."""

import numpy as np

from bayes_petro.screening.scales import RESISTIVITY
from bayes_petro.screening.track import Track

_SHORTEST = 1.0  # m; a live tool's noise shows within its own resolution
_SHORTEST_LINE = 3.0  # m
_FEWEST_ROWS = 8
# A rounded or blocked log repeats itself all along. A run is a fault when it is this many times as long as
# the log's 90th percentile: for geometric lengths, one in a hundred million.
_TIMES_USUAL = 8
_FEWEST_RUNS = 6  # to tell what is usual
_LONGEST_ROUNDED = 40  # rows
_TOOL_LIMIT = 1000.0  # ohm.m; a resistivity that sticks above this is right to say "very high"


def strike_flat_runs(track: Track) -> None:
    if not track.is_log:
        return
    logs = track.logs
    present = np.isfinite(logs)
    repeats = logs[1:] == logs[:-1]
    count = present.sum(axis=1)
    # Coarse logs may each stand still for long, but not all together.
    together = (repeats.sum(axis=1) == count[1:]) & (count[1:] >= 3)
    for rows in _long_runs(track, together, count >= 3, _SHORTEST):
        for column in range(logs.shape[1]):
            evidence = (
                f"Every log repeats one reading, this one {track.amount(logs[rows.start, column], column)}."
            )
            track.strike(column, rows, "flat", evidence)
    for column, values in enumerate(logs.T):
        for rows in _long_runs(track, values[1:] == values[:-1], np.isfinite(values), _SHORTEST):
            at_limit = track.roles[column] == RESISTIVITY and values[rows.start] >= _TOOL_LIMIT
            if not at_limit and not _is_rounding(values, rows):
                evidence = (
                    f"It stays at {track.amount(values[rows.start], column)} for {_thickness(track, rows)}."
                )
                track.strike(column, rows, "flat", evidence)
        _strike_lines(track, column)


def _is_rounding(values: np.ndarray, rows: slice) -> bool:
    """Whether the log creeps into and out of the run by its last digit."""
    beside = [
        values[max(rows.start - _FEWEST_ROWS, 0) : rows.start + 1],
        values[rows.stop - 1 :][: _FEWEST_ROWS + 1],
    ]
    steps = np.abs(np.concatenate([np.diff(part) for part in beside]))
    around = np.abs(np.diff(values[max(rows.start - 200, 0) : rows.stop + 200]))
    digit = around[around > 0].min(initial=np.inf)
    creeps = (steps == 0).any() and np.mean(steps < 1.5 * digit) >= 0.75
    return bool(creeps) and rows.stop - rows.start < _LONGEST_ROUNDED


def _strike_lines(track: Track, column: int) -> None:
    values = track.logs[:, column]
    changes = np.diff(values)
    sizes = np.abs(changes[np.abs(changes) > 0])
    if not len(sizes):
        return
    # Rounding bends a line by far less than a hundredth of a fine log's usual step.
    slack = np.median(sizes[:: 1 + len(sizes) // 5000]) / 100
    straight = np.r_[(np.abs(np.diff(changes)) <= slack) & (changes[1:] != 0), False]
    for run in _long_runs(track, straight, np.isfinite(values), _SHORTEST_LINE):
        first, last = values[run.start], values[run.stop - 1]
        if np.abs(values[run] - np.linspace(first, last, run.stop - run.start)).max() <= 2 * slack:
            ends = f"{track.amount(first, column)} to {track.amount(last, column)}"
            track.strike(
                column, run, "flat", f"It is a straight line from {ends}, for {_thickness(track, run)}."
            )


def _long_runs(track: Track, joined: np.ndarray, present: np.ndarray, shortest: float) -> list[slice]:
    """Unusually long runs of the present rows, where `joined` (n - 1,) ties each row to the next."""
    bounds = np.flatnonzero(np.r_[True, ~joined, True])
    real = present[bounds[:-1]]
    starts, stops = bounds[:-1][real], bounds[1:][real]
    lengths = stops - starts
    long = np.flatnonzero(lengths >= _FEWEST_ROWS)
    if len(long) and len(lengths) >= _FEWEST_RUNS:
        long = long[lengths[long] >= _TIMES_USUAL * np.percentile(lengths, 90, method="lower")]
    long = long[track.depth[stops[long] - 1] - track.depth[starts[long]] >= shortest]
    return [slice(starts[run], stops[run]) for run in long]


def _thickness(track: Track, rows: slice) -> str:
    return f"{np.ptp(track.depth[rows]):.1f} m"
