"""The whole default model against a dense covariance that is written from docs/model.md alone."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

from bayes_petro.evaluation.effect_summary import effect_summary
from bayes_petro.evaluation.loo import leave_out
from bayes_petro.inference.density import density_of
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.arviz_tree import arviz_tree
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.prediction import predict
from bayes_petro.model.realisations import realisations
from bayes_petro.model.spec import ModelSpec, Sampling

WIDTHS = (0.3, 1.5, 8.0)
LEVELS = np.array([0.02, 0.1, 0.5, 0.9])
STREAK = 40


def with_smoothings(plugs):
    gap = np.where(plugs.well[:, None] == plugs.well, plugs.depth[:, None] - plugs.depth, np.inf)
    windows = [np.exp(-0.5 * (gap / width) ** 2) for width in WIDTHS]
    means = [window @ plugs.logs / window.sum(axis=1, keepdims=True) for window in windows]
    return replace(plugs, smoothed=np.stack(means, axis=1))


def centre_and_spread(values):
    pulled_in = np.clip(values, *np.quantile(values, [0.025, 0.975], axis=0))
    return pulled_in.mean(axis=0), pulled_in.std(axis=0)


def tame(values, limit):
    excess = np.sign(values) * np.maximum(np.abs(values) - limit, 0)
    return values - excess + np.arcsinh(4 * excess) / 4


def same(a, b):
    return a[:, None] == b


def squared_distance(a, b):
    return ((a[:, None] - b) ** 2).reshape(len(a), len(b), -1).sum(axis=2)


def waves(place, count):
    return np.sqrt(2) * np.cos(np.pi * np.outer(place, np.arange(1, count + 1)))


class Stated:
    """Of a fit it takes only the plugs, the hyperparameters by name and the pseudo-observations."""

    def __init__(self, fitted, theta):
        self.plugs = plugs = fitted.design.plugs
        self.value = dict(zip(fitted.design.hyper.names, np.exp(theta), strict=True))
        self.extra, self.rate = fitted.sites.extra, fitted.estimate.streak_rate
        self.log_centre, self.log_spread = centre_and_spread(plugs.logs)
        self.centre, self.spread = centre_and_spread(np.log10(plugs.value))
        self.y = (np.log10(plugs.value) - self.centre) / self.spread
        self.basis, pulled_in = np.column_stack([np.ones(len(plugs)), self.x(plugs)]), self.y
        for _ in range(3):
            self.beta = np.linalg.lstsq(self.basis, pulled_in)[0]
            miss = self.y - self.basis @ self.beta
            left = np.clip(miss, *np.quantile(miss, [0.03, 0.97]))
            pulled_in = self.basis @ self.beta + left
        self.s = np.sqrt(left @ left / (len(plugs) - len(self.beta)))
        self.g = np.sqrt(1 - self.s**2)
        self.ceiling = self.y.max() + 0.1 + 1.5 * np.tanh(self.value["ceiling"] / 1.5)
        self.width = self.value["ceiling_width"]
        self.t = self.latent(self.y)
        self.training = self.covariance(plugs, plugs) + np.diag(self.noise(plugs) + self.extra)

    def latent(self, y):
        return self.ceiling - self.width * np.log(np.expm1((self.ceiling - y) / self.width))

    def log_jacobian(self, y):
        return -np.log(1 - np.exp((y - self.ceiling) / self.width))

    def each(self, name, elements):
        return np.array([self.value[f"{name}[{element}]"] for element in elements])

    def variance(self, name):
        return (self.s * self.value[name]) ** 2

    def readings(self, samples):
        """(n, 12) x, then each band of u; NaN where a log is missing."""
        steps = np.concatenate([samples.logs[:, None], samples.smoothed], axis=1)
        u = tame((steps[:, :-1] - steps[:, 1:]) / self.log_spread, 1.5)
        return np.hstack([tame((samples.logs - self.log_centre) / self.log_spread, 3), u.reshape(-1, 9)])

    def joint(self, samples):
        """The readings, then the indicators, which are missing where the category is unseen."""
        columns = [self.readings(samples)]
        for label, names in self.plugs.labels.items():
            indicators = same(samples.labels[label], np.unique(names))
            columns.append(np.where(indicators.any(axis=1, keepdims=True), indicators, np.nan))
        return np.hstack(columns)

    def integrated(self, samples):
        """The readings with expected values for the missing ones, and the (n, 3, 3) covariance left in x."""
        known, values, left = self.joint(self.plugs), self.joint(samples), np.zeros((len(samples), 3, 3))
        mean, covariance = known.mean(axis=0), np.cov(known.T, bias=True)
        error = np.diag(np.r_[1.0, 0.3, 0.3, [0.15] * 9, [0.3] * (len(mean) - 12)] ** 2)
        for row in np.flatnonzero(np.isnan(samples.logs).any(axis=1)):
            seen = np.isfinite(values[row])
            gain = covariance[:, seen] @ np.linalg.inv((covariance + error)[np.ix_(seen, seen)])
            values[row] = np.where(seen, values[row], mean + gain @ (values[row] - mean)[seen])
            left[row] = ((covariance - gain @ covariance[seen]) * np.outer(~seen, ~seen))[:3, :3]
        return values[:, :12], left

    def x(self, samples):
        return self.integrated(samples)[0][:, :3]

    def u(self, samples):
        return self.integrated(samples)[0][:, 3:].reshape(-1, 3, 3)

    def distance(self, samples):
        known, x = self.readings(self.plugs)[:, :3], self.readings(samples)[:, :3]
        seen = np.isfinite(x[0])
        x, covariance = (x - known.mean(axis=0))[:, seen], np.cov(known[:, seen].T, bias=True)
        return (x * np.linalg.solve(covariance + 1e-3 * np.eye(seen.sum()), x.T).T).mean(axis=1)

    def doubt(self, samples):
        usual = max(np.quantile(self.distance(self.plugs), 0.95), 1)
        far = np.clip(0.5 * self.s**2 * (self.distance(samples) / usual - 1), 0, 1)
        return far + self.integrated(samples)[1] @ self.beta[1:] @ self.beta[1:]

    def residual_sds(self, samples):
        own = [
            np.full(len(samples), self.variance("depth_sd")),
            self.h(samples) ** 2 * self.variance("short_sd"),
        ]
        return np.sqrt(own + self.doubt(samples) / 2)

    def category(self, samples, label):
        return np.where(np.isin(samples.labels[label], self.plugs.labels[label]), samples.labels[label], "?")

    def h(self, samples):
        x = self.x(samples)
        q = dict(zip(samples.inputs, 2 * np.tanh(x.T / 2), strict=True))
        q["trend squared"] = (2 * np.tanh((self.beta[0] + x @ self.beta[1:]) / self.g / 2)) ** 2 - 0.7
        for width, contrast in zip(WIDTHS, np.abs(self.u(samples) @ self.beta[1:]).T, strict=True):
            q[f"contrast over {width:g} m"] = 1.5 * (1 + np.log(0.15 + contrast / self.g))
        for label, names in self.plugs.labels.items():
            q |= {f"{label} {name or 'none'}": samples.labels[label] == name for name in set(names)}
        q |= {f"cosine {m}": wave for m, wave in enumerate(np.nan_to_num(waves(samples.place, 4)).T, 1)}
        assert len(q) == sum(name.startswith("scatter_factor") for name in self.value)
        return np.exp(np.tanh(np.log(self.each("scatter_factor", q)) @ np.array(list(q.values()))))

    def noise(self, samples):
        return self.h(samples) ** 2 * self.variance("noise_sd") + 1e-6

    def covariance(self, a, b):
        """Of every term but the noise and the streak, with the Matern 3/2 kernel."""
        value, (xa, xb), (ua, ub) = self.value, map(self.x, (a, b)), map(self.u, (a, b))
        zone, facies = (same(self.category(a, name), self.category(b, name)) for name in ("zone", "facies"))
        slope_sd = np.array([value["other_slope_sd"], 0.7, value["other_slope_sd"]])
        context_sd = np.outer(self.each("detail_sd", [f"{width:g} m" for width in WIDTHS]), [1, 0.25, 1])
        trend = 1 + (xa * slope_sd**2) @ xb.T + np.einsum("ikj,kj,lkj->il", ua, context_sd**2, ub)

        lengths = self.each("length", a.inputs)
        r = np.sqrt(
            squared_distance(xa / lengths, xb / lengths)
            + squared_distance(ua[:, 1:], ub[:, 1:]) / value["context_length"] ** 2
            + squared_distance(*(np.nan_to_num(each.place, nan=0.5) for each in (a, b)))
            / value["place_length"] ** 2
            + 2 * ~zone / value["zone_length"] ** 2
            + 2 * ~facies / value["label_length[facies]"] ** 2
        )
        f = self.variance("amplitude") * (1 + np.sqrt(3) * r) * np.exp(-np.sqrt(3) * r)

        shares = (3 + (np.arange(1, 7) * np.pi * value["profile_length"]) ** 2) ** -2
        wave_a, wave_b = (np.nan_to_num(waves(each.place, 6)) for each in (a, b))
        profile = self.variance("profile_sd") * (wave_a * shares / shares.sum()) @ wave_b.T
        profile += self.variance("profile_sd") * np.outer(np.isnan(a.place), np.isnan(b.place))
        geology = zone * (self.variance("zone_sd") + profile) + facies * self.variance("label_sd[facies]")

        gap = np.abs(a.depth[:, None] - b.depth)
        well = self.variance("offset_sd") + (0.04 * self.s) ** 2 * xa @ xb.T
        (long_a, short_a), (long_b, short_b) = map(self.residual_sds, (a, b))
        long = np.outer(long_a, long_b) * np.exp(-gap / value["depth_length"])
        short = np.outer(short_a, short_b) * np.exp(-gap / value["short_length"])
        return trend + f + geology + same(a.well, b.well) * (well + long + short)

    def conditional(self, samples):
        """The mean and covariance of t without new streaks, and whether each sample is in a plug's bed."""
        plugs = self.plugs
        gap = np.where(same(samples.well, plugs.well), np.abs(samples.depth[:, None] - plugs.depth), np.inf)
        plug, in_bed = gap.argmin(axis=1), gap.min(axis=1) <= 0.16
        own = self.covariance(samples, samples)
        cross = self.covariance(samples, plugs)
        noise = np.where(in_bed, self.noise(plugs)[plug], self.noise(samples))
        cell = samples.depth // 0.32
        own += 0.9 * np.sqrt(np.outer(noise, noise)) * (same(cell, cell) & same(samples.well, samples.well))
        shared = self.training - 0.1 * np.diag(self.noise(plugs))
        own[in_bed] = cross[:, plug[in_bed]].T
        own[:, in_bed] = cross[:, plug[in_bed]]
        own[np.ix_(in_bed, in_bed)] = shared[np.ix_(plug[in_bed], plug[in_bed])]
        cross[in_bed] = shared[plug[in_bed]]
        solved = np.linalg.solve(self.training, cross.T).T
        return solved @ self.t, own + np.diag(0.1 * noise) - solved @ cross.T, in_bed

    def below(self, log_k, mean, variance, rate):
        miss = self.latent((log_k - self.centre) / self.spread) - mean
        return (1 - rate) * norm.cdf(miss / np.sqrt(variance)) + rate * norm.cdf(miss / np.sqrt(variance + 4))


