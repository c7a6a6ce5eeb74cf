"""Say once what is wrong with many wells, without hiding the worst of them."""

import re
from collections.abc import Iterable, Sequence

from bayes_petro.wells.well import Note

_FILE = re.compile(r"[^\s\"(]+\.[A-Za-z]\w{1,7}\b")
_FIGURE = re.compile(r"(?<![\w\"])[-+]?\d(?:[\d,]*\d)?(?:\.\d+)?(?:e[-+]?\d+)?")
_MOST_IN_FULL = 4


def merged_warnings(notes: Iterable[Note]) -> list[str]:
    """The warnings among `notes`. Of many that differ only in well, file and figures, the extremes are given.

    Every well is named, and each figure is shown where it is largest and where it is smallest.
    """
    alike: dict[str, list[Note]] = {}
    for note in dict.fromkeys(note for note in notes if note.level == "warning"):
        shape = _FIGURE.sub("#", _FILE.sub("FILE", note.text)) if note.well else f"alone: {note.text}"
        alike.setdefault(shape, []).append(note)
    return [line for group in alike.values() for line in _merge(group)]


def _merge(notes: Sequence[Note]) -> list[str]:
    if len(notes) > 1 and len({note.text for note in notes}) == 1:
        return [f"{_wells(notes)}: {notes[0].text}"]
    if len(notes) <= _MOST_IN_FULL:
        return list(map(str, notes))
    figures = [_FIGURE.findall(_FILE.sub("", note.text)) for note in notes]
    sizes = [
        [abs(float(figure.replace(",", ""))) for figure in column] for column in zip(*figures, strict=True)
    ]
    extremes = {column.index(end(column)) for column in sizes if len(set(column)) > 1 for end in (min, max)}
    shown = extremes or {0}
    lines = [str(note) for index, note in enumerate(notes) if index in shown]
    if rest := [note for index, note in enumerate(notes) if index not in shown]:
        lines[-1] += f" Likewise {_wells(rest)}{', with figures between those shown' if extremes else ''}."
    return lines


def _wells(notes: Sequence[Note]) -> str:
    return ", ".join(dict.fromkeys(note.well for note in notes))
