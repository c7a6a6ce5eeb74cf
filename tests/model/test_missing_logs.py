"""Logs that end or have gaps. test_stated_model.py has the formulas for a log that a whole well lacks."""

from dataclasses import replace

import numpy as np
import pytest

from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.missing_logs import MissingLogs
from bayes_petro.model.prediction import predict
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.wells.plugs import Samples

DEPTH = 3000 + 0.1 * np.arange(400)


def without(samples, rows, log=0):
    logs = samples.logs.copy()
    logs[rows, log] = np.nan
    return replace(samples, logs=logs)


@pytest.fixture(scope="module")
def fitted(make_plugs):
    return fit_gp(ModelSpec(), make_plugs(240, target="permeability"), Sampling(starts=1))


def test_a_prediction_fades_into_a_gap_without_a_jump(fitted):
    """Log A, which carries the target, reads high here, and the other logs cannot tell."""
    logs = np.tile([1.2, 0.0, 0.0], (len(DEPTH), 1))
    well = Samples(np.full(len(DEPTH), "new"), DEPTH, logs, ("A", "B", "C"), ("",) * 3)
    whole, gapped, lacking = (
        predict(fitted, without(well, rows)).quantiles for rows in ([], slice(100, 300), slice(None))
    )
    change = np.abs(whole - lacking).max()
    assert change > 1
    np.testing.assert_allclose(gapped[:100], whole[:100], atol=0.01)
    np.testing.assert_allclose(gapped[200], lacking[200], atol=0.01)
    assert np.abs(np.diff(gapped, axis=0)).max() < 0.25 * change


def test_intervals_hold_in_a_well_that_lacks_the_log_that_matters(fitted, make_plugs):
    test = make_plugs(900, wells=30, target="permeability", seed=1)
    low, _, high = predict(fitted, without(test, slice(None)), tied=False).quantiles.T
    assert 0.75 < np.mean((low < np.log10(test.value)) & (np.log10(test.value) < high)) < 0.9


def test_training_plugs_that_lack_the_porosity_log_do_little_harm(make_plugs):
    made = make_plugs(240, wells=4), make_plugs(300, seed=1)
    train, test = (replace(plugs, inputs=("RHOB", "B", "C")) for plugs in made)
    lacking = train.well == "W1"
    kept, dropped = (
        predict(fit_gp(ModelSpec(), plugs, Sampling(starts=1)), test, tied=False)
        for plugs in (without(train, lacking), train.take(~lacking))
    )
    assert np.std(kept.mean - test.value) < 1.05 * np.std(dropped.mean - test.value)
    assert kept.sd.mean() < 1.2 * dropped.sd.mean()


def test_the_normal_is_recovered_where_gaps_depend_on_another_log():
    covariance = np.array([[1.0, 0.8], [0.8, 1.0]])
    logs = np.random.default_rng(0).multivariate_normal([0, 0], covariance, 4000)
    logs[logs[:, 0] > 0.5, 1] = np.nan
    found = MissingLogs.fit(logs[:, None], np.empty((4000, 0)), ("GR", "RHOB"))
    np.testing.assert_allclose(found.mean, 0, atol=0.05)
    np.testing.assert_allclose(found.covariance, covariance, atol=0.07)
