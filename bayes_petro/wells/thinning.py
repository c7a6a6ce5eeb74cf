"""Fewer rows that stand for many."""

import numpy as np


def spaced(count: int, most: int) -> np.ndarray:
    """At most `most` evenly spaced indices below `count`, the first and the last included."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
