"""What is read from a log's header reaches the results."""

import numpy as np
import pytest

import bayes_petro as bp

DEPTH = np.arange(100, 130, 0.5)
POROSITY = np.random.default_rng(0).uniform(0.08, 0.3, len(DEPTH)).round(3)


@pytest.fixture
def neutron(las):
    """A sandstone, which the limestone scale reads 0.04 low."""

    def neutron(mnemonic, name, items=""):
        reading = POROSITY - 0.04 * (mnemonic == "NPLS")
        core = POROSITY + np.random.default_rng(ord(name)).normal(0, 0.004, len(DEPTH))
        data = "\n".join(" ".join(map(str, row)) for row in zip(DEPTH, reading, core, strict=True))
        curves = ("DEPT.M", f"{mnemonic}.V/V", "CPOR.V/V")
        return las(data, curves, well=f"WELL. {name} :\n{items}", name=f"{name}.las")

    return neutron


@pytest.mark.parametrize("training", [("NPSS", "NPSS"), ("NPSS", "NPLS")])
def test_either_neutron_scale_gives_the_same_porosity(neutron, tmp_path, training):
    bp.fit([neutron(*well) for well in zip(training, "AB", strict=True)], out=tmp_path / "m.nc", jobs=1)
    for mnemonic in ("NPSS", "NPLS"):
        curves = bp.predict(tmp_path / "m.nc", neutron(mnemonic, "C"), new=True, jobs=1).curves
        np.testing.assert_allclose(curves["PHI_Q50"], POROSITY, atol=0.006)


def test_the_last_zone_of_a_file_that_is_cut_short_reaches_its_stop(neutron, write, tmp_path):
    bp.fit(neutron("NPSS", "A"), out=tmp_path / "m.nc", jobs=1)
    logs, tops = neutron("NPSS", "C", "STRT.M 100 :\nSTOP.M 160 :"), write("t.csv", "Zone,Top (m)\nSand,100")
    (zone,) = bp.zones(tmp_path / "m.nc", logs, tops=tops, jobs=1).table.itertuples()
    assert (zone.base, zone.unlogged_share) == (160, pytest.approx(0.5, abs=0.01))
