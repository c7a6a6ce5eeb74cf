"""Read the depth-indexed frames of a DLIS file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.formats.log_index import by_depth
from bayes_petro.io.formats.sheet import Column, Sheet, check_shape, numbered
from bayes_petro.wells.core_columns import depth_kind
from bayes_petro.wells.header import is_kept_parameter
from bayes_petro.wells.units import METRES, canonical_unit
from bayes_petro.wells.well import HeaderItem, Note

_IDENTITY = {"WELL": "well_name", "FLD": "field_name", "COMP": "company", "UWI": "well_id"}


def read_dlis(path: Path) -> list[Sheet]:
    from dlisio import common, dlis

    common.set_encodings(["latin1"])
    try:
        with dlis.load(str(path)) as logical_files:
            frames = [(file, frame) for file in logical_files for frame in file.frames]
            # The channels give a row's layout, so without one of them none of the frame can be read.
            whole = [(file, frame) for file, frame in frames if all(c is not None for c in frame.channels)]
            sheets = [_sheet(path, file, frame) for file, frame in whole if _is_by_depth(frame)]
    except InputError:
        raise
    except (RuntimeError, EOFError, ValueError, OSError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(
            f"{path} cannot be read as DLIS ({cause}). Get a whole copy, or export LAS."
        ) from None
    fault = f"{len(frames) - len(whole)} frame(s) list a channel that the file does not define"
    if not sheets and len(whole) < len(frames):
        raise InputError(f"{path} cannot be read: {fault}. Get a whole copy, or export LAS.")
    if not sheets:
        raise InputError(f"{path} has no frame indexed by depth. Export the logs against depth.")
    first, *rest = by_depth(path, sheets, skipped=len(whole) - len(sheets))
    if len(whole) < len(frames):
        note = Note("warning", "", f"{path.name}: {fault}, and were skipped.")
        first = replace(first, notes=(*first.notes, note))
    return [first, *rest]


def _is_by_depth(frame: Any) -> bool:
    """Without an index type the first channel is a curve like the others, so only its name can tell."""
    if not frame.channels or not _is_numeric(frame.channels[0]):
        return False
    index_type = (frame.index_type or "").upper()
    return "DEPTH" in index_type or ("TIME" not in index_type and bool(depth_kind(frame.channels[0].name)))


def _is_numeric(channel: Any) -> bool:
    return channel.dtype.base.kind in "fiu" and channel.dtype.ndim <= 1


def _sheet(path: Path, file: Any, frame: Any) -> Sheet:
    data = frame.curves(strict=False)
    check_shape(path, len(data), len(frame.channels))
    headers = numbered([channel.name for channel in frame.channels])
    columns = [
        Column(header, channel.name, channel.units or "", data[field].astype(float), _long_name(channel))
        for header, channel, field in zip(headers, frame.channels, data.dtype.names[1:], strict=True)
        if _is_numeric(channel)
    ]
    if "VERTICAL" in (frame.index_type or "").upper():
        columns[0] = replace(columns[0], description="Vertical depth")
    found = {item: getattr(origin, name) for origin in file.origins[:1] for item, name in _IDENTITY.items()}
    identity = {item: str(value).strip() for item, value in found.items() if value and str(value).strip()}
    return Sheet(
        str(path),
        tuple(columns),
        np.arange(len(data)) + 1,
        is_log=True,
        well=identity.get("WELL", ""),
        title=path.stem,
        identity=identity,
        header_depth_units=_spacing_unit(frame, columns[0]),
        header=_parameters(file),
    )


def _long_name(item: Any) -> str:
    return item.long_name if isinstance(item.long_name, str) else ""


def _unit(item: Any, attribute: str) -> str:
    units = item.attic[attribute].units if attribute in item.attic.keys() else ""  # noqa: SIM118
    return units if isinstance(units, str) else ""


def _spacing_unit(frame: Any, index: Column) -> dict[str, str]:
    """The unit of the frame's spacing, where that is the step of the index and so states its unit too."""
    unit = _unit(frame, "SPACING")
    if canonical_unit(unit) not in METRES or not isinstance(frame.spacing, int | float):
        return {}
    steps = np.abs(np.diff(index.values, axis=0))
    is_step = len(steps) and np.isclose(np.median(steps), abs(frame.spacing), rtol=0.01)
    return {"the frame's spacing": unit} if is_step else {}


def _parameters(file: Any) -> tuple[HeaderItem, ...]:
    return tuple(
        HeaderItem("parameter", item.name, _unit(item, "VALUES"), str(value).strip(), _long_name(item))
        for item in file.parameters
        if is_kept_parameter(item.name, _long_name(item))
        for value in item["VALUES"]
    )
