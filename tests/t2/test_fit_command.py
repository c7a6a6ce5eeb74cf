import json

import lascheck
import lasio
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bayes_petro.api.t2_fit import fit_t2
from bayes_petro.t2.bins import BinOptions

RANGE = ("--t2-range", 1, 2048)
X = np.log10(np.geomspace(1, 2048, 12))
CONTRACT = ["DEPT", "ALPHA1", "MU1", "SIGMA1", "ALPHA2", "MU2", "SIGMA2", "R2"]


def test_fit_writes_the_books_parameters_and_handles_null_and_empty_depths(tmp_path, run, make_well, to_las):
    well = make_well(0, 40)
    well.iloc[3, 3:], well.iloc[4, 3:] = np.nan, 0.0
    said = run("fit", to_las(well, tmp_path / "a.las"), *RANGE, "--out", tmp_path / "t2.las")
    assert " 40 1 1 38 " in said
    assert lascheck.read(str(tmp_path / "t2.las")).get_non_conformities() == []
    found = lasio.read(tmp_path / "t2.las").df().reset_index()
    assert list(found)[:8] == CONTRACT
    assert found.iloc[3, 1:].isna().all()
    assert (found.loc[4, [*CONTRACT[1:7], "NMR_PHI"]] == 0).all()

    row, bins = found.iloc[10], well.iloc[10, 3:].to_numpy()
    fitted = sum(row[f"ALPHA{i}"] * stats.norm.pdf(X, row[f"MU{i}"], row[f"SIGMA{i}"]) for i in (1, 2))
    assert row["R2"] == pytest.approx(1 - np.sum((bins - fitted) ** 2) / (12 * bins.var()), abs=1e-4)
    assert row["MU1"] == pytest.approx(0.5, abs=0.1)
    assert row["NMR_PHI"] == pytest.approx(bins.sum() / 100, rel=1e-4)
    assert row[["NMR_CBW", "NMR_BVI", "NMR_FFI"]].sum() == pytest.approx(row["NMR_PHI"], rel=1e-4)
    assert (tmp_path / "t2_log.png").stat().st_size > 10_000
    assert (tmp_path / "t2_fits.png").stat().st_size > 10_000


def test_every_layout_of_the_bins_gives_the_same_curves(tmp_path, run, make_well, to_las):
    well = make_well(1, 20).round(4)
    bins = well.iloc[:, 3:].to_numpy()
    timed = pd.DataFrame(bins, columns=[f"{2**i}ms" for i in range(12)]).iloc[:, ::-1]
    timed.insert(0, "Depth (m)", well["DEPT"])
    timed.to_csv(tmp_path / "timed.csv", index=False, sep=";")
    curves = [{"name": "MD", "unit": "m"}, {"name": "T2_DIST", "unit": "pu", "dimensions": 12}]
    data = [[depth, row] for depth, row in zip(well["DEPT"], bins.tolist(), strict=True)]
    (tmp_path / "array.json").write_text(json.dumps([{"header": {}, "curves": curves, "data": data}]))
    layouts = {
        to_las(well, tmp_path / "a.las"): (
            "--bins",
            "bin",
            "--t2-times",
            ",".join(str(2**i) for i in range(12)),
        ),
        tmp_path / "timed.csv": (),
        tmp_path / "array.json": RANGE,
    }
    results = []
    for path, options in layouts.items():
        run("fit", path, *options, "--no-figures", "--carbonate", "--force", "--out", tmp_path / "out.csv")
        results.append(pd.read_csv(tmp_path / "out.csv"))
    for other in results[1:]:
        pd.testing.assert_frame_equal(other, results[0], rtol=1e-3)
    above = np.clip(np.arange(12) + 0.5 - np.log2(92), 0, 1)
    np.testing.assert_allclose(results[0]["NMR_FFI"], bins @ above / 100, rtol=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--out", "b.las"), "--t2-range"),
        ((*RANGE, "--out", "a.las"), "is an input"),
        ((*RANGE, "--out", "b.txt"), ".las or .csv"),
        ((*RANGE, "--cutoff", 1, "--out", "b.las"), "--clay-cutoff"),
        (("--t2-times", "1,two", "--out", "b.las"), "not a list of numbers"),
    ],
)
def test_bad_input_gets_a_message_and_no_file(
    tmp_path, monkeypatch, run, make_well, to_las, options, message
):
    monkeypatch.chdir(tmp_path)
    before = to_las(make_well(0, 10), tmp_path / "a.las").read_bytes()
    assert message in run("fit", "a.las", *options, status=2)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.slow
