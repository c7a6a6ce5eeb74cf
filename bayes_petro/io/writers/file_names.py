"""Name files after wells."""

import re
import unicodedata

_LONGEST_STEM = 60  # letters, of up to four bytes each


def free_stem(name: str, taken: set[str]) -> str:
    """A plain name that is not `taken`, even where the file system ignores case. It is added to those."""
    plain = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFKC", name))[:_LONGEST_STEM].strip("_-") or "well"
    stem, number = plain, 1
    while stem.casefold() in taken:
        number += 1
        stem = f"{plain}_{number}"
    taken.add(stem.casefold())
    return stem
