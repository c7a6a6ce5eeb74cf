"""ArviZ's plots on our pages. Importing this imports ArviZ and pyplot, which takes about a second."""

import functools
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import xarray as xr
from arviz_plots import PlotCollection
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayes_petro.report.page.style import DPI, styled

BACKEND = "matplotlib"  # whatever a user's own settings of ArviZ say


def arviz_figure[**P](draw: Callable[P, Figure]) -> Callable[P, Figure]:
    """Run a function that draws with ArviZ: in our style, and without advice that is meant for its
    callers.
    """

    @functools.wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> Figure:
        with warnings.catch_warnings(action="ignore"):
            return styled(draw)(*args, **kwargs)

    return wrapper


def on_panels(data: xr.Dataset, panels: Axes | Mapping[str, Any], **aesthetics: Any) -> PlotCollection:
    """Have ArviZ draw `data` on our own axes: on one, or on one or a DataArray of them for each variable."""
    by_variable = dict.fromkeys(map(str, data), panels) if isinstance(panels, Axes) else panels
    plots = xr.Dataset(
        {
            name: each if isinstance(each, xr.DataArray) else np.array(each, dtype=object)
            for name, each in by_variable.items()
        }
    )
    figure = next(iter(plots.values())).to_numpy().flat[0].figure
    tree = xr.DataTree.from_dict({"/": xr.Dataset({"figure": np.array(figure, dtype=object)}), "plot": plots})
    return PlotCollection(data, tree, backend=BACKEND, **aesthetics)


def own_figure(plot: Callable[..., PlotCollection], *args: Any, **options: Any) -> Figure:
    """For the plots that take no axes. Their figure is taken out of pyplot, so no window or
    notebook shows it.
    """
    with pyplot.ioff():
        figure = plot(*args, backend=BACKEND, **options).get_viz("figure")
    pyplot.close(figure)
    figure.set_dpi(DPI)
    return figure
