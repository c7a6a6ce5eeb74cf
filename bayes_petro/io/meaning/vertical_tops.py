"""Which columns of a table of tops hold vertical depths, and what those are measured from."""

import re
from typing import Literal

from bayes_petro.io.formats.sheet import Column, Sheet
from bayes_petro.wells.core_columns import is_vertical_depth, words_of

_SUBSEA = re.compile(r".*(ss|msl)(tvd)?(m|ft)?|subsea|sea|elev\w*|z")
_NO_TOP = re.compile(r"thick\w*|tv?t|tst|iso\w*|datum|ground|gl")
_RIG = frozenset({"kb", "rkb", "rt", "df"})
_BASE = re.compile(r"base.*|bot.*|btm|to")


def datum_of(column: Column) -> Literal["", "rig", "sea"]:
    """What a column's vertical depths are measured from; "" if they are not vertical."""
    if not is_vertical_depth(column.header):
        return ""
    return "sea" if _has(column, _SUBSEA) else "rig"


def vertical_columns(sheet: Sheet) -> tuple[Column | None, Column | None]:
    """The top and any base, if they leave no doubt. TVD goes before TVDSS, which needs the datum's height."""
    for datum in ("rig", "sea"):
        found = [
            column
            for column in sheet.columns
            if column.has_numbers() and datum_of(column) == datum and not _has(column, _NO_TOP)
            if datum == "rig" or not _RIG & set(words_of(column.header))  # "KB elevation" is the datum's own
        ]
        bases = [column for column in found if _has(column, _BASE)]
        tops = [column for column in found if not _has(column, _BASE)]
        if len(tops) == 1 and len(bases) <= 1:
            return tops[0], next(iter(bases), None)
    return None, None


def _has(column: Column, word: re.Pattern[str]) -> bool:
    return any(map(word.fullmatch, words_of(column.header)))
