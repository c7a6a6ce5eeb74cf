import pytest

from bayes_petro.errors import InputError
from bayes_petro.io.load import load_study
from bayes_petro.io.meaning.tops import read_tops, tops_of
from bayes_petro.wells.well import Top


def test_tops(write):
    tops = read_tops(
        write("t.csv", "Well;Formation;Top MD (ft);Base MD (ft)\n15/9-A;Lower;200;300\n15/9-A;Upper;100;\n")
    )
    assert tops_of(tops, "15_9 a") == (Top("Upper", 30.48), Top("Lower", 60.96, 300 * 0.3048))
    assert tops_of(tops, "B") == ()
    bare = write("bare.csv", "Zone,Top\nUpper,100\n")
    assert tops_of(read_tops(bare, unit="m"), "any") == (Top("Upper", 100),)
    with pytest.raises(InputError, match="is not stated"):
        read_tops(bare)


TWO_ZONES = (Top("Elm", 1502), Top("Ash", 1508))


@pytest.mark.parametrize(
    "text",
    [
        "Zone,Top (mTVD),Top (mMD)\nElm,1400,1502\nAsh,1405,1508\n",
        "Zone,Top (m SS),Depth (m)\nElm,1400,1502\nAsh,1405,1508\n",
        "Zone,Top (m),MD (m)\nElm,1400,1502\nAsh,1405,1508\n",
        "Zone,Top,Top,Base\n,mTVDSS,m,mTVD\nElm,1400,1502,1405\nAsh,1405,1508,1410\n",
        "Zone,Top (m),Type\nElm,1400,TVD\nElm,1502,MD\nAsh,1405,TVD\nAsh,1508,MD\n",
        "Elm,1502\nAsh,1508\n",
        "Tops of the well\nElm\t1502\nAsh\t1508\n",
        "1502 Elm\n1508 Ash\n",
        "Oak-1;Elm;1502,0\nOak-1;Ash;1508,0\nOak-2;Elm;1602,5\n",
        "Couche,Toit (m)\nElm,1502\nAsh,1508\n",
        "Sondage,Zone,Top (m)\nOak-1,Elm,1502\nOak-1,Ash,1508\nOak-2,Elm,1602\nOak-2,Ash,1610\n",
        "Sondage,Zone,Top (m)\nOak-2,Elm,1402\nOak-1,Elm,1502\nOak-2,Ash,1410\nOak-1,Ash,1508\n",
        "Sondage,Zone,Top (m)\nOak-1,Elm,1502\nOak-1,Ash,1508\nOak-2,Yew,1402\n",
        "Zone,Top (m),Age,Pick by\nElm,1502,Jurassic,AB\nAsh,1508,Triassic,CD\n",
    ],
)
def test_the_same_tops_however_they_are_written(write, text):
    assert tops_of(read_tops(write("t.csv", text), unit="m"), "Oak-1") == TWO_ZONES


@pytest.mark.parametrize(
    "text",
    [
        "Zone,Top (mTVD)\nElm,-1400\nAsh,-1405\n",
        "Zone,Top (m)\nElm,-1400\nAsh,-1405\n",
        "Zone,Top (m),Reference\nElm,1400,TVDSS\nAsh,1405,TVDSS\n",
    ],
)
def test_vertical_depths_of_no_plain_kind_are_refused(write, text):
    with pytest.raises(InputError, match="shows vertical depths"):
        read_tops(write("t.csv", text))


def test_a_null_name_ends_the_zone_above(write):
    tops = read_tops(write("t.csv", "MD (m),Zone\n1502,Elm\n1506,-999.25\n1512,Ash\n1514,Yew\n1518,NULL\n"))
    assert tops_of(tops) == (Top("Elm", 1502, 1506), Top("Ash", 1512), Top("Yew", 1514, 1518))


def test_a_zone_that_a_fault_repeats_is_in_one_well(write):
    text = "Zone,Top (m),Age\nElm,1502,J\nAsh,1508,T\nElm,1520,J\nAsh,1530,T\n"
    assert len(tops_of(read_tops(write("t.csv", text)), "any")) == 4


def test_columns_are_named_by_header_or_position(write, study):
    path = write("t.csv", "Laag,Code,Een (m),Twee (m)\nElm,e,1400,1502\nAsh,a,1405,1508\n")
    with pytest.raises(InputError, match="--tops-columns"):
        read_tops(path)
    assert tops_of(read_tops(path, columns={"zone": 1, "top": "twee"})) == TWO_ZONES
    keys = 'tops = "t.csv"\ntops_columns = { zone = "Laag", top = 4 }'
    assert load_study(study("Depth (m),Por (%)\n101,12\n", keys)).wells[0].tops == TWO_ZONES
    with pytest.raises(InputError, match='no column "9"'):
        read_tops(path, columns={"top": 9})


def test_a_zone_has_one_spelling_in_all_wells(write):
    tops = read_tops(
        write("t.csv", "Well,Zone,Top (m)\nA,ELM FM,100\nB,Elm Fm.,100\nC,Elm Fm.,100\nC,Elm 2,110\n")
    )
    assert {top.zone for of_well in tops.values() for top in of_well} == {"Elm Fm.", "Elm 2"}


def test_points_between_thousands_are_not_read_as_metres(write):
    with pytest.raises(InputError, match="parts thousands"):
        read_tops(write("t.csv", "Zone;Top (m)\nElm;2.020\nAsh;2.080\n"))


@pytest.mark.parametrize(
    ("rows", "wells"),
    [
        ("A,Elm,1000\nB,Elm,1200", ["A", "B"]),
        ("7/1-1,Elm,1000\n7/1-1,Ash,1100\n7/1-2,Yew,1200", ["7/1-1", "7/1-2"]),
        ("Upper,Elm,1000\nUpper,Ash,1100\nLower,Yew,1200", [""]),
    ],
)
def test_wells_under_an_unknown_header_whose_tops_only_deepen(write, rows, wells):
    assert list(read_tops(write("tops.csv", f"Put,Zone,Top (m)\n{rows}\n"))) == wells
