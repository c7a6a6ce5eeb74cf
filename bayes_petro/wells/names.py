"""Compare names as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

# Labels that nothing but a well has: an offshore block's, one that says so, an API number, a UWI.
_WELL_NAME = re.compile(
    r"([A-Z]{2}[ _])?(?!\d\d?/\d\d?-\d{4}$)\d{1,4}/\d\d?[A-Z]?-[A-Z]?-?\d.*"
    r"|(WELL|BOREHOLE|BH)[ _#-]*(\d.*|\b[A-Z])"
    r"|\d\d-\d{3}-\d{5}(-\d\d){0,2}"
    r"|\d{2,3}/\d\d-\d\d-\d{3}-\d\d ?W\d.*",
    re.IGNORECASE,
)
# No Western word has so many accented letters in a row, but Cyrillic or Greek read as Windows-1252 does.
_GARBLED = re.compile(r"[À-ÖØ-öø-ÿ]{4}|\b[À-ÖØ-öø-ÿ]{3}\b")


@cache
def squeeze(name: str) -> str:
    """Upper case, with letters and digits only."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).upper()


@cache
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


def is_distinctive(name: str) -> bool:
    """False for a name such as "2" or "B", which a core run or a facies could have as well."""
    return not re.fullmatch(r"\d{1,3}|\w", name.strip())


def is_well_name(label: str) -> bool:
    """True for "15/9-19 A" or "Well 3", but not for "A-1", which a zone or a rock type could be."""
    return bool(_WELL_NAME.fullmatch(label.strip()))


def is_garbled(name: str) -> bool:
    """Whether it looks like text that was read in the wrong encoding."""
    return bool(_GARBLED.search(name))


def could_be_one_well(name: str, other: str) -> bool:
    """Whether one name is the end or a short form of the other, as "19A" is of "15/9-19 A"."""

    def agree(a: str, b: str) -> bool:
        short, long = sorted((a, b), key=len)
        return a == b or (long.isalpha() and (long.startswith(short) or long.endswith(short)))

    return all(map(agree, reversed(well_key(name)), reversed(well_key(other))))


def named_alike(name: str, other: str) -> bool:
    """Whether two names follow one scheme, as "W2" and "W7" do, but a name and an API number do not."""
    return [part.isdecimal() for part in well_key(name)] == [part.isdecimal() for part in well_key(other)]
