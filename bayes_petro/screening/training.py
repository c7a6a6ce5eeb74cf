"""Screen the training wells against each other, and learn from what is sound."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.screening.findings import Fault, Screening, without_readings
from bayes_petro.screening.log_model import LogModel
from bayes_petro.screening.scales import TOLERANCE, by_role
from bayes_petro.screening.screen import conclude, strike_by_model, strike_own_faults
from bayes_petro.screening.track import Track
from bayes_petro.wells.context import CONTEXT_WIDTHS
from bayes_petro.wells.well import Overrule, Well

_MOST_FOLDS = 5
_FEWEST_TO_VOTE = 3  # of two wells that disagree, either may be wrong
_SURROUNDINGS = 2 * max(CONTEXT_WIDTHS)  # m


def screen_training(
    wells: Sequence[Well],
    inputs: Sequence[str],
    units: Sequence[str],
    overrule: Mapping[str, Sequence[Overrule]] | None = None,
    *,
    find_faults: bool = True,
) -> tuple[LogModel, list[Screening]]:
    """A model without the faulty readings, and each well's screening. `overrule` is by well name.

    Only faults near a well's plugs are listed. Its rock is judged by the final model.
    """
    tracks = [
        Track(well, inputs, units, (overrule or {}).get(well.name, ()), trusting=not find_faults)
        for well in wells
    ]
    for track in tracks:
        strike_own_faults(track)
    cleaned = [_cleaned(track) for track in tracks]
    if len(wells) >= _FEWEST_TO_VOTE:
        folds = min(len(wells), _MOST_FOLDS)
        judges = [
            LogModel.fit([well for index, well in enumerate(cleaned) if index % folds != fold], inputs, units)
            for fold in range(folds)
        ]
    else:
        judges = [_physics_alone(LogModel.fit(cleaned, inputs, units))]
    judges = [_without_sp_level(judge) for judge in judges]
    found = [strike_by_model(track, judges[index % len(judges)]) for index, track in enumerate(tracks)]
    model = LogModel.fit([_cleaned(track) for track in tracks], inputs, units)
    screenings = []
    for track, (rock, recalibrated) in zip(tracks, found, strict=True):
        track.faults = near_plugs(track.faults, track.well)
        screenings.append(conclude(track, model, rock, recalibrated))
    return model, screenings


def _cleaned(track: Track) -> Well:
    return without_readings(track.well, track.inputs, track.in_well_order(track.faulty))


def _physics_alone(model: LogModel) -> LogModel:
    """A judge that knows only rocks at large, in which gamma rays may stand at any level."""
    spread = by_role(TOLERANCE, model.roles, model.spread) * 1.5
    limits = np.where(np.isin(model.roles, ("GR", "")), np.nan, model.limits)
    return replace(model, cored=model.common, logged=model.common, spread=spread, limits=limits)


def _without_sp_level(model: LogModel) -> LogModel:
    """SP has no fixed zero, so no training well's baseline is the right one."""
    return replace(model, spread=by_role({"SP": 1000.0}, model.roles, model.spread))


def near_plugs(faults: Sequence[Fault], well: Well) -> list[Fault]:
    return [fault for fault in faults if _bears_on_plugs(fault, well)]


def _bears_on_plugs(fault: Fault, well: Well) -> bool:
    if well.core is None or np.isnan(fault.top):
        return True
    depth = well.core.depth
    return bool(((depth >= fault.top - _SURROUNDINGS) & (depth <= fault.base + _SURROUNDINGS)).any())
