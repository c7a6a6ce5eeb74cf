"""Linear regression, the back-propagation network and the random forest, tuned on the training data."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import MultiOutputMixin
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neural_network import MLPRegressor

from bayes_petro.baselines.tuning import Setting, TunedRegressor

TREE_ROWS = 10_000
_RIDGE = 10.0  # plugs' worth of belief that a standardised column has no effect


class _ChoosesColumns(MultiOutputMixin, TunedRegressor):
    """A learner that takes further columns only where its folds favour them. The setting's "with" names them.

    Args:
        optional: the name and the number of columns of each group that follows the logs in X.
    """

    def __init__(self, random_state: int | None = 0, optional: dict[str, int] | None = None) -> None:
        self.random_state = random_state
        self.optional = optional

    def _choices(self) -> list[Setting]:
        """No group, each alone, and all of them."""
        groups = tuple(self.optional or ())
        choices = dict.fromkeys([(), *((group,) for group in groups), groups])
        return [{"with": choice} if choice else {} for choice in choices]

    def _columns(self, setting: Setting) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the columns of X that are logs, and of those that the setting adds."""
        groups = [group for group, count in (self.optional or {}).items() for _ in range(count)]
        owner = np.array([""] * (self.n_features_in_ - len(groups)) + groups)
        return owner == "", np.isin(owner, setting.get("with", ()))


class Linear(_ChoosesColumns):
    """Least squares on all the logs, with a ridge on any further columns. y may be (n,) or (n, outputs)."""

    def _candidates(self, best: Setting | None) -> Sequence[Setting]:
        return self._choices()

    def _train(self, X: np.ndarray, y: np.ndarray, setting: Setting, final: bool) -> Any:
        logs, added = self._columns(setting)
        # A ridge hardly touches a column that is stretched.
        weights = logs * 1e3 + added if added.any() else logs
        return _Weighted(Ridge(_RIDGE) if added.any() else LinearRegression(), weights).fit(X, y)


class BPNN(MultiOutputMixin, TunedRegressor):
    """A network with one tanh hidden layer; its penalty, then its size, are searched.

    The final model averages three starts. y may be (n,) or (n, outputs).

    Args:
        iterations: the most L-BFGS steps for one network. By default 80, or 200 with several outputs.
    """

    def __init__(self, random_state: int | None = 0, iterations: int | None = None) -> None:
        self.random_state = random_state
        self.iterations = iterations

    def _candidates(self, best: Setting | None) -> Sequence[Setting]:
        if best is None:
            return [{"size": 8, "penalty": penalty} for penalty in (0.1, 3.0, 15.0, 60.0)]
        return [best | {"size": size} for size in (3, 24)]

    def _train(self, X: np.ndarray, y: np.ndarray, setting: Setting, final: bool) -> Any:
        networks = [
            MLPRegressor(
                hidden_layer_sizes=(setting["size"],),
                alpha=setting["penalty"],
                activation="tanh",
                solver="lbfgs",
                max_iter=self.iterations or (80 if y.ndim == 1 else 200),
                random_state=self.seed_ + start,
            )
            for start in range(3 if final else 1)
        ]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is part of the method
            return _Average([network.fit(X, y) for network in networks])


class Forest(_ChoosesColumns):
    """A random forest that tries half of the logs at each split; its columns, then its leaves, are searched.

    Each tree draws at most TREE_ROWS rows. y may be (n,) or (n, outputs).
    """

    def _candidates(self, best: Setting | None) -> Sequence[Setting]:
        if best is None:
            return [{"min_samples_leaf": 12} | choice for choice in self._choices()]
        leaves = (5,) if "context" in best.get("with", ()) else (2, 5, 30)  # its many columns are slow
        return [best | {"min_samples_leaf": leaf} for leaf in leaves]

    def _train(self, X: np.ndarray, y: np.ndarray, setting: Setting, final: bool) -> Any:
        logs, added = self._columns(setting)
        forest = RandomForestRegressor(
            n_estimators=150 if final else 25,
            # Searching this on a few wells made the forest worse on blind ones.
            max_features=max(1, int(logs.sum() / 2 + np.sqrt(added.sum()))),
            max_samples=TREE_ROWS if len(y) > TREE_ROWS else None,
            min_samples_leaf=setting["min_samples_leaf"],
            random_state=self.seed_,
        )
        return _Weighted(forest, logs | added).fit(X, y)


@dataclass(frozen=True)
class _Weighted:
    """A model of the columns times their weights, without those of weight 0."""

    model: Any
    weights: np.ndarray

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.model.fit(self._seen(X), y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.model.predict(self._seen(X))

    def _seen(self, X: np.ndarray) -> np.ndarray:
        return (X * self.weights)[:, self.weights > 0]


@dataclass(frozen=True)
class _Average:
    networks: list[MLPRegressor]

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.mean([network.predict(X) for network in self.networks], axis=0)
