"""TTR, the rating of German table tennis: singles only, with one rounding for each event."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from elokit.model.arrays import Floats
from elokit.model.games import Games
from elokit.model.start import Start
from elokit.model.times import day_of
from elokit.systems.by_event import Scorecard, event_step, row_of
from elokit.systems.kernel import LN_10, RATING, Flat, Kernel, State, logistic, time_of
from elokit.systems.records import PlayerRecord
from elokit.systems.rulebooks.common import (
    NEEDS_START,
    Rulebook,
    meetings,
    refuse_unrated,
    round_half_up,
    take_printed_rating,
)
from elokit.systems.settings import setting
from elokit.systems.terms import Terms

IDLE_COSTS_SINCE = 2021


def expected_score(rating: float, opponent: float) -> float:
    return logistic((rating - opponent) / 150 * LN_10)


def idle_cost(months: int) -> int:
    return 0 if months < 24 else min(80 + 20 * ((months - 24) // 6), 120)


@dataclass
class Record(PlayerRecord):
    rating: float
    games: float
    established: float
    birth_year: float  # 0 if unknown.
    last_seen: float  # The time of the latest singles; 0 before any with a date.
    comeback_left: float  # Of the first 15 singles after a break of a year.
    is_given: float  # Whether a starting rating came since then. An official one includes the cost of idleness.

    def reasons_for_higher_k(self, day: date | None) -> list[str]:
        """Each adds 4 to a K of 16."""
        singles = math.inf if self.established else self.games
        age = day.year - self.birth_year - (day.month < 7) if day and self.birth_year else math.inf  # Born on 1 July.
        holds = {
            "fewer than 30 singles": singles < 30,
            "fewer than 15 since the debut": singles < 15,
            "fewer than 15 since a year's break": self.comeback_left > 0,
            "being under 21": age < 21,
            "being under 16": age < 16,
        }
        return [reason for reason, is_so in holds.items() if is_so]


class Constants(NamedTuple):
    rules: Ttr
    games: Games


def enter(c: Constants, g: Flat, s: State, game: int, player: int, terms: Terms | None) -> None:
    take_printed_rating(c, g, s, game, player, terms)
    card = Scorecard(player, Record.of(row_of(s, player)), terms)
    if math.isnan(card.record.rating) and not c.rules.needs_start:
        card.record.rating = c.rules.start
    if today := day_of(time_of(g, game)):
        if card.record.last_seen and (last := day_of(card.record.last_seen)):
            _come_back(c, card, last, today)
        card.record.last_seen, card.record.is_given = max(card.record.last_seen, time_of(g, game)), False
    card.record.save(row_of(s, player))


def _come_back(c: Constants, card: Scorecard[Record], last: date, today: date) -> None:
    months = 12 * (today.year - last.year) + today.month - last.month - (today.day < last.day)
    if months >= 12:
        card.record.comeback_left = 15
    if idle_cost(months) and c.rules.idle_cost and today.year >= IDLE_COSTS_SINCE and not card.record.is_given:
        card.record.rating -= idle_cost(months)
        card.note("idle", -idle_cost(months), months=months)


def expect(c: Constants, g: Flat, s: State, game: int, side: int, other: int) -> float:
    return expected_score(s.players[g.player[side], RATING], s.players[g.player[other], RATING])


def rate_event(c: Constants, g: Flat, s: State, games: range, cards: list[Scorecard[Record]]) -> None:
    if unrated := [card for card in cards if math.isnan(card.record.rating)]:
        refuse_unrated(c.games, unrated, "the federation's entry ratings are not published")
    for card in cards:
        record, exact = card.record, 0.0
        reasons = record.reasons_for_higher_k(day_of(time_of(g, games[0])))
        k = 16 + 4 * len(reasons)
        for meeting in meetings(g, card.seats):
            rating = s.players[meeting.opponent, RATING]
            expected = expected_score(record.rating, rating)
            exact += (change := k * (meeting.score - expected))
            card.note("opponent", change, own=record.rating, rating=rating, expected=expected, **meeting.told())
        card.note("k", k=k, why="".join(f", plus 4 for {reason}" for reason in reasons))
        card.note("rounding", round_half_up(exact) - exact, exact=exact)
        record.rating += round_half_up(exact)
        record.comeback_left = max(record.comeback_left - len(card.seats), 0)


PHRASES = {"k": "K is {k}: the standard 16{why}", "idle": "{months} months without a singles"}


@dataclass(frozen=True, kw_only=True)
class Ttr(Rulebook):
    system = "ttr"
    kernel = Kernel(enter, expect, event_step(Record, rate_event))
    fields = Record.own_columns()
    start_columns = ("rating", "games", "peak", "birth_year")
    phrases = PHRASES
    has_draws = False
    longest_event_days = 10

    start: float = setting(1200.0, "A newcomer's rating, if needs_start is false.")
    needs_start: bool = setting(True, NEEDS_START)
    idle_cost: bool = setting(True, "Take 80 to 120 points from a player who returns after two years or more.")

    def constants(self, games: Games) -> Constants:
        return Constants(self, games)

    def seed(self, row: Floats, start: Start) -> None:
        super().seed(row, start)
        if start.rating is not None:
            row[Record.column("is_given")] = True

    def in_words(self) -> list[str]:
        idle = "After two idle years a player loses 80 points, and 20 more each half year, up to 120 in all."
        return [
            "An estimate of German table tennis ratings (TTR). A whole event is rated at once, and then rounded.",
            "A lead of 150 points makes a player ten times as likely to win as to lose.",
            "K is 16, plus 4 each for: under 30 singles, under 15 since the debut, under 15 since a year's break, "
            "being under 21, and being under 16.",
            *[idle] * self.idle_cost,
            *super().in_words(),
        ]
