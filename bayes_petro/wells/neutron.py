"""The rock for which a neutron log is scaled, and how logs on two scales are brought to one."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bayes_petro.errors import InputError
from bayes_petro.wells.mnemonics import matrix_in
from bayes_petro.wells.well import Curve, HeaderItem, Note, Well

LIMESTONE = "limestone"
# What a scale reads above the limestone scale (v/v). Dolomite's differs too much among tools to be given.
_ABOVE_LIMESTONE = {LIMESTONE: 0.0, "sandstone": 0.04}
_MATRIX_ITEM = re.compile(r"(MATR|NMAT|NLIT)([\W_]*\d+\W*)?", re.IGNORECASE)
_MATRIX_DESCRIPTION = re.compile(r"(neutron|NPHI|CNL)\b.*\b(matrix|lithology)|matrix.*\bneutron", re.I)
STATE_IT = 'state it in a study file: neutron_matrix = "limestone"'


def is_matrix_item(mnemonic: str, description: str) -> bool:
    return bool(_MATRIX_ITEM.fullmatch(mnemonic) or _MATRIX_DESCRIPTION.search(description))


def header_matrices(header: Sequence[HeaderItem]) -> list[str]:
    """The neutron scales that a header states, as a word or as a code that the description explains."""
    found = []
    for item in header:
        if is_matrix_item(item.mnemonic, item.description):
            legend = dict(re.findall(r"(\d+) *= *([A-Za-z]+)", item.description))
            found.append(matrix_in(legend.get(re.sub(r"[.,]0*$", "", item.value), item.value)))
    return sorted(set(filter(None, found)))


def on_matrix(curve: Curve, matrix: str, place: str, well: str, notes: list[Note]) -> Curve | None:
    """The curve on the scale of the log in `place`, or None if it cannot be brought there.

    Either scale may be "". The curve then stays as it is, with a warning unless the other is limestone,
    which a log that does not say is nearly always on.
    """
    if (curve.matrix or LIMESTONE) == (matrix or LIMESTONE):
        return curve
    here, there = (f"the {rock} scale" if rock else "an unstated scale" for rock in (curve.matrix, matrix))
    facts = f'The neutron log "{curve.source}" is on {here}, and that of {place} on {there}'
    if not (curve.matrix and matrix):
        notes.append(Note("warning", well, f"{facts}; they are taken to agree. If they do not, {STATE_IT}."))
        return curve
    if not {curve.matrix, matrix} <= _ABOVE_LIMESTONE.keys():
        return None
    shift = _ABOVE_LIMESTONE[matrix] - _ABOVE_LIMESTONE[curve.matrix]
    notes.append(Note("warning", well, f"{facts}; it is converted by {shift:+g} v/v, which is approximate."))
    return replace(curve, values=curve.values + shift, matrix=matrix)


def on_one_matrix(wells: Sequence[Well], notes: list[Note]) -> list[Well]:
    """Training wells with NPHI on one scale: the one that they state, or limestone if they state several.

    A log that cannot be converted stays as it is, for `with_matrix` to refuse if it is used.
    """
    stated = {well.curves["NPHI"].matrix: well.name for well in reversed(wells) if "NPHI" in well.curves}
    matrix = LIMESTONE if LIMESTONE in stated else max(stated, default="")
    alike = []
    for well in wells:
        curve = well.curves.get("NPHI")
        converted = curve and on_matrix(curve, matrix, f"well {stated[matrix]}", well.name, notes)
        alike.append(replace(well, curves=well.curves | {"NPHI": converted}) if converted else well)
    return alike


def with_matrix(unit: str, wells: Sequence[Well], name: str) -> str:
    """The unit that a model records for an input, such as "v/v sandstone". Two scales are refused."""
    stated = {well.curve(name).matrix: well.name for well in wells if well.curve(name).matrix}
    if len(stated) > 1:
        found = ", ".join(f"{matrix} in {well}" for matrix, well in stated.items())
        raise InputError(
            f"{name} is on different scales ({found}), and the conversion depends on the tool. Export it on "
            "one scale, or leave it out with --inputs."
        )
    return " ".join([unit, *stated])


def for_model(
    well: Well, names: Sequence[str], units: Sequence[str], notes: list[Note]
) -> tuple[Well, list[str]]:
    """The well with its neutron log on a model's scale, and the model's `units` without that scale."""
    plain = []
    for name, unit in zip(names, units, strict=True):
        matrix = matrix_in(unit) if unit.startswith("v/v ") else ""
        plain.append("v/v" if matrix else unit)
        if well.find_curve(name) == "NPHI":
            curve = on_matrix(well.curves["NPHI"], matrix, "the model", well.name, notes)
            if curve is None:
                raise InputError(
                    f"{well.origin}: {name} is on the {well.curves['NPHI'].matrix} scale, but the model "
                    f"takes it on the {matrix} scale, and the conversion depends on the tool. Export it on "
                    f"the {matrix} scale."
                )
            well = replace(well, curves=well.curves | {"NPHI": curve})
    return well, plain
