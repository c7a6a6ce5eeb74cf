"""The log viewer as a block of a page. page/templates/viewer.js draws what is packed here.

viewer = LogViewer()
for well in wells:
    viewer.add(well)
write_page(Page("Wells", sections=[Section("Logs", [viewer])]), path)
"""

import base64
import json
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from bayes_petro.report.tracks.scales import log_colour, log_tracks, target_scale
from bayes_petro.report.tracks.well_logs import TargetLog, WellLogs
from bayes_petro.wells.units import METRES, written_depth_unit

_DROPPED_BITS = 8  # of a float32's 23, which leaves the four digits that are shown
_LEAST_GAP = 1.5  # m; no line crosses a longer step, unless such steps are usual


class LogViewer:
    """Wells wait in a temporary file until the page is written. A page takes one viewer.

    Args:
        depth_unit: "m" or "ft"; by default each well's own.
    """

    def __init__(self, depth_unit: str | None = None) -> None:
        self.names: list[str] = []
        self._depth_unit = depth_unit
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._spool.close)

    def add(self, well: WellLogs) -> None:
        unit = well.depth_unit and (self._depth_unit or written_depth_unit(well.depth_unit))
        arrays = _Arrays(METRES.get(unit, 1.0))
        # Base 64 throughout, so that no name can be taken for markup.
        parts = json.dumps(_described(well, unit, arrays), allow_nan=False).encode(), arrays.packed()
        self._spool.seek(0, 2)
        self._spool.write(b" ".join(map(base64.b64encode, parts)) + b"\n")
        self.names.append(well.name)

    def packed_wells(self) -> Iterator[str]:
        self._spool.seek(0)
        for line in self._spool:
            yield line.decode().rstrip()


class _Arrays:
    """A well's arrays end to end. Adding one returns its start and stop there."""

    def __init__(self, metres: float) -> None:
        self.metres, self._words, self._count = metres, list[np.ndarray](), 0

    def add(self, values: np.ndarray, dropped_bits: int = _DROPPED_BITS) -> tuple[int, int]:
        usable = np.abs(values, dtype=float) < 1e38
        words = np.where(usable, values, np.nan).astype("<f4").view("<u4")
        self._words.append((words + (1 << dropped_bits >> 1)) >> dropped_bits << dropped_bits)
        self._count += len(words)
        return self._count - len(words), self._count

    def add_depths(self, depth: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
        """Also the rows that have a depth, from the top down, which is the order of all that goes with it."""
        rows = np.argsort(depth, kind="stable")[: np.isfinite(depth).sum()]
        steps = np.diff(depth[rows])
        usual = float(np.median(steps[steps > 0])) if (steps > 0).any() else _LEAST_GAP / 4
        return rows, {
            "depth": self.add(depth[rows] / self.metres, 0),
            "step": usual / self.metres,
            "gap": max(_LEAST_GAP, 4 * usual) / self.metres,
        }

    def packed(self) -> bytes:
        """Logs change slowly, so the steps between values compress well, once sorted by byte."""
        steps = np.diff(np.concatenate(self._words), prepend=np.uint32(0)).astype("<u4")
        packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
        return packer.compress(steps.view(np.uint8).reshape(-1, 4).T.tobytes()) + packer.flush()


def _described(well: WellLogs, unit: str, arrays: _Arrays) -> dict[str, Any]:
    rows, along = arrays.add_depths(well.depth)
    tracks = [
        [
            {"name": name, "unit": well.logs[name].unit, "colour": log_colour(name, place)}
            | {"values": arrays.add(well.logs[name].values[rows]), **scale._asdict()}
            | ({"faulty": arrays.add(well.faulty[name][rows])} if name in well.faulty else {})
            for place, (name, scale) in enumerate(track.items())
        ]
        for track in log_tracks(well.logs)
    ]
    strips = {"flag": well.flag, "net": well.net, "pay": well.pay}
    return {
        "name": well.name,
        "about": well.about,
        "unit": unit,
        "along": along,
        "tracks": tracks,
        "targets": [_target(each, rows, along, arrays) for each in well.targets],
        **{name: arrays.add(values[rows]) for name, values in strips.items() if values is not None},
        "netMeaning": well.net_meaning,
        "zones": [
            {
                "name": zone.name,
                "top": zone.top / arrays.metres,
                "base": np.fmax(zone.base, zone.top) / arrays.metres,
                "uncored": zone.name in well.uncored,
            }
            for zone in well.zones
        ],
    }


def _target(log: TargetLog, rows: np.ndarray, along: dict[str, Any], arrays: _Arrays) -> dict[str, Any]:
    if log.depth is not None:
        rows, along = arrays.add_depths(log.depth)
    plugs, plugs_along = arrays.add_depths(log.plugs.depth)
    return {
        "name": log.target.title,
        "unit": log.target.unit,
        **target_scale(log.target, log.field_values)._asdict(),
        "along": along,
        "quantiles": [arrays.add(values) for values in log.quantiles[rows].T],
        "plugs": {
            "along": plugs_along,
            "values": arrays.add(log.plugs.value[plugs]),
            "censored": arrays.add(log.plugs.censored[plugs]),
        },
    }
