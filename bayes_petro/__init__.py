"""Porosity and permeability from well logs, with Bayesian Gaussian processes.

The names below are the public API. Each is imported when first used, so that the command line starts at once.
"""

from importlib import import_module
from typing import Any

from bayes_petro.caches import move_unwritable_caches

move_unwritable_caches()

_HOMES = {
    "inspect": "api.inspect",
    "compare": "api.compare",
    "fit": "api.fit",
    "predict": "api.predict",
    "zones": "api.zones",
    "diagnose": "api.diagnose",
    "fit_t2": "api.t2_fit",
    "compare_t2": "api.t2_compare",
    "predict_t2": "api.t2_predict",
    "example_study": "api.example",
    "load_study": "io.load",
    "load_model": "inference.migration",
    "save_model": "model.model_file",
    "arviz_tree": "model.arviz_tree",
    "pymc_model": "api.pymc_model",
    "with_draws": "api.with_draws",
    "GPRegressor": "api.regressor",
    "InputError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
