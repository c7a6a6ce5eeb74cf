"""Read the depth-indexed frames of a DLIS file."""

from pathlib import Path
from typing import Any

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import Column, Sheet, check_shape, numbered
from bayes_petro.wells.units import METRES, canonical_unit
from bayes_petro.wells.well import Note


def read_dlis(path: Path) -> list[Sheet]:
    from dlisio import common, dlis

    common.set_encodings(["latin1"])
    try:
        with dlis.load(str(path)) as logical_files:
            frames = [(file, frame) for file in logical_files for frame in file.frames]
            by_depth = [(file, frame) for file, frame in frames if _is_by_depth(frame)]
            skipped = len(frames) - len(by_depth)
            notes = (Note("info", "", f"{path.name}: {skipped} frames not indexed by depth were skipped."),)
            sheets = [_sheet(path, file, frame, notes if skipped else ()) for file, frame in by_depth]
    except InputError:
        raise
    except (RuntimeError, EOFError, ValueError, OSError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(
            f"{path} cannot be read as DLIS ({cause}). Get a whole copy, or export LAS."
        ) from None
    if not sheets:
        raise InputError(f"{path} has no frame indexed by depth. Export the logs against depth.")
    return sheets


def _is_by_depth(frame: Any) -> bool:
    return bool(frame.channels) and (
        frame.index_type == "BOREHOLE-DEPTH"
        or (frame.index_type != "VERTICAL-DEPTH" and canonical_unit(frame.channels[0].units or "") in METRES)
    )


def _sheet(path: Path, file: Any, frame: Any, notes: tuple[Note, ...]) -> Sheet:
    data = frame.curves(strict=False)
    check_shape(path, len(data), len(frame.channels))
    headers = numbered([channel.name for channel in frame.channels])
    columns = []
    for header, channel, field in zip(headers, frame.channels, data.dtype.names[1:], strict=True):
        if data[field].dtype.kind in "fiu" and data[field].ndim <= 2:
            description = channel.long_name if isinstance(channel.long_name, str) else ""
            columns.append(
                Column(header, channel.name, channel.units or "", data[field].astype(float), description)
            )
    items = {"WELL": "well_name", "FLD": "field_name", "COMP": "company", "UWI": "well_id"}
    found = {item: getattr(origin, name) for origin in file.origins[:1] for item, name in items.items()}
    identity = {item: str(value).strip() for item, value in found.items() if value and str(value).strip()}
    lines = np.arange(len(data)) + 1
    return Sheet(
        str(path), tuple(columns), lines, True, identity.get("WELL", ""), path.stem, identity, notes=notes
    )
