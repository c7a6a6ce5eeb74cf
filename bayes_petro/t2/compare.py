"""`t2 compare`: score ways to synthesise T2 distributions from ordinary logs, and save the GP."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.evaluation.folds import Fold
from bayes_petro.execution.jobs import Failure, Job, Progress, Runner
from bayes_petro.execution.provenance import run_record
from bayes_petro.io.writers.atomic import refuse_overwriting
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.model.spec import check_choice
from bayes_petro.t2.bins import BinOptions, has_t2, read_t2
from bayes_petro.t2.loading import load_t2_study
from bayes_petro.t2.synthesis.features import Features, T2Samples
from bayes_petro.t2.synthesis.model import T2Model
from bayes_petro.t2.synthesis.model_file import save_t2_model
from bayes_petro.t2.synthesis.samples import choose_inputs, join_logs
from bayes_petro.t2.synthesis.scores import coverage_by_bin, inner_folds, split_folds, synthesis_scores
from bayes_petro.t2.synthesis.training import fit_t2_model
from bayes_petro.wells.blocks import well_names
from bayes_petro.wells.well import Note

MODELS = ("gp", "forest", "mlp-bins", "mlp-parameters", "mean")
SPLITS = ("wells", "blocks", "random")


@dataclass(frozen=True)
class T2Comparison:
    """The outcome of `compare_t2`. `scores` is scores.csv, and `account` gives the fate of every row."""

    scores: pd.DataFrame
    findings: list[str]
    model: T2Model
    account: pd.DataFrame
    notes: list[Note]
    files: list[Path]


def compare_t2(
    logs: Sequence[Path],
    out: Path,
    bins: BinOptions = BinOptions(),  # noqa: B008
    *,
    inputs: Sequence[str] | None = None,
    splits: Sequence[str] = (),
    models: Sequence[str] = MODELS,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> T2Comparison:
    """Write scores.csv, report.html and model.nc into the folder `out`.

    Args:
        splits: by default "wells" if several have NMR, else "blocks"; and "random", for the book's figures.
        models: the baselines to score beside "gp", which is always scored.
    """
    for name in splits:
        check_choice("split", name, SPLITS)
    for name in models:
        check_choice("model", name, MODELS)
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")
    study, files = (
        load_t2_study(logs, bins),
        [out / name for name in ("scores.csv", "model.nc", "report.html")],
    )
    refuse_overwriting(files, study.files)
    wells = [well for well in study.wells if has_t2(well, bins)] or study.wells[:1]
    logged = [(well, read_t2(well, bins)) for well in wells]
    notes = [*study.notes, *(note for _, log in logged for note in log.notes)]
    samples, account = join_logs(logged, choose_inputs(logged, inputs))
    for well in study.wells:
        if well.name not in well_names(samples):
            notes.append(
                Note("warning", well.name, "No depth has T2 bins and every input, so it is left out.")
            )

    wanted = splits or ("wells" if len(well_names(samples)) > 1 else "blocks", "random")
    folds = {split: split_folds(samples, split, seed) for split in SPLITS if split in wanted}
    names = [name for name in MODELS if name == "gp" or name in models]
    cases = [(name, split, fold) for split in folds for name in names for fold in folds[split]]
    work = [
        Job(f"{name}, {fold.name}", _predict_fold, (name, samples, fold, seed)) for name, _, fold in cases
    ]
    with Runner(jobs, progress=progress) as runner:
        model, *results = runner.run([Job("gp", fit_t2_model, (samples,)), *work])
    for result in (model, *results):
        if isinstance(result, Failure):
            raise (InputError if result.bad_input else RuntimeError)(f"{result.label}: {result.message}")

    rows = []
    held_out: dict[str, np.ndarray] = {}
    for split in folds:
        for name in names:
            own = [
                (case[2], result[0], result[1])
                for case, result in zip(cases, results, strict=True)
                if case[:2] == (name, split)
            ]
            predicted, scores = _pool(samples, own)
            rows.append({"model": name, "split": split} | scores)
            held_out.setdefault(name, predicted)
    table = pd.DataFrame(rows)

    from bayes_petro.report.page.html import write_page
    from bayes_petro.t2.synthesis.report import t2_page

    page = t2_page(samples, held_out, table, model, account, notes)
    write_csv(table, files[0])
    save_t2_model(model, files[1], run_record({"bins": bins, "seed": seed}, study.files))
    write_page(page, files[2])
    return T2Comparison(table, list(page.findings), model, account, notes, files)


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
    samples: T2Samples, parts: list[tuple[Fold, np.ndarray, float]]
) -> tuple[np.ndarray, dict[str, Any]]:
    """One model's folds as (k, n, b) predictions, NaN where no fold holds a depth out, and their scores."""
    predicted = np.full((len(parts[0][1]), *samples.amplitudes.shape), np.nan)
    for fold, values, _ in parts:
        predicted[:, fold.test] = values
    scored = np.any([fold.test for fold, _, _ in parts], axis=0)
    measured, (mean, *band) = samples.amplitudes[scored], predicted[:, scored]
    return predicted, synthesis_scores(measured, mean) | {
        "fit_seconds": float(np.mean([seconds for _, _, seconds in parts])),
        "coverage80": pd.Series(coverage_by_bin(measured, *band)).mean() if band else np.nan,
        "n": int(scored.sum()),
    }
