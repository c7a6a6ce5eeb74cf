import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayes_petro.apply.zone_rules import NetRules
from bayes_petro.apply.zone_sums import zone_quantities, zone_sums
from bayes_petro.targets import KNOWN_TARGETS
from bayes_petro.wells.well import Top
from bayes_petro.wells.zone_layout import overlap, sample_bounds, zones_between


def quantities(zones, values, unlike=0.0, net=None, pay=None, exclude=None):
    targets = [KNOWN_TARGETS[name] for name in values if name in KNOWN_TARGETS]
    rules = NetRules.given(targets, {}, net, pay, exclude, None)
    predicted = np.array([[thickness.sum()] for _, thickness in zones])
    sums = zone_sums(zones, targets, values, *rules.select(values), rules)
    return zone_quantities(sums | {"predicted_thickness": predicted, "unlike_thickness": unlike}, targets)


def columns(**values):
    return {name: np.array(each, dtype=float)[:, None] for name, each in values.items()}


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
    found = quantities([(part.samples, part.lower - part.upper) for part in parts], values)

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


def test_further_targets_are_averaged_over_what_they_describe():
    values = columns(
        porosity=[0.05, 0.2],
        permeability=[10, 100],
        grain_density=[2.6, 2.8],
        water_saturation=[1, 0.25],
        vertical_permeability=[1, 10],
    )
    found = {
        name: each.item() for name, each in quantities([(slice(0, 2), np.array([1.0, 3.0]))], values).items()
    }
    assert found["grain_density"] == pytest.approx((0.95 * 2.6 + 2.4 * 2.8) / 3.35)
    assert found["water_saturation"] == pytest.approx((0.05 + 0.6 * 0.25) / 0.65)
    assert (found["net_thickness"], found["hc_phi_h"]) == pytest.approx((3, 0.45))
    assert (found["kv_kh"], found["plug_kv_kh"]) == pytest.approx((4 / 1.3 / 77.5, 0.1))


def test_net_and_pay_follow_the_curves():
    nan = np.nan
    values = columns(
        porosity=[0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.05],
        VSH=[0.1, 0.4, 0.5, nan, 0.1, 0.1, 0.1],
        COAL=[0, nan, 0, 0, 1, 0, 0],
        SW=[0.2, 0.7, 0.2, 0.2, 0.2, nan, 0.2],
    )
    found = quantities(
        [(slice(0, 7), 2.0 ** np.arange(7))], values, net="vsh<=40%", pay="SW < .5", exclude="COAL"
    )
    names = ["net_thickness", "pay_thickness", "hc_phi_h", "pay_sw"]
    assert [found[name].item() for name in names] == pytest.approx([1 + 2 + 32, 1, 0.16, 0.2])


def test_rock_unlike_the_core_is_gross_but_never_net():
    zones = [(slice(0, 1), np.array([2.0])), *[(slice(1, 1), np.empty(0))] * 2]
    found = quantities(zones, columns(porosity=[0.2], permeability=[100]), unlike=np.array([[6.0], [5], [0]]))
    expected = {"net_to_gross": [0.25, 0], "kh": [200, 0], "k_arithmetic": [25, 0], "porosity": [0.2, np.nan]}
    for name, values in expected.items():
        np.testing.assert_allclose(found[name][:, 0], [*values, np.nan])
