"""The items of a log file's header that we use."""

from bayes_petro.wells.neutron import is_matrix_item

INDEX_ITEMS = ("STRT", "STOP", "STEP")
# Where the well is and what its depths are measured from. Files list these among their parameters too.
POSITION_ITEMS = frozenset(
    """EKB EDF EGL EPD APD ELEV EREF DREF ELZ KB DF GL PDAT LMF DMF LATI LAT LONG LON X Y XCOORD YCOORD
    XWELL YWELL GDAT HZCS UTM SECT TOWN RANG""".split()  # noqa: SIM905
)


def is_kept_parameter(mnemonic: str, description: str) -> bool:
    return mnemonic.upper() in POSITION_ITEMS or is_matrix_item(mnemonic, description)
