from dataclasses import replace

import numpy as np
import pytest

from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.prediction import predict
from bayes_petro.model.spec import ModelSpec, Sampling


def blind(plugs):
    train, test = plugs.take(plugs.well < "W4"), plugs.take(plugs.well >= "W4")
    return predict(fit_gp(ModelSpec(), train, Sampling(starts=1)), test), test


@pytest.mark.parametrize("noise", [0.03, 1.0])
def test_intervals_hold_in_clean_and_in_noisy_fields(make_plugs, noise):
    prediction, test = blind(make_plugs(1600, wells=8, noise=noise))
    inside = (prediction.quantiles[:, 0] < test.value) & (test.value < prediction.quantiles[:, 2])
    assert 0.72 < inside.mean() < 0.92


def test_skewed_permeability_gets_skewed_intervals(make_plugs):
    plugs = make_plugs(1600, wells=8, target="permeability", noise=0.05)
    streaks = np.random.default_rng(1).gamma(2, 0.3, len(plugs))
    for sign in (1, -1):
        low, middle, high = blind(replace(plugs, value=plugs.value * 10 ** (sign * streaks)))[0].quantiles.T
        assert sign * np.median(np.log((high - middle) / (middle - low))) > 0.15


def test_mean_permeability_follows_core_that_has_a_ceiling(make_plugs):
    plugs = make_plugs(1600, wells=8, target="permeability", noise=0.7)
    prediction, test = blind(replace(plugs, value=np.minimum(plugs.value, 1000.0)))
    assert 0.8 < prediction.physical_mean.mean() / test.value.mean() < 1.4
