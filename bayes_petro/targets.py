"""What can be predicted. It imports nothing heavy, as the command line shows these names."""

import math
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Target:
    """All that is particular to one core property. TARGETS has those that are predicted by default.

    Attributes:
        name: the key of every dictionary by target, and the word in options, tables and files.
        unit: the standard unit, in which every value is held.
        mnemonic: the start of its predicted curves' names.
        bounds: the least and the greatest value that a prediction may take.
        logarithmic: it spans decades. So it is modelled and drawn in log10, has a detection limit, and has
            a mean apart from its median.
        cutoff: the least value that is net by default; None if it has no say in that.
        factors: what brings each accepted unit to the standard one.
        possible: the range outside which a measurement is dropped.
        typical: for units that values can tell apart, the range of the upper quartile in that unit.
        header: a pattern for its name in a header: one word in lower case, or two with a space. Its groups
            catch words of the basis, and `{basis}` stands for any method or direction.
        telling_units: a core sheet's column in one of these holds it, whatever the header.
        methods: each method of measuring it, with its words. Of two in one header, the earlier counts.
        usual_method: the one that every routine analysis has, and so the preferred one.
        rough_method: one to take only where there is no other.
        directional: a vertical plug does not measure it.
    """

    name: str
    unit: str = ""
    mnemonic: str = ""
    bounds: tuple[float, float] = (-math.inf, math.inf)
    logarithmic: bool = False
    cutoff: float | None = None
    factors: dict[str, float] = field(default_factory=dict, compare=False)
    possible: tuple[float, float] = (-math.inf, math.inf)
    typical: dict[str, tuple[float, float]] | None = field(default=None, compare=False)
    header: str = ""
    telling_units: tuple[str, ...] = ()
    methods: dict[str, str] = field(default_factory=dict, compare=False)
    usual_method: str | None = None
    rough_method: str | None = None
    directional: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def is_declared(self) -> bool:
        """Whether only a study file, or a model that was fitted to one, knows it."""
        return self.name not in KNOWN_TARGETS

    def record(self) -> str | dict[str, Any]:
        """What `target_from` needs, ready for JSON."""
        if not self.is_declared:
            return self.name
        return {
            "name": self.name,
            "unit": self.unit,
            "logarithmic": self.logarithmic,
            "bounds": self.possible,
        }

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()

    @property
    def plural(self) -> str:
        words = self.name.replace("_", " ")
        return f"{words[:-1]}ies" if words.endswith("y") else f"{words}s"


_MD_PER_UM2 = 1013.25
POROSITY = Target(
    "porosity",
    "v/v",
    "PHI",
    bounds=(0.0, 1.0),
    cutoff=0.1,
    factors={"v/v": 1.0, "%": 0.01},
    possible=(0, 0.8),
    typical={"v/v": (0, 0.7), "%": (0.5, 80)},
    header="(h|he|v)?(?:porosity|poros|poro|por|phi)({basis}|e|t)?(core)?",
    methods={"summation": "sum summation fluid fluids sof f", "helium": "he helium boyle boyles gas"},
    usual_method="helium",
    rough_method="summation",
)
PERMEABILITY = Target(
    "permeability",
    "mD",
    "PERM",
    bounds=(1e-9, math.inf),
    logarithmic=True,
    cutoff=1.0,
    factors={"mD": 1.0, "D": 1e3, "uD": 1e-3, "nD": 1e-6}
    | {"um2": _MD_PER_UM2, "1e-3 um2": _MD_PER_UM2 / 1e3, "m2": _MD_PER_UM2 * 1e12},
    possible=(0, 1e6),
    header="(h|v|air|gas)?(?:permeability|perme?a?b?|k)({basis})?({basis})?(core|c)?(?:md)?",
    telling_units=("mD", "um2", "1e-3 um2"),
    methods={
        "Klinkenberg": "l kl klink klinkenberg link linkenberg inf k",
        "gas": "a air g gas n2 nitrogen he helium",
        "liquid": "w o liq liquid brine water oil",
    },
    usual_method="gas",
    directional=True,
)
TARGETS = {target.name: target for target in (POROSITY, PERMEABILITY)}

GRAIN_DENSITY = Target(
    "grain_density",
    "g/cm3",
    "RHOG",
    bounds=(1.0, 5.5),
    factors={"g/cm3": 1.0, "kg/m3": 0.001},
    possible=(1.0, 5.5),
    typical={"g/cm3": (1, 5.5), "kg/m3": (1000, 5500)},
    header="(?:(?:grain|grn|gr|g|matrix) ?(?:density|dens|den)|gd|rho ?g(?:r|rain)?|density grain)(core)?",
)
VERTICAL_PERMEABILITY = replace(
    PERMEABILITY, name="vertical_permeability", mnemonic="KV", cutoff=None, directional=False
)
WATER_SATURATION = Target(
    "water_saturation",
    "v/v",
    "SW",
    bounds=(0.0, 1.0),
    factors={"v/v": 1.0, "%": 0.01},
    possible=(0, 1),
    typical={"v/v": (0, 1.05), "%": (1.05, 105)},
    header="(?:sw|(?:water|wtr|h2o) ?sat(?:n|uration)?|sat(?:n|urations?)? (?:water|wtr))(core|c)?",
)
# These are read from core too, but are used only when they are asked for.
FURTHER_TARGETS = {target.name: target for target in (GRAIN_DENSITY, VERTICAL_PERMEABILITY, WATER_SATURATION)}
KNOWN_TARGETS = TARGETS | FURTHER_TARGETS
_LEAST_POSITIVE = 1e-30


def declared_target(name: str, unit: str, logarithmic: bool, bounds: tuple[float, float]) -> Target:
    """A core property that a study file describes. `bounds` hold for measurements and predictions alike."""
    least, greatest = bounds
    return Target(
        name,
        unit,
        name.upper(),
        bounds=(max(least, _LEAST_POSITIVE) if logarithmic else least, greatest),
        logarithmic=logarithmic,
        possible=(least, greatest),
    )


def target_from(record: str | dict[str, Any]) -> Target:
    """The inverse of `Target.record`."""
    return KNOWN_TARGETS[record] if isinstance(record, str) else declared_target(**record)
