from pathlib import Path

import arviz_stats
import h5py
import numpy as np
import pytest
import xarray as xr

import bayes_petro
from bayes_petro import InputError, load_model, save_model
from bayes_petro.model.prediction import predict

FIXTURES = Path(__file__).parent / "fixtures"
GROUPS = {"posterior", "sample_stats", "log_likelihood", "log_prior", "observed_data", "posterior_predictive"}


@pytest.fixture(scope="module")
def model(plug_table):
    table = plug_table.replace({"WELL": {"A": "Brønn 1/2-Å"}})
    return bayes_petro.fit(table, kernels=["exp", "rq"], jobs=1, starts=1, detection_limit=0.5)


@pytest.fixture
def saved(model, tmp_path):
    save_model(model, tmp_path / "model.nc")
    return tmp_path / "model.nc"


def test_every_fit_comes_back_whole(model, saved):
    loaded = load_model(saved)
    assert loaded.record == model.record
    assert loaded.coupling == model.coupling
    for target, fits in model.fits.items():
        for before, after in zip(fits, loaded.fits[target], strict=True):
            assert after.design.spec == before.design.spec
            np.testing.assert_equal(vars(after.estimate), vars(before.estimate))
            np.testing.assert_equal(predict(after, before.design.plugs), predict(before, before.design.plugs))
    with xr.open_datatree(saved) as tree:
        assert set(tree["permeability/rq"].children) >= GROUPS


def test_arviz_takes_a_single_fit_as_it_is(plug_table, tmp_path):
    options = {
        "method": "nuts",
        "chains": 2,
        "max_draws": 60,
        "kernels": "exp",
        "targets": "porosity",
        "jobs": 1,
    }
    model = bayes_petro.fit(plug_table.iloc[::3], out=tmp_path / "model.nc", **options)
    with xr.open_datatree(tmp_path / "model.nc") as tree:
        assert set(tree.children) >= GROUPS
        assert "length[RHOB]" in arviz_stats.summary(tree).index
        assert arviz_stats.loo(tree).elpd == pytest.approx(
            model.gp().log_likelihood().mean(axis=(0, 1)).sum(), abs=3
        )
        assert arviz_stats.loo_pit(tree)["porosity"].mean() == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("name", ["map", "nuts"])
def test_version_1_files_predict_what_they_did(name):
    """Never regenerate these: they stand for users' files. Both were fitted to synthetic wells."""
    model = load_model(FIXTURES / f"version1_{name}.nc")
    expected = np.loadtxt(FIXTURES / f"version1_{name}.txt")
    found = [
        predict(fitted, fitted.design.plugs.take(slice(0, None, 10)), tied=tied).quantiles
        for fitted in model.chosen.values()
        for tied in (True, False)
    ]
    np.testing.assert_allclose(np.vstack(found), expected, atol=1e-5)


def test_a_newer_file_is_refused(saved):
    with h5py.File(saved, "r+") as file:
        file.attrs["format_version"] = 2
    with pytest.raises(InputError, match=r"newer.*Upgrade"):
        load_model(saved)


def test_damage_is_refused(saved):
    with h5py.File(saved, "r+") as file:
        file["porosity/exp/estimate/site_y"][3] += 1e-6
    with pytest.raises(InputError, match="checksum"):
        load_model(saved)
    for content in (saved.read_bytes()[:5000], b"", b"WELL,DEPTH\n"):
        saved.write_bytes(content)
        with pytest.raises(InputError, match="damaged"):
            load_model(saved)
