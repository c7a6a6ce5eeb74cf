"""Know our own results by their content, so that those in a folder of logs are not read as logs."""

import re
import zipfile
from pathlib import Path

MAKER = "bayes-petro"
_LONGEST_HEADER = 400_000  # bytes of a LAS file of ours, which may list thousands of curves
_TABLES = re.compile(
    rb"DEPT,\w+_Q10,|WELL,CORE,DEPT \(\w+\),CORE_DEPT |well,zone,top,base,depth_unit,|zone,wells,depth_unit,"
    rb"|(well,zone,top|zone),depth_unit,draw,|well,core,shift_m,status,"
)


def is_result(path: Path) -> bool:
    try:
        if path.suffix.lower() == ".xlsx":
            with zipfile.ZipFile(path) as book, book.open("docProps/core.xml") as properties:
                return f"<dc:creator>{MAKER}<".encode() in properties.read(_LONGEST_HEADER)
        with path.open("rb") as file:
            start = file.read(_LONGEST_HEADER)
    except (OSError, KeyError, zipfile.BadZipFile):  # reading it as logs will say why
        return False
    header = start.partition(b"\n")[0].replace(b'"', b"")
    return bool(_TABLES.match(header)) or f"\nMade by: {MAKER}".encode() in start
