"""Units as files spell them, brought to one convention and checked against the values."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.targets import Target

_SPELLINGS = {
    "m": "m meter meters metre metres mtr mts mmd mrkb mmdrkb mbrt mkb mdf mmdrt mtvd metros м",
    "ft": "ft f feet foot ' ftmd ftkb ftus usft pies pieds",
    "cm": "cm",
    "mm": "mm",
    "in": 'in inch inches "',
    "0.1 in": "01in 1in/10 in/10 01inch",
    "us/ft": "us/ft us/f usec/ft usec/f uspf usft-1 microsec/ft microsecond/ft microseconds/ft us/foot usf",
    "us/m": "us/m usec/m uspm usm-1 мкс/м microsec/m microsecond/m microseconds/m",
    "g/cm3": "g/cm3 g/cc g/c3 gm/cc gr/cc gcc gcm3 gcm-3 g/ml gm/cm3 gr/cm3 g/c grams/cc g/cm sg г/см3",  # noqa: RUF001
    "kg/m3": "kg/m3 k/m3 k/m kgm3 kgm-3 kg/m",
    "v/v": "v/v frac fraction fractional dec decimal decp v/vdecimal m3/m3 ft3/ft3 cfcf cf/cf vol/vol fr vv",
    "%": "% pu percent percentage pct perc pc %bv %vb %vol vol% %bybulkvolume lpu spu dpu %v/v",
    "mD": "md millidarcy millidarcies millidarcys mdarcy мд",
    "D": "d darcy darcies darcys",
    "uD": "ud microdarcy microdarcies",
    "nD": "nd nanodarcy nanodarcies",
    "mD.m": "mdm md-m",
    "mD.ft": "mdft md-ft",
    "m2": "m2",
    "um2": "um2 мкм2 10-12m2 x10-12m2 1e-12m2",
    "1e-3 um2": "10-3um2 x10-3um2 1e-3um2 10-3мкм2 10-15m2 x10-15m2 1e-15m2",
    "ohm.m": "ohmm ohm-m ohm/m ohms ohm ohmmeter ohmmetre ohm-meter ohmm2/m ohmsm ohmmeters "
    "ohm-meters ohmmetres ohm-metre ohm-metres ohmsmeter ohms-m ohmxm omm омм",
    "mS/m": "ms/m mmho/m mmho mmhos mmhos/m",
    "gAPI": "gapi api apiunits api-gr apiunit apiu apigr aapi gapiunits",
    "cps": "cps c/s counts cpm",
    "uR/h": "ur/h ur/hr mkr/h мкр/ч",
    "mV": "mv millivolt millivolts mvolt mvolts мв",
    "V": "v volt volts",
    "b/e": "b/e barn/e barns/e b/elec barns/electron barn barns b/el b/electron barn/electron",
    "ms": "ms msec",
    "": "unitless none unknown - -- na n/a null nounit dimensionless unit units ?",
}
_CANONICAL = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}

METRES = {"m": 1.0, "ft": 0.3048, "cm": 0.01, "mm": 0.001, "in": 0.0254, "0.1 in": 0.00254}


def chosen_depth_unit(option: str | None) -> str | None:
    """Either "m" or "ft", from any spelling of --depth-unit; None if it was not given."""
    unit = None if option is None else canonical_unit(option)
    if option is not None and unit not in ("m", "ft"):
        raise InputError(f"--depth-unit is {option}. Give m or ft.")
    return unit


def written_depth_unit(unit: str) -> str:
    """Metres or feet, whichever is of the same system as a file's unit."""
    return "ft" if unit in ("ft", "in", "0.1 in") else "m"


@cache
def canonical_unit(text: str) -> str | None:
    """Our spelling of a unit; "" for none; None if it is not one that we know."""
    plain = unicodedata.normalize("NFKC", text).lower()
    plain = re.sub(r"^\s*\.1", "0.1", plain)  # the dots go below
    for symbol, letters in {"μ": "u", "ω": "ohm", "−": "-", "×": "x"}.items():  # noqa: RUF001
        plain = plain.replace(symbol, letters)
    plain = re.sub(r"[\s._^*·⋅()\[\]]", "", plain)
    return _CANONICAL.get(plain) if plain else ""


# Units that no standard log has: temperature, angle, pressure, force, mud weight, time, and rates.
_FOREIGN = re.compile(
    r"(deg|°).*|[km]?pa|psi[ag]?|bar|k?lb[fs]?|k?n|ppg|ppm|k?hz|rpm|db|m?sec|[un]?s|min|h"
    r"|.*/(s|sec|min|h|hr|gal|bbl)"
)


