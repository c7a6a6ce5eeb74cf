"""What a lab's column header means: depth, well, core run, or a target and its basis."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import Literal

import numpy as np

from bayes_petro.targets import TARGETS, Target
from bayes_petro.wells.names import squeeze
from bayes_petro.wells.units import METRES, canonical_unit


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def words_of(header: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", header).replace("∞", "inf")
    plain = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", plain)  # CorePorosity
    return re.findall(r"[^\W_]+", re.sub("[φϕΦØø]", "phi", plain).lower())


# In order of preference: a wellbore tells sidetracks apart, and a name reads better than a number.
WELL_HEADERS = (
    *("WELLBORE", "WELLBORENAME", "WELL", "WELLNAME", "WELLS", "WELLID", "WELLNO", "WELLNUMBER", "WELLNUM"),
    *("WELLIDENTIFIER", "WELLLABEL", "BOREHOLE", "BOREHOLENAME", "BOREHOLEID", "HOLEID", "HOLE", "BHID"),
    *("WLBNAME", "WLBWELLBORENAME", "UWI", "WELLUWI", "UWBI", "API", "APINUMBER", "APINO"),
    # Unrecognised, a well column would let several wells pass for one.
    *("POZO", "POÇO", "POCO", "POZZO", "PUITS", "BOHRUNG", "BORING", "BRØNN", "SUMUR"),
    *("СКВАЖИНА", "井号", "井名"),
    "LEASENAME",
)
RUN_HEADERS = (
    *("CORENO", "CORENUMBER", "CORENUM", "CORENR", "CORERUN", "CORERUNNO", "COREID", "RUN", "RUNNO"),
    *("RUNNUMBER", "CORE"),
)
ZONE_HEADERS = (
    *("ZONE", "ZONENAME", "ZONES", "FORMATION", "FORMATIONNAME", "FORMATIONTOP", "FM", "TOPNAME", "SURFACE"),
    *("SURFACENAME", "PICK", "PICKNAME", "PICKS", "MARKER", "MARKERNAME", "HORIZON", "STRATUNIT", "LAYER"),
    *("STRATIGRAPHY", "STRATIGRAPHICUNIT", "LITHOSTRATUNIT", "MEMBER", "INTERVAL", "RESERVOIR"),
    *("NAME", "UNIT"),
)

DepthKind = Literal["log", "plain", "core", "top", "base"]
_DEPTH = re.compile(r"(?:log|core|plug|sample|measured|m|t|c|d)?(?:depth|dept|dep|dpth)s?(?:md|m|ft)?|md")
_NOT_ALONG_HOLE = _set("tvd tvdss ss subsea vertical true shift diff difference correction offset total")
_LOG_DEPTH = _set("log logs logger loggers logdepth shifted corrected corr adjusted adj matched wireline")
_CORE_DEPTH = _set("core driller drillers drill drilling coredepth original orig uncorrected unshifted")
_TOP = _set("top tops from upper start topdepth topmd")
_BASE = _set("base bottom bot btm to lower end basedepth")
_DEPTH_FILLER = _set("d sample plug core interval zone formation of rkb kb rt brt mdrkb measured")


@cache
def depth_kind(header: str) -> DepthKind | None:
    """What kind of depth along the hole a header names, if any."""
    words = [word for word in words_of(header) if canonical_unit(word) not in METRES]
    if _NOT_ALONG_HOLE & set(words):
        return None
    # After the first word MD is as likely to be millidarcies.
    named = any(_DEPTH.fullmatch(word) and (word != "md" or i == 0) for i, word in enumerate(words))
    bare = set(words) <= _TOP | _BASE | _DEPTH_FILLER | _LOG_DEPTH | _CORE_DEPTH | {"md"}
    if named or bare:
        if _TOP & set(words):
            return "top"
        if _BASE & set(words):
            return "base"
    if named or (bare and "md" in words):
        return "log" if _LOG_DEPTH & set(words) else "core" if _CORE_DEPTH & set(words) else "plain"
    return None


def length_unit_in(header: str) -> str:
    """The length unit among a depth header's words, as in "Depth m RKB"; "" if there is none."""
    glued = re.fullmatch(r"(?:DEPTH|MD)(M|FT)", squeeze(header))
    units = {canonical_unit(word) for word in (glued.groups() if glued else words_of(header))} & {"m", "ft"}
    return str(units.pop()) if len(units) == 1 else ""


_DIRECTIONS = {
    "vertical": "v ver vert vertical z",
    "horizontal at 90 degrees": "90 y",
    "horizontal": "h hor horz horiz horizontal max maximum x",
}
_STRESSES = {
    "stressed": "ob obp nob nobp ncs overburden stress stressed confined confining insitu situ",
    "ambient": "amb ambient unstressed",
}
_CORE_WORDS = _set("core plug plugs lab rca rcal cca routine measured")
_OTHER_WORDS = _set(
    """neutron density dens den sonic acoustic nmr cmr mril log log10 lg ln logs pred predicted calc
    calculated computed model est estimated timur coates sdr tim cpi ratio index flag cutoff cut err error
    std sd rel relative q10 q50 q90 mean type class method quality volume thickness feet
    depth n d s micro macro secondary filled"""
)
_PLUG_LABELS = _set("sample plug spl smpl no number id orientation orient direction dir type")
_VERTICAL = re.compile(r"(.*\d[ _-]?)?v(ert(ical)?)?\.?|v[ _-]?\d+", re.IGNORECASE)
_INTERPRETED = _set("PHIE PHIT PHIF PHIEC PHITC PORE PORT PHIX PHIZ PORZ PHIH")
_FILLER = _set(
    "to at of corrected corr total effective eff psi psig bar mpa kpa absolute abs deg by bulk value"
)


