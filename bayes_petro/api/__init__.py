"""The public functions: one thin file for each command."""
