"""A small shaly-sand field whose logs follow the usual response equations."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from bayes_petro.screening.log_model import LogModel
from bayes_petro.wells.units import QUANTITIES
from bayes_petro.wells.well import Core, Curve, Well

INPUTS = ("GR", "DT", "RT", "RHOB", "NPHI")
UNITS = tuple(QUANTITIES[name].unit for name in INPUTS)


def _well(seed, metres=120, porosity=0.0, gas=False):
    rng = np.random.default_rng(seed)
    depth = 2000 + 0.15 * np.arange(round(metres / 0.15))

    def beds():
        values = sum(gaussian_filter1d(rng.standard_normal(len(depth)), w) * w**0.4 for w in (3, 15))
        return values / values.std()

    def noise(sd):
        return sd * rng.standard_normal(len(depth))

    clay = 0.5 / (1 + np.exp(1 - beds()))
    phi = np.clip(0.24 - 0.25 * clay + 0.03 * beds() + porosity, 0.02, None)
    in_gas = gas * (depth < 2060) * phi
    logs = {
        "GR": 20 + 130 * clay + noise(3),
        "DT": 56 + 130 * phi + 35 * clay + 25 * in_gas + noise(1),
        "RT": 0.06 / (phi + 0.15 * clay) ** 2 * np.exp(noise(0.05) + 15 * in_gas),
        "RHOB": 2.65 - 1.65 * phi - 0.4 * in_gas + noise(0.012),
        "NPHI": phi + 0.25 * clay - 0.5 * in_gas + noise(0.01),
    }
    plugs, blank = depth[100:-100:2], np.zeros(len(depth[100:-100:2]))
    core = Core(plugs, plugs, plugs, {}, {}, blank, {}, {}, {}, blank, blank)
    curves = {name: Curve(values, QUANTITIES[name].unit, name) for name, values in logs.items()}
    return Well(f"W{seed}", depth, depth, "m", curves, core=core)


def _altered(well, top=-np.inf, base=np.inf, **changes):
    """Each change is a value, or a function of the log. A log that the well lacks starts as 0."""
    rows, curves = (well.depth >= top) & (well.depth <= base), dict(well.curves)
    for name, change in changes.items():
        old = curves[name].values if name in curves else np.zeros(len(rows))
        new = change(old) if callable(change) else change
        curves[name] = Curve(np.where(rows, new, old), QUANTITIES[name].unit, name)
    return replace(well, curves=curves)


@pytest.fixture(scope="session")
def make_well():
    return _well


@pytest.fixture(scope="session")
def altered():
    return _altered


@pytest.fixture(scope="session")
def log_model():
    return LogModel.fit([_well(seed) for seed in range(4)], INPUTS, UNITS)


@pytest.fixture(scope="session")
def well():
    return _well(10)
