import json

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from bayes_petro.io.load import load_wells

NAN = np.nan


def test_array_curves_survive_json_parquet_and_merging(write, las, tmp_path):
    curves = [{"name": "MD", "unit": "mm"}, {"name": "T2_DIST", "unit": "pu", "dimensions": 3}]
    data = [[1000, [1, 2, 3]], [2000, [3, 4, 5]], [3000, None]]
    write("nmr.json", json.dumps([{"header": {"well": "N"}, "curves": curves, "data": data}]))
    pd.DataFrame(data, columns=["MD (mm)", "T2_DIST (pu)"]).to_parquet(tmp_path / "nmr.parquet")
    las("0.5 10 2.3\n1 20 2.3\n1.5 30 2.3\n2 40 2.3")
    for name in ("nmr.json", "nmr.parquet"):
        (well,) = load_wells(write("s.toml", f'[[well]]\nname = "N"\nlogs = ["w.las", "{name}"]')).wells
        assert_allclose(well.depth, [0.5, 1, 1.5, 2, 3])
        assert well.curves["T2_DIST"].unit == "pu"
        assert_allclose(well.curves["T2_DIST"].values[:, 0], [NAN, 1, 2, 3, NAN])
        assert_allclose(well.curves["GR"].values, [10, 20, 30, 40, NAN])
