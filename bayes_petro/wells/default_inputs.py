"""Which logs a model learns from, where the user names none."""

from collections.abc import Mapping, Sequence

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.wells.mnemonics import DEFAULT_INPUTS

_COVERAGE = 0.6


def covering_logs(names: Sequence[str], readings: np.ndarray) -> list[str]:
    """Those of d logs that cover most of a well's n training rows, given their (n, d) readings there."""
    present = np.isfinite(readings)
    logged = present[present.any(axis=1)]  # rows beyond every log say nothing on which log to use
    return [name for name, at in zip(names, logged.T, strict=True) if len(at) and at.mean() >= _COVERAGE]


def shared_logs(held: Mapping[str, Sequence[str]], origin: str, rows: str, remedy: str) -> tuple[str, ...]:
    """The usual logs that are among the `covering_logs` of every well. The rest words the refusal."""
    inputs = tuple(name for name in DEFAULT_INPUTS if all(name in logs for logs in held.values()))
    if not inputs:
        found = "; ".join(f"{name} has {', '.join(logs) or 'none'}" for name, logs in held.items())
        raise InputError(
            f"{origin}: no log among {', '.join(DEFAULT_INPUTS)} covers {_COVERAGE:.0%} of the {rows} in "
            f"every well ({found}). Name the columns to use with --inputs. {remedy}"
        )
    return inputs
