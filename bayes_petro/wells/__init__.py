"""Wells, curves, units, mnemonics, plugs and depth matching."""
