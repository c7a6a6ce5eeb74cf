"""Write curves on a well's own depths, as LAS 2.0 or CSV."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii

from bayes_petro.errors import InputError
from bayes_petro.io.writers.atomic import atomic_path
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.wells.header import POSITION_ITEMS
from bayes_petro.wells.units import METRES, written_depth_unit
from bayes_petro.wells.well import Well

NULL = -999.25
DIGITS = 6
_DEPTH_DIGITS = 12
_MOST_DECIMALS = 20
_ROWS_AT_A_TIME = 32_768
_COLUMN_WIDTH = 11
_END = "\r\n"  # LAS 2.0 asks for these line ends, and for ASCII
_TIME_OF_DAY = re.compile(
    r"(?:^|T|,? )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?![\d:])(?: ?(?:[AP]M|Z|UTC|[+-]\d\d:?\d\d))?", re.IGNORECASE
)

_REQUIRED_ITEMS = {
    "COMP": "Company",
    "WELL": "Well",
    "FLD": "Field",
    "LOC": "Location",
    "CTRY": "Country",
    "SRVC": "Service company",
    "DATE": "Log date",
    "UWI": "Unique well identifier",
}


@dataclass(frozen=True)
class OutputCurve:
    """(n,) values on the well's depths; NaN is written as null."""

    name: str
    values: np.ndarray
    unit: str = ""
    description: str = ""


def check_curve_path(path: Path) -> None:
    """Raise unless `write_curves` can write to `path`. Call it before the work starts."""
    if path.suffix.lower() not in (".las", ".csv") or path.is_dir():
        raise InputError(f"Cannot write curves to {path}. Give --out a file name that ends in .las or .csv.")


def write_curves(
    path: Path, well: Well, curves: Sequence[OutputCurve], provenance: Mapping[str, str]
) -> None:
    """Write DEPT and `curves`, with six significant digits, in the format that the suffix names.

    DEPT is in the unit of the well's file, except that LAS gets m for mm or cm, and ft for inches.
    `provenance` (label to text) goes in the ~Other section of a LAS file; CSV has no place for it.
    """
    check_curve_path(path)
    if path.suffix.lower() == ".las":
        _write_las(path, well, curves, provenance)
        return
    columns = {"DEPT": well.file_depth} | {curve.name: rounded(curve.values, DIGITS) for curve in curves}
    write_csv(pd.DataFrame(columns, copy=False), path)


def _write_las(path: Path, well: Well, curves: Sequence[OutputCurve], provenance: Mapping[str, str]) -> None:
    if not len(well.file_depth) or not np.isfinite(well.file_depth).all():
        raise InputError(
            f"{well.origin or well.name} does not give a depth on every row, which a LAS file needs. "
            "Give --out a file name that ends in .csv."
        )
    unit = written_depth_unit(well.depth_unit)  # LAS 2.0 allows metres and feet alone
    depth = rounded(well.file_depth * (METRES[well.depth_unit] / METRES[unit]), _DEPTH_DIGITS)
    if unit != well.depth_unit:
        provenance = {
            **provenance,
            "Depth": f"converted from {well.depth_unit}, which LAS 2.0 does not allow",
        }
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        file.write(_header(well, depth, unit.upper(), curves, provenance).encode())
        for first in range(0, len(depth), _ROWS_AT_A_TIME):
            rows = slice(first, first + _ROWS_AT_A_TIME)
            columns = [depth[rows], *(rounded(curve.values[rows], DIGITS) for curve in curves)]
            lines = pc.binary_join_element_wise(*map(_cells, columns), " ")
            file.write(pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), _END)[0].as_buffer())
            file.write(_END.encode())


def rounded(values: np.ndarray, digits: int) -> np.ndarray:
    """Values to `digits` significant digits, so that they print short. Infinities become NaN."""
    values = np.where(np.isfinite(values), values, np.nan).astype(float, copy=False)
    size = np.floor(np.log10(np.abs(values), where=np.abs(values) > 0, out=np.zeros(len(values))))
    decimals = np.clip(digits - 1 - size, 0, _MOST_DECIMALS).astype(np.intp)
    scale = (10.0 ** np.arange(_MOST_DECIMALS + 1))[decimals]
    return np.rint(values * scale) / scale + 0.0  # adding zero turns -0 into 0


