"""A well in one convention: depths in m, curves in standard units, core at log depth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.targets import TARGETS, Target
from bayes_petro.wells.labels import Intervals, LabelCurve
from bayes_petro.wells.mnemonics import standard_name
from bayes_petro.wells.names import squeeze
from bayes_petro.wells.sampling import sample_at

GUESSED_UNIT = "guessed unit"
DEFAULT_INPUTS_NOTE = "default inputs"


@dataclass(frozen=True)
class Note:
    """How something was understood ("info"), or what the user should check ("warning").

    `well` is "" for a note on a whole file or study. `kind` is GUESSED_UNIT if a unit was guessed, and
    DEFAULT_INPUTS_NOTE if the note holds only when the user names no inputs.
    """

    level: Literal["info", "warning"]
    well: str
    text: str
    kind: str = ""

    def __str__(self) -> str:
        return f"{self.well}: {self.text}" if self.well else self.text


class HeaderItem(NamedTuple):
    """A line of a log file's header. `section` is "well" or "parameter"."""

    section: str
    mnemonic: str
    unit: str
    value: str
    description: str


@dataclass(frozen=True)
class Curve:
    """One log.

    Attributes:
        values: (n,) or (n, bins) floats; NaN where null or screened out.
        unit: the standard unit, or the file's own for a curve that has no standard.
        source: the mnemonic as in the file.
        matrix: the rock that a neutron log is scaled for; "" if not stated.
    """

    values: np.ndarray
    unit: str
    source: str
    description: str = ""
    matrix: str = ""


@dataclass(frozen=True)
class Top:
    """A zone that starts at `depth` (m) and ends at `base`, or else at the next top."""

    zone: str
    depth: float
    base: float | None = None


@dataclass(frozen=True)
class VerticalTop(Top):
    """A top as its file gives it: in true vertical depth below the logs' datum, or below sea level."""

    is_subsea: bool = False


@dataclass(frozen=True)
class Trajectory:
    """True vertical depths at (n,) ascending measured depths, in m. Unless `is_tied`, only
    differences hold.
    """

    depth: np.ndarray
    tvd: np.ndarray
    is_tied: bool


@dataclass(frozen=True)
class Overrule:
    """The user's word that a log is sound, or faulty, from `top` to `base` (m). Later ones win."""

    log: str
    sound: bool
    top: float = -np.inf
    base: float = np.inf


@dataclass(frozen=True)
class Dropped:
    """Rows of a file that were left out. `lines` are numbered as an editor or spreadsheet shows them."""

    reason: str
    file: str
    lines: np.ndarray


@dataclass(frozen=True)
class RunShift:
    """The shift of one core run, with its evidence: log depth = core depth + shift (m).

    Attributes:
        status: "matched", "given" (by the user), "aligned" (needs no shift) or "uncertain".
        log: the curve matched against; `r_before` and `r_after` are its correlations with the core,
            signed so that agreement is positive.
        probability: that the true shift is within 0.5 m of the best one.
    """

    run: str
    top: float
    base: float
    plugs: int
    shift: float
    status: Literal["matched", "given", "aligned", "uncertain"]
    reason: str
    log: str = ""
    r_before: float = np.nan
    r_after: float = np.nan
    probability: float = np.nan


@dataclass(frozen=True)
class Core:
    """The n plugs of a well, in file order.

    Attributes:
        depth: (n,) log depth in m, after any shift. `driller_depth` is the depth before it.
        file_depth: (n,) the depth as the core's file has it, in that file's unit.
        values: for every target, (n,) in its unit; NaN where not measured, and above zero if logarithmic.
        censored: for every target, (n,) True where the value is a detection limit.
        run: (n,) core run labels; "" where unknown.
        basis: how each measured target was measured, such as "gas, horizontal".
        source: the header of each measured target's column.
        missing: for each target, (n,) the reason for each NaN; "" elsewhere.
        file, line: (n,) where each plug stands.
        row: (n,) each plug's row in the well's curves, where one file holds both logs and core.
        dropped: rows of the core's files that are not plugs.
        labels: (n,) categories from each column of a core sheet that may be a label, by `label_key`.
    """

    depth: np.ndarray
    driller_depth: np.ndarray
    file_depth: np.ndarray
    values: dict[str, np.ndarray]
    censored: dict[str, np.ndarray]
    run: np.ndarray
    basis: dict[str, str]
    source: dict[str, str]
    missing: dict[str, np.ndarray]
    file: np.ndarray
    line: np.ndarray
    row: np.ndarray | None = None
    shifts: tuple[RunShift, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    labels: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.depth)

    def has(self, target: str) -> np.ndarray:
        """(n,) True for the plugs with a measurement of the target."""
        return np.isfinite(self.values[target]) if target in self.values else np.zeros(len(self), bool)

    def drop(self, rows: np.ndarray, reason: str) -> "Core":
        """Without the masked plugs, which are put on record."""
        files = dict.fromkeys(self.file[rows])
        left = [Dropped(reason, file, self.line[rows & (self.file == file)]) for file in files]
        kept = _per_plug([self], lambda arrays: arrays[0][~rows])
        return replace(
            kept, row=None if self.row is None else self.row[~rows], dropped=(*self.dropped, *left)
        )

    def followed_by(self, others: Sequence["Core"]) -> "Core":
        cores = [self, *others]
        dropped = tuple(rows for core in cores for rows in core.dropped)
        return replace(_per_plug(cores, np.concatenate), row=None, dropped=dropped)


