from numpy.testing import assert_allclose

from bayes_petro.io.load import load_study, load_wells


def test_aliases_and_units_come_to_one_convention_in_the_file_s_row_order(las):
    curves = ("DEPT.F", "AC.US/M", "LFP_DEN.K/M3", "NEU.PU", "ILD.OHMM", "LLD.OHMM", "PHIE.V/V")
    (well,) = load_wells(las("1000.5 300 2400 25 3 4 .2\n1000 250 2500 15 5 6 .1", curves)).wells
    assert (well.name, well.depth_unit, list(well.file_depth)) == ("W-1", "ft", [1000.5, 1000])
    assert_allclose(well.depth, [304.9524, 304.8])
    assert_allclose(
        well.log_matrix(["DT", "RHOB", "NPHI", "RT"]), [[91.44, 2.4, 0.25, 4], [76.2, 2.5, 0.15, 6]]
    )
    assert well.core is None


def test_core_curves_in_a_las_file_are_told_from_interpreted_ones(las):
    curves = ("DEPT.M", "GR.", "PERM.MD", "CPOR.%")
    study = load_study(las("1 40 5 20\n2 50 6 -999.25\n3 60 7 10", curves))
    assert study.targets() == ("porosity",)
    assert_allclose(study.plugs("porosity", ("GR",)).logs, [[40], [60]])
