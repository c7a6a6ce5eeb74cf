"""Both solvers against a dense covariance built from scikit-learn's kernels."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, RationalQuadratic

from bayes_petro.gp import vector_math
from bayes_petro.gp.covariance import Rows, Scales, leave_one_out
from bayes_petro.gp.draws import Paths, anchoring
from bayes_petro.gp.exact import ExactSolver
from bayes_petro.gp.solver import spread_points
from bayes_petro.gp.sparse import SparseSolver

ORACLES = {
    "se": RBF(),
    "rq": RationalQuadratic(alpha=1.7),
    "matern52": Matern(nu=2.5),
    "matern32": Matern(nu=1.5),
    "exp": Matern(nu=0.5),
}
SCALES = Scales(
    amplitude=0.8,
    lengths=np.array([0.7, 1.1, 0.5]),
    shape=1.7,
    trend_sd=np.array([1.0, 0.5, 0.3]),
    group_sd=np.array([0.4, 0.2]),
    chain_length=np.array([1.5, 0.1]),
)


def make_rows(rng, groups):
    x = rng.normal(size=(len(groups), 3))
    basis = np.column_stack([np.ones(len(x)), x[:, :2]])
    position = np.repeat(rng.uniform(3000, 3010, (len(x), 1)), 2, axis=1)
    chain_sd, noise = rng.uniform(0.2, 0.6, (len(x), 2)), rng.uniform(0.05, 0.3, len(x))
    return Rows(x, basis, np.array(groups), position, chain_sd, noise)


@pytest.fixture(scope="module")
def problem():
    rng = np.random.default_rng(1)
    rows = make_rows(rng, [0] * 20 + [1] * 14 + [2])
    rows = rows.take(rows.order())
    rows.position[4] = rows.position[3]
    rows.x[9] = rows.x[8]
    return rows, rng.normal(size=len(rows))


def dense(kernel, a, b, scales=SCALES):
    same = a.group[:, None] == b.group
    along = (
        a.chain_sd[:, None]
        * b.chain_sd
        * np.exp(-np.abs(a.position[:, None] - b.position) / scales.chain_length)
    )
    return (
        scales.amplitude**2 * ORACLES[kernel](a.x / scales.lengths, b.x / scales.lengths)
        + (a.basis * scales.trend_sd**2) @ b.basis.T
        + same * ((a.basis[:, :2] * scales.group_sd**2) @ b.basis[:, :2].T + along.sum(axis=2))
    )


def conditional(kernel, rows, y, new):
    cross = dense(kernel, new, rows)
    solved = np.linalg.solve(dense(kernel, rows, rows) + np.diag(rows.noise), cross.T).T
    return solved @ y, dense(kernel, new, new) - solved @ cross.T


def make_solver(name, kernel, rows):
    if name == "exact":
        return ExactSolver(kernel)
    inducing = spread_points(rows.x, len(rows) if name == "sparse" else 8, np.ones(3))
    return SparseSolver(kernel, inducing, variational=name == "variational")


every_kernel = pytest.mark.parametrize("kernel", ORACLES)
both_solvers = pytest.mark.parametrize("name", ["exact", "sparse"])


@given(st.floats(0, 200), st.floats(1e-30, 1e30))
def test_vector_math_equals_numpy(x, positive):
    assert vector_math.decay(x) == pytest.approx(np.exp(-x), rel=1e-13, abs=0)
    assert vector_math.log(positive) == pytest.approx(np.log(positive), rel=1e-14, abs=1e-300)


@every_kernel
def test_taking_the_data_off_equals_an_evaluation_without_them(problem, kernel):
    (rows, y), solver = problem, ExactSolver(kernel)
    found = solver.without_data(SCALES, rows, y, solver.evaluate(SCALES, rows, y))
    expected = solver.evaluate(SCALES, rows, 0 * y)
    for ours, theirs in zip(
        (*found.gradient, *found[2:], found.value),
        (*expected.gradient, *expected[2:], expected.value),
        strict=True,
    ):
        np.testing.assert_allclose(ours, theirs, atol=1e-9)


@pytest.mark.parametrize("noise", [1e-6, 0.1])
def test_left_out_rows_in_single_precision_are_near_the_dense_ones(noise):
    rows = make_rows(np.random.default_rng(2), [0] * 400)
    rows = replace(rows.take(rows.order()), noise=np.full(400, noise), chain_sd=np.zeros((400, 2)))
    found = ExactSolver("se").marginal(SCALES, rows, rows.x[:, 0])
    expected = np.linalg.inv(dense("se", rows, rows) + np.diag(rows.noise)).diagonal()
    np.testing.assert_allclose(found.precision, expected, rtol=2e-3)


@both_solvers
def test_the_marginal_without_a_gradient_equals_the_dense_one(problem, name):
    rows, y = problem
    covariance = dense("exp", rows, rows) + np.diag(rows.noise)
    found, inverse = make_solver(name, "exp", rows).marginal(SCALES, rows, y), np.linalg.inv(covariance)
    assert found.value == pytest.approx(multivariate_normal(cov=covariance).logpdf(y))
    np.testing.assert_allclose(found.weights, inverse @ y, atol=1e-6)
    np.testing.assert_allclose(found.precision, inverse.diagonal(), atol=1e-6)
    groups, starts = np.unique(rows.group, return_index=True)
    for count in (0, len(groups)):
        features = np.hstack([rows.basis, rows.group[:, None] == groups[:count]])
        expected = features.T @ inverse @ features
        np.testing.assert_allclose(found.gram(rows.basis, starts[:count]), expected, atol=1e-5)


@every_kernel
@both_solvers
def test_density_equals_the_dense_normal(problem, name, kernel):
    rows, y = problem
    expected = multivariate_normal(cov=dense(kernel, rows, rows) + np.diag(rows.noise)).logpdf(y)
    assert make_solver(name, kernel, rows).evaluate(SCALES, rows, y).value == pytest.approx(
        expected, abs=1e-5
    )


@every_kernel
@pytest.mark.parametrize("name", ["exact", "sparse", "fitc", "variational"])
def test_gradient_equals_finite_differences(problem, name, kernel):
    rows, y = problem
    solver, step = make_solver(name, kernel, rows), 1e-5
    result = solver.evaluate(SCALES, rows, y)
    for field, value in SCALES._asdict().items():
        for index in range(np.size(value)):
            nudge = np.reshape(np.arange(np.size(value)) == index, np.shape(value)) * step
            up, down = (
                solver.evaluate(SCALES._replace(**{field: value * np.exp(sign * nudge)}), rows, y).value
                for sign in (1, -1)
            )
            analytic = np.ravel(getattr(result.gradient, field))[index]
            assert analytic == pytest.approx((up - down) / (2 * step), abs=2e-5), field
    direction = np.random.default_rng(0).normal(size=(len(y), 2))
    by_row = {
        "noise": (direction[:, 0], result.noise_gradient * rows.noise),
        "chain_sd": (direction, result.chain_sd_gradient),
    }
    for field, (nudge, analytic) in by_row.items():
        moved = (replace(rows, **{field: getattr(rows, field) * np.exp(s * nudge)}) for s in (step, -step))
        up, down = (solver.evaluate(SCALES, each, y).value for each in moved)
        assert np.sum(analytic * nudge) == pytest.approx((up - down) / (2 * step), abs=2e-5), field


@every_kernel
@both_solvers
def test_prediction_equals_scikit_learn(problem, name, kernel):
    rows, y = problem
    plain = SCALES._replace(trend_sd=np.zeros(3), group_sd=np.zeros(0), chain_length=np.zeros(0))
    new = make_rows(np.random.default_rng(2), [7] * 9)
    rows, new = (replace(r, position=r.x[:, :0], chain_sd=r.x[:, :0]) for r in (rows, new))
    peer = GaussianProcessRegressor(
        ConstantKernel(0.8**2) * ORACLES[kernel], alpha=rows.noise, optimizer=None
    )
    mean, sd = peer.fit(rows.x / plain.lengths, y).predict(new.x / plain.lengths, return_std=True)
    found = make_solver(name, kernel, rows).condition(plain, rows, y).predict(new)
    np.testing.assert_allclose(found.mean, mean, atol=1e-5)
    np.testing.assert_allclose(found.variance, sd**2, atol=1e-5)


@both_solvers
def test_prediction_in_known_and_new_groups(problem, name):
    rows, y = problem
    new = make_rows(np.random.default_rng(2), [1, 7, 0, 0, 8, 1, 2, 7, 0])
    new.position[2] = rows.position[3]
    mean, covariance = conditional("matern32", rows, y, new)
    posterior = make_solver(name, "matern32", rows).condition(SCALES, rows, y)
    found = posterior.predict(new)
    np.testing.assert_allclose(found.mean, mean, atol=1e-6)
    np.testing.assert_allclose(found.variance, covariance.diagonal(), atol=1e-6)
    np.testing.assert_allclose(posterior.regress(new, np.c_[y, 2 * y]), np.c_[mean, 2 * mean], atol=1e-6)


@both_solvers
@pytest.mark.parametrize("unit", ["row", "block", "group"])
def test_leaving_out_equals_deleting_the_rows(problem, name, unit):
    rows, y = problem
    solver = make_solver(name, "exp", rows)
    labels = {
        "row": np.arange(len(y)),
        "block": 2 * rows.group + (rows.position[:, 0] > 3005),
        "group": rows.group,
    }[unit]
    if unit == "row":
        result = solver.evaluate(SCALES, rows, y)
        found = leave_one_out(y, result)
    else:
        found = solver.condition(SCALES, rows, y).leave_out(labels)
    for label in np.unique(labels):
        out = labels == label
        mean, covariance = conditional("exp", rows.take(~out), y[~out], rows.take(out))
        np.testing.assert_allclose(found.mean[out], mean, atol=1e-6)
        np.testing.assert_allclose(found.variance[out], covariance.diagonal() + rows.noise[out], atol=1e-6)


def joint_draws(posterior, rows, sizes, seed):
    paths, own = Paths(posterior, rows, anchoring(posterior, rows)), np.random.default_rng(seed)
    common, batches = np.random.default_rng(0), []
    for size in sizes:
        mean, response = paths.response(common, own, own.standard_normal((len(paths.new_groups), size)))
        layers = (paths.scatter(i, own.standard_normal((len(rows), size))) for i in range(paths.layers))
        batches.append(mean + response + sum(layers))
    return np.hstack(batches)


@both_solvers
@pytest.mark.parametrize("apart", [False, True])
def test_joint_draws_have_the_posterior_covariance(problem, name, apart):
    """Also when the groups are drawn apart, in batches of different sizes."""
    rows, y = problem
    new = make_rows(np.random.default_rng(3), [7, 0, 7, 7, 0, 8, 0, 0, 0, 0])
    new.position[-1] = new.position[-2] = rows.position[1]
    new.position[-3] = new.position[1] + 0.05
    if name == "sparse" or apart:  # the kernel is exact on the anchors alone, and only these are shared
        new.x[:] = rows.x[: len(new)]
    mean, covariance = conditional("matern52", rows, y, new)
    posterior = make_solver(name, "matern52", rows).condition(SCALES, rows, y)
    draws = np.empty((len(new), 60_000))
    parts = [new.group == group for group in (0, 7, 8)] if apart else [slice(None)]
    for number, part in enumerate(parts, 1):
        draws[part] = joint_draws(posterior, new.take(part), [60_000 // number] * number, number)
    np.testing.assert_allclose(draws.mean(axis=1), mean, atol=0.02)
    np.testing.assert_allclose(np.cov(draws), covariance + np.diag(new.noise), atol=0.02, rtol=0.02)


class Inducing:
    """Both approximations by dense matrices, after Quiñonero-Candela and Rasmussen (2005) and
    Titsias (2009).
    """

    def __init__(self, name, rows):
        self.solver, self.is_fitc = make_solver(name, "matern32", rows), name == "fitc"

    def residual(self, a, b):
        """The kernel less what the inducing points hold of it."""
        kernel, (x, y, z) = (
            ORACLES["matern32"],
            (v / SCALES.lengths for v in (a.x, b.x, self.solver.inducing)),
        )
        return SCALES.amplitude**2 * (kernel(x, y) - kernel(x, z) @ np.linalg.solve(kernel(z), kernel(z, y)))

    def held(self, a, b):
        return dense("matern32", a, b) - self.residual(a, b)

    def missed(self, rows):
        return self.residual(rows, rows).diagonal()

    def covariance(self, rows):
        return self.held(rows, rows) + np.diag(rows.noise + self.is_fitc * self.missed(rows))

    def conditional(self, rows, y, new):
        """With the new rows' noise."""
        gain = np.linalg.solve(self.covariance(rows), self.held(rows, new)).T
        own = np.diag(self.missed(new) + new.noise)
        return gain @ y, self.held(new, new) + own - gain @ self.held(rows, new)


