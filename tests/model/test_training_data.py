import numpy as np
import pandas as pd
import pytest

from bayes_petro.model.screened_plugs import screened
from bayes_petro.model.spec import Options
from bayes_petro.model.training_data import training_data


def warnings(table, **options):
    settings = Options.of(**options)
    study, plugs = training_data(table, settings)
    study = screened(study, plugs, settings).study
    return [str(note) for note in study.notes if note.level == "warning"]


def test_each_lost_well_is_named_with_the_reason(plug_table):
    table = plug_table.copy()
    table.loc[table["WELL"] == "B", "PERMEABILITY (mD)"] = np.nan
    table.loc[100:, "RHOB (g/cm3)"] = np.nan
    said = "\n".join(warnings(table, inputs="GR,RHOB"))
    assert "B: It is left out for permeability" in said
    assert "B: It is left out for porosity" not in said
    assert (
        "C: It is left out for porosity, as none of its rows can be used (RHOB missing, impossible or "
        "faulty, in 50" in said
    )
    assert not warnings(plug_table)


@pytest.mark.parametrize("inputs", ["", "RHOB", "RHOB,NPHI", "DT,NPHI", "GR,DT"])
def test_a_faulty_log_is_named_the_same_whichever_inputs_are_chosen(inputs):
    rng = np.random.default_rng(0)
    porosity, well = rng.uniform(0.05, 0.3, 360), np.repeat(list("ABCDEF"), 60)
    table = pd.DataFrame(
        {
            "WELL": well,
            "DEPTH (m)": 2000 + 0.4 * np.arange(360),
            "GR (gAPI)": rng.uniform(20, 90, 360),
            "DT (us/ft)": 55 + 130 * porosity + rng.normal(0, 4, 360),
            "RHOB (g/cm3)": 2.65 - 1.65 * porosity + rng.normal(0, np.where(well == "C", 0.2, 0.02)),
            "NPHI (v/v)": porosity + rng.normal(0, 0.03, 360),
            "POROSITY (v/v)": porosity + rng.normal(0, 0.005, 360),
        }
    )
    said = warnings(table, inputs=inputs)
    assert said[0].startswith("C: RHOB is not used from 2048.0 to 2071.6 m")
    assert all(line.startswith("C: ") for line in said)


@pytest.mark.parametrize(("every", "warns"), [(1, False), (3, True)])
def test_a_well_without_core_draws_a_warning_only_if_a_column_could_be_core(
    plug_table, tmp_path, every, warns
):
    plug_table.to_csv(tmp_path / "cored.csv", index=False)
    row = np.arange(60)
    logs = {"DEPTH (m)": 2000 + 0.15 * row, "GR (gAPI)": 50 + row, "RHOB (g/cm3)": 2.2 + 0.005 * row}
    logs["LAB7"] = np.where(row % every, np.nan, 0.1 + 0.002 * row)
    pd.DataFrame(logs).to_csv(tmp_path / "N.csv", index=False)
    found = warnings([tmp_path / "cored.csv", tmp_path / "N.csv"])
    assert ("N: There is no core here to train on." in found) == warns
