import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_study, study_from_frame
from bayes_petro.wells.well import GUESSED_UNIT

POR, PERM = "Porosity (%)", "Perm (mD)"


def core_of(frame):
    return study_from_frame(frame).wells[0].core


@pytest.mark.parametrize(
    ("header", "target", "blank"),
    [
        *((PERM, "permeability", blank) for blank in (99999, 9999, 999.25, 999, 88888, 500000, 0)),
        *((POR, "porosity", blank) for blank in (999, 99.99, 0, -1)),
    ],
)
def test_a_database_s_blanks_are_dropped_with_a_reason(rock, header, target, blank):
    frame = rock(90)
    frame[POR] /= 100  # where a blank could make fractions look like percentages
    expected = np.where(frame.index % 3 == 0, np.nan, frame[header])
    frame.loc[::3, header] = blank
    core = core_of(frame.rename(columns={POR: "Porosity"}))
    assert_allclose(core.values[target], expected)
    assert all("blank" in reason or "impossible" in reason for reason in core.missing[target][::3])


def test_odd_values_that_are_measurements_stay(rock):
    frame = rock()
    frame.loc[:5, POR] = [0, 0, 0.4, 0.9, 1.3, 3]
    frame.loc[frame[POR] < 12, PERM] = 0
    frame.loc[[20, 21], PERM] = [999, 99]
    core = core_of(frame)
    assert_allclose(core.values["porosity"], frame[POR] / 100)
    assert core.has("permeability").all()
    assert (core.censored["permeability"] == (frame[PERM] == 0)).all()


@pytest.mark.parametrize("rows", [slice(0, 6), slice(20, 45), slice(8, 59), slice(0, 59, 7)])
@pytest.mark.parametrize("columns", [[], ["RHOB"]])
def test_fractions_and_percentages_in_one_column(rock, rows, columns):
    frame = rock().drop(columns=columns)
    expected = frame[POR] / 100
    frame.loc[rows, POR] /= 100
    study = study_from_frame(frame)
    assert_allclose(study.wells[0].core.values["porosity"], expected)
    assert any(note.kind == GUESSED_UNIT and "converted" in note.text for note in study.notes)


def test_a_tight_bed_is_not_taken_for_fractions_and_doubt_is_refused(rock):
    frame = rock()
    frame.loc[20:29, [POR, PERM, "RHOB"]] = [[0.1 + 0.02 * i, 0.001, 2.65] for i in range(10)]
    assert_allclose(core_of(frame).values["porosity"], frame[POR] / 100)
    with pytest.raises(InputError, match="may be fractions among percentages"):
        core_of(frame.drop(columns=[PERM, "RHOB"]))


def test_a_run_in_darcies_is_refused_until_its_unit_is_given(rock):
    frame = rock()
    expected = frame[PERM].copy()
    frame.loc[40:, PERM] /= 1000
    with pytest.raises(InputError, match="a thousand times below"):
        core_of(frame)
    frame["Permeability unit"] = ["mD"] * 40 + ["D"] * 20
    assert_allclose(core_of(frame).values["permeability"], expected)


def test_a_header_that_comes_again_in_another_unit(write):
    with pytest.raises(InputError, match=r"line 4: the unit of .* changes to D"):
        load_study(write("t.csv", "GR,Perm (mD)\n40,5\n41,6\nGR,Perm (D)\n42,0.5\n"))


@pytest.mark.parametrize(
    "headers",
    [
        *(f"Perm {scale}" for scale in ("(10^3 mD)", "(10³ mD)", "x1000 (mD)", "(1000 mD)", "(mD/100)")),
        *(
            f"Perm {scale}"
            for scale in ("(1E3 mD)", "(0.001 mD)", "(thousands of mD)", "[mD*1000]", "(E-3 mD)")
        ),
        *(f"Perm\n(m),{unit}" for unit in ("10^3 mD", "mD x 1000", "x1000", "1000 mD")),
        "Perm\n(m),mD\n,x 1000",
        "Porosity (% x10)",
        "Porosity x1000",
        "Porosity (‰)",
    ],
)
def test_a_scale_factor_is_never_ignored(study, headers):
    with pytest.raises(InputError, match="scale factor"):
        load_study(study(f"Depth,{headers}\n101,12\n102,13\n"))


@pytest.mark.parametrize(
    ("header", "first"),
    [
        ("Porosity x100", 0.12),
        ("Kair 1000 psi (mD)", 12),
        ("Kair @ 1000 (mD)", 12),
        ("Perm (10⁻³ µm²)", 12.159),
    ],
)
def test_numbers_in_a_header_that_leave_no_doubt(study, header, first):
    core = load_study(study(f"Depth (m),{header}\n101,12\n102,13\n")).wells[0].core
    assert_allclose(core.values[next(iter(core.source))][0], first)


@pytest.mark.parametrize(
    ("header", "cells", "asked"),
    [
        ("Method", ["Klinkenberg", "Air"], "Klinkenberg"),
        ("Medium", ["Brine", "N2"], "liquid"),
        ("Condition", ["Overburden", "Ambient"], "stressed"),
        ("NCS (psi)", [3500, 800], "stressed to 3500"),
    ],
)
def test_a_basis_stated_by_row(study, rock, header, cells, asked):
    usual = rock().drop(columns=["GR", "RHOB"]).assign(**{header: cells[1]})
    other = usual.assign(**{header: cells[0], PERM: usual[PERM] / 2})
    text = pd.concat([other, usual]).to_csv(index=False)
    for keys, expected in (("", usual), (f'basis = {{ permeability = "{asked}" }}', other)):
        loaded = load_study(study(text, f"match = false\n{keys}"))
        assert_allclose(loaded.plugs("permeability", ["GR"]).value, expected[PERM])
        assert "permeability on another basis" in set(loaded.account("permeability", ["GR"]).reason)


def test_pore_fluid_and_each_plug_s_own_overburden_are_no_bases(rock):
    frame = rock().assign(Fluid=["Gas", "Oil", "Water"] * 20, **{"NOB (psi)": 3000 + np.arange(60)})
    assert core_of(frame).has("permeability").all()


@pytest.mark.parametrize("header", ["Air permeability K (mD)", "K air", "Kair K"])
def test_the_symbol_k_is_not_klinkenberg(rock, header):
    assert core_of(rock().rename(columns={PERM: header})).basis["permeability"] == "gas"


@pytest.mark.parametrize(("step", "targets"), [(0.1524, ()), (0.1, ()), (0.25, ("porosity", "permeability"))])
def test_a_plain_curve_at_the_step_of_a_log_is_not_core(rock, step, targets):
    assert study_from_frame(rock(step=step).rename(columns={POR: "PHI (%)"})).targets() == targets


def test_unused_columns_are_listed_when_a_target_is_missing(study):
    notes = load_study(study("Sample,Depth (m),Porosidad,Perm (mD)\n1,101,12,5\n")).notes
    assert any(note.level == "warning" and 'does not use "Porosidad" as' in note.text for note in notes)


def test_a_scale_factor_in_the_unit_is_refused_beside_logs_too(rock, write):
    table = rock().rename(columns={"Perm (mD)": "Perm (mD/100)"})
    with pytest.raises(InputError, match="scale factor"):
        load_study(write("w.csv", table.to_csv(index=False)))
