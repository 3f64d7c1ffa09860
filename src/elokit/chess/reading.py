"""What the chess commands make of their input: which games form the event, its rounds, and its rules."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from elokit.engine.job import Job
from elokit.formats.chess.fields import whole
from elokit.formats.chess.results import AWARDED, awarded_text, unrated_note
from elokit.formats.chess.sheet import SheetGames
from elokit.model.arrays import Flags, Labels
from elokit.model.bye import Bye
from elokit.model.errors import DataError, UnknownError, counted, listing, warn
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.times import DAY, day_of
from elokit.systems.chess_events import minutes_for_60_moves
from elokit.systems.events import event_names, events_of, game_days, texts
from elokit.systems.fide.lists import LONGEST_EVENT
from elokit.systems.fide.regulation import speed_of
from elokit.systems.fide.rules import PRESETS


@dataclass(frozen=True, eq=False)
class ChessJob(Job):
    event: str | None = None  # The one that is asked about.


class Rounds(NamedTuple):
    """The number of the round in which each game and each bye falls."""

    games: list[int]
    byes: list[int]


def check_duels(games: Games) -> None:
    if not games.all_duels:
        raise DataError("chess is one player against one, but some of these games have teams or more sides.")


def with_rulings(games: Games) -> Games:
    """In chess a score of ½-0 or 0-0 is an arbiter's ruling: it gives those points, and is not rated."""
    if games.score is None or not games.all_duels:
        return games
    rulings = {(0.5, 0): "DL", (0, 0.5): "LD", (0, 0): "--"}
    pairs = [rulings.get((first, second), "") for first, second in games.score.reshape(-1, 2).tolist()]
    is_ruled = np.array(list(map(bool, pairs)), bool)
    if not is_ruled.any():
        return games
    lines = [games.problem(game, "").line or game + 1 for game in np.flatnonzero(is_ruled).tolist()]
    awarded = Labels.of(awarded_text(pair) or games.label(AWARDED, game) for game, pair in enumerate(pairs))
    return replace(
        games,
        forfeit=is_ruled if games.forfeit is None else is_ruled | games.forfeit,
        labels={**games.labels, AWARDED: awarded},
        notes=[*games.notes, unrated_note("with a result of ½-0 or 0-0", lines)],
    )


def rounds_of(games: Games, byes: Sequence[Bye]) -> Rounds:
    """From the labels, if all have one. Otherwise each falls in the first round in which its players are free."""
    stated = Rounds(
        [whole(text) or 0 for text in texts(games, "stage")],
        [whole(bye.labels.get("stage", "")) or 0 for bye in byes],
    )
    return stated if all(stated.games) and all(stated.byes) else first_free_rounds(games, byes)


def first_free_rounds(games: Games, byes: Sequence[Bye]) -> Rounds:
    """Rounds counted from the order of play alone. `games` must be in that order."""
    keys = games.player_keys
    players = [[keys[code] for code in pair] for pair in games.player.reshape(-1, 2).tolist()]
    players += [[games.naming.key(bye.player)] for bye in byes]
    latest: dict[str, int] = defaultdict(int)
    rounds = [0] * len(players)
    for index in _order_of_play(games, byes):
        rounds[index] = max(latest[key] for key in players[index]) + 1
        latest |= dict.fromkeys(players[index], rounds[index])
    return Rounds(rounds[: len(games)], rounds[len(games) :])


def _order_of_play(games: Games, byes: Sequence[Bye]) -> Sequence[int]:
    """Games and byes together, the byes being numbered after the games. By time, and then by line."""
    if not byes:
        return range(len(games))
    origins = [games.problem(game, "") for game in range(len(games))]
    lines = [(origin.file, origin.line) for origin in origins] + [(bye.file, bye.line) for bye in byes]
    times = [*map(games.time_of, range(len(games))), *(bye.time for bye in byes)]
    is_dated = not any(map(math.isnan, times))
    files = {file: rank for rank, file in enumerate(dict.fromkeys(file for file, _ in lines))}

    def moment(index: int) -> tuple[float, int, int]:
        file, line = lines[index]
        return times[index] if is_dated else 0, files[file], line or 0

    return sorted(range(len(lines)), key=moment)


def games_of_event(games: Games, name: str | None) -> Flags:
    """Which games belong to the event or section of this name. Without a name, all do."""
    chosen: Flags = games.numbers() > 0  # The others came with saved state.
    if name is None:
        return chosen
    labels = list(zip(event_names(games), texts(games, "section"), strict=True))
    chosen &= np.array([fold(name) in map(fold, pair) for pair in labels], bool)
    if not chosen.any():
        known = listing(map(repr, dict.fromkeys(filter(None, (text for pair in labels for text in pair)))), 10)
        raise UnknownError(f"there is no event {name!r}. {f'There are {known}.' if known else 'The games name none.'}")
    return chosen


def byes_of_event(games: Games, name: str | None) -> list[Bye]:
    """Those with a result, of the event or section of this name."""

    def belongs(bye: Bye) -> bool:
        event = bye.labels.get("event") or bye.labels.get("kind", "")
        return name is None or fold(name) in (fold(event), fold(bye.labels.get("section", "")))

    return [bye for bye in games.byes if bye.points is not None and belongs(bye)]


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
    """The rules that the games belong under, and the reason if it is worth telling."""
    if isinstance(games, SheetGames) and games.sheet.is_us_chess:
        return "us-chess", "This is a US Chess crosstable"
    clocks = map(minutes_for_60_moves, set(texts(games, "time_control")))
    speeds = {speed_of(minutes) for minutes in clocks if minutes}
    names = {*event_names(games), *texts(games, "kind")}
    if not speeds and any(re.search(r"\b(rapid|blitz)", name, re.IGNORECASE) for name in names):
        return "fide", "The name suggests fide-rapid or fide-blitz, but the file has no clear time control"
    speed = (speeds.pop() if len(speeds) == 1 else None) or "standard"
    return PRESETS[speed], None if speed == "standard" else f"The time control is {speed}"
