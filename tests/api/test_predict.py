"""`predict`, and what `zones` shares with it, as users call them, on synthetic wells."""

import subprocess
import sys
from dataclasses import replace

import lascheck
import lasio
import numpy as np
import pandas as pd
import pytest

import bayes_petro as bp
from bayes_petro.apply import batches, target_curves, workers
from bayes_petro.errors import InputError
from bayes_petro.io.writers import curves as curve_writer

CURVES = ["PHI_Q10", "PHI_Q50", "PHI_Q90", "PERM_Q10", "PERM_Q50", "PERM_Q90", "PERM_MEAN"]
DEPTH = "DEPTH (m)"


def test_curves_keep_the_input_rows_and_flag_them(fitted, logs):
    clean = bp.predict(fitted, logs).curves
    logs.iloc[3, 1], logs.iloc[4, 3], logs.iloc[5, 1], logs.iloc[6, 2] = np.nan, -0.6, 400, 0
    in_order = bp.predict(fitted, logs).curves
    logs = logs.rename(columns={DEPTH: "DEPTH (ft)"})[::-1]
    logs["DEPTH (ft)"] /= 0.3048
    found = bp.predict(fitted, logs).curves
    assert list(found) == ["DEPT", *CURVES, "FLAG", "LOGS_USED"]
    assert found["DEPT"].tolist() == logs["DEPTH (ft)"].tolist()
    found = found[::-1].reset_index(drop=True)
    assert found["FLAG"].tolist() == [0, 0, 0, 3, 2, 4, 3] + [0] * 43
    assert found[CURVES].isna().eq(found["FLAG"].isin([2, 4]), axis=0).all(axis=None)
    np.testing.assert_allclose(found[CURVES], in_order[CURVES], rtol=1e-6)
    np.testing.assert_allclose(found["PHI_Q50"][7:], clean["PHI_Q50"][7:], atol=0.01)  # through their context
    assert ((clean["PERM_Q10"] < clean["PERM_Q50"]) & (clean["PERM_Q50"] < clean["PERM_Q90"])).all()


def test_rows_without_a_depth_are_accounted_for(fitted, logs, said):
    logs.iloc[[7, 9], 0] = np.nan
    result = bp.predict(fitted, logs)
    assert len(result.curves) == 48
    assert "2 row(s) are left out: no depth" in said(result)


