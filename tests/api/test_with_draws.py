"""Draws from a user's own sampler come back, and those of another model do not."""

import numpy as np
import pymc as pm
import pytest
import xarray as xr

import bayes_petro as bp
from bayes_petro.inference.density import density_of
from bayes_petro.inference.uncompiled import UNCOMPILED

DRAWS = ("chain", "draw")


@pytest.fixture(scope="module")
def table(plug_table):
    return plug_table.iloc[::4]


@pytest.fixture(scope="module")
def model(table):
    return bp.fit(table, kernels=["exp", "se"], starts=1, jobs=1)


def tree_for(fitted, shape=(2, 20)):
    """Independent draws around the mode, as a sampler would name them, with their log density."""
    hyper, density = fitted.design.hyper, density_of(fitted)
    theta = fitted.estimate.mode + 0.7 * hyper.prior_sd * np.random.default_rng(0).normal(
        size=(*shape, hyper.size)
    )
    posterior = xr.Dataset(
        {
            name: ((*DRAWS, hyper.dimensions.get(name))[: values.ndim], values)
            for name, values in hyper.split(np.exp(theta)).items()
        },
        {dimension: list(hyper.elements[name]) for name, dimension in hyper.dimensions.items()}
        | dict(zip(DRAWS, map(range, shape), strict=True)),
    )
    lp = [[density.kept(each)["lp"] + 7 for each in chain] for chain in theta]
    stats = xr.Dataset(
        {"lp": (DRAWS, lp), "diverging": (DRAWS, np.zeros(shape, bool))}, posterior["amplitude"].coords
    )
    observed = xr.Dataset({fitted.target.name: ("plug", fitted.design.y)})
    return xr.DataTree.from_dict(
        {"posterior": posterior, "sample_stats": stats, "observed_data": observed}
    ), theta


@pytest.fixture(scope="module")
def sampled(model):
    return tree_for(model.gp("permeability"))


def give(model, draws, *args):
    return bp.with_draws(model, draws, *args, jobs=1)


def test_the_draws_replace_one_fit_and_are_saved_and_predicted_from(model, table, sampled, tmp_path):
    tree, theta = sampled
    bp.save_model(give(model, tree["posterior"], "permeability"), tmp_path / "given.nc")
    given = bp.load_model(tmp_path / "given.nc")
    fitted = given.gp("permeability")
    np.testing.assert_allclose(fitted.estimate.theta, theta)
    assert (fitted.estimate.sampler, fitted.method, given.gp("porosity").method) == ("given", "nuts", "map")
    assert "ESS" in fitted.estimate.problem and model.gp("permeability").method == "map"
    before, after = (bp.predict(each, table, new=True) for each in (model, given))
    assert before.curves["PHI_Q90"].equals(after.curves["PHI_Q90"])
    assert not np.allclose(before.curves["PERM_Q90"].dropna(), after.curves["PERM_Q90"].dropna(), rtol=0.01)
    assert any("DID NOT CONVERGE" in note.text for note in after.notes)
    np.testing.assert_allclose(bp.arviz_tree(fitted)["posterior"]["length"], tree["posterior"]["length"])


def test_the_order_of_dimensions_and_coordinates_does_not_matter(model, sampled):
    tree, theta = sampled
    posterior = tree["posterior"].to_dataset().isel(log=[2, 0, 1]).transpose("log", "draw", ...)
    np.testing.assert_allclose(give(model.gp("permeability"), posterior).estimate.theta, theta)


def test_the_kernel_that_is_given_draws_is_the_one_that_predicts(model):
    second = model.fits["porosity"][1]
    given = give(model, tree_for(second)[0], None, second.design.spec.kernel)
    assert [each.name for each in given.fits["porosity"]] == [each.name for each in model.fits["porosity"]][
        ::-1
    ]


