"""What both chess federations need to know of the games: their clocks and their paperwork."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from elokit.model.start import Start

_IN_SECONDS = re.compile(r"(?:([0-9]{1,3})/)?([0-9]{1,6})(?:\+([0-9]{1,4}))?")
_US_NOTATION = re.compile(r"g/?([0-9]{1,3})(?:[;, ]*(?:d|\+|inc)/? ?([0-9]{1,3}))?")
CLOCK_IN_WORDS = re.compile(
    r"([0-9]{1,3}) ?(?:minutes?|mins?|m|')\.?(?: each| per player| for the game|/game|/end)?"
    r"(?: ?(?:\+|plus|with|and|,) ?([0-9]{1,3}) ?(?:seconds?|secs?|s|\"|'')(?![a-z])[^0-9]*(?:move (?:no\.? ?)?1\.?)?)?"
)


@dataclass(frozen=True, kw_only=True)
class ListEntry(Start):
    """A row of a FIDE list. `rating` and `k` are the standard ones, or those of a list of one kind."""

    faster: Mapping[str, tuple[int | None, int | None]] = field(default_factory=dict, hash=False)

    def as_start(self, **changes: Any) -> Start:
        return Start(**{each.name: getattr(self, each.name) for each in fields(Start)} | changes)


def minutes_for_60_moves(time_control: str) -> float | None:
    """Minutes, plus a minute for each second of increment. None unless the spelling is beyond doubt."""
    text = time_control.strip().lower().replace("’", "'").replace("”", '"')
    if match := CLOCK_IN_WORDS.fullmatch(text) or _US_NOTATION.fullmatch(text):
        return int(match[1]) + int(match[2] or 0)
    periods = [match for part in text.split(":") if (match := _IN_SECONDS.fullmatch(part))]
    if len(periods) <= text.count(":"):
        return None
    base, increment = int(periods[0][2]), int(periods[0][3] or 0)
    if base < 180:  # Bullet in seconds, or minutes as people write them: 3+2, 90+30.
        if len(periods) > 1 or periods[0][1] or periods[0][3] is None:
            return None
        return (base / 60 if base % 15 == 0 and increment <= 2 else base) + increment
    seconds = moves = 0
    for period in periods:
        span = min(int(period[1] or 60), 60 - moves)
        seconds += (int(period[2]) if moves < 60 else 0) + span * int(period[3] or 0)
        moves += span
    return seconds / 60


def has_unequal_clocks(time_control: str) -> bool:
    return bool(re.fullmatch(r"W(.+)-B(?!\1$).+", time_control.strip()))
