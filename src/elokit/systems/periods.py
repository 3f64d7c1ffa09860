"""Rating periods from dates, and how many of them a player has let pass."""

from __future__ import annotations

import math

import numpy as np

from elokit.model.arrays import Floats
from elokit.model.times import DAY
from elokit.systems.kernel import State, jitable

_DAYS_SINCE_MONDAY = 3  # 1 January 1970 was a Thursday.
_UNDATED = math.inf  # In place of a last period, for a player who has had only undated games.


def period_numbers(period: str, times: Floats) -> Floats:
    """Each time's period, counted from 1970 in UTC. NaN, for a game that is its own period, equals no other."""
    if period == "game":
        return np.full(len(times), math.nan)
    days = np.floor(times / DAY)
    if period == "month":
        months = np.nan_to_num(days).astype(np.int64).astype("datetime64[D]").astype("datetime64[M]")
        return np.where(np.isnan(days), math.nan, months.astype(np.int64))
    return days if period == "day" else np.floor((days + _DAYS_SINCE_MONDAY) / 7)


@jitable
def catch_up(s: State, player: int, field: int, period: float) -> float:
    """Move the player's last period, kept in `field`, up to this one, and give the number of steps.

    It is none for a newcomer or a deviation just given, and one where either end has no date.
    """
    last: float = s.players[player, field]
    if math.isnan(last):
        s.players[player, field] = _UNDATED if math.isnan(period) else period
        return 0.0
    if math.isnan(period):
        return 1.0
    if last == _UNDATED:
        s.players[player, field] = period
        return 1.0
    s.players[player, field] = max(period, last)
    return max(period - last, 0.0)
