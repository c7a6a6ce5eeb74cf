import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from bayes_petro import GPRegressor
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.prediction import predict
from bayes_petro.model.spec import ModelSpec, Sampling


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


def test_it_gives_the_distribution_that_the_commands_give(make_plugs):
    plugs, new = make_plugs(90, target="permeability"), make_plugs(30, seed=1)
    regressor = GPRegressor().fit(plugs.logs, np.log10(plugs.value), wells=plugs.well, depth=plugs.depth)
    expected = predict(fit_gp(ModelSpec(), plugs, Sampling()), new)
    found = regressor.predict(new.logs, return_std=True, wells=new.well, depth=new.depth)
    np.testing.assert_allclose(found, (expected.mean, expected.sd), rtol=1e-3)
