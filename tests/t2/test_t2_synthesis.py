import shutil
from dataclasses import replace
from pathlib import Path

import h5netcdf
import lascheck
import lasio
import numpy as np
import pandas as pd
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.metrics import r2_score, root_mean_squared_error

from bayes_petro.io.load import load_study
from bayes_petro.t2.bins import BinOptions, read_t2
from bayes_petro.t2.compare import MODELS, _predict_fold, compare_t2
from bayes_petro.t2.synthesis.features import smoothed_logs
from bayes_petro.t2.synthesis.model_file import load_t2_model
from bayes_petro.t2.synthesis.samples import join_logs
from bayes_petro.t2.synthesis.scores import block_folds, split_folds, synthesis_scores
from bayes_petro.wells.well import Curve, Well

RANGE = ("--t2-range", 1, 2048)
QUICK = ("--model", "mean", "--jobs", 1)
BINS = [f"T2_{2**i}MS" for i in range(12)]
VERSION_1 = (
    Path(__file__).parent / "fixtures" / "t2_model_v1.nc"
)  # from `make_well(0, 60)`, which is synthetic


@pytest.fixture(scope="module")
def compared(tmp_path_factory, run, make_well, to_las):
    """One well whose NMR and ordinary logs come in separate files."""
    folder, well = tmp_path_factory.mktemp("t2"), make_well(0)
    files = (
        to_las(well.iloc[:, :3], folder / "logs.las"),
        to_las(well.drop(columns=["GR", "RHOB"]), folder / "nmr.las"),
    )
    run("compare", *files, *RANGE, *QUICK, "--out", folder)
    return folder


@pytest.fixture(scope="module")
def samples(tmp_path_factory, make_well, to_las):
    (well,) = load_study(to_las(make_well(0, 150, 2.0), tmp_path_factory.mktemp("t2") / "a.las")).wells
    return join_logs([(well, read_t2(well, BinOptions(t2_range=(1, 2048))))], ("GR", "RHOB"))[0]


def test_compare_scores_blocks_and_then_the_books_split(compared):
    scores = pd.read_csv(compared / "scores.csv")
    assert list(scores)[:5] == ["model", "split", "median_r2", "nrmse", "fit_seconds"]
    assert list(scores["split"]) == ["blocks", "blocks", "random", "random"]
    gp, mean = scores.iloc[0], scores.iloc[1]
    assert gp["median_r2"] > 0.97 > 0.9 > mean["median_r2"]
    assert 0.72 < gp["coverage80"] < 0.88
    assert "flatter" in (compared / "report.html").read_text()


def test_predict_in_a_new_well_with_bands_flags_and_nulls(compared, tmp_path, run, make_well, to_las):
    well = make_well(1)
    logs = well.iloc[:, :3].copy()
    logs.loc[5, "GR"], logs.loc[9, "GR"] = np.nan, 400
    run("predict", compared / "model.nc", to_las(logs, tmp_path / "b.las", "B"), "--out", tmp_path / "t2.las")
    assert lascheck.read(str(tmp_path / "t2.las")).get_non_conformities() == []
    found = lasio.read(tmp_path / "t2.las").df().reset_index(drop=True)
    assert list(found["FLAG"][[5, 9]]) == [2, 1]
    assert found.iloc[5, :-1].isna().all()
    mean, low, high = (found[[name + end for name in BINS]].to_numpy()[20:] for end in ("", "_LO", "_HI"))
    truth = well.iloc[20:, 3:].to_numpy()
    assert ((low >= 0) & (low <= mean) & (mean <= high)).all()
    assert synthesis_scores(truth, mean)["median_r2"] > 0.97
    assert 0.72 < np.mean((low <= truth) & (truth <= high)) < 0.88
    assert "12 T2 bins" in run("fit", tmp_path / "t2.las", "--no-figures", "--out", tmp_path / "fit.csv")


def test_one_well_without_an_input_does_not_lose_the_others(compared, tmp_path, run, make_well, to_las):
    logs = make_well(1, 30).iloc[:, :3]
    files = to_las(logs.iloc[:, :2], tmp_path / "b.las", "B"), to_las(logs, tmp_path / "c.las", "../C")
    assert "no curve RHOB" in run(
        "predict", compared / "model.nc", *files, "--out", tmp_path / "out", status=2
    )
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["C_t2.las"]


@pytest.mark.slow
def test_several_wells_are_held_out_whole(tmp_path, run, make_well, to_las):
    files = [to_las(make_well(seed, 60), tmp_path / f"{seed}.las", f"W{seed}") for seed in range(3)]
    run("compare", *files, *RANGE, *QUICK, "--out", tmp_path / "out")
    gp = pd.read_csv(tmp_path / "out" / "scores.csv").iloc[0]
    assert (gp["split"], gp["n"]) == ("wells", 180)
    assert "two wells" in run("compare", files[0], *RANGE, "--split", "wells", "--out", tmp_path, status=2)
    assert "is a T2 bin" in run(
        "compare", files[0], *RANGE, "--inputs", "GR,bin3", "--out", tmp_path, status=2
    )


