import pytest
from numpy.testing import assert_allclose

import bayes_petro as bp
from bayes_petro.io.load import load_study
from bayes_petro.report.comparison.figures import calibration
from bayes_petro.report.comparison.page import comparison_page
from bayes_petro.targets import TARGETS, Target

GRAIN_DENSITY = Target(
    "grain_density",
    "g/cm3",
    "RHOG",
    factors={"g/cm3": 1.0, "kg/m3": 0.001},
    possible=(1.2, 5.5),
    typical={"g/cm3": (1.2, 5.5), "kg/m3": (1200, 5500)},
    header="(?:grain|gr) ?dens(?:ity)?|rhog",
)


@pytest.fixture(autouse=True)
def third_target(monkeypatch):
    monkeypatch.setitem(TARGETS, GRAIN_DENSITY.name, GRAIN_DENSITY)


@pytest.mark.parametrize("header", ["Grain density (kg/m3)", "Gr.dens.", "CORE_RHOG"])
def test_a_new_target_is_read_from_a_table(tmp_path, header):
    (tmp_path / "t.csv").write_text(f"GR,Por (%),{header}\n40,12,2650\n50,,2710\n60,9,265\n70,8,2680\n")
    study = load_study(tmp_path / "t.csv")
    assert study.targets() == ("porosity", "grain_density")
    assert_allclose(study.plugs("grain_density", ["GR"]).value, [2.65, 2.71, 2.68])
    assert "impossible grain_density" in set(study.account("grain_density", ["GR"]).reason)


def test_a_new_target_has_its_keys_in_a_study_file(tmp_path):
    (tmp_path / "logs.csv").write_text("Depth (m),GR\n100,40\n101,50\n102,60\n")
    (tmp_path / "core.csv").write_text("Depth (m),Korreldichtheid\n100.5,2650\n101.5,2710\n")
    (tmp_path / "s.toml").write_text(
        '[[well]]\nname = "W"\nlogs = "logs.csv"\ncore = "core.csv"\n'
        'columns = { grain_density = "Korreldichtheid" }\nunits = { grain_density = "kg/m3" }\n'
        'basis = { grain_density = "dried" }'
    )
    study = load_study(tmp_path / "s.toml")
    plugs = study.plugs("grain_density", ["GR"])
    assert_allclose([plugs.value, plugs.logs[:, 0]], [[2.65, 2.71], [45, 55]])
    assert study.wells[0].core.basis == {"grain_density": "dried"}


def test_a_new_target_is_scored_fitted_and_predicted(tmp_path, plug_table):
    truth = 2.6 + plug_table["GR (gAPI)"] / 1000
    table = plug_table.iloc[:, :5].assign(**{"Grain density (kg/m3)": 1000 * truth})
    quick = {"kernels": "exp", "starts": 1, "jobs": 1}

    comparison = bp.compare(table, test="B", baselines=False, **quick)
    assert comparison.scores.query("model == 'gp'")["rmse"].max() < 0.005
    assert comparison_page(comparison).title.startswith("Grain density from logs")
    zones_panel = calibration(comparison.targets["grain_density"]).axes[1]
    assert zones_panel.get_xlabel() == "Core mean grain_density (g/cm3)"

    bp.fit(table, out=(model := tmp_path / "model.nc"), **quick)
    assert any(line.startswith("Grain density intervals") for line in bp.diagnose(model).verdict)
    assert_allclose(bp.predict(model, table, new=True, jobs=1).curves["RHOG_Q50"], truth, atol=0.01)

    (tmp_path / "tops.csv").write_text("WELL,ZONE,TOP (m)\nA,Z,2000\nB,Z,2020\nC,Z,2040\n")
    zones = bp.zones(model, table, tmp_path / "tops.csv", jobs=1).table
    assert_allclose(zones["grain_density_q50"], truth.groupby(table["WELL"]).mean(), atol=0.005)
