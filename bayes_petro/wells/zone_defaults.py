"""The defaults of `zones`, apart from NumPy so that the command line can show them at once."""

DEFAULT_CUTOFFS = {"porosity": 0.1, "permeability": 1.0}  # v/v and mD
ZONE_REALISATIONS = 1_000
