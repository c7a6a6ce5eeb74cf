"""Each log's and each core measurement's distribution, with a row for each well."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayes_petro.report.page.panels import logarithmic, padded, panel_grid
from bayes_petro.report.page.style import BLUE, INK, shortened, styled

_WELLS = 25  # to a figure
_BINS = 40
_WHOLE = "#C3CAD2"


class Distribution(NamedTuple):
    """One quantity's finite values in each well: all of them, and those of its cored interval."""

    title: str
    log: bool
    whole: Sequence[np.ndarray]
    cored: Sequence[np.ndarray]


@styled
def histograms(wells: Sequence[str], quantities: Sequence[Distribution]) -> list[Figure]:
    figures, edges = [], [_edges(each) for each in quantities]
    for first in range(0, len(wells), _WELLS):
        shown = range(len(wells))[first : first + _WELLS]
        columns, height = min(4, len(quantities)), max(1.3, 0.3 * len(shown))
        figure, panels = panel_grid(len(quantities), columns, height, left=1.3, top=0.15, gap=(0.25, 0.7))
        for index, (axes, quantity) in enumerate(zip(panels, quantities, strict=True)):
            for row in shown:
                _histogram(axes, quantity.whole[row], edges[index], row, fill=True, color=_WHOLE)
                _histogram(axes, quantity.cored[row], edges[index], row, fill=True, color=BLUE, alpha=0.55)
                if len(known := quantity.cored[row] if len(quantity.cored[row]) else quantity.whole[row]):
                    axes.plot([np.median(known)] * 2, [row + 0.45, row - 0.1], color=INK, linewidth=1)
            if quantity.log:
                logarithmic(axes, "x", 4)
            axes.set(xlim=edges[index][[0, -1]], ylim=(shown[-1] + 0.5, first - 0.5), xlabel=quantity.title)
            labelled = [] if index % columns else shown
            axes.set_yticks(labelled, [shortened(wells[row], 16) for row in labelled])
            axes.grid(False, axis="y")
        figures.append(figure)
    return figures


def _edges(quantity: Distribution) -> np.ndarray:
    """They span every well, so that one in another unit shows, but no well's spikes."""
    tails = [np.quantile(each, [0.005, 0.995]) for each in (*quantity.whole, *quantity.cored) if len(each)]
    low, high = padded(np.ravel(tails), log=quantity.log)
    return (np.geomspace if quantity.log else np.linspace)(low, high, _BINS + 1)


def _histogram(axes: Axes, values: np.ndarray, edges: np.ndarray, row: int, **style: Any) -> None:
    counts, _ = np.histogram(values, edges)
    if counts.any():
        axes.stairs(row + 0.45 - 0.85 * counts / counts.max(), edges, baseline=row + 0.45, **style)
