import numpy as np
import pytest

from bayes_petro.wells.well import Top
from bayes_petro.wells.zone_layout import Zone, overlap, sample_bounds, vertical_depth, zones_between


def test_a_sample_does_not_reach_across_a_gap():
    upper, lower = sample_bounds(np.array([10, 10.5, 11, 11.5, 20, 30, 30.5, 31, 31.5]))
    np.testing.assert_allclose(lower - upper, 0.5)
    part = overlap(Zone("across", 11, 30.1), upper, lower)
    assert (part.lower - part.upper).tolist() == pytest.approx([0.25, 0.5, 0.5, 0.35])


def test_a_change_of_step_leaves_no_gap():
    upper, lower = sample_bounds(np.r_[np.arange(0, 5, 0.1), np.arange(5, 10, 0.5)])
    np.testing.assert_allclose(upper[1:], lower[:-1])


def test_tops_at_one_depth_share_a_zone():
    tops = [Top("Upper", 10), Top("Group", 20), Top("Formation", 20), Top("Nil", 30, 30), Top("Sand", 31, 35)]
    assert zones_between(tops, 50) == [("Upper", 10, 20), ("Group / Formation", 20, 30), ("Sand", 31, 35)]
    assert zones_between(tops[:1], 50) == [("Upper", 10, 50)]
    assert np.isnan(zones_between(tops[:1], 5)[0].base)


def test_vertical_depth_is_not_extrapolated_far():
    found = vertical_depth(np.array([100.0, 110]), np.array([80.0, 85]), np.array([99.9, 104, 120]))
    np.testing.assert_allclose(found, [79.95, 82, np.nan])
