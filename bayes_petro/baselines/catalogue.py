"""Every baseline: what it is, when it applies, and how to make it. This does not import scikit-learn."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from bayes_petro.baselines.nmr_power_law import formula_inputs
from bayes_petro.errors import InputError
from bayes_petro.targets import PERMEABILITY, POROSITY, Target
from bayes_petro.wells.mnemonics import POROSITY_LOGS


class Baseline(NamedTuple):
    """One entry of BASELINES.

    Attributes:
        estimator: "module.Class" in this package.
        arguments: its keywords for these inputs; None if they lack what it `needs`.
        target: the one target of a formula, which works on that target's usual scale whatever the run's.
    """

    description: str
    estimator: str
    arguments: Callable[[list[str]], dict[str, Any] | None] = lambda inputs: {}
    needs: str = ""
    target: Target | None = None


def _first_of(logs: Sequence[str]) -> Callable[[list[str]], dict[str, Any] | None]:
    return lambda inputs: next(({"log": x, "column": inputs.index(x)} for x in logs if x in inputs), None)


def _nmr(formula: Any, title: str, needs: str) -> Baseline:
    return Baseline(
        f"The {title} formula on NMR curves, calibrated to the training core.",
        "nmr_formulas.NmrFormula",
        lambda inputs: {"formula": formula, "inputs": inputs} if formula_inputs(formula, inputs) else None,
        needs,
        PERMEABILITY,
    )


BASELINES = {
    "bpnn": Baseline("Neural network with one hidden layer.", "learners.BPNN"),
    "grnn": Baseline("Generalised regression network (kernel regression).", "kernel_networks.GRNN"),
    "rbfnn": Baseline("Radial basis function network.", "kernel_networks.RBFNN"),
    "linear": Baseline("Linear regression on all inputs.", "learners.Linear"),
    "forest": Baseline("Random forest.", "learners.Forest"),
    "density": Baseline(
        "Density porosity, with matrix and fluid calibrated to the training core.",
        "petrophysical.LogPorosity",
        _first_of(["RHOB"]),
        "RHOB",
        POROSITY,
    ),
    "poroperm": Baseline(
        "The core's porosity-permeability line, applied to log porosity.",
        "petrophysical.PoroPerm",
        _first_of(POROSITY_LOGS),
        "RHOB, NPHI or DT",
        PERMEABILITY,
    ),
    "timur-coates": _nmr("timur-coates", "Timur-Coates", "NMR_PHI and NMR_FFI"),
    "sdr": _nmr("sdr", "SDR", "NMR_PHI and NMR_LOGT2"),
}


def available_baselines(target: str, inputs: Sequence[str]) -> tuple[str, ...]:
    """The names of the baselines that can predict `target` from the curves named in `inputs`."""
    return tuple(
        name
        for name, each in BASELINES.items()
        if (each.target is None or each.target.name == target) and each.arguments(list(inputs)) is not None
    )


def make_baseline(name: str, inputs: Sequence[str], seed: int) -> Any:
    """An unfitted scikit-learn estimator, with `fit(X, y, groups=None)` and `predict(X)`.

    X is (n, d), with the columns of `inputs` in standard units, resistivity as log10, not standardised.
    `groups` is (n,) labels of wells or depth blocks, which are left out whole while tuning. After a fit,
    `residuals_` holds the (n,) out-of-fold residuals y - prediction and `setting_` what the search chose.

    An estimator whose `fit` takes `porosity` is given the training plugs' (n,) core porosity in v/v, with
    NaN where a plug has none.
    """
    if name not in BASELINES or (arguments := BASELINES[name].arguments(list(inputs))) is None:
        choices = (f"{key} (needs {each.needs})" if each.needs else key for key, each in BASELINES.items())
        raise InputError(
            f"There is no baseline '{name}' for the inputs {', '.join(inputs)}. "
            f"Choose from {', '.join(choices)}."
        )
    module, kind = BASELINES[name].estimator.split(".")
    estimator = getattr(import_module(f"{__package__}.{module}"), kind)(**arguments)
    return estimator.set_params(random_state=seed) if hasattr(estimator, "random_state") else estimator
