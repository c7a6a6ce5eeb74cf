import shutil
import warnings
from dataclasses import asdict, replace
from pathlib import Path

import arviz_stats
import h5py
import numpy as np
import pytest
import xarray as xr

import bayes_petro
from bayes_petro import InputError, load_model, save_model
from bayes_petro.inference.migration import RefitWarning
from bayes_petro.model.design import Design
from bayes_petro.model.model_file import read_model
from bayes_petro.model.prediction import predict
from bayes_petro.model.spec import OPTIONAL_TERMS, ModelSpec

FIXTURES = Path(__file__).parent / "fixtures"
GROUPS = {"posterior", "sample_stats", "log_likelihood", "log_prior", "observed_data", "posterior_predictive"}


@pytest.fixture(scope="module")
def model(plug_table):
    table = plug_table.replace({"WELL": {"A": "Brønn 1/2-Å"}})
    table = table.assign(
        ZONE=np.tile(np.repeat(["Åre Fm.", "Tilje"], 25), 3), FACIES=np.resize([1, 2, 10], 150)
    )
    return bayes_petro.fit(table, kernels="exp,rq", labels="FACIES", jobs=1, starts=1, detection_limit=0.5)


@pytest.fixture(scope="module")
def original(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "model.nc"
    save_model(model, path)
    return path


@pytest.fixture
def saved(original, tmp_path):
    return Path(shutil.copy(original, tmp_path))


def test_every_fit_comes_back_whole(model, saved):
    loaded = load_model(saved)
    assert loaded.record == model.record
    assert loaded.coupling == model.coupling
    for target, fits in model.fits.items():
        for before, after in zip(fits, loaded.fits[target], strict=True):
            assert after.design.spec == replace(before.design.spec, priors=before.design.hyper.priors)
            assert len(after.design.plugs.labels) == 2
            stored = replace(before.design.plugs, core_row=None)  # it points into the study, not the file
            np.testing.assert_equal(vars(after.design.plugs), vars(stored))
            np.testing.assert_equal(asdict(after.design.scaling), asdict(before.design.scaling))
            np.testing.assert_equal(vars(after.estimate), vars(before.estimate))
            np.testing.assert_equal(predict(after, before.design.plugs), predict(before, before.design.plugs))
    with xr.open_datatree(saved) as tree:
        assert set(tree["permeability/rq"].children) >= GROUPS


def test_arviz_takes_a_single_fit_as_it_is(plug_table, tmp_path):
    options = {
        "method": "nuts",
        "chains": 2,
        "max_draws": 25,
        "kernels": "exp",
        "targets": "porosity",
        "jobs": 1,
    }
    model = bayes_petro.fit(plug_table.iloc[::3], out=tmp_path / "model.nc", **options)
    with xr.open_datatree(tmp_path / "model.nc") as tree:
        assert set(tree.children) >= GROUPS
        assert "length[RHOB]" in arviz_stats.summary(tree).index
        xr.testing.assert_equal(tree["log_likelihood"], bayes_petro.arviz_tree(model.gp())["log_likelihood"])
        assert arviz_stats.loo_pit(tree)["porosity"].mean() == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("name", ["map", "nuts"])
def test_version_1_files_are_refitted_and_predict_near_what_they_did(name):
    """Never regenerate these: they stand for users' files. Both were fitted to synthetic wells."""
    with pytest.warns(RefitWarning, match="version 1 model file"):
        model = load_model(FIXTURES / f"version1_{name}.nc")
    assert model.gp().method == name
    expected = np.loadtxt(FIXTURES / f"version1_{name}.txt")
    fits = list(model.chosen.values())
    stored = expected.reshape(len(fits), 2, -1, 3)  # for each fit, tied to the core and then as a new well
    for fitted, (tied, new) in zip(fits, stored, strict=True):
        every_tenth = np.s_[::10]
        plugs, width = fitted.design.plugs, np.ptp(new, axis=1).mean()
        found = predict(fitted, plugs, tied=False).quantiles[every_tenth]
        assert np.abs(found[:, 1] - new[:, 1]).mean() < 0.15 * width
        assert 0.8 < np.ptp(found, axis=1).mean() / width < 1.5
        # A tied prediction now keeps to the plug, where it used to smooth it.
        found = predict(fitted, plugs).quantiles[every_tenth]
        assert np.abs(found[:, 1] - tied[:, 1]).mean() < 0.5 * width


@pytest.mark.parametrize(
    ("name", "sampler"), [("version2_map", ""), ("version2_nuts", "exact"), ("version3_map", "")]
)
def test_a_later_file_predicts_what_it_did(name, sampler):
    """Never regenerate these either. They were fitted to synthetic wells with tops and a facies."""
    with warnings.catch_warnings(action="error", category=RefitWarning):
        fitted = load_model(FIXTURES / f"{name}.nc").gp()
    assert fitted.design.optional_terms == list(OPTIONAL_TERMS)
    assert fitted.estimate.sampler == sampler
    plugs = fitted.design.plugs.take(slice(0, None, 6))
    logs = plugs.logs.copy()
    logs[::2, 0] = np.nan
    between_plugs = replace(plugs, logs=logs, depth=plugs.depth + 0.2 * (np.arange(len(plugs)) % 3))
    found = [predict(fitted, between_plugs, tied=tied).quantiles for tied in (True, False)]
    np.testing.assert_allclose(np.vstack(found), np.loadtxt(FIXTURES / f"{name}.txt"), atol=1e-4)


def test_a_sparse_version_2_file_keeps_fitc_and_its_unbounded_rock_noise(tmp_path):
    """Never regenerate it. Its synthetic plugs are so many for its points that a new fit would be
    variational.
    """
    save_model(load_model(FIXTURES / "version2_sparse.nc"), tmp_path / "again.nc")
    for path in (FIXTURES / "version2_sparse.nc", tmp_path / "again.nc"):
        fitted = load_model(path).gp()
        plugs = fitted.design.plugs.take(slice(0, None, 10))
        found = np.vstack([predict(fitted, plugs, tied=tied).quantiles for tied in (True, False)])
        np.testing.assert_allclose(found, np.loadtxt(FIXTURES / "version2_sparse.txt"), atol=1e-4)
    assert Design(ModelSpec(solver="sparse", inducing=3), fitted.design.plugs).is_variational


def test_a_refit_is_saved_with_the_whole_old_file(tmp_path):
    with pytest.warns(RefitWarning):
        model = load_model(FIXTURES / "version1_map.nc")
    assert "version 1 model file" in model.notes[0].text
    save_model(model, tmp_path / "once.nc")
    with warnings.catch_warnings(action="error", category=RefitWarning):
        loaded = load_model(tmp_path / "once.nc")
    save_model(loaded, tmp_path / "twice.nc")
    np.testing.assert_equal(vars(loaded.gp().estimate), vars(model.gp().estimate))
    with (
        xr.open_datatree(FIXTURES / "version1_map.nc") as old,
        xr.open_datatree(tmp_path / "twice.nc") as new,
    ):
        kept = new["version1"].to_dict(relative=True)
        assert len(kept) == len(old.groups)
        for path, group in old.to_dict(relative=True).items():
            xr.testing.assert_identical(kept[path], group)


def test_a_refit_keeps_the_users_priors_and_drops_the_old_defaults(monkeypatch):
    old = read_model(FIXTURES / "version1_map.nc")
    spec, plugs, method = old.fits[0]
    chosen = spec | {"priors": spec["priors"] | {"depth_length": [3.0, 1.2]}}
    monkeypatch.setattr(
        "bayes_petro.inference.migration.read_model", lambda _: old._replace(fits=[(chosen, plugs, method)])
    )
    with pytest.warns(RefitWarning):
        refitted = load_model("old.nc").gp().design.spec
    assert refitted.priors == {"depth_length": (3.0, 1.2)}
    assert refitted.kernel == spec["kernel"]


def test_a_newer_file_is_refused(saved):
    with h5py.File(saved, "r+") as file:
        file.attrs["format_version"] += 1
    with pytest.raises(InputError, match=r"newer.*Upgrade"):
        load_model(saved)


def test_damage_is_refused(saved):
    with h5py.File(saved, "r+") as file:
        file["porosity/exp/estimate/site_shift"][3] += 1e-6
    with pytest.raises(InputError, match="checksum"):
        load_model(saved)
    for content in (saved.read_bytes()[:5000], b"", b"WELL,DEPTH\n"):
        saved.write_bytes(content)
        with pytest.raises(InputError, match="damaged"):
            load_model(saved)
