from dataclasses import replace

import numpy as np
import pytest

from bayes_petro.io.load import load_study
from bayes_petro.screening.log_model import LogModel
from bayes_petro.screening.screen import screen
from bayes_petro.screening.training import screen_training
from bayes_petro.wells.well import Overrule


def faults(screenings):
    return [[(fault.log, fault.kind) for fault in each.faults] for each in screenings]


@pytest.mark.parametrize("count", [3, 7])
def test_a_faulty_training_log_is_left_out_of_the_model(make_well, altered, log_model, count):
    wells = [make_well(seed) for seed in range(count)]
    wells[1] = altered(wells[1], RHOB=lambda values: values - 0.2)
    model, screenings = screen_training(wells, log_model.inputs, log_model.units)
    assert faults(screenings) == [[("RHOB", "shifted")] * (index == 1) for index in range(count)]
    assert model.limits[0, 3] == pytest.approx(log_model.limits[0, 3], abs=0.03)
    kept = screen_training(wells, log_model.inputs, log_model.units, {"W1": [Overrule("RHOB", True)]})[1]
    assert not kept[1].faulty[:, 3].any()


@pytest.mark.parametrize(("shift", "expected"), [(0.0, []), (0.4, [("RHOB", "shifted")])])
def test_two_wells_are_judged_by_physics(make_well, altered, log_model, shift, expected):
    wells = [make_well(0), altered(make_well(1), RHOB=lambda values: values + shift, GR=lambda v: 2 * v)]
    assert faults(screen_training(wells, log_model.inputs, log_model.units)[1]) == [[], expected]


def test_logs_of_unknown_physics_are_screened_too(make_well, altered, log_model):
    def renamed(well):
        return replace(well, curves={f"X{name}X": curve for name, curve in well.curves.items()})

    wells, inputs = [renamed(make_well(seed)) for seed in range(3)], ["XGRX", "XDTX", "XRHOBX", "XNPHIX"]
    model, screenings = screen_training(wells, inputs, [""] * 4)
    shifted = screen(renamed(altered(make_well(5), DT=lambda values: values + 20)), model)
    assert faults([*screenings, shifted]) == [[], [], [], [("XDTX", "shifted")]]


def test_a_log_that_no_training_well_has_rules_nothing_out(make_well, well, altered, log_model):
    model, _ = screen_training([altered(make_well(0), DT=np.nan)], log_model.inputs, log_model.units)
    result = screen(well, model)
    assert not (result.faulty.any() or result.unlike.any())


def test_a_stored_model_screens_alike(well, log_model):
    arrays = log_model.to_arrays()
    assert {array.dtype.kind for array in arrays.values()} == {"U", "f"}
    again = LogModel.from_arrays(arrays)
    np.testing.assert_array_equal(screen(well, again).distance, screen(well, log_model).distance)


def test_only_one_costa_well_has_a_faulty_density(shared_data):
    wells = load_study(sorted((shared_data / "costa").glob("*.las"))).wells
    _, screenings = screen_training(wells, ("GR", "RT", "RHOB", "NPHI"), ("gAPI", "ohm.m", "g/cm3", "v/v"))
    lost = {
        (well.name, int(column))
        for well, each in zip(wells, screenings, strict=True)
        for column in np.flatnonzero(each.faulty.mean(axis=0) > 0.1)
    }
    assert lost == {("HW-3", 2)}


def test_a_tight_rock_with_a_shales_neutron_is_unlike_volve(shared_data, well, altered, log_model):
    wells = load_study(shared_data / "volve" / "plugs.csv").wells
    model, _ = screen_training(wells, log_model.inputs, log_model.units)
    odd = altered(well, 2050, 2050.5, GR=15, DT=55, RT=20, RHOB=2.68, NPHI=0.5)
    assert screen(odd, model).unlike[(well.depth >= 2050) & (well.depth <= 2050.5)].all()