both_approximations = pytest.mark.parametrize("name", ["fitc", "variational"])


@both_approximations
def test_few_inducing_points_give_the_published_objective(problem, name):
    (rows, y), oracle = problem, Inducing(name, problem[0])
    expected = multivariate_normal(cov=oracle.covariance(rows)).logpdf(y)
    if name == "variational":
        expected -= np.sum(oracle.missed(rows) / rows.noise) / 2
        assert expected < ExactSolver("matern32").marginal(SCALES, rows, y).value
    for method in (oracle.solver.evaluate, oracle.solver.marginal):
        assert method(SCALES, rows, y).value == pytest.approx(expected, abs=1e-5)


@both_approximations
def test_few_inducing_points_leave_rows_out_as_they_would_predict_them(problem, name):
    (rows, y), oracle = problem, Inducing(name, problem[0])
    solver, blocks = oracle.solver, 2 * rows.group + (rows.position[:, 0] > 3005)
    for labels, found in [
        (np.arange(len(y)), leave_one_out(y, solver.evaluate(SCALES, rows, y))),
        (np.arange(len(y)), leave_one_out(y, solver.marginal(SCALES, rows, y))),
        (blocks, solver.condition(SCALES, rows, y).leave_out(blocks)),
    ]:
        for out in (labels == label for label in np.unique(labels)):
            mean, covariance = oracle.conditional(rows.take(~out), y[~out], rows.take(out))
            np.testing.assert_allclose(found.mean[out], mean, atol=1e-6)
            np.testing.assert_allclose(found.variance[out], covariance.diagonal(), atol=1e-6)


