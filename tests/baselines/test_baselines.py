import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.utils.estimator_checks import check_estimator

from bayes_petro.baselines import kernel_networks, tuning
from bayes_petro.baselines.catalogue import available_baselines, make_baseline
from bayes_petro.errors import InputError

LEARNERS = ("bpnn", "grnn", "rbfnn", "linear", "forest")
INPUTS = ("GR", "RHOB")


def curved(n, seed=0):
    """Synthetic logs on unlike scales, a noisy target and the truth beneath it."""
    rng = np.random.default_rng(seed)
    u = rng.uniform(-2, 2, (n, 2))
    truth = np.sin(2 * u[:, 0]) + 0.5 * u[:, 1] ** 2
    return u * [30, 0.1] + [70, 2.4], truth + rng.normal(0, 0.1, n), truth


def fitted(name, *data, inputs=INPUTS, **options):
    return make_baseline(name, inputs, 0).fit(*data, **options)


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


@pytest.mark.parametrize("name", ["bpnn", "grnn", "rbfnn", "forest"])
def test_learners_find_a_curved_truth_and_report_honest_residuals(name):
    X, y, _ = curved(400)
    new, new_y, truth = curved(400, seed=1)
    model = fitted(name, X, y)
    assert rmse(model.predict(new) - truth) < 0.25 * truth.std()
    assert 0.85 < rmse(model.residuals_) / rmse(model.predict(new) - new_y) < 1.7
    assert np.array_equal(model.predict(new), fitted(name, X, y).predict(new))


def test_linear_residuals_are_those_of_leaving_out_each_group():
    X, y, _ = curved(90)
    groups = np.arange(90) % 3 * 7
    expected = y - cross_val_predict(LinearRegression(), X, y, groups=groups, cv=LeaveOneGroupOut())
    np.testing.assert_allclose(fitted("linear", X, y, groups).residuals_, expected)


def test_folds_keep_groups_whole_or_are_contiguous():
    groups = np.random.default_rng(0).integers(9, size=200)
    folds = tuning.assign_folds(groups, 200)
    assert set(folds) == {0, 1, 2, 3}
    assert all(len(set(folds[groups == group])) == 1 for group in range(9))
    assert tuning.assign_folds(np.zeros(8), 8).tolist() == [0, 0, 1, 1, 2, 2, 3, 3]


def nadaraya_watson(X, y, new, spread):
    squared = (((new[:, None] - X) / X.std(axis=0)) ** 2).sum(axis=2)
    return softmax(-squared / (2 * spread**2), axis=1) @ y


def test_grnn_is_nadaraya_watson_even_far_from_the_data():
    X, y, _ = curved(200)
    new = np.vstack([curved(20, seed=1)[0], [1e4, 2.4]])
    model = fitted("grnn", X, y)
    np.testing.assert_allclose(model.predict(new), nadaraya_watson(X, y, new, model.setting_["spread"]))


def test_merged_patterns_and_a_bounded_search_stay_near_the_exact_grnn(monkeypatch):
    monkeypatch.setattr(kernel_networks, "PATTERNS", 800)
    monkeypatch.setattr(tuning, "SEARCH_ROWS", 500)
    X, y, _ = curved(3000)
    new = curved(200, seed=1)[0]
    model = fitted("grnn", X, y)
    assert len(model.model_.points) == 800
    assert rmse(model.predict(new) - nadaraya_watson(X, y, new, model.setting_["spread"])) < 0.03 * y.std()
    assert model.residuals_.shape == (3000,)
    assert rmse(model.residuals_) < 0.15


def test_rbfnn_is_ridge_regression_on_gaussian_units():
    X, y, _ = curved(200)
    model = fitted("rbfnn", X, y)
    units = rbf_kernel((X - X.mean(0)) / X.std(0), model.model_.centres, 0.5 / model.setting_["width"] ** 2)
    expected = Ridge(model.setting_["ridge"]).fit(units, y).predict(units)
    np.testing.assert_allclose(model.predict(X), expected, atol=1e-6)


