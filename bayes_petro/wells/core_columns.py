"""What a lab's column header means: depth, well, core run, or a target and its basis."""

import re
import unicodedata
from collections.abc import Iterable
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


@cache
def words_of(header: str) -> tuple[str, ...]:
    plain = unicodedata.normalize("NFKC", header).replace("∞", "inf")
    plain = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", plain)  # CorePorosity
    return tuple(re.findall(r"[^\W_]+", re.sub("[φϕΦØø]", "phi", plain).lower()))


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

_WELL_WORDS = _set("well wellname wellbore borehole drillhole hole bore uwi uwbi api wlb") | {
    header.lower() for header in WELL_HEADERS
}
_NAMING_WORDS = _set(
    """name names id ids ident identifier no nr num number code label ref reference common short long full
    official original unique legal alias of the 10 12 14 nom nombre nome naam navn du de del do"""
)
# Labels that part one well's rows, so that depth may start again under them.
_PART_WORDS = _set(
    """core run pass barrel box tray section sample plug spl smpl specimen zone formation fm member layer
    horizon interval unit reservoir facies lithofacies lithology litho lith rock rocktype rrt hfu fzi class
    cluster type kind method test analysis basis condition conditions fluid stress pressure confining
    orientation orient direction dir lab laboratory flag quality comment comments remark remarks note notes
    description set split fold batch date year"""
)


def names_wells(name: str) -> bool:
    """True for a header such as "Wellbore ID" or "Common well name", but not "Hole size" or "Well type"."""
    words = set(words_of(name))
    return squeeze(name) in WELL_HEADERS or (
        bool(words & _WELL_WORDS) and words <= _WELL_WORDS | _NAMING_WORDS
    )


def names_parts_of_a_well(name: str) -> bool:
    """True for a header of core runs, zones, facies, kinds of sample and the like."""
    is_listed = squeeze(name) in {*RUN_HEADERS, *ZONE_HEADERS} - {"NAME"}
    return is_listed or bool(_PART_WORDS & set(words_of(name)))


DepthKind = Literal["log", "plain", "core", "top", "base"]
_DEPTH = re.compile(r"(?:log|core|plug|sample|measured|m|t|c|d)?(?:depth|dept|dep|dpth)s?(?:md|m|ft)?|md")
_VERTICAL_DEPTH = re.compile(r".*tvd.*|(m|ft)?(ss|b?msl|amsl)|subsea|sea|verti[ck]a\w*|true|elev\w*|z")
_NOT_A_PLACE = _set("shift diff difference correction offset total")
_LOG_DEPTH = _set("log logs logger loggers logdepth shifted corrected corr adjusted adj matched wireline")
_CORE_DEPTH = _set("core driller drillers drill drilling coredepth original orig uncorrected unshifted")
_TOP = _set("top tops from upper start topdepth topmd")
_BASE = _set("base bottom bot btm to lower end basedepth")
_DEPTH_FILLER = _set("d sample plug core interval zone formation of rkb kb rt brt mdrkb measured")


def is_vertical_depth(header: str) -> bool:
    return any(map(_VERTICAL_DEPTH.fullmatch, words_of(header)))


@cache
def depth_kind(header: str) -> DepthKind | None:
    """What kind of depth along the hole a header names, if any."""
    words = [word for word in words_of(header) if canonical_unit(word) not in METRES]
    if _NOT_A_PLACE & set(words) or is_vertical_depth(header):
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


_POWER = r"10\s?(?:\^|\*\*)\s?[({]?[+\-−]?\d+|10[⁻⁺]?[¹²³⁴-⁹]+|10[\-−]\d+"  # noqa: RUF001
POWER_OF_TEN = r"(?:1(?:,?0)+|0?[.,]0*1)(?![\d.,])"
_SCALE = re.compile(
    rf"""(?:(?<![^\W\d_])x|[\u00d7*/\u00f7]|times|divided\sby)\s?(?:{_POWER}|{POWER_OF_TEN})
        (?!\s?(?:psi|bar|[km]pa))                                        # x1000, /100
    | (?<![\d.])(?:{_POWER})(?!\d|\s?(?:psi|bar|[km]pa))                  # 10^3, 10-3
    | (?<![^\W_])(?:10?(?:\.0)?e[+\-\u2212]?|e[+\-\u2212])\d+             # 1e3, E-03
    | (?<![\w.,]){POWER_OF_TEN}\s?(?:x(?![^\W_])|\u00d7)                  # 1000x
    | thousand\w* | hundred\w* | \u2030""",
    re.IGNORECASE | re.VERBOSE,
)


def scale_factor(text: str) -> str:
    """The scale factor in a header, as "10^3" or "x1000"; "" if there is none."""
    found = _SCALE.search(text)
    return found[0] if found else ""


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
        pressure: the confining pressure as a sheet gives it by row, if it is not the lowest there.
    """

    target: Target
    method: str
    direction: str
    stress: str
    from_core: bool
    clear: bool = False
    pressure: float = 0.0

    @property
    def basis(self) -> str:
        stress = f"{self.stress} to {self.pressure:g}" if self.pressure else self.stress
        return ", ".join(filter(None, (self.method, self.direction, stress))) or "not stated"

    @property
    def rank(self) -> tuple[float, ...]:
        """Lowest first: horizontal, then the usual method, then ambient. Every routine analysis has those."""
        return (
            ("horizontal", "", "horizontal at 90 degrees", "vertical").index(self.direction)
            + 4 * (self.method == self.target.rough_method),
            (self.target.usual_method, "", *self.target.methods).index(self.method),
            ("ambient", "", "stressed").index(self.stress),
            self.pressure,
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
    return measure_among(tuple(TARGETS.values()), name, unit, description)


@cache
def measure_among(targets: tuple[Target, ...], name: str, unit: str, description: str) -> Measure | None:
    """As `measure_of`, for these targets."""
    # A scale factor does not hide the target. It is refused when the values are read.
    words, known_unit = words_of(_SCALE.sub(" ", name)), canonical_unit(unit)
    if known_unit is None:  # as in "Porosity (helium)"
        words += words_of(_SCALE.sub(" ", unit))
    phrases = [*words, *map(" ".join, pairwise(words))]
    for target in targets:
        stems = list(filter(None, map(_pattern(target).fullmatch, phrases)))
        if not stems or (known_unit and known_unit not in target.factors):
            continue
        stem = stems[0]
        rest = [word for word in words if word not in stem[0].split()]
        is_ratio = "/" in name and any(map(_names_a_target, rest))  # Kv/Kh
        if is_ratio or _OTHER_WORDS & set(rest) - ({"volume"} if "bulk" in rest else set()):
            return None
        measure = describe(target, [stem[0], *rest], description)
        measure = replace(measure, from_core=measure.from_core or bool(stem[1] or "core" in stem.groups()))
        is_interpreted = not measure.from_core and stem[0].upper() in _INTERPRETED
        is_understood = all(_is_qualifier(word) or canonical_unit(word) in target.factors for word in rest)
        return replace(measure, clear=is_understood and not is_interpreted)
    return None


def describe(target: Target, header_words: Iterable[str], description: str = "") -> Measure:
    """The basis that a header's words state; whole words of the description fill what they leave open."""
    words: set[str] = set()
    for word in header_words:  # the k of "Kk" is Klinkenberg's, but a K alone is only the symbol
        stem = _pattern(target).fullmatch(word)
        words |= set(filter(None, stem.groups()[1:])) if stem else {word}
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
        bool((_CORE_WORDS - {"measured"}) & (words | described)),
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
