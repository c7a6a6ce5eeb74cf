import numpy as np
import pytest
from sklearn.metrics import r2_score, root_mean_squared_error

from bayes_petro.t2.synthesis.scores import synthesis_scores


def test_scores_agree_with_scikit_learn():
    observed, predicted = np.random.default_rng(0).uniform(size=(2, 40, 9))
    r2 = r2_score(observed.T, predicted.T, multioutput="raw_values")
    nrmse = root_mean_squared_error(observed, predicted, multioutput="raw_values") / np.ptp(observed, axis=0)
    assert synthesis_scores(observed, predicted) == pytest.approx(
        {"median_r2": np.median(r2), "nrmse": nrmse.mean()}
    )
