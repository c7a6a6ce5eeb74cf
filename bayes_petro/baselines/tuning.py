"""Grouped cross-validation inside the training data: the search and the residuals that baselines share."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_consistent_length, check_random_state, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

FOLDS = 4
SEARCH_ROWS = 4000

type Setting = dict[str, Any]


def assign_folds(groups: np.ndarray | None, rows: int) -> np.ndarray:
    """(rows,) fold numbers. Groups stay whole; without two groups, folds are contiguous blocks of rows."""
    if groups is not None:
        check_consistent_length(groups, np.empty(rows))
    count = 0 if groups is None else len(np.unique(groups))
    if count < 2:
        return np.arange(rows) * min(FOLDS, rows) // rows
    folds = np.empty(rows, dtype=int)
    for number, (_, held) in enumerate(GroupKFold(min(FOLDS, count)).split(folds, groups=groups)):
        folds[held] = number
    return folds


def out_of_fold(folds: np.ndarray, predict: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
    """Gather `predict(kept, held)`, a function of two row masks, over the folds, in the rows' order."""
    parts = [predict(folds != number, folds == number) for number in np.unique(folds)]
    gathered = np.concatenate(parts)
    gathered[np.argsort(folds, kind="stable")] = gathered.copy()
    return gathered


class TunedRegressor(RegressorMixin, BaseEstimator):
    """Standardises the data, searches settings by grouped cross-validation, then fits on all the rows.

    Attributes:
        setting_: the chosen setting.
        residuals_: y minus the out-of-fold prediction at that setting, in y's shape.
    """

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        """Tune and fit. `groups` is (n,) labels of the wells or depth blocks to leave out whole."""
        several = get_tags(self).target_tags.multi_output
        X, y = validate_data(
            self, X, y, dtype=float, y_numeric=True, multi_output=several, ensure_min_samples=2
        )
        random = check_random_state(self.random_state)
        self.seed_ = int(random.randint(2**30))
        self.scaler_ = StandardScaler().fit(X)
        y = np.asarray(y, dtype=float)
        self.target_shape_ = y.shape[1:]
        y = y.ravel() if self.target_shape_ == (1,) else y
        # One scale for all outputs, so that the search minimises their pooled error.
        self.centre_ = y.mean(axis=0)
        self.scale_ = float(np.std(y - self.centre_)) or 1.0
        X, y = self.scaler_.transform(X), (y - self.centre_) / self.scale_

        folds = assign_folds(groups, len(y))
        rows = _search_rows(folds, random)
        self.setting_, predicted = self._search(X[rows], y[rows], folds[rows])
        if len(rows) < len(y):
            predicted = self._cross_predict(X, y, folds, [self.setting_])[:, 0]
        self.residuals_ = ((y - predicted) * self.scale_).reshape(len(y), *self.target_shape_)
        self.model_ = self._train(X, y, self.setting_, final=True)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Predictions on y's scale."""
        check_is_fitted(self)
        X = self.scaler_.transform(validate_data(self, X, dtype=float, reset=False))
        return (self.centre_ + self.scale_ * self.model_.predict(X)).reshape(len(X), *self.target_shape_)

    def _candidates(self, best: Setting | None) -> Sequence[Setting]:
        """The settings of the first round (`best` is None), or of the second, around the first's best."""
        return [{}]

    def _train(self, X: np.ndarray, y: np.ndarray, setting: Setting, final: bool) -> Any:
        """A fitted model with `predict`. The `final` one may be a larger ensemble than a fold's."""
        raise NotImplementedError

    def _try(self, X: np.ndarray, y: np.ndarray, new: np.ndarray, settings: Sequence[Setting]) -> np.ndarray:
        """(len(new), len(settings), ...) predictions. Override it where settings can share work."""
        return np.stack([self._train(X, y, each, final=False).predict(new) for each in settings], axis=1)

    def _cross_predict(
        self, X: np.ndarray, y: np.ndarray, folds: np.ndarray, settings: Sequence[Setting]
    ) -> np.ndarray:
        return out_of_fold(folds, lambda kept, held: self._try(X[kept], y[kept], X[held], settings))

    def _search(self, X: np.ndarray, y: np.ndarray, folds: np.ndarray) -> tuple[Setting, np.ndarray]:
        tried: list[Setting] = []
        predictions: list[np.ndarray] = []
        best = None
        for _ in range(2):
            if fresh := [setting for setting in self._candidates(best) if setting not in tried]:
                tried += fresh
                predictions += list(self._cross_predict(X, y, folds, fresh).swapaxes(0, 1))
            winner = int(np.argmin([np.mean((y - predicted) ** 2) for predicted in predictions]))
            best = tried[winner]
        return tried[winner], predictions[winner]


def _search_rows(folds: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """All the rows, or about SEARCH_ROWS of them, drawn from each fold in proportion."""
    share = min(1.0, SEARCH_ROWS / len(folds))
    members = [np.flatnonzero(folds == number) for number in np.unique(folds)]
    return np.sort(
        np.concatenate([random.permutation(rows)[: int(np.ceil(share * len(rows)))] for rows in members])
    )
