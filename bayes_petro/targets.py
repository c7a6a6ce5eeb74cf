"""What can be predicted. It imports nothing heavy, as the command line shows these names."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """All that is particular to one core property. Code elsewhere loops over TARGETS.

    Attributes:
        name: the key of every dictionary by target, and the word in options, tables and files.
        unit: the standard unit, in which every value is held.
        mnemonic: the start of its predicted curves' names.
        bounds: the least and the greatest value that a prediction may take.
        logarithmic: it spans decades. So it is modelled and drawn in log10, has a detection limit, and has
            a mean apart from its median.
        cutoff: the least value that is net by default; None if it has no say in that.
    """

    name: str
    unit: str = ""
    mnemonic: str = ""
    bounds: tuple[float, float] = (-math.inf, math.inf)
    logarithmic: bool = False
    cutoff: float | None = None

    def __str__(self) -> str:
        return self.name

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()


POROSITY = Target("porosity", "v/v", "PHI", bounds=(0.0, 1.0), cutoff=0.1)
PERMEABILITY = Target("permeability", "mD", "PERM", bounds=(1e-9, math.inf), logarithmic=True, cutoff=1.0)
TARGETS = {target.name: target for target in (POROSITY, PERMEABILITY)}