def test_a_new_process_gives_the_same_numbers_without_heavy_imports(
    plug_table, logs, model, tops, tmp_path, las
):
    source, out = las(tmp_path / "in.las", logs, "a"), tmp_path / "out.las"
    code = (
        "import sys, bayes_petro as bp; bp.predict(*sys.argv[1:4]); bp.zones(*sys.argv[1:3], sys.argv[4]);"
        "assert not {'pymc', 'pytensor', 'sklearn', 'matplotlib', 'arviz'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, model, source, out, tops], check=True)
    unsaved, written = bp.fit(plug_table, kernels="exp", starts=1, jobs=1), lasio.read(out)
    np.testing.assert_allclose(written.data, bp.predict(unsaved, source).curves, rtol=6e-6)
    assert written.well["FLD"].value == "Field"
    for text in ("cored, tied to A", "SHA-256", "core basis", "gp-exp by MAP"):
        assert text in written.other
    assert set(lascheck.read(str(out)).get_non_conformities()) <= {
        "STRT divided by step is not a whole number",
        "STOP divided by step is not a whole number",
    }


def test_a_well_is_tied_only_if_it_is_the_training_well(fitted, logs, plug_table, tmp_path, las, said):
    def tie(path, **options):
        return bp.predict(fitted, path, **options).wells["treated_as"][0]

    other = plug_table.iloc[50:100, 1:5].assign(**{DEPTH: logs[DEPTH].to_numpy()})
    deeper = logs.assign(**{DEPTH: logs[DEPTH] + 500})
    assert tie(las(tmp_path / "1.las", logs, "a")) == "cored, tied to A"
    assert tie(tmp_path / "1.las", new=True) == "new"
    assert tie(las(tmp_path / "2.las", other, "A")) == "new"
    assert tie(las(tmp_path / "3.las", deeper, "A")) == tie(tmp_path / "3.las", well="A") == "new"
    assert "no logs at that well's plugs" in said(bp.predict(fitted, tmp_path / "3.las"))
    assert tie(las(tmp_path / "A.las", deeper)) == "new"
    assert tie(las(tmp_path / "A.las", logs)) == "cored, tied to A"
    assert tie(las(tmp_path / "4.las", logs, "15/9-19"), well="A") == "cored, tied to A"
    as_new = bp.predict(fitted, tmp_path / "4.las")
    assert '--well "A"' in said(as_new)
    pd.testing.assert_frame_equal(as_new.curves, bp.predict(fitted, tmp_path / "1.las", new=True).curves)
    width = [
        (c["PHI_Q90"] - c["PHI_Q10"]).mean()
        for c in (bp.predict(fitted, logs, well="A").curves, as_new.curves)
    ]
    assert width[0] < width[1]


def test_a_placeholder_name_ties_nothing(plug_table, logs):
    nameless = bp.fit(plug_table.iloc[:50, 1:6], kernels="exp", starts=1, jobs=1)
    assert bp.predict(nameless, logs).wells["treated_as"][0].startswith("cored")
    logs[DEPTH] += 500
    assert bp.predict(nameless, logs).wells["treated_as"][0] == "new"


def test_plugs_without_depths_are_known_by_their_readings(plug_table):
    table = plug_table.drop(columns=DEPTH)
    model = bp.fit(table[:50], kernels="exp", starts=1, jobs=1, targets="porosity")
    ties = [
        bp.predict(model, rows.assign(WELL="A")).wells["treated_as"][0] for rows in (table[:50], table[50:])
    ]
    assert ties == ["cored, tied to A", "new"]


def test_units_are_converted_or_refused(fitted, logs):
    metric = logs.rename(columns={"RHOB (g/cm3)": "DEN (kg/m3)"})
    metric["DEN (kg/m3)"] *= 1000
    np.testing.assert_allclose(bp.predict(fitted, metric).curves, bp.predict(fitted, logs).curves)
    with pytest.raises(InputError, match=r"cps.*gAPI"):
        bp.predict(fitted, logs.rename(columns={"GR (gAPI)": "GR (cps)"}))
    with pytest.raises(InputError, match="no curve GR"):
        bp.predict(fitted, logs[[DEPTH]].assign(**{"CALI (in)": 8.5}))


def test_one_bad_file_loses_no_other_well(model, logs, tmp_path, write, las, run):
    folder = tmp_path / "logs"
    las(folder / "x.las", logs, "One"), las(folder / "deep" / "X.las", logs, "Two")
    write(folder / "broken.las", "not a log")
    for _ in range(2):  # the second run must not take the first one's results for logs
        result = run("predict", model, folder, "--out", folder)
        assert result.exit_code == 2
        assert result.stderr.count("Skipped") == 1
        assert "broken.las" in result.stderr
        assert sorted(path.name for path in folder.glob("*_pre*")) == ["X_predicted.las", "x_2_predicted.las"]
    with pytest.warns(batches.SkippedWellWarning, match="broken"):
        assert bp.predict(model, folder).curves["WELL"].unique().tolist() == ["Two", "One"]


def test_one_bad_well_of_a_study_loses_no_other(fitted, logs, tops, tmp_path, write, las):
    las(tmp_path / "good.las", logs)
    text = '[[well]]\nname = "../G"\nlogs = "good.las"\ntops = "tops.csv"\n'
    text += '[[well]]\nname = "L"\nlogs = "lost.las"\n'
    study = write(tmp_path / "study.toml", text)
    with pytest.warns(batches.SkippedWellWarning, match="lost.las"):
        bp.predict(fitted, study, tmp_path / "out", format="csv")
        assert bp.zones(fitted, study).table["zone"].tolist() == ["Upper", "Lower"]
    assert [path.name for path in (tmp_path / "out").glob("*.csv")] == ["G_predicted.csv"]
    with pytest.raises(InputError, match="is an input"):
        bp.zones(fitted, study, out=tops)


def test_several_wells_share_a_csv_but_no_las(fitted, plug_table, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="can hold one well"):
        bp.predict(fitted, plug_table, tmp_path / "all.las")
    assert not list(tmp_path.iterdir())
    monkeypatch.setattr(target_curves, "_ROWS_IN_A_JOB", 37)
    bp.predict(fitted, plug_table, tmp_path / "all.csv")
    together = pd.read_csv(tmp_path / "all.csv").query("WELL == 'B' and TIED_TO == 'B'")
    np.testing.assert_allclose(
        together[CURVES], bp.predict(fitted, plug_table, well="b").curves[CURVES], 6e-6
    )


def test_no_input_is_overwritten(model, logs, tops, tmp_path, las, run):
    source = las(tmp_path / "in.las", logs)
    for words in (
        ("predict", model, source, "--out", source),
        ("predict", model, source, "--out", model),
        ("zones", model, source, "--tops", tops, "--out", tops),
    ):
        before, result = words[-1].read_bytes(), run(*words, "--force")
        assert (result.exit_code, str(words[-1]) in result.stderr) == (2, True)
        assert words[-1].read_bytes() == before


def test_a_run_that_is_stopped_keeps_the_earlier_file(fitted, logs, tmp_path, monkeypatch, write):
    def stop(values):
        raise KeyboardInterrupt

    out = write(tmp_path / "out.las", "earlier")
    monkeypatch.setattr(curve_writer, "_cells", stop)
    with pytest.raises(KeyboardInterrupt):
        bp.predict(fitted, logs, out, force=True)
    assert (list(tmp_path.iterdir()), out.read_text()) == ([out], "earlier")


def test_an_unconverged_fit_is_marked(fitted, logs, tops, tmp_path, said):
    gp = fitted.gp("porosity")
    unconverged = replace(gp, estimate=replace(gp.estimate, problem="R-hat 2"))
    bad = replace(fitted, fits={"porosity": (unconverged,)}, coupling=[[1.0]])
    result = bp.predict(bad, logs, tmp_path / "out.las")
    assert list(result.curves) == ["DEPT", *CURVES[:3], "FLAG", "LOGS_USED", "CONVERGED"]
    assert "R-hat 2" in said(result)
    assert "NOT CONVERGED" in lasio.read(tmp_path / "out.las").other
    table = bp.zones(bad, logs, tops).table
    assert not table["converged"].any()
    assert ("net_to_gross_q50" in table, "kh_q50" in table) == (True, False)
    with pytest.raises(InputError, match="does not predict permeability"):
        bp.zones(bad, logs, tops, permeability_cutoff=1)


def test_a_well_with_no_porosity_log_is_all_null(fitted, logs, tops, said):
    logs["RHOB (g/cm3)"] = np.nan
    result = bp.predict(fitted, logs, realisations=2)
    assert (result.curves["FLAG"] == 2).all()
    assert "Nothing is predicted" in said(result)
    assert bp.zones(fitted, logs, tops).table["kh_q50"].isna().all()


@pytest.mark.slow
def test_workers_give_the_same_numbers(fitted, plug_table, monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_FOR_WORKERS", 0)
    one, two = (bp.predict(fitted, plug_table, realisations=3, jobs=jobs).curves for jobs in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)