@dataclass(frozen=True)
class Measure:
    """A column of a target.

    Attributes:
        method: one of the target's methods. Like the next two, "" if unstated.
        from_core: the header says that it was measured on core.
        clear: every word is understood, and it is not the usual name of an interpreted curve.
    """

    target: Target
    method: str
    direction: str
    stress: str
    from_core: bool
    clear: bool = False

    @property
    def basis(self) -> str:
        return ", ".join(filter(None, (self.method, self.direction, self.stress))) or "not stated"

    @property
    def rank(self) -> tuple[int, ...]:
        """Lowest first: horizontal, then the usual method, then ambient. Every routine analysis has those."""
        return (
            ("horizontal", "", "horizontal at 90 degrees", "vertical").index(self.direction)
            + 4 * (self.method == self.target.rough_method),
            (self.target.usual_method, "", *self.target.methods).index(self.method),
            ("ambient", "", "stressed").index(self.stress),
            not self.from_core,
            not self.clear,
        )


@cache
def _pattern(target: Target) -> re.Pattern[str]:
    words = " ".join((*target.methods.values(), *_DIRECTIONS.values())).split()
    basis = "|".join(sorted(words, key=lambda word: (-len(word), word)))
    return re.compile(rf"(c|core|plug)?(?:{target.header.replace('{basis}', basis)})\d?")


def _names_a_target(word: str) -> bool:
    return any(_pattern(target).fullmatch(word) for target in TARGETS.values())


def measure_of(name: str, unit: str = "", description: str = "") -> Measure | None:
    """The measurement that a column holds, or None. `name` is without the unit."""
    words, known_unit = words_of(name), canonical_unit(unit)
    if known_unit is None:  # as in "Porosity (helium)"
        words += words_of(unit)
    phrases = [*words, *map(" ".join, pairwise(words))]
    for target in TARGETS.values():
        stems = list(filter(None, map(_pattern(target).fullmatch, phrases)))
        if not stems or (known_unit and known_unit not in target.factors):
            continue
        stem = stems[0]
        rest = [word for word in words if word not in stem[0].split()]
        is_ratio = "/" in name and any(map(_names_a_target, rest))  # Kv/Kh
        if is_ratio or _OTHER_WORDS & set(rest) - ({"volume"} if "bulk" in rest else set()):
            return None
        parts = {*rest, *(part for each in stems for part in each.groups()[1:] if part not in (None, "core"))}
        measure = describe(target, parts, description, from_core=bool(stem[1] or "core" in stem.groups()))
        is_interpreted = not measure.from_core and stem[0].upper() in _INTERPRETED
        return replace(measure, clear=all(map(_is_qualifier, rest)) and not is_interpreted)
    return None


def describe(target: Target, words: set[str], description: str = "", *, from_core: bool = False) -> Measure:
    """The basis that a header's words state; whole words of the description fill what they leave open."""
    described = {word for word in words_of(description) if len(word) > 2}

    def first(table: dict[str, str]) -> str:
        found = (name for among in (words, described) for name, spelt in table.items() if among & _set(spelt))
        return next(found, "")

    pressure = "stressed" if {"psi", "psig", "mpa", "bar"} & words else ""
    return Measure(
        target,
        first(target.methods),
        first(_DIRECTIONS),
        first(_STRESSES) or pressure,
        from_core or bool((_CORE_WORDS - {"measured"}) & (words | described)),
    )


def _is_qualifier(word: str) -> bool:
    tables = (_DIRECTIONS, _STRESSES, *(target.methods for target in TARGETS.values()))
    return (
        word in _CORE_WORDS | _FILLER
        or word.isdigit()
        or any(word in spelt.split() for table in tables for spelt in table.values())
        or _names_a_target(word)
    )


def only_qualifies(header: str) -> bool:
    """True for a header such as "Vertical" or "to air", which needs the merged cell above it."""
    words = words_of(header)
    return bool(words) and all(_is_qualifier(word) or canonical_unit(word) for word in words)


def is_vertical_plug(header: str, labels: np.ndarray) -> np.ndarray:
    """(n,) True where a column of sample numbers ("12V") or of orientations ("V") marks a vertical plug."""
    words = set(words_of(header))
    if not (words & _PLUG_LABELS or words == {"h", "v"}):
        return np.zeros(len(labels), bool)
    return np.array([bool(_VERTICAL.fullmatch(label)) for label in labels], bool)


def is_core_property(name: str) -> bool:
    """True for what only a plug has, such as grain density or a sample number."""
    words = words_of(name)
    return (
        bool({"core", "plug", "sample", "grain"} & set(words))
        or squeeze(name) in _set("GRDENS GRDEN GD CGD CGDEN RHOG GDEN CSW CSO SOC SWC")
        or squeeze(name) in RUN_HEADERS
    )
