"""T2 mixtures and formulas. Arrays only."""
