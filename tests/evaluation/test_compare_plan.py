from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayes_petro as bp
from bayes_petro.evaluation import compare_jobs, fold_screening
from bayes_petro.evaluation.folds import outer_folds, well_groups
from bayes_petro.report.comparison import page
from bayes_petro.report.comparison.findings import held_out_how
from bayes_petro.report.page.html import Details

QUICK = {"kernels": "exp", "starts": 1, "jobs": 1}


def test_the_test_is_described_as_it_was_run(plug_table):
    table = plug_table[:52].copy()
    table.loc[50:, "PERMEABILITY (mD)"] = None
    assert held_out_how(bp.compare(table, baselines=False, **QUICK)) == (
        "for porosity, only B of 2 wells held out; "
        "for permeability, one well (A), with each depth block of 5 held out in turn"
    )


def test_a_target_that_only_the_test_well_has_does_not_lose_the_other(plug_table):
    table = plug_table.copy()
    table.loc[50:, "PERMEABILITY (mD)"] = None
    comparison = bp.compare(table, test="A", baselines=False, **QUICK)
    assert list(comparison.targets) == ["porosity"]
    assert "Permeability is not scored" in comparison.warnings[0]
    with pytest.raises(bp.InputError, match="Leave at least one"):
        bp.compare(table, test="A", targets="permeability", **QUICK)


@pytest.fixture(scope="module")
def twelve_wells(plug_table):
    return plug_table.assign(WELL=[f"W{row * 12 // 150}" for row in range(150)])


def test_many_wells_are_held_out_in_groups_and_scored_by_well(twelve_wells, monkeypatch):
    trained, screened, fit_gp, screen = [], [], compare_jobs.fit_gp, fold_screening.screened

    def fit_and_note(spec, plugs, sampling):
        trained.append(set(plugs.well))
        return fit_gp(spec, plugs, sampling)

    def screen_and_note(study, plugs, options, held_out):
        screened.append(set(held_out))
        return screen(study, plugs, options, held_out)

    monkeypatch.setattr(compare_jobs, "fit_gp", fit_and_note)
    monkeypatch.setattr(fold_screening, "screened", screen_and_note)
    found = bp.compare(twelve_wells, groups=3, targets="porosity", baselines=False, **QUICK)
    wells, groups = set(twelve_wells["WELL"]), found.record["groups"]
    assert trained == [wells, *(wells - set(members) for members in groups.values())]
    assert screened == [set(), *map(set, groups.values())]
    assert set(found.scores["well"]) == {"all", *wells}
    predicted = found.predictions.query("model == 'gp'")
    assert len(predicted) == len(twelve_wells) - found.scores["declined"][0]
    assert predicted.groupby("fold")["well"].agg(set).to_dict() == {k: set(v) for k, v in groups.items()}
    assert held_out_how(found) == "each of 12 wells held out once, in 3 groups"
    (details,) = (block for block in page._setting(found) if isinstance(block, Details))
    assert details.blocks[0].frame["Wells"].tolist() == [", ".join(members) for members in groups.values()]


@given(st.lists(st.integers(1, 60), min_size=1, max_size=40), st.integers(2, 12), st.randoms())
def test_groups_hold_each_well_once_and_are_balanced_in_any_order(make_plugs, sizes, count, random):
    wells = np.repeat([f"W{number}" for number in range(len(sizes))], sizes)
    plugs = replace(make_plugs(len(wells)), well=wells)
    groups = well_groups([plugs], count)
    folds = outer_folds(plugs, groups=groups)
    assert sorted(well for members in groups.values() for well in members) == sorted(set(wells))
    assert len(groups) == min(count, len(sizes))
    assert np.ptp([np.isin(wells, members).sum() for members in groups.values()]) <= max(sizes)
    assert (sum(fold.test for fold in folds) == 1).all()
    shuffled = plugs.take(np.array(random.sample(range(len(wells)), len(wells))))
    assert set(map(frozenset, well_groups([shuffled], count).values())) == set(
        map(frozenset, groups.values())
    )


def test_ten_groups_are_the_default_and_a_rare_target_is_spread_over_them(make_plugs):
    plugs = make_plugs(300, wells=30)
    assert len(well_groups([plugs], "each")) == 30
    assert [len(members) for members in well_groups([plugs]).values()] == [3] * 10
    rare = plugs.take(np.isin(plugs.well, well_groups([plugs])["group 1"]))
    folds = outer_folds(rare, groups=well_groups([plugs, rare]))
    assert [len(set(rare.well[fold.test])) for fold in folds] == [1, 1, 1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"groups": 1}, "2 or more"),
        ({"groups": 2.5}, "whole number"),
        ({"groups": "all"}, '"each"'),
        ({"groups": 2, "test": "A"}, "Give one of them"),
        ({"jobs": 0}, "--jobs"),
        ({}, "--force"),
    ],
)
def test_bad_options_are_refused_before_the_logs_are_screened(
    plug_table, tmp_path, monkeypatch, options, words
):
    monkeypatch.setattr(fold_screening, "screened", lambda *_: pytest.fail("The logs were screened."))
    if not options:
        (tmp_path / "scores.csv").write_text("the user's own")
    with pytest.raises(bp.InputError, match=words):
        bp.compare(plug_table, out=tmp_path, **options)
