"""A cored well as log tracks: the inputs, then core against the held-out prediction."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from bayes_petro.apply.uncored import zones_of
from bayes_petro.evaluation.comparison import TargetComparison
from bayes_petro.evaluation.forecast import Q10, Q50, Q90
from bayes_petro.model.cored_formations import cored_in
from bayes_petro.report.comparison.findings import model_label
from bayes_petro.report.page.panels import logarithmic, padded, panel_grid, spaced
from bayes_petro.report.page.style import (
    BAND,
    BLUE,
    GREEN,
    GREY,
    INK,
    PAGE_WIDTH,
    PURPLE,
    RED,
    shortened,
    styled,
)
from bayes_petro.report.tracks.depth_axis import DepthAxis
from bayes_petro.wells.default_inputs import holding
from bayes_petro.wells.geology import Geology
from bayes_petro.wells.plugs import Plugs
from bayes_petro.wells.units import METRES, written_depth_unit
from bayes_petro.wells.well import Well

MOST_LOGS = 6
_HEIGHT = 6.2  # inches
_LEAST_GAP = 1.5  # m
_LOG_COLOURS = {"GR": GREEN, "RHOB": RED, "NPHI": BLUE, "DT": PURPLE}
_PLUG: dict[str, Any] = {"marker": "o", "markersize": 2.4, "mew": 0, "color": INK, "linestyle": ""}
_CENSORED: dict[str, Any] = _PLUG | {"marker": "<", "markersize": 4, "color": RED}


@styled
def core_tracks(well: Well, results: Sequence[TargetComparison]) -> Figure:
    """Over the cored interval. A well without depths goes by plug number, and takes one target at a time."""
    cores = [result.plugs.take(result.plugs.well == well.name) for result in results]
    inputs, units = cores[0].inputs[:MOST_LOGS], cores[0].units
    axis = DepthAxis(np.concatenate([_places(core) for core in cores]))
    tops = sorted((each.depth, each.zone) for each in well.tops if each.depth < axis.stretches[-1, 1])
    figure, tracks = panel_grid(len(inputs) + len(results), 99, _HEIGHT, top=1.0, bottom=0.15, gap=(0, 0))
    _lay_out(tracks, [1.0] * len(inputs) + [1.9] * len(results), right=1.15 if tops else 0.2)

    if has_depth := bool(np.isfinite(cores[0].depth).all()):
        rows = np.flatnonzero(axis.shows(well.depth))
        rows = rows[np.argsort(well.depth[rows])]
        depth, logs = well.depth[rows], holding(well, inputs).log_matrix(inputs)[rows]
    else:
        depth, logs = _places(cores[0]), cores[0].logs
    rows = spaced(len(depth))
    for axes, name, unit, values in zip(tracks, inputs, units, logs[rows].T, strict=False):
        _log_track(axes, axis, name, unit, depth[rows], values)
    predicted = [
        _core_track(axes, axis, result, core)
        for axes, result, core in zip(tracks[len(inputs) :], results, cores, strict=True)
    ]

    lines = np.array([depth for depth, _ in tops])
    lines = axis.place(lines[axis.shows(lines)])
    depth_unit = written_depth_unit(well.depth_unit) if has_depth else "m"
    for axes in tracks:
        axis.dress(axes, labelled=axes is tracks[0], metres=METRES[depth_unit])
        axes.hlines(lines, 0, 1, transform=axes.get_yaxis_transform(), color=GREY, lw=0.8, linestyle="--")
        _clear_edges(axes)
    tracks[0].set_ylabel(f"Depth ({depth_unit})" if has_depth else "Plug, in file order")
    cored = cored_in([well], (result.plugs for result in results))
    _name_tops(tracks[-1], axis, tops, cored.lacking(zones_of(Geology.of(well, ()))))

    handles: list[Line2D | Patch] = [Line2D([], [], label="Core plug", **_PLUG)]
    if any(core.censored.any() for core in cores):
        handles.append(Line2D([], [], label="Below detection limit", **_CENSORED))
    if any(predicted):
        label = max((model_label(result, "gp") for result in results), key=len)
        handles += [Line2D([], [], color=BLUE, label=f"{label}, Q50"), Patch(color=BAND, label="Q10 to Q90")]
    figure.legend(handles=handles, loc="upper right", ncols=4, borderaxespad=0.6, markerscale=1.5)
    role = "held out" if any(predicted) else "training"
    figure.text(0.75 / PAGE_WIDTH, 0.978, f"{well.name[:28]} ({role})", size=11, weight="bold", va="center")
    return figure


def _broken_at_gaps(depth: np.ndarray, *series: np.ndarray) -> list[np.ndarray]:
    """Sorted `depth` and each of `series`, with a NaN in every gap, so that no line crosses it."""
    steps = np.diff(depth)
    usual = np.median(steps[steps > 0]) if (steps > 0).any() else 0.0
    gaps = np.flatnonzero(steps > max(_LEAST_GAP, 4 * usual)) + 1
    return [np.insert(values.astype(float), gaps, np.nan) for values in (depth, *series)]


def _places(plugs: Plugs) -> np.ndarray:
    return plugs.depth if np.isfinite(plugs.depth).all() else np.arange(1.0, len(plugs) + 1)


def _lay_out(tracks: list[Axes], shares: list[float], right: float) -> None:
    left, gap = 0.75, 0.1
    unit = (PAGE_WIDTH - left - right - gap * (len(tracks) - 1)) / sum(shares)
    for axes, share in zip(tracks, shares, strict=True):
        box = axes.get_position()
        axes.set_position((left / PAGE_WIDTH, box.y0, share * unit / PAGE_WIDTH, box.height))
        left += share * unit + gap
        axes.spines[:].set_visible(True)
        axes.xaxis.set_label_position("top")
        axes.xaxis.set_major_locator(MaxNLocator(4 if share == 1 else 5, steps=[1, 2, 4, 5, 10]))
        axes.tick_params(
            axis="x", which="both", top=True, labeltop=True, bottom=False, labelbottom=False, labelsize=7
        )


def _log_track(
    axes: Axes, axis: DepthAxis, name: str, unit: str, depth: np.ndarray, values: np.ndarray
) -> None:
    depth, values = _broken_at_gaps(depth, values)
    axes.plot(values, axis.place(depth), color=_LOG_COLOURS.get(name, INK), linewidth=0.7)
    if resistivity := unit == "ohm.m":
        logarithmic(axes, "x", 4)
        axes.minorticks_off()
    known = values[np.isfinite(values)]
    # One spike must not flatten the rest of the curve.
    low, high = padded(
        np.quantile(known, [0.002, 0.998]) if len(known) else known, log=resistivity, share=0.12
    )
    if resistivity and high < 20 * low:  # so that a power of ten is in view
        low, high = np.sqrt(low * high) * np.array([20**-0.5, 20**0.5])
    axes.set_xlim(low, high)
    if not resistivity and max(-low, high) >= 150:  # long labels
        axes.locator_params(axis="x", nbins=3)
    axes.set_xlabel(f"{name[:12]}\n{unit[:12]}", fontsize=8)


def _core_track(axes: Axes, axis: DepthAxis, result: TargetComparison, core: Plugs) -> bool:
    """Returns whether the well has a held-out prediction."""
    scale, log = result.held_out.scale, core.target.logarithmic
    rows = np.flatnonzero(result.held_out.plugs.well == core.well[0])
    place = _places(result.held_out.plugs.take(rows))
    order = np.argsort(place, kind="stable")[spaced(len(rows))]
    quantiles = scale.physical(result.models["gp"].forecast.quantiles[rows[order]][:, [Q10, Q50, Q90]])
    if log:
        logarithmic(axes, "x")
    # Every well gets the field's scale, so that wells can be compared by eye.
    axes.set_xlim(padded(result.plugs.value, log=log, share=0.1))
    if len(rows):
        depth, low, middle, high = _broken_at_gaps(place[order], *quantiles.T)
        depth = axis.place(depth)
        axes.fill_betweenx(depth, low, high, color=BAND, linewidth=0.8)
        axes.plot(middle, depth, color=BLUE, linewidth=0.8)
        alone = np.isnan(np.r_[np.nan, depth[:-1]]) & np.isnan(np.r_[depth[1:], np.nan])
        axes.plot(middle[alone], depth[alone], "|", color=BLUE, markersize=3)
    drawn = spaced(len(core))
    value, depth, censored = core.value[drawn], axis.place(_places(core)[drawn]), core.censored[drawn]
    axes.plot(value[~censored], depth[~censored], **_PLUG)
    axes.plot(value[censored], depth[censored], **_CENSORED)
    axes.set_xlabel(f"{core.target.title}\n{scale.target.unit}", fontsize=8)
    return bool(np.isfinite(quantiles).any())


def _clear_edges(axes: Axes) -> None:
    """Drop the ticks whose labels would run into the next track's."""
    ticks = axes.get_xticks()
    across = axes.transLimits.transform(axes.transScale.transform(np.column_stack([ticks, ticks])))[:, 0]
    axes.set_xticks(ticks[np.abs(across - 0.5) < 0.45])


def _name_tops(axes: Axes, axis: DepthAxis, tops: list[tuple[float, str]], uncored: frozenset[str]) -> None:
    """Beside the last track, each under its line. A name that would cover the next one is left out."""
    starts = axis.stretches[:, 0]
    depths = np.array([depth for depth, _ in tops])
    # A zone that begins where nothing is drawn is named where the drawing resumes.
    resumed = starts[np.minimum(np.searchsorted(starts, depths), len(starts) - 1)]
    places = axis.place(np.where(axis.shows(depths), depths, resumed))
    for (_, zone), place, room in zip(tops, places, np.diff(places, append=np.inf), strict=True):
        if room > axis.length * 0.12 / _HEIGHT:
            name = f"{shortened(zone, 10)} (no core)" if zone in uncored else shortened(zone, 18)
            axes.text(1.03, place, name, transform=axes.get_yaxis_transform(), size=7, va="top")
