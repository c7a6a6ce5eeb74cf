"""Porosity against permeability, and density against neutron, with the points grouped by well or zone."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bayes_petro.report.page.panels import logarithmic, padded, panel_grid, spaced
from bayes_petro.report.page.style import BLUE, INK, colour, shortened, styled
from bayes_petro.targets import PERMEABILITY, POROSITY
from bayes_petro.wells.neutron import LIMESTONE, on_matrix
from bayes_petro.wells.well import Curve

MOST_OVERLAID = 5
PANELS = 16
_BEHIND = "#D9DEE4"
_ROCKS = {"sandstone": ("SS", 2.65), LIMESTONE: ("LS", 2.71), "dolomite": ("DOL", 2.87)}  # with grain density


class Points(NamedTuple):
    """(n,) finite values. Where `censored`, y is a detection limit."""

    x: np.ndarray
    y: np.ndarray
    censored: np.ndarray

    def take(self, rows: np.ndarray) -> "Points":
        return Points(*(values[rows] for values in self))


type Dress = Callable[[Axes, Points, bool], None]  # given all points, and whether the panel stands alone


@styled
def crossplots(groups: Mapping[str, Points], every: Points, dress: Dress) -> list[Figure]:
    """A few groups share one plot. More get a panel each, over `every` point in grey, PANELS to a figure."""
    if len(groups) <= MOST_OVERLAID:
        figure, (axes,) = panel_grid(1, 1, 4.8, right=3.1, top=0.2)
        colours = dict(zip(groups, map(colour, range(len(groups))), strict=True))
        for name in sorted(groups, key=lambda name: -len(groups[name].x)):  # so that few points stay in view
            _scatter(axes, groups[name], colours[name], 3.6)
        handles = [Line2D([], [], marker="o", linestyle="", color=each) for each in colours.values()]
        labels = [f"{shortened(name, 28)} ({len(points.x):,})" for name, points in groups.items()]
        axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1.02, 1), fontsize=9)
        axes.locator_params(nbins=10)
        dress(axes, every, True)
        return [figure]
    figures, named = [], list(groups.items())
    for first in range(0, len(named), PANELS):
        shown = named[first : first + PANELS]
        columns = 3 if len(named) <= 9 else 4
        figure, panels = panel_grid(len(shown), columns, 7.2 / columns, gap=(0.3, 0.4))
        for index, (axes, (name, points)) in enumerate(zip(panels, shown, strict=True)):
            _scatter(axes, every, _BEHIND, 2.4)
            _scatter(axes, points, BLUE, 2.4)
            dress(axes, every, False)
            axes.set_title(f"{shortened(name, 20)} ({len(points.x):,})", size=8.5)
            if index % columns:
                axes.set_ylabel("")
                axes.tick_params(which="both", labelleft=False)
            if index + columns < len(shown):
                axes.set_xlabel("")
                axes.tick_params(labelbottom=False)
        figures.append(figure)
    return figures


def poro_perm_axes(axes: Axes, every: Points, alone: bool) -> None:
    logarithmic(axes, "y", 12 if alone else 5)
    axes.set(xlim=(0, 1.08 * every.x.max() or 0.1), ylim=padded(every.y, log=True))
    axes.set_xlabel(f"Core porosity ({POROSITY.unit})")
    axes.set_ylabel(f"Core permeability ({PERMEABILITY.unit})")


def density_neutron_axes(matrix: str) -> Dress:
    """With the lines of clean, water-filled rocks that can be placed on this neutron scale."""

    def dress(axes: Axes, every: Points, alone: bool) -> None:
        right = max(0.48, np.quantile(every.x, 0.99) + 0.03)
        top = min(1.9, np.quantile(every.y, 0.01) - 0.05)
        axes.set(xlim=(-0.06, right), ylim=(3.0, top), ylabel="RHOB (g/cm3)")
        axes.set_xlabel(f"NPHI (v/v{matrix and f', {matrix}'})")
        porosity = np.linspace(0, 0.4, 5)
        for rock, (short, grains) in _ROCKS.items():
            if read := on_matrix(Curve(porosity, "v/v", "", matrix=rock), matrix or LIMESTONE, "", "", []):
                density = grains + porosity * (1 - grains)
                axes.plot(read.values, density, "+-", color=INK, linewidth=0.7, markersize=5)
                side = "right" if rock == "sandstone" else "left"
                label = f"  {rock.capitalize() if alone else short}  "
                axes.text(read.values[-1], density[-1], label, ha=side, va="center", size=8 if alone else 7)

    return dress


def _scatter(axes: Axes, points: Points, shade: str, size: float) -> None:
    drawn = points.take(spaced(len(points.x)))
    for rows, marker in ((~drawn.censored, "o"), (drawn.censored, "v")):
        own = size * (1.5 if marker == "v" else 1)
        axes.plot(drawn.x[rows], drawn.y[rows], marker, color=shade, markersize=own, mew=0, alpha=0.65)
