"""Linear regression, the back-propagation network and the random forest, tuned on the training data."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import MultiOutputMixin
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor

from bayes_petro.baselines.tuning import Setting, TunedRegressor

TREE_ROWS = 10_000


class Linear(MultiOutputMixin, TunedRegressor):
    """Ordinary least squares on all the logs. y may be (n,) or (n, outputs)."""

    def _train(self, X: np.ndarray, y: np.ndarray, setting: Setting, final: bool) -> Any:
        return LinearRegression().fit(X, y)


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


class Forest(MultiOutputMixin, TunedRegressor):
    """A random forest that tries half of the logs at each split; its leaf size is searched.

    Each tree draws at most TREE_ROWS rows. y may be (n,) or (n, outputs).
    """

    def _candidates(self, best: Setting | None) -> Sequence[Setting]:
        return [{"min_samples_leaf": leaf} for leaf in (2, 5, 12, 30)]

    def _train(self, X: np.ndarray, y: np.ndarray, setting: Setting, final: bool) -> Any:
        return RandomForestRegressor(
            n_estimators=150 if final else 25,
            max_features=0.5,  # searching this on a few wells made the forest worse on blind ones
            max_samples=TREE_ROWS if len(y) > TREE_ROWS else None,
            random_state=self.seed_,
            **setting,
        ).fit(X, y)


@dataclass(frozen=True)
class _Average:
    networks: list[MLPRegressor]

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.mean([network.predict(X) for network in self.networks], axis=0)
