"""Understand a sheet as core: which columns hold the plugs, on what basis and at what depths."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Column, Sheet, listed
from bayes_petro.io.meaning.columns import (
    Reading,
    ask_depth_unit,
    depth_column,
    numbers,
    short,
    stated_depth_unit,
)
from bayes_petro.io.meaning.core_values import Measurements, measurements
from bayes_petro.io.meaning.labels import label_cells
from bayes_petro.io.meaning.row_bases import by_row_basis
from bayes_petro.targets import POROSITY, TARGETS, Target
from bayes_petro.wells.core_columns import (
    RUN_HEADERS,
    Measure,
    depth_kind,
    describe,
    is_core_property,
    is_vertical_depth,
    measure_of,
    words_of,
)
from bayes_petro.wells.labels import categories
from bayes_petro.wells.mnemonics import standard_name
from bayes_petro.wells.sampling import depth_step
from bayes_petro.wells.units import METRES, canonical_unit
from bayes_petro.wells.well import Core

_LOG_STEP = 0.2  # m; plugs are cut further apart, and logs are sampled closer
_FEWEST_LOG_ROWS = 20

Candidate = tuple[Measure, Column]
Offer = dict[str, list[Candidate]]
Choice = dict[str, Candidate]


def candidates(sheet: Sheet, reading: Reading, log_depth: np.ndarray | None = None) -> Offer:
    """The columns that could be each target, best first.

    `log_depth` ((n,), m) is given for a sheet of logs. Beside logs, a header must leave no doubt.
    """
    among_logs = log_depth is not None
    found: Offer = {target: [] for target in TARGETS}
    has_spectral_gamma = sheet.first_named(("TH", "THOR", "U", "URAN")) is not None
    for column in sheet.columns:
        measure = measure_of(column.name, column.unit, column.description)
        if measure is None and not among_logs and not depth_kind(column.header):
            told = (t for t in TARGETS.values() if canonical_unit(column.unit) in t.telling_units)
            measure = next((_stated(target, column) for target in told), None)
        if measure is None or column.values.ndim != 1:
            continue
        is_potassium = column.name.upper() == "K" and not column.unit and has_spectral_gamma
        if log_depth is not None:
            if is_potassium or standard_name(column.name) or not (measure.clear or measure.from_core):
                continue
            if _is_interpreted(sheet, column, measure, log_depth, reading):
                continue
        found[measure.target.name].append((measure, column))
    if among_logs and any(measure.from_core for rivals in found.values() for measure, _ in rivals):
        for target, rivals in found.items():  # beside CORE_POR, a plain POR is an interpretation
            marked = [(m, c) for m, c in rivals if m.from_core or m.direction or m.method]
            found[target] = marked if marked or sheet.is_log else rivals
    for target, rivals in found.items():
        if header := reading.columns.get(target):
            column = sheet.named(header)
            known = measure_of(column.name, column.unit, column.description)
            named = known if known and known.target.name == target else _stated(TARGETS[target], column)
            found[target] = [(replace(named, from_core=True), column)]
        else:
            rivals.sort(key=lambda rival: (not rival[1].has_numbers(), rival[0].rank))
    return found


def offer_of(sheet: Sheet, reading: Reading, log_depth: np.ndarray | None) -> Offer:
    """The `candidates`, with one for each basis of a column whose rows state several."""
    offer = candidates(sheet, reading, log_depth)
    column = reading.named(sheet, "depth") if log_depth is None else None
    column = column or depth_column(sheet, "log", "plain", "core", "top")
    depth = (
        log_depth if log_depth is not None else column.values if column else np.full(len(sheet.lines), np.nan)
    )
    return {
        target: [part for rival in rivals for part in by_row_basis(sheet, *rival, depth, reading)]
        for target, rivals in offer.items()
    }


def _stated(target: Target, column: Column) -> Measure:
    return describe(target, set(words_of(column.name)), column.description)


def _is_interpreted(
    sheet: Sheet, column: Column, measure: Measure, depth: np.ndarray, reading: Reading
) -> bool:
    """A POR or PERM curve that runs through the logs was computed from them: plugs are sparse."""
    is_spelt_out = column.name.lower() in TARGETS or measure.method
    if measure.from_core or is_spelt_out or not runs_like_a_log(sheet, column, depth):
        return False
    if not sheet.is_log and measure.target.name not in reading.columns:
        reading.warn(
            f'"{column.header}" in {short(sheet.origin)} runs unbroken at the step of a log, so it is taken '
            f"as computed, and not as core. If it is core, head it CORE_{measure.target.name.upper()}."
        )
    return True


def runs_like_a_log(sheet: Sheet, column: Column, depth: np.ndarray) -> bool:
    """Whether the column is unbroken in a log file, or in a table whose depths (m) have a log's even step."""
    if sheet.is_log:
        return _is_continuous(column.values)
    step = depth_step(depth) if len(depth) >= _FEWEST_LOG_ROWS and np.isfinite(depth).all() else 0.0
    is_even = 0 < step <= _LOG_STEP and np.mean(np.abs(np.abs(np.diff(depth)) - step) < step / 3) > 0.9
    return bool(is_even) and _is_continuous(column.values)


