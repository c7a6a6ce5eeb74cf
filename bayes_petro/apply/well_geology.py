"""Give the wells to predict their zones, labels and context, with the meaning that those had in training."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bayes_petro.apply.input_wells import InputWell, InputWells, Surroundings
from bayes_petro.io.tops_file import TopsFile
from bayes_petro.model.field_model import FieldModel
from bayes_petro.wells.context import smoothed_logs, with_log_resistivity
from bayes_petro.wells.geology import Geology, joined, positions, shared_names
from bayes_petro.wells.plugs import ZONE, Samples
from bayes_petro.wells.well import Note
from bayes_petro.wells.zone_layout import check_zones, is_named

_IF_ONE_OF_THOSE = "If it is one of those, give its name with --well."


def placed_wells(
    model: FieldModel, wells: InputWells, tops: TopsFile | None, zones: Sequence[str], *, summing: bool
) -> Iterator[InputWell]:
    """Each well with its tops and `surroundings`. Notes and failures are added to `wells`.

    A well is cut to the `zones`, unless for `summing` over zones, which needs tops and every row.
    """
    known, seen = known_categories(model), []
    if tops:
        check_zones(zones, [top.zone for of_well in tops.by_well.values() for top in of_well])
    for count, each in enumerate(wells, 1):
        well, aliases = each.well, [*each.names, each.core_use.well, each.stem]
        record = model.record.get("geology", {}).get(each.core_use.well)
        stored = Geology.from_record(record) if record else None
        if tops:
            tops.check_wells(max(len(wells.sources), count))
            if not tops.of(well, aliases) and (summing or zones):
                wells.fail(well.name, f"{tops.lacks(well)} {_IF_ONE_OF_THOSE}")
                continue
            well = tops.attach(well, aliases, wells.notes, _IF_ONE_OF_THOSE)
        own = Geology.of(well, [*known, ZONE])
        if stored and not own.tops and stored.names(ZONE):
            own = _with_zones_of(stored, own)
        if (summing and not own.tops) or (zones and not own.names(ZONE)):
            wells.fail(
                well.name, f"Well {well.name} has no tops. Give --tops FILE, or name them in a study file."
            )
            continue
        geology = _for_model(own, stored, known)
        each = replace(
            each,
            well=replace(well, tops=own.tops, labels={}),
            surroundings=Surroundings(well.depth, each.logs, geology, np.arange(len(well.depth))),
        )
        seen += own.names(ZONE) if zones else []
        inside = own.within(zones, positions(well.depth)) if zones else np.ones(len(well.depth), bool)
        if not inside.any():
            wells.fail(well.name, f"No depth of well {well.name} ({well.origin}) lies in {', '.join(zones)}.")
            continue
        wells.notes += _doubts(model, each, inside, known)
        yield each if summing or not zones else _cut(each, np.flatnonzero(inside))
    if seen and not tops:
        check_zones(zones, seen)


def samples_of(model: FieldModel, parts: Sequence[tuple[InputWell, np.ndarray]]) -> Samples:
    """These rows of these wells. A new well has no name, so that none is taken for a training well."""
    smoothed, located, known = [], [], known_categories(model)
    for each, rows in parts:
        assert each.surroundings is not None
        depth, logs, geology, kept = each.surroundings
        whole = with_log_resistivity(logs, model.units)
        smoothed.append(smoothed_logs(depth, whole, depth[kept[rows]], _widths(model)))
        located.append(geology.at(positions(depth)[kept[rows]]))
    labels, place = joined(located)
    ties = np.array([each.core_use.well for each, _ in parts], dtype=object)
    return Samples(
        np.repeat(ties, [len(rows) for _, rows in parts]),
        np.concatenate([each.well.depth[rows] for each, rows in parts]),
        np.concatenate([each.logs[rows] for each, rows in parts]),
        model.inputs,
        model.units,
        smoothed=smoothed[0] if len(parts) == 1 else np.concatenate(smoothed),
        labels={label: names for label, names in labels.items() if label in known},
        place=place,
    )


def values_a_row(model: FieldModel) -> int:
    """About how many numbers a depth holds while it is predicted."""
    return 8 + len(_widths(model)) * len(model.inputs)


def known_categories(model: FieldModel) -> dict[str, set[str]]:
    """For each label that any target's fit uses, the zone included, the categories that it has seen."""
    known: dict[str, set[str]] = {}
    for fitted in model.chosen.values():
        for label, names in fitted.design.scaling.categories.items():
            if label != ZONE or fitted.design.spec.well_terms:
                known.setdefault(label, set()).update(name for name in names if name)
    return known


def _widths(model: FieldModel) -> tuple[float, ...]:
    return model.gp().design.spec.context_widths


def _with_zones_of(source: Geology, geology: Geology) -> Geology:
    labels = {label: each for label, each in geology.labels.items() if label != ZONE}
    column = {label: each for label, each in source.labels.items() if label == ZONE}
    return Geology(source.tops, source.last_depth, labels | column)


def _for_model(own: Geology, stored: Geology | None, known: dict[str, set[str]]) -> Geology:
    """A tied well keeps what it was trained with, but for labels that it brings and tops that are revised."""
    if stored is None:
        return own
    labels = {label: each for label, each in stored.labels.items() if label != ZONE} | own.labels
    cored = shared_names(stored.names(ZONE), known.get(ZONE, ()))
    # Tops that lack any of its cored zones are the user's own intervals. A column gives no place in a zone.
    is_revised = own.tops and own.tops != stored.tops and cored == shared_names(own.names(ZONE), cored)
    merged = replace(own, labels=labels)
    return merged if not cored or (is_revised and stored.tops) else _with_zones_of(stored, merged)


def _cut(each: InputWell, rows: np.ndarray) -> InputWell:
    assert each.surroundings is not None
    curves = {name: replace(curve, values=curve.values[rows]) for name, curve in each.well.curves.items()}
    well = replace(
        each.well, depth=each.well.depth[rows], file_depth=each.well.file_depth[rows], curves=curves
    )
    surroundings = each.surroundings._replace(rows=rows)
    return replace(
        each,
        well=well,
        raw_logs=each.raw_logs[rows],
        logs=each.logs[rows],
        flag=each.flag[rows],
        extrapolated={name: beyond[rows] for name, beyond in each.extrapolated.items()},
        surroundings=surroundings,
    )


def _doubts(model: FieldModel, each: InputWell, inside: np.ndarray, known: dict[str, set[str]]) -> list[Note]:
    assert each.surroundings is not None
    geology, where, texts = each.surroundings.geology, positions(each.well.depth)[inside], []
    found = {label: set(names) - {""} for label, names in geology.at(where)[0].items()}
    for label, names in known.items():
        what = "zones" if label == ZONE else label
        remedy = (
            "Give --tops FILE" if label == ZONE else f"Give it a curve {label.upper()}, or use a study file"
        )
        if not found.get(label):
            texts.append(
                f"The model knows {what}, but this well has none where it is predicted, so its intervals may "
                f"be wider. {remedy}."
            )
        elif not shared_names(found[label], names):
            texts.append(
                f"The model knows none of its {what}, so its intervals are wider. It knows "
                f"{', '.join(sorted(names)[:20])}{', ...' * (len(names) > 20)}."
            )
    trained = model.record.get("settings", {}).get("zones")
    if trained and not all(
        is_named(zone, trained) or zone in known.get(ZONE, ()) for zone in found.get(ZONE, ())
    ):
        texts.append(f"The model was fitted to {', '.join(trained)} alone. --zone keeps to those depths.")
    return [Note("warning", each.well.name, text) for text in texts]
