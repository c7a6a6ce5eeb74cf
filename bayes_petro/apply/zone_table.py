"""The distribution of each zone's averages and totals, from joint draws along the well."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from bayes_petro.apply.batches import in_batches, report_failures
from bayes_petro.apply.guessed_units import training_guesses
from bayes_petro.apply.input_wells import InputWell, InputWells
from bayes_petro.apply.opened_model import core_basis
from bayes_petro.apply.well_geology import placed_wells, samples_of, values_a_row
from bayes_petro.apply.zone_plan import ZonePlan, plan_zones
from bayes_petro.apply.zone_sums import zone_quantities
from bayes_petro.errors import Failure, InputError
from bayes_petro.execution.jobs import Job, Runner
from bayes_petro.io.tops_file import TopsFile
from bayes_petro.io.writers.csv_file import write_csv
from bayes_petro.io.writers.curves import DIGITS, rounded
from bayes_petro.io.writers.outputs import Outputs
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.realisations import realisations as joint_draws
from bayes_petro.model.realisations import seconds_to_draw
from bayes_petro.targets import PERMEABILITY, TARGETS
from bayes_petro.wells.marks import HeldWell
from bayes_petro.wells.plugs import Samples
from bayes_petro.wells.well import Note

_PARTIAL = 0.01  # of a zone: less is only the rounding of tops and of a log's ends


def zone_table(
    model: FieldModel,
    wells: InputWells,
    tops: TopsFile | None,
    zones: Sequence[str],
    cutoffs: dict[str, float],
    *,
    along_hole: bool,
    count: int,
    seed: int,
    runner_for: Callable[[float], Runner],
    out: Path | None,
    force: bool,
) -> pd.DataFrame:
    """A row for each zone of each well, from `count` draws. Notes and failures are added to `wells`."""
    outputs = None if out is None else Outputs("zones", out.parent, [out.name], wells.inputs, force=force)
    tables: list[pd.DataFrame] = []
    held: list[HeldWell] = []
    in_training, guessed = training_guesses(model.notes), []
    for batch in in_batches(placed_wells(model, wells, tops, zones, summing=True), values_a_row(model)):
        plans: list[tuple[InputWell, ZonePlan]] = []
        jobs, seconds = [], 0.0
        for each in batch:
            try:
                plan = plan_zones(each, zones, along_hole=along_hole)
            except InputError as error:
                wells.fail(each.well.name, str(error))
                continue
            plans.append((each, plan))
            samples = samples_of(model, [(each, plan.rows)])
            jobs.append(Job(each.well.name, _summarise, (model, samples, plan.weights, cutoffs, count, seed)))
            seconds += seconds_to_draw(list(model.chosen.values()), len(samples), count // 2)
        if out and outputs and wells.all_read and plans:
            outputs.check({out.name: [*held, *(each.held for each, _ in plans)]})
        with runner_for(seconds) as runner:
            results = runner.run(jobs, "Drawing wells")
        for (each, plan), result in zip(plans, results, strict=True):
            if isinstance(result, Failure):
                wells.failures.append(result)
            else:
                tables.append(pd.DataFrame(plan.facts).assign(treated_as=str(each.core_use)).join(result))
                guessed += [" ".join(map(str, [*in_training, *each.guesses]))] * len(result)
                held.append(each.held)
                wells.notes += _coverage_notes(each, tables[-1], along_hole)
    report_failures(wells.failures, len(tables))

    stated = {f"{target}_cutoff": float(cutoff) for target, cutoff in cutoffs.items()}
    basis = {f"{target}_basis": text for target, text in core_basis(model).items()}
    table = pd.concat(tables, ignore_index=True).assign(**stated, **basis, converged=model.converged)
    if any(guessed):
        table["guessed_units"] = guessed
    if out and outputs:
        figures = table.select_dtypes(float).drop(columns=["top", "base"])
        short = table.assign(**{name: rounded(values.to_numpy(), DIGITS) for name, values in figures.items()})
        with outputs.writing({out.name: held}) as scratch:
            write_csv(short, scratch / out.name)
    return table


def net_cutoffs(model: FieldModel, keywords: Mapping[str, float | None]) -> dict[str, float]:
    """By target, from keywords such as `porosity_cutoff` or else the target's default."""
    known = {f"{name}_cutoff" for name, target in TARGETS.items() if target.cutoff is not None}
    if unknown := sorted(keywords.keys() - known):
        raise TypeError(f"zones() got an unexpected keyword argument {unknown[0]!r}")
    cutoffs = {}
    for name, target in TARGETS.items():
        given, option = keywords.get(f"{name}_cutoff"), f"--{name.replace('_', '-')}-cutoff"
        if given and name not in model.fits:
            raise InputError(f"The model does not predict {name}. Leave out {option}, or fit both.")
        if given is not None and not 0 <= given < target.bounds[1]:
            wanted = "a fraction, such as 0.08 for 8%" if target.unit == "v/v" else f"0 {target.unit} or more"
            raise InputError(f"{option} is {given:g}. Give {wanted}.")
        if name in model.fits and target.cutoff is not None:
            cutoffs[name] = target.cutoff if given is None else given
    return cutoffs


def fitness_notes(model: FieldModel) -> list[Note]:
    """Where the model that the user chose is unfit for sums over a zone."""
    designs, texts = [fitted.design for fitted in model.chosen.values()], []
    if not all(design.spec.well_terms and np.isfinite(design.plugs.depth).any() for design in designs):
        texts.append(
            "The model takes neighbouring depths as independent, so zone intervals are too narrow. Fit to "
            "plugs with depths, without --paper or --no-well-terms."
        )
    if any(design.plugs.target == PERMEABILITY and not design.scale.log for design in designs):
        texts.append(
            "The model has permeability in mD, so draws in tight rock fall to zero or far overshoot. Do not "
            "rely on net figures, kh or mean permeabilities. Fit with --log-permeability."
        )
    return [Note("warning", "", text) for text in texts]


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


def _coverage_notes(each: InputWell, table: pd.DataFrame, along_hole: bool) -> list[Note]:
    predicted = table["predicted_thickness"] > 0
    findings = {
        "Totals such as kh cover only the part that has every input, in": predicted
        & (table["missing_share"] + table["unlogged_share"] > _PARTIAL),
        "The TVD curve does not cover these zones, so their thickness is along hole:": predicted
        & (table["thickness_basis"] != "TVD")
        & ("TVD" in each.well.curves and not along_hole),
    }
    return [
        Note("warning", each.well.name, f"{text} {', '.join(table['zone'][rows])}")
        for text, rows in findings.items()
        if rows.any()
    ]