def _is_continuous(values: np.ndarray) -> bool:
    present = np.flatnonzero(np.isfinite(values))
    return len(present) > 1 and bool(np.mean(np.diff(present) == 1) > 0.9)


def choose(offers: Sequence[Offer]) -> list[Choice]:
    """Each sheet's best column for each target, on a basis that all the sheets share if there is one."""
    choices: list[Choice] = [{} for _ in offers]
    for target in TARGETS:
        usable = [[rival for rival in offer[target] if rival[1].has_numbers()] for offer in offers]
        # Sharing never justifies vertical plugs, or porosity by summation, where a sheet has better.
        bases = [
            [m.basis for m, _ in rivals if m.rank[0] <= max(1, rivals[0][0].rank[0])]
            for rivals in usable
            if rivals
        ]
        shared = next(
            (basis for first in bases[:1] for basis in first if all(basis in b for b in bases)), None
        )
        for choice, offer, rivals in zip(choices, offers, usable, strict=True):
            if offer[target]:
                choice[target] = next((r for r in rivals if r[0].basis == shared), offer[target][0])
    return choices


def announce(sheet: Sheet, offer: Offer, choice: Choice, reading: Reading) -> None:
    for target, (measure, column) in choice.items():
        rivals = [(m, c) for m, c in offer[target] if c is not column and c.has_numbers()]
        others = {c.header: c for _, c in rivals if c.header != column.header}
        other_rows = [m.basis for m, c in rivals if c.header == column.header]
        text = f'{target} is "{column.header}" in {short(sheet.origin)} (basis: {measure.basis})'
        if others:
            text += (
                f", rather than {listed(list(others.values()))}. A study file can choose: columns = {{ "
                f'{target} = "..." }}'
            )
        if other_rows:
            text += (
                f". Its rows on other bases ({'; '.join(other_rows)}) are left out. A study file can choose: "
                f'basis = {{ {target} = "{other_rows[0]}" }}'
            )
        is_misdirected = measure.direction == "vertical" and target in TARGETS
        is_doubtful = other_rows or is_misdirected or any(m.rank == measure.rank for m, _ in rivals)
        (reading.warn if is_doubtful else reading.tell)(text + ".")


def point_out_unused(sheet: Sheet, choice: Choice, reading: Reading, *, among_logs: bool) -> None:
    """Warn of a target that was not found, where a column that was not understood could hold it."""
    used = {column.header for _, column in choice.values()} | set(reading.columns.values())
    unknown = [
        column
        for column in sheet.columns
        if column.values.ndim == 1
        and column.has_numbers()
        and not {column.header, column.name} & used
        and not (depth_kind(column.header) or is_vertical_depth(column.header) or standard_name(column.name))
        and not (is_core_property(column.name) or measure_of(column.name, column.unit))
    ]
    for name, target in TARGETS.items():
        units = {*target.factors, *(() if among_logs else ("", None))}
        fitting = [column for column in unknown if canonical_unit(column.unit) in units]
        if name not in choice and fitting and not (among_logs and (sheet.is_log or len(fitting) > 3)):
            reading.warn(
                f"{short(sheet.origin)} has no column that is known as {name}, and does not use "
                f"{listed(fitting)} as core. If one holds it, name it in a study file: columns = {{ {name} "
                '= "..." }.'
            )


