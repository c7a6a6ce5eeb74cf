import pytest

from bayes_petro.wells.mnemonics import standard_name


@pytest.mark.parametrize(
    ("name", "mnemonics"),
    [
        ("RT", ["LFP_RT", "RUN1_RT", "P40H_RT", "RT_FINAL", "HRD"]),
        ("GR", ["GR_RT", "GAMN", "ГК"]),
        ("DTS", ["DTS_FAST", "DTSM_SLOW"]),
        ("NPHI", ["NPHI_SAND", "TNPH_SS", "NPRD"]),
        (None, ["ROP5_RT", "P16H_RT", "WOB_RT", "CAL_RT", "DT_FAST", "DT_SLOW", "ROP_SP", "RHOB_SS"]),
    ],
)
def test_prefixes_and_suffixes(name, mnemonics):
    assert {mnemonic: standard_name(mnemonic) for mnemonic in mnemonics} == dict.fromkeys(mnemonics, name)
