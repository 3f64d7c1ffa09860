"""Whether both players moved. FIDE rates a game only if they did (B.02, 5.1)."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

BOTH_MOVED = 2
_USUAL_OPENING = re.compile(rb"\s*1\. ?[a-hN]\w{1,2} +(?:\{[^}]*\} +(?:1\.\.\. )?)?[a-hN]")
_TOKEN = re.compile(
    rb"\{[^}]*\}?|;[^\n]*|^%[^\n]*|(?P<later>(?:[2-9]|[0-9][0-9])\.)|(?P<move>[a-h][1-8]|O-O)[^\s{]*", re.MULTILINE
)
_FIRST_GAMES = 2**14  # Bytes.


def is_site_rated(text: bytes) -> bool:
    """Whether these games are a site's own export, which shows what each did to the site's ratings."""
    return text.find(b'RatingDiff "', 0, _FIRST_GAMES) >= 0


def half_moves(text: bytes, starts: Sequence[int], stops: Sequence[int]) -> NDArray[np.int8]:
    """For the moves between each start and stop: 0, 1, or `BOTH_MOVED`. Few games need more than a glance."""
    counts = np.full(len(starts), BOTH_MOVED, np.int8)
    is_usual = np.fromiter(map(bool, map(_USUAL_OPENING.match, repeat(text), starts, stops)), bool, len(starts))
    for game in np.flatnonzero(~is_usual).tolist():
        counts[game] = count_half_moves(text[starts[game] : stops[game]])
    return counts


def count_half_moves(moves: bytes) -> int:
    """Up to `BOTH_MOVED`. A move number above 1 shows a game that went on, even if its first moves are not given."""
    count = 0
    for token in _TOKEN.finditer(moves):
        count += bool(token["move"])
        if token["later"] or count == BOTH_MOVED:
            return BOTH_MOVED
    return count