@pytest.fixture(scope="module", params=["exact", "sparse"])
def fitted(request, make_field):
    """With a streak and a log spike. The sparse solver has an inducing point at every plug, so is exact."""
    plugs = make_field()
    plugs.value[STREAK] /= 1e4
    plugs.logs[5, 0] += 150
    found = fit_gp(ModelSpec("matern32", solver=request.param), with_smoothings(plugs), Sampling(starts=1))
    assert found.design.optional_terms == ["zones", "profile", "labels", "context", "rock-noise", "warp"]
    assert np.flatnonzero(found.outliers).tolist() == [STREAK]
    return found


@pytest.fixture(scope="module")
def moved(fitted):
    """Away from the mode, where many hyperparameters keep their priors' equal medians."""
    theta = fitted.estimate.mode + np.random.default_rng(0).normal(0, 0.3, fitted.design.hyper.size)
    return FittedGP(fitted.design, replace(fitted.estimate, mode=theta, theta=theta[None, None]))


@pytest.fixture(scope="module", params=[("new", []), ("W1", []), ("new", [1]), ("W1", [0])], ids=str)
def samples(request, make_field, fitted):
    """Depths 0.11 m apart around the streak, with unseen zones and facies, and perhaps without a log."""
    (well, lacking), plugs = request.param, make_field(36, seed=1)
    plugs.logs[:, lacking] = np.nan
    plugs.labels["zone"][20:26], plugs.labels["facies"][::7] = "Deep", "9"
    plugs.place[30:] = np.nan
    depth = fitted.design.plugs.depth[STREAK] + 0.11 * (np.arange(36) - 10.3)
    return with_smoothings(replace(plugs, well=np.full(36, well), depth=depth))


