"""Which baselines apply to a run, and how to make each. Importing this does not import scikit-learn."""

from collections.abc import Sequence
from typing import Any

from bayes_petro.baselines.nmr_power_law import formula_inputs
from bayes_petro.errors import InputError

LEARNERS = ("bpnn", "grnn", "rbfnn", "linear", "forest")
NMR_FORMULAS = ("timur-coates", "sdr")
IN_LOG10_MD = ("poroperm", *NMR_FORMULAS)  # whatever the run's scale
_POROSITY_LOGS = ("RHOB", "NPHI", "DT")  # in order of preference


def available_baselines(target: str, inputs: Sequence[str]) -> tuple[str, ...]:
    """The names of the baselines that can predict `target` from the curves named in `inputs`."""
    if target == "porosity" and "RHOB" in inputs:
        return (*LEARNERS, "density")
    if target == "permeability":
        line = ["poroperm"] if any(log in inputs for log in _POROSITY_LOGS) else []
        return (*LEARNERS, *line, *(name for name in NMR_FORMULAS if formula_inputs(name, inputs)))
    return LEARNERS


def make_baseline(name: str, inputs: Sequence[str], seed: int) -> Any:
    """An unfitted scikit-learn estimator, with `fit(X, y, groups=None)` and `predict(X)`.

    X is (n, d), with the columns of `inputs` in standard units, resistivity as log10, not standardised.
    `groups` is (n,) labels of wells or depth blocks, which are left out whole while tuning. After a fit,
    `residuals_` holds the (n,) out-of-fold residuals y - prediction and `setting_` what the search chose.

    y is on the run's scale, except that `density` always takes and gives v/v, and IN_LOG10_MD log10 mD.
    `poroperm` also takes the training plugs' core porosity: `fit(X, y, groups=None, porosity=...)`,
    an (n,) array in v/v with NaN where a plug has none.
    """
    from bayes_petro.baselines import kernel_networks, learners, nmr_formulas, petrophysical

    inputs = list(inputs)
    log = next((log for log in _POROSITY_LOGS if log in inputs), "")
    match name:
        case "bpnn":
            return learners.BPNN(random_state=seed)
        case "grnn":
            return kernel_networks.GRNN(random_state=seed)
        case "rbfnn":
            return kernel_networks.RBFNN(random_state=seed)
        case "linear":
            return learners.Linear()
        case "forest":
            return learners.Forest(random_state=seed)
        case "density" if log == "RHOB":
            return petrophysical.LogPorosity(log, inputs.index(log))
        case "poroperm" if log:
            return petrophysical.PoroPerm(log, inputs.index(log))
        case "timur-coates" | "sdr" if formula_inputs(name, inputs):
            return nmr_formulas.NmrFormula(name, inputs)
    raise InputError(
        f"There is no baseline '{name}' for the inputs {', '.join(inputs)}. "
        f"Choose from {', '.join(LEARNERS)}, density (needs RHOB), poroperm (needs RHOB, NPHI or DT), "
        "timur-coates (needs NMR_PHI and NMR_FFI) and sdr (needs NMR_PHI and NMR_LOGT2)."
    )