def is_foreign_unit(text: str) -> bool:
    """Whether a unit that is not some log's own is known to be another quantity's, rather than unknown."""
    return bool(canonical_unit(text) or _FOREIGN.fullmatch(text.strip().lower()))


@dataclass(frozen=True)
class Quantity:
    """A measured quantity.

    Attributes:
        unit: the standard unit.
        factors: what brings each accepted unit to the standard one.
        possible: the range, in the standard unit, outside which a value is screened out.
        typical: for units that values can tell apart, the range of the upper quartile in that unit.
    """

    unit: str
    factors: dict[str, float]
    possible: tuple[float, float] = (-np.inf, np.inf)
    typical: dict[str, tuple[float, float]] | None = None


_FRACTION = {"v/v": 1.0, "%": 0.01}
_DENSITY = {"g/cm3": 1.0, "kg/m3": 0.001}
_SLOWNESS = {"us/ft": 1.0, "us/m": 0.3048}
_DIAMETER = Quantity(
    "in",
    {"in": 1.0, "mm": 1 / 25.4, "cm": 1 / 2.54, "m": 1 / 0.0254},
    (1, 50),
    {"in": (2, 40), "mm": (60, 1000)},
)
_RESISTIVITY = Quantity("ohm.m", {"ohm.m": 1.0}, (1e-3, 1e6))
QUANTITIES = {
    "GR": Quantity("gAPI", {"gAPI": 1.0}, (0, 1500)),
    "DT": Quantity("us/ft", _SLOWNESS, (30, 300), {"us/ft": (35, 210), "us/m": (140, 700)}),
    "DTS": Quantity("us/ft", _SLOWNESS, (50, 1200), {"us/ft": (60, 700), "us/m": (250, 2500)}),
    "RT": _RESISTIVITY,
    "RMED": _RESISTIVITY,
    "RSHAL": _RESISTIVITY,
    "RXO": _RESISTIVITY,
    "SP": Quantity("mV", {"mV": 1.0, "V": 1000.0}, (-2000, 2000)),
    "RHOB": Quantity("g/cm3", _DENSITY, (1, 5), {"g/cm3": (1, 5), "kg/m3": (1000, 5000)}),
    "DRHO": Quantity("g/cm3", _DENSITY, (-2, 2), {"g/cm3": (0, 0.9), "kg/m3": (0.9, 900)}),
    "NPHI": Quantity("v/v", _FRACTION, (-0.15, 1), {"v/v": (0, 1), "%": (0.7, 100)}),
    "PEF": Quantity("b/e", {"b/e": 1.0}, (0, 100)),
    "CALI": _DIAMETER,
    "BS": _DIAMETER,
    "TVD": Quantity("m", METRES),
}
FEWEST_TO_OVERRULE = 5


def choose_unit(
    quantity: Quantity | Target, declared: str, values: np.ndarray, whole_column: np.ndarray | None = None
) -> str | None:
    """The unit that `values` are in, or None if neither the declaration nor the values settle it.

    A declared unit stands unless the values rule it out and fit exactly one other. A few values do so only
    if the `whole_column`, over all the wells of their table, agrees.
    """
    unit = canonical_unit(declared)
    known = unit if unit in quantity.factors else None
    finite = values[np.isfinite(values)]
    if quantity.typical is None or not len(finite):
        return known or (quantity.unit if not unit or not len(finite) else None)
    size = _upper_quartile(np.abs(finite))
    fitting = [name for name, (low, high) in quantity.typical.items() if low <= size <= high]
    if known is None:
        if len(fitting) == 2 and "v/v" in fitting:  # no fraction exceeds 1, and percentages nearly always do
            return "%" if np.quantile(finite, 0.95) > 1 else "v/v"
        return fitting[0] if len(fitting) == 1 else None
    if known in fitting or known not in quantity.typical or len(fitting) != 1:
        return known
    if len(finite) >= FEWEST_TO_OVERRULE or known == "v/v":
        return fitting[0]
    agrees = whole_column is not None and choose_unit(quantity, declared, whole_column) == fitting[0]
    return fitting[0] if agrees else known


def _upper_quartile(values: np.ndarray) -> float:
    """As np.quantile gives it, whose overhead is most of the time that a short curve takes to read."""
    rank = 0.75 * (len(values) - 1)
    below, above = int(rank), math.ceil(rank)
    low, high = np.partition(values, (below, above))[[below, above]]
    return float(low + (rank - below) * (high - low))
