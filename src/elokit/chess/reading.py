"""What the chess commands read: the games of an event, its byes, and the rules that it belongs under."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np

from elokit.engine.job import Job
from elokit.formats.chess.fields import whole
from elokit.formats.chess.sheet import SheetGames
from elokit.formats.starts import read_starts
from elokit.model.arrays import Flags, Labels
from elokit.model.errors import UnknownError, counted, listing, warn
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.reading import ReadOptions
from elokit.model.remedies import option
from elokit.model.start import Start
from elokit.model.times import DAY, day_of
from elokit.systems.chess_events import minutes_for_60_moves
from elokit.systems.events import event_names, events_of, game_days, texts
from elokit.systems.fide.lists import LONGEST_EVENT
from elokit.systems.fide.regulation import speed_of
from elokit.systems.fide.rules import PRESETS

NOBODY = "no opponent (a bye)"  # The readers drop a game against "bye", but keep one against its alias.
_MOST_COMPARISONS = 200_000


class Bye(NamedTuple):
    player: str
    round: int
    points: float
    rating: float | None  # As printed.
    event: str
    section: str


@dataclass(frozen=True, eq=False)
class ChessJob(Job):
    byes: Sequence[Bye] = ()
    event: str | None = None  # The one that is asked about.


def without_byes(games: Games) -> tuple[Games, list[Bye]]:
    if NOBODY not in games.names or not games.all_duels:
        return games, []
    games = games.in_order()
    is_empty = games.player == list(games.names).index(NOBODY)
    rounds, events, sections = round_numbers(games), event_names(games), texts(games, "section")
    byes = []
    for empty in np.flatnonzero(is_empty).tolist():
        seat, game = empty ^ 1, empty // 2
        points = (1 + int(games.place[empty]) - int(games.place[seat])) / 2
        if games.score is not None and games.score[seat] in (0, 0.5):  # As in ½-0.
            points = float(games.score[seat])
        elif games.forfeit is not None and games.forfeit[game] and points < 1:
            points = 0.0
        rating = float(games.listed[seat]) if games.listed is not None and games.listed[seat] > 0 else None
        byes.append(Bye(games.names[games.player[seat]], rounds[game], points, rating, events[game], sections[game]))
    if len({*zip(events, sections, strict=True)}) == 1:  # Without the byes, rounds could be miscounted.
        games = replace(games, labels={**games.labels, "stage": Labels.of(map(str, rounds))})
    played = games.take(~(is_empty[::2] | is_empty[1::2])).compacted()
    return replace(played, entrants=[each for each in games.entrants if each.player != NOBODY]), byes


def round_numbers(games: Games) -> list[int]:
    """From the games' labels; without them, the first round in which both players are free."""
    stated = [whole(text) or 0 for text in texts(games, "stage")]
    if all(stated):
        return stated
    latest: dict[int, int] = defaultdict(int)
    rounds = []
    for pair in games.player.reshape(-1, 2).tolist():
        rounds.append(max(latest[code] for code in pair) + 1)
        latest |= {code: rounds[-1] for code in pair if games.names[code] != NOBODY}
    return rounds


def games_of_event(games: Games, name: str | None) -> Flags:
    chosen: Flags = games.numbers() > 0  # The others came with saved state.
    if name is None:
        return chosen
    labels = list(zip(event_names(games), texts(games, "section"), strict=True))
    chosen &= np.array([fold(name) in map(fold, pair) for pair in labels], bool)
    if not chosen.any():
        known = listing(map(repr, dict.fromkeys(filter(None, (text for pair in labels for text in pair)))), 10)
        raise UnknownError(f"there is no event {name!r}. {f'There are {known}.' if known else 'The games name none.'}")
    return chosen


def as_one_event(games: Games) -> Games:
    """Games that name no event are one, from their first day. Undated games are one already."""
    if math.isnan(games.latest) or any(event.key for event in events_of(games)):
        return games
    days = game_days(games)
    if (span := days.max() - days.min()) > LONGEST_EVENT:
        warn(
            f"The games name no event, so they are taken as one, of {counted(span // DAY + 1, 'day')}. "
            "If they are several, add an event column, or rate them without a chess report."
        )
    first_day = Labels.repeated(str(day_of(days.min())), len(games))
    return replace(games, labels={**games.labels, "event_start": first_day})


def preset_for(games: Games) -> tuple[str, str | None]:
    if isinstance(games, SheetGames) and games.sheet.is_us_chess:
        return "us-chess", "This is a US Chess crosstable"
    clocks = map(minutes_for_60_moves, set(texts(games, "time_control")))
    speeds = {speed_of(minutes) for minutes in clocks if minutes}
    names = {*event_names(games), *texts(games, "kind")}
    if not speeds and any(re.search(r"\b(rapid|blitz)", name, re.IGNORECASE) for name in names):
        return "fide", "The name suggests fide-rapid or fide-blitz, but the file has no clear time control"
    speed = (speeds.pop() if len(speeds) == 1 else None) or "standard"
    return PRESETS[speed], None if speed == "standard" else f"The time control is {speed}"


def starts_for(games: Games, byes: Sequence[Bye], start: Any, options: ReadOptions) -> list[Start]:
    if start is None:
        return []
    everyone = replace(games, entrants=[*games.entrants, *(Start(bye.player) for bye in byes)])
    players = everyone if everyone.names or everyone.entrants else None
    starts = read_starts(start, ReadOptions(alias=options.alias, dates=options.dates), players=players)
    _warn_of_misspellings(games, byes, starts)
    return starts


def _warn_of_misspellings(games: Games, byes: Sequence[Bye], starts: Sequence[Start]) -> None:
    """Name each player without a rating who is spelt nearly like a rated one without a game."""
    present = {fold(name): name for name in (*games.names, *(bye.player for bye in byes))}
    printed = () if games.listed is None else np.unique(games.player[games.listed > 0]).tolist()
    known = {fold(start.player) for start in starts} | {fold(games.names[code]) for code in printed}
    unrated = [name for key, name in present.items() if key not in known]
    idle = [start.player for start in starts if start.rating and fold(start.player) not in present]
    if pairs := [f"{name!r} (like {other!r})" for name, other in _near_matches(unrated, idle)]:
        warn(
            f"No rating for {listing(pairs)}, though a similar name has one and played no game. "
            f"If that is one player, correct the spelling or give {option(alias=...)}."
        )


def _near_matches(names: Sequence[str], others: Sequence[str]) -> Iterable[tuple[str, str]]:
    """Word order does not matter, and numbers must agree. In a long list, so must the first letters."""
    initials = 0 if len(names) * len(others) <= _MOST_COMPARISONS else 3

    def keys(name: str) -> tuple[tuple[str, ...], str]:
        spelling = " ".join(sorted(re.findall(r"\w+", fold(name))))
        return (spelling[:initials], *re.findall(r"\d+", spelling)), spelling

    groups: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for other in others if names else ():
        group, spelling = keys(other)
        groups[group][spelling] = other
    for name in names:
        group, spelling = keys(name)
        for close in get_close_matches(spelling, groups[group], n=1, cutoff=0.75):
            yield name, groups[group][close]
