"""Go's ranks on the scale of the European Go Federation."""

from __future__ import annotations

import re

_RANK = re.compile(r"([0-9]{1,2})[ -]?(k|kyu|d|dan|p|pro)", re.IGNORECASE)
RANKS = (
    {f"{kyu}k": 2100.0 - 100 * kyu for kyu in range(30, 0, -1)}
    | {f"{dan}d": 2000.0 + 100 * dan for dan in range(1, 10)}
    | {f"{dan}p": 2670.0 + 30 * dan for dan in range(1, 10)}
)


def rank_value(text: str) -> float | None:
    """The rating at which a declared rank such as "5k" or "2 dan" starts. None if the text is no rank."""
    found = _RANK.fullmatch(text.strip())
    return RANKS.get(f"{int(found[1])}{found[2][0].lower()}") if found else None
