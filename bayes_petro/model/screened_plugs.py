"""Plugs without their faulty logs. Whatever is held out is judged as `predict` would judge a new well."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bayes_petro.model.optional_logs import unfavoured_logs
from bayes_petro.model.spec import Options
from bayes_petro.screening.findings import Screening, without_readings
from bayes_petro.screening.log_model import LogModel
from bayes_petro.screening.notes import fault_notes
from bayes_petro.screening.screen import screen
from bayes_petro.screening.training import near_plugs, screen_training
from bayes_petro.wells.blocks import rows_by_well
from bayes_petro.wells.default_inputs import enough_logs, holding
from bayes_petro.wells.mnemonics import DEFAULT_INPUTS
from bayes_petro.wells.plugs import Plugs
from bayes_petro.wells.sampling import sample_at
from bayes_petro.wells.study import Study, common_unit, logs_around_plugs
from bayes_petro.wells.well import Well


class ScreenedPlugs(NamedTuple):
    """The same n plugs, with NaN for faulty logs; and (n,) which have `too_few` left, or lie in
    `unlike` rock.
    """

    plugs: Plugs
    too_few: np.ndarray
    unlike: np.ndarray


@dataclass(frozen=True)
class Screened:
    """What screening makes of a study.

    Attributes:
        study: its cored wells have nulls where their logs are faulty, and its notes tell of those near plugs.
        targets: without the optional inputs that the training wells do not favour.
        screenings: of the cored wells, by name.
    """

    log_model: LogModel
    study: Study
    targets: dict[str, ScreenedPlugs]
    screenings: dict[str, Screening]


def screened(
    study: Study, plugs: Mapping[str, Plugs], options: Options, held_out: Collection[str] = ()
) -> Screened:
    """Nothing is learnt from the wells `held_out`. Optional inputs that were not named must earn
    their place.
    """
    find_faults = options.spec.robust
    inputs = next(iter(plugs.values())).inputs
    cored = {name for each in plugs.values() for name in np.unique(each.well).tolist()}
    wells = [well for well in study.wells if well.name in cored]
    # All the usual logs give evidence, so the same one is found faulty whichever are inputs.
    usual = (name for name in DEFAULT_INPUTS if any(name in well.curves for well in wells))
    logs = tuple(dict.fromkeys([*inputs, *usual]))
    units = [
        *next(iter(plugs.values())).units,
        *(common_unit(wells, name, strict=False) for name in logs[len(inputs) :]),
    ]
    training = [well for well in wells if well.name not in held_out]
    overrules = {well.name: well.overrules for well in training}
    log_model, found = screen_training(training, logs, units, overrules, find_faults=find_faults)
    screenings = dict(zip(overrules, found, strict=True)) | {
        well.name: screen(well, log_model, well.overrules, find_faults=find_faults)
        for well in wells
        if well.name in held_out
    }
    cleaned = {well.name: without_readings(well, logs, screenings[well.name].faulty) for well in wells}
    targets = {target: _screened_plugs(each, cleaned, screenings) for target, each in plugs.items()}
    trained = (
        each.plugs.take(~each.too_few & ~np.isin(each.plugs.well, list(held_out)))
        for each in targets.values()
    )
    unfavoured = set() if options.inputs else unfavoured_logs(trained)
    targets = {
        name: each._replace(plugs=each.plugs.without_logs(unfavoured)) for name, each in targets.items()
    }
    notes = [
        note for well in wells for note in fault_notes(well, near_plugs(screenings[well.name].faults, well))
    ]
    whole = replace(
        study, wells=tuple(cleaned.get(well.name, well) for well in study.wells), notes=(*notes, *study.notes)
    )
    return Screened(log_model, whole, targets, screenings)


def _screened_plugs(
    plugs: Plugs, cleaned: Mapping[str, Well], screenings: Mapping[str, Screening]
) -> ScreenedPlugs:
    assert plugs.smoothed is not None and plugs.core_row is not None
    logs, smoothed, unlike = plugs.logs.copy(), plugs.smoothed.copy(), np.zeros(len(plugs), dtype=bool)
    for name, members in rows_by_well(plugs.well).items():
        well, found = cleaned[name], screenings[name]
        assert well.core is not None
        rows = plugs.core_row[members]
        if found.faulty.any():
            logs[members], smoothed[members] = logs_around_plugs(
                holding(well, plugs.inputs), plugs.inputs, plugs.units, rows
            )
        if well.core.row is None:
            unlike[members] = sample_at(well.depth, found.unlike.astype(float), plugs.depth[members]) > 0.5
        else:
            unlike[members] = found.unlike[well.core.row[rows]]
    too_few = ~enough_logs(plugs.inputs, np.isfinite(logs))
    return ScreenedPlugs(replace(plugs, logs=logs, smoothed=smoothed), too_few, unlike & ~too_few)
