"""The study file: its keys, and messages for the ones that are wrong."""

import difflib
import math
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from bayes_petro.errors import InputError
from bayes_petro.io.formats.read import check_file
from bayes_petro.io.formats.sheet import read_text
from bayes_petro.io.meaning.tops import COLUMN_KEYS
from bayes_petro.targets import KNOWN_TARGETS, Target, declared_target
from bayes_petro.wells.matching import MAX_SHIFT
from bayes_petro.wells.mnemonics import ALIASES, standard_name
from bayes_petro.wells.units import METRES, QUANTITIES, canonical_unit

FORMAT = 1
_DEPTH_UNIT_KEYS = ("depth", "log_depth", "tops", "labels", "survey")
# Keys beside the targets' in `columns` and `units`, and columns beside theirs in the results.
_RESERVED = (*_DEPTH_UNIT_KEYS, "well", "base", "run", "zone", "top", "net", "pay", "gross", "kh", "flag")


def _nearest(key: str, valid: Iterable[str]) -> str:
    by_lower = {name.lower(): name for name in valid}
    nearest = difflib.get_close_matches(key.lower(), by_lower, n=1, cutoff=0)[0]
    return (
        f'"{key}" is not a key here. The nearest is "{by_lower[nearest]}"; all are: '
        f"{', '.join(by_lower.values())}"
    )


def _target_names(info: ValidationInfo) -> tuple[str, ...]:
    """The context of validation is the names that the file declares."""
    return (*KNOWN_TARGETS, *(info.context or ()))


def _keys(*fixed: str, targets: bool = True) -> AfterValidator:
    def check(table: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        valid = (*fixed, *_target_names(info)) if targets else fixed
        known = {name.lower(): name for name in valid}
        checked = {}
        for key, value in table.items():
            name = known.get(key.lower()) or standard_name(key)
            if name not in valid:
                raise ValueError(_nearest(key, valid))
            checked[name] = value
        return checked

    return AfterValidator(check)


def _check_units(units: dict[str, str]) -> dict[str, str]:
    for name, unit in units.items():
        quantity = KNOWN_TARGETS.get(name) or QUANTITIES.get(name)
        accepted = METRES if name in _DEPTH_UNIT_KEYS else quantity.factors if quantity else None
        if accepted and canonical_unit(unit) not in accepted:
            raise ValueError(f'"{unit}" is not a unit of {name}. Use one of {", ".join(accepted)}')
    return units


def _known_encoding(name: str) -> str:
    try:
        "text".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f'"{name}" is not an encoding. Use one such as "utf-8" or "windows-1251"') from None
    return name


def _rising(pair: tuple[float, float]) -> tuple[float, float]:
    if not pair[0] < pair[1]:
        raise ValueError("put the smaller number first")
    return pair


_AsList = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
_Bound = Annotated[float, Field(allow_inf_nan=True)]
_Range = Annotated[tuple[float, float], AfterValidator(_rising)]


class _Table(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, str_strip_whitespace=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        valid = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in valid:
                raise ValueError(_nearest(key, valid))
        return table


class BadHole(_Table):
    washout_in: PositiveFloat | None = None
    bit_size_in: PositiveFloat | None = None
    drho: PositiveFloat | None = None

    @model_validator(mode="after")
    def _has_a_limit(self) -> "BadHole":
        if self.washout_in is None and self.drho is None:
            raise ValueError("give washout_in, drho or both")
        return self


class Stress(_Table):
    porosity: Annotated[float, Field(gt=0, le=1.2)] = 1.0
    permeability: PositiveFloat = 1.0
    permeability_exponent: Annotated[float, Field(gt=0, le=3)] = 1.0


def _exclusion(entry: Any) -> Any:
    """From a depth, [top, base], or a table with either as its `depth`."""
    table = entry if isinstance(entry, dict) else {"depth": entry}
    return table | {"depth": [table["depth"]] * 2} if isinstance(table.get("depth"), int | float) else table


class Excluded(_Table):
    depth: tuple[float, float]
    target: str | None = None

    @model_validator(mode="after")
    def _is_sound(self, info: ValidationInfo) -> "Excluded":
        if self.depth[0] != self.depth[1]:
            _rising(self.depth)
        if self.target not in (None, *_target_names(info)):
            raise ValueError(f'"{self.target}" is not a target. Use one of {", ".join(_target_names(info))}')
        return self


class Declared(_Table):
    """A core property that is to be a target."""

    column: str | None = None
    unit: str
    scale: Literal["linear", "log"]
    bounds: Annotated[tuple[_Bound, _Bound], AfterValidator(_rising)]

    @model_validator(mode="after")
    def _fits_its_scale(self) -> "Declared":
        if self.scale == "log" and self.bounds[0] < 0:
            raise ValueError('a log scale has no negative values. Start the bounds at 0, or use "linear"')
        return self


def _free_names(declared: dict[str, Declared]) -> dict[str, Declared]:
    """A name becomes an option's value, a file's name and the start of curves' mnemonics."""
    taken = {*KNOWN_TARGETS, *(target.mnemonic.lower() for target in KNOWN_TARGETS.values()), *_RESERVED}
    for name in declared:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,31}", name):
            raise ValueError(f'"{name}" cannot name a target. Use up to 32 lower-case letters, digits and _')
        if name in taken or name.upper() in QUANTITIES:
            raise ValueError(f'"{name}" has a meaning already. Choose another name, such as "core_{name}"')
    return declared


