from pathlib import Path

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from bayes_petro.t2.synthesis.model_file import load_t2_model

VERSION_1 = Path(__file__).parent / "fixtures" / "t2_model_v1.nc"  # from the synthetic `make_well(0, 60)`


def test_the_process_agrees_with_scikit_learn():
    process = load_t2_model(VERSION_1).process
    scales, centre = process.scales, process.amplitudes.mean(axis=0)
    trend = scales.trend_sd[0] ** 2 + scales.trend_sd[1] ** 2 * kernels.DotProduct(0)
    kernel = scales.amplitude**2 * kernels.Matern(scales.lengths, nu=0.5) + trend
    oracle = GaussianProcessRegressor(kernel + kernels.WhiteKernel(process.noise), optimizer=None)
    with np.errstate(divide="ignore"):
        oracle.fit(process.x, process.amplitudes - centre)
    x = np.random.default_rng(0).normal(size=(20, 2))
    (mean, sd), (their_mean, their_sd) = process.predict(x), oracle.predict(x, return_std=True)
    np.testing.assert_allclose(mean, np.maximum(their_mean + centre, 0), atol=1e-6)
    np.testing.assert_allclose(sd[:, 0], their_sd[:, 0], rtol=1e-5)
