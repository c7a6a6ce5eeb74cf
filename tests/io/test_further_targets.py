import numpy as np
import pytest
from numpy.testing import assert_allclose

import bayes_petro as bp
from bayes_petro.errors import InputError
from bayes_petro.io.further_targets import with_targets
from bayes_petro.io.load import load_study
from bayes_petro.targets import TARGETS

PLAIN = "Depth (m),Porosity (%),Kh (mD)\n101,20,5\n102,,\n110,10,2\n"
FULL = (
    "Depth (m),Porosity (%),Kh (mD),Kv (D),Grain density (kg/m3),Sw (%PV),Clay (%)\n"
    "101,20,5,0.004,2650,30,0\n102,,,0.003,,45,12\n110,10,2,,2710,,140\n"
)
CLAY = '[targets.clay]\nunit = "v/v"\nscale = "linear"\nbounds = [0, 1]'


def plugs_of(path, target):
    return with_targets(load_study(path), [target]).plugs(target, ("GR",))


@pytest.mark.parametrize(
    ("target", "depths", "values"),
    [
        ("vertical_permeability", [101, 102], [4, 3]),
        ("grain_density", [101, 110], [2.65, 2.71]),
        ("water_saturation", [101, 102], [0.3, 0.45]),
        ("clay", [101, 102], [0, 0.12]),
    ],
)
def test_each_is_read_converted_and_shifted_with_the_core(study, target, depths, values):
    plugs = plugs_of(study(FULL, f"shift_m = 0.5\n{CLAY}"), target)
    assert plugs.target.name == target
    assert_allclose([plugs.logs[:, 0] - 0.5, plugs.value], [depths, values])
    assert list(TARGETS) == ["porosity", "permeability"]


def test_every_row_is_accounted_for_once(study):
    found = with_targets(load_study(study(FULL)), ["vertical_permeability", "water_saturation"])
    for target in ("porosity", "vertical_permeability", "water_saturation"):
        assert found.account(target, ("GR",)).rows.sum() == 3


def test_a_faulty_further_column_matters_only_when_asked_for(study):
    def reading(core):
        found = load_study(study(core))
        warnings = [note.text for note in found.notes if note.level == "warning"]
        return warnings, found.account("porosity", ("GR",)).to_dict(), found.wells[0].core.depth.tolist()

    assert reading(PLAIN) == reading(FULL.replace(",Clay (%)", ",Remark").replace("2650", "2.6.5"))
    with pytest.raises(InputError, match=r'"2\.6\.5" under "Grain density'):
        plugs_of(study(FULL.replace("2650", "2.6.5")), "grain_density")


def test_vertical_plugs_that_are_listed_by_row(study):
    path = study("Sample,Depth (m),Porosity (%),Kair (mD)\n1,101,20,50\n1V,101.1,,<0.1\n2V,103,15,4\n")
    plugs = plugs_of(path, "vertical_permeability")
    assert (list(plugs.value), list(plugs.censored)) == ([0.1, 4], [True, False])
    assert list(plugs_of(path, "permeability").value) == [50]


def test_the_study_files_keys_apply(study):
    keys = "stress = { permeability = 0.5 }\ndepth_range_m = [100, 105]\n"
    path = study(FULL, keys + 'exclude = [101, { depth = 102, target = "water_saturation" }]')
    assert_allclose(plugs_of(path, "vertical_permeability").value, [1.5])
    for target in ("grain_density", "water_saturation"):
        with pytest.raises(InputError, match="has no core"):
            plugs_of(path, target)


def test_a_sheet_of_its_own(study, write):
    write("sw.csv", "Depth (m),Water saturation (%)\n104,35\n")
    path = study(PLAIN, core_name="core.csv")
    path.write_text(path.read_text().replace('"core.csv"', '["core.csv", "sw.csv"]'))
    assert_allclose(plugs_of(path, "water_saturation").value, [0.35])


def test_beside_logs_a_plain_saturation_is_an_interpretation(rock, write):
    table = rock().assign(SW=0.4, **{"Grain density": 2.66})
    path = write("w.csv", table.to_csv(index=False))
    assert len(plugs_of(path, "grain_density")) == 60
    with pytest.raises(InputError, match="no core water_saturation"):
        plugs_of(path, "water_saturation")
    path = write("w.csv", table.rename(columns={"SW": "CORE_SW"}).to_csv(index=False))
    assert len(plugs_of(path, "water_saturation")) == 60


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("", r"not a target.*\[targets.clay\]"),
        (CLAY.replace("v/v", "MPa"), "cannot be converted to MPa"),
        (CLAY.replace("clay", "porosity"), "has a meaning already"),
        (CLAY.replace("clay", '"../clay"'), "cannot name a target"),
        (CLAY.replace('"linear"', '"log"').replace("[0,", "[-1,"), "no negative values"),
        (CLAY.replace("[0,", "[nan,"), "smaller number first"),
        (CLAY.replace("\nbounds = [0, 1]", ""), "required"),
        (CLAY + '\ncolumn = "Illite"', "no core clay"),
    ],
)
def test_a_faulty_declaration_is_refused(study, keys, message):
    with pytest.raises(InputError, match=message):
        plugs_of(study(FULL, keys), "clay")


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_a_declared_target_travels_in_the_model_and_keeps_its_bounds(rock, write, tmp_path, scale):
    table = rock()
    table["Strength"] = np.clip(table["GR"] + np.random.default_rng(1).normal(0, 4, 60), 35, 80)
    write("w.csv", table.to_csv(index=False))
    declared = f'[targets.ucs]\ncolumn = "Strength"\nunit = "MPa"\nscale = "{scale}"\nbounds = [35, 80]'
    path = write("study.toml", f'[[well]]\nname = "W"\nlogs = "w.csv"\n{declared}')
    with pytest.raises(InputError, match="measured on core"):
        bp.fit(path, targets="ucs", inputs="GR,Strength")
    bp.fit(path, targets="ucs", kernels="exp", jobs=1, out=tmp_path / "model.nc")
    path.unlink()
    logs = write("new.csv", table.iloc[:, :3].assign(**{"Depth (m)": 500 + table.index}).to_csv(index=False))
    curves = bp.predict(tmp_path / "model.nc", logs, realisations=3, jobs=1).curves.filter(like="UCS_")
    assert curves.min().min() == pytest.approx(35)
    assert curves.max().max() == pytest.approx(80)
    assert np.corrcoef(curves["UCS_Q50"].fillna(57), table["Strength"])[0, 1] > 0.8
