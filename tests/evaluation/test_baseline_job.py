from dataclasses import replace

import numpy as np
import pytest

from bayes_petro.evaluation.baseline_job import baseline_job
from bayes_petro.evaluation.folds import outer_folds, scoring_zones
from bayes_petro.evaluation.forecast import Q50, zone_means
from bayes_petro.model.spec import ModelSpec
from bayes_petro.wells.plugs import ZONE


def last_well(name, plugs):
    fold = outer_folds(plugs)[-1]
    return baseline_job(name, ModelSpec(), plugs, fold, np.full(len(plugs), np.nan), 0), plugs.take(fold.test)


@pytest.mark.parametrize("name", ["linear", "forest"])
def test_zones_that_matter_are_taken_and_an_unseen_one_lies_between(make_plugs, name):
    plugs = make_plugs(n=240, wells=4)
    zone = np.tile(np.repeat(["Upper", "Lower"], 30), 4)
    zone[-10:] = "Other"
    step = 0.1 * (zone == "Upper") + 0.05 * (zone == "Other")
    result, test = last_well(name, replace(plugs, labels={ZONE: zone}, value=plugs.value + step))
    error = result.forecast.quantiles[:, Q50] - test.value
    assert "zones" in result.detail
    assert np.abs(error[:-10]).mean() < 0.025 and abs(error[-10:].mean()) < 0.03


def test_context_is_taken_where_it_helps_and_labels_are_left_where_they_do_not(make_plugs):
    plugs, rng = make_plugs(n=240, wells=4), np.random.default_rng(1)
    around = rng.normal(size=(240, 3, 3))
    labels = {"facies": rng.integers(40, size=240).astype(str)}
    plugs = replace(plugs, smoothed=around, labels=labels, value=plugs.value + 0.03 * around[:, 1, 0])
    assert last_well("linear", plugs)[0].detail == "{'with': ('context',)}"
    assert "with" not in last_well("grnn", plugs)[0].detail


def test_zone_means_of_permeability_are_means_and_not_medians(make_plugs):
    plugs = make_plugs(n=3000, wells=1, target="permeability", noise=0.6)
    result, test = last_well("linear", replace(plugs, well=np.repeat(["A", "B", "C"], 1000)))
    low, middle, high = result.forecast.zone_physical_mean.T
    truth = zone_means(test.value, scoring_zones(test))
    assert 0.6 < np.median(middle / truth) < 1.6
    assert 0.6 < np.mean((low < truth) & (truth < high)) <= 0.95
