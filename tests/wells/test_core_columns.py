import pytest

from bayes_petro.io.formats.headers import heading
from bayes_petro.wells.core_columns import depth_kind, measure_of
from bayes_petro.wells.mnemonics import standard_name


@pytest.mark.parametrize(
    ("name", "headers"),
    [
        ("GR", ["gr", "Gamma Ray (API)", "GR_EDTC", "LFP_GR", "GR1", "GR.GAPI", "ARC_GR_EDIT"]),
        ("DT", ["AC", "DTCO", "DTC .uspf", "Sonic [µs/ft]", "DT_us_ft", "DT (μs/m)"]),
        ("RHOB", ["ZDEN", "Bulk density, g/cc", "RHOB_EDIT", "Density (kg/m3)"]),
        ("NPHI", ["TNPH", "Neutron porosity (%)", "NPHI_LS", "CNC"]),
        ("RT", ["ILD", "Deep resistivity (Ω·m)", "AT90", "RT_ohmm", "RDEP"]),
        (
            None,
            [
                "Gr.dens.",
                "Grain density",
                "VSH_GR",
                "DT_SHEAR_X",
                "RHO_MA",
                "PHIE",
                "LOG_RT",
                "ILD_log10",
                "SW",
                "DPHI",
                "Density porosity",
                "Sonic porosity",
            ],
        ),
    ],
)
def test_log_names(name, headers):
    assert {header: standard_name(heading(header).name) for header in headers} == dict.fromkeys(headers, name)


@pytest.mark.parametrize(
    ("meaning", "headers"),
    [
        (
            ("permeability", "gas, horizontal"),
            ["Kg, hor. (mD)", "CKHG", "KN2H", "Horizontal air permeability", "Kah", "Permeability Kair hor."],
        ),
        (
            ("permeability", "Klinkenberg, vertical"),
            ["KLV", "Kl, vert.", "CKVL", "Klinkenberg perm vertical (md)"],
        ),
        (("permeability", "gas, stressed"), ["Kair @ 800 psi (mD)", "Permeability (air, NOB, mD)"]),
        (("permeability", "not stated"), ["k", "CORE_PERM", "Perm_mD", "Permeability (10-3 μm2)", "CPERM"]),
        (("porosity", "helium"), ["He Por (%)", "Porosity (Helium)", "HEPOR"]),
        (
            ("porosity", "not stated"),
            ["CPOR", "Poro_percent", "φ (%)", "Por%", "CorePorosity", "Porosity (p.u.)"],
        ),
        (
            None,
            [
                "Kv/Kh",
                "K (%)",
                "KH (mD.m)",
                "KLOGH",
                "MPERM",
                "Log10 k",
                "NMR porosity",
                "1/Pm, hor.",
                "Pore volume (cc)",
            ],
        ),
    ],
)
def test_core_measurements(meaning, headers):
    measures = {header: measure_of(heading(header).name, heading(header).unit) for header in headers}
    assert {header: m and (m.target.name, m.basis) for header, m in measures.items()} == dict.fromkeys(
        headers, meaning
    )


@pytest.mark.parametrize(
    ("kind", "headers"),
    [
        ("plain", ["DEPT", "MD", "Depth (m MD)", "Measured Depth [ft]", "Sample depth", "TDEP"]),
        ("log", ["Log depth", "Shifted depth (m)", "DEPTH_CORR"]),
        ("core", ["Driller's depth", "Core depth"]),
        ("top", ["D_from_ft", "Top (m)", "Top MD"]),
        (None, ["TVD", "Depth TVDSS", "Perm (mD)", "Depth shift", "K md", "Permeability to air"]),
    ],
)
def test_depth_columns(kind, headers):
    assert {header: depth_kind(header) for header in headers} == dict.fromkeys(headers, kind)
