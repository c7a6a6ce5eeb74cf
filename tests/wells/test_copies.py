import numpy as np
import pandas as pd
import pytest

from bayes_petro.errors import InputError
from bayes_petro.io.load import study_from_frame

DEPTH, POR, PERM = "DEPTH (m)", "POROSITY (v/v)", "PERMEABILITY (mD)"
FORMS = {
    "sorted": lambda rows: rows.sort_values(POR),
    "in part": lambda rows: rows.iloc[5:20],
    "shifted": lambda rows: rows.assign(**{DEPTH: rows[DEPTH] + 2.5}),
    "rounded": lambda rows: rows.round(3).assign(**{DEPTH: rows[DEPTH] + 0.01}),
    "with edited logs": lambda rows: rows.assign(**{"GR (gAPI)": rows["GR (gAPI)"] * 1.1}),
    "with porosity alone": lambda rows: rows.assign(**{PERM: np.nan}),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_copy_of_a_well_is_left_out(plug_table, form):
    copy = FORMS[form](plug_table[plug_table.WELL == "B"]).assign(WELL="B again")
    study = study_from_frame(pd.concat([plug_table, copy]))
    assert [well.name for well in study.wells] == ["A", "B", "C"]
    assert any(note.level == "warning" and "is a copy of B" in note.text for note in study.notes)


def test_a_well_that_is_all_the_others_together_is_refused(plug_table):
    with pytest.raises(InputError, match="holds the plugs of both"):
        study_from_frame(pd.concat([plug_table, plug_table.assign(WELL="All")]))


def test_wells_with_the_same_depths_a_floor_and_coarse_values_are_not_copies(plug_table):
    coarse = {
        DEPTH: np.tile(np.arange(50.0), 3),
        POR: plug_table[POR].round(2),
        PERM: plug_table[PERM].clip(100),
    }
    assert len(study_from_frame(plug_table.assign(**coarse)).wells) == 3
