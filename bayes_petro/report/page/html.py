"""One offline HTML page, built from plain blocks. All text is escaped; no block takes markup.

write_page(
    Page("Comparison", findings=["..."], sections=[Section("Scores", ["A paragraph.", Table(scores)])]),
    folder / "report.html",
)
"""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from bayes_petro.io.writers.atomic import atomic_path
from bayes_petro.io.writers.outputs import FIGURES
from bayes_petro.report.page.style import save_figure
from bayes_petro.report.page.table_text import format_columns

_PIXELS_PER_INCH = 100


@dataclass(frozen=True)
class Heading:
    """A heading inside a section."""

    text: str


@dataclass(frozen=True)
class Bullets:
    """A list."""

    items: Sequence[str]


@dataclass(frozen=True)
class Caution:
    """A warning, set apart from the text."""

    text: str


@dataclass(frozen=True)
class Table:
    """A table.

    Attributes:
        formats: a format specification by column name, such as ".0%"; see `format_columns`.
        highlight: the positions of the rows to emphasise.
    """

    frame: pd.DataFrame
    caption: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    highlight: Sequence[int] = ()


@dataclass(frozen=True)
class Picture:
    """A figure, embedded in the page and written beside it as figures/NAME.png.

    Attributes:
        name: the file's stem. It may hold a well's name: it is made safe and unique.
    """

    name: str
    figure: Figure
    caption: str


@dataclass(frozen=True)
class Details:
    """Blocks that stay folded until the reader opens them or prints the page."""

    summary: str
    blocks: Sequence["Block"]


type Block = str | Heading | Bullets | Caution | Table | Picture | Details  # a str is a paragraph


@dataclass(frozen=True)
class Section:
    """A titled part of the page, listed in its table of contents. An empty one is left out."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    """A report: findings and warnings first, then the sections."""

    title: str
    subtitle: str = ""
    findings: Sequence[str] = ()
    warnings: Sequence[str] = ()
    sections: Sequence[Section] = ()
    footer: str = ""


def write_page(page: Page, path: Path) -> list[Path]:
    """Write the page, and its figures into figures/ beside it. Return their paths."""
    folder = path.parent / FIGURES
    written: list[Path] = []

    def embed(picture: Picture) -> dict[str, object]:
        written.append(folder / f"{_unique_stem(picture.name, written)}.png")
        png = save_figure(picture.figure, written[-1])
        width, height = (round(side * _PIXELS_PER_INCH) for side in picture.figure.get_size_inches())
        data = base64.b64encode(png).decode()
        return {"data": data, "file": written[-1].name, "width": width, "height": height}

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bayes_petro.report.page", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = environment.get_template("page.html").render(
        page=page, embed=embed, format_columns=format_columns, kind=lambda block: type(block).__name__
    )
    with atomic_path(path) as scratch:
        scratch.write_text(html, encoding="utf-8", errors="replace")
    return written


def _unique_stem(name: str, written: list[Path]) -> str:
    base = re.sub(r"[^\w-]+", "_", name).strip("_")[:60] or "figure"
    taken = {path.stem.casefold() for path in written}  # some file systems ignore case
    stem, count = base, 1
    while stem.casefold() in taken:
        count += 1
        stem = f"{base}-{count}"
    return stem