@pytest.mark.parametrize("name", ["bpnn", "forest"])
def test_several_outputs(name):
    X, y, _ = curved(200)
    both = np.column_stack([y, 5 - y])
    model = fitted(name, X, both)
    assert model.residuals_.shape == (200, 2)
    assert rmse(model.predict(X) - both) < 0.3 * y.std()


def cored(n=300):
    rng = np.random.default_rng(0)
    porosity = rng.uniform(0.02, 0.3, n)
    density = 2.71 * (1 - porosity) + 0.9 * porosity
    return np.column_stack([rng.normal(size=n), density]), porosity


def test_density_recovers_the_end_points_despite_spikes():
    X, porosity = cored()
    X[:6, 1], porosity[6:12] = -0.6, 0.9
    assert fitted("density", X, porosity).setting_ == pytest.approx({"matrix": 2.71, "fluid": 0.9}, abs=0.005)


def test_density_stays_physical_on_unrelated_core():
    X, porosity = cored()
    model = fitted("density", X, porosity[::-1])
    assert 2.4 <= model.setting_["matrix"] <= 3.0
    assert 0.1 <= model.setting_["fluid"] <= 1.3
    assert model.predict([[0, 3.5], [0, -1]]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("log", "matrix", "fluid"), [("RHOB", 2.71, 0.9), ("NPHI", 0.03, 1.1), ("DT", 47.6, 200)]
)
def test_poroperm_recovers_the_line(log, matrix, fluid):
    X, porosity = cored()
    X[:, 1] = matrix + porosity * (fluid - matrix)
    y = 18 * porosity - 2
    model = fitted("poroperm", X, y, inputs=("GR", log), porosity=np.where(X[:, 0] > 1, np.nan, porosity))
    assert (model.setting_["slope"], model.setting_["intercept"]) == pytest.approx((18, -2))
    assert rmse(model.predict(X) - y) < 0.01
    assert model.predict([[0, fluid]])[0] <= y.max() + 1e-9


def test_poroperm_works_without_core_porosity():
    X, porosity = cored()
    assert rmse(fitted("poroperm", X, 18 * porosity - 2).residuals_) < 0.1


@pytest.mark.parametrize("name", [*LEARNERS, "density", "poroperm"])
def test_few_duplicate_rows_and_a_constant_target(name):
    X = np.array([[50, 2.4]] * 3 + [[50, 2.3]] * 3)
    model = fitted(name, X, np.full(6, 0.2), [0, 0, 0, 0, 0, 1])
    np.testing.assert_allclose(model.predict(X), 0.2, atol=0.03)
    assert np.isfinite(model.residuals_).all()


def test_catalogue():
    assert available_baselines("porosity", ("GR", "DT")) == LEARNERS
    assert available_baselines("porosity", INPUTS) == (*LEARNERS, "density")
    assert available_baselines("permeability", ("GR", "DT")) == (*LEARNERS, "poroperm")
    assert make_baseline("poroperm", ("DT", "NPHI"), 0).get_params() == {"log": "NPHI", "column": 1}
    with pytest.raises(InputError, match="needs RHOB"):
        make_baseline("density", ("GR", "DT"), 0)
    code = "import sys, bayes_petro.baselines.catalogue; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_blind_volve_porosity(shared_data):
    plugs = pd.read_csv(shared_data / "volve" / "plugs.csv").iloc[:, :8].dropna()
    X, y = plugs.iloc[:, 2:7].to_numpy(copy=True), plugs.iloc[:, 7].to_numpy()
    X[:, 2] = np.log10(X[:, 2])
    for name in ("linear", "density"):
        model = fitted(name, X, y, plugs["WELL"].factorize()[0], inputs=("GR", "DT", "RT", "RHOB", "NPHI"))
        assert rmse(model.residuals_) < 0.75 * y.std()


@pytest.mark.slow
@pytest.mark.parametrize("name", [*LEARNERS, "density", "poroperm"])
def test_scikit_learn_conventions(name):
    check_estimator(make_baseline(name, ("RHOB",), 0), on_skip=None)
