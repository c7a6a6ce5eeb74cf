"""The GP as a scikit-learn regressor, on plain arrays."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from bayes_petro.execution.threads import one_thread
from bayes_petro.inference.fit import fit_gp
from bayes_petro.model.limits import check_size
from bayes_petro.model.prediction import predict
from bayes_petro.model.spec import Options
from bayes_petro.targets import Target
from bayes_petro.wells.plugs import Plugs, Samples


class GPRegressor(RegressorMixin, BaseEstimator):
    """X and y are modelled as given, so take the log10 of resistivity and permeability first.

    Without `wells`, `fit` takes its rows for one well and `predict` takes its rows for a new one. The
    parameters are those of `bayes_petro.fit`. After a fit, `gp_` is the fitted GP.
    """

    def __init__(
        self,
        kernel: Any = "exp",
        *,
        method: Any = "map",
        paper: bool = False,
        priors: Mapping[str, tuple[float, float]] | None = None,
        solver: Any = "auto",
        random_state: int | np.random.RandomState | np.random.Generator | None = 0,
    ) -> None:
        self.kernel, self.method, self.paper = kernel, method, paper
        self.priors, self.solver, self.random_state = priors, solver, random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, wells: ArrayLike | None = None, depth: ArrayLike | None = None
    ) -> Self:
        """X is (n, d) and y (n,). `wells` (n,) names each row's well, and `depth` (n,) is in m."""
        logs, values = validate_data(self, X, y, y_numeric=True, dtype=float, ensure_min_samples=2)
        options = Options.of(
            kernels=[self.kernel],
            method=self.method,
            paper=self.paper,
            priors=self.priors,
            solver=self.solver,
            seed=_seed(self.random_state),
        )
        samples = _samples(logs, wells, depth, "training")
        plugs = Plugs(
            **vars(samples), target=Target("y"), value=values, censored=np.zeros(len(values), dtype=bool)
        )
        check_size(options.specs[0], plugs, options.sampling)
        with one_thread():
            self.gp_ = fit_gp(options.specs[0], plugs, options.sampling)
        return self

    def predict(
        self,
        X: ArrayLike,
        return_std: bool = False,
        wells: ArrayLike | None = None,
        depth: ArrayLike | None = None,
    ) -> np.ndarray | tuple[np.ndarray, np.ndarray]:
        """The (n,) mean, and with `return_std` the sd of a new measurement, noise included."""
        check_is_fitted(self)
        samples = _samples(validate_data(self, X, dtype=float, reset=False), wells, depth, "new")
        found = predict(self.gp_, samples, levels=())
        return (found.mean, found.sd) if return_std else found.mean


def _seed(random_state: Any) -> int:
    """As in scikit-learn, a generator gives a new seed at each fit, and None takes NumPy's global one."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31 - 1))


def _samples(logs: np.ndarray, wells: Any, depth: Any, unnamed: str) -> Samples:
    check_consistent_length(logs, wells, depth)
    n, d = logs.shape
    return Samples(
        well=np.full(n, unnamed) if wells is None else np.asarray(wells).astype(str),
        depth=np.full(n, np.nan) if depth is None else np.asarray(depth, dtype=float),
        logs=logs,
        inputs=tuple(f"x{column}" for column in range(d)),
        units=("",) * d,
    )
