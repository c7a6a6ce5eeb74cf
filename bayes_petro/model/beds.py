"""Thin beds, which make predictions honour the plugs.

A plug stands for a bed that is thinner than logs resolve. Other depths in that bed are the same rock: they
share the plug's logs, its residuals, any streak and most of its noise. Away from plugs, beds lie on a regular
grid. Each plug has a bed of its own, so beds change nothing in the fit.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayes_petro.gp.covariance import Scales
from bayes_petro.model.hyperparameters import Points

_APART = 1e-3  # as a chain's length, it leaves no correlation between the numbers of two beds


class Beds(NamedTuple):
    """For n rows: the `number` of each one's bed, and the index of its `plug`, or -1."""

    number: np.ndarray
    plug: np.ndarray


def beds_of_plugs(count: int) -> Beds:
    return Beds(np.arange(count, dtype=float), np.arange(count))


def find_beds(plugs: Points, rows: Points, thickness: float) -> tuple[Points, Beds]:
    """The rows and their beds. A row becomes its well's nearest plug, if within half the `thickness` (m)."""
    plug = np.full(len(rows), -1)
    if not rows.position.size:
        return rows, Beds(np.arange(len(rows)) + 0.5, plug)
    depth = rows.position[:, 0]
    for group in plugs.spans.keys() & np.unique(rows.group).tolist():
        span, members = plugs.spans[group], np.flatnonzero(rows.group == group)
        known = plugs.position[span, 0]
        nearest = np.searchsorted((known[1:] + known[:-1]) / 2, depth[members])
        plug[members] = np.where(
            np.abs(known[nearest] - depth[members]) <= thickness / 2, span.start + nearest, -1
        )
    if (plug >= 0).any():
        rows = plugs.join(rows).take(np.where(plug >= 0, plug, len(plugs) + np.arange(len(rows))))
    return rows, Beds(np.where(plug >= 0, plug, np.floor(depth / thickness) + 0.5), plug)


def with_bed_chain(scales: Scales) -> Scales:
    """To the solver, beds are one more chain, whose position is the bed's number."""
    return (
        scales._replace(chain_length=np.r_[scales.chain_length, _APART])
        if len(scales.chain_length)
        else scales
    )


def in_beds(rows: Points, beds: Beds, share: float, streak_variance: np.ndarray) -> Points:
    """Move a `share` of the rows' noise to their beds. The plugs' beds get `streak_variance` (plugs,) too."""
    streak = np.where(beds.plug >= 0, streak_variance[beds.plug], 0.0)
    if not rows.position.shape[1]:
        return replace(rows, noise=rows.noise + streak)
    return replace(
        rows,
        position=np.column_stack([rows.position, beds.number]),
        chain_sd=np.column_stack([rows.chain_sd, np.sqrt(share * rows.noise + streak)]),
        noise=(1 - share) * rows.noise,
    )
