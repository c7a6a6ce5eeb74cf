"""The model file: ArviZ's groups and the estimate of each fit, with the settings as JSON."""

import hashlib
import itertools
import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import h5netcdf
import numpy as np

from bayes_petro.io.writers.outputs import Outputs
from bayes_petro.model.container import Container
from bayes_petro.model.design import Design
from bayes_petro.model.features import Scaling
from bayes_petro.model.field_model import FieldModel
from bayes_petro.model.fitted import DRAWS, Estimate, FittedGP
from bayes_petro.model.missing_logs import MissingLogs
from bayes_petro.model.spec import Method, ModelSpec
from bayes_petro.model.transforms import Standardiser
from bayes_petro.screening.log_model import LogModel
from bayes_petro.targets import target_from
from bayes_petro.wells.plugs import Plugs

if TYPE_CHECKING:
    import xarray as xr

_CONTAINER = Container("bayes-petro model", 3, "model of core properties", "fit")
_ESTIMATE_DIMS = {
    "mode": ("parameter",),
    "theta": (*DRAWS, "parameter"),
    "inducing": ("point", "input"),
    "plug_mean": (*DRAWS, "plug"),
    "plug_variance": (*DRAWS, "plug"),
} | dict.fromkeys(("site_shift", "site_extra", "group_label", "group_mean", "group_variance"), ("plug",))
_ESTIMATE_SCALARS = ("streak_rate", "seconds", "problem", "sampler")
_PLUG_COLUMNS = ("depth", "logs", "value", "censored")
_FIRST_VERSION = "version1"  # the group that keeps the file which a model was refitted from
_FIRST_ESTIMATE = (
    *("mode", "theta", "shape", "inducing", "plug_mean", "plug_variance"),
    *("site_y", "site_extra", "group_label", "group_mean", "group_variance"),
)


class FirstVersion(NamedTuple):
    """A version 1 file: each fit's stored specification, plugs and method; and the whole tree."""

    fits: list[tuple[dict[str, Any], Plugs, Method]]
    record: dict[str, Any]
    tree: "xr.DataTree"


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
    import xarray as xr

    from bayes_petro.model.arviz_tree import arviz_groups

    fits = [fitted for each in model.fits.values() for fitted in each]
    groups: dict[str, xr.Dataset] = {}
    entries = []
    for fitted in fits:
        found, plugs = fitted.estimate, fitted.design.plugs
        prefix = f"{plugs.target}/{fitted.design.spec.kernel}/" if len(fits) > 1 else ""
        estimate = xr.Dataset({name: (dims, getattr(found, name)) for name, dims in _ESTIMATE_DIMS.items()})
        if fitted.method == "nuts":
            estimate["effects"] = ((*DRAWS, "coefficient"), fitted.effects)
        groups |= {
            prefix + name: group for name, group in (arviz_groups(fitted) | {"estimate": estimate}).items()
        }
        entries.append(
            {
                "prefix": prefix,
                "target": plugs.target.record(),
                # Every prior is spelt out, so that the model does not depend on a later release's defaults.
                "spec": asdict(fitted.design.spec) | {"priors": fitted.design.hyper.priors},
                "scaling": asdict(fitted.design.scaling),
                "labels": list(plugs.labels),
                "stats": list(found.stats),
                "scalars": {name: getattr(found, name) for name in _ESTIMATE_SCALARS},
            }
        )
    contents = {"fits": entries, "inputs": model.inputs, "units": model.units, "coupling": model.coupling}
    settings = json.dumps(
        contents | {"record": model.record, "log_model": model.log_model.to_arrays()},
        default=lambda array: array.tolist(),
    )
    groups["/"] = xr.Dataset(
        attrs={"settings": settings, "checksum": _checksum(settings, map(_contents, fits))}
    )
    if model.first_version is not None:
        groups |= {f"{_FIRST_VERSION}{path}": group for path, group in model.first_version.to_dict().items()}
    with _CONTAINER.writing(path) as memory:
        xr.DataTree.from_dict(groups).to_netcdf(memory, engine="h5netcdf")


def read_model(path: Path) -> FieldModel | FirstVersion:
    """It reads only what predicts: xarray takes longer to open the tree than most predictions take."""
    with _CONTAINER.reading(path) as file:
        settings = json.loads(file.attrs["settings"])
        if file.attrs["format_version"] == 1:
            return _read_first_version(file, settings, _whole_tree(path))
        entries = settings["fits"]
        if file.attrs["format_version"] == 2:
            entries = map(_from_second_version, entries)
        every = [_read_fit(file, entry, settings) for entry in entries]
        _verify(file, map(_contents, every))
        first = _whole_tree(path)[_FIRST_VERSION].copy() if _FIRST_VERSION in file.groups else None
    fits: dict[str, tuple[FittedGP, ...]] = {}
    for fitted in every:
        name = fitted.target.name
        fits[name] = (*fits.get(name, ()), fitted)
    log_model = LogModel.from_arrays(
        {name: np.array(values) for name, values in settings["log_model"].items()}
    )
    return FieldModel(fits, settings["coupling"], settings["record"], log_model, first)


