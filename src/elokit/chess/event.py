"""One event as an arbiter sees it: each player's games, their points, and what the rules made of them."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from elokit.engine.job import Job
from elokit.engine.pool import Pool
from elokit.engine.replay import Cursor
from elokit.formats.chess.fields import sex_of, title_of, whole
from elokit.formats.chess.sheet import UNFINISHED, Cell, Row, Sheet, SheetGames
from elokit.formats.inputs import AnySource, is_league, job_for, read
from elokit.model.arrays import Flags
from elokit.model.errors import DataError, RulesError, UnknownError, UsageError, did_you_mean, listing, warn
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.start import Start
from elokit.systems.base import RatingRules, SteppingRules
from elokit.systems.chess_events import events_of, minutes_for_60_moves, texts
from elokit.systems.fide.editions import NEWEST, Edition
from elokit.systems.fide.regulation import speed_of
from elokit.systems.fide.rules import PRESETS, Fide
from elokit.systems.kernel import PEAK, RATING
from elokit.systems.loader import RulesSource
from elokit.systems.terms import Term, Terms


class Meeting(NamedTuple):
    round: int
    opponent: Entry
    rating: int | None  # The opponent's.
    half_points: int


@dataclass(eq=False)
class Entry:
    row: Row
    played: list[Meeting] = field(default_factory=list, repr=False)
    forfeit_wins: list[Meeting] = field(default_factory=list, repr=False)
    points: float = 0.0
    terms: list[Term] = field(default_factory=list)
    change: float | None = None  # Over the periods that hold the event.
    new_rating: float | None = None
    peak: float | None = None

    @property
    def score(self) -> float:
        return sum(meeting.half_points for meeting in self.played) / 2


@dataclass(frozen=True)
class Event:
    rules: RatingRules
    edition: Edition
    entries: Sequence[Entry]
    sheet: Sheet | None  # None for games that did not come from a TRF or a crosstable.
    names: Sequence[str]  # More than one if several events are taken together.

    @property
    def rounds(self) -> int:
        return max((m.round for e in self.entries for m in (*e.played, *e.forfeit_wins)), default=0)

    def entry(self, player: str) -> Entry:
        """By name, FIDE id or starting number, or by words that only one name has."""
        words = set(fold(player).replace(",", " ").split())
        for fits in (
            lambda row: fold(row.name) == fold(player),
            lambda row: row.fide_id == player,
            lambda row: self.sheet is not None and str(row.number) == player,
            lambda row: words <= set(fold(row.name).replace(",", " ").split()),
        ):
            if len(found := [entry for entry in self.entries if fits(entry.row)]) == 1:
                return found[0]
        hint = did_you_mean(player, (entry.row.name for entry in found or self.entries))
        raise UnknownError(f"{'several players are' if found else 'nobody is'} called {player!r}.{hint}")


def chess_job(
    source: AnySource,
    rules: RulesSource | None,
    start: Any,
    reading: Mapping[str, Any],
    settings: Mapping[str, Any] | None = None,
) -> Job:
    """Unless told otherwise, the rules of the list that the games belong on."""
    sources = source if isinstance(source, list | tuple) else [source]
    if rules is not None or hasattr(source, "starts") or any(map(is_league, sources[:1])):
        return job_for(source, rules, start=start, settings=settings, reading=reading, default_rules="fide")
    games = read(source, **reading)
    preset, why = _preset_for(games)
    for_starts = {name: value for name, value in reading.items() if name in ("alias", "dates")}
    job = job_for(games, start=start, settings=settings, reading=for_starts, default_rules=preset)
    if why and job.rules.name == preset:
        warn(f"{why}, so the rules are {preset}. --rules chooses others.")
    return job


def _preset_for(games: Games) -> tuple[str, str | None]:
    if isinstance(games, SheetGames) and games.sheet.is_us_chess:
        return "us-chess", "This is a US Chess crosstable"
    clocks, names = (games.labels[name].values if name in games.labels else () for name in ("time_control", "event"))
    speeds = {speed_of(minutes) for text in clocks if (minutes := minutes_for_60_moves(text))}
    if not speeds and any(re.search(r"\b(rapid|blitz)", name, re.IGNORECASE) for name in names):
        return "fide", "The name suggests fide-rapid or fide-blitz, but the file has no clear time control"
    speed = (speeds.pop() if len(speeds) == 1 else None) or "standard"
    return PRESETS[speed], None if speed == "standard" else f"The time control is {speed}"


def rated_event(job: Job, name: str | None = None) -> Event:
    """Rate all the games, and gather those of the named event, or all of them."""
    if not isinstance(job.rules, SteppingRules):
        raise RulesError(f"{job.rules.system} gives no change for an event. Use fide, us-chess or elo.")
    job.check()
    if not len(job.games):
        raise DataError("there are no games to report on. Add the results first.")
    if not job.games.all_duels:
        raise DataError("chess is one player against one, but some of these games have teams or more sides.")
    pool, *others = job.pools().values()
    if others:
        raise UsageError(f"the games are in several pools. Choose one, as in --where pool={others[0].name}.")
    games, chosen = pool.games, _chosen(pool.games, name)
    sheet = sheet_of(job.games) if chosen.sum() == len(job.games) else None
    rows = {fold(row.name): row for row in sheet.rows} if sheet else {}
    codes = sorted(
        {*games.player[np.repeat(chosen, 2)].tolist(), *(pool.codes[key] for key in rows if key in pool.codes)}
    )
    entries = {
        code: Entry(rows.get(fold(games.names[code])) or Row(number=0, name=games.names[code])) for code in codes
    }
    for start in (*job.games.entrants, *job.starts):
        if entry := entries.get(pool.codes.get(fold(start.player), -1)):
            entry.row = with_facts(entry.row, start)
    ratings = _rate(pool, chosen, entries)
    _gather(games, chosen, entries, ratings)
    for entry in entries.values():
        entry.points = sheet.points(entry.row) if sheet else entry.points
    own = games.take(chosen)
    timings = job.rules.calendar().timings(own) if isinstance(job.rules, Fide) else []
    labels = zip(events_of(own), texts(own, "event"), texts(own, "section"), strict=True)
    events = {event.key: (title, section) for event, title, section in labels if event.key}.values()
    are_sections = len({title for title, _ in events}) < len(events)
    names = [section if are_sections and section else title for title, section in events]
    edition = timings[0].edition if timings else NEWEST
    return Event(job.rules, edition, list(entries.values()), sheet, names)


def sheet_of(games: Games) -> Sheet | None:
    """The sheet that the games came from, under their present names, unless some have been left out since."""
    if not isinstance(games, SheetGames) or len(games.entrants) != len(games.sheet.rows):
        return None
    cells: list[Cell] = [cell for row in games.sheet.rows for cell in row.cells]
    if sum(cell.opponent > 0 and cell.result not in UNFINISHED for cell in cells) != 2 * len(games):
        return None
    rows = [replace(row, name=entrant.player) for row, entrant in zip(games.sheet.rows, games.entrants, strict=True)]
    return replace(games.sheet, rows=rows)


def with_facts(row: Row, start: Start) -> Row:
    facts: dict[str, Any] = {
        "title": title_of(start.title or ""),
        "federation": (start.federation or "").upper(),
        "sex": sex_of((start.sex or "")[:1]),
        "fide_id": start.fide_id,
    }
    return replace(row, **{name: value for name, value in facts.items() if value})


def round_numbers(games: Games) -> list[int]:
    """From the games' labels; without them, the first round in which both players are free."""
    stated = [whole(text) or 0 for text in texts(games, "stage")]
    if all(stated):
        return stated
    latest: dict[int, int] = defaultdict(int)
    rounds = []
    for first, second in games.player.reshape(-1, 2).tolist():
        latest[first] = latest[second] = max(latest[first], latest[second]) + 1
        rounds.append(latest[first])
    return rounds


