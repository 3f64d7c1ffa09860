"""One event as an arbiter sees it: each player's games, their points, and what the rules made of them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from elokit.chess.reading import Bye, ChessJob, games_of_event, round_numbers
from elokit.engine.pool import Pool
from elokit.engine.replay import Cursor
from elokit.formats.chess.fields import sex_of, title_of
from elokit.formats.chess.sheet import UNFINISHED, Cell, Row, Sheet, SheetGames
from elokit.model.arrays import Flags
from elokit.model.errors import DataError, RulesError, UnknownError, UsageError, did_you_mean
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.remedies import option
from elokit.model.start import Start
from elokit.systems.base import RatingRules
from elokit.systems.chess_events import minutes_for_60_moves
from elokit.systems.events import event_names, events_of, texts
from elokit.systems.fide.editions import NEWEST, Edition
from elokit.systems.fide.rules import as_fide
from elokit.systems.kernel import PEAK, RATING
from elokit.systems.terms import Term, Terms


class Meeting(NamedTuple):
    round: int
    opponent: Entry
    rating: int | None  # The opponent's.
    half_points: int
    minutes: float | None  # For 60 moves.


@dataclass(eq=False)
class Entry:
    row: Row
    played: list[Meeting] = field(default_factory=list, repr=False)
    forfeit_wins: list[Meeting] = field(default_factory=list, repr=False)
    allocated_byes: set[int] = field(default_factory=set)  # Their rounds.
    points: float = 0.0
    terms: list[Term] = field(default_factory=list)
    change: float | None = None  # Summed over the periods that hold the event.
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
    variant: str | None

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


def rated_event(job: ChessJob) -> Event:
    """Rate all the games, and gather those of the named event, or all of them."""
    if not job.rules.changes_by_game:
        raise RulesError(f"{job.rules.system} gives no change for an event. Use fide, us-chess or elo.")
    job.check()
    if not len(job.games):
        raise DataError("there are no games to report on. Add the results first.")
    if not job.games.all_duels:
        raise DataError("chess is one player against one, but some of these games have teams or more sides.")
    pool, *others = job.pools().values()
    if others:
        raise UsageError(f"the games are in several pools. Choose one, as in {option(where=f'pool={others[0].name}')}.")
    games, chosen = pool.games, games_of_event(pool.games, job.event)
    sheet = sheet_of(job.games) if chosen.sum() == len(job.games) else None
    rows = {fold(row.name): row for row in sheet.rows} if sheet else {}
    byes = [bye for bye in job.byes if job.event is None or fold(job.event) in (fold(bye.event), fold(bye.section))]
    named = {*rows, *(fold(bye.player) for bye in byes)} & pool.codes.keys()
    codes = sorted({*games.player[np.repeat(chosen, 2)].tolist(), *(pool.codes[key] for key in named)})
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
        cells = enumerate(entry.row.cells, start=1)
        entry.allocated_byes = {round_ for round_, cell in cells if cell.result in ("U", "+") and not cell.opponent}
    own = games.take(chosen)
    timings = fide.calendar().timings(own) if (fide := as_fide(job.rules)) else []
    labels = zip(events_of(own), event_names(own), texts(own, "section"), strict=True)
    events = {event.key: (title, section) for event, title, section in labels if event.key}.values()
    are_sections = len({title for title, _ in events}) < len(events)
    names = [section if are_sections and section else title for title, section in events]
    variant = next(filter(None, texts(own, "variant")), None)
    edition = timings[0].edition if timings else NEWEST
    return Event(job.rules, edition, _with_byes(entries.values(), byes), sheet, names, variant)


def _with_byes(entries: Iterable[Entry], byes: Sequence[Bye]) -> list[Entry]:
    """In plain results, a bye for a whole point is taken to be the pairing's."""
    by_name = {fold(entry.row.name): entry for entry in entries}
    for bye in byes:
        entry = by_name.setdefault(fold(bye.player), Entry(Row(number=0, name=bye.player)))
        if entry.row.rating is None and not entry.played:
            entry.row, entry.new_rating = replace(entry.row, rating=bye.rating), bye.rating
        entry.points += bye.points
        if bye.points == 1:
            entry.allocated_byes.add(bye.round)
    return list(by_name.values())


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


def _rate(pool: Pool, chosen: Flags, entries: Mapping[int, Entry]) -> list[float]:
    """Fill in each entry's ratings and terms. Gives the rating that each seat of `pool.games` played under."""
    replay, is_fide = pool.replay, as_fide(pool.rules) is not None
    kept = np.arange(len(chosen)) if pool.unrated is None else np.flatnonzero(~pool.unrated)
    trail = replay.new_trail(history=True)
    cursor, seat_ratings = Cursor(replay, trail), [math.nan] * len(pool.games.player)
    first_rating: dict[int, float] = {}
    changes: dict[int, float] = defaultdict(float)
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
            if math.isnan(rating) and replay.games.listed is not None and replay.games.listed[seat] > 0:
                rating = replay.games.listed[seat]  # Printed for a game that belongs on another list.
            first_rating.setdefault(code, rating)
            seat_ratings[2 * kept[seat // 2] + seat % 2] = rating if is_fide else first_rating[code]
            entries[code].new_rating = _known(trail.after[seat])
        for code, seat in {code: seat for seat, code in seats.items()}.items():
            changes[code] += trail.after[seat] - trail.before[seat]
    cursor.apply_starts()
    for code, entry in entries.items():
        rating = _known(first_rating.get(code, cursor.rows[code, RATING]))
        entry.row, entry.peak = replace(entry.row, rating=rating), _known(cursor.rows[code, PEAK])
        entry.new_rating = entry.new_rating if code in first_rating else rating
        entry.change = None if rating is None else _known(changes[code])
    return seat_ratings


def _gather(games: Games, chosen: Flags, entries: Mapping[int, Entry], ratings: Sequence[float]) -> None:
    numbered = zip(round_numbers(games.take(chosen)), np.flatnonzero(chosen).tolist(), strict=True)
    for round_, game in sorted(numbered):
        is_forfeit = games.forfeit is not None and games.forfeit[game]
        minutes = minutes_for_60_moves(games.label("time_control", game))
        for seat in (2 * game, 2 * game + 1):
            entry, opponent = entries[int(games.player[seat])], entries[int(games.player[seat ^ 1])]
            half_points = 1 + int(games.place[seat ^ 1]) - int(games.place[seat])
            rating = opponent.row.rating if is_forfeit else _known(ratings[seat ^ 1])
            rounded = None if rating is None else math.floor(rating + 0.5)
            meeting = Meeting(round_, opponent, rounded, half_points, minutes)
            if not is_forfeit:
                entry.played.append(meeting)
                entry.points += half_points / 2
            elif half_points == 2:
                entry.forfeit_wins.append(meeting)
                entry.points += 1


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
