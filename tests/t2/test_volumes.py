import numpy as np
import pytest

from bayes_petro.t2.volumes import volumes

TIMES = np.array([1.0, 10.0, 100.0, 1000.0])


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
