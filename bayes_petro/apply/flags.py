"""What FLAG says of each depth."""

from typing import NamedTuple

import numpy as np

FINE, EDGE, TOO_FEW, FEWER_LOGS, UNLIKE = range(5)
FLAG_MEANING = (
    "0 fine, 1 edge of the training rock, 2 too few logs, 3 a log is missing or faulty, "
    "4 unlike any cored rock"
)


class Judged(NamedTuple):
    """A well's (n, d) inputs as read, the same with NaN where they are faulty, and each depth's (n,) flag.

    `extrapolated` has, by target, (n,) where it is predicted far outside the logs of its own plugs.
    """

    raw_logs: np.ndarray
    logs: np.ndarray
    flag: np.ndarray
    extrapolated: dict[str, np.ndarray]


def has_value(flag: np.ndarray) -> np.ndarray:
    return (flag != TOO_FEW) & (flag != UNLIKE)
