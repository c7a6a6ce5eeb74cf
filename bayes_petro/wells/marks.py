"""Know a well again in a later run, so that its results are not lost to another well's."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bayes_petro.wells.names import squeeze, well_key
from bayes_petro.wells.well import Well

HEADER_NAMES = ("WBN", "WELL", "UWI", "API")
_PLACEHOLDER = re.compile(
    r"(WELL|WELLNAME|WELLBORE|NAME|UNKNOWN|UNNAMED|UNTITLED|NONE|NULL|NA|NAN|TBD|DEFAULT|TEST|DATA|LOGS?|"
    r"ANYWELL|NEWWELL|X+|0*|(SHEET|TABLE|TABELLE|FEUIL|BLAD|HOJA)\d*)"
)
_SAMPLED_ROWS = 1_000


class HeldWell(NamedTuple):
    """A well in an output. Two wells are the same if they share one of their `marks`."""

    name: str
    marks: list[str]


def held_well(well: Well, files: Sequence[Path], new_name: str | None = None) -> HeldWell:
    """Mark a well that was read from `files`.

    A well is known by its readings, and by its name and header. Where those say nothing, as with logs.las,
    its files' place stands in for them. `new_name` is one that the user gives it for this run.
    """
    name = new_name or well.name
    header = [well_key(text) for key in HEADER_NAMES if _is_name(text := well.identity.get(key, ""))]
    step = 1 + len(well.depth) // _SAMPLED_ROWS
    readings = [
        values[::step].tobytes() for values in (well.depth, *(c.values for c in well.curves.values()))
    ]
    marks: list[object] = [(header or well_key(well.name), hashlib.sha256(b"".join(readings)).digest())]
    if header or (_is_name(name) and all(name != file.stem for file in files)):
        marks.append((well_key(name), header))
    elif files:
        marks.append((name, [str(file.resolve()) for file in files]))
    return HeldWell(name, [hashlib.sha256(repr(mark).encode()).hexdigest()[:16] for mark in marks])


def _is_name(text: str) -> bool:
    return not _PLACEHOLDER.fullmatch(squeeze(text))