def test_convergence_is_judged_as_for_our_own_draws(table):
    fitted = bp.fit(table, targets="porosity", kernels="exp", paper=True, starts=1, jobs=1).gp()
    tree = tree_for(fitted, (2, 400))[0]
    assert give(fitted, tree).converged
    assert "one chain" in give(fitted, tree.isel(chain=[0], draw=slice(30))).estimate.problem
    tree["sample_stats"]["diverging"][0, :3] = True
    assert give(fitted, tree).estimate.problem == "3 divergent transitions"


@pytest.mark.parametrize(
    ("words", "change"),
    [
        ("lack amplitude", lambda draws: draws.drop_vars("amplitude")),
        ("length have the dimensions", lambda draws: draws.isel(log=[0, 1])),
        ("length have the dimensions", lambda draws: draws.isel(log=0)),
        ("need chain and draw", lambda draws: draws.isel(chain=0)),
        ("are for GR, RT, DT, but", lambda draws: draws.assign_coords(log=["GR", "RT", "DT"])),
        ("are for 0, 1, 2, but", lambda draws: draws.drop_vars("log")),
        ("not their logarithms", np.log),
        ("not positive", lambda draws: draws.where(draws["draw"] > 0)),
        ("needs 20 or more", lambda draws: draws.isel(draw=[0])),
        ("no probability to 40", lambda draws: draws.assign(amplitude=draws["amplitude"] * 1e20)),
        ("have burial, which", lambda draws: draws.assign(burial=draws["amplitude"])),
        ("added term", lambda draws: draws.assign(added_terms=draws["amplitude"])),
        ("must be an xarray", lambda draws: dict(draws)),
    ],
)
def test_draws_that_do_not_fit_are_refused(model, sampled, words, change):
    with pytest.raises(bp.InputError, match=words):
        give(model, change(sampled[0]["posterior"].to_dataset()), "permeability")


def test_draws_of_another_target_or_kernel_are_refused(model, sampled):
    tree, other = sampled[0], model.fits["permeability"][1].design.spec.kernel
    with pytest.raises(bp.InputError, match="Say which target"):
        give(model, tree["posterior"])
    with pytest.raises(bp.InputError, match="are of permeability, and not of porosity"):
        give(model, tree, "porosity")
    with pytest.raises(bp.InputError, match="log density"):
        give(model, tree.drop_nodes("observed_data"), "porosity")
    with pytest.raises(bp.InputError, match="log density"):
        give(model, tree, "permeability", other)


def test_the_log_density_tells_a_derived_variable_from_a_hidden_term(model, sampled):
    tree = sampled[0].copy(deep=True)
    tree["posterior"]["variance"] = tree["posterior"]["amplitude"] ** 2
    assert give(model, tree).gp("permeability").estimate.sampler == "given"
    hidden = sampled[0].copy(deep=True)
    hidden["sample_stats"]["lp"] -= np.random.default_rng(1).normal(size=(2, 20)) ** 2 / 2
    with pytest.raises(bp.InputError, match="added term"):
        give(model, hidden)


@pytest.mark.slow
def test_pm_sample_on_a_study_comes_back_unless_it_had_an_added_term(table):
    def sample():
        return pm.sample(
            40, tune=60, chains=2, cores=1, random_seed=1, quiet=True, compile_kwargs={"mode": UNCOMPILED}
        )

    with bp.pymc_model(table, paper=True) as plain:
        tree = sample()
    given = give(plain, tree)
    assert given.gp().estimate.sampler == "given" and "energy" in given.gp().estimate.stats
    assert np.abs(density_of(given.gp())(given.gp().estimate.mode)[1]).max() < 0.5
    assert bp.predict(given, table).curves["PHI_Q50"].notna().any()
    with bp.pymc_model(table, paper=True, observe=False) as extended:
        extended.observe(cov=0.5 * extended.same("well"))
        other = sample()
    for model, draws in (extended, tree), (given, other), (given, other["posterior"]):
        with pytest.raises(bp.InputError, match="added term"):
            give(model, draws)
