"""Whether both players moved. FIDE rates a game only if they did (B.02, 5.1)."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

BOTH_MOVED = 2
_USUAL_OPENING = re.compile(rb"\s*1\. ?[a-hN]\w{1,2} +(?:\{[^}]*\} +(?:1\.\.\. )?)?[a-hN]")
_TOKEN = re.compile(
    rb"\{[^}]*\}?|;[^\n]*|^%[^\n]*|(?P<later>(?:[2-9]|[0-9][0-9])\.)|(?P<move>[a-h][1-8]|O-O)[^\s{]*", re.MULTILINE
)
_LONGEST_REMEMBERED = 200


def half_moves(text: bytes, starts: Sequence[int], stops: Sequence[int]) -> NDArray[np.int8]:
    """For the moves between each start and stop: 0, 1, or `BOTH_MOVED`. Few games need more than a glance."""
    counts = np.full(len(starts), BOTH_MOVED, np.int8)
    is_usual = np.fromiter(map(bool, map(_USUAL_OPENING.match, repeat(text), starts, stops)), bool, len(starts))
    for game in np.flatnonzero(~is_usual).tolist():
        moves = text[starts[game] : stops[game]]
        counts[game] = _remembered(moves) if len(moves) < _LONGEST_REMEMBERED else _count(moves)
    return counts


def _count(moves: bytes) -> int:
    """A move number above 1 shows a game that went on, even if its first moves are not given."""
    count = 0
    for token in _TOKEN.finditer(moves):
        count += bool(token["move"])
        if token["later"] or count == BOTH_MOVED:
            return BOTH_MOVED
    return count


_remembered = lru_cache(256)(_count)
