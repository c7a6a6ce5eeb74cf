"""`predict` and `zones` as users call them, on synthetic wells."""

import subprocess
import sys
from dataclasses import replace

import lascheck
import lasio
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import bayes_petro as bp
from bayes_petro.apply import batches, target_curves
from bayes_petro.cli.app import app
from bayes_petro.errors import InputError
from bayes_petro.io.writers import curves as curve_writer

CURVES = ["PHI_Q10", "PHI_Q50", "PHI_Q90", "PERM_Q10", "PERM_Q50", "PERM_Q90", "PERM_MEAN"]
DEPTH = "DEPTH (m)"


@pytest.fixture(scope="module")
def model(plug_table, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.nc"
    bp.fit(plug_table, kernels="exp", starts=1, jobs=1, out=path)
    return path


@pytest.fixture(scope="module")
def fitted(model):
    return bp.load_model(model)


@pytest.fixture
def logs(plug_table):
    """Well A's logs, from 2000 to 2019.6 m."""
    return plug_table.iloc[:50, 1:5].copy()


@pytest.fixture
def tops(tmp_path):
    return write(tmp_path / "tops.csv", "ZONE,TOP (m)\nUpper,2000\nLower,2008.1\n")


def write(path, text):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text(text)
    return path


def las(path, logs, well=""):
    curves = "".join(f"{head.replace(' (', '.').rstrip(')')} :\n" for head in logs)
    header = (
        f"~V\nVERS. 2.0 :\nWRAP. NO :\n~W\nNULL. -999.25 :\nWELL. {well} :\nFLD. Field :\n~C\n{curves}~A\n"
    )
    return write(path, header + logs.to_csv(sep=" ", header=False, index=False, na_rep="-999.25"))


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def said(result):
    return " ".join(map(str, result.notes))


def test_curves_keep_the_input_rows_and_flag_them(fitted, logs):
    clean = bp.predict(fitted, logs).curves
    logs.iloc[3, 1], logs.iloc[4, 3], logs.iloc[5, 1], logs.iloc[6, 2] = np.nan, -0.6, 400, 0
    logs = logs.rename(columns={DEPTH: "DEPTH (ft)"})[::-1]
    logs["DEPTH (ft)"] /= 0.3048
    found = bp.predict(fitted, logs).curves
    assert list(found) == ["DEPT", *CURVES, "FLAG"]
    assert found["DEPT"].tolist() == logs["DEPTH (ft)"].tolist()
    found = found[::-1].reset_index(drop=True)
    assert found["FLAG"].tolist() == [0, 0, 0, 2, 2, 1, 2] + [0] * 43
    assert found[CURVES].isna().eq(found["FLAG"] == 2, axis=0).all(axis=None)
    np.testing.assert_allclose(found[CURVES][7:], clean[CURVES][7:])
    assert ((clean["PERM_Q10"] < clean["PERM_Q50"]) & (clean["PERM_Q50"] < clean["PERM_Q90"])).all()


def test_rows_without_a_depth_are_accounted_for(fitted, logs):
    logs.iloc[[7, 9], 0] = np.nan
    result = bp.predict(fitted, logs)
    assert len(result.curves) == 48
    assert "2 row(s) are left out: no depth" in said(result)


def test_a_new_process_gives_the_same_numbers_without_heavy_imports(plug_table, logs, model, tops, tmp_path):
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


def test_a_well_is_tied_only_if_it_is_the_training_well(fitted, logs, plug_table, tmp_path):
    def tie(path, **options):
        return bp.predict(fitted, path, **options).wells["treated_as"][0]

    other = plug_table.iloc[50:100, 1:5].assign(**{DEPTH: logs[DEPTH].to_numpy()})
    deeper = logs.assign(**{DEPTH: logs[DEPTH] + 500})
    assert tie(las(tmp_path / "1.las", logs, "a")) == "cored, tied to A"
    assert tie(tmp_path / "1.las", new=True) == "new"
    assert tie(las(tmp_path / "2.las", other, "A")) == "new"
    assert tie(las(tmp_path / "3.las", deeper, "A")) == "cored, tied to A"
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


def test_units_are_converted_or_refused(fitted, logs):
    metric = logs.rename(columns={"RHOB (g/cm3)": "DEN (kg/m3)"})
    metric["DEN (kg/m3)"] *= 1000
    np.testing.assert_allclose(bp.predict(fitted, metric).curves, bp.predict(fitted, logs).curves)
    with pytest.raises(InputError, match=r"cps.*gAPI"):
        bp.predict(fitted, logs.rename(columns={"GR (gAPI)": "GR (cps)"}))
    with pytest.raises(InputError, match="no curve RT"):
        bp.predict(fitted, logs.drop(columns="RT (ohm.m)"))


def test_one_bad_file_loses_no_other_well(model, logs, tmp_path):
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


def test_one_bad_well_of_a_study_loses_no_other(fitted, logs, tops, tmp_path):
    las(tmp_path / "good.las", logs)
    text = '[[well]]\nname = "../G"\nlogs = "good.las"\ntops = "tops.csv"\n'
    text += '[[well]]\nname = "L"\nlogs = "lost.las"\n'
    study = write(tmp_path / "study.toml", text)
    with pytest.warns(batches.SkippedWellWarning, match="lost.las"):
        bp.predict(fitted, study, tmp_path / "out", format="csv")
        assert bp.zones(fitted, study).table["zone"].tolist() == ["Upper", "Lower"]
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["G_predicted.csv"]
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


def test_no_input_is_overwritten(model, logs, tops, tmp_path):
    source = las(tmp_path / "in.las", logs)
    for words in (
        ("predict", model, source, "--out", source),
        ("predict", model, source, "--out", model),
        ("zones", model, source, "--tops", tops, "--out", tops),
    ):
        before, result = words[-1].read_bytes(), run(*words)
        assert (result.exit_code, "is an input" in result.stderr) == (2, True)
        assert words[-1].read_bytes() == before


def test_a_run_that_is_stopped_keeps_the_earlier_file(fitted, logs, tmp_path, monkeypatch):
    def stop(values):
        raise KeyboardInterrupt

    out = write(tmp_path / "out.las", "earlier")
    monkeypatch.setattr(curve_writer, "_cells", stop)
    with pytest.raises(KeyboardInterrupt):
        bp.predict(fitted, logs, out)
    assert (list(tmp_path.iterdir()), out.read_text()) == ([out], "earlier")


def test_an_unconverged_fit_is_marked(fitted, logs, tops, tmp_path):
    gp = fitted.gp("porosity")
    bad = replace(fitted, fits={"porosity": (replace(gp, estimate=replace(gp.estimate, problem="R-hat 2")),)})
    result = bp.predict(bad, logs, tmp_path / "out.las")
    assert list(result.curves) == ["DEPT", *CURVES[:3], "FLAG", "CONVERGED"]
    assert "R-hat 2" in said(result)
    assert "NOT CONVERGED" in lasio.read(tmp_path / "out.las").other
    table = bp.zones(bad, logs, tops).table
    assert not table["converged"].any()
    assert ("net_to_gross_q50" in table, "kh_q50" in table) == (True, False)
    with pytest.raises(InputError, match="does not predict permeability"):
        bp.zones(bad, logs, tops, permeability_cutoff=1)


def test_zone_figures_are_those_of_the_realisations(fitted, logs, tops):
    logs.iloc[30:35, 1] = np.nan
    curves = bp.predict(fitted, logs, realisations=1000, seed=1).curves
    thickness = np.diff(np.clip(np.r_[logs[DEPTH] - 0.2, 2019.8], 2008.1, 2019.6))
    table = bp.zones(fitted, logs, tops).table.iloc[1]
    for name, prefix in {"phi_h": "PHI_R", "kh": "PERM_R"}.items():
        low, middle, high = np.quantile(thickness @ curves.filter(like=prefix).fillna(0), [0.1, 0.5, 0.9])
        found = table[[f"{name}_q10", f"{name}_q50", f"{name}_q90"]].tolist()
        assert found == pytest.approx([low, middle, high], abs=0.12 * (high - low))
    # Narrower than summed quantile curves, and wider than if the depths were independent.
    widths = thickness * (curves["PHI_Q90"] - curves["PHI_Q10"]).fillna(0)
    assert 1.3 * np.linalg.norm(widths) < table["phi_h_q90"] - table["phi_h_q10"] < widths.sum()
    assert table[["predicted_thickness", "missing_share"]].tolist() == pytest.approx([9.5, 2 / 11.5])


def test_zones_do_not_depend_on_row_order_or_repeats(fitted, logs, tops):
    table = bp.zones(fitted, logs, tops).table
    pd.testing.assert_frame_equal(table, bp.zones(fitted, pd.concat([logs[::-1], logs[:9]]), tops).table)
    assert not table.equals(bp.zones(fitted, logs, tops, seed=1).table)


def test_zones_say_what_is_not_logged(fitted, logs, tmp_path):
    tops = write(
        tmp_path / "tops.csv", "ZONE,TOP (m)\nAbove,1900\nAcross,1990\nGap,2010\nBelow,2019\nDeep,3000\n"
    )
    result = bp.zones(fitted, logs.drop(index=range(30, 40)), tops)
    table = result.table.set_index("zone")
    assert table["predicted_thickness"].tolist() == pytest.approx([0, 10.2, 5, 0.8, 0])
    assert table["unlogged_share"].tolist() == pytest.approx([1, 0.49, 4 / 9, 1 - 0.8 / 981, 1])
    assert table["kh_q50"].isna().tolist() == [True, False, False, False, True]
    assert "Across, Gap, Below" in said(result)


def test_thickness_follows_tvd_and_the_depth_unit(fitted, logs, tops):
    plain = bp.zones(fitted, logs, tops).table
    slanted = logs.assign(**{"TVD (m)": 900 + logs[DEPTH] / 2})
    vertical = bp.zones(fitted, slanted, tops).table
    assert (plain["thickness_basis"][0], vertical["thickness_basis"][0]) == ("along hole", "TVD")
    totals = ["gross_thickness", "kh_q50", "net_thickness_q90"]
    np.testing.assert_allclose(vertical[totals], plain[totals] / 2)
    np.testing.assert_allclose(vertical["porosity_q10"], plain["porosity_q10"])
    pd.testing.assert_frame_equal(bp.zones(fitted, slanted, tops, along_hole=True).table, plain)
    feet = logs.assign(**{DEPTH: logs[DEPTH] / 0.3048}).rename(columns={DEPTH: "DEPTH (ft)"})
    np.testing.assert_allclose(bp.zones(fitted, feet, tops).table[totals], plain[totals] / 0.3048, rtol=1e-5)
    with pytest.raises(InputError, match="no true vertical depth"):
        bp.zones(fitted, logs.assign(**{"TVD (m)": logs[DEPTH] * 3.28}), tops)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("WELL,ZONE,TOP (m)\nZ,Upper,2000\n", (), "no tops for well"),
        ("ZONE,TOP (ft)\nUpper,9000\n", (), "Check the depths and their units"),
        ("ZONE,TOP\nUpper,2000\n", (), "--tops-unit"),
        ("ZONE,TOP (m)\nUpper,2000\n", ("--porosity-cutoff", 8), "fraction"),
        ("ZONE,TOP\nUpper,2000\n", ("--tops-unit", "m"), None),
    ],
)
def test_the_zones_command(model, logs, tmp_path, text, options, message):
    out, tops = tmp_path / "zones.csv", write(tmp_path / "tops.csv", text)
    result = run("zones", model, las(tmp_path / "in.las", logs), "--tops", tops, "--out", out, *options)
    assert (result.exit_code, out.exists()) == ((2, False) if message else (0, True))
    assert (message or "along hole") in result.output


def test_tops_without_wells_serve_one_well(fitted, plug_table, tops):
    with pytest.raises(InputError, match="no well column"):
        bp.zones(fitted, plug_table, tops)


def test_a_well_with_no_complete_depth_is_all_null(fitted, logs, tops):
    logs.iloc[:25, 1] = logs.iloc[25:, 2] = np.nan
    result = bp.predict(fitted, logs, realisations=2)
    assert (result.curves["FLAG"] == 2).all()
    assert "Nothing is predicted" in said(result)
    assert bp.zones(fitted, logs, tops).table["kh_q50"].isna().all()


@pytest.mark.slow
def test_workers_give_the_same_numbers(fitted, plug_table, monkeypatch):
    monkeypatch.setattr(batches, "_SECONDS_FOR_WORKERS", 0)
    one, two = (bp.predict(fitted, plug_table, realisations=3, jobs=jobs).curves for jobs in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)
