"""Read the JSON Well Log Format: a list of logs, each with a header, curve definitions and rows."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Column, Sheet, check_shape, numbered, read_text
from bayes_petro.io.formats.tables import stack_arrays
from bayes_petro.io.formats.typed_numbers import parse_columns

_IDENTITY = {"WELL": "well", "WBN": "wellbore", "FLD": "field", "COMP": "operator", "SRVC": "serviceCompany"}


def read_json_log(path: Path) -> list[Sheet]:
    try:
        document = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). Export it again.") from None
    logs = document if isinstance(document, list) else [document]
    if not logs or not all(map(_is_log, logs)):
        raise InputError(
            f'{path} is not in the JSON Well Log Format, a list of logs that each have "curves" with names '
            'and "data" rows. Save other tables as CSV.'
        )
    return [_sheet(path, log) for log in logs]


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
    return Sheet(str(path), tuple(columns), lines, True, well, path.stem, identity)
