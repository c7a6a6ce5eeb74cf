"""A set of wells, and the plugs that they give a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.targets import TARGETS
from bayes_petro.wells.context import smoothed_logs, with_log_resistivity
from bayes_petro.wells.default_inputs import enough_logs, holding, well_covered
from bayes_petro.wells.geology import Geology, joined, plug_positions
from bayes_petro.wells.labels import in_one_spelling
from bayes_petro.wells.mnemonics import DEFAULT_INPUTS, OPTIONAL_INPUTS
from bayes_petro.wells.names import match_well, squeeze
from bayes_petro.wells.neutron import with_matrix
from bayes_petro.wells.plugs import Plugs
from bayes_petro.wells.well import Dropped, Note, Well

USED = "used"


@dataclass(frozen=True)
class Study:
    """Wells in file order, every path that was read, and notes on how it was all understood."""

    wells: tuple[Well, ...]
    files: tuple[Path, ...] = ()
    notes: tuple[Note, ...] = ()

    def cored(self, target: str | None = None) -> list[Well]:
        """The wells with a measurement of the target, or of any target."""
        return [well for well in self.wells if well.is_cored(target)]

    def targets(self) -> tuple[str, ...]:
        """The targets that some well has measurements of."""
        return tuple(target for target in TARGETS if self.cored(target))

    def labels(self) -> tuple[str, ...]:
        """The labels in use: those that were named for any well."""
        return tuple(dict.fromkeys(name for well in self.wells for name in well.named_labels))

    def geology(self, well: Well) -> Geology:
        return Geology.of(well, self.labels())

    def default_inputs(self) -> tuple[str, ...]:
        """Those of GR, DT, RT, SP, RHOB and NPHI that a fifth of the plugs have."""
        if inputs := well_covered(self.cored() or self.wells, DEFAULT_INPUTS):
            return inputs
        raise InputError(
            f"{self._origin()}: no log among {', '.join(DEFAULT_INPUTS)} covers the plugs. Name the columns "
            "to use with --inputs. If logs and core are in separate files, pair them in a study file; "
            "`bayes-petro example DIR` writes one to copy."
        )

    def optional_inputs(self) -> tuple[str, ...]:
        """The further logs that a fifth of the plugs have, and that left-out wells may favour."""
        covered = well_covered(self.cored(), (*DEFAULT_INPUTS, *OPTIONAL_INPUTS))
        optional = [name for name in covered if name in OPTIONAL_INPUTS]
        if not (optional and self.cored()):
            return ()
        readings = np.vstack([holding(well, optional).logs_at_plugs(optional) for well in self.cored()])
        varies = np.nanmax(readings, axis=0) > np.nanmin(readings, axis=0)
        return tuple(np.array(optional)[varies].tolist())

    def resolve_inputs(self, names: Iterable[str]) -> tuple[str, ...]:
        """The curves that a user means, whatever the case or alias. Core measurements are refused."""
        wells = self.cored() or list(self.wells)
        measured = {squeeze(name) for well in wells for name in (*TARGETS, *well.core_columns)}
        resolved: list[str] = []
        for name in filter(None, (name.strip() for name in names)):
            if squeeze(name) in measured:
                raise InputError(
                    f"{name} is measured on core, so it cannot be an input: an uncored well does not have "
                    "it. Choose logs with --inputs."
                )
            holder = next((well for well in wells if well.find_curve(name)), wells[0])
            holder.curve(name)
            resolved.append(holder.find_curve(name) or name)
        if not resolved:
            raise InputError("No input was named. Give --inputs as GR,RHOB,... or leave it out.")
        return tuple(dict.fromkeys(resolved))

    def resolve_well(self, name: str) -> str:
        """The name of the well that a user means, whatever the case and separators."""
        known = [well.name for well in self.wells]
        found = match_well(name, known)
        if found is None:
            raise InputError(f"{self._origin()} has no well {name}. The wells are: {', '.join(known)}.")
        return found

    def well(self, name: str) -> Well:
        found = self.resolve_well(name)
        return next(well for well in self.wells if well.name == found)

    def plugs(self, target: str, inputs: Sequence[str]) -> Plugs:
        """Every plug with the target and `enough_logs`: wells in file order, by depth within a well."""
        wells = [holding(well, inputs) for well in self.cored(target)]
        if not wells:
            raise InputError(
                f"{self._origin()} has no core {target}. Head its column CORE_{target.upper()}, or name it "
                f'in a study file: columns = {{ {target} = "..." }}. `bayes-petro inspect` shows what was '
                "read."
            )
        self.resolve_inputs(inputs)  # refuses a log that no well has
        parts, picked = [], []
        for well in wells:
            assert well.core is not None
            core, logs = well.core, well.logs_at_plugs(inputs)
            rows = np.flatnonzero(_reasons(well, target, inputs, logs) == USED)
            rows = rows[np.argsort(core.depth[rows], kind="stable")]
            picked.append((well, rows))
            censored = core.censored[target][rows]
            name = np.full(len(rows), well.name)
            parts.append((name, core.depth[rows], logs[rows], core.values[target][rows], censored))
        name, depth, logs, value, censored = (np.concatenate(column) for column in zip(*parts, strict=True))
        if not len(value):
            raise InputError(
                f"{self._origin()}: no plug has {target} and enough of {', '.join(inputs)}. Choose other "
                "logs with --inputs. `bayes-petro inspect` gives the reason for each row."
            )
        for curve, readings in zip(inputs, logs.T, strict=True):
            readings = readings[np.isfinite(readings)]
            if len(readings) > 2 and np.ptp(readings) == 0:
                raise InputError(
                    f"{self._origin()}: {curve} is constant ({readings[0]:g} at every plug), so nothing can "
                    "be learned from it. Check the column, or leave it out with --inputs."
                )
        units = tuple(common_unit(wells, curve) for curve in inputs)
        plugs = Plugs(name, depth, logs, tuple(inputs), units, wells[0].target(target), value, censored)
        return self._with_surroundings(plugs, picked)

    def _with_surroundings(self, plugs: Plugs, picked: Sequence[tuple[Well, np.ndarray]]) -> Plugs:
        """`picked` has the rows of each well's core that the plugs are."""
        smoothed, located, core_depth = [], [], []
        for well, rows in picked:
            assert well.core is not None
            smoothed.append(logs_around_plugs(well, plugs.inputs, plugs.units, rows)[1])
            core_depth.append(well.core.file_depth[rows])
            located.append(self.geology(well).at(plug_positions(well)[rows]))
        labels, place = joined(located)
        labels = {name: in_one_spelling(names) for name, names in labels.items() if (names != "").any()}
        return replace(
            plugs,
            smoothed=np.concatenate(smoothed),
            labels=labels,
            place=place,
            core_depth=np.concatenate(core_depth),
            core_row=np.concatenate([rows for _, rows in picked]),
        )

    def rows_by_reason(self, target: str, inputs: Sequence[str]) -> list[tuple[str, Dropped]]:
        """(well, rows) for the rows used (reason "used") and for each reason that drops some."""
        groups = []
        for well in self.wells:
            if well.core is None:
                continue
            core = well.core
            reasons = core.missing[target]
            if core.has(target).any():
                reasons = _reasons(well, target, inputs, holding(well, inputs).logs_at_plugs(inputs))
            for reason in sorted(pd.unique(reasons), key=lambda reason: reason != USED):
                for file in pd.unique(core.file):
                    lines = core.line[(reasons == reason) & (core.file == file)]
                    if len(lines):
                        groups.append((well.name, Dropped(reason, file, lines)))
            unread = core.dropped + (well.dropped if core.row is not None else ())
            groups += [(well.name, rows) for rows in unread]
        return groups

    def account(self, target: str, inputs: Sequence[str]) -> pd.DataFrame:
        """Columns well, reason, rows: the rows used (reason "used") and every row dropped."""
        counts = [(well, rows.reason, len(rows.lines)) for well, rows in self.rows_by_reason(target, inputs)]
        table = pd.DataFrame(counts, columns=["well", "reason", "rows"])
        return table.groupby(["well", "reason"], sort=False, as_index=False).sum()

    def _origin(self) -> str:
        if not self.files:
            return "The table"
        first = self.files[0]
        return f"{first}" if len(self.files) == 1 or first.suffix == ".toml" else f"{first} (with the rest)"


