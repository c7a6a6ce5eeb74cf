"""Which standard log a curve's name means."""

import re
from functools import cache

from bayes_petro.wells.names import squeeze

DEFAULT_INPUTS = ("GR", "DT", "RT", "SP", "RHOB", "NPHI")
OPTIONAL_INPUTS = ("PEF", "RSHAL", "RXO")  # where left-out wells favour them
POROSITY_LOGS = ("RHOB", "NPHI", "DT")  # in order of preference

# In order of preference. Interpreted curves (PHIE, SW, VSH, DPHI, ...) are on no list, so none is a default.
ALIASES: dict[str, tuple[str, ...]] = {
    name: tuple(aliases.split())
    for name, aliases in {
        "GR": "GR GAMMARAY GAMMA GRC GRCOR ECGR GREDTC SGR HSGR GRD GRS GRR GRN GRGC GRAX GRAM GRMA GRARC "
        "GAM GAMM GRTO HGR EHGR NGR NATURALGAMMA NATURALGAMMARAY TOTALGAMMARAY GAMN DGRC DGRCC ГК",
        "DT": "DT DTC DTCO AC DTP DT4P DT24 DTCOMP DTLN DTLF DTL DT35 ACC SONIC SON DELTAT ACOUSTIC SLOWNESS "
        "SONICTRANSITTIME SONICTRAVELTIME TRANSITTIME INTERVALTRANSITTIME COMPRESSIONALSLOWNESS "
        "COMPRESSIONALSONIC SONICSLOWNESS ACOUSTICTIME HAC DTCM",
        "RT": "RT RDEP RDEEP RD RESD RESDEEP DEEPRES DEEPRESISTIVITY RESISTIVITYDEEP TRUERESISTIVITY RTHRLT "
        "LLD HLLD RLLD RLA5 DDLL ILD RILD IDPH AT90 AHT90 AF90 AHF90 AO90 AHO90 RT90 M2R9 M2RX HDRS RTAO "
        "M1R9 HRD P40H A40H RACELM RPCEHM SEDP DEEPINDUCTION DEEPLATEROLOG RESISTIVITY RES",
        "SP": "SP SPONTANEOUSPOTENTIAL SELFPOTENTIAL SPC SPBR SPDH SPCG SSP SPBL ПС",
        "RHOB": "RHOB RHOZ DEN ZDEN DENS BULKDENSITY DENSITY DENB RHO8 RHOM ZDNC ROBB BDCM SBD2 HDEN BDEN "
        "ALCDLC BDCFM DENSITYBULK FORMATIONDENSITY RHO",
        "NPHI": "NPHI TNPH NPOR NEU NEUT CNL CNC CNCF CN NPHILS NPLS CNLS NPRL NPSS CNSS NPRS TNPL HNPO APLC "
        "BPHI NPHL CNPOR PHIN NEUTRON NEUTRONPOROSITY NEUTRONPOR POROSITYNEUTRON HNPH TNPS NPHS APSC "
        "NPRD NPDL CNDL",
        "CALI": "CALI CAL CALIPER CALLIPER HCAL CALS CALX CAL1 C1 CLDC DCALI HD HOLEDIAMETER",
        "DRHO": "DRHO HDRA ZCOR DENC DCOR DRH ALDCLC DENSITYCORRECTION",
        "PEF": "PEF PEFZ PE PEF8 PDPE PHOTOELECTRICFACTOR",
        "DTS": "DTS DTSM ACS DT4S DTSH SHEARSLOWNESS SHEARSONIC",
        "RMED": "RMED RESM ILM RILM IMPH AT30 AHT30 AF30 RT30 RLA3 M2R3 HMRS HRM MEDIUMRESISTIVITY",
        "RSHAL": "RSHAL RSHA RESS RSHALLOW LLS HLLS RLLS SFLU SFL SFLA AT10 AHT10 AF10 RT10 RLA1 M2R1 "
        "SHALLOWRESISTIVITY",
        "RXO": "RXO RXOZ RXO8 MSFL RMSFL MCFL MLL RMLL RMIC",
        "BS": "BS BITSIZE BIT",
        "TVD": "TVD TRUEVERTICALDEPTH TVDKB TVDRKB TVDRT DEPTHTVD",
    }.items()
}
_RANK = {alias: (name, rank) for name, aliases in ALIASES.items() for rank, alias in enumerate(aliases)}

