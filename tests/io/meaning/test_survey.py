import numpy as np
import pytest
from numpy.testing import assert_allclose

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_wells
from bayes_petro.wells.survey import trajectory_of

# At 60 degrees throughout, so that TVD is half of the measured depth.
SLANT = "MD (m),Inclination (deg),Azimuth (deg)\n0,60,359\n90,60,359\n130,60,359\n"
CLIMB = "MD (m),INC (deg),AZI (deg)\n0,60,0\n100,60,0\n120,120,0\n"


@pytest.fixture
def load(las, write):
    def load(survey=SLANT, tops=None, keys="", logs='"w.las"'):
        las("\n".join(f"{depth} {depth} 2.3" for depth in range(100, 121)))
        for key, text in {"survey": survey, "tops": tops}.items():
            keys += f'\n{key} = "{write(f"{key}.csv", text).name}"' if text else ""
        return load_wells(write("study.toml", f'[[well]]\nname = "W"\nlogs = {logs}\n{keys}\n'))

    return load


@pytest.mark.parametrize(
    "survey",
    [
        SLANT,
        "Depth (ft);DEVI (rad);HAZI (rad)\n500;1,04719755;1\n0;1,04719755;1\n0;1,04719755;1\n",
        "WELL,MD (m),INCL,AZIM\nV,0,0,0\nV,200,0,0\nW,0,60,10\nW,100,60,10\n",
        "MD (m),INC,AZI,TVD (m)\n90,60,10,45\n130,60,10,65\n",
    ],
)
def test_a_survey_gives_the_well_its_tvd(load, survey):
    (well,) = load(survey).wells
    assert_allclose(well.curves["TVD"].values, well.depth / 2)


def test_a_survey_among_the_logs_is_used(load, write):
    write("deviation.csv", SLANT)
    (well,) = load(None, logs='["w.las", "deviation.csv"]').wells
    assert_allclose(well.curves["TVD"].values, well.depth / 2)


def test_curves_give_thickness_and_a_faulty_one_only_warns(las):
    curves = ("DEPT.M", "GR.GAPI", "DEVI.DEG", "HAZI.DEG")
    (well,) = load_wells(las("900 50 60 -999.25\n901 60 60 20\n902 55 60 20", curves)).wells
    assert_allclose(np.diff(well.curves["TVD"].values), 0.5)
    study = load_wells(las("900 50 60 20\n901 60 260 20", curves))
    assert "TVD" not in study.wells[0].curves
    assert any(note.level == "warning" and "gives no TVD" in note.text for note in study.notes)


@pytest.mark.parametrize(
    ("tops", "keys"),
    [
        ("ZONE,Top (mTVD)\nUpper,51\nLower,55\nDeep,900\n", ""),
        ("ZONE,TVDSS (m),TVD (m)\nUpper,1,51\nLower,5,55\n", ""),
        ("ZONE,Top TVDSS (m)\nUpper,31\nLower,35\n", "datum_elevation_m = 20"),
        ("ZONE,KB elevation (m),Z (m)\nUpper,20,-31\nLower,20,-35\n", "datum_elevation_m = 20"),
    ],
)
def test_vertical_tops_are_converted(load, tops, keys):
    (well,) = load(tops=tops, keys=keys).wells
    assert [top.zone for top in well.tops] == ["Upper", "Lower"]
    assert_allclose([top.depth for top in well.tops], [102, 110])


def test_a_tvd_curve_converts_tops_and_bases(load, las):
    las("100 80\n120 90", ("DEPT.M", "TVD.M"), name="t.las")
    tops = "ZONE,TOP TVD (m),BASE TVD (m)\nAbove,10,20\nUpper,81,84\n"
    (top,) = load(None, tops, logs='"t.las"').wells[0].tops
    assert (top.zone, top.depth, top.base) == ("Upper", 102, 108)


@pytest.mark.parametrize(
    ("survey", "tops", "keys", "message"),
    [
        (None, "ZONE,TVD (m)\nA,51\n", "", "no deviation survey or TVD curve"),
        (CLIMB, "ZONE,TVD (m)\nA,51\n", "", r"both at 102\.\d and at 117\.\d m"),
        (SLANT, "ZONE,TVDSS (m)\nA,31\n", "", "datum_elevation_m"),
        (SLANT, "ZONE,TVDSS (m)\nA,11\n", "datum_elevation_m = 40", "above sea level or below"),
        (SLANT, "ZONE,TVD (m)\nA,5100\n", "", "meets none"),
        (SLANT.replace("\n0,60,359", ""), "ZONE,TVD (m)\nA,95\n", "", "starts at 90 m in deviated hole"),
        (SLANT.replace(" (m)", ""), None, "", 'units = { survey = "m" }'),
        (SLANT.replace("90,60", "90,190"), None, "", "line 3: a station needs"),
        (SLANT.replace("90,60", "90,"), None, "", "line 3: the station lacks"),
        ("WELL,MD (m),INC,AZI\nOak-2,0,0,0\nOak-2,200,9,0\n", None, "", "no survey of well W, only of Oak-2"),
        ("MD (m),GR\n0,1\n200,2\n", None, "", "is no deviation survey"),
    ],
)
def test_what_is_ambiguous_is_refused(load, survey, tops, keys, message):
    with pytest.raises(InputError, match=message):
        load(survey, tops, keys)


def test_dorsets_angles_give_its_own_tvd(shared_data):
    (well,) = load_wells(shared_data / "dorset" / "well_2.las").wells
    logs = well.log_matrix(["INC", "AZIM", "TVD"])
    known = np.isfinite(logs).all(axis=1)
    inclination, azimuth, tvd = logs[known].T
    path = trajectory_of(well.depth[known], inclination, azimuth, tvd[0])
    assert_allclose(path.tvd[:-1], tvd, atol=0.2)
