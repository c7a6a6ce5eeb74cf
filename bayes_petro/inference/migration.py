"""Open a model file of any version. The model of version 1 is gone, so its plugs are fitted again."""

import warnings
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from bayes_petro.model.field_model import REFITTED, FieldModel
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.model_file import FirstVersion, read_model
from bayes_petro.model.spec import ModelSpec, Sampling
from bayes_petro.screening.log_model import LogModel
from bayes_petro.wells.blocks import well_names
from bayes_petro.wells.plugs import Plugs
from bayes_petro.wells.well import Curve, Note, Well

# A prior that differs from these was the user's choice, or the paper's, and is kept.
_FIRST_DEFAULTS = {
    "amplitude": [0.35, 1.1],
    "length": [2.0, 1.4],
    "shape": [1.0, 2.0],
    "noise_sd": [0.55, 2.0],
    "offset_sd": [0.35, 2.0],
    "depth_sd": [0.65, 1.2],
    "depth_length": [8.0, 1.3],
    "slope_sd": [0.4, 1.0],
    "well_slope_sd": [0.08, 1.0],
    "detail_sd": [0.1, 1.0],
}


class RefitWarning(UserWarning):
    """A model file of an earlier version is being fitted again."""


def load_model(path: Path | str) -> FieldModel:
    """Read a file that `fit` wrote, with this or any earlier release."""
    found = read_model(Path(path))
    return _refit(found, Path(path)) if isinstance(found, FirstVersion) else found


def _refit(old: FirstVersion, path: Path) -> FieldModel:
    from bayes_petro.execution.threads import one_thread
    from bayes_petro.inference.fit import fit_gp
    from bayes_petro.model.realisations import coupling_of

    text = (
        f"{path} is a version 1 model file, so today's model is fitted to its plugs, with its kernel and "
        "settings. Results differ from those of the release that wrote it. To keep the refit, run "
        f"`bayes-petro fit {path} --out NEW.nc`; to use zones too, fit to the study's files again."
    )
    warnings.warn(text, RefitWarning, stacklevel=3)
    settings = old.record.get("settings", {})
    sampling = {each.name: settings[each.name] for each in fields(Sampling) if each.name in settings}
    fits: dict[str, tuple[FittedGP, ...]] = {}
    with one_thread():
        for spec, plugs, method in old.fits:
            fitted = fit_gp(_spec(spec), plugs, replace(Sampling(**sampling), method=method))
            fits[plugs.target.name] = (*fits.get(plugs.target.name, ()), fitted)
        coupling = coupling_of([each[0] for each in fits.values()])
    record = old.record | {
        "notes": [asdict(Note("warning", "", text, REFITTED)), *old.record.get("notes", [])]
    }
    return FieldModel(fits, coupling, record, _log_model(old.fits[0][1]), old.tree)


def _log_model(plugs: Plugs) -> LogModel:
    """The file has the logs at the plugs alone."""
    wells = []
    for own in (plugs.take(plugs.well == name) for name in well_names(plugs)):
        curves = {
            name: Curve(values, unit, name)
            for name, unit, values in zip(own.inputs, own.units, own.logs.T, strict=True)
        }
        wells.append(Well(str(own.well[0]), own.depth, own.depth, "m", curves))
    return LogModel.fit(wells, plugs.inputs, plugs.units)


def _spec(stored: dict[str, Any]) -> ModelSpec:
    chosen = {name: prior for name, prior in stored["priors"].items() if prior != _FIRST_DEFAULTS[name]}
    return replace(ModelSpec(**stored), priors=chosen)
