"""A season: a span of time within a pool."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.times import DAY, to_seconds


@dataclass(frozen=True, kw_only=True)
class Season:
    """The beginning of a season, which is also the end of the one before."""

    name: str
    day: date  # In the league's time zone.
    at: float  # The instant.
    is_timed: bool = False  # Whether it begins in the course of its day.
    carry: float = 1.0
    pool: str = ""  # No name means every pool.
    last_game: int | None = None  # The latest game entered when it was declared; None if it was dated ahead.
    retired: tuple[str, ...] = ()  # Those who had left by then, and so are not in the last one's final table.

    def has_begun_by(self, time: Any) -> Any:
        """For a time or an array of them. A bare day goes by the calendar, and an instant by the clock."""
        first_day = to_seconds(self.day) + DAY * self.is_timed
        return np.where(time % DAY == 0, time >= first_day, time >= self.at)

    def is_due(self, now: float) -> bool:
        """A season that was dated ahead waits for a game on or after its date, since ratings never read a clock."""
        return self.last_game is not None or bool(self.has_begun_by(now))

    def surely_holds(self, time: float | None, number: int) -> bool:
        """Whether a game is in this season or after, given that the same is true of every game that follows it."""
        if time is None:
            return self.last_game is not None and number > self.last_game
        return bool(self.has_begun_by(time))

    def first_game(self, games: Games) -> int:
        """Of games in order, the first in this season or after. Where dates cannot say, the order of entry does."""
        time = np.full(len(games), math.nan) if games.time is None else games.time
        first = int(np.append(self.has_begun_by(time), True).argmax())
        if self.last_game is None:
            return first
        is_new = (np.isnan(time) | (time == to_seconds(self.day))) & (games.numbers() > self.last_game)
        return int(np.flatnonzero(~is_new[:first]).max(initial=-1)) + 1


class Span(NamedTuple):
    """A season with both its ends. The games before the first season make one too."""

    name: str
    opening: Season | None
    closing: Season | None


def seasons_in(pool: str, seasons: Iterable[Season]) -> list[Season]:
    """A pool's seasons in order. Its own takes the place of one of the same name that is for all."""
    own = sorted((each for each in seasons if fold(each.pool) in ("", fold(pool))), key=lambda each: bool(each.pool))
    return sorted({fold(each.name): each for each in own}.values(), key=lambda each: each.at)


def spans_of(seasons: Sequence[Season]) -> list[Span]:
    """Of one pool's seasons."""
    if not seasons:
        return []
    names = [f"Before {seasons[0].name}", *(each.name for each in seasons)]
    return list(map(Span, names, [None, *seasons], [*seasons, None]))


def first_games(seasons: Sequence[Season], games: Games) -> list[int]:
    """Each season's `first_game`, none later than the next one's."""
    firsts = np.array([season.first_game(games) for season in seasons], int)
    return list(np.minimum.accumulate(firsts[::-1])[::-1].tolist())