def _chosen(games: Games, name: str | None) -> Flags:
    chosen: Flags = games.numbers() > 0  # The others came with saved state.
    if name is None:
        return chosen
    labels = list(zip(texts(games, "event"), texts(games, "section"), strict=True))
    chosen &= np.array([fold(name) in map(fold, pair) for pair in labels], bool)
    if not chosen.any():
        known = listing(map(repr, dict.fromkeys(filter(None, (text for pair in labels for text in pair)))), 10)
        raise UnknownError(f"there is no event {name!r}. {f'There are {known}.' if known else 'The games name none.'}")
    return chosen


def _rate(pool: Pool, chosen: Flags, entries: Mapping[int, Entry]) -> list[float]:
    """Fill in each entry's ratings and terms. Gives the rating that each seat of `pool.games` played under."""
    replay, is_fide = pool.replay, isinstance(pool.rules, Fide)
    kept = np.arange(len(chosen)) if pool.unrated is None else np.flatnonzero(~pool.unrated)
    trail = replay.new_trail(history=True)
    cursor, seat_ratings = Cursor(replay, trail), [math.nan] * len(pool.games.player)
    first_rating: dict[int, float] = {}
    for period in range(replay.period_count):
        own = [game for game in replay.games_of(period) if chosen[kept[game]]]
        terms = Terms()
        cursor.advance(period + 1, terms=terms)
        seats = {seat: int(replay.games.player[seat]) for game in own for seat in (2 * game, 2 * game + 1)}
        used: dict[int, float] = {}
        for code in set(seats.values()):
            own_terms = [t for t in terms.by_player[code] if "side" not in t.values or t.values["side"] in seats]
            entries[code].terms += own_terms
            used |= {t.values["side"] ^ 1: t.values["own"] for t in own_terms if is_fide and t.values.get("own")}
            if any(term.kind in ("age", "unknown") for term in own_terms):  # US Chess's stand-in is no rating.
                first_rating[code] = math.nan
        for seat, code in seats.items():
            rating = used.get(seat, trail.before[seat])
            first_rating.setdefault(code, rating)
            seat_ratings[2 * kept[seat // 2] + seat % 2] = rating if is_fide else first_rating[code]
            entries[code].new_rating = _known(trail.after[seat])
            entries[code].change = _known(trail.after[seat] - first_rating[code])
    cursor.apply_starts()
    for code, entry in entries.items():
        rating = _known(first_rating.get(code, cursor.rows[code, RATING]))
        entry.row, entry.peak = replace(entry.row, rating=rating), _known(cursor.rows[code, PEAK])
        entry.new_rating = entry.new_rating if code in first_rating else rating
    return seat_ratings


def _gather(games: Games, chosen: Flags, entries: Mapping[int, Entry], ratings: Sequence[float]) -> None:
    numbered = zip(round_numbers(games.take(chosen)), np.flatnonzero(chosen).tolist(), strict=True)
    for round_, game in sorted(numbered):
        is_forfeit = games.forfeit is not None and games.forfeit[game]
        for seat in (2 * game, 2 * game + 1):
            entry, opponent = entries[int(games.player[seat])], entries[int(games.player[seat ^ 1])]
            half_points = 1 + int(games.place[seat ^ 1]) - int(games.place[seat])
            rating = opponent.row.rating if is_forfeit else _known(ratings[seat ^ 1])
            meeting = Meeting(round_, opponent, None if rating is None else math.floor(rating + 0.5), half_points)
            if not is_forfeit:
                entry.played.append(meeting)
                entry.points += half_points / 2
            elif half_points == 2:
                entry.forfeit_wins.append(meeting)
                entry.points += 1


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
