"""What was read from the data, how it was understood, and every row that is dropped."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from bayes_petro.io.meaning.columns import short
from bayes_petro.targets import TARGETS
from bayes_petro.wells.geology import plug_positions
from bayes_petro.wells.study import USED, Study
from bayes_petro.wells.well import Curve, Dropped, Note, Well

_STATISTICS = ("n", "min", "median", "mean", "max", "sd")


@dataclass(frozen=True)
class Inspection:
    """A study, the inputs that a model would use, and the notes on both."""

    study: Study
    inputs: tuple[str, ...]
    notes: tuple[Note, ...]

    def curves(self, well: Well) -> pd.DataFrame:
        """A row of statistics for each curve and each core measurement, in standard units."""
        curves = dict(well.curves)
        if core := well.core:
            for target, source in core.source.items():
                curves[f"core {target}"] = Curve(core.values[target], TARGETS[target].unit, source)
        rows = [
            (
                name if c.values.ndim == 1 else f"{name} ({c.values.shape[1]} bins)",
                c.source,
                c.unit,
                *_statistics(c.values).values(),
            )
            for name, c in curves.items()
        ]
        return pd.DataFrame(rows, columns=["curve", "in the file", "unit", *_STATISTICS])

    def categories(self, well: Well) -> dict[str, dict[str, int]]:
        """For the zones and each label in use, the plugs in each category; under "", those in none."""
        geology = self.study.geology(well)
        labels, _ = geology.at(plug_positions(well) if well.core else np.empty(0))
        return {
            label: dict.fromkeys(geology.names(label), 0) | Counter(names.tolist())
            for label, names in labels.items()
        }

    def rows(self) -> pd.DataFrame:
        """Columns well, target, reason, rows, file and lines, for the rows used and those dropped."""
        groups = [
            (well, target, rows)
            for target in self.study.targets()
            for well, rows in self.study.rows_by_reason(target, self.inputs)
        ]
        for well in self.study.wells:
            if well.core is None or well.core.row is None:  # otherwise they are counted with the plugs
                groups += [(well.name, "logs", rows) for rows in well.dropped]
        table = [
            (well, target, r.reason, len(r.lines), short(r.file), _spans(r)) for well, target, r in groups
        ]
        return pd.DataFrame(table, columns=["well", "target", "reason", "rows", "file", "lines"])

    def records(self) -> list[dict[str, Any]]:
        """An object for each well, ready for JSON."""
        rows = dict(iter(self.rows().groupby("well")))
        return [_plain(self._record(well, rows.get(well.name))) for well in self.study.wells]

    def _record(self, well: Well, rows: pd.DataFrame | None) -> dict[str, Any]:
        core = well.core
        return {
            "well": well.name,
            "rows": len(well.depth),
            "depth_unit": well.depth_unit,
            "first_depth": well.file_depth[0],
            "last_depth": well.file_depth[-1],
            "curves": list(well.curves),
            "curve_details": {
                name: {"source": c.source, "unit": c.unit, "bins": c.values[0].size, **_statistics(c.values)}
                for name, c in well.curves.items()
            },
            "identity": well.identity,
            "inputs": self.inputs,
            "core": None
            if core is None
            else {
                "plugs": len(core),
                "censored": sum(int(rows.sum()) for rows in core.censored.values()),
                **{
                    t: {"source": source, "basis": core.basis[t], **_statistics(core.values[t])}
                    for t, source in core.source.items()
                },
                "shifts": [asdict(shift) for shift in core.shifts],
            },
            "tops": [asdict(top) for top in well.tops],
            "labels": self.categories(well),
            "account": [] if rows is None else rows.drop(columns="well").to_dict("records"),
            "notes": [{"level": n.level, "text": n.text} for n in self.notes if n.well in ("", well.name)],
        }


def _statistics(values: np.ndarray) -> dict[str, float]:
    finite = values[np.isfinite(values)]
    depths = int(np.isfinite(values).any(axis=tuple(range(1, values.ndim))).sum())
    measures = (np.min, np.median, np.mean, np.max, np.std)
    return dict(
        zip(_STATISTICS, (depths, *(float(f(finite)) if depths else np.nan for f in measures)), strict=True)
    )


def line_spans(lines: np.ndarray) -> list[str]:
    """Line numbers as ["4-9", "12"]."""
    lines = np.unique(lines)
    breaks = np.flatnonzero(np.diff(lines) > 1)
    starts, ends = lines[np.append(0, breaks + 1)], lines[np.append(breaks, -1)]
    return [f"{a}-{b}" if b > a else f"{a}" for a, b in zip(starts, ends, strict=True)]


def _spans(rows: Dropped) -> str:
    return "" if rows.reason == USED else ", ".join(line_spans(rows.lines))


def _plain(value: Any) -> Any:
    """With None for NaN, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float):
        return float(value) if np.isfinite(value) else None
    return value
