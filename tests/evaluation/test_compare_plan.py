import pytest

import bayes_petro as bp
from bayes_petro.report.comparison.findings import held_out_how

QUICK = {"kernels": "exp", "starts": 1, "jobs": 1}


def test_the_test_is_described_as_it_was_run(plug_table):
    table = plug_table[:52].copy()
    table.loc[50:, "PERMEABILITY (mD)"] = None
    assert held_out_how(bp.compare(table, baselines=False, **QUICK)) == (
        "for porosity, only B of 2 wells held out; "
        "for permeability, one well (A), with each depth block of 5 held out in turn"
    )


def test_a_target_that_only_the_test_well_has_does_not_lose_the_other(plug_table):
    table = plug_table.copy()
    table.loc[50:, "PERMEABILITY (mD)"] = None
    comparison = bp.compare(table, test="A", baselines=False, **QUICK)
    assert list(comparison.targets) == ["porosity"]
    assert "Permeability is not scored" in comparison.warnings[0]
    with pytest.raises(bp.InputError, match="Leave at least one"):
        bp.compare(table, test="A", targets="permeability", **QUICK)
