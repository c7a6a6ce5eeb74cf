"""The model file: ArviZ's groups and the estimate of each fit, with the settings as JSON."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from bayes_petro.io.writers.outputs import Outputs
from bayes_petro.model.arviz_tree import DRAWS, arviz_groups
from bayes_petro.model.container import Container
from bayes_petro.model.design import Design
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.fitted import Estimate, FittedGP
from bayes_petro.model.spec import ModelSpec
from bayes_petro.targets import TARGETS
from bayes_petro.wells.plugs import Plugs

_CONTAINER = Container("bayes-petro model", 1, "model of core properties", "fit")
_ESTIMATE_DIMS = {
    "mode": ("parameter",),
    "theta": (*DRAWS, "parameter"),
    "shape": ("shape_parameter",),
    "inducing": ("point", "log"),
    "plug_mean": (*DRAWS, "plug"),
    "plug_variance": (*DRAWS, "plug"),
} | dict.fromkeys(("site_y", "site_extra", "group_label", "group_mean", "group_variance"), ("plug",))
_ESTIMATE_SCALARS = ("widening", "seconds", "problem")


def model_output(path: Path, inputs: Iterable[Path], force: bool) -> Outputs:
    """Refuse a `path` that a model may not be saved to."""
    return Outputs("fit", path.parent, [path.name], inputs, force=force, is_own=_CONTAINER.holds)


def save_model(model: FieldModel, path: Path | str, *, force: bool = False) -> None:
    """Write the model file. It replaces an earlier model; any other file only with `force`."""
    path = Path(path)
    with model_output(path, map(Path, model.record.get("inputs", ())), force).writing() as scratch:
        _write(model, scratch / path.name)


def _write(model: FieldModel, path: Path) -> None:
    """One fit's ArviZ groups stand at the root; those of several under /TARGET/KERNEL."""
    fits = [fitted for each in model.fits.values() for fitted in each]
    groups: dict[str, xr.Dataset] = {}
    entries = []
    for fitted in fits:
        found, plugs = fitted.estimate, fitted.design.plugs
        prefix = f"{plugs.target}/{fitted.design.spec.kernel}/" if len(fits) > 1 else ""
        estimate = xr.Dataset({name: (dims, getattr(found, name)) for name, dims in _ESTIMATE_DIMS.items()})
        groups |= {
            prefix + name: group for name, group in (arviz_groups(fitted) | {"estimate": estimate}).items()
        }
        entries.append(
            {
                "prefix": prefix,
                "target": plugs.target.name,
                "spec": asdict(fitted.design.spec),
                "stats": list(found.stats),
                "scalars": {name: getattr(found, name) for name in _ESTIMATE_SCALARS},
            }
        )
    contents = {"fits": entries, "inputs": model.inputs, "units": model.units, "coupling": model.coupling}
    settings = json.dumps(contents | {"record": model.record})
    groups["/"] = xr.Dataset(attrs={"settings": settings, "checksum": _checksum(settings, fits)})
    with _CONTAINER.writing(path) as memory:
        xr.DataTree.from_dict(groups).to_netcdf(memory, engine="h5netcdf")


def load_model(path: Path | str) -> FieldModel:
    """Read a file that `fit` wrote, with this or any earlier release."""
    with _CONTAINER.reading(Path(path), partial(xr.open_datatree, engine="h5netcdf")) as tree:
        settings = json.loads(tree.attrs["settings"])
        every = [_read_fit(tree, entry, settings) for entry in settings["fits"]]
        if _checksum(tree.attrs["settings"], every) != tree.attrs["checksum"]:
            raise ValueError("it does not match its checksum")
    fits: dict[str, tuple[FittedGP, ...]] = {}
    for fitted in every:
        name = fitted.target.name
        fits[name] = (*fits.get(name, ()), fitted)
    return FieldModel(fits, settings["coupling"], settings["record"])


def _read_fit(tree: xr.DataTree, entry: dict[str, Any], settings: dict[str, Any]) -> FittedGP:
    def read(group: str, *names: str) -> dict[str, Any]:
        return {name: tree[f"{entry['prefix']}{group}/{name}"].to_numpy() for name in names}

    columns = read("constant_data", "well", "depth", "logs", "value", "censored")
    columns["well"] = columns["well"].astype(str)
    plugs = Plugs(
        **columns,
        inputs=tuple(settings["inputs"]),
        units=tuple(settings["units"]),
        target=TARGETS[entry["target"]],
    )
    stats = read("sample_stats", *entry["stats"])
    estimate = Estimate(**read("estimate", *_ESTIMATE_DIMS), **entry["scalars"], stats=stats)
    return FittedGP(Design(ModelSpec(**entry["spec"]), plugs), estimate)


def _checksum(settings: str, fits: list[FittedGP]) -> str:
    """Over everything that a prediction depends on. HDF5 itself reads a flipped bit without complaint."""
    digest = hashlib.sha256(settings.encode())
    for fitted in fits:
        plugs = fitted.design.plugs
        digest.update(json.dumps(plugs.well.tolist()).encode())
        estimate = [getattr(fitted.estimate, name) for name in _ESTIMATE_DIMS]
        for values in (plugs.depth, plugs.logs, plugs.value, plugs.censored, *estimate):
            digest.update(np.ascontiguousarray(values, dtype="<f8").tobytes())
    return digest.hexdigest()
