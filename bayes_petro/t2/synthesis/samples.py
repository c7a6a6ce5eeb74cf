"""Join wells' T2 distributions with their ordinary logs, and account for the depths left out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bayes_petro.apply.input_wells import input_readings
from bayes_petro.errors import InputError
from bayes_petro.t2.bins import T2Log
from bayes_petro.t2.synthesis.features import WINDOWS, T2Samples, smoothed_logs
from bayes_petro.targets import POROSITY
from bayes_petro.wells.labels import find_label, is_label_name
from bayes_petro.wells.mnemonics import DEFAULT_INPUTS
from bayes_petro.wells.neutron import with_matrix
from bayes_petro.wells.study import Study
from bayes_petro.wells.well import Note, Well

FEWEST_DEPTHS = 50
MOST_INPUTS = 50
_COVERAGE = 0.6

type Logged = Sequence[tuple[Well, T2Log]]


def choose_inputs(logged: Logged, names: Sequence[str]) -> tuple[str, ...]:
    """The curves named; by default the usual logs that every well has at 60% or more of its NMR depths."""
    if not names:
        return _shared_logs(logged)
    study = Study(tuple(well for well, _ in logged))
    for name in names:
        if is_label_name(name) or find_label(name, study.labels()):
            raise InputError(
                f"{name} is a label, whose codes are not readings, and T2 is synthesised from logs alone. "
                "Leave it out of --inputs."
            )
    inputs = study.resolve_inputs(names)
    if len(inputs) > MOST_INPUTS:
        raise InputError(f"--inputs names {len(inputs)} curves, and the limit is {MOST_INPUTS}.")
    for well, log in logged:
        for name in inputs:
            if well.curve(name).source in log.sources:
                raise InputError(f"{name} is a T2 bin, so it cannot be an input. Choose ordinary logs.")
    return inputs


def join_logs(logged: Logged, inputs: tuple[str, ...], notes: list[Note]) -> tuple[T2Samples, pd.DataFrame]:
    """The depths with a distribution and every input; and each well's rows, by the reason for their fate."""
    first_well, first = logged[0]
    wells = [well for well, _ in logged]
    units = tuple(with_matrix(first_well.curve(name).unit, wells, name) for name in inputs)
    parts, account = [], []
    for well, log in logged:
        logs = input_readings(well, inputs, units, notes)
        smoothed = np.stack([smoothed_logs(well.depth, logs, units, window) for window in WINDOWS], axis=1)
        amplitudes = np.maximum(log.amplitudes, 0) * _factor(well, log, first_well, first)
        account += [(well.name, rows.reason, len(rows.lines)) for rows in well.dropped]
        left = np.ones(len(well.depth), dtype=bool)
        for reason, rows in {
            "no T2 distribution": np.isnan(amplitudes[:, 0]),
            "empty T2 distribution": ~amplitudes.any(axis=1),
            "an input missing or impossible": np.isnan(smoothed[:, 0, 0]),
            "used": left.copy(),
        }.items():
            kept = np.flatnonzero(left & rows)
            account += [(well.name, reason, len(kept))] if len(kept) else []
            left &= ~rows
        kept = kept[np.argsort(well.depth[kept], kind="stable")]
        columns = well.depth, logs, smoothed, amplitudes
        parts.append((np.full(len(kept), well.name), *(column[kept] for column in columns)))
    name, depth, logs, smoothed, amplitudes = (np.concatenate(column) for column in zip(*parts, strict=True))
    if len(depth) < FEWEST_DEPTHS:
        raise InputError(
            f"{first_well.origin}: only {len(depth)} depths have a T2 distribution and all of "
            f"{', '.join(inputs)}, and synthesis needs {FEWEST_DEPTHS}. Name fewer logs with --inputs."
        )
    samples = T2Samples(
        name, depth, logs, inputs, units, smoothed, amplitudes, tuple(first.times_ms), first.unit
    )
    return samples, pd.DataFrame(account, columns=["well", "reason", "rows"])


def _shared_logs(logged: Logged) -> tuple[str, ...]:
    held = {well.name: _covering_logs(well, log) for well, log in logged}
    inputs = tuple(name for name in DEFAULT_INPUTS if all(name in logs for logs in held.values()))
    if not inputs:
        found = "; ".join(f"{name} has {', '.join(logs) or 'none'}" for name, logs in held.items())
        raise InputError(
            f"{logged[0][0].origin}: no log among {', '.join(DEFAULT_INPUTS)} covers {_COVERAGE:.0%} of the "
            f"NMR depths in every well ({found}). Name the columns to use with --inputs. Or give the file of "
            "ordinary logs too; if its header spells the well otherwise, list both under one [[well]] in a "
            "study file."
        )
    return inputs


def _covering_logs(well: Well, log: T2Log) -> list[str]:
    """The usual logs that cover most of the well's NMR depths."""
    names = [name for name in DEFAULT_INPUTS if name in well.curves]
    present = np.isfinite(well.log_matrix(names)[np.isfinite(log.amplitudes[:, 0])])
    logged = present[present.any(axis=1)]  # rows beyond every log say nothing on which log to use
    return [name for name, at in zip(names, logged.T, strict=True) if len(at) and at.mean() >= _COVERAGE]


def _factor(well: Well, log: T2Log, first_well: Well, first: T2Log) -> float:
    """What brings a well's amplitudes to the first well's unit."""
    pair = f"{well.origin} and {first_well.origin}"
    if len(log.times_ms) != len(first.times_ms) or not np.allclose(log.times_ms, first.times_ms, rtol=0.02):
        raise InputError(
            f"{pair} have different T2 bins. Resample them to the same times, or run them apart."
        )
    if log.unit == first.unit:
        return 1.0
    if not (log.unit and first.unit):
        raise InputError(f"{pair}: only one has its T2 bins in a porosity unit. Give --bin-unit if both do.")
    return POROSITY.factors[log.unit] / POROSITY.factors[first.unit]
