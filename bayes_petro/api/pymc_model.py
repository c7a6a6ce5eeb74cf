"""The model of one target in stock PyMC, from a study or from a fit."""

from dataclasses import replace
from typing import Any

from bayes_petro.api.fit import model_file
from bayes_petro.apply.well_samples import read_samples
from bayes_petro.errors import InputError
from bayes_petro.execution.threads import one_thread
from bayes_petro.inference.fit import unfitted_gp
from bayes_petro.inference.migration import load_model
from bayes_petro.inference.pymc_large import model_around_solver
from bayes_petro.inference.pymc_model import GPModel
from bayes_petro.io.load import Data
from bayes_petro.model.design import Design
from bayes_petro.model.field_model import FieldModel, fit_in
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.limits import MAX_PYMC_PLUGS, check_plugs, check_pymc_size
from bayes_petro.model.spec import ModelSpec, Options
from bayes_petro.model.training import Training
from bayes_petro.model.training_data import training_data
from bayes_petro.targets import TARGETS


def pymc_model(
    fitted: Data | FieldModel | FittedGP,
    target: str | None = None,
    kernel: str | None = None,
    *,
    observe: bool = True,
    **options: Any,
) -> Any:
    """A `GPModel`, which is a `pm.Model` with a `pm.gp.Marginal`.

    Args:
        fitted: a model, its file or one of its fits; or a study, with the `options` of `fit`.
        target: by default the first.
        kernel: by default the one that a model predicts with, and for a study "exp".
        observe: False leaves the likelihood to the model's method `observe`, which takes further terms.
    """
    source, target, kernel = fitted, target and target.lower(), kernel and kernel.lower()
    if not isinstance(source, FieldModel | FittedGP):
        path = model_file(source)
        source, options = (
            (load_model(path), options) if path else (_unfitted(source, target, kernel, options), {})
        )
    if options:
        raise InputError(
            f"A fitted model keeps its own settings. For other {', '.join(options)}, give the study."
        )
    field = source if isinstance(source, FieldModel) else None
    gp = fit_in(source, target, kernel)
    if observe and len(gp.design.y) > MAX_PYMC_PLUGS:
        return model_around_solver(gp)
    check_pymc_size(len(gp.design.y))
    model = GPModel(gp, field, read_samples if field else None)
    if observe:
        model.observe()
    return model


def _unfitted(data: Data, target: str | None, kernel: str | None, options: dict[str, Any]) -> FieldModel:
    """Screened with the targets that `fit` would take, so that the plugs and inputs are the same."""
    settings = Options.of(**options)
    if target and target not in (settings.targets or TARGETS):
        settings = replace(settings, targets=[*settings.targets, target])
    kernels: set[Any] = {*settings.kernels, *filter(None, [kernel])}
    if len(kernels) > 1:
        raise InputError(f"A PyMC model has one kernel. Choose between {' and '.join(sorted(kernels))}.")
    settings = replace(settings, kernels=[*kernels] or [ModelSpec.kernel])
    training = Training.of(*training_data(data, settings), settings)
    target = target or next(iter(training.plugs))
    if target not in training.plugs:
        raise InputError(f"The study has too few plugs with {target}. It has {', '.join(training.plugs)}.")
    plugs = training.plugs[target]
    check_plugs(plugs)
    check_pymc_size(len(plugs))
    with one_thread():
        gp = unfitted_gp(Design(settings.specs[0], plugs), settings.sampling)
    return replace(training, plugs={target: plugs}).model({target: (gp,)})
