import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bayes_petro.api.inspect import inspect
from bayes_petro.errors import InputError
from bayes_petro.io.load import load_study, load_wells
from bayes_petro.report.matching import shift_table


@pytest.fixture(scope="module")
def volve(shared_data):
    return load_study(Path(__file__).parents[2] / "benchmarks" / "volve.toml")


def counts(study, target):
    return pd.Series(study.plugs(target, study.default_inputs()).well).value_counts().to_dict()


def test_volve_plug_counts(volve, shared_data):
    assert counts(volve, "porosity") == {"A": 593, "BT2": 132, "SR": 217}
    assert counts(volve, "permeability") == {"A": 557, "BT2": 130, "SR": 171}
    assert {well.core.basis["permeability"] for well in volve.wells} == {"gas, horizontal"}
    assert all(well.tops for well in volve.wells)
    joined = load_study(shared_data / "volve" / "plugs.csv")
    assert counts(joined, "porosity") == {"A": 655, "BT2": 132, "SR": 217}
    assert counts(joined, "permeability") == {"A": 609, "BT2": 130, "SR": 171}


def test_volve_shifts_agree_with_the_operator_s(volve, shared_data):
    operator = pd.read_csv(shared_data / "volve" / "operator" / "core_shifts.csv", dtype={"core": str})
    runs = shift_table(volve).merge(operator, on=["well", "core"])
    weak = (runs.core == "1") & (runs.well != "A")
    miss = (runs.shift_m - runs.shift_m.clip(runs.shift_min_m, runs.shift_max_m)).abs()[~weak]
    assert len(miss) == 12
    assert miss.max() <= 0.3
    assert (miss <= 0.1).sum() >= 6
    assert set(runs.status[weak]) == {"uncertain"}
    assert runs.shift_m[weak].abs().max() <= 1.2


def test_each_quirky_las_file_has_its_expected_outcome(shared_data):
    for expected in json.loads((shared_data / "las" / "expected.json").read_text()):
        path = shared_data / "las" / expected["file"]
        if expected["outcome"] in ("ask", "refuse"):
            with pytest.raises(InputError, match=expected["file"]):
                inspect(path)
            continue
        found = inspect(path)
        (record,) = found.records()
        for key in ("rows", "depth_unit", "first_depth", "last_depth"):
            assert record[key] == expected[key], path
        assert (
            sum(np.isnan(c.values).sum() for c in found.study.wells[0].curves.values()) == expected["nulls"]
        )
        assert any(note.level == "warning" for note in found.notes) == (expected["outcome"] == "warn"), path


def test_costa_porosity_is_in_percent_whatever_its_header_says(shared_data):
    study = load_study(shared_data / "costa")
    assert (len(study.wells), study.default_inputs()) == (9, ("GR", "DT", "RT", "RHOB", "NPHI"))
    assert 0.2 < study.plugs("porosity", ("GR",)).value.max() < 0.45


@pytest.mark.parametrize(("well", "rows"), [("F-4", 2585), ("F-15_C", 2018)])
def test_dlis_files_merge(shared_data, write, well, rows):
    logs = json.dumps(sorted(map(str, (shared_data / "volve_scale" / f"15_9-{well}").iterdir())))
    (merged,) = load_wells(write("s.toml", f'[[well]]\nname = "F"\nlogs = {logs}')).wells
    assert merged.depth_unit == "0.1 in"
    assert np.isfinite(merged.log_matrix(["GR", "RHOB", "NPHI", "RT", "PHIF"])).all(axis=1).sum() == rows


def test_nmr_logs_merge_with_a_composite_in_millimetres(shared_data, write):
    logs = json.dumps(sorted(map(str, (shared_data / "volve_nmr").iterdir())))
    (well,) = load_wells(write("s.toml", f'[[well]]\nname = "F-1"\nlogs = {logs}')).wells
    names = ["GR", "RT", "RHOB", "NPHI", "DT", *(f"TPOR{i:02}" for i in range(1, 28))]
    assert np.isfinite(well.log_matrix(names)).all(axis=1).sum() == 8988


def test_kansas_and_gulf(shared_data, write):
    folder = shared_data / "kansas"
    keys = f"logs = '{folder / 'log_arbuckle.csv'}'\ncore = '{folder / 'arbucklecoreperm.csv'}'"
    kansas = load_study(write("s.toml", f'[[well]]\nname = "K"\n{keys}'))
    assert kansas.wells[0].core.source["permeability"] == "k_max"
    assert kansas.plugs("permeability", ("4ms", "2048ms")).censored.sum() == 2
    (gulf,) = load_wells(shared_data / "gulf" / "CHEVRON.LAS").wells
    assert gulf.log_matrix(["GR", "RT", "SP", "RHOB", "NPHI"]).shape == (4001, 5)


def test_dorset_reads_from_names_and_paths_alone(shared_data, write):
    folder = shared_data / "dorset"
    entries = (
        f"[[well]]\nname = '{name}'\nlogs = '{folder / name}.las'\ncore = '{folder / name}_rcal.csv'\n"
        for name in ("well_1", "well_2")
    )
    study = load_study(write("s.toml", "".join(entries)))
    assert counts(study, "porosity") == {"well_1": 349, "well_2": 254}
    assert counts(study, "permeability") == {"well_1": 307, "well_2": 245}
    first, second = (well.core for well in study.wells)
    assert first.depth[0] == 1566  # the sheet's shifted depth
    assert np.abs(second.depth - second.driller_depth - 1.1).max() < 0.5
    assert [len(rows.lines) for rows in second.dropped] == [95]


def test_no_check_takes_plugs_from_sound_fields(shared_data):
    costa = load_study(shared_data / "costa")
    assert [sum(counts(costa, target).values()) for target in costa.targets()] == [3298, 3180]
    sidetracks = counts(load_study(shared_data / "volve_scale" / "porosity.csv"), "porosity")
    assert (len(sidetracks), sum(sidetracks.values())) == (6, 28714)
