"""Find a table's header among title rows, join its rows, and split units from names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayes_petro.io.formats.sheet import Column
from bayes_petro.io.formats.typed_numbers import looks_numeric
from bayes_petro.wells.core_columns import (
    RUN_HEADERS,
    ZONE_HEADERS,
    depth_kind,
    measure_of,
    names_wells,
    only_qualifies,
    scale_factor,
)
from bayes_petro.wells.mnemonics import standard_name
from bayes_petro.wells.names import squeeze
from bayes_petro.wells.units import canonical_unit

HEAD_ROWS = 200  # how far down a header is looked for
_MOST_HEADER_ROWS = 4
_BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
_NEVER_A_SUFFIX = frozenset({"v", "d", "ms", "nd", "sg", "pc", "fr", "in", "spu", "dpu", "k_m", "usf"})
_LABEL_HEADERS = frozenset((*RUN_HEADERS, *ZONE_HEADERS))


def heading(header: str) -> Column:
    """An empty column for a header such as "DT (us/ft)", "Por. [%]", "DEPT.F" or "RHOB_g_cc"."""
    header = " ".join(header.split())
    name, unit = _split_unit(header)
    return Column(header, name.strip(" _,;:") or header, unit.strip(), np.empty(0))


def _split_unit(header: str) -> tuple[str, str]:
    groups = [group for group in _BRACKETS.finditer(header) if not group[1].strip().isdigit()]
    for group in reversed(groups):
        if canonical_unit(group[1]) is not None:
            return header[: group.start()] + header[group.end() :], group[1]
    for group in reversed(groups):  # "(air, mD)" or "(m RKB)"
        parts = re.split(r"[,;\s]+", group[1].strip())
        for i, part in enumerate(parts):
            if canonical_unit(part) and part.lower() not in _NEVER_A_SUFFIX:
                rest = " ".join(parts[:i] + parts[i + 1 :])
                return f"{header[: group.start()]}{rest} {header[group.end() :]}", part
    for cut in re.finditer(r"\s+in\s+|[\s_,./:-]+|(?=%)", header):
        name, suffix = header[: cut.start()], header[cut.end() :]
        is_ratio = cut[0] == "/" and len(name) < 3  # Kv/Kh, 1/m
        in_brackets = suffix.count(")") != suffix.count("(") or suffix.count("]") != suffix.count("[")
        if name and not is_ratio and not in_brackets and suffix.lower() not in _NEVER_A_SUFFIX:
            for unit in (suffix, re.sub(r"_per_|_", "/", suffix)):
                if canonical_unit(unit) and (
                    suffix.lower() not in ("f", "m") or depth_kind(name) or "TVD" in name
                ):
                    return name, unit
    if groups and groups[-1].end() == len(header) and not looks_numeric(groups[-1][1].removesuffix("ms")):
        return header[: groups[-1].start()], groups[-1][1]
    return header, ""


def holds_labels(name: str) -> bool:
    return squeeze(name) in _LABEL_HEADERS or names_wells(name)


def is_known(cell: str) -> bool:
    column = heading(cell)
    return bool(
        holds_labels(column.name)
        or depth_kind(column.header)
        or standard_name(column.name)
        or measure_of(column.name, column.unit)
    )


@dataclass(frozen=True)
class Header:
    """The joined headers of a table, the index of its first data row, and the text above."""

    cells: list[str]
    data_start: int
    above: list[list[str]]


def header_score(row: Sequence[str]) -> int:
    """How much a row looks like a header: many cells, with names that we know."""
    words = [cell for cell in row if cell and not looks_numeric(cell)]
    if len(words) < 2 and not (words and is_known(words[0][:80])):
        return 0
    named = sum(len(cell) < 80 and not cell.endswith(":") and is_known(cell) for cell in words[:100])
    return len(words) + 3 * named


def find_header(rows: Sequence[Sequence[str]]) -> Header | None:
    """The header among a table's first rows, whose cells are stripped text. None if there is none."""
    numbers = [sum(map(looks_numeric, row)) for row in rows]
    scores: list[int] = []
    for i, row in enumerate(rows):
        if i >= 10 and min(numbers[i - 10 : i]) >= 2 and any(scores):  # well into the data
            break
        scores.append(header_score(row))
    if not any(scores):
        return None
    best = int(np.argmax(scores))
    is_data = 2 * numbers[best] >= sum(map(bool, rows[best]))
    if is_data and not any(is_known(cell) for cell in rows[best] if cell):
        return None
    start = best
    while (
        start and best - start < 2 and not numbers[start - 1] and _heads_groups(rows[start - 1], rows[best])
    ):
        start -= 1
    end = best + 1
    for i in range(best + 1, min(best + _MOST_HEADER_ROWS + 1, len(rows))):
        if numbers[i] and not _is_unit_row(rows[i]):
            break
        if _is_unit_row(rows[i]) or (i == end and _continues(rows[i], rows[best])):
            end = i + 1
    return Header(_join([row for row in rows[start:end] if any(row)]), end, [list(r) for r in rows[:start]])


def _is_unit_row(row: Sequence[str]) -> bool:
    cells = [cell for cell in row if cell and canonical_unit(cell) != ""]
    units = sum(bool(canonical_unit(cell) or _BRACKETS.fullmatch(cell) or _is_scale(cell)) for cell in cells)
    return units > sum(map(looks_numeric, cells)) and 2 * units >= len(cells)


def _is_scale(cell: str) -> bool:
    """True for "x1000" or "10^3 mD", but not for a number or an interval such as 10-11."""
    return len(cell) < 20 and bool(scale_factor(cell)) and not re.fullmatch(r"[\d.,eE+-]+", cell)


def _continues(row: Sequence[str], header: Sequence[str]) -> bool:
    """A row of text under the header, unless it is a lone label such as "Core 1" or the header again."""
    cells = [cell for cell in row if cell and canonical_unit(cell) != ""]
    return (
        list(row) != list(header)
        and any(only_qualifies(c) or is_known(c) or heading(c).unit for c in cells)
        and (len(cells) > 1 or not row[0])
    )


def _heads_groups(row: Sequence[str], header: Sequence[str]) -> bool:
    """Whether a row above the header belongs to it, as a merged "Permeability" cell does."""
    if any(cell.endswith(":") for cell in row) or list(row) == list(header):
        return False
    return any(
        len(cell) < 40 and (measure_of(heading(cell).name) or depth_kind(cell)) for cell in row[1:]
    ) or (sum(map(bool, row)) > 1 and _is_unit_row(header))


def _join(rows: Sequence[Sequence[str]]) -> list[str]:
    width = max(map(len, rows))
    grid = [[*row, *[""] * (width - len(row))] for row in rows]
    for upper, lower in zip(grid, grid[1:], strict=False):  # noqa: RUF007
        for i in range(1, width):  # a merged cell has its text in its first column only
            left = heading(upper[i - 1])
            spans = (measure_of(left.name) and only_qualifies(lower[i])) or (
                depth_kind(left.header) and depth_kind(lower[i])
            )
            if not upper[i] and spans:
                upper[i] = upper[i - 1]
    for row in grid[1:]:
        all_units = _is_unit_row(row) and not any(map(_BRACKETS.search, row))
        for i, cell in enumerate(row):
            is_unit = all_units or (canonical_unit(cell) is not None and cell.lower() != "v")
            if canonical_unit(cell) == "":
                row[i] = ""
            elif is_unit and not _BRACKETS.search(cell):
                row[i] = f"({cell})"
    return [" ".join(filter(None, cells)).lstrip("#").strip() for cells in zip(*grid, strict=True)]
