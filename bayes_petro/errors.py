"""The error that users can act on, and the record of a job or a well that failed."""

from dataclasses import dataclass


class InputError(ValueError):
    """Bad input. The message names the file, the place and the remedy; the command line exits with 2."""


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a job that failed. `bad_input` tells an InputError from a fault."""

    label: str
    message: str
    bad_input: bool = False