class LogInterval(_Table):
    """A log, or a part of it, with depths in the logs' own unit."""

    model_config = ConfigDict(frozen=True)

    log: Annotated[str, Field(min_length=1)]
    top: Annotated[float, Field(alias="from")] = -math.inf
    base: Annotated[float, Field(alias="to")] = math.inf

    @model_validator(mode="after")
    def _goes_down(self) -> "LogInterval":
        _rising((self.top, self.base))
        return self


_WholeLog = BeforeValidator(lambda entry: entry if isinstance(entry, dict) else {"log": entry})
_LogIntervals = Annotated[list[Annotated[LogInterval, _WholeLog]], _AsList]


def _by_name(labels: Any) -> Any:
    """A curve's name, or a list of them, is short for a table in which each names itself."""
    names = [labels] if isinstance(labels, str) else labels
    return {str(name): name for name in names} if isinstance(names, list) else labels


class Settings(_Table):
    """Keys that may stand at the top, for every well, or in one well."""

    tops: str | None = None
    survey: str | None = None
    datum_elevation_m: Annotated[float, Field(ge=-500, le=6000)] | None = None
    tops_columns: Annotated[dict[str, str], _keys(*COLUMN_KEYS, targets=False)] = {}
    labels: Annotated[dict[str, str], BeforeValidator(_by_name)] = {}
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    neutron_matrix: Literal["limestone", "sandstone", "dolomite"] | None = None
    columns: Annotated[dict[str, str], _keys("well", "depth", "base", "run")] = {}
    curves: Annotated[dict[str, str], _keys("well", "depth", *ALIASES, targets=False)] = {}
    units: Annotated[dict[str, str], _keys(*_DEPTH_UNIT_KEYS, *QUANTITIES), AfterValidator(_check_units)] = {}
    basis: Annotated[dict[str, str], _keys()] = {}
    null: Annotated[list[float | str], _AsList] = []
    detection_limit: PositiveFloat | None = None
    depth_range_m: _Range | None = None
    match: bool | None = None
    max_shift_m: Annotated[float, Field(gt=0, le=50)] = MAX_SHIFT
    stress: Stress | None = None
    bad_hole: BadHole | None = None
    sound: _LogIntervals = []
    faulty: _LogIntervals = []
    normalise_gr: _Range | None = None
    sp_baseline_m: Annotated[float, Field(ge=1, le=1e5)] | None = None


class WellEntry(Settings):
    name: Annotated[str, Field(min_length=1)]
    logs: Annotated[list[str], _AsList, Field(min_length=1)]
    core: Annotated[list[str], _AsList] = []
    alias: str = ""
    sheet: str | None = None
    exclude: Annotated[list[Annotated[Excluded, BeforeValidator(_exclusion)]], _AsList] = []
    shift_m: float | dict[str, float] | None = None


class StudyFile(Settings):
    format: int = FORMAT
    shifts: str | None = None
    targets: Annotated[dict[str, Declared], AfterValidator(_free_names)] = {}
    well: Annotated[list[WellEntry], _AsList, Field(min_length=1)]

    def declared(self) -> tuple[Target, ...]:
        return tuple(
            declared_target(name, each.unit, each.scale == "log", each.bounds)
            for name, each in self.targets.items()
        )

    def wells(self) -> list[WellEntry]:
        """The wells, with the keys at the top filled in. Tables such as `units` are merged key by key.

        `sound` and `faulty` are left as they are, since those at the top and a well's own both count.
        """
        filled = []
        for entry in self.well:
            inherited = {}
            for key in self.model_fields_set & Settings.model_fields.keys() - {"sound", "faulty"}:
                shared = getattr(self, key)
                if isinstance(shared, dict):
                    inherited[key] = shared | getattr(entry, key)
                elif key not in entry.model_fields_set:
                    inherited[key] = shared
            columns = {name: each.column for name, each in self.targets.items() if each.column}
            inherited["columns"] = columns | inherited.get("columns", entry.columns)
            filled.append(entry.model_copy(update=inherited))
        return filled


def read_study_file(path: Path) -> StudyFile:
    check_file(path, megabytes=5)
    try:
        document = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Put text in straight quotes ("a.las") and write paths with '
            "/ or in single quotes."
        ) from None
    if str(version := document.pop("format", FORMAT)) != str(FORMAT):
        raise InputError(
            f"{path} has format = {version}, and this release reads {FORMAT}. Upgrade bayes-petro."
        )
    try:
        declared = document.get("targets")
        return StudyFile.model_validate(document, context=declared if isinstance(declared, dict) else ())
    except ValidationError as error:
        problem = error.errors()[0]
        place = [f"number {p + 1}" if isinstance(p, int) else p for p in problem["loc"] if p != "float"]
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "missing":
            message = "this key is required; add it"
        where = f", {' '.join(place)}" if place else ""
        raise InputError(f"{path}{where}: {message}.") from None
