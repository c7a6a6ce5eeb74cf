"""The shared look of figures, and their rendering. Nothing here touches pyplot or the caller's settings.

@styled
def crossplot(measured, predicted) -> Figure:
    figure, axes = new_figure(1, 2)
    axes[0, 0].plot(measured, predicted, ".", color=BLUE)
    return figure
"""

import functools
import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogFormatter, NullFormatter, NullLocator
from PIL import Image

from bayes_petro.io.writers.atomic import atomic_path

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, INK, GREY = "#CC79A7", "#56B4E9", "#1F2933", "#7B8794"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK, GREY)
BAND = "#BBD9EC"  # an interval around a BLUE line
PAGE_WIDTH = 9.6  # inches; a figure this wide fills the report's column
DPI = 125

_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "text.color": INK,
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "figure.facecolor": "white",
    "figure.titlesize": 11,
    "figure.labelsize": 9,
    "axes.facecolor": "white",
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,  # automatic placement measures every tick label again
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,  # depths are read in full
    "axes.formatter.use_mathtext": False,
    "grid.color": "#E4E7EB",
    "grid.linewidth": 0.6,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "agg.path.chunksize": 10_000,  # long, noisy log curves draw faster in pieces
}


def styled[**P, R](draw: Callable[P, R]) -> Callable[P, R]:
    """Run a function that draws under the shared settings."""

    @functools.wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        with mpl.rc_context(_SETTINGS):
            return draw(*args, **kwargs)

    return wrapper


def colour(index: int) -> str:
    """The colour of the index-th series."""
    return PALETTE[index % len(PALETTE)]


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}\N{HORIZONTAL ELLIPSIS}"


@styled
def new_figure(
    rows: int = 1,
    columns: int = 1,
    size: tuple[float, float] | None = None,
    margins: dict[str, float] | None = None,
    **subplot_options: Any,
) -> tuple[Figure, np.ndarray]:
    """A figure and its (rows, columns) array of axes.

    Args:
        size: width and height in inches.
        margins: left, right, top, bottom, wspace and hspace, as for `subplots_adjust`. Fixed margins
            render faster than the automatic layout that is used without them.
        subplot_options: passed to `Figure.subplots` (sharex, sharey, width_ratios, ...).
    """
    size = size or (min(PAGE_WIDTH, 4.8 * columns), 0.6 + 2.8 * rows)
    figure = Figure(figsize=size, dpi=DPI, layout=None if margins else "constrained")
    FigureCanvasAgg(figure)
    return figure, figure.subplots(rows, columns, squeeze=False, gridspec_kw=margins, **subplot_options)


@styled
def render_png(figure: Figure) -> bytes:
    """Draw the figure once. All text is literal, so logarithmic axes get plain labels (0.01, 1, 100)."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(axis.get_major_formatter(), LogFormatter):
                _label_plainly(axis)
    for text in figure.findobj(Text):
        text.set_parse_math(False)
    canvas = FigureCanvasAgg(figure)
    with warnings.catch_warnings():
        # A name in a script that the font lacks shows as boxes; the page's text has it in full.
        warnings.filterwarnings("ignore", message="Glyph .* missing from font")
        canvas.draw()  # savefig would lay the figure out twice
    png = io.BytesIO()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    image.save(png, format="png", compress_level=3, dpi=(figure.dpi, figure.dpi))
    return png.getvalue()


def save_figure(figure: Figure, path: Path) -> bytes:
    """Write the figure as a PNG file, whole or not at all, and return the file's bytes."""
    png = render_png(figure)
    with atomic_path(path) as scratch:
        scratch.write_bytes(png)
    return png


def _label_plainly(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    low, high = sorted(axis.get_view_interval())
    if high > 1000 * low:
        axis.set_minor_locator(NullLocator())  # dozens of unlabelled ticks are most of the drawing time
    elif high > 20 * low:
        axis.set_minor_formatter(NullFormatter())
    else:  # too few powers of ten in view to read the scale from them
        digits = "25" if high > 3 * low else "23456789"
        axis.set_minor_formatter(
            FuncFormatter(lambda value, _: f"{value:g}" if f"{value:e}"[0] in digits else "")
        )
