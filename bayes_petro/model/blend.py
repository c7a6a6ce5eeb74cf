"""What predicts one target: a weighted mixture of fitted GPs, often of only one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bayes_petro.model.design import Design
from bayes_petro.model.fitted import FittedGP


@dataclass(frozen=True)
class Blend:
    """Members share their training plugs and all settings but the kernel. The weights sum to one."""

    members: tuple[FittedGP, ...]
    weights: tuple[float, ...]

    @classmethod
    def of(cls, fitted: FittedGP) -> Self:
        return cls((fitted,), (1.0,))

    @property
    def lead(self) -> FittedGP:
        """The member with the most weight."""
        return self.members[int(np.argmax(self.weights))]

    @property
    def design(self) -> Design:
        return self.lead.design

    @property
    def converged(self) -> bool:
        return all(member.converged for member in self.members)

    @property
    def description(self) -> str:
        if len(self.members) == 1:
            return self.lead.name
        return " + ".join(
            f"{w:.2f} {member.name}" for member, w in zip(self.members, self.weights, strict=True)
        )

    def measured(self, standardised: np.ndarray) -> np.ndarray:
        """From the GP's standardised values to what a plug could measure, on the target's scale."""
        return self.design.scale.possible(self.design.target_scaler.back(standardised))
