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


def test_a_few_plugs_do_not_cost_the_other_wells_their_logs(with_gamma_ray_only_in_c):
    study, (note,) = with_gamma_ray_only_in_c(10)
    assert study.default_inputs() == ("GR", "RT", "RHOB")
    assert len(study.plugs("porosity", study.default_inputs())) == 100
    assert len(study.plugs("porosity", ["GR"])) == 110
    assert note.startswith("C: 10 of its 10 plugs are left out, so that the other wells keep RT, RHOB")


def test_many_plugs_do_and_each_lost_log_is_named(with_gamma_ray_only_in_c):
    study, notes = with_gamma_ray_only_in_c(50)
    assert study.default_inputs() == ("GR",)
    assert [note.split(". ")[0] for note in notes] == [
        f"{log} is not among the default inputs: C has no {log} at its plugs" for log in ("RT", "RHOB")
    ]
