from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.ndimage import gaussian_filter1d
from scipy.stats import multivariate_t

from bayes_petro.wells import matching
from bayes_petro.wells.matching import log_evidence, match_core
from bayes_petro.wells.sampling import sample_at
from bayes_petro.wells.well import Core, Curve, Well


def planted(runs, seed=0, numbered=True, related=True):
    """A synthetic well whose runs are (top, plugs, true shift)."""
    rng = np.random.default_rng(seed)
    depth = np.arange(980, 1120, 0.1)
    rock, other = (0.18 + 0.2 * gaussian_filter1d(rng.normal(size=len(depth)), 4) for _ in range(2))
    density = 2.65 - 1.65 * (rock if related else other) + rng.normal(0, 0.015, len(depth))
    driller = np.concatenate([top + 0.3 * np.arange(n) for top, n, _ in runs])
    shift = np.concatenate([np.full(n, shift) for _, n, shift in runs])
    label = np.concatenate(
        [np.full(n, f"{i + 1}" if numbered else "", dtype=object) for i, (_, n, _) in enumerate(runs)]
    )
    porosity = np.interp(driller + shift, depth, rock) + rng.normal(0, 0.02, len(driller))
    n = len(driller)
    core = Core(
        driller,
        driller,
        driller,
        {"porosity": porosity, "permeability": np.full(n, np.nan)},
        {},
        label,
        {},
        {},
        {},
        np.full(n, ""),
        np.arange(n),
    )
    return Well("W", depth, depth, "m", {"RHOB": Curve(density, "g/cm3", "RHOB")}, core=core)


def shifts(well, **options):
    return match_core(well, [], **options).core.shifts


@pytest.mark.parametrize("numbered", [True, False])
def test_planted_shifts_are_recovered(numbered):
    well = planted([(1000, 60, 2.3), (1025, 60, -4.1), (1050, 60, 0.6)], numbered=numbered)
    core = match_core(well, []).core
    assert_allclose(core.depth - core.driller_depth, np.repeat([2.3, -4.1, 0.6], 60), atol=0.15)


@pytest.mark.parametrize("seed", range(8))
def test_a_well_that_needs_no_shift_gets_none(seed):
    assert [run.shift for run in shifts(planted([(1000, 60, 0), (1025, 40, 0), (1050, 90, 0)], seed))] == [
        0,
        0,
        0,
    ]


def test_core_that_is_unrelated_to_the_log_is_seldom_moved():
    runs = [
        run
        for seed in range(20)
        for run in shifts(planted([(1000, 60, 0), (1050, 30, 0)], seed, related=False))
    ]
    assert sum(run.shift != 0 for run in runs) <= 2


def test_a_weak_run_follows_one_that_it_adjoins_and_otherwise_stays():
    notes = []
    strong, adjoining, apart = match_core(
        planted([(1000, 60, 2), (1018.2, 5, 2), (1060, 5, 2)]), notes
    ).core.shifts
    assert (adjoining.status, adjoining.shift) == ("uncertain", strong.shift)
    assert (apart.status, apart.shift) == ("uncertain", 0)
    assert [note.level for note in notes] == ["info", "warning", "warning"]


def test_given_shifts_win_and_found_ones_are_bounded():
    well = planted([(1000, 60, 2), (1040, 60, 4)])
    given, bounded = shifts(well, given={"1": -1.0}, max_shift=2)
    assert (given.status, given.shift) == ("given", -1)
    assert abs(bounded.shift) <= 2


def test_without_a_porosity_log_nothing_moves():
    (run,) = shifts(replace(planted([(1000, 60, 2)]), curves={}))
    assert (run.status, run.shift) == ("uncertain", 0)


def test_the_evidence_is_the_ratio_of_two_student_densities(monkeypatch):
    monkeypatch.setattr(matching, "_ERROR_LENGTHS", (1.0,))
    monkeypatch.setattr(matching, "_CORRELATED_SHARES", (0.5,))
    rng = np.random.default_rng(1)
    n, depth, x = 12, np.sort(rng.uniform(0, 5, 12)), rng.normal(size=12)
    y = x + rng.normal(size=n)
    # Differences remove the intercept; a Student density with almost no degrees of freedom, the scale.
    contrast = np.diff(np.eye(n), axis=0)
    errors = contrast @ (0.5 * np.exp(-np.abs(depth[:, None] - depth)) + 0.5 * np.eye(n)) @ contrast.T
    dx, dy = contrast @ x, contrast @ y
    slope = n * np.outer(dx, dx) / (dx @ np.linalg.solve(errors, dx))
    expected = multivariate_t(shape=errors + slope, df=1e-9).logpdf(dy) - multivariate_t(
        shape=errors, df=1e-9
    ).logpdf(dy)
    assert log_evidence(depth, y[None], x[None])[0, 0] == pytest.approx(expected, abs=1e-5)


def test_logs_are_never_read_across_a_gap():
    depth = np.array([9.0, 8.5, 8, 3, 2.5, 2, 1.5, 1, 0.5, 0])
    values = np.where(depth == 1, np.nan, 2 * depth)
    found = sample_at(depth, values, np.array([-0.1, 0.25, 0.5, 0.75, 1.25, 2.75, 3, 5, 8.25, 9, 9.1]))
    assert_allclose(found, [np.nan, 0.5, 1, np.nan, np.nan, 5.5, 6, np.nan, 16.5, 18, np.nan])
