"""A round that a player sits out."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field


@dataclass(frozen=True)
class Bye:
    """It counts in an event's standings and pairings, and moves no rating."""

    player: str
    points: float | None  # 1, 0.5 or 0. None if the file gives no result for it.
    _: KW_ONLY
    is_allocated: bool = False  # Given by the pairing, not asked for by the player.
    rating: float | None = None  # As printed.
    labels: Mapping[str, str] = field(default_factory=dict, hash=False)  # A game's labels: event, stage and so on.
    time: float = field(default=math.nan, compare=False)
    file: str | None = None
    line: int | None = None
