"""Thickness-weighted sums and averages of the targets over zones."""

from collections.abc import Mapping, Sequence

import numpy as np

from bayes_petro.targets import PERMEABILITY, POROSITY


def zone_quantities(
    zones: Sequence[tuple[slice, np.ndarray]],
    values: Mapping[str, np.ndarray],
    cutoffs: Mapping[str, float],
) -> dict[str, np.ndarray]:
    """Each quantity (zones, k) from k curves (n, k) of each target, by its name and in its unit.

    A zone is a slice of the samples, with their thickness in it. A sample is net where every target that has
    a cut-off is at or above it. Averages over no thickness are NaN.
    """

    def total(curves: np.ndarray) -> np.ndarray:
        return np.array([thickness @ curves[samples] for samples, thickness in zones])

    def ratio(amount: np.ndarray, over: np.ndarray) -> np.ndarray:
        return amount / np.where(over > 0, over, np.nan)

    is_net = np.logical_and.reduce([curves >= cutoffs.get(name, -np.inf) for name, curves in values.items()])
    gross, net = np.array([[thickness.sum()] for _, thickness in zones]), total(is_net)
    # Permeability has three means, below.
    found = {name: ratio(total(v), gross) for name, v in values.items() if name != PERMEABILITY.name}
    found |= {"net_thickness": net, "net_to_gross": np.minimum(ratio(net, gross), 1.0)}
    if (porosity := values.get(POROSITY.name)) is not None:
        pores, net_pores = total(porosity), total(porosity * is_net)
        found |= {"net_porosity": ratio(net_pores, net), "phi_h": pores, "net_phi_h": net_pores}
    if (permeability := values.get(PERMEABILITY.name)) is not None:
        kh = total(permeability)
        found |= {
            "kh": kh,
            "net_kh": total(permeability * is_net),
            "k_arithmetic": ratio(kh, gross),
            "k_geometric": np.exp(ratio(total(np.log(permeability)), gross)),
            "k_harmonic": ratio(gross, total(1 / permeability)),
        }
    return found
