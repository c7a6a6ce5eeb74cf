"""Facies and other labels: categories along a well, which are never interpolated or scaled."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from bayes_petro.wells.names import squeeze
from bayes_petro.wells.plugs import ZONE
from bayes_petro.wells.sampling import SAME_DEPTH

MAX_CATEGORIES = 100
# The headers, best first, that mean a zone even among logs and core.
ZONE_COLUMNS = (
    *("ZONE", "ZONENAME", "ZONES", "ZONELOG", "FORMATION", "FORMATIONNAME", "FM", "STRATUNIT"),
    *("STRATIGRAPHY", "STRATIGRAPHICUNIT", "LITHOSTRATUNIT"),
)
_LABEL_NAME = re.compile(
    r"(.*(FACIES|ROCKTYPE|ROCKCLASS|FLOWUNIT|LITHOLOGY|LITHOTYPE|CLASS|CLUSTER)"
    r"|LITHO?|FAC|EFAC|HFU|RRT|PRT|DRT|RTTYPE|DEPENV)(CODE|ID|NO|NUM|NAME|LOG)?\d*"
)


@dataclass(frozen=True)
class LabelCurve:
    """A column that may be a label, on its own file's depths (n,) in m. `cells` (n,) are numbers or text."""

    depth: np.ndarray
    cells: np.ndarray


@dataclass(frozen=True)
class Intervals:
    """k named intervals that descend without overlap. Each array is (k,), and depths are in m."""

    top: np.ndarray
    base: np.ndarray
    names: np.ndarray

    def index(self, at: np.ndarray) -> np.ndarray:
        """(m,) the interval of each depth, or -1. A base belongs to its interval if no other starts there."""
        above = np.searchsorted(self.top, at + 1e-6, side="right") - 1
        return np.where(at < np.append(self.base, -np.inf)[above] + SAME_DEPTH, above, -1)

    def names_at(self, at: np.ndarray) -> np.ndarray:
        """(m,) objects; "" outside every interval."""
        return np.append(self.names, "")[self.index(at)]

    @classmethod
    def of(cls, top: object, base: object, names: object) -> Self:
        return cls(np.array(top, dtype=float), np.array(base, dtype=float), np.array(names, dtype=object))


def label_key(name: str) -> str:
    """The one name that a label goes by, however a file or a user spells it."""
    return squeeze(name).lower()


def find_label(name: str, labels: Collection[str]) -> str | None:
    """The one of `labels` that a user means. Any header of a zone column means the zone."""
    if label_key(name) in labels:
        return label_key(name)
    return ZONE if squeeze(name) in ZONE_COLUMNS and ZONE in labels else None


def is_label_name(name: str) -> bool:
    return squeeze(name) in ZONE_COLUMNS or bool(_LABEL_NAME.fullmatch(squeeze(name)))


def category(cell: object) -> str:
    """A cell as a category's name, in which 2, "2.0" and "02" are all "2". An empty cell gives ""."""
    text = " ".join(str(cell).split())
    if isinstance(cell, float) or re.fullmatch(r"[+-]?\d+([.,]0*)?", text):
        number = float(text.replace(",", "."))
        return f"{number + 0.0:.15g}" if np.isfinite(number) else ""
    return text


def categories(cells: np.ndarray) -> np.ndarray:
    """(n,) the `category` of each cell, as objects."""
    codes, distinct = pd.factorize(cells)
    return np.array([*map(category, distinct.tolist()), ""], dtype=object)[codes]


def category_key(name: str) -> str:
    """Equal for "Hugin Fm." and "HUGIN_FM", but not for the codes -1 and 1, or 1.5 and 15."""
    text = unicodedata.normalize("NFKC", category(name)).casefold()
    return re.sub(r"[\s_]+|\.$|(?<=[^\W\d])[.-](?=[\s\w])", "", text)


def in_one_spelling(names: np.ndarray) -> np.ndarray:
    """(n,) strings, with each category as it is first spelt."""
    codes, distinct = pd.factorize(names)
    first = {category_key(name): name for name in reversed(distinct)}
    return np.array([first[category_key(name)] for name in distinct], dtype=str)[codes]
