import numpy as np
import pytest
from numpy.testing import assert_allclose

from bayes_petro.wells.survey import trajectory_of


@pytest.mark.parametrize("step", [0.25, 30, 600])
def test_a_circular_build_and_a_tangent_match_their_closed_forms(step):
    radius = 600 / np.radians(60)
    depth = np.arange(0, 1800.1, step)
    path = trajectory_of(depth, np.clip((depth - 600) / 10, 0, 60), np.full(len(depth), 360.0))
    arc = np.clip(path.depth - 600, 0, 600)
    truth = np.minimum(path.depth, 600) + radius * np.sin(arc / radius) + np.maximum(path.depth - 1200, 0) / 2
    assert_allclose(path.tvd, truth, atol=1e-4)


@pytest.mark.parametrize(
    ("inclination", "first_tvd", "is_tied", "at_1000"),
    [(0, np.nan, True, 1000), (60, 800, True, 800), (60, np.nan, False, 1000)],
)
def test_a_survey_that_starts_deep_is_tied_only_if_that_is_known(inclination, first_tvd, is_tied, at_1000):
    path = trajectory_of(np.array([1000.0, 1100]), np.full(2, inclination), np.zeros(2), first_tvd)
    assert path.is_tied == is_tied
    tvd = np.interp([1000, 1100], path.depth, path.tvd)
    assert_allclose(tvd, [at_1000, at_1000 + 100 * np.cos(np.radians(inclination))])
