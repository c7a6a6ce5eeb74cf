from dataclasses import replace

import numpy as np
import pytest

from bayes_petro import compare, diagnose, fit
from bayes_petro.inference.density import density_of
from bayes_petro.model.fitted import FittedGP
from bayes_petro.report.comparison.page import comparison_page
from bayes_petro.report.page.html import write_page


@pytest.fixture(scope="session")
def awkward_table(plug_table):
    """With a well name that looks like markup, censored plugs, a wild plug, and a long gap in B's core."""
    table = plug_table.copy()
    table["WELL"] = table["WELL"].replace({"C": "<i>C$_$[red]"})
    table["DEPTH (m)"] = 2000 + 0.8 * np.arange(len(table))  # enough 10 m intervals for a bootstrap
    table.loc[75:99, "DEPTH (m)"] += 500
    table.loc[10, "PERMEABILITY (mD)"] /= 1e3
    table.loc[20, "RHOB (g/cm3)"] = np.nan
    return table


@pytest.fixture(scope="session")
def comparison(awkward_table):
    return compare(awkward_table, test="B", kernels="exp,se", detection_limit=1.0, starts=1, jobs=1)


@pytest.fixture(scope="session")
def comparison_file(comparison, tmp_path_factory):
    path = tmp_path_factory.mktemp("compare") / "report.html"
    write_page(comparison_page(comparison), path)
    return path


@pytest.fixture(scope="session")
def map_model(awkward_table):
    return fit(awkward_table, targets="permeability", kernels="exp", detection_limit=1.0, starts=1, jobs=1)


@pytest.fixture(scope="session")
def sampled_model(map_model):
    """Independent draws from Laplace's approximation stand in for NUTS, which would take far longer."""
    fitted, rng = map_model.gp(), np.random.default_rng(0)
    density, mode, shape = density_of(fitted), fitted.estimate.mode, (4, 250)
    theta = rng.multivariate_normal(mode, density.laplace_covariance(mode), np.prod(shape))
    kept = [density.kept(each) | {"theta": each} for each in theta]
    draws = {name: np.reshape([each[name] for each in kept], (*shape, -1)) for name in kept[0]}
    lp = draws.pop("lp")[..., 0]
    stats = {
        "lp": lp,
        "energy": rng.chisquare(len(mode), shape) / 2 - lp,
        "diverging": np.zeros(shape, bool),
        "accepted": np.arange(lp.size).reshape(shape) % 4 > 0,
    }
    estimate = replace(fitted.estimate, **draws, stats=stats, sampler="surrogate")
    return replace(map_model, fits={"permeability": (FittedGP(fitted.design, estimate),)})


@pytest.fixture(scope="session")
def diagnosed(sampled_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("diagnose")
    return diagnose(sampled_model, folder), folder
