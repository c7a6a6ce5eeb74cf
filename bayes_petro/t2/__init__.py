"""All of NMR: bins, mixtures, formulas and synthesis, built on the layers below."""
