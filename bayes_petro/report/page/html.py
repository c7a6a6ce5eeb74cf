"""One offline HTML page, built from plain blocks. All text is escaped; no block takes markup.

write_page(
    Page("Comparison", findings=["..."], sections=[Section("Scores", ["A paragraph.", Table(scores)])]),
    folder / "report.html",
)
"""

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
import pandas as pd

from bayes_petro.io.writers.atomic import atomic_path
from bayes_petro.io.writers.outputs import FIGURES
from bayes_petro.report.page.table_text import format_columns
from bayes_petro.report.tracks.viewer import LogViewer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PIXELS_PER_INCH = 100
_VIEWER_SCRIPTS = ("viewer_data.js", "viewer_tracks.js", "viewer.js")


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
    figure: "Figure"
    caption: str


@dataclass(frozen=True)
class Details:
    """Blocks that stay folded until the reader opens them or prints the page."""

    summary: str
    blocks: Sequence["Block"]


type Block = str | Heading | Bullets | Caution | Table | Picture | Details | LogViewer  # a str is a paragraph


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
        from bayes_petro.report.page.style import save_figure  # a page without pictures needs no Matplotlib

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
    viewer = next((each for section in page.sections for each in _viewers(section.blocks)), None)
    scripts = _viewer_scripts() if viewer else []
    pieces = environment.get_template("page.html").generate(
        page=page,
        embed=embed,
        format_columns=format_columns,
        kind=lambda block: type(block).__name__,
        viewer=viewer,
        scripts=scripts,
        hashes=[base64.b64encode(hashlib.sha256(each.encode()).digest()).decode() for each in scripts],
    )
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(pieces)
    return written


def _viewers(blocks: Sequence[Block]) -> Iterator[LogViewer]:
    for block in blocks:
        if isinstance(block, Details):
            yield from _viewers(block.blocks)
        elif isinstance(block, LogViewer) and block.names:
            yield block


def _viewer_scripts() -> list[str]:
    """Plotly's and ours. The page's security policy lets no other script run."""
    from plotly.offline import get_plotlyjs

    own = [(files(__package__) / "templates" / name).read_text(encoding="utf-8") for name in _VIEWER_SCRIPTS]
    return [get_plotlyjs(), "\n".join(own)]


def _unique_stem(name: str, written: list[Path]) -> str:
    base = re.sub(r"[^\w-]+", "_", name).strip("_")[:60] or "figure"
    taken = {path.stem.casefold() for path in written}  # some file systems ignore case
    stem, count = base, 1
    while stem.casefold() in taken:
        count += 1
        stem = f"{base}-{count}"
    return stem
