import csv

import numpy as np
import pandas as pd
import pytest

from bayes_petro.io.writers.csv_file import write_csv


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_values_survive_a_round_trip(tmp_path):
    frame = pd.DataFrame(
        {
            "well": ["15/9-19 A", 'Ø, "north"\nflank', None],
            "k": [3e-6, -1 / 3, np.nan],
            "n": [-1, 0, 2],
            "converged": [True, False, True],
        }
    )
    write_csv(frame, tmp_path / "a.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "a.csv"), frame)


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
@pytest.mark.parametrize("name", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t1", "-1+1"])
def test_formulas_stay_text(tmp_path, name, dtype):
    write_csv(pd.DataFrame({name: pd.Series([name], dtype=dtype), "bias": [-0.5]}), tmp_path / "a.csv")
    assert rows_of(tmp_path / "a.csv") == [[f"'{name}", "bias"], [f"'{name}", "-0.5"]]


def test_mixed_column_keeps_numbers_and_plain_text_is_unquoted(tmp_path):
    write_csv(pd.DataFrame({"a": [-2.5, "x", None, True, 1], "b": 1}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "a,b\n-2.5,1\nx,1\n,1\nTrue,1\n1,1\n"


def test_empty_table_keeps_its_header(tmp_path):
    write_csv(pd.DataFrame(columns=["well", "depth"]), tmp_path / "new" / "a.csv")
    assert rows_of(tmp_path / "new" / "a.csv") == [["well", "depth"]]
