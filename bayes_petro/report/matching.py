"""Core against the logs, before and after depth matching."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bayes_petro.report.page.html import Block, Page, Picture, Section, Table, write_page
from bayes_petro.report.page.style import BLUE, GREY, INK, PAGE_WIDTH, RED, new_figure, styled
from bayes_petro.wells.matching import MATCH_LOGS, core_signal
from bayes_petro.wells.study import Study
from bayes_petro.wells.well import RunShift, Well

_COLUMNS = {  # of shifts.csv, by the field of RunShift
    "run": "core",
    "shift": "shift_m",
    "status": "status",
    "top": "top_m",
    "base": "base_m",
    **{name: name for name in ("plugs", "log", "r_before", "r_after", "probability", "reason")},
}
SHIFT_FORMATS = dict.fromkeys(("base_m", "r_before", "r_after", "probability"), ".2f") | {"shift_m": "+.2f"}
_RUNS_IN_A_FIGURE = 3


def shift_table(study: Study) -> pd.DataFrame:
    """`run_shifts`, rounded as in shifts.csv."""
    return run_shifts(study).round(3)


def run_shifts(study: Study) -> pd.DataFrame:
    """A row for each core run that was matched or given a shift."""
    rows = [
        {"well": well.name, **vars(shift)} for well in study.wells if well.core for shift in well.core.shifts
    ]
    return pd.DataFrame(rows, columns=["well", *_COLUMNS]).rename(columns=_COLUMNS)


def uncertain_runs(shifts: pd.DataFrame) -> list[str]:
    uncertain = shifts[shifts["status"] == "uncertain"]
    return [f"{row.well}, core {row.core} is uncertain: {row.reason}." for row in uncertain.itertuples()]


def write_matching_report(study: Study, path: Path) -> None:
    shifts = shift_table(study)
    caption = (
        "Log depth = core depth + shift. r is the correlation of core and log, signed so that agreement is "
        "positive. The probability is that of the true shift lying within 0.5 m of the best one."
    )
    sections = [Section("Shifts", [Table(shifts.drop(columns="reason"), caption, SHIFT_FORMATS)])]
    sections += [Section(f"Well {well.name}", _pictures(well)) for well in study.wells]
    page = Page(
        "Core-to-log depth matching",
        findings=[
            f"{(shifts['shift_m'] != 0).sum()} of {len(shifts)} core runs were moved, by at most "
            f"{shifts['shift_m'].abs().max():.2f} m.",
            "Each run is matched to a raw log of its own well, never to a model's prediction. That includes "
            "the wells that a comparison tests on.",
        ],
        warnings=uncertain_runs(shifts),
        sections=sections,
    )
    write_page(page, path)


def _pictures(well: Well) -> list[Block]:
    shifts = well.core.shifts if well.core is not None else ()
    groups = [shifts[i : i + _RUNS_IN_A_FIGURE] for i in range(0, len(shifts), _RUNS_IN_A_FIGURE)]
    return [
        Picture(
            f"match-{well.name}-{runs[0].run}",
            before_and_after(well, runs),
            f"Well {well.name}, core {', '.join(run.run for run in runs)}: plugs (dots) in driller's depth "
            "and after the shift, on the log (line), which is scaled to their spread. "
            "Uncertain runs are red.",
        )
        for runs in groups
    ]


@styled
def before_and_after(well: Well, runs: Sequence[RunShift]) -> Figure:
    """Two tracks for each run: its plugs on the log, before and after the shift."""
    core = well.core
    assert core is not None
    width = PAGE_WIDTH * max(len(runs), 1.3) / _RUNS_IN_A_FIGURE
    figure, pairs = _pairs_of_tracks(len(runs), width)
    for tracks, run in zip(pairs, runs, strict=True):
        rows = core.run == run.run
        label, signal = core_signal(core, rows)
        margin = abs(run.shift) + 1.5
        top, base = run.top - margin, run.base + margin
        name = run.log or next((name for name in MATCH_LOGS if name in well.curves), "")
        log = _scaled_log(well, name, (top, base), (run.top + run.shift, run.base + run.shift), signal)
        after = RED if run.status == "uncertain" else BLUE
        states = (
            ("before", core.driller_depth, GREY, run.r_before),
            ("after", core.depth, after, run.r_after),
        )
        for axes, (when, depth, colour, r) in zip(tracks, states, strict=True):
            axes.plot(*log, color=INK, linewidth=0.9)
            axes.plot(signal, depth[rows], "o", color=colour, markersize=3)
            axes.set_title(when if np.isnan(r) else f"{when}, r {r:.2f}", fontsize=9, fontweight="normal")
        tracks[0].set(ylim=(base, top), ylabel="Depth (m)")
        middle = (tracks[0].get_position().x0 + tracks[1].get_position().x1) / 2
        title = f"Core {run.run}: {run.shift:+.2f} m, {run.status}"
        figure.text(middle, 0.97, title, ha="center", fontsize=10, fontweight="bold")
        caption = f"Core {label}, and {name} scaled" if name else f"Core {label}"
        figure.text(middle, 0.012, caption, ha="center", fontsize=9)
    return figure


def _pairs_of_tracks(count: int, width: float) -> tuple[Figure, list[np.ndarray]]:
    """Each pair shares its axes. Automatic layout would double the time to draw a field's hundreds."""
    figure, _ = new_figure(size=(width, 6.2), margins={"left": 0.1})
    figure.clear()
    pairs = []
    for place in range(count):
        left, right = place / count + 0.72 / width, (place + 1) / count - 0.12 / width
        margins = {"left": left, "right": right, "bottom": 0.08, "top": 0.92, "wspace": 0.12}
        pairs.append(figure.subplots(1, 2, sharex=True, sharey=True, gridspec_kw=margins))
    return figure, pairs


def _scaled_log(
    well: Well, name: str, shown: tuple[float, float], cored: tuple[float, float], signal: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The log within `shown`, with the mean and spread of `signal` over `cored`; and its depths."""
    rows = np.flatnonzero((well.depth >= shown[0]) & (well.depth <= shown[1]))
    rows = rows[np.argsort(well.depth[rows])]
    depth = well.depth[rows]
    values = MATCH_LOGS[name] * well.curves[name].values[rows] if name else np.full(len(rows), np.nan)
    beside = values[(depth >= cored[0]) & (depth <= cored[1]) & np.isfinite(values)]
    signal = signal[np.isfinite(signal)]
    if len(beside) < 2 or len(signal) < 2 or np.ptp(beside) == 0:
        return np.empty(0), np.empty(0)
    return signal.mean() + (values - beside.mean()) * signal.std() / beside.std(), depth
