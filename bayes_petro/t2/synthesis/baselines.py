"""Baselines for T2 synthesis: the book's two networks, a random forest and the training mean."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.base import MultiOutputMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from bayes_petro.baselines.learners import Forest
from bayes_petro.baselines.tuning import Setting, TunedRegressor
from bayes_petro.t2.mixture import fit_mixtures, mixture_amplitudes, parameter_bounds
from bayes_petro.t2.synthesis.features import T2Samples
from bayes_petro.wells.thinning import spaced

# Neighbouring NMR depths repeat each other, so more rows than these cost time and teach nothing.
MOST_ROWS = 2000


class _Network(MultiOutputMixin, TunedRegressor):
    """Two layers of 64 rectified units, which score far better on bins than the tanh network of `compare`."""

    def _candidates(self, best: Setting | None) -> Sequence[Setting]:
        return [{"alpha": penalty} for penalty in (0.1, 1.0)]

    def _train(self, X: np.ndarray, y: np.ndarray, setting: Setting, final: bool) -> MLPRegressor:
        network = MLPRegressor(
            hidden_layer_sizes=(64, 64),
            learning_rate_init=3e-3,
            batch_size=max(1, len(y) // 10),
            max_iter=60,
            random_state=self.seed_,
            **setting,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is part of the method
            return network.fit(X.astype(np.float32), y.astype(np.float32))


def synthesise(
    name: str, train: T2Samples, x: np.ndarray, groups: np.ndarray, new: np.ndarray, seed: int
) -> np.ndarray:
    """Fit "mlp-bins", "mlp-parameters", "forest" or "mean", and predict (m, b) amplitudes, none below zero.

    `x` is the (n, d) features of `train`, `groups` its (n,) folds for tuning, and `new` is (m, d).
    """
    if name == "mean":
        return np.tile(train.amplitudes.mean(axis=0), (len(new), 1))
    rows = spaced(len(train), MOST_ROWS)
    x, amplitudes, groups = x[rows], train.amplitudes[rows], groups[rows]
    if name != "mlp-parameters":
        learner = Forest(seed) if name == "forest" else _Network(seed)
        return np.maximum(learner.fit(x, amplitudes, groups).predict(new), 0)

    times = np.array(train.times_ms)
    parameters = fit_mixtures(amplitudes, times).parameters
    # The same curve as two equal halves. With the book's zeros, a network that is unsure of the number of
    # peaks would put the second at a time where there is none.
    single = parameters[:, 1, 0] == 0
    parameters[single] = parameters[single, :1] * [0.5, 1, 1]
    targets = parameters.reshape(len(x), -1)
    spread = np.where(np.ptp(targets, axis=0) > 0, targets.std(axis=0), 1.0)
    predicted = _Network(seed).fit(x, targets / spread, groups).predict(new) * spread
    return mixture_amplitudes(np.clip(predicted.reshape(-1, 2, 3), *parameter_bounds(times)), times)
