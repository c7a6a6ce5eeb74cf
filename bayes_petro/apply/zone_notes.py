"""What a user of the zone tables should check."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bayes_petro.apply.input_wells import InputWell
from bayes_petro.errors import Failure
from bayes_petro.model.field_model import FieldModel
from bayes_petro.targets import PERMEABILITY
from bayes_petro.wells.marks import HeldWell
from bayes_petro.wells.well import Note

_PARTIAL = 0.01  # of a zone: less is only the rounding of tops and of a log's ends


def fitness_notes(model: FieldModel) -> list[Note]:
    """Where the model that the user chose is unfit for sums over a zone."""
    designs, texts = [fitted.design for fitted in model.chosen.values()], []
    if not all(design.spec.well_terms and np.isfinite(design.plugs.depth).any() for design in designs):
        texts.append(
            "The model takes neighbouring depths as independent, so zone intervals are too narrow. Fit to "
            "plugs with depths, without --paper or --no-well-terms."
        )
    if any(design.plugs.target == PERMEABILITY and not design.scale.log for design in designs):
        texts.append(
            "The model has permeability in mD, so draws in tight rock fall to zero or far overshoot. Do not "
            "rely on net figures, kh or mean permeabilities. Fit with --log-permeability."
        )
    return [Note("warning", "", text) for text in texts]


def coverage_notes(each: InputWell, facts: pd.DataFrame, along_hole: bool) -> list[Note]:
    """From the facts of one well's zones."""
    predicted = facts["predicted_thickness"] > 0
    findings = {
        "Totals such as kh cover only the part that has enough logs, in": predicted
        & (facts["missing_share"] + facts["unlogged_share"] > _PARTIAL),
        "The TVD curve does not cover these zones, so their thickness is along hole:": predicted
        & (facts["thickness_basis"] != "TVD")
        & ("TVD" in each.well.curves and not along_hole),
        "A curve for a cut-off or the saturation has nulls, which pass no cut-off and hold no hydrocarbons, "
        "in": facts.get("null_curve_thickness", 0.0) > _PARTIAL * facts["predicted_thickness"],
    }
    return [
        Note("warning", each.well.name, f"{text} {', '.join(facts['zone'][rows])}")
        for text, rows in findings.items()
        if rows.any()
    ]


def field_notes(field: pd.DataFrame, held: Sequence[HeldWell], failures: Sequence[Failure]) -> list[Note]:
    texts, seen = [], set[str]()
    if len(mixed := field["zone"][field["thickness_basis"].str.contains(" and ")]):
        texts.append(
            f"The field totals add vertical thickness to thickness along hole, in {', '.join(mixed)}. Give "
            "every deviated well its TVD, or give --along-hole."
        )
    for well in held:
        if seen & {*well.marks}:
            texts.append(
                f"Well {well.name} is given more than once, and the field totals count it each time."
            )
        seen |= {*well.marks}
    if failures:
        texts.append("The field totals leave out what was skipped.")
    return [Note("warning", "", text) for text in texts]
