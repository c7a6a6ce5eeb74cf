import pytest

from bayes_petro.io.load import load_study
from bayes_petro.wells.well import DEFAULT_INPUTS_NOTE


@pytest.fixture
def with_gamma_ray_only_in_c(plug_table, tmp_path):
    def load(plugs):
        plug_table[:100].to_csv(tmp_path / "ab.csv", index=False)
        plug_table[100 : 100 + plugs].drop(columns=["RT (ohm.m)", "RHOB (g/cm3)"]).to_csv(
            tmp_path / "c.csv", index=False
        )
        study = load_study(tmp_path)
        return study, [str(note) for note in study.notes if note.kind == DEFAULT_INPUTS_NOTE]

    return load


@pytest.mark.parametrize("plugs", [10, 50])
def test_a_well_that_lacks_logs_does_not_cost_the_others_theirs(with_gamma_ray_only_in_c, plugs):
    study, (note,) = with_gamma_ray_only_in_c(plugs)
    assert study.default_inputs() == ("GR", "RT", "RHOB")
    assert note.startswith("C: It has no RT at its plugs; it has no RHOB at its plugs.")
    assert len(study.plugs("porosity", study.default_inputs())) == 100  # C has no porosity log
    assert len(study.plugs("porosity", ["GR", "RT"])) == 100 + plugs


def test_a_log_that_few_plugs_have_is_left_out_and_named(plug_table, tmp_path):
    table = plug_table.copy()
    table.loc[15:, "RT (ohm.m)"] = None
    table.to_csv(tmp_path / "plugs.csv", index=False)
    study = load_study(tmp_path)
    assert study.default_inputs() == ("GR", "RHOB")
    assert any(str(note).startswith("RT is not among the default inputs") for note in study.notes)
