"""The plugs that the options of `compare` and `fit` select."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from bayes_petro.io.further_targets import with_targets
from bayes_petro.io.load import Data, study_of
from bayes_petro.model.limits import MIN_PLUGS
from bayes_petro.model.spec import Options
from bayes_petro.model.training_geology import check_categories, with_geology
from bayes_petro.targets import KNOWN_TARGETS, TARGETS
from bayes_petro.wells.mnemonics import ALIASES
from bayes_petro.wells.plugs import Plugs
from bayes_petro.wells.sampling import GAP_STEPS, depth_step
from bayes_petro.wells.study import Study
from bayes_petro.wells.well import DEFAULT_INPUTS_NOTE, Note, Well

_REGULAR = 0.9  # the share of a log's steps that are its usual one
_WIDEST_LOG_STEP = 0.2  # m; plugs are seldom cut closer


def training_data(data: Data, options: Options) -> tuple[Study, dict[str, Plugs]]:
    """The study, and the plugs of each target with the same inputs. By default, of those with enough.

    The plugs have yet to be `screened`.
    """
    study = with_targets(study_of(data, detection_limit=options.detection_limit), options.targets)
    study, logs = with_geology(study, options)
    inputs = study.resolve_inputs(logs) if logs else (*study.default_inputs(), *study.optional_inputs())
    wanted = options.targets or study.targets() or TARGETS
    targets = [target for target in dict.fromkeys([*KNOWN_TARGETS, *sorted(wanted)]) if target in wanted]
    plugs = {target: study.plugs(target, inputs) for target in targets}
    for each in plugs.values():
        check_categories(each)
    enough = {target: each for target, each in plugs.items() if len(each) >= MIN_PLUGS}
    kept = plugs if options.targets or not enough else enough
    notes = [_too_few(each) for target, each in plugs.items() if target not in kept]
    notes += _lost_wells(study, kept)
    notes += [note for note in study.notes if not (options.inputs and note.kind == DEFAULT_INPUTS_NOTE)]
    return replace(study, notes=tuple(notes)), kept


def _too_few(plugs: Plugs) -> Note:
    text = (
        f"{plugs.target.title} is left out: a fit needs {MIN_PLUGS} plugs that have it and enough logs, "
        f"and the data have {len(plugs)}."
    )
    return Note("warning", "", text)


def _may_hold_core(well: Well) -> bool:
    """Whether a column that was not recognised could be core: its readings are scattered, unlike a log's."""
    for name, curve in well.curves.items():
        if name not in ALIASES and curve.values.ndim == 1 and np.isfinite(curve.values).any():
            steps = np.diff(np.sort(well.depth[np.isfinite(curve.values)]))
            if not (len(steps) and np.isclose(steps, np.median(steps), rtol=0.05).mean() > _REGULAR):
                return True
            if np.median(steps) > min(GAP_STEPS * depth_step(well.depth), _WIDEST_LOG_STEP):
                return True
    return False


def _lost_wells(study: Study, plugs: dict[str, Plugs]) -> Iterator[Note]:
    """Each well that gives a fit no plug, with the reasons."""
    for well in study.wells:
        if well.core is None:
            level: Literal["info", "warning"] = "warning" if _may_hold_core(well) else "info"
            yield Note(level, well.name, "There is no core here to train on.")
    for target, each in plugs.items():
        used = set(each.well.tolist())
        if lost := tuple(well for well in study.wells if well.core is not None and well.name not in used):
            for name, rows in Study(lost).account(target, each.inputs).groupby("well", sort=False):
                reasons = "; ".join(f"{row.reason}, in {row.rows:,}" for row in rows.itertuples())
                text = f"It is left out for {target}, as none of its rows can be used ({reasons})."
                yield Note("warning", str(name), text)
