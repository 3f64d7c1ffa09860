"""Which list each game is rated from and which it is rated on. A month is counted as 12 * year + month - 1."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import NamedTuple

from elokit.model.errors import DataError
from elokit.model.games import Games
from elokit.model.times import DAY, day_of, to_seconds
from elokit.systems.events import Event, events_of, game_days, texts
from elokit.systems.fide.editions import HALVES_AWAY_FROM, NEWEST, Edition, edition_on, last_day_of

LONGEST_EVENT = 30 * DAY  # A longer one is rated month by month.
_CLOSING_DAYS = 3  # 7.1.3
_LAST_DAYS = to_seconds(date.max) - _CLOSING_DAYS * DAY


def month_of(day: date) -> int:
    return 12 * day.year + day.month - 1


def first_day(month: int) -> date:
    return date(min(month // 12, date.max.year), month % 12 + 1, 1)


def parsed_month(text: str) -> int | None:
    match = re.fullmatch(r"([12][0-9]{3})-(0[1-9]|1[0-2])(-01)?", text)
    return 12 * int(match[1]) + int(match[2]) - 1 if match else None


class Timing(NamedTuple):
    event: str  # Games outside any event make one for each list.
    edition: Edition
    rated_from: int  # The list in force.
    rated_on: int
    is_dated: bool


@dataclass(frozen=True)
class Calendar:
    speed: str
    pinned: str | None = None  # An edition's name.
    rated_on: int | None = None  # The one list for all games.
    floor: int | None = None  # Instead of the edition's.

    def edition(self, day: date | None) -> Edition:
        """Without a date it is the newest: nothing here reads the clock."""
        edition = edition_on(last_day_of(self.pinned) if self.pinned else day or NEWEST.since, self.speed)
        return edition if self.floor is None else replace(edition, floor=self.floor)

    def rounds_halves_away(self, month: int) -> bool:
        return (last_day_of(self.pinned) if self.pinned else first_day(month)) >= HALVES_AWAY_FROM

    def list_in_force(self, day: date) -> int:
        return month_of(day) - month_of(day) % self.edition(day).months_a_list

    def list_after(self, day: date) -> int:
        return self.list_in_force(day) + self.edition(day).months_a_list

    def timings(self, games: Games) -> list[Timing]:
        timing = cache(self._timing)
        timings = []
        for game, (event, day, named) in enumerate(
            zip(events_of(games), game_days(games).tolist(), texts(games, "list"), strict=True)
        ):
            if named and parsed_month(named) is None:
                raise DataError(games.problem(game, f"the list is {named!r}. Write its month as 2026-04."))
            is_long = event.end - event.start > LONGEST_EVENT and not math.isnan(day)
            timings.append(timing(event, day if is_long else None, named))
        return timings

    def _timing(self, event: Event, own_day: float | None, named_list: str) -> Timing:
        start = day_of(event.start if own_day is None else own_day)
        closing = (_CLOSING_DAYS - 1) * DAY if event.key and event.end < _LAST_DAYS else 0
        end = day_of(event.end + closing if own_day is None else own_day)
        rated_on = parsed_month(named_list) or self.rated_on
        if start is None and rated_on:
            start = first_day(rated_on - 1)
        rated_on = rated_on or self.list_after(end or start or NEWEST.since)
        rated_from = min(self.list_in_force(start or NEWEST.since), rated_on - 1)
        edition = self.edition(day_of(event.start) or start)
        return Timing(event.key or str(rated_on), edition, rated_from, rated_on, start is not None)
