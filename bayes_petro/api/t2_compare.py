"""Score ways to synthesise T2 distributions from ordinary logs, and save the GP."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from bayes_petro.apply.guessed_units import guesses
from bayes_petro.errors import InputError
from bayes_petro.execution.jobs import Progress, Runner
from bayes_petro.execution.provenance import run_record
from bayes_petro.io.load import Data, study_of
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.io.writers.outputs import Outputs
from bayes_petro.model.spec import check_choice, names
from bayes_petro.report.page.html import write_page
from bayes_petro.t2.bins import BinOptions, read_t2
from bayes_petro.t2.nmr_wells import join_nmr_files, nmr_wells
from bayes_petro.t2.synthesis.comparison import MODELS, SPLITS, score_models
from bayes_petro.t2.synthesis.model import T2Model
from bayes_petro.t2.synthesis.model_file import save_t2_model
from bayes_petro.t2.synthesis.report import findings, t2_page
from bayes_petro.t2.synthesis.samples import choose_inputs, join_logs
from bayes_petro.wells.well import Note

_FILES = ("scores.csv", "model.nc", "report.html")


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
    logs: Data,
    out: str | os.PathLike | None = None,
    bins: BinOptions = BinOptions(),  # noqa: B008
    *,
    inputs: str | Sequence[str] | None = None,
    splits: str | Sequence[str] | None = None,
    models: str | Sequence[str] | None = None,
    seed: int = 0,
    force: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> T2Comparison:
    """Score each model on held-out depths. The folder `out` gets scores.csv, model.nc and report.html.

    Args:
        splits: by default "wells" if several have NMR, else "blocks"; and "random", for the book's figures.
        models: the baselines to score beside "gp", which is always scored; by default all.
    """
    splits, models = names(splits, lower=True), MODELS if models is None else names(models, lower=True)
    for name in splits:
        check_choice("split", name, SPLITS)
    for name in models:
        check_choice("model", name, MODELS)
    if not 0 <= seed < 2**32:  # all that scikit-learn takes
        raise InputError(f"--seed is {seed}. Give from 0 to {2**32 - 1}.")
    study = join_nmr_files(study_of(logs), bins)
    outputs = None if out is None else Outputs("t2 compare", out, _FILES, study.files, force=force)
    logged = [(well, read_t2(well, bins)) for well in nmr_wells(study, bins)]
    notes = [*study.notes, *(note for _, log in logged for note in log.notes)]
    samples, account = join_logs(logged, choose_inputs(logged, names(inputs)), notes)
    unused = "No depth has T2 bins and every input, so it is left out."
    notes += [Note("warning", well.name, unused) for well in study.wells if well.name not in samples.well]

    with Runner(jobs, progress=progress) as runner:
        model, scores, held_out = score_models(samples, models, splits, seed, runner)
    model = replace(model, guesses=tuple(guesses(notes)))
    if outputs:
        with outputs.writing() as scratch:
            table, model_file, page = (scratch / name for name in _FILES)
            write_csv(scores, table)
            save_t2_model(model, model_file, run_record({"bins": bins, "seed": seed}, study.files))
            write_page(t2_page(samples, held_out, scores, model, account, notes), page)
    files = [outputs.folder / name for name in _FILES] if outputs else []
    return T2Comparison(scores, findings(scores), model, account, notes, files)
