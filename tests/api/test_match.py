import lasio
import numpy as np
import pandas as pd
import pytest

import bayes_petro as bp
from bayes_petro.io.writers.own_files import is_result


def test_match_hands_over_the_shifted_plugs_with_their_logs(tmp_path, run):
    assert run("match", bp.example_study(), "--out", tmp_path, "--depth-unit", "ft").exit_code == 0
    well = bp.load_study(bp.example_study()).well("A")
    order, table = np.argsort(well.core.depth), pd.read_csv(tmp_path / "plugs.csv").query("WELL == 'A'")
    np.testing.assert_allclose(table["DEPT (ft)"], well.core.depth[order] / 0.3048, atol=1e-4)
    np.testing.assert_allclose(table["CORE_DEPT (ft)"] + table["SHIFT (ft)"], table["DEPT (ft)"], atol=2e-4)
    assert table["SHIFT (ft)"].abs().max() > 1
    gamma_ray = np.interp(well.core.depth[order], well.depth, well.curves["GR"].values)
    np.testing.assert_allclose(table["GR (gAPI)"], gamma_ray, rtol=1e-5)
    np.testing.assert_allclose(table["CORE_PERM (mD)"], well.core.values["permeability"][order], rtol=1e-5)

    las = lasio.read(tmp_path / "A_plugs.las")
    for curve in las.curves:
        column = table[
            f"{curve.mnemonic} ({curve.unit.replace('FT', 'ft')})" if curve.unit else curve.mnemonic
        ]
        assert curve.data == pytest.approx(column.to_numpy(), rel=1e-5, nan_ok=True)
    assert all(is_result(tmp_path / name) for name in ("plugs.csv", "shifts.csv", "A_plugs.las"))
