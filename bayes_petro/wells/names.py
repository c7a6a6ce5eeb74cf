"""Compare names as people type them."""

import re
import unicodedata
from collections.abc import Iterable


def squeeze(name: str) -> str:
    """Upper case, with letters and digits only."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).upper()


def well_key(name: str) -> tuple[str, ...]:
    """Equal for spellings of one well: "NO_15-9-19_A" and "15/9-19 a", but not "1-12" and "11-2"."""
    parts = re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", name).upper())
    if len(parts) > 3 and parts[0] == "NO":  # the country prefix of Norwegian wellbores
        parts = parts[1:]
    # Spaces between words do not count; those between numbers do.
    joined = re.sub(r"(?<=\D) (?=\D)", "", " ".join(part.lstrip("0") or "0" for part in parts))
    return tuple(joined.split()) or (name,)


def match_well(name: str, known: Iterable[str]) -> str | None:
    """The one name in `known` that spells the same well, whatever the case and separators."""
    known = list(known)
    if name in known:
        return name
    matches = [other for other in known if well_key(other) == well_key(name)]
    return matches[0] if len(matches) == 1 else None
