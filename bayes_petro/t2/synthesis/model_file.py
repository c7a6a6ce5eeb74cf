"""The T2 model as a netCDF file: plain arrays and JSON settings."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5netcdf
import numpy as np

from bayes_petro.gp.covariance import Scales
from bayes_petro.model.container import Container
from bayes_petro.t2.synthesis.features import Features
from bayes_petro.t2.synthesis.model import T2Model, T2Process
from bayes_petro.wells.well import Note

_CONTAINER = Container("bayes-petro t2 model", 1, "T2 model", "t2 compare")
_DIMENSIONS = {
    "times_ms": ("bin",),
    "band": ("bin",),
    "limits": ("end", "log"),
    "knots": ("knot", "log"),
    "features": ("sample", "log"),
    "amplitudes": ("sample", "bin"),
    "lengths": ("log",),
    "trend_sd": ("basis",),
    "amplitude": (),
    "noise": (),
    "window": (),
}


def save_t2_model(model: T2Model, path: Path, record: Mapping[str, Any]) -> None:
    """Write the model. `record` says how it was made, as plain data for JSON."""
    process = model.process
    arrays = (
        vars(model)
        | vars(model.features)
        | vars(process)
        | process.scales._asdict()
        | {"features": process.x}
    )
    settings = {name: getattr(model, name) for name in ("inputs", "units", "unit", "wells")}
    settings["guesses"] = [vars(note) for note in model.guesses]
    with _CONTAINER.writing(path) as memory, h5netcdf.File(memory, "w") as file:
        file.attrs.update(settings=json.dumps(settings), record=json.dumps(dict(record)))
        for name, dimensions in _DIMENSIONS.items():
            values = np.asarray(arrays[name], dtype=float)
            for dimension, size in zip(dimensions, values.shape, strict=True):
                if dimension not in file.dimensions:
                    file.dimensions[dimension] = size
            # A checksum turns a damaged array into an error, in place of a wrong log.
            file.create_variable(name, dimensions, data=values, fletcher32=bool(dimensions))


def load_t2_model(path: Path) -> T2Model:
    """Read a model that `t2 compare` saved, in this release or an earlier one."""
    with _CONTAINER.reading(path) as file:
        arrays = {name: np.asarray(file[name][...], dtype=float) for name in _DIMENSIONS}
        return _assemble(json.loads(file.attrs["settings"]), arrays)


def _assemble(settings: dict[str, Any], arrays: dict[str, np.ndarray]) -> T2Model:
    logs, trend = len(settings["inputs"]), arrays["trend_sd"]
    sized = logs == len(settings["units"]) == len(arrays["lengths"]) == len(trend) - 1
    if not (sized and all(np.isfinite(values).all() for values in arrays.values())):
        raise ValueError("its arrays do not fit together")
    scales = Scales(float(arrays["amplitude"]), arrays["lengths"], 1.0, trend, np.zeros(0), np.zeros(0))
    return T2Model(
        inputs=tuple(settings["inputs"]),
        units=tuple(settings["units"]),
        limits=arrays["limits"],
        times_ms=arrays["times_ms"],
        unit=settings["unit"],
        wells=tuple(settings["wells"]),
        features=Features(float(arrays["window"]), arrays["knots"]),
        process=T2Process(arrays["features"], arrays["amplitudes"], scales, float(arrays["noise"])),
        band=arrays["band"],
        guesses=tuple(Note(**note) for note in settings.get("guesses", ())),
    )
