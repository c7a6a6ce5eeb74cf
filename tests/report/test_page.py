import base64
import re

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest

from bayes_petro.report.page.html import (
    Bullets,
    Caution,
    Details,
    Heading,
    Page,
    Picture,
    Section,
    Table,
    write_page,
)
from bayes_petro.report.page.style import new_figure, render_png
from bayes_petro.report.page.table_text import MISSING, format_columns

NAME = "<b>A&B</b> $\\nonsense$"


def drawing():
    figure, axes = new_figure()
    axes[0, 0].semilogy([1, 2], [0.01, 1000], label=NAME)
    axes[0, 0].set_title(NAME)
    axes[0, 0].legend()
    return figure


def test_text_is_escaped_in_every_block(tmp_path):
    blocks = [NAME, Heading(NAME), Bullets([NAME]), Caution(NAME), Table(pd.DataFrame({NAME: [NAME]}), NAME)]
    blocks.append(Details(NAME, [Picture(NAME, drawing(), NAME)]))
    write_page(Page(NAME, NAME, [NAME], [NAME], [Section(NAME, blocks)], NAME), tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text()
    assert "<b>" not in html
    assert html.count("&lt;b&gt;A&amp;B&lt;/b&gt;") == 17


def test_figures_are_embedded_and_written_under_safe_distinct_names(tmp_path):
    pictures = [Picture(name, drawing(), "Logs") for name in ("15/9 A", "15/9 a", "../up")]
    paths = write_page(Page("Title", sections=[Section("Logs", pictures)]), tmp_path / "report.html")
    assert paths == [tmp_path / "figures" / name for name in ("15_9_A.png", "15_9_a-2.png", "up.png")]
    sources = re.findall(r'src="data:image/png;base64,([^"]*)"', (tmp_path / "report.html").read_text())
    assert [base64.b64decode(source) for source in sources] == [path.read_bytes() for path in paths]


def test_log_axes_are_plain_and_the_callers_settings_stay():
    before = dict(mpl.rcParams.copy().find_all("font|text|axes"))
    figure = drawing()
    assert render_png(figure).startswith(b"\x89PNG")
    assert {"0.01", "1", "1000"} <= {label.get_text() for label in figure.axes[0].get_yticklabels()}
    assert dict(mpl.rcParams.find_all("font|text|axes")) == before


@pytest.mark.parametrize(
    ("name", "values", "cells"),
    [
        ("rmse", [0.03851, 0.1, np.nan], ["0.0385", "0.1000", MISSING]),
        ("k", [3e-6, 0.0123, 12345.6], ["3e-06", "0.0123", "12346"]),
        ("max", [106.4, 2.51, 206.4], ["106.40", "2.51", "206.40"]),
        ("n", [727.0, np.nan], ["727", MISSING]),
        ("Depth (m)", [3999.75, 4000.5], ["3999.75", "4000.50"]),
        ("converged", [True, False], ["yes", "no"]),
        ("coverage", [0.804], ["80%"]),
    ],
)
def test_number_formats(name, values, cells):
    assert format_columns(pd.DataFrame({name: values}), {"coverage": ".0%"})[0].cells == cells
