"""What was read, what was dropped and how the run was made."""

import json
from typing import Any

import numpy as np
import pandas as pd

from bayes_petro.evaluation.comparison import Comparison
from bayes_petro.report.inspection import line_spans
from bayes_petro.report.matching import run_shifts
from bayes_petro.report.page.html import Block, Bullets, Details, Heading, Table
from bayes_petro.report.page.table_text import format_number
from bayes_petro.report.wording import capped, counted
from bayes_petro.wells.study import USED, Study

_OPEN_ROWS = 24
_OPEN_WELLS = 4
_MOST_RANGES = 8
_MOST_NOTES = 500


def folded(table: Table, summary: str) -> Block:
    """The table, behind its summary if it is long."""
    rows = len(table.frame)
    return table if rows <= _OPEN_ROWS else Details(f"{summary} ({counted(rows, 'row')})", [table])


def data_blocks(comparison: Comparison) -> list[Block]:
    study, statistics = comparison.study, _statistics(comparison)
    blocks: list[Block] = [Heading("Logs and core in each well")]
    blocks += (
        statistics
        if len(statistics) <= _OPEN_WELLS
        else [Details(counted(len(statistics), "well"), statistics)]
    )
    blocks += [Heading("Rows used and dropped"), *_rows(comparison)]
    blocks += [Heading("Core basis"), *_basis(comparison), Heading("Depth shifts"), *_shifts(study)]
    notes = sorted(study.notes, key=lambda note: note.level != "warning")
    lines = [f"Warning. {note}" if note.level == "warning" else str(note) for note in notes]
    if lines:
        listed = Bullets(capped(lines, _MOST_NOTES, "notes are shown by bayes-petro inspect"))
        blocks.append(Heading("How the files were understood"))
        blocks.append(listed if len(lines) <= _OPEN_ROWS else Details(counted(len(lines), "note"), [listed]))
    return blocks


def record_blocks(record: dict[str, Any]) -> list[Block]:
    """Settings, versions and checksums."""
    settings = dict(record.get("settings", {}))
    priors = settings.pop("priors", {})
    versions = ", ".join(f"{name} {version}" for name, version in record.get("versions", {}).items())
    values = pd.DataFrame({"Setting": list(settings), "Value": list(map(_setting, settings.values()))})
    prior_rows = [(name, f"{median:g}", f"{factor:g}") for name, (median, factor) in priors.items()]
    tables = [
        Table(values),
        Table(
            pd.DataFrame(prior_rows, columns=["Prior", "Median", "Factor"]),
            "Log-normal. A factor of 1 fixes the value.",
        ),
    ]
    blocks: list[Block] = [
        f"Seed {record.get('seed')}. Versions: {versions}.",
        Details("Settings and priors", tables),
    ]
    if files := [f"{path}: {checksum}" for path, checksum in record.get("inputs", {}).items()]:
        blocks.append(Details(f"SHA-256 of {counted(len(files), 'input file')}", [Bullets(files)]))
    return blocks


def _setting(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return value if isinstance(value, str) else "none" if value is None else json.dumps(value)


def _statistics(comparison: Comparison) -> list[Block]:
    tables: list[Block] = []
    for well in comparison.study.wells:
        cores = [result.plugs.take(result.plugs.well == well.name) for result in comparison.targets.values()]
        if not (cores := [core for core in cores if len(core)]):
            continue
        fullest = max(cores, key=len)
        series = list(zip(fullest.inputs, fullest.units, fullest.logs.T, strict=True))
        series += [(c.target.title, c.target.unit, c.value) for c in cores]
        rows = [
            [name, unit, len(values), *(float(f(values)) for f in (np.min, np.max, np.mean, np.std))]
            for name, unit, read in series
            if len(values := read[np.isfinite(read)])
        ]
        frame = pd.DataFrame(rows, columns=["Curve", "Unit", "Plugs", "Min", "Max", "Mean", "SD"])
        caption = f"Well {well.name}, at its plugs"
        if np.isfinite(fullest.depth).all():
            caption += f" from {fullest.depth.min():.1f} to {fullest.depth.max():.1f} m"
        if len(limits := np.concatenate([core.value[core.censored] for core in cores])):
            caption += (
                f". Counted at their detection limit (at most {format_number(limits.max())} mD): "
                f"{counted(len(limits), 'plug')}"
            )
        tables.append(Table(frame, f"{caption}."))
    return tables


def _rows(comparison: Comparison) -> list[Block]:
    blocks: list[Block] = []
    for target, result in comparison.targets.items():
        groups = comparison.study.rows_by_reason(target, result.plugs.inputs)
        rows = [
            (
                well,
                each.reason,
                len(each.lines),
                "" if each.reason == USED else f"{each.file}: {_ranges(each.lines)}",
            )
            for well, each in groups
        ]
        dropped = sum(len(each.lines) for _, each in groups if each.reason != USED)
        caption = (
            f"{result.plugs.target.title}: {counted(len(result.plugs), 'row')} used and {dropped:,} dropped."
        )
        frame = pd.DataFrame(rows, columns=["Well", "Outcome", "Rows", "Lines"])
        table = Table(frame if dropped else frame.drop(columns="Lines"), caption)
        blocks.append(folded(table, caption.rstrip(".")))
    return blocks


def _ranges(lines: np.ndarray) -> str:
    spans = line_spans(lines)
    return ", ".join(spans[:_MOST_RANGES]) + (", ..." if len(spans) > _MOST_RANGES else "")


def _basis(comparison: Comparison) -> list[Block]:
    rows = [
        (well.name, target, well.core.source.get(target, ""), well.core.basis.get(target) or "not stated")
        for target in comparison.targets
        for well in comparison.study.cored(target)
        if well.core is not None
    ]
    table = Table(pd.DataFrame(rows, columns=["Well", "Target", "Column", "Basis"]))
    return [
        "Predictions are what a plug would measure on the basis of the training core.",
        folded(table, "Basis"),
    ]


def _shifts(study: Study) -> list[Block]:
    shifts = run_shifts(study)
    if shifts.empty:
        return ["No core was shifted: its depths were taken as log depths."]
    headings = {
        "well": "Well",
        "core": "Run",
        "top_m": "Top (m)",
        "base_m": "Base (m)",
        "plugs": "Plugs",
        "shift_m": "Shift (m)",
        "status": "Status",
        "log": "Log",
        "r_before": "R before",
        "r_after": "R after",
    }
    formats = dict.fromkeys(("Top (m)", "Base (m)", "R before", "R after"), ".2f") | {"Shift (m)": "+z.2f"}
    table = Table(shifts[list(headings)].rename(columns=headings), "Log depth = core depth + shift.", formats)
    return [
        "The core of test wells was depth-matched too, like that of training wells. Matching uses a raw "
        "log and never a model's prediction, so every model is scored on the same plugs at the same depths.",
        folded(table, "Shifts"),
    ]
