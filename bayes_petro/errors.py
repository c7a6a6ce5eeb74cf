"""The error that users can act on."""


class InputError(ValueError):
    """Bad input. The message names the file, the place and the remedy; the command line exits with 2."""
