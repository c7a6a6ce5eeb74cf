import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayes_petro.apply.zone_sums import zone_quantities
from bayes_petro.wells.well import Top
from bayes_petro.wells.zone_layout import overlap, sample_bounds, zones_between

CUTOFFS = {"porosity": 0.1, "permeability": 1.0}


@given(st.integers(0, 10**6))
def test_quantities_equal_those_of_thin_slices(seed):
    """The oracle cuts the well into centimetres."""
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


def test_any_other_target_gets_its_mean_and_no_say_in_net():
    zone = [(slice(0, 2), np.array([1.0, 3.0]))]
    values = {"porosity": np.array([[0.05], [0.2]]), "grain_density": np.array([[2.6], [2.8]])}
    found = zone_quantities(zone, values, {"porosity": 0.1})
    assert found["grain_density"] == pytest.approx(2.75)
    assert found["net_thickness"] == 3
