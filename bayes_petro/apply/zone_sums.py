"""Thickness-weighted sums over zones, which add up over wells, and the figures that follow from them."""

from collections.abc import Mapping, Sequence

import numpy as np

from bayes_petro.apply.zone_rules import NetRules
from bayes_petro.targets import (
    GRAIN_DENSITY,
    PERMEABILITY,
    POROSITY,
    VERTICAL_PERMEABILITY,
    WATER_SATURATION,
    Target,
)

type Sums = dict[str, np.ndarray]  # each (zones, k), or (zones, 1) where all k draws agree
type Weights = Sequence[tuple[slice, np.ndarray]]  # for each zone, its samples and their thickness in it


def zone_sums(
    zones: Weights,
    targets: Sequence[Target],
    values: Mapping[str, np.ndarray],
    net: np.ndarray,
    pay: np.ndarray,
    rules: NetRules,
) -> Sums:
    """From `values`, which are each target's draws (n, k) in its unit and the rules' readings (n, 1)."""

    def total(curves: np.ndarray) -> np.ndarray:
        return np.array([thickness @ curves[samples] for samples, thickness in zones])

    porosity, permeability = values.get(POROSITY.name), values.get(PERMEABILITY.name)
    sums = {}
    for target in targets:
        own, weight = values[target.name], _volume(target, porosity)
        sums[f"sum {target}"] = total(own if weight is None else own * weight)
        if weight is not None:
            sums[f"volume {target}"] = total(weight)
        if target.logarithmic:
            sums |= {f"log {target}": total(np.log(own)), f"inverse {target}": total(1 / own)}
    for kind, chosen in {"net": net, **({"pay": pay} if rules.pay else {})}.items():
        sums[f"{kind}_thickness"] = total(chosen)
        if porosity is not None:
            sums[f"{kind}_phi_h"] = total(porosity * chosen)
        if permeability is not None:
            sums[f"{kind}_kh"] = total(permeability * chosen)
    if rules.saturation and porosity is not None:
        water = np.clip(values[rules.saturation], 0.0, 1.0)
        pores = porosity * (pay & np.isfinite(water))
        sums |= {"pores with saturation": total(pores), "hc_phi_h": total(pores * np.nan_to_num(1 - water))}
    return sums


def zone_quantities(sums: Sums, targets: Sequence[Target]) -> dict[str, np.ndarray]:
    """Each quantity (zones, k), from `zone_sums` and the `predicted_thickness` and `unlike_thickness`.

    Rock unlike the core is in the gross, but has neither pores nor kh. A zone with no rock of either kind
    is NaN, as is an average over nothing.
    """
    predicted = sums["predicted_thickness"]
    gross, found = predicted + sums["unlike_thickness"], {}

    def means(target: Target) -> tuple[np.ndarray, np.ndarray]:
        return np.exp(ratio(sums[f"log {target}"], predicted)), ratio(predicted, sums[f"inverse {target}"])

    def part(kind: str) -> None:
        thickness = found[f"{kind}_thickness"] = sums[f"{kind}_thickness"]
        found[f"{kind}_to_gross"] = np.minimum(ratio(thickness, gross), 1.0)
        if POROSITY in targets:
            found[f"{kind}_porosity"] = ratio(sums[f"{kind}_phi_h"], thickness)

    if POROSITY in targets:
        found["porosity"] = ratio(sums["sum porosity"], predicted)
    part("net")
    if POROSITY in targets:
        found |= {"phi_h": sums["sum porosity"], "net_phi_h": sums["net_phi_h"]}
    if PERMEABILITY in targets:
        found |= {"kh": (kh := sums["sum permeability"]), "net_kh": sums["net_kh"]}
        found["k_arithmetic"] = ratio(kh, gross)
        found["k_geometric"], found["k_harmonic"] = means(PERMEABILITY)
    if "pay_thickness" in sums:
        part("pay")
        found |= {name: sums[name] for name in ("pay_phi_h", "pay_kh") if name in sums}
    if "hc_phi_h" in sums:
        found["hc_phi_h"] = sums["hc_phi_h"]
        found["pay_sw"] = 1 - ratio(sums["hc_phi_h"], sums["pores with saturation"])
    for target in (target for target in targets if target not in (POROSITY, PERMEABILITY)):
        found[target.name] = ratio(sums[f"sum {target}"], sums.get(f"volume {target}", predicted))
        if target.logarithmic:
            found[f"{target}_geometric"], found[f"{target}_harmonic"] = means(target)
    if PERMEABILITY in targets and VERTICAL_PERMEABILITY in targets:
        found["kv_kh"] = ratio(found[f"{VERTICAL_PERMEABILITY}_harmonic"], ratio(kh, predicted))
        found["plug_kv_kh"] = ratio(found[f"{VERTICAL_PERMEABILITY}_geometric"], found["k_geometric"])
    return {name: np.where(gross > 0, values, np.nan) for name, values in found.items()}


def ratio(amount: np.ndarray, over: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return amount / np.where(over > 0, over, np.nan)


def _volume(target: Target, porosity: np.ndarray | None) -> np.ndarray | None:
    """The share of the rock that a target describes, if that is not all of it."""
    if porosity is None or target not in (WATER_SATURATION, GRAIN_DENSITY):
        return None
    return porosity if target == WATER_SATURATION else 1 - porosity
