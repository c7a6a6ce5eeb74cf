import numpy as np
import pytest
from dliswriter import DLISFile

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_wells

RISING = np.arange(5.0)
MAIN = ({"index_type": "BOREHOLE-DEPTH"}, {"TDEP": ("m", 100 + RISING), "GR": ("gAPI", 40 + RISING)})


@pytest.fixture
def dlis(tmp_path):
    def dlis(*frames, **parameters):
        file = DLISFile()
        logical = file.add_logical_file()
        logical.add_origin("ORIGIN", well_name="W")
        for i, (options, curves) in enumerate(frames):
            channels = [logical.add_channel(name, units=u, data=data) for name, (u, data) in curves.items()]
            logical.add_frame(f"F{i}", channels=channels, **options)
        for name, value in parameters.items():
            logical.add_parameter(name, values=[value])
        file.write(tmp_path / "a.dlis", output_chunk_size=2**16)
        return tmp_path / "a.dlis"

    return dlis


@pytest.mark.parametrize(
    ("index_type", "name", "unit"),
    [(None, "CALI", "in"), (None, "STANDOFF", "mm"), ("VERTICAL-DEPTH", "DEPTH", "m"), ("TIME", "T", "s")],
)
def test_frames_that_are_not_by_measured_depth_are_skipped(dlis, index_type, name, unit):
    other = ({"index_type": index_type}, {name: (unit, 8 + RISING), "SP": ("mV", RISING)})
    (well,) = load_wells(dlis(other, MAIN)).wells
    assert (list(well.depth), list(well.curves)) == (list(100 + RISING), ["GR"])
    with pytest.raises(InputError, match="depth"):
        load_wells(dlis(other))


@pytest.mark.parametrize("index_type", [None, "VERTICAL-DEPTH"])
def test_a_channel_named_as_measured_depth_serves(dlis, index_type):
    vertical = {"V": ("m", 90 + RISING)} if index_type else {}
    (well,) = load_wells(dlis(({"index_type": index_type}, vertical | MAIN[1]))).wells
    assert list(well.depth) == list(100 + RISING)


def test_a_spacing_in_another_unit_must_be_the_same_length(dlis):
    def spaced(value, unit):
        options = {"index_type": "BOREHOLE-DEPTH", "spacing": {"value": value, "units": unit}}
        return dlis((options, {"TDEP": ("in", 6 * RISING), "GR": ("gAPI", RISING)}))

    assert load_wells(spaced(0.5, "ft")).wells[0].depth_unit == "in"
    with pytest.raises(InputError, match="depth units disagree"):
        load_wells(spaced(6, "ft"))


def test_a_frame_with_a_channel_that_is_not_defined(dlis):
    def broken(*frames):
        path = dlis(*frames)
        path.write_bytes(path.read_bytes().replace(b"LOST", b"GONE", 1))
        return path

    faulty = (MAIN[0], {"DEPT": ("m", RISING), "LOST": ("mV", RISING)})
    study = load_wells(broken(faulty, MAIN))
    assert list(study.wells[0].curves) == ["GR"]
    assert any(note.level == "warning" and "does not define" in note.text for note in study.notes)
    with pytest.raises(InputError, match="does not define"):
        load_wells(broken(faulty))


def test_the_neutron_matrix_is_read_from_the_parameters(dlis):
    path = dlis((MAIN[0], MAIN[1] | {"NPHI": ("m3/m3", RISING / 20)}), MATR="SANDSTONE")
    assert load_wells(path).wells[0].curves["NPHI"].matrix == "sandstone"
