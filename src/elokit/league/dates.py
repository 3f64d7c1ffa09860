"""Dates that are more likely slips than facts. Front ends ask about them; the library takes what it is given."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

import sqlalchemy as sa

from elokit.league.handle import Handle, reading
from elokit.league.store.schema import games
from elokit.league.store.transaction import Transaction
from elokit.model.errors import counted
from elokit.model.games import Games
from elokit.model.times import When, day_of
from elokit.model.zones import day_in, local_day, typed_in

_LONG_BEFORE = timedelta(days=300)  # So that last year's number, typed in January, is caught.
_FIRST_LIKELY_DAY = date(1800, 1, 1)
_FIRST_TIME = sa.select(games.c.time).where(~games.c.void, games.c.time.is_not(None)).order_by(games.c.at).limit(1)


def doubt(league: Handle, when: When | None, now: datetime | None = None) -> str | None:
    """A sentence on why a game is unlikely to have been played then, or None if it may well have been."""
    if when is None:
        return None
    with reading(league) as tx:
        day, first = local_day(typed_in(when, tx.zone), tx.zone), tx.run(_FIRST_TIME).scalar()
        first_day = None if first is None else day_of(first)
        if first_day and first_day - day > _LONG_BEFORE:
            return f"{day} is {_span(first_day - day)} before the league's first game."
        return doubt_of_day(tx, day, now)


def doubt_of_day(tx: Transaction, day: date, now: datetime | None = None) -> str | None:
    """The doubts that hold whatever games the league has."""
    ahead = day - local_day(now or datetime.now(UTC), tx.zone)
    slack = timedelta(days=0 if tx.settings["timezone"] else 1)  # It may be tomorrow where the league plays.
    if ahead > slack:
        return f"{day} is {_span(ahead)} in the future."
    return f"{day} is in the year {day.year}." if day < _FIRST_LIKELY_DAY else None


def unlikely_rows(tx: Transaction, played: Games, rows: Sequence[int]) -> list[str]:
    """A note on the earliest and on the latest of these games, if its date is unlikely."""
    dated = [] if played.time is None else [row for row in rows if played.time[row] == played.time[row]]
    ends = dict.fromkeys([min(dated, key=played.time_of), max(dated, key=played.time_of)] if dated else ())
    doubts = {row: doubt_of_day(tx, day) for row in ends if (day := day_in(played.time_of(row), tx.zone))}
    return [str(played.problem(row, f"{why} Is that date right?")) for row, why in doubts.items() if why]


def _span(length: timedelta) -> str:
    return counted(length.days, "day") if length.days < 730 else counted(round(length.days / 365.25), "year")