def _per_plug(cores: Sequence[Core], combine: Callable[[list[np.ndarray]], np.ndarray]) -> Core:
    """The first core, with each array over plugs combined from those of all."""
    arrays: dict[str, Any] = {}
    for name in ("depth", "driller_depth", "file_depth", "run", "file", "line"):
        arrays[name] = combine([getattr(core, name) for core in cores])
    for name in ("values", "censored", "missing"):
        arrays[name] = {t: combine([getattr(core, name)[t] for core in cores]) for t in cores[0].values}
    labels = {
        name: combine([core.labels.get(name, np.full(len(core), "", dtype=object)) for core in cores])
        for name in dict.fromkeys(name for core in cores for name in core.labels)
    }
    return replace(cores[0], **arrays, labels=labels)


@dataclass(frozen=True)
class FurtherCore:
    """A target that joins the well's core only when it is asked for.

    Attributes:
        core: its plugs, if the well has any that could be read.
        notes, problem: how it was read, or why it could not be; these too wait until then.
    """

    target: Target
    core: Core | None = None
    notes: tuple[Note, ...] = ()
    problem: str = ""


@dataclass(frozen=True)
class Well:
    """Logs at n depths, with any core and tops.

    Attributes:
        depth: (n,) m, in the file's row order for a single log file; all NaN for a table without depths.
        file_depth: (n,) the same depths as in the file, in `depth_unit` ("m", "ft", "mm", "0.1 in", ...).
        curves: by standard name (GR, DT, RT, SP, RHOB, NPHI, CALI, TVD, ...), else by the file's name.
        identity: header items such as UWI, FLD and COMP.
        origin: the log files' names, for messages.
        core_columns: columns that were measured on core, which may not be inputs.
        unusable: why a curve that the file has could not be taken, by standard name.
        dropped: rows of the log files that were left out.
        namesake: the name that its file gives it, if an earlier well has that too and `name` had to differ.
        stated_base: m; where the header says that the logs end, if the data stop short of it.
        labels: all that may serve as a label, by `label_key`. Only those in some well's `named_labels` do.
        overrules: what the study file says against the screening of logs, by their keys in `curves`.
        trajectory: from its deviation survey, which may reach beyond the logs.
        datum_elevation: m; the height above sea level of the point that its depths are measured from.
        alias: its name in other files, as a study file gives it.
    """

    name: str
    depth: np.ndarray
    file_depth: np.ndarray
    depth_unit: str
    curves: dict[str, Curve]
    identity: dict[str, str] = field(default_factory=dict)
    core: Core | None = None
    tops: tuple[Top, ...] = ()
    origin: str = ""
    core_columns: tuple[str, ...] = ()
    unusable: dict[str, str] = field(default_factory=dict)
    dropped: tuple[Dropped, ...] = ()
    namesake: str = ""
    header: tuple[HeaderItem, ...] = ()
    stated_base: float = np.nan
    labels: dict[str, LabelCurve | Intervals] = field(default_factory=dict)
    named_labels: tuple[str, ...] = ()
    overrules: tuple[Overrule, ...] = ()
    further: dict[str, FurtherCore] = field(default_factory=dict)
    trajectory: Trajectory | None = None
    datum_elevation: float | None = None
    alias: str = ""

    def target(self, name: str) -> Target:
        """A target that its core has."""
        return TARGETS.get(name) or self.further[name].target

    def is_cored(self, target: str | None = None) -> bool:
        """Whether it has a measurement of the target, or of any target."""
        core = self.core
        return core is not None and any(
            core.has(each).any() for each in ([target] if target else core.values)
        )

    def label_names(self) -> list[str]:
        """Every label that could be named."""
        return list(dict.fromkeys([*self.labels, *(self.core.labels if self.core else ())]))

    def find_curve(self, name: str) -> str | None:
        """The key in `curves` that a user means by `name`: whatever the case, or by an alias."""
        if name in self.curves:
            return name
        wanted = squeeze(name)
        by_key = (key for key in self.curves if squeeze(key) == wanted)
        by_source = (key for key, curve in self.curves.items() if squeeze(curve.source) == wanted)
        standard = standard_name(name)
        return next(by_key, None) or next(by_source, None) or (standard if standard in self.curves else None)

    def curve(self, name: str) -> Curve:
        """The curve that a user means by `name`, or an InputError that lists the curves."""
        key = self.find_curve(name)
        if key is not None:
            return self.curves[key]
        if name in self.unusable:
            raise InputError(self.unusable[name])
        raise InputError(
            f"Well {self.name} ({self.origin}) has no curve {name}. Its curves are: "
            f"{', '.join(self.curves) or 'none'}. If one of them is {name}, rename it or say so in a "
            f'study file: curves = {{ {name} = "..." }}.'
        )

    def log_matrix(self, inputs: Sequence[str]) -> np.ndarray:
        """(n, d) readings in standard units; NaN where missing or impossible."""
        columns = [self.curve(name).values for name in inputs]
        for name, values in zip(inputs, columns, strict=True):
            if values.ndim != 1:
                raise InputError(f"{name} of well {self.name} is an array at each depth. Choose plain logs.")
        return np.column_stack(columns) if columns else np.empty((len(self.depth), 0))

    def logs_at_plugs(self, inputs: Sequence[str]) -> np.ndarray:
        """(plugs, d) readings at the core's log depths; NaN in a gap of the log."""
        assert self.core is not None
        logs = self.log_matrix(inputs)
        if self.core.row is not None:
            return logs[self.core.row]
        return sample_at(self.depth, logs, self.core.depth)