def test_core_calibrates_the_formulas_and_the_curves_feed_compare(tmp_path, run, make_well, to_las):
    import bayes_petro

    well = make_well(2, 300)
    bins = well.iloc[:, 3:].to_numpy() / 100
    k = 0.5 * bins.sum(axis=1) ** 3 * 10 ** (1.5 * bins @ X / bins.sum(axis=1))
    measured = k * 10 ** np.random.default_rng(0).normal(0, 0.1, 300)
    limit = np.quantile(measured, 0.25)
    cells = [f"<{limit:.4g}" if value < limit else f"{value:.4g}" for value in measured]
    core = pd.DataFrame({"Depth (m)": well["DEPT"], "Permeability (mD)": cells})
    core.to_csv(tmp_path / "core.csv", index=False)
    to_las(well, tmp_path / "a.las")
    study = tmp_path / "study.toml"
    study.write_text('[[well]]\nname = "A"\nlogs = ["a.las"]\ncore = "core.csv"\nmatch = false\n')

    said = run("fit", study, *RANGE, "--no-figures", "--out", tmp_path / "t2.las")
    assert "did not converge" not in said
    sdr = pd.read_csv(tmp_path / "t2_calibration.csv").query("formula == 'sdr'").set_index("constant")
    for constant, truth in {"m": 3, "n": 1.5}.items():
        low, middle, high = sdr.loc[constant, ["q10", "q50", "q90"]]
        assert abs(middle - truth) < 1.5 * (high - low) < 1
    np.testing.assert_allclose(lasio.read(tmp_path / "t2.las")["NMR_KSDR_CAL"], k, rtol=0.25)

    study.write_text(study.read_text().replace('"a.las"', '"a.las", "t2.las"'))
    scores = bayes_petro.compare(study, inputs="NMR_PHI,NMR_FFI,NMR_LOGT2", kernels="exp", jobs=1).scores
    rmse = scores.query("well == 'all' and scale == 'log10 mD'").set_index("model")["rmse"]
    assert rmse["sdr"] < 0.2
    assert rmse["timur-coates"] < np.log10(k).std()


def test_volve_fits_and_matches_the_contractors_curves(shared_data, tmp_path):
    source = shared_data / "volve_nmr" / "WL_RAW_NMR_MWD_1.json"
    found = fit_t2([source], tmp_path / "t2.csv", BinOptions(t2_range=(0.5, 4096)), figures=False, jobs=1)
    assert found.summary["median R2"].item() >= 0.99
    (log,) = json.loads(source.read_text())
    theirs = pd.DataFrame(log["data"], columns=[curve["name"] for curve in log["curves"]], dtype=float)
    ours = pd.read_csv(tmp_path / "t2.csv")
    assert (100 * ours["NMR_PHI"] - theirs["MPHS"]).abs().median() < 0.05
    assert (ours["NMR_T2LM"] / theirs["T2GM"]).median() == pytest.approx(1, abs=0.02)


def test_a_bad_cell_in_the_last_bin_does_not_shift_the_others_times(tmp_path, run, make_well):
    well = make_well(0, 20).rename(columns={"DEPT": "Depth (m)"}).astype({"BIN12": object})
    well.loc[7, "BIN12"] = "0.1.2"
    well.to_csv(tmp_path / "a.csv", index=False)
    assert "BIN12" in run("fit", tmp_path / "a.csv", *RANGE, "--out", tmp_path / "t2.csv", status=2)


def test_python_takes_a_frame_or_a_name_and_needs_no_output(tmp_path, monkeypatch, make_well, to_las):
    monkeypatch.chdir(tmp_path)
    well, bins = make_well(0, 10).round(4), BinOptions(t2_range=(1, 2048))
    from_frame = fit_t2(well.rename(columns={"DEPT": "DEPT (m)"}), bins=bins, jobs=1)
    assert not list(tmp_path.iterdir())
    to_las(well, "a.las")
    fit_t2("a.las", "t2.csv", bins, figures=False, jobs=1)
    pd.testing.assert_frame_equal(pd.read_csv("t2.csv")[CONTRACT], from_frame.curves[CONTRACT], rtol=1e-4)
