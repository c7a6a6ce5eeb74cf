"""The distribution of each zone's averages and totals, from joint draws along the well."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.apply.batches import check_at_least, in_batches, report_failures, runner_for
from bayes_petro.apply.input_wells import InputWell
from bayes_petro.apply.opened_model import Model, core_basis, model_notes, open_model, samples_of, wells_for
from bayes_petro.apply.zone_plan import ZonePlan, plan_zones
from bayes_petro.apply.zone_sums import zone_quantities
from bayes_petro.errors import InputError
from bayes_petro.execution.jobs import Failure, Job, Progress
from bayes_petro.io.load import Data
from bayes_petro.io.meaning.tops import ANY_WELL, read_tops, tops_of
from bayes_petro.io.writers.atomic import refuse_overwriting
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.io.writers.curves import DIGITS, rounded
from bayes_petro.io.writers.out_paths import check_folder
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.realisations import realisations as joint_draws
from bayes_petro.model.realisations import seconds_to_draw
from bayes_petro.wells.plugs import Samples
from bayes_petro.wells.well import Note, Top
from bayes_petro.wells.zone_defaults import DEFAULT_CUTOFFS, ZONE_REALISATIONS

FEWEST_REALISATIONS, MOST_REALISATIONS = 20, 100_000
_PARTIAL = 0.01  # of a zone: less is only the rounding of tops and of a log's ends


@dataclass(frozen=True)
class ZoneSummary:
    """What `zones` found.

    Attributes:
        table: a row for each zone of each well, with NAME_q10, _q50, _q90 and _mean for each quantity.
        basis: how each target's training core was measured.
        notes: what the user should check.
        failures: the wells or files that were skipped, and why.
    """

    table: pd.DataFrame
    basis: dict[str, str]
    notes: tuple[Note, ...]
    failures: tuple[Failure, ...]


def zones(
    model: Model,
    logs: Data,
    tops: str | os.PathLike | None = None,
    out: str | os.PathLike | None = None,
    *,
    porosity_cutoff: float | None = None,
    permeability_cutoff: float | None = None,
    tops_unit: str | None = None,
    tvd: str | None = None,
    along_hole: bool = False,
    well: str | None = None,
    new: bool = False,
    realisations: int = ZONE_REALISATIONS,
    seed: int = 0,
    jobs: int | None = None,
    dask: str | None = None,
    progress: Progress | None = None,
) -> ZoneSummary:
    """Summarise each zone of `logs`: files, folders, a study file or a DataFrame.

    Args:
        model: a fitted model, or its file.
        tops: a table of WELL, ZONE and TOP, in `tops_unit` if it states none. By default, the study file's.
        out: a .csv file for the table.
        porosity_cutoff, permeability_cutoff: the least that is net, in v/v and mD; by default 0.1 and 1.
        tvd: the curve of true vertical depth; by default any named TVD. `along_hole` uses none.
        well, new: as for `predict`.
        realisations: the number of joint draws, from `seed`.

    Every figure covers only the part of its zone that has all the inputs. A well that cannot be read or has
    no tops is skipped, with a SkippedWellWarning. If no well is left, that is an InputError.
    """
    check_at_least("--seed", seed, 0)
    if not FEWEST_REALISATIONS <= realisations <= MOST_REALISATIONS:
        raise InputError(
            f"--realisations is {realisations}. Give {FEWEST_REALISATIONS} to {MOST_REALISATIONS:,}."
        )
    if tvd and along_hole:
        raise InputError("--tvd and --along-hole contradict each other. Give one of them.")
    model, others = open_model(model)
    cutoffs = _cutoffs(model, {"porosity": porosity_cutoff, "permeability": permeability_cutoff})
    picks = _Picks(None if tops is None else Path(tops), tops_unit)
    subjects = wells_for(model, logs, well=well, new=new, others=others + picks.files, tvd=tvd)
    if out is not None:
        refuse_overwriting([Path(out)], subjects.inputs)
        check_folder(Path(out).parent)
        if Path(out).suffix.lower() != ".csv" or Path(out).is_dir():
            raise InputError(
                f"Cannot write the zone table to {out}. Give --out a file name that ends in .csv."
            )

    tables: list[pd.DataFrame] = []
    for batch in in_batches(subjects, 8):
        picks.check_wells(max(len(subjects.sources), len(batch) + len(tables)))
        plans: list[tuple[InputWell, ZonePlan]] = []
        for subject in batch:
            try:
                plans.append((subject, plan_zones(subject, picks.of(subject), along_hole=along_hole)))
            except InputError as error:
                subjects.fail(subject.well.name, str(error))
        work = [
            Job(
                s.well.name,
                _summarise,
                (model, samples_of(model, [(s, p.rows)]), p.weights, cutoffs, realisations, seed),
            )
            for s, p in plans
        ]
        fits = list(model.chosen.values())
        seconds = sum(seconds_to_draw(fits, len(plan.rows), realisations // 2) for _, plan in plans)
        with runner_for(seconds, jobs, dask, progress) as runner:
            results = runner.run(work, "Drawing wells")
        for (subject, plan), result in zip(plans, results, strict=True):
            if isinstance(result, Failure):
                subjects.failures.append(result)
            else:
                tables.append(pd.DataFrame(plan.facts).assign(treated_as=str(subject.core_use)).join(result))
                subjects.notes += _coverage_notes(subject, tables[-1], along_hole)
    report_failures(subjects.failures, len(tables))

    stated = {f"{target}_cutoff": float(cutoff) for target, cutoff in cutoffs.items()}
    basis = {f"{target}_basis": text for target, text in core_basis(model).items()}
    table = pd.concat(tables, ignore_index=True).assign(**stated, **basis, converged=model.converged)
    if out is not None:
        figures = table.select_dtypes(float).drop(columns=["top", "base"])
        write_csv(table.assign(**{n: rounded(v.to_numpy(), DIGITS) for n, v in figures.items()}), Path(out))
    notes = (*model_notes(model), *_fitness_notes(model), *subjects.notes)
    return ZoneSummary(table, core_basis(model), notes, tuple(subjects.failures))


def _fitness_notes(model: FieldModel) -> list[Note]:
    """Where the model that the user chose is unfit for sums over a zone."""
    designs, texts = [fitted.design for fitted in model.chosen.values()], []
    if not all(design.spec.well_terms and np.isfinite(design.plugs.depth).any() for design in designs):
        texts.append(
            "The model takes neighbouring depths as independent, so zone intervals are too narrow. Fit to "
            "plugs with depths, without --paper or --no-well-terms."
        )
    if any(design.plugs.target.logarithmic and not design.scale.log for design in designs):
        texts.append(
            "The model has permeability in mD, so draws in tight rock fall to zero or far overshoot. Do not "
            "rely on net figures, kh or mean permeabilities. Fit with --log-permeability."
        )
    return [Note("warning", "", text) for text in texts]


class _Picks:
    """The tops of --tops, or else those that a study file gave each well."""

    def __init__(self, path: Path | None, unit: str | None) -> None:
        self.path, self.files = path, [path] if path else []
        if path is None and unit is not None:
            raise InputError('--tops-unit is for --tops. In a study file, write units = { tops = "m" }.')
        try:
            self.by_well = read_tops(path, unit=unit) if path else {}
        except InputError as error:  # the reader's remedy is for the tops of a study file
            raise InputError(
                str(error).replace('in a study file: units = { tops = "m" }', "with --tops-unit")
            ) from None

    def check_wells(self, count: int) -> None:
        if ANY_WELL in self.by_well and count > 1:
            raise InputError(
                f"{self.path} has no well column, so it can serve one well only. Add a WELL column."
            )

    def of(self, subject: InputWell) -> tuple[Top, ...]:
        name = subject.well.name
        if self.path is None:
            if not subject.well.tops:
                raise InputError(f"Well {name} has no tops. Give --tops FILE, or name them in a study file.")
            return subject.well.tops
        if found := tops_of(self.by_well, *subject.names, subject.core_use.well, subject.stem):
            return found
        listed = ", ".join(list(self.by_well)[:20]) + ", ..." * (len(self.by_well) > 20)
        raise InputError(
            f"{self.path} has no tops for well {name} ({subject.well.origin}), only for {listed}. "
            "If it is one of those, give its name with --well."
        )


def _cutoffs(model: FieldModel, given: dict[str, float | None]) -> dict[str, float]:
    for target, cutoff in given.items():
        if cutoff and target not in model.fits:
            raise InputError(
                f"The model does not predict {target}. Leave out --{target}-cutoff, or fit both."
            )
        if cutoff is not None and not 0 <= cutoff < (1 if target == "porosity" else np.inf):
            wanted = "a fraction, such as 0.08 for 8%" if target == "porosity" else "0 mD or more"
            raise InputError(f"--{target}-cutoff is {cutoff:g}. Give {wanted}.")
    return {t: DEFAULT_CUTOFFS[t] if (cutoff := given[t]) is None else cutoff for t in model.fits}


def _summarise(
    model: FieldModel,
    samples: Samples,
    weights: list[tuple[slice, np.ndarray]],
    cutoffs: dict[str, float],
    count: int,
    seed: int,
) -> pd.DataFrame:
    """A row for each zone, with the quantiles and the mean of each quantity; empty where nothing is known."""
    fits = list(model.chosen.values())
    batches = joint_draws(fits, samples, count, seed=seed, coupling=model.coupling, mirrored=True)
    found = [
        zone_quantities(
            weights,
            {gp.target.name: gp.design.scale.physical(v) for gp, v in zip(fits, batch, strict=True)},
            cutoffs,
        )
        for batch in (batches if len(samples) else [[np.empty((0, 1))] * len(fits)])
    ]
    unknown = [not len(thickness) for _, thickness in weights]
    columns: dict[str, np.ndarray] = {}
    for name in found[0]:
        values = np.hstack([batch[name] for batch in found])
        values[unknown] = np.nan
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # zones with no value
            figures = [*np.nanquantile(values, (0.1, 0.5, 0.9), axis=1), np.nanmean(values, axis=1)]
        columns |= {f"{name}_{end}": v for end, v in zip(("q10", "q50", "q90", "mean"), figures, strict=True)}
    return pd.DataFrame(columns)


def _coverage_notes(subject: InputWell, table: pd.DataFrame, along_hole: bool) -> list[Note]:
    predicted = table["predicted_thickness"] > 0
    findings = {
        "Totals such as kh cover only the part that has every input, in": predicted
        & (table["missing_share"] + table["unlogged_share"] > _PARTIAL),
        "The TVD curve does not cover these zones, so their thickness is along hole:": predicted
        & (table["thickness_basis"] != "TVD")
        & ("TVD" in subject.well.curves and not along_hole),
    }
    return [
        Note("warning", subject.well.name, f"{text} {', '.join(table['zone'][rows])}")
        for text, rows in findings.items()
        if rows.any()
    ]
