"""Score the GP and the baselines on held-out T2 distributions."""

import operator
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bayes_petro.evaluation.folds import Fold
from bayes_petro.execution.jobs import Runner
from bayes_petro.t2.synthesis.features import Features, T2Samples
from bayes_petro.t2.synthesis.model import T2Model
from bayes_petro.t2.synthesis.scores import coverage_by_bin, inner_folds, split_folds, synthesis_scores
from bayes_petro.t2.synthesis.training import fit_t2_model
from bayes_petro.wells.blocks import well_names

MODELS = ("gp", "forest", "mlp-bins", "mlp-parameters", "mean")
SPLITS = ("wells", "blocks", "random")


def score_models(
    samples: T2Samples, models: Sequence[str], splits: Sequence[str], seed: int, runner: Runner
) -> tuple[T2Model, pd.DataFrame, dict[str, np.ndarray]]:
    """The GP fitted to all samples, the scores, and each model's (k, n, b) predictions on the first split."""
    wanted = splits or ("wells" if len(well_names(samples)) > 1 else "blocks", "random")
    folds = {split: split_folds(samples, split, seed) for split in SPLITS if split in wanted}
    cases = [(split, name) for split in folds for name in MODELS if name == "gp" or name in models]
    work = [(_predict_fold, name, samples, fold, seed) for split, name in cases for fold in folds[split]]
    model, *results = runner.starmap("Fitting")(operator.call, [(fit_t2_model, samples), *work])

    rows, waiting = [], iter(results)
    held_out: dict[str, np.ndarray] = {}
    for split, name in cases:
        predicted, scores = _pool(samples, folds[split], [next(waiting) for _ in folds[split]])
        rows.append({"model": name, "split": split} | scores)
        held_out.setdefault(name, predicted)
    return model, pd.DataFrame(rows), held_out


def _predict_fold(name: str, samples: T2Samples, fold: Fold, seed: int) -> tuple[np.ndarray, float]:
    """The fold's (k, m, b) predictions, the mean and then any band's ends, and the seconds that they took."""
    train, test = samples.take(fold.train), samples.take(fold.test)
    if name == "gp":
        began = time.perf_counter()
        model = fit_t2_model(train)
        return np.array(model.predict(model.features.of(test))), time.perf_counter() - began

    from bayes_petro.t2.synthesis.baselines import synthesise

    began = time.perf_counter()
    features = Features.fit(train)
    predicted = synthesise(name, train, features.of(train), inner_folds(train), features.of(test), seed)
    return predicted[None], time.perf_counter() - began


def _pool(
    samples: T2Samples, folds: list[Fold], results: list[tuple[np.ndarray, float]]
) -> tuple[np.ndarray, dict[str, Any]]:
    """One model's folds as (k, n, b) predictions, NaN where no fold holds a depth out, and their scores."""
    predicted = np.full((len(results[0][0]), *samples.amplitudes.shape), np.nan)
    for fold, (values, _) in zip(folds, results, strict=True):
        predicted[:, fold.test] = values
    scored = np.any([fold.test for fold in folds], axis=0)
    measured, (mean, *band) = samples.amplitudes[scored], predicted[:, scored]
    return predicted, synthesis_scores(measured, mean) | {
        "fit_seconds": float(np.mean([seconds for _, seconds in results])),
        "coverage80": pd.Series(coverage_by_bin(measured, *band)).mean() if band else np.nan,
        "n": int(scored.sum()),
    }
