"""Grids of panels with margins fixed in inches, and axes for a target."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from bayes_petro.report.page.style import PAGE_WIDTH, new_figure
from bayes_petro.wells import thinning

MOST_POINTS = 2_500


def panel_grid(
    count: int,
    columns: int,
    height: float,
    *,
    width: float = PAGE_WIDTH,
    left: float = 0.75,
    right: float = 0.2,
    top: float = 0.35,
    bottom: float = 0.55,
    gap: tuple[float, float] = (0.75, 0.75),
) -> tuple[Figure, list[Axes]]:
    """`count` panels, each `height` inches tall. Automatic layout would double the time to draw them."""
    rows = -(-count // columns)
    tall = top + bottom + rows * height + (rows - 1) * gap[1]
    wide = (width - left - right - (columns - 1) * gap[0]) / columns
    figure, _ = new_figure(size=(width, tall), margins={"left": 0.1})
    panels = [figure.axes[0], *(figure.add_axes((0, 0, 1, 1)) for _ in range(count - 1))]
    for index, axes in enumerate(panels):
        row, column = divmod(index, columns)
        x, y = left + column * (wide + gap[0]), tall - top - height - row * (height + gap[1])
        axes.set_position((x / width, y / tall, wide / width, height / tall))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(4 if wide < 2.4 else 5, steps=[1, 2, 5, 10]))
    return figure, panels


def legend_on_top(figure: Figure, handles: list[Any], columns: int = 8) -> None:
    figure.legend(handles=handles, loc="upper center", ncols=columns, borderaxespad=0.3, columnspacing=1.4)


def logarithmic(axes: Axes, which: str, ticks: int = 5) -> None:
    """Make the "x" or "y" axis, or "xy", logarithmic, with few enough labels for a small panel."""
    for name in which:
        axes.set(**{f"{name}scale": "log"})
        getattr(axes, f"{name}axis").set_major_locator(LogLocator(numticks=ticks))


def padded(values: np.ndarray, *, log: bool = False, share: float = 0.06) -> tuple[float, float]:
    """Axis limits around the finite values; around the positive ones for a logarithmic axis."""
    values = values[np.isfinite(values)]
    values = np.log10(values[values > 0]) if log else values
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    margin = share * (high - low) or 0.5
    return (10 ** (low - margin), 10 ** (high + margin)) if log else (low - margin, high + margin)


def spaced(count: int, most: int = MOST_POINTS) -> np.ndarray:
    """The positions of the points to draw, among `count`."""
    return thinning.spaced(count, most)


def thinning_note(count: int, noun: str = "plugs", most: int = MOST_POINTS) -> str:
    """The end of a caption, if `spaced` leaves some out."""
    return f" Of {count:,} {noun}, {most:,} evenly spaced ones are drawn." if count > most else ""
