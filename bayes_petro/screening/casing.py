"""Steel casing, through which no open-hole log reads true."""

import numpy as np

from bayes_petro.screening.scales import RESISTIVITY
from bayes_petro.screening.track import Track

_STEEL, _RINGING = 57.0, 2.5  # us/ft
_SHORTEST = 5.0  # m
_COLLAR = 0.7  # m; the sonic jumps at each joint
_POROUS = 0.18  # v/v; rock as fast as steel has less
_CONDUCTIVE = 0.5  # ohm.m; and is far more resistive
_SHORTED = 0.05  # ohm.m; below any brine-filled rock
_PEGGED = 0.2  # ohm.m; the low end of a resistivity scale


def strike_casing(track: Track) -> None:
    if not track.is_log:
        return
    sonic, neutron, resistivity = track.log("DT"), track.log("NPHI"), track.log(RESISTIVITY)
    found = []
    rings = np.abs(sonic - _STEEL) <= _RINGING
    no_tight_rock = (neutron > _POROUS) | (resistivity < _CONDUCTIVE)
    for rows in track.runs(rings, _SHORTEST, _COLLAR):
        if rings[rows].mean() > 0.8 and no_tight_rock[rows].mean() > 0.5:
            reading = f"{np.nanmedian(sonic[rows]):.0f} us/ft"
            found.append(
                (rows, f"The sonic reads {reading}, as steel does, where other logs show no tight rock.")
            )
    for rows in track.runs(resistivity <= _PEGGED, _SHORTEST):
        level = np.median(resistivity[rows])
        from_the_top = np.isnan(resistivity[: rows.start]).all()
        if from_the_top and (level < _SHORTED or np.ptp(resistivity[rows]) == 0):
            found.append((rows, f"Resistivity reads {level:.2g} ohm.m from its first depth, as in steel."))
    for rows, evidence in found:
        for column in range(len(track.inputs)):
            track.strike(column, rows, "casing", evidence)
