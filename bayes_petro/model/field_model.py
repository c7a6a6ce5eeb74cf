"""What `fit` makes and `predict` uses: a GP for each target, with what is known of its origin."""

import re
from dataclasses import dataclass
from typing import Any

from bayes_petro.errors import InputError
from bayes_petro.model.fitted import FittedGP
from bayes_petro.model.realisations import Coupling
from bayes_petro.screening.log_model import LogModel
from bayes_petro.targets import Target
from bayes_petro.wells.well import GUESSED_UNIT, Note

REFITTED = "refitted"  # the kind of note which says that a model is the refit of an earlier file


@dataclass(frozen=True)
class FieldModel:
    """Fitted GPs that share their input logs.

    Attributes:
        fits: for each target, a fit for each kernel that was kept. The first is the one that predicts.
        coupling: ties the targets' joint draws, in the order of `fits`.
        record: settings, seed, versions, input checksums, and each core's basis under "basis".
        log_model: how the training wells' logs go together, against which other wells are screened.
        first_version: the whole `xarray.DataTree` of the version 1 file that it was refitted from, if any.
    """

    fits: dict[str, tuple[FittedGP, ...]]
    coupling: Coupling
    record: dict[str, Any]
    log_model: LogModel
    first_version: Any = None

    @property
    def chosen(self) -> dict[str, FittedGP]:
        """The fit that predicts each target."""
        return {target: fits[0] for target, fits in self.fits.items()}

    @property
    def targets(self) -> list[Target]:
        return [fitted.target for fitted in self.chosen.values()]

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.gp().design.plugs.inputs

    @property
    def units(self) -> tuple[str, ...]:
        return self.gp().design.plugs.units

    @property
    def converged(self) -> bool:
        return all(fitted.converged for fitted in self.chosen.values())

    @property
    def notes(self) -> list[Note]:
        """How the training data were understood."""
        return [_note(**note) for note in self.record.get("notes", [])]

    def gp(self, target: str | None = None, kernel: str | None = None) -> FittedGP:
        """One fit: by default the first target's, with the kernel that predicts."""
        every = [fitted for fits in self.fits.values() for fitted in fits]
        for fitted in every:
            if target in (None, fitted.target.name) and kernel in (
                None,
                fitted.design.spec.kernel,
            ):
                return fitted
        held = ", ".join(f"{fitted.target} ({fitted.design.spec.kernel})" for fitted in every)
        raise InputError(f"The model has no such fit. It holds {held}.")


def fit_in(source: FieldModel | FittedGP, target: str | None, kernel: str | None) -> FittedGP:
    """As `FieldModel.gp`, from a model or from one fit alone."""
    if isinstance(source, FieldModel):
        return source.gp(target, kernel)
    if target not in (None, source.target.name) or kernel not in (None, source.design.spec.kernel):
        raise InputError(f"This fit is {source.name} for {source.target}. For another, give the whole model.")
    return source


def _note(level: Any, text: str, well: str = "", kind: str | None = None) -> Note:
    if kind is None:  # the first release kept only the words
        kind = GUESSED_UNIT if re.search(r"(no unit|not known|values are those of .*); read as", text) else ""
    return Note(level, well, text, kind)
