"""The medians that the priors of the wells' offsets and of the warp take from the training plugs."""

from dataclasses import replace

import numpy as np
import pytest

from bayes_petro.gp.warp import Warp
from bayes_petro.model.design import Design
from bayes_petro.model.first_estimates import chance_variance, warp_medians
from bayes_petro.model.spec import ModelSpec


def test_chance_variance_is_that_of_a_wells_mean():
    depth = np.r_[3000 + np.random.default_rng(0).uniform(0, 40, 30), np.full(12, np.nan), 1.0, 2.0]
    apart = np.abs(depth[:30, None] - depth[:30])
    covariance = 0.5**2 * np.exp(-apart / 8) + 0.4**2 * np.exp(-apart / 0.4) + 0.55**2 * np.eye(30)
    without_depths = (0.5**2 + 0.4**2 + 0.55**2) / 12
    found = chance_variance(ModelSpec(priors={"depth_sd": (0.5, 2)}), depth, np.array([0, 30, 42]))
    assert found == pytest.approx((covariance.mean() + without_depths) / 2)


@pytest.mark.parametrize(("biases", "seen"), [([], 0.0), ([0.1, -0.1, 0.0], 0.0), ([1.5, -1.5, 0.0], 1.6)])
def test_an_offset_is_what_chance_leaves_of_the_biases(make_plugs, biases, seen):
    plugs = make_plugs(60)
    scaling = Design(ModelSpec(), plugs).scaling
    scaling = replace(scaling, scatter=0.6, well_biases=0.6 * np.array(biases), chance_variance=0.2)
    median = Design(ModelSpec(), plugs, scaling).hyper.priors["offset_sd"].median
    expected = 0.35**2 + (0.1 * 0.8 / 0.6) ** 2
    assert median**2 == pytest.approx((seen + 2 * expected) / (4 if biases else 2))


def _medians(count, warp):
    rng = np.random.default_rng(0)
    x, well = rng.normal(size=(count, 2)), np.arange(count) * 3 // count
    y = warp.measured(0.8 * x[:, 0] + 0.3 * (well - 1) + 0.5 * rng.normal(size=count))
    return warp_medians(ModelSpec(), x, y, x[:, 0], well)


def test_the_warp_bends_only_a_target_that_is_bent():
    assert _medians(1500, Warp())[1] < 0.25
    assert _medians(1500, Warp(1.5, 0.8))[1] == pytest.approx(0.8, rel=0.25)


def test_the_ceiling_is_further_above_the_greatest_of_few_plugs():
    assert _medians(60, Warp())[0] > 2 * _medians(6000, Warp())[0]
