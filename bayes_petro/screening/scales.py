"""What each input measures, and the scale on which it is compared."""

from collections.abc import Sequence

import numpy as np

from bayes_petro.wells.context import with_log_resistivity
from bayes_petro.wells.mnemonics import standard_name
from bayes_petro.wells.units import QUANTITIES

RESISTIVITY = "RT"
POROSITY_LOGS = ("RHOB", "NPHI", "DT")
GR_FLOOR = 10.0  # gAPI; below it, counting noise and the mud make ratios meaningless

# How far sound wells differ in the same rock, through calibration, hole and mud, as a standard deviation on
# the scales below. Resistivity follows the fluids, and SP has no fixed zero.
TOLERANCE = {"RHOB": 0.025, "NPHI": 0.02, "DT": 3.0, "GR": 0.12, "PEF": 0.4, "SP": 20.0, RESISTIVITY: 0.5}


def roles_of(inputs: Sequence[str], units: Sequence[str]) -> tuple[str, ...]:
    """For each input, the key of TOLERANCE whose physics it follows; "" for a log of unknown physics."""

    def role(name: str, unit: str) -> str:
        if unit == "ohm.m":
            return RESISTIVITY
        standard = standard_name(name) or ""
        in_standard_unit = standard in TOLERANCE and unit.split(" ")[0] == QUANTITIES[standard].unit
        return standard if in_standard_unit else ""

    return tuple(role(name, unit) for name, unit in zip(inputs, units, strict=True))


def to_scale(logs: np.ndarray, roles: Sequence[str]) -> np.ndarray:
    """(n, d) with resistivity as log10 and gamma rays as ln, since their errors are factors."""
    scaled = with_log_resistivity(logs, ["ohm.m" if role == RESISTIVITY else "" for role in roles])
    gamma = [role == "GR" for role in roles]
    scaled[:, gamma] = np.log(np.maximum(scaled[:, gamma], 0.0) + GR_FLOOR)
    scaled[np.isinf(scaled)] = np.nan
    return scaled


def from_scale(value: float, role: str) -> float:
    """One value back in its standard unit."""
    if role == "GR":
        return float(np.exp(value) - GR_FLOOR)
    return float(10**value if role == RESISTIVITY else value)


def by_role(values: dict[str, float], roles: Sequence[str], default: float | np.ndarray = 0.0) -> np.ndarray:
    """(d,) each input's entry in `values`, or else the default."""
    return np.where([role in values for role in roles], [values.get(role, 0.0) for role in roles], default)
