import numpy as np
import pytest
from scipy.stats import multivariate_normal

from bayes_petro.screening.mixture import Mixture

COVARIANCE = np.array([[1.0, 0.8, 0.2], [0.8, 1.0, 0.0], [0.2, 0.0, 2.0]])
TRUTH = Mixture(
    np.array([0.3, 0.7]), np.array([[0.0, 0, 0], [5, 6, -4]]), np.array([COVARIANCE, COVARIANCE / 2])
)


def test_a_fit_recovers_the_parts_from_rows_with_gaps():
    rng = np.random.default_rng(0)
    parts = zip(TRUTH.means, TRUTH.covariances, (1200, 2800), strict=True)
    rows = np.concatenate([rng.multivariate_normal(*part) for part in parts])
    rows[rng.random(rows.shape) < 0.2] = np.nan
    fitted = Mixture.fit(rows, 2, np.full(3, 0.01))
    order = fitted.weights.argsort()
    assert fitted.weights[order] == pytest.approx(TRUTH.weights, abs=0.02)
    assert fitted.means[order] == pytest.approx(TRUTH.means, abs=0.15)
    assert fitted.covariances[order] == pytest.approx(TRUTH.covariances, abs=0.2)


def test_a_conditional_density_is_the_joint_over_the_marginal():
    def density(columns, at):
        parts = zip(TRUTH.weights, TRUTH.means, TRUTH.covariances, strict=True)
        return sum(
            w * multivariate_normal(m[columns], c[np.ix_(columns, columns)]).pdf(at) for w, m, c in parts
        )

    given = TRUTH.conditional(np.array([[9.0, 3.5, np.nan]]), 0)
    expected = [density([0, 1], [value, 3.5]) / density([1], [3.5]) for value in (2.0, 3.0)]
    assert given.density(np.array([[2.0, 3.0]]))[0] == pytest.approx(expected, rel=1e-4)


def test_distance_is_to_the_nearest_part_in_the_columns_present():
    rows = np.array([[2.0, np.nan, np.nan], [np.nan, np.nan, -5.0], [np.nan] * 3])
    assert TRUTH.distance(rows) == pytest.approx([2.0, 1.0, np.nan], nan_ok=True)
