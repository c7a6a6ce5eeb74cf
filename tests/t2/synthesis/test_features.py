import numpy as np

from bayes_petro.t2.synthesis.features import smoothed_logs


def test_smoothing_is_a_triangle_in_depth_that_skips_nulls():
    depth, values = 0.5 * np.arange(12)[::-1], np.zeros(12)
    values[4], values[11] = 9.0, np.nan
    smoothed = smoothed_logs(depth, values[:, None], ["gAPI"], 1.0)
    np.testing.assert_allclose(smoothed[:, 0], [0, 0, 1, 2, 3, 2, 1, 0, 0, 0, 0, np.nan])
