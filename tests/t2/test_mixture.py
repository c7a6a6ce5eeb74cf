import numpy as np
import pytest
from scipy.optimize import curve_fit
from scipy.stats import norm
from sklearn.metrics import r2_score

from bayes_petro.t2.mixture import fit_mixtures, mixture_amplitudes


def bells(x, *parameters):
    return sum(alpha * norm.pdf(x, mu, sigma) for alpha, mu, sigma in np.reshape(parameters, (-1, 3)))


def planted(truth, times):
    return np.array([bells(np.log10(times), *row.ravel()) for row in truth])


TIMES = np.geomspace(0.3, 3000, 64)


@pytest.mark.parametrize("bins", [12, 27, 128])
def test_planted_pairs_are_recovered(bins):
    times = np.geomspace(0.3, 3000, bins)
    low, high = [[0.3, 0.0, 0.2], [0.3, 1.7, 0.2]], [[2.0, 0.9, 0.45], [2.0, 3.0, 0.45]]
    truth = np.random.default_rng(0).uniform(low, high, (200, 2, 3))
    fit = fit_mixtures(planted(truth, times), times)
    np.testing.assert_allclose(fit.parameters, truth, atol=1e-4)
    assert fit.r2.min() > 0.999999


def test_eight_bins_and_three_components():
    times, truth = 4 * 2.0 ** np.arange(8), np.array([[[1.0, 1.0, 0.2], [2.0, 2.1, 0.3]]])
    np.testing.assert_allclose(fit_mixtures(planted(truth, times), times).parameters, truth, atol=1e-4)
    truth = np.array([[[1.0, 0.2, 0.2], [0.5, 1.4, 0.25], [2.0, 2.6, 0.3]]])
    np.testing.assert_allclose(fit_mixtures(planted(truth, TIMES), TIMES, 3).parameters, truth, atol=1e-4)


@pytest.mark.parametrize("noise", [0.0, 0.03])
def test_one_peak_leaves_the_second_all_zero(noise):
    amplitudes = planted(np.array([[[1.0, 1.5, 0.4]]]), TIMES) + np.random.default_rng(1).normal(
        0, noise, (200, 64)
    )
    fit = fit_mixtures(amplitudes, TIMES)
    assert (fit.parameters[:, 1] == 0).all(axis=1).mean() >= 0.97
    np.testing.assert_allclose(np.median(fit.parameters[:, 0], axis=0), [1.0, 1.5, 0.4], atol=0.01)


def test_errors_and_r2_agree_with_scipy_and_with_the_scatter():
    truth = np.array([[[1.0, 0.6, 0.3], [1.5, 2.0, 0.4]]])
    amplitudes = planted(truth, TIMES) + np.random.default_rng(2).normal(0, 0.04, (400, 64))
    fit = fit_mixtures(amplitudes, TIMES)
    best, covariance = curve_fit(bells, np.log10(TIMES), amplitudes[0], truth.ravel())
    np.testing.assert_allclose(fit.parameters[0].ravel(), best, rtol=1e-4)
    np.testing.assert_allclose(fit.errors[0].ravel(), np.sqrt(np.diag(covariance)), rtol=1e-3)
    assert fit.r2[0] == pytest.approx(r2_score(amplitudes[0], bells(np.log10(TIMES), *best)))
    np.testing.assert_allclose(fit.errors.mean(axis=0), fit.parameters.std(axis=0), rtol=0.15)


def test_null_empty_flat_and_spiked_depths():
    amplitudes = np.zeros((5, 64))
    amplitudes[0, 3], amplitudes[2], amplitudes[3, 20], amplitudes[4, -1] = np.nan, 0.1, 2.0, 1e-9
    fit = fit_mixtures(amplitudes, TIMES)
    assert np.isnan(fit.parameters[0]).all()
    assert (fit.parameters[1] == 0).all()
    assert np.isnan(fit.r2[:3]).all()
    assert np.isfinite(fit.parameters[1:]).all()
    assert (fit.r2[3:] > 0.99).all()


def test_threads_and_units_do_not_change_the_fit():
    truth = np.random.default_rng(3).uniform([0.3, 0.0, 0.2], [2.0, 3.0, 0.5], (1100, 2, 3))
    amplitudes = mixture_amplitudes(truth, TIMES[::4])
    np.testing.assert_allclose(amplitudes[:5], planted(truth[:5], TIMES[::4]))
    one, scaled = fit_mixtures(amplitudes, TIMES[::4]), fit_mixtures(amplitudes / 128, TIMES[::4], jobs=2)
    np.testing.assert_allclose(scaled.parameters * [128, 1, 1], one.parameters)
