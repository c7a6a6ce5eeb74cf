"""What rocks look like on logs anywhere, from the usual chart-book values."""

from collections.abc import Callable, Sequence

import numpy as np

from bayes_petro.screening.mixture import Mixture
from bayes_petro.screening.scales import GR_FLOOR, POROSITY_LOGS, RESISTIVITY, by_role

ROCK_NAMES = ("", "coal", "salt", "anhydrite", "shale")
COAL, SALT, ANHYDRITE, SHALE = range(1, 5)

# The change in each log for a unit of porosity, of clay, and of porosity that gas has entered.
PER_POROSITY = {"RHOB": -1.65, "NPHI": 1.0, "DT": 135.0, RESISTIVITY: -4.0}
_PER_CLAY = {"RHOB": -0.1, "NPHI": 0.3, "DT": 40.0, "GR": 1.6}
_PER_GAS = {"RHOB": -0.35, "NPHI": -0.45, "DT": 30.0}
_GAS_RESISTIVITY = 1.4  # log10 ohm.m

_COLUMNS = ("RHOB", "NPHI", "DT", "GR", RESISTIVITY, "PEF")
_COMMON_ROCKS = {
    "tight sandstone": (2.56, 0.05, 63, 35, 1.2, 2.0),
    "sandstone": (2.34, 0.18, 80, 35, 0.5, 2.0),
    "loose sand": (2.12, 0.32, 108, 40, 0.3, 2.0),
    "gas sand": (2.18, 0.11, 90, 35, 1.5, 2.0),
    "shaly sand": (2.42, 0.23, 84, 70, 0.4, 2.7),
    "tight limestone": (2.64, 0.04, 54, 15, 1.5, 5.0),
    "limestone": (2.47, 0.14, 68, 15, 0.6, 4.8),
    "chalk": (2.25, 0.27, 87, 15, 0.3, 4.6),
    "dolomite": (2.70, 0.13, 55, 20, 1.2, 3.1),
    "marl": (2.55, 0.16, 73, 50, 0.6, 4.0),
    "hard shale": (2.58, 0.26, 80, 105, 0.7, 3.4),
    "shale": (2.43, 0.35, 100, 100, 0.3, 3.2),
    "soft shale": (2.18, 0.47, 135, 75, 0.0, 2.8),
}
_SCATTER = {"RHOB": 0.035, "NPHI": 0.025, "DT": 6.0, "GR": 0.45, RESISTIVITY: 0.6, "PEF": 0.5}


def along(response: dict[str, float], roles: Sequence[str], sd: float) -> np.ndarray:
    """(d, d) the covariance of logs when the cause of a response varies by `sd`."""
    change = sd * by_role(response, roles)
    return np.outer(change, change)


def common_rocks(roles: Sequence[str], centre: np.ndarray, scatter: np.ndarray) -> Mixture:
    """Sedimentary rocks at large. Logs of unknown physics take `centre` and `scatter`, both (d,)."""
    rocks = [dict(zip(_COLUMNS, map(float, readings), strict=True)) for readings in _COMMON_ROCKS.values()]
    means = np.array([by_role(rock | {"GR": np.log(rock["GR"] + GR_FLOOR)}, roles, centre) for rock in rocks])
    covariance = np.diag(by_role(_SCATTER, roles, scatter) ** 2)
    covariance += along(PER_POROSITY, roles, 0.045) + along(_PER_CLAY, roles, 0.12)
    return Mixture(np.full(len(rocks), 1 / len(rocks)), means, np.tile(covariance, (len(rocks), 1, 1)))


def with_gas(rock: Mixture, roles: Sequence[str]) -> Mixture:
    """The same rock with gas in its pores: lighter, slower, resistive, and low on the neutron."""
    porosity = np.full(len(rock.weights), 0.2)
    if "RHOB" in roles:
        porosity = np.clip((rock.means[:, roles.index("RHOB")] - 2.68) / PER_POROSITY["RHOB"], 0.0, 0.4)
    change = porosity[:, None] * by_role(_PER_GAS, roles)
    means, resistive = rock.means + change, np.equal(roles, RESISTIVITY)
    means[:, resistive] = np.maximum(means[:, resistive], _GAS_RESISTIVITY)
    return Mixture(rock.weights, means, rock.covariances + 0.4**2 * change[:, :, None] * change[:, None, :])


def named_rocks(log: Callable[[str], np.ndarray]) -> np.ndarray:
    """(n,) COAL, SALT, ANHYDRITE or 0, given each standard log by name (NaN where missing).

    Two of the porosity logs and resistivity must say so, and none that is present may say otherwise.
    """
    density, neutron, sonic = (log(name) for name in POROSITY_LOGS)
    resistivity, gamma = log(RESISTIVITY), log("GR")
    enough = sum(np.isfinite(each).astype(np.int8) for each in (density, neutron, sonic, resistivity)) >= 2
    # Each is written as what rules it out, since a comparison with a missing reading is false.
    no_coal = (density > 2.2) | (neutron < 0.35) | (sonic < 95) | (resistivity < 2)
    no_coal |= (density > 1.95) & ~((neutron > 0.42) & (sonic >= 95))  # a thin or ashy seam, or loose sand?
    no_coal |= np.isnan(density) & ~((neutron > 0.45) | (sonic > 115))
    no_evaporite = (neutron > 0.05) | (resistivity < 50) | (gamma > 50)
    no_salt = no_evaporite | (density > 2.2) | (np.abs(sonic - 67) > 5)
    no_salt |= np.isnan(density) & np.isnan(neutron + sonic) | np.isnan(sonic) & ~(resistivity > 500)
    no_anhydrite = no_evaporite | ~(density > 2.88) | (sonic > 56)
    found = [enough & ~ruled_out for ruled_out in (no_coal, no_salt, no_anhydrite)]
    return np.select(found, [COAL, SALT, ANHYDRITE]).astype(np.int8)
