"""Optional corrections. Each uses one well alone, so none carries a test well into training."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bayes_petro.errors import InputError
from bayes_petro.targets import PERMEABILITY, POROSITY
from bayes_petro.wells.sampling import depth_step
from bayes_petro.wells.well import Note, Well

PAD_LOGS = ("RHOB", "NPHI", "PEF")  # read against the hole's wall, so a washout spoils them


def exclude_bad_hole(
    well: Well, notes: list[Note], *, washout: float | None, bit_size: float | None, drho: float | None
) -> Well:
    """Null the pad logs where CALI exceeds the bit by `washout` (in), or |DRHO| exceeds `drho` (g/cm3)."""
    excesses = {}
    if washout is not None:
        if bit_size is None and "BS" not in well.curves:
            raise InputError(f"Well {well.name} has no bit size curve. Give bit_size_in under bad_hole.")
        bit = well.curves["BS"].values if bit_size is None else bit_size
        excesses["CALI" if bit_size else "CALI or BS"] = well.curve("CALI").values - bit - washout
    if drho is not None:
        excesses["DRHO"] = np.abs(well.curve("DRHO").values) - drho
    bad = np.any([excess > 0 for excess in excesses.values()], axis=0)
    logged = np.any(
        [np.isfinite(well.curves[name].values) for name in PAD_LOGS if name in well.curves], axis=0
    )
    for name, excess in excesses.items():
        if (unchecked := logged & ~bad & np.isnan(excess)).any():
            text = (
                f"bad_hole could not check {unchecked.sum()} of {logged.sum()} depths, between "
                f"{well.depth[unchecked].min():.1f} and {well.depth[unchecked].max():.1f} m, where {name} is "
                "missing. The logs are kept there."
            )
            notes.append(Note("warning", well.name, text))
    spoilt = {
        name: replace(curve, values=np.where(bad, np.nan, curve.values))
        for name, curve in well.curves.items()
        if name in PAD_LOGS
    }
    notes.append(
        Note("info", well.name, f"{bad.sum()} depths are bad hole; {', '.join(spoilt)} is missing there.")
    )
    return replace(well, curves=well.curves | spoilt)


def normalise_gr(well: Well, notes: list[Note], low: float, high: float) -> Well:
    """Stretch GR so that its 5th and 95th percentiles in this well become `low` and `high`."""
    curve = well.curve("GR")
    finite = curve.values[np.isfinite(curve.values)]
    p5, p95 = np.percentile(finite, [5, 95]) if len(finite) else (0.0, 0.0)
    if p5 == p95:
        raise InputError(
            f"GR of well {well.name} is constant or null, so it cannot be normalised. Remove normalise_gr."
        )
    notes.append(
        Note("info", well.name, f"GR is normalised: {p5:.1f} and {p95:.1f} become {low:g} and {high:g}.")
    )
    values = low + (curve.values - p5) * (high - low) / (p95 - p5)
    # The new unit keeps a model of normalised GR from being used on raw GR.
    return replace(well, curves=well.curves | {"GR": replace(curve, values=values, unit="gAPI normalised")})


def remove_sp_baseline(well: Well, notes: list[Note], window: float) -> Well:
    """Subtract the shale line: the running 90th percentile of SP over `window` m."""
    curve = well.curve("SP")
    step = depth_step(well.depth)
    if not step:
        raise InputError(f"Well {well.name} has no depths, so its SP has no baseline. Remove sp_baseline_m.")
    order = np.argsort(well.depth)
    # pandas takes windows of a fixed length only on a time axis, so a metre is a second here.
    along = pd.Series(curve.values[order], index=pd.to_timedelta(well.depth[order], unit="s"))
    baseline = np.empty(len(order))
    baseline[order] = along.rolling(pd.Timedelta(seconds=window), center=True, min_periods=1).quantile(0.9)
    notes.append(
        Note("info", well.name, f"SP is taken from its shale baseline, over a window of {window:g} m.")
    )
    return replace(
        well,
        curves=well.curves | {"SP": replace(curve, values=curve.values - baseline, unit="mV from baseline")},
    )


def correct_for_stress(
    well: Well, notes: list[Note], *, porosity: float, permeability: float, permeability_exponent: float
) -> Well:
    """Multiply porosity by a factor, and take k (mD) to `permeability` * k ** `permeability_exponent`."""
    core, exponent = well.core, permeability_exponent
    if core is None:
        return well
    changes = {POROSITY.name: f"times {porosity:g}"} if porosity != 1 else {}
    if (permeability, exponent) != (1, 1):
        changes[PERMEABILITY.name] = f"{permeability:g} k^{exponent:g}"
    notes += [
        Note("info", well.name, f"Core {target} is corrected for stress: {how}.")
        for target, how in changes.items()
    ]
    basis = {
        target: f"{basis}, stress-corrected".removeprefix("not stated, ") if target in changes else basis
        for target, basis in core.basis.items()
    }
    corrected = {
        POROSITY.name: core.values[POROSITY.name] * porosity,
        PERMEABILITY.name: permeability * core.values[PERMEABILITY.name] ** exponent,
    }
    return replace(well, core=replace(core, values=core.values | corrected, basis=basis))
