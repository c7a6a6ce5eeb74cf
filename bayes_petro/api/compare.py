"""Score the GP's kernels and the baselines on wells that they have not seen."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from bayes_petro.errors import Failure, InputError
from bayes_petro.evaluation.compare_jobs import FoldResult
from bayes_petro.evaluation.compare_plan import Plan, TooFewToTest
from bayes_petro.evaluation.comparison import TABLES, Comparison
from bayes_petro.evaluation.fold_screening import FoldScreening
from bayes_petro.evaluation.folds import GROUPS, Groups, well_groups
from bayes_petro.execution.checkpoints import Checkpoints
from bayes_petro.execution.jobs import Progress, Runner
from bayes_petro.execution.provenance import fingerprint, run_record
from bayes_petro.execution.threads import one_thread
from bayes_petro.io.load import Data
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.io.writers.outputs import Outputs
from bayes_petro.model.spec import Options
from bayes_petro.model.training_data import training_data
from bayes_petro.targets import POROSITY
from bayes_petro.wells.plugs import Plugs
from bayes_petro.wells.study import Study

_FILES = (*(f"{name}.csv" for name in TABLES), "run.json", "report.html")


def compare(
    data: Data,
    *,
    test: str | Sequence[str] = (),
    groups: int | str | None = None,
    baselines: bool = True,
    out: str | os.PathLike | None = None,
    force: bool = False,
    jobs: int | None = None,
    dask: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Hold out the `test` wells together, or else each well once, and score every model on them.

    More wells than `groups` (ten by default) are held out in that many groups; with "each", one at a time.
    With `out`, the tables and the report are written there, and an interrupted run goes on from its finished
    fits. `options` are declared in model/spec.py.
    """
    settings = Options.of(**options)
    if test and groups is not None:
        raise InputError(
            "--test names the wells to hold out, so --groups has nothing to do. Give one of them."
        )
    study, plugs = training_data(data, settings)
    wells = tuple(dict.fromkeys(map(study.resolve_well, [test] if isinstance(test, str) else test)))
    count = GROUPS if groups is None else groups
    held_out = {} if wells else well_groups(plugs.values(), count)
    outputs = None if out is None else Outputs("compare", out, _FILES, study.files, force=force)
    runner = Runner(jobs, dask, progress)
    with one_thread():
        plans, warnings, study = _plans(study, plugs, settings, wells, held_out, baselines)
    chosen = settings.settings(list(plugs), plans[0].plugs.inputs)
    chosen |= {"test": wells, "groups": None if wells else count, "baselines": baselines}
    record = run_record(chosen, study.files)
    if any(len(members) > 1 for members in held_out.values()):
        record["groups"] = {name: list(members) for name, members in held_out.items()}

    checkpoints = None
    if outputs:
        arrays = [
            v
            for plan in plans
            for seen in plan.seen.values()
            for v in [*vars(seen).values(), *seen.labels.values(), plan.porosity]
            if isinstance(v, np.ndarray)
        ]
        same_run = fingerprint(record["settings"] | {"groups": record.get("groups")}, arrays)
        checkpoints = Checkpoints(outputs.folder / ".unfinished", same_run, FoldResult)

    every = [job for plan in plans for job in plan.jobs()]
    with runner:
        outcomes = runner.run(every, "Fitting", checkpoints, when_idle=_import_report if outputs else None)
    results = dict(zip((job.label for job in every), outcomes, strict=True))
    failures = [f"{each.label}: {each.message}" for each in results.values() if isinstance(each, Failure)]
    with one_thread():
        targets = {
            plan.plugs.target.name: found for plan in plans if (found := plan.assemble(results)) is not None
        }
    if not targets:
        raise RuntimeError(f"No GP could be fitted. {failures[0]}")

    comparison = Comparison(
        study, targets, record, warnings, failures, checkpoints.reused if checkpoints else 0
    )
    if outputs and checkpoints:
        with outputs.writing() as scratch:
            _write(comparison, scratch)
        if not failures:
            checkpoints.clear()
    return comparison


def _plans(
    study: Study,
    plugs: dict[str, Plugs],
    options: Options,
    test: tuple[str, ...],
    groups: Groups,
    baselines: bool,
) -> tuple[list[Plan], list[str], Study]:
    """A plan for each target that can be scored, a warning for whatever cannot, and the screened study."""
    inputs = next(iter(plugs.values())).inputs
    porosity = plugs.get(POROSITY.name)
    if porosity is None and POROSITY.name in study.targets():
        with suppress(InputError):  # only the poroperm baseline wants it
            porosity = study.plugs(POROSITY.name, inputs)
    if any(well.name == "all" for well in study.cored()):
        raise InputError(
            'A well is named "all", which scores.csv keeps for its pooled rows. Rename the well.'
        )
    if all(np.isin(each.well, test).all() for each in plugs.values()) and test:
        raise InputError("--test names every cored well. Leave at least one to train on.")
    screening = FoldScreening(study, plugs, options, test, groups)
    plans, warnings, refusals = [], [], []
    for target, each in plugs.items():
        lacking = [well for well in test if well not in each.well]
        if lacking:
            warnings.append(
                f"No plug in {', '.join(lacking)} has {target} and enough of {', '.join(inputs)}."
            )
        if not test or len(lacking) < len(test):
            try:
                plans.append(Plan(options, target, screening, porosity, test, groups, baselines))
                warnings += plans[-1].warnings
            except TooFewToTest as error:
                refusals.append(error)
                warnings.append(f"{each.target.title} is not scored. {error}")
    if refusals and (options.targets or not plans):
        raise refusals[0]
    if not plans:
        raise InputError(f"{warnings[0]} Name a cored well with --test, or other logs with --inputs.")
    return plans, warnings, screening.reference.study


def _import_report() -> None:
    """Its plotting libraries take seconds to import, which can pass while the last jobs run."""
    import bayes_petro.report.comparison.page  # noqa: F401


def _write(comparison: Comparison, out: Path) -> None:
    from bayes_petro.report.comparison.page import comparison_page
    from bayes_petro.report.page.html import write_page

    for name in TABLES:
        write_csv(comparison.table(name), out / f"{name}.csv")
    (out / "run.json").write_text(json.dumps(comparison.record, indent=2) + "\n")
    write_page(comparison_page(comparison), out / "report.html")
