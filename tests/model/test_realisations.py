"""Joint draws across wells and targets."""

from dataclasses import replace

import numpy as np
import pytest

from bayes_petro.inference.fit import fit_gp
from bayes_petro.model import realisations as joint
from bayes_petro.model.realisations import coupling_of, realisations, residual_correlation, response_share
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.targets import KNOWN_TARGETS


@pytest.fixture(scope="module")
def fits(make_plugs):
    """Three targets whose residuals correlate by 0.7, -0.5 and -0.35."""
    plugs, z = make_plugs(n=240, wells=4, noise=0.0), np.random.default_rng(1).normal(size=(3, 240))
    residuals = z[0], 0.7 * z[0] + 0.71 * z[1], -0.5 * z[0] + 0.87 * z[2]
    levels = {"porosity": 0.0, "water_saturation": 0.2, "grain_density": 2.4}
    return [
        fit_gp(
            ModelSpec(),
            replace(plugs, target=KNOWN_TARGETS[name], value=level + plugs.value + 0.02 * residual),
            Sampling(starts=1),
        )
        for (name, level), residual in zip(levels.items(), residuals, strict=True)
    ]


def drawn(fits, samples, count=1000, **options):
    batches = list(realisations(fits, samples, count, coupling=options.pop("coupling", 0.0), **options))
    return [np.hstack(each) for each in zip(*batches, strict=True)]


def new_well(fits, name="", rows=slice(0, 60)):
    plugs = fits[0].design.plugs.take(rows)
    return replace(plugs, well=np.full(len(plugs), name))


def test_all_targets_correlate_as_their_residuals_do(fits):
    draws = np.array(drawn(fits, new_well(fits), coupling=coupling_of(fits)))
    found = np.corrcoef((draws - draws.mean(axis=2, keepdims=True)).reshape(3, -1))
    for first, second, sign in (0, 1, 1), (0, 2, -1), (1, 2, -1):
        wanted = residual_correlation(fits[first], fits[second])
        assert sign * wanted > 0.2
        assert found[first, second] == pytest.approx(wanted, abs=0.08)


def test_wells_drawn_apart_add_up_as_wells_drawn_together(fits, monkeypatch):
    wells = [new_well(fits, name) for name in "PQRSTU"]
    rows = np.tile(np.arange(60), len(wells))
    together = replace(wells[0].take(rows), well=np.concatenate([well.well for well in wells]))
    expected = drawn(fits[:1], together, 4000)[0].sum(axis=0).std()
    apart = []
    for number, well in enumerate(wells, 1):
        monkeypatch.setattr(joint, "_VALUES_AT_ONCE", 100_000 * number)
        apart.append(drawn(fits[:1], well, 4000, well=well.well[0], mirrored=True)[0].sum(axis=0))
    assert np.sum(apart, axis=0).std() == pytest.approx(expected, rel=0.07)
    assert 0.1 < np.corrcoef(apart)[0, 1] < 0.7


def test_the_response_is_a_small_part_of_one_depth_and_most_of_a_long_sum(fits):
    (draws,) = drawn(fits[:1], new_well(fits, rows=slice(None)), 1002, mirrored=True)
    assert draws.shape == (240, 1002)
    assert np.median(response_share(draws)) < 0.3 < 0.5 < response_share(draws.sum(axis=0))


def test_the_response_share_of_known_parts():
    rng = np.random.default_rng(0)
    values = 5 + np.repeat(rng.normal(size=20_000), 2) + 2 * rng.normal(size=40_000)
    values[::7] = np.nan
    found = response_share(np.array([values, np.full(40_000, 0.1), np.full(40_000, np.nan)]))
    np.testing.assert_allclose(found, [0.2, np.nan, np.nan], atol=0.02)
