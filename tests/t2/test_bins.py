import numpy as np
import pytest

from bayes_petro.errors import InputError
from bayes_petro.t2.bins import BinOptions, read_t2
from bayes_petro.wells.well import Curve, Well

BINS = np.tile(np.arange(1.0, 13) / 4, (6, 1))
RANGE = BinOptions(t2_range=(1, 2048))
TIMES = 2.0 ** np.arange(12)


def well_with(names, values=BINS, unit="pu", **others):
    """The curves stand in alphabetical order, as many exports have them."""
    curves = {name: Curve(values[:, at], unit, name) for at, name in enumerate(names)} | {
        name: Curve(array, unit, name) for name, array in others.items()
    }
    return Well("W", np.arange(6.0), np.arange(6.0), "m", dict(sorted(curves.items())), origin="w.las")


def numbered(pattern, count=12):
    return [pattern.format(number) for number in range(1, count + 1)]


@pytest.mark.parametrize(
    "pattern", ["TPOR{:02d}", "P{}", "T2{}", "T2_DIST[{}]", "bin {}", "{}", "T2_{} (pu)"]
)
def test_numbered_curves_come_in_numeric_order(pattern):
    log = read_t2(well_with(numbered(pattern), GR=np.ones(6), AT90=np.ones(6)), RANGE)
    np.testing.assert_array_equal(log.amplitudes, BINS)
    np.testing.assert_allclose(log.times_ms, TIMES)
    assert log.unit == "%"


@pytest.mark.parametrize(
    "pattern", ["{t}ms", "T2_{t}MS", "T2{t}ms", "{t} ms", "T2.{t}ms", "BIN{i}_{t}ms", "T2 {t} (ms)"]
)
@pytest.mark.parametrize("point", [".", "p"])
def test_times_come_from_names(pattern, point):
    names = [pattern.format(i=at, t=f"{time / 2:g}".replace(".", point)) for at, time in enumerate(TIMES)]
    log = read_t2(well_with(names, BVI_33ms=np.ones(6)), BinOptions())
    np.testing.assert_array_equal(log.amplitudes, BINS)
    np.testing.assert_array_equal(log.times_ms, TIMES / 2)


def test_an_array_curve_and_a_falling_list_of_times():
    well = well_with([], T2_DIST=BINS, ECHO=np.ones((6, 300)))
    log = read_t2(well, BinOptions("t2dist", times=TIMES[::-1]))
    np.testing.assert_array_equal(log.amplitudes, BINS[:, ::-1])
    np.testing.assert_array_equal(log.times_ms, TIMES)


def test_a_depth_with_a_null_bin_is_null_and_counted():
    values = BINS.copy()
    values[2, 5] = np.nan
    well = well_with([], T2=values)
    log = read_t2(well, RANGE)
    assert np.isnan(log.amplitudes[2]).all()
    assert "1 depths lack some bins" in log.notes[-1].text
    assert np.isnan(well.curves["T2"].values).sum() == 1


@pytest.mark.parametrize(("scale", "label", "unit"), [(1, "", "%"), (0.01, "", "v/v"), (1, "v/v", "%")])
def test_a_unit_read_from_the_values_is_announced(scale, label, unit):
    log = read_t2(well_with(numbered("P{}"), BINS * scale, label), RANGE)
    assert log.unit == unit
    assert f"read as {unit}" in log.notes[-1].text


@pytest.mark.parametrize(
    ("well", "options", "message"),
    [
        (well_with(numbered("P{}")), BinOptions(), "--t2-range"),
        (well_with(numbered("P{}", 7)), BinOptions("P", (1, 64)), "7 bins"),
        (well_with([], T2=np.ones((6, 129))), RANGE, "129 bins"),
        (well_with(["GR"]), RANGE, "no T2 bins"),
        (well_with(numbered("P{}"), T2=BINS), RANGE, "Pick one with --bins"),
        (well_with([*numbered("P{}", 11), "P13"]), RANGE, "no bin between P11 and P13"),
        (well_with([*numbered("P{}", 11), "P01"]), RANGE, "are one bin"),
        (well_with(numbered("P{}")), BinOptions(times=[1, 2, 3]), "lists 3"),
        (well_with(numbered("P{}")), BinOptions(t2_range=(0, 10)), "above zero"),
        (well_with(numbered("P{}")), BinOptions(t2_range=(100, 10)), "rise"),
        (well_with(numbered("{}ms")), RANGE, "disagree"),
        (well_with([*numbered("T2_{}ms", 11), "T2_0_5ms"]), BinOptions(), "0p5ms"),
        (well_with(numbered("P{}"), BINS * np.nan), RANGE, "no depth"),
    ],
)
def test_refusals_name_the_file_and_the_cause(well, options, message):
    with pytest.raises(InputError, match=f"w.las.*{message}"):
        read_t2(well, options)


@pytest.mark.parametrize("pattern", ["Q{}B", "T2_{:02d}_MRIL", "BIN[{}]_RT", "P{}_R2X"])
def test_bins_with_a_suffix(pattern):
    np.testing.assert_array_equal(read_t2(well_with(numbered(pattern)), RANGE).amplitudes, BINS)


def test_two_sets_that_differ_in_their_suffix_are_not_mixed():
    well = well_with(numbered("Q{}A") + numbered("Q{}B"), np.hstack([BINS, 2 * BINS]))
    with pytest.raises(InputError, match="Q1A to Q12A; Q1B to Q12B"):
        read_t2(well, BinOptions("Q", RANGE.t2_range))
    np.testing.assert_array_equal(read_t2(well, BinOptions("Q1B", RANGE.t2_range)).amplitudes, 2 * BINS)


def test_plain_bins_go_before_those_with_a_suffix():
    well = well_with(numbered("P{}") + numbered("P{}_ERR"), np.hstack([BINS, BINS / 9]))
    np.testing.assert_array_equal(read_t2(well, RANGE).amplitudes, BINS)
