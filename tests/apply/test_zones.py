"""Zone geometry and sums, against an oracle that cuts the well into centimetres."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayes_petro.apply.zone_sums import zone_quantities
from bayes_petro.wells.well import Top
from bayes_petro.wells.zone_layout import Zone, overlap, sample_bounds, vertical_depth, zones_between

CUTOFFS = {"porosity": 0.1, "permeability": 1.0}


@given(st.integers(0, 10**6))
def test_quantities_equal_those_of_thin_slices(seed):
    rng = np.random.default_rng(seed)
    depth = 1000 + np.cumsum(rng.choice([0.16, 0.2, 0.24], 80))
    porosity, permeability = rng.uniform(0, 0.3, (80, 3)), 10 ** rng.normal(0.5, 1.5, (80, 3))
    edges = np.sort(rng.choice(np.arange(100_050, 101_250), 4, replace=False)) / 100
    zones = zones_between([Top(str(top), top) for top in edges[:-1]], edges[-1])
    parts = [overlap(zone, *sample_bounds(depth)) for zone in zones]
    values = {"porosity": porosity, "permeability": permeability}
    found = zone_quantities([(part.samples, part.lower - part.upper) for part in parts], values, CUTOFFS)

    for index, zone in enumerate(zones):
        slices = zone.top + 0.005 + 0.01 * np.arange(round((zone.base - zone.top) * 100))
        nearest = np.abs(slices[:, None] - depth).argmin(axis=1)
        for draw in range(3):
            phi, k = porosity[nearest, draw], permeability[nearest, draw]
            net = (phi >= 0.1) & (k >= 1)
            expected = {
                "porosity": phi.mean(),
                "net_thickness": net.sum() / 100,
                "net_to_gross": net.mean(),
                "net_porosity": phi[net].mean() if net.any() else np.nan,
                "phi_h": phi.sum() / 100,
                "net_phi_h": phi[net].sum() / 100,
                "kh": k.sum() / 100,
                "net_kh": k[net].sum() / 100,
                "k_arithmetic": k.mean(),
                "k_geometric": 10 ** np.log10(k).mean(),
                "k_harmonic": 1 / (1 / k).mean(),
            }
            ours = {name: each[index, draw] for name, each in found.items()}
            if not net.any():  # a sliver of rounding error may be net
                ours["net_porosity"] = np.nan
            assert ours == pytest.approx(expected, rel=1e-5, abs=1e-7, nan_ok=True)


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
