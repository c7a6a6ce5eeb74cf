from dataclasses import replace

import numpy as np
import pytest

from bayes_petro.errors import InputError
from bayes_petro.screening.rocks import ROCK_NAMES
from bayes_petro.screening.screen import screen
from bayes_petro.wells.well import Overrule

NOISE = np.random.default_rng(0).standard_normal((3, 800))
ROCKS = {
    "coal": {"GR": 35, "DT": 130, "RT": 200, "RHOB": 1.4, "NPHI": 0.55},
    "salt": {"GR": 8, "DT": 67, "RT": 3000, "RHOB": 2.04, "NPHI": -0.02},
    "anhydrite": {"GR": 10, "DT": 50, "RT": 2000, "RHOB": 2.97, "NPHI": 0.01},
    "shale": {"GR": 220, "DT": 110, "RT": 4, "RHOB": 2.35, "NPHI": 0.4},
}


def found(screening):
    return {(fault.log, fault.kind) for fault in screening.faults}


def extent(screening):
    return screening.faults[0].top, screening.faults[0].base


def rows_of(well, rows):
    curves = {name: replace(curve, values=curve.values[rows]) for name, curve in well.curves.items()}
    return replace(well, depth=well.depth[rows], curves=curves)


@pytest.mark.parametrize("rock", [{}, {"gas": True}, {"porosity": 0.07}, {"porosity": -0.08}])
@pytest.mark.parametrize("seed", [11, 12, 13])
def test_a_sound_well_keeps_every_log_and_depth(make_well, log_model, rock, seed):
    result = screen(make_well(seed, **rock), log_model)
    assert result.faults == ()
    assert not (result.unlike | result.too_few).any()


def test_a_better_sand_lies_further_from_the_core(make_well, log_model):
    usual, better = (screen(make_well(11, porosity=more), log_model) for more in (0, 0.1))
    assert usual.edge.mean() < 0.02 < 0.1 < better.edge.mean()
    assert np.median(better.distance) > np.median(usual.distance) + 1


@pytest.mark.parametrize(
    ("log", "factor", "shift", "kind"),
    [
        ("RHOB", 1, 0.12, "shifted"),
        ("RHOB", 1, -0.3, "shifted"),
        ("DT", 1, 15, "shifted"),
        ("DT", 3.28, 0, "rescaled"),
        ("NPHI", 1, 0.09, "shifted"),
        ("NPHI", 1.5, 0, "rescaled"),
        ("GR", 2, 0, "rescaled"),
    ],
)
def test_a_miscalibrated_log_is_taken_out(well, altered, log_model, log, factor, shift, kind):
    result = screen(altered(well, **{log: lambda values: factor * values + shift}), log_model)
    assert found(result) == {(log, kind)}
    assert np.isnan(result.logs).all(axis=0).tolist() == [name == log for name in log_model.inputs]
    assert result.unlike.mean() < 0.01


def test_a_shifted_run_is_found_to_its_splices(well, altered, log_model):
    result = screen(altered(well, 2040, 2070, RHOB=lambda values: values - 0.15), log_model)
    assert found(result) == {("RHOB", "shifted")}
    assert extent(result) == pytest.approx((2040, 2070), abs=0.2)
    assert "g/cm3" in result.faults[0].evidence


def test_another_wells_log_is_unrelated(well, make_well, altered, log_model):
    result = screen(altered(well, RHOB=make_well(20).curves["RHOB"].values), log_model)
    assert found(result) == {("RHOB", "unrelated")}


def test_thick_overburden_does_not_condemn_the_reservoirs_logs(make_well, altered, log_model):
    chalk = {"GR": lambda v: v / 4, "RHOB": lambda v: v + 0.08, "DT": lambda v: v - 10}
    long = altered(make_well(11, metres=900), base=2780, **chalk)
    assert not screen(long, log_model).faulty[long.depth > 2785].any()


@pytest.mark.parametrize("fill", [2.3, np.linspace(2.0, 2.6, 800)])
def test_a_flat_or_interpolated_run_is_taken_out(well, altered, log_model, fill):
    result = screen(altered(well, 2030, 2036, RHOB=fill), log_model)
    assert found(result) == {("RHOB", "flat")}
    assert extent(result) == pytest.approx((2030, 2036), abs=0.2)


def test_padding_of_every_log_leaves_too_few(well, altered, log_model):
    last = {name: curve.values[600] for name, curve in well.curves.items()}
    result = screen(altered(well, well.depth[600], **last), log_model)
    assert np.flatnonzero(result.too_few).tolist() == list(range(600, 800))


@pytest.mark.parametrize("coarsen", [lambda v: np.round(v / 0.05) * 0.05, lambda v: np.repeat(v[5::10], 10)])
def test_a_rounded_or_blocked_log_is_sound(well, altered, log_model, coarsen):
    assert screen(altered(well, NPHI=coarsen), log_model).faults == ()


@pytest.mark.parametrize(("logs", "rows"), [(["DT"], 27), (["RHOB"], -10), (["RHOB", "NPHI"], 15)])
def test_a_log_off_depth_is_found_with_its_offset(well, altered, log_model, logs, rows):
    result = screen(altered(well, **dict.fromkeys(logs, lambda values: np.roll(values, rows))), log_model)
    assert found(result) == {(log, "off depth") for log in logs}
    metres, _, way = result.faults[0].evidence.split()[4:7]
    assert float(metres) == pytest.approx(abs(rows) * 0.15, abs=0.2)
    assert way == ("deeper" if rows > 0 else "shallower")