# Words beside a mnemonic that make it another quantity, as in GR_DENS (grain density) or RHO_MA.
_OTHER_QUANTITY = frozenset(
    """CORE GRAIN GR MA MAT MATRIX FL FLUID MUD OIL GAS WATER W SH SHALE CL CLAY CLEAN SAND MIN MAX FLAG QC
    VSH VCL V PHI PHIE PHIT POR PORO POROSITY PERM K SW SYN SYNTH PRED CUT CUTOFF INDEX RATIO DIFF ERR UNC STD
    BASE BASELINE DENS DEN DENSITY SIZE DEPTH SHEAR S ST STONELEY SHALLOW MEDIUM MED MICRO SS LOG10 LN LG
    DRY PLUG CORR CORRECTION FAST SLOW XX YY DIPOLE FLEX ROP WOB RPM TORQUE FLOW TEMP PRES ECD TIME TENS
    """.split()  # noqa: SIM905
)
_SHEAR_WORDS = frozenset({"SHEAR", "S", "FAST", "SLOW", "XX", "YY", "DIPOLE"})
# A description that gives the lie to a name, and the words that would take that back.
_OTHER_DESCRIPTION = {
    "DT": (r"shear|stoneley|\bs-wave|temperature", r"compress|\bp-wave"),
    "RT": (r"shallow|medium|micro|flushed|(mud|fluid|water) resistivity|\btime\b", r"deep|true|real.time"),
    "RHOB": (r"(mud|fluid|grain|matrix) density|density porosity", r"bulk"),
}
# For each neutron scale: the words for it, and the mnemonics and units that imply it.
_MATRICES = {
    "limestone": ("LIMESTONE LIME LIM LS LST CALCITE", "NPHILS NPLS CNLS NPRL TNPL APLC NPHL LPU"),
    "sandstone": ("SANDSTONE SAND SAN SS SST QUARTZ", "NPHISS NPSS CNSS NPRS TNPS APSC NPHS SPU"),
    "dolomite": ("DOLOMITE DOLO DOL", "NPRD NPDL CNDL DPU"),
}
_DECORATED = 1000  # a plain alias beats one with a prefix or suffix


@cache
def alias_rank(mnemonic: str) -> tuple[str, int] | None:
    """The standard name and the preference (lowest first) of a mnemonic such as DEN, LFP_GR or RHOB:2."""
    if plain := _RANK.get(squeeze(mnemonic)):
        return plain
    words = re.findall(r"[^\W_]+", mnemonic.upper())
    if words[:1] == ["LOG"]:  # LOG_RT may be a logarithm
        return None if _RANK.get("".join(words[1:]), ("RT",))[0] == "RT" else _decorated("".join(words[1:]))
    for length in range(len(words) - 1, 0, -1):
        for start in range(len(words) - length + 1):
            rest = words[:start] + words[start + length :]
            stem = "".join(words[start : start + length])
            if stem in _RANK and len(rest) <= 2 and _only_decorate(rest, stem, has_prefix=start > 0):
                return _decorated(stem)
    numbered = re.fullmatch(r"(GR|SP|RHOB|NPHI|CALI|DTC|ILD|LLD)\d", squeeze(mnemonic))
    return _decorated(numbered[1]) if numbered else None


# Loose words such as RES or BIT mean a log only when they stand alone.
_ALONE_ONLY = frozenset({"RES", "RESISTIVITY", "BIT", "RHO", "C1", "HD", "PE", "CN", "SON", "DENSITY", "CAL"})


def _only_decorate(words: list[str], stem: str, *, has_prefix: bool) -> bool:
    """Whether the words beside an alias leave its meaning as it is."""
    name = _RANK[stem][0]
    if stem in _ALONE_ONLY:
        return False
    # While drilling, _RT marks any curve that was sent in real time, as in P16H_RT or CAL_RT.
    if stem == "RT" and has_prefix and any(re.fullmatch(r"(?!RUN|WELL)[A-Z]+\d+[A-Z]*", w) for w in words):
        return False
    for word in words:
        meaning = _RANK.get(word, ("",))[0]
        agrees = (
            meaning == name
            or (name == "DTS" and word in _SHEAR_WORDS)
            or (name == "NPHI" and matrix_in(word))
        )
        if not agrees and (word in _OTHER_QUANTITY or (meaning and stem == "RT" and has_prefix)):
            return False
    return True


def _decorated(stem: str) -> tuple[str, int]:
    name, rank = _RANK[stem]
    return name, rank + _DECORATED


def standard_name(mnemonic: str) -> str | None:
    found = alias_rank(mnemonic)
    return found[0] if found else None


def is_plain_alias(mnemonic: str) -> bool:
    return squeeze(mnemonic) in _RANK


def describes_another(name: str, description: str) -> bool:
    """Whether a description shows that it is not the standard log `name`, as "Shear slowness" does."""
    if name not in _OTHER_DESCRIPTION:
        return False
    against, in_favour = (re.search(words, description, re.IGNORECASE) for words in _OTHER_DESCRIPTION[name])
    return bool(against) and not in_favour


def matrix_in(text: str, *, in_prose: bool = False) -> str:
    """The one neutron scale that a mnemonic, unit or value names, or "". In prose SS may be short spacing."""
    words = set(re.findall(r"[^\W_]+", text.upper()))
    if in_prose and not words & {"MATRIX", "UNITS", "SCALE", "POROSITY"}:
        words -= {"SS", "LS"}
    found = [matrix for matrix, names in _MATRICES.items() if words & set(" ".join(names).split())]
    return found[0] if len(found) == 1 else ""
