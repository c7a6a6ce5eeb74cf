import subprocess
import sys

import lascheck
import lasio
import numpy as np
import pandas as pd
import pytest

from bayes_petro.api.t2_compare import compare_t2
from bayes_petro.api.t2_predict import predict_t2
from bayes_petro.t2.bins import BinOptions
from bayes_petro.t2.synthesis.scores import synthesis_scores

RANGE = ("--t2-range", 1, 2048)
QUICK = ("--model", "mean", "--jobs", 1)
BINS = [f"T2_{2**i}MS" for i in range(12)]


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
    assert [path.name for path in (tmp_path / "out").glob("[!.]*")] == ["C_t2.las"]


def test_no_command_replaces_a_users_file_or_another_wells(compared, tmp_path, run, make_well, to_las):
    wells = [to_las(make_well(seed, 30), tmp_path / f"{seed}.las", f"W{seed}") for seed in (1, 2)]
    for name in "scores.csv", "fit_log.png":
        (tmp_path / name).write_text("mine")
    assert "scores.csv exists" in run("compare", *wells, *RANGE, "--out", tmp_path, status=2)
    assert "fit_log.png exists" in run("fit", wells[0], *RANGE, "--out", tmp_path / "fit.las", status=2)
    first, second = (("predict", compared / "model.nc", well, "--out", tmp_path / "t2.las") for well in wells)
    run(*first)
    assert "holds another well (W1)" in run(*second, status=2)
    run(*second, "--force")
    assert lasio.read(tmp_path / "t2.las").well["WELL"].value == "W2"


def test_a_guessed_unit_of_the_bins_travels_with_the_model(tmp_path, run, make_well, to_las):
    well = make_well(0, 120)
    well.rename(columns={"DEPT": "DEPT (m)"}).to_csv(tmp_path / "nmr.csv", index=False)
    run("compare", tmp_path / "nmr.csv", *RANGE, *QUICK, "--split", "blocks", "--out", tmp_path)
    logs = to_las(well.iloc[:, :3], tmp_path / "b.las", "B")
    assert "have no porosity unit" in run(
        "predict", tmp_path / "model.nc", logs, "--out", tmp_path / "t2.las"
    )
    written = lasio.read(tmp_path / "t2.las")
    assert "have no porosity unit" in written.other
    assert written["UNIT_GUESSED"].all()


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
    assert "is a label" in run(
        "compare", files[0], *RANGE, "--inputs", "GR,Facies", "--out", tmp_path, status=2
    )


@pytest.mark.slow
def test_on_volve_the_gp_matches_the_forest_with_honest_bands(shared_data, tmp_path):
    logs, bins = sorted((shared_data / "volve_nmr").glob("*.json")), BinOptions(t2_range=(0.5, 4096))
    scores = compare_t2(logs, tmp_path, bins, splits=["blocks"], models=["forest"], jobs=1).scores
    gp, forest = scores.iloc[0], scores.iloc[1]
    assert gp["n"] == 8988
    assert gp["median_r2"] >= forest["median_r2"]
    assert gp["nrmse"] <= forest["nrmse"]
    assert 0.72 <= gp["coverage80"] <= 0.88


def test_python_takes_frames_and_a_model_and_needs_no_output(tmp_path, monkeypatch, make_well):
    monkeypatch.chdir(tmp_path)
    well = make_well(0, 80).rename(columns={"DEPT": "DEPT (m)"})
    well.loc[40, "GR"] = 900
    bins = BinOptions(t2_range=(1, 2048))
    found = compare_t2(well, bins=bins, inputs="GR,RHOB", splits="random", models="mean", jobs=1)
    assert found.scores["model"].tolist() == ["gp", "mean"]
    curves = predict_t2(found.model, well).curves
    assert not list(tmp_path.iterdir())
    assert np.flatnonzero(curves["FLAG"]).tolist() == [40]  # a spike in training vouches for nothing


def test_predict_joins_a_wells_files_and_picks_a_well_among_several(compared, tmp_path, make_well, to_las):
    other = to_las(make_well(1, 30).iloc[:, :3], tmp_path / "b.las", "B")
    model, files = compared / "model.nc", [compared / "logs.las", compared / "nmr.las", other]
    assert predict_t2(model, files).wells["well"].tolist() == ["A", "B"]
    picked = predict_t2(model_path=model, logs=files, out=tmp_path / "b.csv", well="b")
    pd.testing.assert_frame_equal(picked.curves, predict_t2(str(model), str(other)).curves)


def test_a_second_run_does_not_take_the_first_ones_results_for_logs(compared, tmp_path, make_well, to_las):
    to_las(make_well(1, 30).iloc[:, :3], tmp_path / "b.las", "B")
    for _ in range(2):
        found = predict_t2(compared / "model.nc", tmp_path, tmp_path)
        assert found.wells["file"].tolist() == [str(tmp_path / "B_t2.las")]


def test_predict_imports_nothing_heavy():
    code = (
        "import sys, bayes_petro; bayes_petro.predict_t2;"
        "assert not {'pymc', 'sklearn', 'matplotlib', 'xarray', 'joblib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
