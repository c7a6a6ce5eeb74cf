"""The curves derived from a T2 distribution, under the names by which `compare` and `fit` know them."""

from dataclasses import dataclass

import numpy as np

from bayes_petro import targets
from bayes_petro.baselines.nmr_power_law import FREE_FLUID, LOG10_MEAN, LOG_MEAN, POROSITY, sdr, timur_coates
from bayes_petro.errors import InputError
from bayes_petro.t2.volumes import CLAY_CUTOFF_MS, SANDSTONE_CUTOFF_MS, volumes
from bayes_petro.wells.well import Curve


@dataclass(frozen=True)
class Cutoffs:
    """T2 times in ms: clay-bound water lies below `clay`, and free fluid above `free`."""

    clay: float = CLAY_CUTOFF_MS
    free: float = SANDSTONE_CUTOFF_MS

    def __post_init__(self) -> None:
        if not 0 < self.clay <= self.free < np.inf:
            raise InputError(
                f"--clay-cutoff is {self.clay:g} and --cutoff is {self.free:g}. Give times in ms, above "
                "zero, with the clay's the lower."
            )


def derived_curves(
    amplitudes: np.ndarray, times_ms: np.ndarray, unit: str, cutoffs: Cutoffs
) -> dict[str, Curve]:
    """Curves from (n, b) amplitudes in `unit`. Without a porosity unit there is only the log mean."""
    factor = targets.POROSITY.factors.get(unit)
    found = volumes(np.maximum(amplitudes, 0) * (factor or 1.0), times_ms, cutoffs.clay, cutoffs.free)
    clay, free = f"{cutoffs.clay:g} ms", f"{cutoffs.free:g} ms"
    curves = {
        POROSITY: (found.total, "v/v", "Total porosity"),
        LOG_MEAN: (found.log_mean_ms, "ms", "T2 log mean"),
        LOG10_MEAN: (np.log10(found.log_mean_ms), "log10ms", "log10 of the T2 log mean"),
        "NMR_CBW": (found.clay_bound, "v/v", f"Clay-bound water, below {clay}"),
        "NMR_BVI": (
            np.maximum(found.bound - found.clay_bound, 0),
            "v/v",
            f"Capillary-bound, {clay} to {free}",
        ),
        "NMR_BFV": (found.bound, "v/v", f"All bound fluid, below {free}"),
        FREE_FLUID: (found.free, "v/v", f"Free fluid, above {free}"),
        "NMR_KTC": (
            timur_coates(found.total, found.free, found.bound),
            "mD",
            "Timur-Coates, usual constants",
        ),
        "NMR_KSDR": (sdr(found.total, found.log_mean_ms), "mD", "SDR permeability, usual constants"),
    }
    return {
        name: Curve(values, curve_unit, name, description)
        for name, (values, curve_unit, description) in curves.items()
        if factor or name in (LOG_MEAN, LOG10_MEAN)
    }
