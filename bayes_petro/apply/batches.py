"""Work on many wells: how many are held at a time, and what is said of failures."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bayes_petro.apply.input_wells import InputWell
from bayes_petro.errors import Failure, InputError

_VALUES_IN_A_BATCH = 16_000_000


class SkippedWellWarning(UserWarning):
    """A well was left out of a result, whose `failures` say why."""


def check_at_least(option: str, value: int, least: int) -> None:
    if value < least:
        raise InputError(f"{option} is {value}. Give {least} or more.")


def in_batches(wells: Iterable[InputWell], values_a_row: int) -> Iterator[list[InputWell]]:
    """As many wells at a time as bounded memory holds, so that a folder may be of any size."""
    held, rows = [], 0
    for each in wells:
        held.append(each)
        rows += len(each.surroundings.depth if each.surroundings else each.flag)
        if rows * values_a_row >= _VALUES_IN_A_BATCH:
            yield held
            held, rows = [], 0
    if held:
        yield held


def report_failures(failures: Sequence[Failure], succeeded: int) -> None:
    """Raise if no well is left; else warn of each that was skipped."""
    if not succeeded:
        messages = list(dict.fromkeys(failure.message for failure in failures))
        more = [f"... and {len(messages) - 10} more."] if len(messages) > 10 else []
        kind = InputError if all(failure.bad_input for failure in failures) else RuntimeError
        raise kind("\n".join(messages[:10] + more))
    for failure in failures:
        text = f"Skipped {failure.label}: {failure.message}"
        warnings.warn(text, SkippedWellWarning, skip_file_prefixes=(str(Path(__file__).parents[1]),))