@pytest.mark.parametrize(
    "name",
    [name if name in ("gp", "mean") else pytest.param(name, marks=pytest.mark.slow) for name in MODELS],
)
def test_no_model_sees_the_held_out_distributions(samples, name):
    fold = split_folds(samples, "blocks", 0)[0]
    predicted, _ = _predict_fold(name, samples, fold, 0)
    spoilt = replace(samples, amplitudes=np.where(fold.test[:, None], 9.0, samples.amplitudes))
    np.testing.assert_array_equal(_predict_fold(name, spoilt, fold, 0)[0], predicted)
    assert predicted.min() >= 0
    assert name == "mean" or synthesis_scores(samples.amplitudes[fold.test], predicted[0])["median_r2"] > 0.9


def test_blocks_are_50_m_and_a_short_log_still_has_five_folds(samples):
    np.testing.assert_array_equal(block_folds(samples), (samples.depth - 1000) // 50 % 5)
    np.testing.assert_array_equal(block_folds(samples.take(slice(30))), np.arange(30) // 3 % 5)


def test_scores_agree_with_scikit_learn():
    observed, predicted = np.random.default_rng(0).uniform(size=(2, 40, 9))
    r2 = r2_score(observed.T, predicted.T, multioutput="raw_values")
    nrmse = root_mean_squared_error(observed, predicted, multioutput="raw_values") / np.ptp(observed, axis=0)
    assert synthesis_scores(observed, predicted) == pytest.approx(
        {"median_r2": np.median(r2), "nrmse": nrmse.mean()}
    )


def test_smoothing_is_a_triangle_in_depth_that_skips_nulls():
    depth, values = 0.5 * np.arange(12)[::-1], np.zeros(12)
    values[4], values[11] = 9.0, np.nan
    smoothed = smoothed_logs(Well("A", depth, depth, "m", {"GR": Curve(values, "gAPI", "GR")}), ["GR"], 1.0)
    np.testing.assert_allclose(smoothed[:, 0], [0, 0, 1, 2, 3, 2, 1, 0, 0, 0, 0, np.nan])


def test_the_process_agrees_with_scikit_learn():
    process = load_t2_model(VERSION_1).process
    scales, centre = process.scales, process.amplitudes.mean(axis=0)
    trend = scales.trend_sd[0] ** 2 + scales.trend_sd[1] ** 2 * kernels.DotProduct(0)
    kernel = scales.amplitude**2 * kernels.Matern(scales.lengths, nu=0.5) + trend
    oracle = GaussianProcessRegressor(kernel + kernels.WhiteKernel(process.noise), optimizer=None)
    with np.errstate(divide="ignore"):
        oracle.fit(process.x, process.amplitudes - centre)
    x = np.random.default_rng(0).normal(size=(20, 2))
    (mean, sd), (their_mean, their_sd) = process.predict(x), oracle.predict(x, return_std=True)
    np.testing.assert_allclose(mean, np.maximum(their_mean + centre, 0), atol=1e-6)
    np.testing.assert_allclose(sd[:, 0], their_sd[:, 0], rtol=1e-5)


def test_a_version_1_file_still_predicts_what_it_did(tmp_path, run, make_well, to_las):
    logs = to_las(make_well(5, 6).iloc[:, :3], tmp_path / "b.las")
    run("predict", VERSION_1, logs, "--out", tmp_path / "t2.csv")
    expected = pd.read_csv(VERSION_1.with_suffix(".csv"))
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t2.csv")[list(expected)], expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("cut", "damaged"),
        ("flip", "damaged"),
        ({"format_version": 2}, "Upgrade"),
        ({"format": "x"}, "not a T2"),
    ],
)
def test_a_damaged_newer_or_other_file_is_refused(tmp_path, run, change, message):
    path = Path(shutil.copy(VERSION_1, tmp_path))
    content = path.read_bytes()
    if change == "cut":
        path.write_bytes(content[: len(content) // 2])
    elif change == "flip":
        value = load_t2_model(path).process.amplitudes[7, 3].tobytes()
        path.write_bytes(content.replace(value, value[::-1]))
    else:
        with h5netcdf.File(path, "a") as file:
            file.attrs.update(change)
    assert message in run("predict", path, "b.las", "--out", tmp_path / "t2.las", status=2)


@pytest.mark.slow
def test_on_volve_the_gp_matches_the_forest_with_honest_bands(shared_data, tmp_path):
    logs, bins = sorted((shared_data / "volve_nmr").glob("*.json")), BinOptions(t2_range=(0.5, 4096))
    scores = compare_t2(logs, tmp_path, bins, splits=["blocks"], models=["forest"], jobs=1).scores
    gp, forest = scores.iloc[0], scores.iloc[1]
    assert gp["n"] == 8988
    assert gp["median_r2"] >= forest["median_r2"]
    assert gp["nrmse"] <= forest["nrmse"]
    assert 0.72 <= gp["coverage80"] <= 0.88