def core_depths(sheet: Sheet, reading: Reading, log_depth: np.ndarray) -> tuple[np.ndarray, str, bool]:
    """(n,) depths of a core sheet's rows, their unit, and whether the sheet calls them log depths."""
    column = reading.named(sheet, "depth") or depth_column(sheet, "log", "plain", "core", "top")
    column = column or next((c for c in sheet.columns if depth_kind(c.header) and any(c.words())), None)
    if column is None:
        raise InputError(
            f"{sheet.origin} has no depth column among {listed(sheet.columns)}. Name it in the study file: "
            'columns = { depth = "..." }.'
        )
    depth = numbers(sheet, column, any_word=True)
    base = reading.named(sheet, "base")
    if base is None and depth_kind(column.header) == "top":
        base = depth_column(sheet, "base")
    if base is not None:
        depth = np.where(np.isfinite(numbers(sheet, base, any_word=True)), (depth + base.values) / 2, depth)
        reading.tell(f'Each plug is placed midway between "{column.header}" and "{base.header}".')
    unit = (
        canonical_unit(reading.units.get("depth", ""))
        or stated_depth_unit(column)
        or (base and stated_depth_unit(base))
    )
    top, bottom = log_depth.min(), log_depth.max()
    inside = {
        u: np.mean((depth * METRES[u] >= top - 10) & (depth * METRES[u] <= bottom + 10)) for u in METRES
    }
    if not unit:
        fitting = [u for u in ("m", "ft") if inside[u] > 0]
        if len(fitting) != 1:
            raise ask_depth_unit(sheet, column, "depth")
        unit = fitting[0]
        reading.guess(
            f'"{column.header}" in {short(sheet.origin)} states no unit; read as {unit}, as only that puts '
            "the core within the logs."
        )
    if not inside[unit] and np.isfinite(depth).any():
        raise InputError(
            f"{sheet.origin}: the core ({np.nanmin(depth):g} to {np.nanmax(depth):g} {unit}) lies outside "
            f"the logs of well {reading.well} ({top:.1f} to {bottom:.1f} m). Check that the files are of one "
            'well, or correct the unit in the study file: units = { depth = "..." }.'
        )
    is_log_depth = depth_kind(column.header) == "log"
    for other in sheet.columns:
        if (
            "shift" in words_of(other.header)
            and other.has_numbers()
            and other is not column
            and not is_log_depth
        ):
            reading.warn(
                f'"{other.header}" in {short(sheet.origin)} is not used. If it holds log depths, write '
                f'columns = {{ depth = "{other.header}" }} and match = false in the study file; if shifts, '
                "give shift_m."
            )
    return depth, unit, is_log_depth


def read_core(
    sheet: Sheet, choice: Choice, file_depth: np.ndarray, unit: str, reading: Reading, *, among_logs: bool
) -> Core:
    """The sheet's plugs, at `file_depth` (n,) in `unit`."""
    n, depth = len(sheet.lines), file_depth * METRES[unit]
    targets = dict.fromkeys([*TARGETS, *choice])
    values = {target: np.full(n, np.nan) for target in targets}
    missing = {target: np.full(n, f"no {target} measured", dtype=object) for target in targets}
    censored = {target: np.zeros(n, bool) for target in targets}
    is_plug = np.zeros(n, bool)
    read: dict[str, Measurements] = {}
    for target, (measure, column) in choice.items():
        found = measurements(sheet, measure, column, reading, read.get(POROSITY.name), among_logs=among_logs)
        read[target], values[target], censored[target] = found, found.values, found.censored
        is_filled = np.isfinite(found.values) | (found.reasons != "")
        missing[target] = np.where(is_filled, found.reasons, missing[target])
        is_plug |= is_filled
    measured = {target: found for target, found in choice.items() if np.isfinite(values[target]).any()}
    core = Core(
        depth=depth,
        driller_depth=depth,
        file_depth=file_depth,
        values=values,
        censored=censored,
        run=_runs(sheet, reading),
        basis={target: measure.basis for target, (measure, _) in measured.items()},
        source={target: column.header for target, (_, column) in measured.items()},
        missing=missing,
        file=np.full(n, sheet.origin, dtype=object),
        line=sheet.lines,
        row=np.arange(n) if among_logs else None,
        labels={} if among_logs else _labels(sheet, choice),
    ).drop(~is_plug, f"no {' or '.join(choice.keys() - TARGETS or TARGETS)} on the row")
    if among_logs:
        return core
    core = core.drop(np.isnan(core.depth), "no depth")
    return replace(core, dropped=core.dropped + sheet.dropped)


def _labels(sheet: Sheet, choice: Choice) -> dict[str, np.ndarray]:
    measured = {column.header for _, column in choice.values()}
    others = (c for c in sheet.columns if c.header not in measured and not depth_kind(c.header))
    return {name: categories(cells) for name, cells in label_cells(others).items()}


def _runs(sheet: Sheet, reading: Reading) -> np.ndarray:
    named = reading.named(sheet, "run")
    column = named or sheet.first_named(RUN_HEADERS)
    unknown = np.full(len(sheet.lines), "", dtype=object)
    if column is None:
        return unknown
    labels = pd.Series(column.labels(), dtype=object).str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)
    labels = labels.mask(labels == "").ffill().fillna("")  # a run is often named on its first row only
    if not named and labels.nunique() > max(3, len(labels) // 2):
        return unknown  # "Core ID" numbers the plugs
    return labels.to_numpy(object)


def join_cores(cores: Sequence[Core], reading: Reading) -> Core:
    """One core from several sheets of a well."""
    if len(cores) == 1:
        return cores[0]
    basis, source = {}, {}
    for target in cores[0].values:
        if bases := list(dict.fromkeys(core.basis[target] for core in cores if target in core.basis)):
            basis[target] = " and ".join(bases)
            source[target] = " and ".join(
                dict.fromkeys(core.source[target] for core in cores if target in core.source)
            )
        if len(bases) > 1:
            reading.warn(f"The core files give {target} on different bases: {'; '.join(bases)}.")
    return replace(cores[0].followed_by(cores[1:]), basis=basis, source=source)
