import numpy as np
import pytest
from scipy import stats

from bayes_petro.baselines import nmr_power_law as power_law
from bayes_petro.baselines.nmr_power_law import sdr, timur_coates


def test_worked_examples():
    assert timur_coates(np.array(0.2), np.array(0.15), np.array(0.05)) == pytest.approx(144)
    assert sdr(np.array(0.2), np.array(100.0)) == pytest.approx(64)
    assert np.isnan(timur_coates(np.array(0.2), np.array(0.2), np.array(0.0)))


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


def test_the_calibrations_likelihood_is_a_censored_students_t():
    rng = np.random.default_rng(0)
    core = power_law.Measurements(rng.normal(size=(30, 3)), rng.normal(size=30), np.arange(30) < 8)

    def oracle(point):
        errors = stats.t(4, core.regressors @ point[:3], np.exp(point[3]))
        return np.where(core.censored, errors.logcdf(core.log_k), errors.logpdf(core.log_k)).sum()

    point = np.array([0.3, 1.0, -0.5, -0.4])
    value, gradient = core.log_likelihood(point)
    assert value == pytest.approx(oracle(point))
    slopes = [(oracle(point + step) - oracle(point - step)) / 2e-6 for step in 1e-6 * np.eye(4)]
    np.testing.assert_allclose(gradient, slopes, rtol=1e-5)
