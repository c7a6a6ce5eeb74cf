"""Thickness-weighted sums and averages of porosity and permeability over zones."""

from collections.abc import Mapping, Sequence

import numpy as np


def zone_quantities(
    zones: Sequence[tuple[slice, np.ndarray]],
    values: Mapping[str, np.ndarray],
    cutoffs: Mapping[str, float],
) -> dict[str, np.ndarray]:
    """Each quantity (zones, k) from k curves (n, k) of either target or both, in v/v and mD.

    A zone is a slice of the samples, with their thickness in it. A sample is net where every target is at or
    above its cut-off. Averages over no thickness are NaN.
    """

    def total(curves: np.ndarray) -> np.ndarray:
        return np.array([thickness @ curves[samples] for samples, thickness in zones])

    def ratio(amount: np.ndarray, over: np.ndarray) -> np.ndarray:
        return amount / np.where(over > 0, over, np.nan)

    is_net = np.logical_and.reduce([curves >= cutoffs[target] for target, curves in values.items()])
    gross, net = np.array([[thickness.sum()] for _, thickness in zones]), total(is_net)
    found = {"net_thickness": net, "net_to_gross": np.minimum(ratio(net, gross), 1.0)}
    if (porosity := values.get("porosity")) is not None:
        pores, net_pores = total(porosity), total(porosity * is_net)
        found = {"porosity": ratio(pores, gross)} | found
        found |= {"net_porosity": ratio(net_pores, net), "phi_h": pores, "net_phi_h": net_pores}
    if (permeability := values.get("permeability")) is not None:
        kh = total(permeability)
        found |= {
            "kh": kh,
            "net_kh": total(permeability * is_net),
            "k_arithmetic": ratio(kh, gross),
            "k_geometric": np.exp(ratio(total(np.log(permeability)), gross)),
            "k_harmonic": ratio(gross, total(1 / permeability)),
        }
    return found
