"""The public functions: one thin file for each command."""

ZONE_REALISATIONS = 1_000  # here, where the command line can read it without importing NumPy
