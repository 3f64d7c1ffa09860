"""Which event each game belongs to, and when that event began and ended."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from elokit.model.arrays import Floats
from elokit.model.errors import DataError
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.times import DAY, to_seconds

BEGAN = "event_began"  # A label on saved games: their event began among games that are no longer held.
_SORTS_OF_GAME = re.compile(
    r"((un)?rated|casual|friendly|club|league|ladder|match|tournament|swiss|online|otb|"
    r"standard|classical|regular|quick|rapid|blitz|bullet|games?| )*"
)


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
    alone = {day: Event("", day, day) for day in set(days)}
    events = [alone[day] for day in days]
    members: dict[tuple[str, ...], list[int]] = defaultdict(list)
    columns = [event_names(games), *(texts(games, name) for name in ("section", "event_start", "event_end"))]
    for game, labels in enumerate(zip(*columns, strict=True)):
        members[labels].append(game)
    for (name, section, start, end), named in members.items():
        if not (name or section or start or end):
            continue
        for run in _runs(named, days, math.inf if start else pause_days * DAY):
            first = _labelled_day(games, run[0], start) if start else days[run[0]]
            if earlier := games.label(BEGAN, run[0]):
                first = _labelled_day(games, run[0], earlier)
            last = np.fmax.reduce([first, days[run[-1]], _labelled_day(games, run[0], end) if end else math.nan])
            event = Event(f"{fold(name)}\n{fold(section)}\n{first}", first, float(last))
            for game in run:
                events[game] = event
    return events


def _runs(chosen: list[int], days: list[float], longest_pause: float) -> list[list[int]]:
    """The chosen games by day, cut wherever play stopped for longer."""
    runs: list[list[int]] = []
    for game in sorted(chosen, key=days.__getitem__):
        if not runs or days[game] - days[runs[-1][-1]] > longest_pause:
            runs.append([])
        runs[-1].append(game)
    return runs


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