def _cells(values: np.ndarray) -> pa.Array:
    values = np.where(np.isnan(values), NULL, values)
    text = pa.array(values).cast(pa.string())
    # Arrow prints these with an exponent, which LAS 2.0 does not allow.
    extreme = (values != 0) & ((np.abs(values) < 1e-6) | (np.abs(values) >= 1e10))
    if extreme.any():
        plain = [np.format_float_positional(value, trim="-") for value in values[extreme]]
        text = pc.replace_with_mask(text, pa.array(extreme), pa.array(plain))
    return pc.ascii_lpad(text, _COLUMN_WIDTH)


def _header(
    well: Well, depth: np.ndarray, unit: str, curves: Sequence[OutputCurve], provenance: Mapping[str, str]
) -> str:
    lines = [
        "~Version",
        _item("VERS", "", "2.0", "CWLS log ASCII standard, version 2.0"),
        _item("WRAP", "", "NO", "One line for each depth"),
        "~Well",
        _item("STRT", unit, _number(depth[0]), "First depth"),
        _item("STOP", unit, _number(depth[-1]), "Last depth"),
        _item("STEP", unit, _number(_step(depth)), "Step, or 0 if it varies"),
        _item("NULL", "", _number(NULL), "Null value"),
        *_identity(well),
        "~Curve",
        _item("DEPT", unit, "", "Depth"),
        *(_item(curve.name, curve.unit, "", curve.description) for curve in curves),
    ]
    if position := _position(well):
        lines += ["~Parameter", *position]
    if well.name not in (well.identity.get("WELL", well.name), well.identity.get("WBN")):
        provenance = {**provenance, "Name in this run": well.name}
    if provenance:
        lines.append("~Other")
        lines += [_one_line(f"{label}: {text}").lstrip("~# ") for label, text in provenance.items()]
    return _END.join([*lines, "~ASCII", ""])


def _identity(well: Well) -> list[str]:
    """The items that LAS 2.0 requires, and all others that the input has under ~Well."""
    values = dict.fromkeys(_REQUIRED_ITEMS, "") | {"WELL": well.name} | well.identity
    # A colon would end the value, so the time of day goes.
    values["DATE"] = _TIME_OF_DAY.sub("", values["DATE"]).replace(":", "-")
    written = {item.mnemonic: item for item in reversed(well.header) if item.section == "well"}
    lines = []
    for key, value in values.items():
        unit, label = (written[key].unit, written[key].description) if key in written else ("", "")
        lines.append(_item(key, unit, value, _REQUIRED_ITEMS.get(key, label)))
    return lines


def _position(well: Well) -> list[str]:
    """The elevations and coordinates among the input's parameters."""
    items = {
        item.mnemonic: _item(item.mnemonic, item.unit, item.value, item.description)
        for item in reversed(well.header)
        if item.section == "parameter" and item.mnemonic in POSITION_ITEMS and item.value
    }
    return list(reversed(items.values()))


def _step(depth: np.ndarray) -> float:
    """The constant step, or 0. Rounded depths may stray by 1% of it."""
    if len(depth) < 2:
        return 0.0
    mean = (depth[-1] - depth[0]) / (len(depth) - 1)
    for digits in (4, 6, _DEPTH_DIGITS):
        step = float(f"{mean:.{digits}g}")
        if np.abs(depth - depth[0] - step * np.arange(len(depth))).max() <= 0.01 * abs(step):
            return step
    return 0.0


def _number(value: float) -> str:
    return np.format_float_positional(value, trim="0")


def _item(mnemonic: str, unit: str, value: str, description: str) -> str:
    """A header line. The first dot, the next space and a colon part its fields, so none may hold its own."""
    mnemonic = re.sub(r"[^\w\[\]-]", "_", anyascii(mnemonic))
    unit = re.sub(r"[\s:]", "", _one_line(unit)).strip(".")
    value, description = (
        re.sub(r"\.{2,}", ".", _one_line(text)).replace(":", ";") for text in (value, description)
    )
    return f"{f'{mnemonic:<4}.{unit}':<18} {value:<24} : {description}"


def _one_line(text: str) -> str:
    plain = anyascii(" ".join(text.split()))
    return " ".join("".join(letter if letter.isprintable() else " " for letter in plain).split())
