"""Pair each data section of a LAS file with its header, which lasio reads."""

import io
import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.io.formats.sheet import check_shape
from bayes_petro.wells.header import is_kept_parameter
from bayes_petro.wells.well import HeaderItem

_TITLES = {"V": "~Version", "W": "~Well", "C": "~Curve", "P": "~Parameter"}
_LAS3_KINDS = {"DEFINITION": "C", "PARAMETER": "P", "DATA": "A"}
# The dot of .1IN would be taken for the one that ends the mnemonic.
_TENTH_INCH = re.compile(r"(?im)^([ \t]*\w+[ \t]*)\.0?\.1 ?IN\b")


class Section(NamedTuple):
    """`body` starts with the end of the title's line, which is line `line` of the file."""

    title: str
    body: str
    line: int

    @property
    def name(self) -> str:
        return (re.findall(r"[^\s|~]+", self.title.upper()) or [""])[0]

    @property
    def kind(self) -> str:
        """V, W, C, P or A for a section on the well or its logs; LAS 3.0 has others for core, tops..."""
        if part := re.match(r"(\w+?)_(DEFINITION|PARAMETER|DATA)", self.name):
            return _LAS3_KINDS[part[2]] if part[1] in ("LOG", "ASCII") else ""
        return "" if self.name.startswith(("CORE", "PERF")) else self.name[:1]


@dataclass(frozen=True)
class Header:
    """`curves` are lasio's. `version` has the values under ~Version, in upper case."""

    version: dict[str, str]
    items: tuple[HeaderItem, ...]
    curves: Any


def data_sets(path: Path, text: str) -> list[tuple[Header, Section]]:
    """Each section of log data that has rows, with the header that applies to it."""
    sections = _sections(text)
    bodies = {section.kind: section.body for section in reversed(sections)}
    by_name = {section.name: section.body for section in sections if section.kind == "C"}
    sets, latest = [], dict[str, str]()
    for section in sections:
        if section.kind != "A":
            latest.setdefault(section.kind, section.body)
        elif re.search(r"\n[ \t]*[^#\s]", section.body):
            bodies, latest = bodies | latest, {}
            definition = section.title.upper().partition("|")[2].strip()
            named = {"C": by_name[definition]} if definition in by_name.keys() - {"CURVE"} else {}
            sets.append((_read_header(path, bodies | named), section))
    if not sets:
        _read_header(path, bodies)  # a file that is no LAS at all is told so
        raise InputError(f"{path} has no data rows under ~A. Export the log again, with its data.")
    return sets


def _sections(text: str) -> list[Section]:
    text = "\n" + text
    marks = list(re.finditer(r"\n[ \t]*(~[^\n]*)", text))
    sections, line, counted = [], 0, 0
    for mark, end in zip(marks, [*(mark.start() + 1 for mark in marks[1:]), len(text)], strict=False):
        line, counted = line + text.count("\n", counted, mark.end()), mark.end()
        sections.append(Section(mark[1], text[mark.end() : end], line))
    return sections


def _read_header(path: Path, bodies: dict[str, str]) -> Header:
    import lasio

    logging.getLogger("lasio").setLevel(logging.ERROR)
    if not bodies.get("C", "").strip():
        raise InputError(f"{path} has no ~Curve section, so it is not a LAS well log. Export it as LAS 2.0.")
    check_shape(path, 0, bodies["C"].count("\n"))
    bodies = bodies | {"P": _kept_parameters(bodies.get("P", ""))}
    text = "".join(f"{title}{bodies.get(kind, '')}\n" for kind, title in _TITLES.items())
    try:
        las = lasio.read(
            io.StringIO(_TENTH_INCH.sub(r"\1.0.1IN", text)),
            ignore_data=True,
            ignore_header_errors=True,
            mnemonic_case="preserve",
        )
    except (KeyError, ValueError, IndexError, lasio.exceptions.LASHeaderError) as error:
        raise InputError(f"{path}: the header cannot be read ({error}). Export the log as LAS 2.0.") from None
    if not len(las.curves):
        raise InputError(f"{path} lists no curves under ~Curve. Export the log again.")
    version = {item.original_mnemonic.upper(): str(item.value).upper() for item in las.version}
    items = (*_items("well", las.well, bodies.get("W", "")), *_items("parameter", las.params, bodies["P"]))
    return Header(version, items, las.curves)


def _kept_parameters(body: str) -> str:
    """A service company lists hundreds, which lasio is slow to read."""
    lines = re.finditer(r"\n[ \t]*([^#.\s]+)[ \t]*\.[^\n]*", body)
    return "".join(line[0] for line in lines if is_kept_parameter(line[1], line[0].rpartition(":")[2]))


def _items(section: str, parsed: Any, written: str) -> list[HeaderItem]:
    items = []
    for item in parsed:
        name, value = item.original_mnemonic.upper(), str(item.value).strip()
        if not isinstance(item.value, str):  # lasio makes a number of a name such as 007 or 1.10
            lines = re.findall(rf"(?im)^\s*{re.escape(name)}\s*\.\S*(.*)$", written)
            parts = [part.strip() for line in lines for part in line.split(":")]
            value = next((part for part in parts if number_in(part) == item.value), value)
        items.append(HeaderItem(section, name, item.unit, value, str(item.descr)))
    return items


def number_in(text: str) -> float:
    """A header's value as a number, or NaN."""
    return float(pd.to_numeric(text.replace(",", "."), errors="coerce")) if text else np.nan


def applying_to(items: tuple[HeaderItem, ...], depth: np.ndarray) -> tuple[HeaderItem, ...]:
    """The items, but for LAS 3.0 parameters that are tied to an interval without any of these depths."""
    elsewhere = set()
    for item in items:
        if interval := re.fullmatch(r"(\d+\.?\d*)[,\s]+(\d+\.?\d*)", item.value):
            top, base = sorted(map(float, interval.groups()))
            elsewhere |= set() if ((depth > top) & (depth < base)).any() else {item.mnemonic}
    return tuple(
        item for item in items if item.description.partition("|")[2].strip().upper() not in elsewhere
    )
