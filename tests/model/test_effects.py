from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from bayes_petro import arviz_tree, fit, load_model, save_model
from bayes_petro.inference.density import density_of
from bayes_petro.model.fitted import FittedGP

OFFSETS = {"A": -0.3, "B": 0.0, "C": 0.3}


@pytest.fixture(scope="module")
def model():
    """Synthetic log10 permeability, linear in logs that vary over tens of metres as well as between plugs."""
    rng, count = np.random.default_rng(0), 450
    slow = np.sin(np.arange(count)[:, None] / [11.0, 17.0, 7.0] + [0, 1, 2])
    density, decades, gamma = (slow + 0.3 * rng.normal(size=(count, 3))).T * [[0.1], [0.5], [25]]
    well, upper = np.repeat(list(OFFSETS), count // 3), np.arange(count) % (count // 3) < count // 6
    value = 1.5 - 8 * density + 0.6 * decades + 0.4 * upper + [OFFSETS[each] for each in well]
    table = {
        "WELL": well,
        "DEPTH (m)": 2000 + 2.0 * np.arange(count),
        "ZONE": np.where(upper, "Upper", "Lower"),
        "GR (gAPI)": 70 + gamma,
        "RT (ohm.m)": 10 ** (1 + decades),
        "RHOB (kg/m3)": 1000 * (2.35 + density),
        "PERMEABILITY (mD)": 10 ** (value + 0.15 * rng.normal(size=count)),
    }
    return fit(pd.DataFrame(table), targets="permeability", kernels="se", starts=1, jobs=1)


def test_known_slopes_and_effects_come_back_in_physical_units(model):
    posterior = arviz_tree(model.gp())["posterior"].to_dataset().squeeze(["chain", "draw"])
    slope, zone, offset = (posterior[name].to_series() for name in ("slope", "zone_effect", "well_offset"))
    assert slope["RHOB"] == pytest.approx(-8, rel=0.05)
    assert slope["RT"] == pytest.approx(0.6, rel=0.1)
    assert slope["GR"] == pytest.approx(0, abs=1e-3)
    assert zone["Upper"] - zone["Lower"] == pytest.approx(0.4, abs=0.06)
    assert (offset - offset["B"]).to_dict() == pytest.approx(OFFSETS, abs=0.07)
    units = dict(zip(slope.index, posterior["slope"].attrs["units"], strict=True))
    assert units == {
        "GR": "log10 mD per gAPI",
        "RT": "log10 mD per decade of ohm.m",
        "RHOB": "log10 mD per g/cm3",
    }
    assert posterior["well_offset"].attrs["units"] == "log10 mD"


def test_draws_that_lack_effects_get_those_that_the_sampler_would_have_kept(model, tmp_path):
    fitted, rng = model.gp(), np.random.default_rng(0)
    theta = (fitted.estimate.mode + rng.normal(0, 0.1, (3, fitted.design.hyper.size)))[[[2, 0], [0, 1]]]
    kept = [[density_of(fitted).kept(each) for each in chain] for chain in theta]
    draws = {name: np.array([[each[name] for each in chain] for chain in kept]) for name in kept[0][0]}
    effects, stats = draws.pop("effects"), {"lp": draws.pop("lp")}
    lacking = FittedGP(fitted.design, replace(fitted.estimate, theta=theta, stats=stats, **draws))
    np.testing.assert_allclose(lacking.effects, effects, atol=1e-9)
    save_model(replace(model, fits={"permeability": (lacking,)}), tmp_path / "model.nc")
    np.testing.assert_array_equal(load_model(tmp_path / "model.nc").gp().estimate.effects, lacking.effects)
    with xr.open_datatree(tmp_path / "model.nc") as tree:
        assert tree["posterior/zone_effect"].coords["zone"].to_numpy().tolist() == ["Lower", "Upper"]
        assert "log10 mD per g/cm3" in tree["posterior/slope"].attrs["units"]


def test_a_released_file_has_effects():
    fitted = load_model(Path(__file__).parent / "fixtures/version2_map.nc").gp()
    assert np.isfinite(arviz_tree(fitted)["posterior/well_offset"].sel(well=fitted.design.wells)).all()


def test_the_papers_model_has_none(plug_table):
    fitted = fit(plug_table, targets="porosity", kernels="exp", paper=True, starts=1, jobs=1).gp()
    assert set(arviz_tree(fitted)["posterior"]) == set(fitted.design.hyper.free)


@pytest.mark.parametrize("solver", ["exact", "sparse"])
def test_a_constant_mean_leaves_only_the_offsets(plug_table, solver):
    options = {"mean": "constant", "solver": solver, "starts": 1, "jobs": 1}
    table = plug_table.assign(
        **{"POROSITY (v/v)": plug_table["POROSITY (v/v)"] + 0.03 * plug_table["WELL"].eq("B")}
    )
    fitted = fit(table, targets="porosity", kernels="exp", **options).gp()
    posterior = arviz_tree(fitted)["posterior"]
    assert set(posterior) - set(fitted.design.hyper.free) == {"well_offset"}
    assert posterior["well_offset"].idxmax("well").item() == "B"
