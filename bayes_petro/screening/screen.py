"""Screen one well: strike out its faulty logs, then judge its rock on what is left."""

from collections.abc import Sequence

import numpy as np

from bayes_petro.screening.calibration import strike_miscalibrated
from bayes_petro.screening.casing import strike_casing
from bayes_petro.screening.findings import Screening
from bayes_petro.screening.flat import strike_flat_runs
from bayes_petro.screening.likeness import judge_rock
from bayes_petro.screening.log_model import LogModel
from bayes_petro.screening.off_depth import strike_off_depth
from bayes_petro.screening.rocks import named_rocks
from bayes_petro.screening.track import Track
from bayes_petro.screening.washout import strike_washouts
from bayes_petro.wells.well import Overrule, Well


def screen(
    well: Well, log_model: LogModel, overrule: Sequence[Overrule] = (), *, find_faults: bool = True
) -> Screening:
    """Judge a well by its logs alone. It may lack any of the inputs; the rest are in the model's units."""
    track = Track(well, log_model.inputs, log_model.units, overrule, trusting=not find_faults)
    strike_own_faults(track)
    return conclude(track, log_model, *strike_by_model(track, log_model))


def strike_own_faults(track: Track) -> None:
    """The faults that show without any other well."""
    strike_casing(track)
    strike_flat_runs(track)
    strike_off_depth(track)


def strike_by_model(track: Track, model: LogModel) -> tuple[np.ndarray, np.ndarray]:
    """The faults that show against other wells. Returns (n,) named rocks and (n, d) recalibrated logs."""
    # Named first, so that no log that is struck out later turns them into ordinary rock.
    rock = named_rocks(track.log)
    strike_washouts(track, model, rock)
    return rock, strike_miscalibrated(track, model, rock)


def conclude(track: Track, model: LogModel, rock: np.ndarray, recalibrated: np.ndarray) -> Screening:
    judged = {
        name: track.in_well_order(each) for name, each in judge_rock(track, model, rock, recalibrated).items()
    }
    faults = tuple(sorted(track.faults, key=lambda fault: fault.top))
    return Screening(track.in_well_order(track.logs), track.in_well_order(track.faulty), faults, **judged)