def test_the_density_is_the_stated_one(moved):
    theta, hyper = moved.estimate.mode, moved.design.hyper
    stated = Stated(moved, theta)
    likelihood = multivariate_normal(cov=stated.training).logpdf(stated.t)
    likelihood += stated.log_jacobian(stated.y).sum()
    prior = norm(hyper.prior_mean, hyper.prior_sd).logpdf(theta).sum()
    assert density_of(moved)(theta)[0] == pytest.approx(0.15 * likelihood + prior, abs=1e-5)


def test_the_priors_that_depend_on_the_core_are_the_stated_ones(fitted):
    stated, priors = Stated(fitted, fitted.estimate.mode), fitted.design.hyper.priors
    biases, chance = [], []
    for well in ("W0", "W1", "W2"):
        own = stated.plugs.well == well
        others = stated.basis[~own]
        ridge = np.linalg.solve(others.T @ others + np.eye(4), others.T @ stated.y[~own])
        biases.append(np.median(stated.y[own] - stated.basis[own] @ ridge) / stated.s)
        apart = np.abs(stated.plugs.depth[own, None] - stated.plugs.depth[own])
        residuals = 0.65**2 * np.exp(-apart / 8) + 0.4**2 * np.exp(-apart / 0.4)
        chance.append(residuals.mean() + 0.55**2 / own.sum())
    seen = max((2 / 3) ** 2 * np.sum(np.square(biases)) - 2 * np.mean(chance), 0)
    variance = (seen + 2 * (0.35**2 + (0.1 * stated.g / stated.s) ** 2)) / 4
    assert priors["offset_sd"].median == pytest.approx(np.sqrt(variance))
    assert priors["other_slope_sd"].median == pytest.approx(0.16 * stated.g)


