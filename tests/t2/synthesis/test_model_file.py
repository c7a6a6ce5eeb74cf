import shutil
from pathlib import Path

import h5netcdf
import pandas as pd
import pytest

from bayes_petro.t2.synthesis.model_file import load_t2_model

VERSION_1 = Path(__file__).parent / "fixtures" / "t2_model_v1.nc"  # from the synthetic `make_well(0, 60)`


def test_a_version_1_file_still_predicts_what_it_did(tmp_path, run, make_well, to_las):
    logs = to_las(make_well(5, 6).iloc[:, :3], tmp_path / "b.las")
    run("predict", VERSION_1, logs, "--out", tmp_path / "t2.csv")
    expected = pd.read_csv(VERSION_1.with_suffix(".csv"))
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t2.csv")[list(expected)], expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("cut", "damaged"),
        ("flip", "damaged"),
        ({"format_version": 2}, "Upgrade"),
        ({"format": "x"}, "not a T2"),
    ],
)
def test_a_damaged_newer_or_other_file_is_refused(tmp_path, run, change, message):
    path = Path(shutil.copy(VERSION_1, tmp_path))
    content = path.read_bytes()
    if change == "cut":
        path.write_bytes(content[: len(content) // 2])
    elif change == "flip":
        value = load_t2_model(path).process.amplitudes[7, 3].tobytes()
        path.write_bytes(content.replace(value, value[::-1]))
    else:
        with h5netcdf.File(path, "a") as file:
            file.attrs.update(change)
    assert message in run("predict", path, "b.las", "--out", tmp_path / "t2.las", status=2)
