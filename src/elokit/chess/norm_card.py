"""What a printed norm check shows beside the requirements: the event, the player and every round."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from elokit.chess.event import Entry, Event, Meeting
from elokit.chess.titles import OUTSIDE_FIDE, UNRATED, Candidate, Opponent
from elokit.formats.chess.sheet import Row, Sheet
from elokit.model.errors import counted, listing
from elokit.model.times import day_of
from elokit.systems.events import events_of, texts


class CardRound(NamedTuple):
    round: int
    opponent: Row | None = None
    rating: int | None = None
    counted_rating: int | None = None  # None if the round does not count.
    score: float | None = None
    remark: str = ""


class Card(NamedTuple):
    event: Mapping[str, str | None]  # By heading.
    player: Mapping[str, str | None]
    games: Sequence[CardRound]


def card_of(event: Event, entry: Entry, candidate: Candidate, counting: Sequence[Opponent]) -> Card:
    row = entry.row
    player = {
        "Name": row.name,
        "FIDE id": row.fide_id,
        "Federation": row.federation,
        "Title": row.title or "none",
        "Rating": f"{row.rating:.0f}" if row.rating else "unrated",
    }
    return Card(_about(event), player, _rounds(event, entry, candidate, counting))


def _about(event: Event) -> dict[str, str | None]:
    sheet, dates = event.sheet or Sheet(rows=()), events_of(event.games)[0]
    days = dict.fromkeys(str(day) for day in map(day_of, (dates.start, dates.end)) if day)
    clocks = listing(dict.fromkeys(filter(None, texts(event.games, "time_control"))), 3)
    size = f"{counted(len(event.entries), 'player')}, {counted(event.rounds, 'round')}"
    return {
        "Name": next(iter(event.names), None),
        "Place": ", ".join(filter(None, (sheet.record("022"), sheet.host))),
        "Dates": " to ".join(days),
        "Format": f"Round robin, {size}" if event.is_round_robin else size,
        "Time control": sheet.record("122") or clocks,
        "Chief arbiter": sheet.record("102"),
    }


def _rounds(event: Event, entry: Entry, candidate: Candidate, counting: Sequence[Opponent]) -> list[CardRound]:
    by_rating = sorted(counting, key=lambda game: game.rating or UNRATED)
    ratings = candidate.ratings(counting) if counting else []
    counted_as = {(game.round, game.name): rating for game, rating in zip(by_rating, ratings, strict=True)}
    rounds = [
        _round(meeting, counted_as.get((meeting.round, meeting.opponent.row.name)), is_played=is_played)
        for meetings, is_played in ((entry.played, True), (entry.forfeit_wins, False))
        for meeting in meetings
    ]
    for round_ in set(range(1, event.rounds + 1)) - {each.round for each in rounds}:
        rounds.append(CardRound(round_, remark="the pairing's bye" if round_ in entry.allocated_byes else "no game"))
    return sorted(rounds, key=lambda each: each.round)


def _round(meeting: Meeting, counted_rating: int | None, *, is_played: bool) -> CardRound:
    row, score = meeting.opponent.row, meeting.half_points / 2
    if not is_played:
        score, remark = (0, "won by forfeit, counted as a loss") if counted_rating else (1, "won by forfeit")
    elif counted_rating is None:
        remark = "no FIDE federation" if row.federation == OUTSIDE_FIDE else "left out"
    else:
        remark = "raised to the floor" if counted_rating > (meeting.rating or UNRATED) else ""
    return CardRound(meeting.round, row, meeting.rating, counted_rating, score, remark)
