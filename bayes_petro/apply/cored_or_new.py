"""Whether a well to predict is one of the training wells, and so is tied to its core.

A wrong tie narrows the intervals around another well's core. So a name is never enough: the logs must agree
with the training well's at its plugs.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.apply.input_wells import CoreUse
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.transforms import model_logs
from bayes_petro.wells.names import match_well
from bayes_petro.wells.sampling import sample_at

_LEAST_PLUGS = 5
# Logs differ from those at the plugs by these shares of their own scatter. Unrelated logs give about 1.4.
_SAME_LOGS, _OTHER_LOGS = 0.1, 0.5


def choose_core(model: FieldModel, names: Sequence[str], depth: np.ndarray, logs: np.ndarray) -> CoreUse:
    """Whose core serves a well with depths (n,) in m and logs (n, d), which goes by any of `names`."""
    training = dict.fromkeys(name for fitted in model.chosen.values() for name in fitted.design.wells)
    match = next(filter(None, (match_well(name, training) for name in names if name)), None)
    misfits = _misfits(model, depth, logs)
    if match is None:
        twin = min(misfits, key=misfits.__getitem__, default="")
        if twin and misfits[twin] < _SAME_LOGS:
            advice = f'If it is that well, give --well "{twin}" to tie it to its core.'
            return CoreUse(
                doubt=f"Treated as new, but its logs equal those of training well {twin}. {advice}"
            )
        return CoreUse()
    despite = f"Treated as new, although it has the name of training well {match}"
    if match not in misfits:
        return CoreUse(
            doubt=f"{despite}: it has no logs at that well's plugs, so nothing shows that it is that well. "
            "If it is, give logs that reach the core, and check the depths and their unit in both."
        )
    if misfits[match] > _OTHER_LOGS:
        return CoreUse(
            doubt=f"{despite}: its logs at the plugs' depths are not those that the model was fitted to. "
            "If it is that well, check the depths and their unit, or fit again with these logs."
        )
    targets = [target for target, fitted in model.chosen.items() if match in fitted.design.wells]
    return CoreUse(match, " and ".join(targets) if len(targets) < len(model.fits) else None)


def _misfits(model: FieldModel, depth: np.ndarray, logs: np.ndarray) -> dict[str, float]:
    """How far these logs are from those at the plugs, for each training well with enough plugs in them."""
    misfits = {}
    for fitted in reversed(model.chosen.values()):
        design = fitted.design
        known = model_logs(design.plugs, design.spec)
        found = model_logs(
            replace(design.plugs, logs=sample_at(depth, logs, design.plugs.depth)), design.spec
        )
        for group, span in design.rows.spans.items():
            if np.isnan(design.plugs.depth[span]).all():
                if _has_rows(logs, design.plugs.logs[span]):
                    misfits[design.wells[group]] = 0.0
                continue
            gaps = np.abs(found[span] - known[span])
            shared = np.isfinite(gaps).sum(axis=0) >= min(_LEAST_PLUGS, len(gaps))
            if shared.any():
                theirs = known[span][:, shared]
                scatter = np.nanmedian(np.abs(theirs - np.nanmedian(theirs, axis=0)), axis=0)
                scatter = np.maximum(scatter, 0.05 * design.scaling.logs.spread[shared])
                misfits[design.wells[group]] = float(
                    np.median(np.nanmedian(gaps[:, shared], axis=0) / scatter)
                )
    return misfits


def _has_rows(logs: np.ndarray, at_plugs: np.ndarray) -> bool:
    """Plugs without depths can be found only by their very readings."""
    both = np.isfinite(at_plugs).all(axis=0) & np.isfinite(logs).any(axis=0)
    if not both.any():
        return False
    logs, at_plugs = logs[:, both], at_plugs[:, both]
    candidates = logs[np.isin(logs[:, 0], at_plugs[:, 0])]
    shared = set(map(tuple, candidates.tolist())) & set(map(tuple, at_plugs.tolist()))
    return len(shared) >= min(_LEAST_PLUGS, len(at_plugs))
