import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from bayes_petro import GPRegressor


def test_it_passes_scikit_learns_checks():
    results = check_estimator(GPRegressor(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_wells_and_depths_tie_the_prediction_to_the_core(make_plugs):
    plugs = make_plugs(200, wells=4)
    y = 100 * plugs.value + 3.0 * (plugs.well == "W1")
    model = GPRegressor().fit(plugs.logs, y, wells=plugs.well, depth=plugs.depth)
    tied, tied_sd = model.predict(plugs.logs, return_std=True, wells=plugs.well, depth=plugs.depth)
    new, new_sd = model.predict(plugs.logs, return_std=True)
    assert abs(np.mean((tied - y)[plugs.well == "W1"])) < 0.3 < abs(np.mean((new - y)[plugs.well == "W1"]))
    assert (tied_sd < new_sd).all()


@pytest.mark.parametrize("state", [None, np.int64(3), np.random.RandomState(0), np.random.default_rng(0)])
def test_random_state_is_as_in_scikit_learn(make_plugs, state):
    plugs = make_plugs(40)
    assert GPRegressor(random_state=state).fit(plugs.logs, plugs.value).score(plugs.logs, plugs.value) > 0.8
