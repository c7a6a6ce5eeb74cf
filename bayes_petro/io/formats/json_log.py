"""Read the JSON Well Log Format: a list of logs, each with a header, curve definitions and rows."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.formats.log_index import by_depth
from bayes_petro.io.formats.sheet import Column, Sheet, check_shape, numbered, read_text
from bayes_petro.io.formats.tables import stack_arrays
from bayes_petro.io.formats.typed_numbers import parse_columns
from bayes_petro.wells.header import is_kept_parameter
from bayes_petro.wells.well import HeaderItem

_IDENTITY = {"WELL": "well", "WBN": "wellbore", "FLD": "field", "COMP": "operator", "SRVC": "serviceCompany"}


def read_json_log(path: Path, encoding: str | None = None) -> list[Sheet]:
    try:
        document = json.loads(read_text(path, encoding))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). Export it again.") from None
    logs = document if isinstance(document, list) else [document]
    if not logs or not all(map(_is_log, logs)):
        raise InputError(
            f'{path} is not in the JSON Well Log Format, a list of logs that each have "curves" with names '
            'and "data" rows. Save other tables as CSV.'
        )
    return by_depth(path, [_sheet(path, log) for log in logs])


def _is_log(log: Any) -> bool:
    return (
        isinstance(log, dict)
        and all(isinstance(log.get(key), list) and log[key] for key in ("curves", "data"))
        and isinstance(log.get("header") or {}, dict)
        and all(isinstance(curve, dict) and isinstance(curve.get("name"), str) for curve in log["curves"])
    )


def _sheet(path: Path, log: dict[str, Any]) -> Sheet:
    curves, rows = log["curves"], log["data"]
    check_shape(path, len(rows), len(curves))
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list) or len(row) != len(curves):
            raise InputError(
                f"{path}: data row {number} must have {len(curves)} values. Use null for a missing one."
            )
    lines = np.arange(len(rows)) + 1
    headers = numbered([curve["name"] for curve in curves])
    columns = []
    for header, curve, cells in zip(headers, curves, zip(*rows, strict=True), strict=True):
        unit, description = (str(curve.get(key) or "") for key in ("unit", "description"))
        column = Column(header, curve["name"], unit, np.empty(0), description)
        kinds = set(map(type, cells))
        if list in kinds:
            values = stack_arrays(cells, f'{path}: "{header}"')
            columns.append(replace(column, values=values[:, 0] if values.shape[1] == 1 else values))
        elif kinds <= {int, float, type(None)}:
            columns.append(replace(column, values=np.array(cells, dtype=float)))
        else:
            columns += parse_columns([column], [pd.Series(cells, dtype="str")], lines)
    items = log.get("header") or {}
    identity = {item: str(items[key]) for item, key in _IDENTITY.items() if items.get(key)}
    well = identity.get("WBN") or identity.get("WELL", "")
    return Sheet(str(path), tuple(columns), lines, True, well, path.stem, identity, header=_header(items))


def _header(items: dict[str, Any]) -> tuple[HeaderItem, ...]:
    """The parameters that we use, from plain keys or from a table of "objects" under "attributes"."""
    found: list[tuple[str, Any, Any, Any]] = []
    for key, value in items.items():
        if isinstance(value, str | int | float):
            is_elevation = key == "elevation"  # the format gives it in m
            found.append(("ELEV", "m", value, "Elevation") if is_elevation else (key, "", value, ""))
        elif _is_table(value):
            attributes = [str(attribute).lower() for attribute in value["attributes"]]
            for name, cells in value["objects"].items():
                row = dict(zip(attributes, cells if isinstance(cells, list) else (), strict=False))
                description = row.get("description") or row.get("long-name")
                found.append((name, row.get("unit"), row.get("value", row.get("values")), description))
    return tuple(
        HeaderItem("parameter", name.upper(), str(unit or ""), str(value), str(description or ""))
        for name, unit, value, description in found
        if value is not None and is_kept_parameter(name, str(description))
    )


def _is_table(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(value.get("attributes"), list)
        and isinstance(value.get("objects"), dict)
    )
