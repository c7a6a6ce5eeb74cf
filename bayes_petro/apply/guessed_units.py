"""A guessed unit may put every figure out by a factor, so it goes wherever the figures go."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from bayes_petro.io.writers.curves import OutputCurve
from bayes_petro.wells.well import GUESSED_UNIT, Note


def guesses(notes: Iterable[Note]) -> list[Note]:
    """The notes on units that neither the file nor the values settled."""
    return list(dict.fromkeys(n for n in notes if n.kind == GUESSED_UNIT and n.level == "warning"))


def training_guesses(notes: Iterable[Note]) -> list[Note]:
    """The guesses among a model's notes, as a result of that model tells them."""
    return [
        replace(note, text=f"A unit was guessed in training, and the model rests on it: {note.text}")
        for note in guesses(notes)
    ]


def header_lines(notes: Iterable[Note]) -> dict[str, str]:
    """The guesses, for the header of a LAS file."""
    return {f"Guessed unit {number}": str(note) for number, note in enumerate(guesses(notes), 1)}


def guess_curves(model_notes: Iterable[Note], depths: int) -> list[OutputCurve]:
    """A curve if the model rests on a guess, because a CSV file has no header to say it in."""
    meaning = "1, a unit of the training data was guessed"
    return (
        [OutputCurve("UNIT_GUESSED", np.ones(depths, dtype=int), "", meaning)] if guesses(model_notes) else []
    )
