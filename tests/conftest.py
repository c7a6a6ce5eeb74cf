import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from bayes_petro.targets import TARGETS
from bayes_petro.wells.plugs import Plugs

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")

# Test files run side by side, in processes that inherit this.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real wells, which their licences keep out of the repository."""
    if not SHARED_DATA.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the real wells in ../shared/data are absent")
    return SHARED_DATA


@pytest.fixture(scope="session")
def make_plugs():
    """Synthetic plugs: three logs, a curved response, well offsets and noise. Permeability is log-normal."""

    def make(n=120, wells=3, target="porosity", seed=0, noise=0.3):
        rng = np.random.default_rng(seed)
        logs, well = rng.normal(size=(n, 3)), np.arange(n) * wells // n
        y = logs[:, 0] + 0.4 * np.sin(2 * logs[:, 1]) + 0.1 * rng.normal(size=wells)[well]
        y += noise * rng.normal(size=n)
        value = 0.25 + 0.04 * y if target == "porosity" else 10 ** (1 + y)
        names, depth = np.char.add("W", well.astype(str)), 2000 + 0.3 * np.arange(n)
        return Plugs(
            names, depth, logs, ("A", "B", "C"), ("",) * 3, TARGETS[target], value, np.zeros(n, dtype=bool)
        )

    return make


@pytest.fixture(scope="session")
def plug_table():
    """A synthetic joined table of three wells with 50 plugs each. Copy it before changing it."""
    rng = np.random.default_rng(0)
    porosity, clay = rng.uniform(0.05, 0.3, 150), rng.uniform(0, 0.5, 150)
    return pd.DataFrame(
        {
            "WELL": np.repeat(["A", "B", "C"], 50),
            "DEPTH (m)": 2000 + 0.4 * np.arange(150),
            "GR (gAPI)": 20 + 150 * clay + rng.normal(0, 4, 150),
            "RT (ohm.m)": 0.1 / porosity**2 * rng.lognormal(0, 0.3, 150),
            "RHOB (g/cm3)": 2.65 - 1.65 * porosity + rng.normal(0, 0.03, 150),
            "POROSITY (v/v)": porosity,
            "PERMEABILITY (mD)": 10 ** (14 * porosity - 3 * clay + rng.normal(0, 0.3, 150)),
        }
    ).round(5)


@pytest.fixture(scope="session")
def make_field():
    """Synthetic permeability plugs that give every term something to do.

    They have a density log among three, two zones with the place in each, and a facies. Well W1 has three
    plugs above its first top.
    """

    def make(n=90, wells=3, seed=0, noise=0.3):
        rng, well = np.random.default_rng(seed), np.arange(n) * wells // n
        down = np.arange(n) * wells / n - well  # from 0 to 1 in each well
        logs, facies = rng.normal(size=(n, 3)), rng.choice(["1", "2", "3"], n)
        zone, place = np.where(down < 0.5, "Upper", "Lower"), 2 * down % 1
        y = -logs[:, 1] + 0.3 * np.sin(2 * logs[:, 0]) + 0.1 * rng.normal(size=wells)[well]
        y += 0.5 * (zone == "Upper") + 0.3 * np.cos(np.pi * place) + 0.6 * (facies == "2")
        outside = np.flatnonzero(well == 1)[:3]
        zone[outside], place[outside] = "", np.nan
        return Plugs(
            np.char.add("W", well.astype(str)),
            2000 + 0.5 * np.arange(n) + rng.uniform(0, 0.1, n),
            logs * [20, 0.1, 8] + [60, 2.35, 80],
            ("GR", "RHOB", "DT"),
            ("gAPI", "g/cm3", "us/ft"),
            TARGETS["permeability"],
            10 ** (1 + y + noise * rng.normal(size=n)),
            np.zeros(n, dtype=bool),
            labels={"zone": zone, "facies": facies},
            place=place,
        )

    return make
