"""Which logs each well has at which depths, beside its core."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayes_petro.report.page.panels import padded, panel_grid
from bayes_petro.report.page.style import BLUE, GREY, RED, shortened, styled
from bayes_petro.wells.units import METRES
from bayes_petro.wells.well import Well
from bayes_petro.wells.zone_layout import sample_bounds

_WELLS = 12  # to a figure
_OTHER = "#9AA5B1"


@styled
def coverage(wells: Sequence[Well], logs: Sequence[str], inputs: Sequence[str], unit: str) -> list[Figure]:
    """A panel for each of `wells`, which have depths. All share one depth scale, in `unit`."""
    depths = np.concatenate([each.depth for well in wells for each in (well, well.core) if each is not None])
    top, base = padded(depths / METRES[unit], share=0.02)
    columns, figures = min(len(wells), 4 if len(logs) < 12 else 3), []
    for first in range(0, len(wells), _WELLS):
        shown = wells[first : first + _WELLS]
        height = 4.5 if len(shown) <= columns else 2.6
        figure, panels = panel_grid(len(shown), columns, height, bottom=0.9, gap=(0.15, 1.15))
        for index, (axes, well) in enumerate(zip(panels, shown, strict=True)):
            _bars(axes, well, logs, inputs, METRES[unit])
            axes.set_xticks(range(len(logs) + 1), [*(shortened(n, 11) for n in logs), "Core"], rotation=90)
            axes.set(xlim=(-0.7, len(logs) + 0.7), ylim=(base, top), title=shortened(well.name, 22))
            axes.grid(False, axis="x")
            axes.locator_params(axis="y", nbins=8)
            axes.tick_params(labelleft=not index % columns)
            axes.set_ylabel("" if index % columns else f"Depth ({unit})")
        figures.append(figure)
    return figures


def logged_intervals(depth: np.ndarray, present: np.ndarray) -> np.ndarray:
    """(m, 2) the top and base of each unbroken run of the (n,) depths that are `present`."""
    levels = np.unique(depth[np.isfinite(depth)])
    upper, lower = sample_bounds(levels)
    has = np.isin(levels, depth[present])
    joined = has[1:] & has[:-1] & (upper[1:] <= lower[:-1] + 1e-6)
    return np.column_stack([upper[has & ~np.r_[False, joined]], lower[has & ~np.r_[joined, False]]])


def _bars(axes: Axes, well: Well, logs: Sequence[str], inputs: Sequence[str], metres: float) -> None:
    for place, name in enumerate(logs):
        if key := well.find_curve(name):
            present = np.isfinite(well.curves[key].values).reshape(len(well.depth), -1).any(axis=1)
            spans = logged_intervals(well.depth, present) / metres
            shade = BLUE if name in inputs else _OTHER
            outline = np.column_stack([spans, np.full(len(spans), np.nan)]).ravel()
            # Edges keep a run that is thinner than a pixel in view.
            axes.fill_betweenx(outline, place - 0.33, place + 0.33, color=shade, linewidth=0.3)
    if well.core is not None:
        axes.hlines(well.core.depth / metres, len(logs) - 0.35, len(logs) + 0.35, color=RED, linewidth=0.6)
    tops = [top.depth / metres for top in well.tops]
    axes.hlines(tops, -0.7, len(logs) + 0.7, color=GREY, linewidth=0.5, linestyle="--", zorder=0.9)
