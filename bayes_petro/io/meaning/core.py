"""Understand a sheet as core: which columns hold the plugs, on what basis, and what each cell says."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Column, Sheet, listed
from bayes_petro.io.formats.typed_numbers import unexplained
from bayes_petro.io.meaning.columns import (
    Reading,
    ask_depth_unit,
    depth_column,
    numbers,
    short,
    stated_depth_unit,
    to_standard,
)
from bayes_petro.targets import PERMEABILITY, POROSITY, TARGETS, Target
from bayes_petro.wells.core_columns import (
    RUN_HEADERS,
    Measure,
    depth_kind,
    describe,
    is_vertical_plug,
    measure_of,
    only_qualifies,
    words_of,
)
from bayes_petro.wells.mnemonics import standard_name
from bayes_petro.wells.units import METRES, canonical_unit
from bayes_petro.wells.well import Core

Candidate = tuple[Measure, Column]
Offer = dict[str, list[Candidate]]
Choice = dict[str, Candidate]


def candidates(sheet: Sheet, reading: Reading, *, among_logs: bool) -> Offer:
    """The columns that could be each target, best first. Beside logs, a header must leave no doubt."""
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
        is_log = is_potassium or standard_name(column.name) or _is_interpreted(sheet, column, measure)
        if not among_logs or ((measure.clear or measure.from_core) and not is_log):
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


def _stated(target: Target, column: Column) -> Measure:
    return describe(target, set(words_of(column.name)), column.description)


def _is_interpreted(sheet: Sheet, column: Column, measure: Measure) -> bool:
    """A POR or PERM curve that runs through a log file was computed from logs: plugs are sparse."""
    is_spelt_out = column.name.lower() in TARGETS or measure.method
    return sheet.is_log and not measure.from_core and not is_spelt_out and _is_continuous(column.values)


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
        others = [(m, c) for m, c in offer[target] if c is not column and c.has_numbers()]
        text = f'{target} is "{column.header}" in {short(sheet.origin)} (basis: {measure.basis})'
        if others:
            text += (
                f", rather than {listed([c for _, c in others])}. A study file can choose: columns = {{ "
                f'{target} = "..." }}'
            )
        is_tie = any(m.rank == measure.rank for m, _ in others)
        (reading.warn if is_tie or measure.direction == "vertical" else reading.tell)(text + ".")


def core_depths(sheet: Sheet, reading: Reading, log_depth: np.ndarray) -> tuple[np.ndarray, bool]:
    """(n,) depths in m of a core sheet's rows, and whether the sheet says that they are log depths."""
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
    return depth * METRES[unit], depth_kind(column.header) == "log"


def read_core(sheet: Sheet, choice: Choice, depth: np.ndarray, reading: Reading, *, among_logs: bool) -> Core:
    """The sheet's plugs, at `depth` ((n,), m)."""
    n = len(sheet.lines)
    values = {target: np.full(n, np.nan) for target in TARGETS}
    missing = {target: np.full(n, f"no {target} measured", dtype=object) for target in TARGETS}
    censored = {target: np.zeros(n, bool) for target in TARGETS}
    is_plug = np.zeros(n, bool)
    for target, (measure, column) in choice.items():
        values[target], censored[target], reasons = _measurements(sheet, measure, column, reading, among_logs)
        missing[target] = np.where(np.isfinite(values[target]) | (reasons != ""), reasons, missing[target])
        is_plug |= np.isfinite(values[target]) | (reasons != "")
    measured = {target: found for target, found in choice.items() if np.isfinite(values[target]).any()}
    core = Core(
        depth=depth,
        driller_depth=depth,
        values=values,
        censored=censored,
        run=_runs(sheet, reading),
        basis={target: measure.basis for target, (measure, _) in measured.items()},
        source={target: column.header for target, (_, column) in measured.items()},
        missing=missing,
        file=np.full(n, sheet.origin, dtype=object),
        line=sheet.lines,
        row=np.arange(n) if among_logs else None,
    ).drop(~is_plug, f"no {' or '.join(TARGETS)} on the row")
    if among_logs:
        return core
    core = core.drop(np.isnan(core.depth), "no depth")
    return replace(core, dropped=core.dropped + sheet.dropped)


