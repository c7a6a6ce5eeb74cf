import numpy as np
import pytest

from bayes_petro.baselines import nmr_power_law as power_law
from bayes_petro.baselines.nmr_power_law import sdr, timur_coates
from bayes_petro.t2.volumes import volumes

TIMES = np.array([1.0, 10.0, 100.0, 1000.0])


def test_worked_examples():
    assert timur_coates(np.array(0.2), np.array(0.15), np.array(0.05)) == pytest.approx(144)
    assert sdr(np.array(0.2), np.array(100.0)) == pytest.approx(64)
    assert np.isnan(timur_coates(np.array(0.2), np.array(0.2), np.array(0.0)))


def test_a_cut_off_splits_the_bin_that_straddles_it():
    found = volumes(np.array([[0.01, 0.02, 0.04, 0.08]]), TIMES, clay_cutoff_ms=10, cutoff_ms=10**2.25)
    assert found.total == pytest.approx(0.15)
    assert found.clay_bound == pytest.approx(0.01 + 0.02 / 2)
    assert found.bound == pytest.approx(0.03 + 0.04 * 0.75)
    assert found.free == pytest.approx(0.04 * 0.25 + 0.08)
    assert found.log_mean_ms == pytest.approx((10**2 * 100**4 * 1000**8) ** (1 / 15))


def test_empty_and_null_depths():
    found = volumes(np.array([[0.0, 0, 0, 0], [0.1, np.nan, 0, 0]]), TIMES)
    np.testing.assert_array_equal(found.free, [0, np.nan])
    assert np.isnan(found.log_mean_ms).all()


def test_the_regression_at_textbook_values_is_the_formula():
    porosity = np.array([0.2])
    for formula, second, expected, a in (("timur-coates", 0.15, 144, 1), ("sdr", 100.0, 64, 4)):
        usual = power_law.textbook(formula)
        assert 10 ** (power_law.design(formula, porosity, np.array([second])) @ usual) == pytest.approx(
            expected
        )
        assert power_law.constants(formula, usual) == pytest.approx({"a": a, "m": 4, "n": 2})


def test_the_mode_recovers_planted_constants_past_fractured_plugs():
    rng = np.random.default_rng(0)
    porosity, log_mean = rng.uniform(0.03, 0.3, 400), 10 ** rng.uniform(0.5, 3, 400)
    log_k = np.log10(0.5 * porosity**2.5 * log_mean**1.4) + rng.normal(0, 0.05, 400)
    log_k[:20] += 3
    core = power_law.Measurements(power_law.design("sdr", porosity, log_mean), log_k, np.zeros(400, bool))
    mode = power_law.most_probable("sdr", core)[:3]
    assert power_law.constants("sdr", mode) == pytest.approx({"a": 0.5, "m": 2.5, "n": 1.4}, rel=0.08)