def test_predicted_quantiles_are_the_stated_ones(moved, samples):
    stated = Stated(moved, moved.estimate.mode)
    mean, covariance, in_bed = stated.conditional(samples)
    assert 10 < in_bed.sum() < 30 if samples.well[0] == "W1" else not in_bed.any()
    quantiles = predict(moved, samples, LEVELS).quantiles
    below = stated.below(quantiles.T, mean, covariance.diagonal(), stated.rate * ~in_bed)
    np.testing.assert_allclose(below.T, np.tile(LEVELS, (len(samples), 1)), atol=1e-4)


def test_joint_draws_have_the_stated_covariance(moved, samples):
    calm = FittedGP(moved.design, replace(moved.estimate, streak_rate=0.0))
    stated = Stated(calm, calm.estimate.mode)
    mean, covariance, _ = stated.conditional(samples)
    draws = np.hstack([batch[0] for batch in realisations([calm], samples, 10_000)])
    sd = np.sqrt(covariance.diagonal())
    scores = (stated.latent((draws - stated.centre) / stated.spread) - mean[:, None]) / sd[:, None]
    np.testing.assert_allclose(scores.mean(axis=1), 0, atol=0.04)
    np.testing.assert_allclose(np.cov(scores), covariance / np.outer(sd, sd), atol=0.06)


def test_joint_draws_have_the_predicted_streaks_and_mean_permeability(moved, samples):
    streaky = FittedGP(moved.design, replace(moved.estimate, streak_rate=0.1))
    draws = np.hstack([batch[0] for batch in realisations([streaky], samples, 20_000)])
    found = predict(streaky, samples, LEVELS)
    below = (draws[:, :, None] < found.quantiles[:, None]).mean(axis=1)
    np.testing.assert_allclose(below, np.tile(LEVELS, (len(samples), 1)), atol=0.015)
    np.testing.assert_allclose(draws.std(axis=1), found.sd, rtol=0.08)
    assert (10**draws).mean() == pytest.approx(found.physical_mean.mean(), rel=0.05)


