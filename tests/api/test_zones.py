"""`zones` as users call it, on synthetic wells."""

import numpy as np
import pandas as pd
import pytest

import bayes_petro as bp
from bayes_petro.errors import InputError

DEPTH = "DEPTH (m)"


def test_zone_figures_are_those_of_the_realisations(fitted, logs, tops):
    logs.iloc[30:35, 1:] = np.nan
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


def test_zones_say_what_is_not_logged(fitted, logs, tmp_path, write, said):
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
def test_the_zones_command(model, logs, tmp_path, text, options, message, write, las, run):
    out, tops = tmp_path / "zones.csv", write(tmp_path / "tops.csv", text)
    result = run("zones", model, las(tmp_path / "in.las", logs), "--tops", tops, "--out", out, *options)
    assert (result.exit_code, out.exists()) == ((2, False) if message else (0, True))
    assert (message or "along hole") in result.output


def test_tops_without_wells_serve_one_well(fitted, plug_table, tops):
    with pytest.raises(InputError, match="no well column"):
        bp.zones(fitted, plug_table, tops)


@pytest.mark.parametrize("columns", ["zone=Laag,top=Bovenkant, gemeten", 'TOP="3", zone=2'])
def test_the_tops_columns_can_be_named(model, logs, tmp_path, write, las, run, columns):
    tops = write(tmp_path / "t.csv", 'Nr,Laag,"Bovenkant, gemeten"\n1,Boven,2000\n2,Onder,2008\n')
    command = ["zones", model, las(tmp_path / "w.las", logs), "--tops", tops, "--tops-unit", "m"]
    command += ["--out", tmp_path / "z.csv", "--tops-columns"]
    assert run(*command, columns).exit_code == 0
    assert pd.read_csv(tmp_path / "z.csv")[["zone", "top"]].to_numpy().tolist() == [
        ["Boven", 2000],
        ["Onder", 2008],
    ]
    assert "is not a list such as" in run(*command, "Laag").output
