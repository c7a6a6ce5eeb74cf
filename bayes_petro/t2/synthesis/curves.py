"""The curves of a synthetic T2 log."""

import numpy as np

from bayes_petro.apply.input_wells import InputWell
from bayes_petro.io.writers.curves import OutputCurve
from bayes_petro.t2.derived_curves import Cutoffs, derived_curves
from bayes_petro.t2.synthesis.features import smoothed_logs
from bayes_petro.t2.synthesis.model import T2Model
from bayes_petro.t2.synthesis.training_range import FLAG_MEANING

_ROWS_AT_A_TIME = 20_000


def synthetic_curves(model: T2Model, logged: InputWell, cutoffs: Cutoffs) -> list[OutputCurve]:
    """The bins, the ends of their 80% bands, the derived curves and FLAG, on the well's depths."""
    smoothed = smoothed_logs(logged.well.depth, logged.logs, model.units, model.features.window)
    rows = logged.usable
    found = np.full((3, len(model.times_ms), len(smoothed)), np.nan, dtype=np.float32)
    for first in range(0, len(rows), _ROWS_AT_A_TIME):
        part = rows[first : first + _ROWS_AT_A_TIME]
        found[:, :, part] = np.transpose(model.predict(model.features.scores(smoothed[part])), (0, 2, 1))

    times = [np.format_float_positional(time, 4, fractional=False, trim="-") for time in model.times_ms]
    kinds = {"": "Synthetic amplitude", "_LO": "Low end of the 80% band", "_HI": "High end of the 80% band"}
    curves = [
        OutputCurve(f"T2_{time.replace('.', 'P')}MS{suffix}", values, model.unit, f"{meaning} at {time} ms")
        for (suffix, meaning), bins in zip(kinds.items(), found, strict=True)
        for time, values in zip(times, bins, strict=True)
    ]
    for name, curve in derived_curves(found[0].T, model.times_ms, model.unit, cutoffs).items():
        curves.append(OutputCurve(name, curve.values, curve.unit, f"{curve.description} (synthetic)"))
    return [*curves, OutputCurve("FLAG", logged.flag, "", FLAG_MEANING)]
