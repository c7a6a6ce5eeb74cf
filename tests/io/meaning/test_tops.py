import pytest

from bayes_petro.errors import InputError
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
