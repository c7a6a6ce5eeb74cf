"""Field totals, core, pay and the files that `zones` hands over."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import bayes_petro as bp
from bayes_petro.apply.batches import SkippedWellWarning
from bayes_petro.errors import InputError

DEPTH = "DEPTH (m)"
ALL = "All cored formations"
FORMULA = "=1+1<b>"


@pytest.fixture
def field_logs(plug_table):
    """The training wells A (2000 m), B (2020 m) and C (2040 m), and N, which is new, at 2100 m."""
    logs = plug_table.iloc[:, :5]
    new = logs[:50].assign(WELL="N", **{DEPTH: logs[DEPTH][:50] + 100})
    return pd.concat([logs, new], ignore_index=True)


@pytest.fixture
def field_tops(tmp_path, write):
    rows = [
        f"{well},Upper,{top}\n{well},LOWER,{top + 8.1}"
        for well, top in zip("ABC", (2000, 2020, 2040), strict=True)
    ]
    rows += [f"N,{FORMULA},2100\nN,upper,2105\nN,Lower,2112\n"]
    return write(tmp_path / "tops.csv", "WELL,ZONE,TOP (m)\n" + "\n".join(rows))


def test_field_totals_are_sums_of_the_wells_draws(fitted, field_logs, field_tops):
    result = bp.zones(fitted, field_logs, field_tops, keep_draws=True)
    field, cored = result.field.set_index("zone"), result.table[result.table["formation_cored"]]
    assert field["wells"].to_dict() == {FORMULA: 1, "Upper": 4, "LOWER": 4, ALL: 4}
    assert field["formation_cored"].tolist() == [False, True, True, True]
    for name in ("kh_mean", "phi_h_mean", "net_thickness_mean", "gross_thickness", "plugs", "core_kh"):
        assert field.loc[ALL, name] == pytest.approx(cored[name].sum())
    sums = result.draws[result.draws["zone"] != FORMULA].groupby("draw")[["kh", "phi_h"]].sum()
    np.testing.assert_allclose(result.field_draws.query("zone == @ALL")["kh"], sums["kh"])
    assert field.loc[ALL, "kh_q10"] == pytest.approx(sums["kh"].quantile(0.1))
    porosity = sums["phi_h"] / cored["predicted_thickness"].sum()
    assert field.loc[ALL, "porosity_q90"] == pytest.approx(porosity.quantile(0.9))
    assert result.columns.loc["kh_q10", "unit"] == "mD.m"


def test_a_well_has_its_own_random_numbers_whichever_wells_come_with_it(fitted, field_logs, field_tops):
    every = bp.zones(fitted, field_logs, field_tops, new=True, keep_draws=True)
    alone = bp.zones(fitted, field_logs, field_tops, new=True, well="N").table
    np.testing.assert_allclose(alone["kh_q90"], every.table.query("well == 'N'")["kh_q90"])
    by_well = every.draws.pivot_table("phi_h", "draw", "well", "sum")
    assert 0 < by_well["A"].corr(by_well["N"]) < 0.7  # although their logs are the same


def test_a_group_and_its_formations_count_once_in_the_total(fitted, logs, tmp_path, write):
    tops = write(tmp_path / "t.csv", "ZONE,TOP (m),BASE (m)\nGroup,2001,2018\nOne,2002,2008\nTwo,2008,2015\n")
    field = bp.zones(fitted, logs, tops, well="A").field.set_index("zone")
    for name in ("gross_thickness", "kh_q50", "plugs"):
        assert field.loc[ALL, name] == pytest.approx(field.loc["Group", name])


def test_core_is_weighted_by_the_thickness_of_each_plug(fitted, plug_table, logs, tmp_path, write):
    tops = write(tmp_path / "t.csv", "ZONE,TOP (m),BASE (m)\nSand,1999.8,2009.8\n")
    table = plug_table[:50].copy()
    table.iloc[[3, *range(10, 20)], -2:] = np.nan  # one plug that its neighbours stand in for, and a gap
    thickness = np.full(25, 0.4)
    thickness[[2, 4]], thickness[[3, *range(10, 20)]] = 0.6, 0.0
    porosity, permeability = table.iloc[:25, -2:].fillna(0).to_numpy().T
    names = ["plugs", "cored_share", "core_porosity", "core_kh"]
    found = bp.zones(fitted, table, tops).table.loc[0, names].tolist()
    assert found == pytest.approx([14, 0.6, thickness @ porosity / 6, thickness @ permeability])

    slanted = logs.assign(**{"TVD (m)": logs[DEPTH] / 2})
    tied = bp.zones(fitted, slanted, tops, well="A").table.loc[0, ["plugs", "cored_share", "core_kh"]]
    assert tied.tolist() == pytest.approx([25, 1, 0.2 * plug_table.iloc[:25, -1].sum()])
    assert bp.zones(fitted, logs, tops).table.loc[0, names].tolist() == pytest.approx(
        [0, 0, np.nan, np.nan], nan_ok=True
    )


@pytest.mark.parametrize(("unit", "factor"), [("v/v", 1), ("%", 100)])
def test_pay_from_the_wells_own_curves(model, logs, tops, tmp_path, las, run, unit, factor):
    row = np.arange(50)
    logs[f"VSH ({unit})"] = factor * np.where(row < 5, 0.6, 0.1)
    logs[f"SW ({unit})"] = factor * np.where(row == 19, np.nan, np.where(row < 15, 0.25, 0.9))
    logs["COAL (flag)"] = 1 * (row == 7)
    options = ["--net", "VSH<=0.4", "--pay", "sw<50%", "--exclude", "coal"]
    options += ["--porosity-cutoff", 0, "--permeability-cutoff", 0, "--out", tmp_path / "z.csv"]
    result = run("zones", model, las(tmp_path / "w.las", logs), "--tops", tops, *options)
    assert result.exit_code == 0, result.output
    upper = pd.read_csv(tmp_path / "z.csv").iloc[0]
    names = ["net_thickness_q10", "pay_thickness_q90", "pay_sw_q50", "null_curve_thickness"]
    assert upper[names].tolist() == pytest.approx([8.1 - 1.8 - 0.4, 3.6, 0.25, 0.4])
    assert upper["hc_phi_h_mean"] == pytest.approx(0.75 * upper["pay_phi_h_mean"], rel=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"net": "VSH"}, "is not a cut-off"),
        ({"net": "VSH<40"}, "write 40%"),
        ({"pay": "porosity>12"}, "above 1"),
        ({"net": "VCL<0.4"}, "has no curve VCL"),
        ({"saturation": "SW"}, "State its unit"),
        ({"depth_unit": "yd"}, "depth-unit"),
    ],
)
def test_cut_offs_that_cannot_be_meant_are_refused(fitted, logs, tops, options, message):
    with pytest.raises(InputError, match=message):
        bp.zones(
            fitted,
            logs.assign(**{"VSH (v/v)": np.linspace(0, 1, 50), "SW": np.linspace(10, 90, 50)}),
            tops,
            **options,
        )


def test_one_table_has_one_depth_unit(fitted, logs, tmp_path, write, las):
    feet = logs.assign(**{DEPTH: logs[DEPTH] / 0.3048}).rename(columns={DEPTH: "DEPTH (ft)"})
    files = [las(tmp_path / "a.las", feet, "P"), las(tmp_path / "b.las", logs, "Q")]
    tops = write(tmp_path / "t.csv", "WELL,ZONE,TOP (m)\nP,Sand,2001\nQ,Sand,2001\n")
    own, metric = (bp.zones(fitted, files, tops, depth_unit=unit) for unit in (None, "m"))
    assert [*own.table["depth_unit"], *own.field["depth_unit"]] == ["ft"] * 4
    for name in ("top", "gross_thickness", "kh_q50"):
        np.testing.assert_allclose(own.table[name] * 0.3048, metric.table[name])


def test_the_files_hold_the_tables_and_keep_names_as_text(fitted, field_logs, field_tops, tmp_path):
    result = bp.zones(fitted, field_logs, field_tops, tmp_path / "z.csv", save_draws=True, realisations=50)
    book = openpyxl.load_workbook(result.files["workbook"])
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    for sheet, table in {"Wells": result.table, "Field": result.field}.items():
        found = {name: cells for name, *cells in zip(*book[sheet].values, strict=True)}
        assert (found.keys(), found["zone"][1:]) == (set(table), table["zone"].tolist())
        assert found["kh_q50"] == ["mD.m", *(pytest.approx(kh, rel=1e-5) for kh in table["kh_q50"])]
    summary = pd.read_excel(result.files["workbook"], book.active.title, skiprows=[1], engine="openpyxl")
    assert summary["well"].tolist() == [*result.table["well"], *["All wells"] * 4]
    assert summary["kh_q90"].tolist() == pytest.approx(
        [*result.table["kh_q90"], *result.field["kh_q90"]], rel=1e-5
    )
    page = result.files["page"].read_text()
    assert (FORMULA in page, "=1+1&lt;b&gt; *" in page) == (False, True)
    draws = pd.read_csv(result.files["draws"]).groupby(["well", "zone"], sort=False)["kh"]
    assert draws.size().tolist() == [50] * 9
    np.testing.assert_allclose(draws.mean(), result.table["kh_mean"], rtol=1e-5)


def test_results_beside_the_logs_are_not_read_and_none_goes_stale(fitted, logs, tops, tmp_path, las):
    las(tmp_path / "w.las", logs)
    first = bp.zones(fitted, tmp_path, tops, tmp_path / "z.csv", save_draws=True, realisations=20)
    second = bp.zones(fitted, tmp_path, tops, tmp_path / "z.csv", report=False, realisations=20)
    assert (len(second.table), second.failures) == (2, ())
    assert [kind for kind, path in first.files.items() if path.exists()] == ["wells", "field", "workbook"]
    first.files["workbook"].write_text("mine")
    with pytest.raises(InputError, match=r"z\.xlsx was changed"):
        bp.zones(fitted, tmp_path / "w.las", tops, tmp_path / "z.csv")


def test_totals_say_what_they_lack_or_mix(fitted, logs, tmp_path, write, las, said):
    slanted = las(tmp_path / "q.las", logs.assign(**{"TVD (m)": logs[DEPTH] / 2}), "Q")
    files = [las(tmp_path / "p.las", logs, "P"), slanted, las(tmp_path / "r.las", logs, "R")]
    tops = write(tmp_path / "t.csv", "WELL,ZONE,TOP (m)\nP,Sand,2001\nQ,Sand,2001\n")
    with pytest.warns(SkippedWellWarning):
        result = bp.zones(fitted, [*files, las(tmp_path / "again.las", logs, "P")], tops, realisations=20)
    for words in ("add vertical thickness", "P is given more than once", "leave out what was skipped"):
        assert words in said(result)
    assert result.field["zone"].tolist() == ["Sand", "All zones"]


def test_a_survey_gives_vertical_thickness_above_the_logs(fitted, logs, tmp_path, write, las):
    las(tmp_path / "w.las", logs, "W")
    write(tmp_path / "s.csv", "MD (m),INC (deg),AZI (deg)\n0,0,0\n1000,60,0\n3000,60,0\n")
    write(tmp_path / "t.csv", "WELL,ZONE,TOP (m),BASE (m)\nW,Cap,1900,1950\nW,Sand,1950,2010\n")
    entry = 'tops = "t.csv"\n[[well]]\nname = "W"\nlogs = "w.las"\nsurvey = "s.csv"\n'
    table = bp.zones(fitted, write(tmp_path / "study.toml", entry), realisations=20).table
    assert table["thickness_basis"].tolist() == ["TVD", "TVD"]
    assert table["gross_thickness"].tolist() == pytest.approx([25, 30])


def _synthetic_field(rng, cored=5, uncored=5, rows=100):
    """Logs and the truth at every depth. The response differs by field, and the level by well."""
    step, slope, bend = 0.25, rng.normal(-2.0, 0.5), rng.normal(0, 0.01)

    def along(length):
        link, path = np.exp(-step / length), rng.normal(size=rows)
        for row in range(1, rows):
            path[row] = link * path[row - 1] + np.sqrt(1 - link**2) * path[row]
        return path

    wells = []
    for number in range(cored + uncored):
        pores, clay = along(1.0), along(1.5)
        missed = 0.006 * rng.normal() + 0.008 * along(3.0) + 0.012 * rng.normal(size=rows)
        porosity = 0.18 + 0.04 * pores + bend * np.tanh(clay) + missed
        level = 0.2 * rng.normal() + 0.2 * along(3.0) + 0.3 * rng.normal(size=rows)
        columns = {
            "WELL": f"W{number}",
            DEPTH: 2000 + step * np.arange(rows),
            "GR (gAPI)": 70 + 15 * clay,
            "RHOB (g/cm3)": 2.65 - 1.65 * (0.18 + 0.04 * pores),
            "POROSITY (v/v)": np.maximum(porosity, 0.005),
            "PERMEABILITY (mD)": 10 ** (0.8 + 12 * (porosity - 0.18) + 0.1 * slope * clay + level),
        }
        wells.append(pd.DataFrame(columns))
    truth = pd.concat(wells, ignore_index=True)
    sampled = truth.copy()
    sampled.iloc[(truth.index >= cored * rows) | (truth.index % 3 > 0), -2:] = np.nan
    return truth, sampled, step


@pytest.fixture(scope="module")
def coverage(tmp_path_factory, write):
    """For each total, the share of 150 fields in which its 80% interval holds the truth."""
    tmp_path = tmp_path_factory.mktemp("fields")
    rows = "".join(f"W{number},Sand,1999.875,2024.875\n" for number in range(10))
    tops, held = write(tmp_path / "tops.csv", f"WELL,ZONE,TOP (m),BASE (m)\n{rows}"), []
    for seed in range(150):
        truth, sampled, step = _synthetic_field(np.random.default_rng(seed))
        model = bp.fit(sampled, kernels="matern32", starts=1, jobs=1)
        total = bp.zones(model, truth.iloc[:, :4], tops, realisations=400, seed=seed, jobs=1).field.iloc[-1]
        porosity, permeability = truth.iloc[:, -2:].to_numpy().T
        true = {
            "phi_h": porosity,
            "kh": permeability,
            "net_thickness": (porosity >= 0.1) & (permeability >= 1),
        }
        held.append({n: total[f"{n}_q10"] <= step * v.sum() <= total[f"{n}_q90"] for n, v in true.items()})
    return pd.DataFrame(held).mean()


@pytest.mark.slow
@pytest.mark.parametrize("total", ["net_thickness", "phi_h", "kh"])
def test_field_intervals_hold_the_truth(coverage, total):
    assert 0.72 <= coverage[total] <= 0.88