def _measurements(
    sheet: Sheet, measure: Measure, column: Column, reading: Reading, among_logs: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(n,) each: the values in the target's unit, which are censored, and why a filled cell gives none."""
    target = measure.target
    raw = numbers(sheet, column, lab_codes=True, any_word=not among_logs)
    words, reasons = column.words(), np.full(len(raw), "", dtype=object)
    is_code = unexplained(words, lab_codes=False)
    reasons[is_code] = [f'{target} given as "{word[:20]}"' for word in words[is_code]]
    if only_qualifies(column.unit) and canonical_unit(column.unit) is None:
        column = replace(column, unit="")
    value = to_standard(sheet, column, raw, target.name, reading)

    def leave_out(rows: np.ndarray, reason: str) -> None:
        value[rows], reasons[rows] = np.nan, reason

    impossible = (value < target.possible[0]) | (value > target.possible[1])
    if impossible.any():
        first = np.argmax(impossible)
        reading.warn(
            f'{impossible.sum()} impossible values of "{column.header}" are left out, first '
            f"{raw[first]:g} on line {sheet.lines[first]} of {short(sheet.origin)}."
        )
    leave_out(impossible, f"impossible {target}")
    bound = np.zeros(len(raw), int) if column.bound is None else np.where(np.isfinite(value), column.bound, 0)
    if target.directional and not measure.direction:
        leave_out(_vertical_rows(sheet, target, np.isfinite(value), reading), "a vertical plug")
    if not target.logarithmic:
        leave_out(bound != 0, f"{target} given only as a limit")
        return value, np.zeros(len(raw), bool), reasons
    value, censored = _censor(target, value, bound, reading)
    leave_out(np.isnan(value) & (raw == 0), f"zero {target}, and no detection limit stated")
    return value, censored, reasons


def _vertical_rows(sheet: Sheet, target: Target, measured: np.ndarray, reading: Reading) -> np.ndarray:
    """(n,) the vertical plugs to leave out, where a lab lists them in one column with the horizontal ones."""
    vertical = np.zeros(len(measured), bool)
    for column in sheet.columns:
        if column.text is not None:
            vertical[measured] |= is_vertical_plug(column.header, column.text[measured])
    if not vertical.any():
        return vertical
    place = short(sheet.origin)
    if vertical.sum() == measured.sum():
        reading.warn(f"Every {target} in {place} is of a plug marked as vertical.")
        return np.zeros(len(measured), bool)
    reading.warn(
        f"{vertical.sum()} plugs in {place} are marked as vertical (first on line "
        f"{sheet.lines[np.argmax(vertical)]}); their {POROSITY} is used, but not their {target}."
    )
    return vertical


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


def _censor(
    target: Target, value: np.ndarray, bound: np.ndarray, reading: Reading
) -> tuple[np.ndarray, np.ndarray]:
    """The values with each reading below detection replaced by its limit, and which those are."""
    censored = (bound < 0) & (value > 0)
    if censored.any():
        reading.tell(f'{censored.sum()} {target.plural} written with "<" are kept as below that limit.')
    if (bound > 0).any():
        reading.warn(f'{(bound > 0).sum()} {target.plural} written with ">" are taken at that value.')
    limit = reading.detection_limit if target.unit == PERMEABILITY.unit else None
    positive = value[value > 0]
    if limit is not None:
        below = value <= limit * (1 + 1e-9)
        reading.tell(
            f"{below.sum()} {target.plural} are at or below the stated detection limit of "
            f"{limit:g} {target.unit}."
        )
        return np.where(below, limit, value), censored | below
    if not len(positive):
        return np.full(len(value), np.nan), censored
    least, zero = positive.min(), value == 0
    remedy = "State the detection limit with --detection-limit, or detection_limit in a study file."
    if zero.any():
        reading.warn(
            f"{zero.sum()} {target.plural} of zero are kept as below {least:g} {target.unit}, this core's "
            f"smallest positive value. {remedy}"
        )
    pile = ((value == least) & ~censored).sum()
    if pile >= max(5, 0.02 * len(positive)) and not censored.any():
        reading.warn(
            f"{pile} {target.plural} equal the minimum, {least:g} {target.unit}, and are taken as measured. "
            "If that is a detection limit and not rounding, state it with --detection-limit."
        )
    return np.where(zero, least, value), censored | zero


def join_cores(cores: Sequence[Core], reading: Reading) -> Core:
    """One core from several sheets of a well."""
    if len(cores) == 1:
        return cores[0]
    basis, source = {}, {}
    for target in TARGETS:
        if bases := list(dict.fromkeys(core.basis[target] for core in cores if target in core.basis)):
            basis[target] = " and ".join(bases)
            source[target] = " and ".join(
                dict.fromkeys(core.source[target] for core in cores if target in core.source)
            )
        if len(bases) > 1:
            reading.warn(f"The core files give {target} on different bases: {'; '.join(bases)}.")
    return replace(cores[0].followed_by(cores[1:]), basis=basis, source=source)
