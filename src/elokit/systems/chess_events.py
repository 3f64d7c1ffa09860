"""What both chess federations need to know of the games: their events, their clocks and their paperwork."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np

from elokit.model.arrays import Floats
from elokit.model.errors import DataError
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.start import Start
from elokit.model.times import DAY, to_seconds

BEGAN = "event_began"  # A label on saved games: their event began among games that are no longer held.
_SORTS_OF_GAME = re.compile(
    r"((un)?rated|casual|friendly|club|league|ladder|match|tournament|swiss|online|otb|"
    r"standard|classical|regular|quick|rapid|blitz|bullet|games?| )*"
)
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


class Event(NamedTuple):
    key: str  # The same in every run. Empty for games that name no event.
    start: float
    end: float


def game_days(games: Games) -> Floats:
    """Each game's midnight. An undated game goes with the one before it; all are NaN if none is dated."""
    if games.time is None or np.isnan(games.time).all():
        return np.full(len(games), math.nan)
    dated = ~np.isnan(games.time)
    nearest = np.maximum.accumulate(np.where(dated, np.arange(len(games)), dated.argmax()))
    days: Floats = games.time[nearest] // DAY * DAY
    return days


def events_of(games: Games, *, pause_days: int = 90) -> list[Event]:
    """Each game's event, dated by its labels or else by its games. A game outside any is one to itself.

    After a pause of more than `pause_days`, the same name is another event.
    """
    days = game_days(games).tolist()
    events = [Event("", day, day) for day in days]
    members: dict[tuple[str, ...], list[int]] = defaultdict(list)
    columns = [event_names(games), *(texts(games, name) for name in ("section", "event_start", "event_end"))]
    for game, labels in enumerate(zip(*columns, strict=True)):
        members[labels].append(game)
    for (name, section, start, end), named in members.items():
        if not (name or section or start or end):
            continue
        runs: list[list[int]] = []
        for game in sorted(named, key=days.__getitem__):
            if not runs or (not start and days[game] - days[runs[-1][-1]] > pause_days * DAY):
                runs.append([])
            runs[-1].append(game)
        for run in runs:
            first = _labelled_day(games, run[0], start) if start else days[run[0]]
            if earlier := games.label(BEGAN, run[0]):
                first = _labelled_day(games, run[0], earlier)
            last = np.fmax.reduce([first, days[run[-1]], _labelled_day(games, run[0], end) if end else math.nan])
            event = Event(f"{fold(name)}\n{fold(section)}\n{first}", first, float(last))
            for game in run:
                events[game] = event
    return events


def event_names(games: Games) -> list[str]:
    """A `tournament` column is read as the kind of game. It names the event, unless it says only "friendly" or such."""
    kinds = texts(games, "kind")
    names = {kind: "" if _SORTS_OF_GAME.fullmatch(fold(kind)) else kind for kind in set(kinds)}
    return [name or names[kind] for name, kind in zip(texts(games, "event"), kinds, strict=True)]


def texts(games: Games, label: str) -> list[str]:
    column = games.labels.get(label)
    return [""] * len(games) if column is None else [column.values[code] for code in column.codes.tolist()]


def _labelled_day(games: Games, game: int, text: str) -> float:
    try:
        return to_seconds(text) // DAY * DAY
    except DataError as error:
        raise DataError(games.problem(game, f"the event's date {error}")) from None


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