def _from_second_version(entry: dict[str, Any]) -> dict[str, Any]:
    """A fit's entry with what version 3 added, at the values under which it predicts as it did."""
    added: dict[str, dict[str, Any]] = {
        "spec": {"rock_noise_range": None, "fitc_up_to": None},
        "scaling": {"chance_variance": 0.0, "warp_medians": None},
        "scalars": {"sampler": "exact" if "diverging" in entry["stats"] else ""},
    }
    return entry | {part: entry[part] | values for part, values in added.items()}


def _whole_tree(path: Path) -> "xr.DataTree":
    import xarray as xr

    return xr.load_datatree(path, engine="h5netcdf")


def _read(file: h5netcdf.File, entry: dict[str, Any], group: str, names: Iterable[str]) -> dict[str, Any]:
    return {name: _array(file[f"{entry['prefix']}{group}/{name}"]) for name in names}


def _array(variable: h5netcdf.Variable) -> np.ndarray:
    """netCDF has no booleans, so xarray writes bytes and marks them."""
    values = variable[...]
    return values.astype(bool) if variable.attrs.get("dtype") == "bool" else values


def _read_plugs(file: h5netcdf.File, entry: dict[str, Any], settings: dict[str, Any]) -> Plugs:
    columns = _read(file, entry, "constant_data", ["well", *_PLUG_COLUMNS])
    columns["well"] = columns["well"].astype(str)
    inputs, units = tuple(settings["inputs"]), tuple(settings["units"])
    return Plugs(**columns, inputs=inputs, units=units, target=target_from(entry["target"]))


def _read_fit(file: h5netcdf.File, entry: dict[str, Any], settings: dict[str, Any]) -> FittedGP:
    read = partial(_read, file, entry)
    columns = read("constant_data", [f"label_{number}" for number in range(len(entry["labels"]))])
    labels = {
        name: values.astype(str) for name, values in zip(entry["labels"], columns.values(), strict=True)
    }
    plugs = replace(
        _read_plugs(file, entry, settings),
        labels=labels,
        **read("constant_data", ["smoothed", "place", "core_depth"]),
    )
    optional = ["effects"] if "effects" in file[f"{entry['prefix']}estimate"] else []
    arrays = read("estimate", [*_ESTIMATE_DIMS, *optional])
    estimate = Estimate(**arrays, **entry["scalars"], stats=read("sample_stats", entry["stats"]))
    return FittedGP(Design(ModelSpec(**entry["spec"]), plugs, _scaling(entry["scaling"])), estimate)


def _scaling(stored: dict[str, Any]) -> Scaling:
    parts: dict[str, Any] = {name: np.array(v) if isinstance(v, list) else v for name, v in stored.items()}
    for name, kind in {"logs": Standardiser, "target": Standardiser, "missing_logs": MissingLogs}.items():
        parts[name] = kind(**{field: np.array(values) for field, values in stored[name].items()})
    parts["categories"] = {name: tuple(each) for name, each in stored["categories"].items()}
    return Scaling(**parts)


def _read_first_version(file: h5netcdf.File, settings: dict[str, Any], whole: "xr.DataTree") -> FirstVersion:
    fits, contents = list[tuple[dict[str, Any], Plugs, Method]](), []
    for entry in settings["fits"]:
        plugs, estimate = (
            _read_plugs(file, entry, settings),
            _read(file, entry, "estimate", _FIRST_ESTIMATE),
        )
        contents.append([plugs.well, *(getattr(plugs, name) for name in _PLUG_COLUMNS), *estimate.values()])
        fits.append((entry["spec"], plugs, "nuts" if estimate["theta"].shape[1] > 1 else "map"))
    _verify(file, contents)
    return FirstVersion(fits, settings["record"], whole)


def _contents(fitted: FittedGP) -> list[np.ndarray]:
    """Every array that a prediction depends on."""
    plugs = fitted.design.plugs
    columns = (getattr(plugs, name) for name in ("well", *_PLUG_COLUMNS, "smoothed", "place"))
    return [*columns, *plugs.labels.values(), *(getattr(fitted.estimate, name) for name in _ESTIMATE_DIMS)]


def _verify(file: h5netcdf.File, contents: Iterable[list[np.ndarray]]) -> None:
    """HDF5 itself reads a flipped bit without complaint."""
    if _checksum(file.attrs["settings"], contents) != file.attrs["checksum"]:
        raise ValueError("it does not match its checksum")


def _checksum(settings: str, contents: Iterable[list[np.ndarray]]) -> str:
    digest = hashlib.sha256(settings.encode())
    for values in itertools.chain.from_iterable(contents):
        if values.dtype.kind in "OUT":
            digest.update(json.dumps(values.tolist()).encode())
        else:
            digest.update(np.ascontiguousarray(values, dtype="<f8").tobytes())
    return digest.hexdigest()
