"""The input matrix X of the PyMC model: named columns for a user's terms, then those of the model's own."""

from itertools import accumulate

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.model.beds import Beds, beds_of_plugs
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.hyperparameters import Points
from bayes_petro.wells.plugs import ZONE, Samples


class Columns:
    """The layout of X for one fit's plugs.

    Attributes:
        named: the first columns. They are `well` as a number, `depth` in m if every plug has one, each
            standardised log, the number of the category of each label and of the `zone`, and the `place`.
        blocks: the columns of each of the arrays that the model's own terms read.
        titles: of all the columns.
        training: (n, width) X at the plugs, in the design's order.
    """

    def __init__(self, fitted: FittedGP) -> None:
        self._fitted, design = fitted, fitted.design
        named = self._named(design.plugs, design.rows)
        blocks = self._blocks(design.rows, beds_of_plugs(len(design.y)))
        blocks["censoring"] = np.where(design.plugs.censored, fitted.sites.extra, 0.0)[:, None]

        widths = [values.shape[1] for values in blocks.values()]
        starts = accumulate(widths, initial=len(named))
        self.named = list(named)
        self.blocks = {
            name: slice(start, start + width)
            for name, start, width in zip(blocks, starts, widths, strict=False)
        }
        self.titles = self.named + [
            f"{name}[{column}]" for name, width in zip(blocks, widths, strict=True) for column in range(width)
        ]
        self.training = np.column_stack([*named.values(), *blocks.values()])

    def __len__(self) -> int:
        return len(self.titles)

    def number(self, name: str) -> int:
        """Of a named column."""
        if name not in self.named:
            raise InputError(f"The model has no input {name!r}. It has {', '.join(self.named)}.")
        return self.named.index(name)

    def at(self, samples: Samples) -> np.ndarray:
        """(n, width) X at new samples. One that lies in a plug's bed takes that plug's inputs."""
        points = self._fitted.design.new_rows(samples)
        named = np.column_stack(list(self._named(samples, points).values()))
        points, beds = self._fitted.find_beds(points)
        in_bed = beds.plug >= 0
        named[in_bed] = self.training[beds.plug[in_bed], : len(self.named)]
        return np.column_stack([named, *self._blocks(points, beds).values()])

    def _named(self, samples: Samples, points: Points) -> dict[str, np.ndarray]:
        design = self._fitted.design
        features = design.scaling.features(design.spec, samples)
        named = {"well": points.group.astype(float)}
        if np.isfinite(design.plugs.depth).all():
            named["depth"] = samples.depth
        named |= dict(zip(samples.inputs, features.x.T, strict=True))
        if ZONE in features.category:
            named["place"] = np.nan_to_num(features.place, nan=0.5)
        return named | {label: codes for label, codes in features.category.items() if label not in named}

    def _blocks(self, points: Points, beds: Beds) -> dict[str, np.ndarray]:
        streak = np.where(beds.plug >= 0, self._fitted.streak_variance[beds.plug], 0.0)
        return {
            "kernel": points.x,
            "basis": points.basis,
            "rock": points.rock,
            "position": points.position,
            "doubt": points.doubt[:, None],
            "bed": beds.number[:, None],
            "streak": streak[:, None],
            "censoring": np.zeros((len(points), 1)),
        }
