import pytest

import bayes_petro as bp

QUICK = {"kernels": "exp", "starts": 1, "jobs": 1}


@pytest.mark.parametrize("paper", [True, False])
def test_zones_warn_of_a_model_that_is_unfit_for_them(paper, plug_table, tmp_path):
    (tmp_path / "tops.csv").write_text("ZONE,TOP (m)\nUpper,2000\n")
    model = bp.fit(plug_table[:50], paper=paper, **QUICK)
    notes = " ".join(map(str, bp.zones(model, plug_table[:50], tmp_path / "tops.csv").notes))
    assert ("too narrow" in notes, "permeability in mD" in notes) == (paper, paper)