def _reasons(well: Well, target: str, inputs: Sequence[str], logs: np.ndarray) -> np.ndarray:
    assert well.core is not None
    reasons = np.full(len(well.core), USED, dtype=object)
    lacking = ~enough_logs(inputs, np.isfinite(logs))
    names = np.array(inputs)
    reasons[lacking] = [
        f"{', '.join(names[row])} missing, impossible or faulty" for row in np.isnan(logs[lacking])
    ]
    if well.core.row is None:
        reasons[(well.core.depth < well.depth.min()) | (well.core.depth > well.depth.max())] = (
            "beyond the logs"
        )
    # A copy is no second measurement. Kept, it would tell a model that plugs have no noise.
    copies = pd.DataFrame(np.column_stack([well.core.depth, logs, well.core.values[target]])).duplicated()
    reasons[copies.to_numpy() & (reasons == USED)] = "a copy of an earlier row"
    unmeasured = np.isnan(well.core.values[target])
    reasons[unmeasured] = well.core.missing[target][unmeasured]
    return reasons


def logs_around_plugs(
    well: Well, inputs: Sequence[str], units: Sequence[str], rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """At these `rows` of the well's core: its logs (n, d), and its `smoothed_logs` (n, widths, d)."""
    assert well.core is not None
    whole = with_log_resistivity(well.log_matrix(inputs), units)
    return well.logs_at_plugs(inputs)[rows], smoothed_logs(well.depth, whole, well.core.depth[rows])


def common_unit(wells: Sequence[Well], name: str, *, strict: bool = True) -> str:
    """The unit of a log in the wells that have it. Unless `strict`, wells that disagree are not refused."""
    wells = [well for well in wells if well.find_curve(name)]
    units = {well.name: well.curve(name).unit for well in wells if well.curve(name).unit}
    if strict and len({unit.casefold() for unit in units.values()}) > 1:
        found = ", ".join(f"{unit} in {well}" for well, unit in units.items())
        raise InputError(f"{name} has different units ({found}). Convert it, or leave it out with --inputs.")
    unit = next(iter(units.values()), "")
    return with_matrix(unit, wells, name) if strict else unit
