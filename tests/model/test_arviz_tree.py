"""ArviZ's plain calls on our tree, against a dense likelihood integrated over a grid."""

from dataclasses import replace

import arviz_stats as az
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax
from scipy.stats import kstest, norm

from bayes_petro import arviz_tree
from bayes_petro.evaluation.diagnosis import review_fit
from bayes_petro.evaluation.loo import leave_out
from bayes_petro.inference.density import density_of
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.model.terms import USUAL_PRIORS

pytestmark = pytest.mark.filterwarnings("ignore:DataTree.ds is deprecated")
TWO_FREE = {name: (prior.median, 1) for name, prior in USUAL_PRIORS.items()} | {
    "noise_sd": (0.3, 1.6),
    "depth_sd": (0.65, 2),
}


class Grid:
    """The posterior of two hyperparameters on a grid, and a fit whose draws are its points in proportion."""

    def __init__(self, plugs, count=1000, **options):
        at_mode = fit_gp(ModelSpec(kernel="exp", priors=TWO_FREE, **options), plugs, Sampling(starts=1))
        self.design, density = at_mode.design, density_of(at_mode)
        steps = np.stack(np.meshgrid(*[np.linspace(-4, 4, 17)] * 2), axis=-1).reshape(-1, 2)
        self.theta = at_mode.estimate.mode + steps * np.sqrt(
            density.laplace_covariance(at_mode.estimate.mode).diagonal()
        )
        hyper, rng = self.design.hyper, np.random.default_rng(0)
        self.log_prior = norm.logpdf(self.theta, hyper.prior_mean, hyper.prior_sd).sum(axis=1)
        kept = [density.kept(theta) for theta in self.theta]
        cumulative = softmax([each["lp"] for each in kept]).cumsum()
        self.picked = rng.permutation(np.searchsorted(cumulative, (np.arange(count) + 0.5) / count))
        draws = {name: np.array([each[name] for each in kept])[self.picked] for name in kept[0]}
        draws = {name: values.reshape(2, -1, *values.shape[1:]) for name, values in draws.items()}
        stats = {"lp": draws.pop("lp"), "energy": rng.normal(size=(2, count // 2))}
        theta = self.theta[self.picked].reshape(2, -1, 2)
        self.fitted = FittedGP(self.design, replace(at_mode.estimate, theta=theta, stats=stats, **draws))
        self.tree = arviz_tree(self.fitted)

    def dense(self):
        """The joint log likelihood (points,), and each plug's log density and PIT given the others."""
        joint, log_density, pit = [], [], []
        for theta in self.theta:
            scales, rows, warp = self.design.hyper.at(theta, self.design.rows)
            x, trend, own = rows.x / scales.lengths, rows.basis * scales.trend_sd, scales.own_basis(rows)
            gap = np.abs(rows.position[:, None] - rows.position) / scales.chain_length
            in_well = own @ own.T + (rows.chain_sd[:, None] * rows.chain_sd * np.exp(-gap)).sum(axis=2)
            covariance = scales.amplitude**2 * np.exp(-cdist(x, x)) + trend @ trend.T + np.diag(rows.noise)
            inverse = np.linalg.inv(covariance + (rows.group[:, None] == rows.group) * in_well)
            t, log_slope = warp.latent(self.design.y)
            joint.append(0.5 * (np.linalg.slogdet(inverse)[1] - t @ inverse @ t) + log_slope.sum())
            sd = inverse.diagonal() ** -0.5
            score = inverse @ t * sd
            log_density.append(
                norm.logpdf(score) + log_slope - np.log(sd * self.design.scaling.target.spread)
            )
            pit.append(norm.cdf(score))
        return np.array(joint), np.array(log_density), np.array(pit)


@pytest.fixture(scope="module", params=[0.15, 1.0])
def grid(request, make_field):
    return Grid(make_field(45), robust=False, tempering=request.param)


@pytest.fixture(scope="module")
def dense(grid):
    return grid.dense()


def sensitivity(values, log_density):
    """Kallioinen et al.'s: the cumulative Jensen-Shannon distance that a power moves draws, per doubling."""

    def distance(x, weights):
        order = np.argsort(x)
        p, q = np.arange(1, len(x)) / len(x), weights[order].cumsum()[:-1]
        divergence = p * np.log2(2 * p / (p + q)) + q * np.log2(2 * q / (p + q))
        return np.sqrt(np.diff(x[order]) @ divergence / (np.diff(x[order]) @ (p + q)))

    moved = [
        max(distance(sign * values, softmax((power - 1) * log_density)) for sign in (1, -1)) / np.log2(power)
        for power in (0.99, 1.01)
    ]
    return np.abs(moved).mean()


def test_power_scaling_sees_the_tempered_joint_likelihood(grid, dense):
    theta, found = grid.theta[grid.picked], az.psense_summary(grid.tree, round_to=8)
    parts = {
        "likelihood": grid.design.power * dense[0][grid.picked],
        "prior": grid.log_prior[grid.picked] - theta.sum(axis=1),
    }
    ours = review_fit(grid.fitted).summary.set_index("parameter")
    for part, log_density in parts.items():
        for name, values in zip(grid.design.hyper.names, np.exp(theta.T), strict=True):
            assert found.loc[name, part] == pytest.approx(sensitivity(values, log_density), rel=0.05)
            assert ours.loc[name, f"{part}_sensitivity"] == pytest.approx(found.loc[name, part], abs=1e-7)


def test_plain_loo_and_loo_pit_equal_refits_without_each_plug(grid, dense):
    joint, log_density, pit = dense
    refits = softmax(grid.log_prior[:, None] + grid.design.power * (joint[:, None] - log_density), axis=0)
    exact = np.log((refits * np.exp(log_density)).sum(axis=0))
    found = az.loo(grid.tree, pointwise=True)
    np.testing.assert_allclose(found.elpd_i, exact, atol=0.03)
    assert found.elpd == pytest.approx(exact.sum(), abs=0.06)
    assert found.elpd == pytest.approx(leave_out(grid.fitted).elpd.sum(), abs=0.03)
    np.testing.assert_allclose(az.loo_pit(grid.tree)["permeability"], (refits * pit).sum(axis=0), atol=0.06)


def test_weights_made_from_the_attribute_tempering_stay_right(grid):
    """The manual of 0.1 told users to do this."""
    density = grid.tree["log_likelihood"]["permeability"]
    log_weights, pareto_k = (density.attrs["tempering"] * density).azstats.psislw()
    found = az.loo(grid.tree, pointwise=True, log_weights=log_weights, pareto_k=pareto_k)
    np.testing.assert_allclose(found.elpd_i, leave_out(grid.fitted).elpd, atol=0.01)


def test_streaks_and_censored_plugs_are_left_out_as_in_our_reports(make_field):
    plugs = make_field(60)
    value = np.maximum(plugs.value, 8.0) * np.where(np.arange(60) == 7, 1e4, 1)
    grid = Grid(replace(plugs, value=value, censored=value == 8.0), count=400)
    ours, censored = leave_out(grid.fitted), grid.design.plugs.censored
    assert grid.fitted.outliers.any()
    np.testing.assert_allclose(az.loo(grid.tree, pointwise=True).elpd_i, ours.elpd, atol=0.01)
    ranked = az.compare({"one": grid.tree, "same": grid.tree}, round_to="none")
    assert ranked["elpd"].tolist() == pytest.approx([ours.elpd.sum()] * 2, abs=0.05)
    pit = az.loo_pit(grid.tree, random_state=0)["permeability"].to_numpy()
    assert censored.sum() > 15
    assert kstest(pit[censored] / np.exp(ours.elpd[censored]), "uniform").pvalue > 0.01
