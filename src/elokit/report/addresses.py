"""File names for players and pools."""

from __future__ import annotations

import functools
import hashlib
import re
import unicodedata

from elokit.model.names import FOLDED, Naming

_PLAIN = re.compile("[a-z0-9 ]{1,60}")
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d|index")  # Devices on Windows, and a folder's own page.


@functools.lru_cache(maxsize=100_000)
def file_stem(name: str, naming: Naming = FOLDED) -> str:
    """Safe on any disk and in any address. It depends on the name alone, so links outlive a rebuild."""
    key = naming.key(name)
    if _PLAIN.fullmatch(key) and not _RESERVED.fullmatch(key):
        return key.replace(" ", "-")
    letters = unicodedata.normalize("NFKD", key.lower()).encode("ascii", "ignore").decode().replace("'", "")
    readable = "-".join(re.findall("[a-z0-9]+", letters))[:40]
    return f"{readable or 'name'}_{hashlib.sha256(key.encode()).hexdigest()[:12]}"