@pytest.mark.parametrize("by_group", [False, True])
def test_left_out_plugs_and_wells_have_the_stated_distribution(fitted, by_group):
    stated, found = Stated(fitted, fitted.estimate.mode), leave_out(fitted, by_group=by_group)
    plugs, covariance = stated.plugs, stated.training
    mean, variance = np.empty((2, len(plugs)))
    for row in range(len(plugs)):
        kept = plugs.well != plugs.well[row] if by_group else np.arange(len(plugs)) != row
        solved = np.linalg.solve(covariance[np.ix_(kept, kept)], covariance[kept, row])
        mean[row] = solved @ stated.t[kept]
        variance[row] = covariance[row, row] - stated.extra[row] - solved @ covariance[kept, row]
    lower, pit, upper = (
        stated.below(np.log10(plugs.value) + step, mean, variance, stated.rate) for step in (-1e-4, 0, 1e-4)
    )
    np.testing.assert_allclose(found.pit, pit, atol=1e-5)
    np.testing.assert_allclose(found.elpd, np.log((upper - lower) / 2e-4), atol=1e-3)


def stated_effects(stated):
    """Every effect's name, and their joint mean and covariance in physical units, by Gaussian
    conditioning.
    """
    plugs, value = stated.plugs, stated.value
    x, u, effects = stated.x(plugs), stated.u(plugs), {}
    for j, (log, spread) in enumerate(zip(plugs.inputs, stated.log_spread, strict=True)):
        effects["slope", log] = x[:, j], (0.7 if log == "RHOB" else value["other_slope_sd"]) ** 2, 1 / spread
        for k, band in enumerate(f"{width:g} m" for width in WIDTHS):
            sd = value[f"detail_sd[{band}]"] * (0.25 if log == "RHOB" else 1)
            effects["context_slope", band, log] = u[:, k, j], sd**2, 1 / spread
    for zone in set(plugs.labels["zone"]):
        member = plugs.labels["zone"] == zone
        level = stated.variance("zone_sd") + (0 if zone else stated.variance("profile_sd"))
        effects["zone_effect", zone or "(no zone)"] = member, level, 1
    for facies in "123":
        member = plugs.labels["facies"] == facies
        effects["label_effect", f"facies {facies}"] = member, stated.variance("label_sd[facies]"), 1
    for well in set(plugs.well):
        effects["well_offset", well] = plugs.well == well, stated.variance("offset_sd"), 1
    features, variance, per_unit = (np.array(each, float) for each in zip(*effects.values(), strict=True))
    cross = variance[:, None] * features
    gain = np.linalg.solve(stated.training, cross.T).T
    factor = per_unit * stated.spread * np.exp(-stated.log_jacobian(stated.y)).mean()
    covariance = (np.diag(variance) - gain @ cross.T) * np.outer(factor, factor)
    return list(effects), factor * (gain @ stated.t), covariance


def effects_in_tree(fitted, names):
    posterior = arviz_tree(fitted)["posterior"]
    assert sum(posterior[name][0, 0].size for name in {name for name, *_ in names}) == len(names)
    return np.array([posterior[name].loc[0, :, *labels] for name, *labels in names]).T


def test_the_effects_of_a_map_fit_are_the_stated_conditional_means(fitted):
    names, mean, covariance = stated_effects(Stated(fitted, fitted.estimate.mode))
    miss = effects_in_tree(fitted, names)[0] - mean
    sd = np.sqrt(covariance.diagonal())
    np.testing.assert_array_less(np.abs(miss), 1e-3 * sd)
    table = effect_summary(fitted).set_index(["effect", "of"])
    rows = table.loc[[(name, ", ".join(labels)) for name, *labels in names]]
    np.testing.assert_allclose(rows["q90"] - rows["q10"], 2 * norm.ppf(0.9) * sd, rtol=1e-3)


def test_the_effects_drawn_with_a_theta_follow_the_stated_conditional(fitted):
    """The thetas differ by rounding alone, which is enough to seed each draw anew."""
    density, centre, count = density_of(fitted), fitted.estimate.mode + 0.2, 300
    theta = centre + 1e-10 * np.arange(count)[:, None]
    kept = [density.kept(each) for each in theta]
    draws = {name: np.array([[each[name] for each in kept]]) for name in kept[0]}
    estimate = replace(fitted.estimate, theta=theta[None], stats={"lp": draws.pop("lp")}, **draws)
    names, mean, covariance = stated_effects(Stated(fitted, centre))
    found = effects_in_tree(FittedGP(fitted.design, estimate), names)
    white = np.linalg.solve(np.linalg.cholesky(covariance), (found - mean).T)
    assert np.abs(white.mean(axis=1)).max() < 4.5 / np.sqrt(count)
    assert np.abs(np.cov(white) - np.eye(len(names))).max() < 5 / np.sqrt(count)
    assert white.var() == pytest.approx(1, abs=0.06)