def test_a_washout_shows_on_the_other_logs(well, altered, log_model):
    caved = altered(well, 2050, 2056, RHOB=lambda v: v - 0.45, NPHI=lambda v: v + 0.15)
    result = screen(caved, log_model)
    assert found(result) == {("RHOB", "washout"), ("NPHI", "washout")}
    assert extent(result) == pytest.approx((2050, 2056), abs=0.3)
    assert not result.unlike.any()


def test_a_wide_hole_counts_only_where_it_spoils_the_density(well, altered, log_model):
    wide = altered(altered(well, CALI=8.5), 2050, 2056, CALI=11.5)
    assert screen(wide, log_model).faults == ()
    spoilt = screen(altered(wide, 2050, 2056, RHOB=lambda v: v - 0.15), log_model)
    assert found(spoilt) == {("RHOB", "washout"), ("NPHI", "washout")}


def test_a_large_density_correction_takes_the_density_out(well, altered, log_model):
    assert found(screen(altered(well, 2050, 2052, DRHO=0.25), log_model)) == {("RHOB", "washout")}


def test_casing_takes_every_log_out(well, altered, log_model):
    result = screen(altered(well, base=2030, DT=57 + 0.7 * NOISE[0]), log_model)
    assert found(result) == {(log, "casing") for log in log_model.inputs}
    assert result.too_few[well.depth < 2029.8].all()
    assert not result.faulty[well.depth > 2030.2].any()


def test_tight_limestone_is_not_casing(well, altered, log_model):
    tight = {"DT": 56 + NOISE[0], "NPHI": 0.04 + NOISE[1] / 100, "RHOB": 2.63 + NOISE[2] / 100}
    assert screen(altered(well, base=2020, RT=lambda v: 30 * v, **tight), log_model).faults == ()


@pytest.mark.parametrize("lacking", [None, "DT", "RT", "RHOB", "NPHI"])
@pytest.mark.parametrize("rock", ROCKS)
def test_other_rock_gets_no_value_whichever_log_is_missing(well, altered, log_model, rock, lacking):
    bed = altered(
        well, 2040, 2055, **{log: value * (1 + NOISE[0] / 300) for log, value in ROCKS[rock].items()}
    )
    bed = replace(bed, curves={name: curve for name, curve in bed.curves.items() if name != lacking})
    result, inside = screen(bed, log_model), (well.depth >= 2040) & (well.depth <= 2055)
    assert np.array_equal(result.unlike, inside)
    if lacking is None:
        assert {ROCK_NAMES[index] for index in result.rock[inside]} == {rock}
        assert result.faults == ()


def test_logs_that_are_each_in_range_may_be_unlike_together(well, altered, log_model):
    odd = altered(well, 2050, 2050.5, RHOB=2.48, NPHI=0.33, DT=70, GR=28)
    assert screen(odd, log_model).unlike[(well.depth >= 2050) & (well.depth <= 2050.5)].all()


def test_without_a_porosity_log_there_are_too_few(well, altered, log_model):
    result = screen(altered(well, 2100, DT=np.nan, RHOB=np.nan, NPHI=np.nan), log_model)
    assert np.array_equal(result.too_few, well.depth >= 2100)
    assert result.faults == ()


def test_the_user_has_the_last_word(well, altered, log_model):
    words = [Overrule("den", True, 2030, 2060), Overrule("GR", False, 2100)]
    result = screen(altered(well, RHOB=2.3), log_model, words)
    assert np.array_equal(~result.faulty[:, 3], (well.depth >= 2030) & (well.depth <= 2060))
    assert np.array_equal(result.faulty[:, 0], well.depth >= 2100)
    assert [fault.kind for fault in result.faults] == ["flat", "flat", "stated"]
    with pytest.raises(InputError, match="no curve RHBO"):
        screen(well, log_model, [Overrule("RHBO", True)])


def test_results_follow_the_wells_row_order(well, altered, log_model):
    faulty, order = altered(well, 2030, 2040, RHOB=2.3), np.random.default_rng(0).permutation(800)
    straight, shuffled = screen(faulty, log_model), screen(rows_of(faulty, order), log_model)
    assert shuffled.faults == straight.faults != ()
    np.testing.assert_array_equal(shuffled.logs, straight.logs[order])
    np.testing.assert_allclose(shuffled.distance, straight.distance[order])


def test_a_table_without_depths_is_judged_as_a_whole(well, altered, log_model):
    table = replace(altered(well, RHOB=lambda v: v + 0.2), depth=np.full(800, np.nan))
    (fault,) = screen(table, log_model).faults
    assert (fault.log, fault.kind) == ("RHOB", "shifted")
    assert np.isnan(fault.top)


@pytest.mark.parametrize("count", [0, 1, 2, 3, 9, 40])
def test_a_very_short_well_is_left_as_it_is(well, log_model, count):
    short = rows_of(well, slice(count))
    np.testing.assert_array_equal(screen(short, log_model).logs, short.log_matrix(log_model.inputs))