@both_approximations
def test_few_inducing_points_predict_and_draw_from_one_distribution(problem, name):
    (rows, y), oracle = problem, Inducing(name, problem[0])
    new = make_rows(np.random.default_rng(3), [7, 0, 7, 1, 0, 8, 0, 0])
    new.position[-1] = rows.position[1]
    mean, covariance = oracle.conditional(rows, y, new)
    posterior = oracle.solver.condition(SCALES, rows, y)
    found, draws = posterior.predict(new), joint_draws(posterior, new, [60_000], 1)
    np.testing.assert_allclose(found.mean, mean, atol=1e-6)
    np.testing.assert_allclose(found.variance + new.noise, covariance.diagonal(), atol=1e-6)
    np.testing.assert_allclose(draws.mean(axis=1), mean, atol=0.02)
    np.testing.assert_allclose(np.cov(draws), covariance, atol=0.02, rtol=0.02)


@pytest.mark.parametrize("count", [30, 600])
def test_errors_of_rounding_change_no_anchor(count):
    """Or else a seed's draws would change with them. The first input has ties, as a coarse log does."""
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.integers(5, size=count) / 7, rng.normal(size=(count, 2))])
    clean, noisy = (
        ExactSolver("exp").anchors(SCALES, each[:20], each) for each in (x, x + rng.normal(0, 1e-14, x.shape))
    )
    np.testing.assert_allclose(clean, noisy, atol=1e-8)
    assert len(clean) <= count
