"""The European Go Federation's rating, GoR, by the formula of 2021."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from elokit.model.errors import counted, listing, warn
from elokit.model.games import Games
from elokit.model.go_ranks import RANKS
from elokit.model.start import RankStart, Start
from elokit.systems.by_event import Scorecard, event_step
from elokit.systems.events import texts
from elokit.systems.facts import NumericFact
from elokit.systems.kernel import RATING, Flat, Kernel, State, logistic
from elokit.systems.records import PlayerRecord
from elokit.systems.rulebooks.common import (
    NEEDS_START,
    Meeting,
    Rulebook,
    meetings,
    refuse_unrated,
    take_printed_rating,
)
from elokit.systems.settings import setting
from elokit.systems.terms import Terms

PERFECT_PLAY, FLOOR = 3300.0, -900.0
STONES, WEIGHT = range(2)  # The columns of a game's facts.
CLASSES = {"A": 1.0, "B": 0.75, "C": 0.5, "D": 0.25}
# An amateur rank covers the 100 points around its value. Professional ranks are never derived.
TIERS = {rank: value - 50 for rank, value in RANKS.items() if not rank.endswith("p")}


def con(rating: float) -> float:
    return math.pow(max(PERFECT_PLAY - rating, 0) / 200, 1.6)


def bonus(rating: float) -> float:
    """Against deflation. It is earned in every game, so a loss can gain points."""
    x = (2300 - rating) / 80
    return (max(x, 0) + math.log1p(math.exp(-abs(x)))) / 5  # ln(1 + exp(x)), without overflow.


def expected_score(rating: float, opponent: float, stones: float) -> float:
    """`stones` are those received, or if negative, given. One stone is a game without komi."""
    worth = 100 * (abs(stones) - 0.5)
    own, other = rating + worth * (stones > 0), opponent + worth * (stones < 0)
    if max(own, other) >= PERFECT_PLAY:
        return 0.5 + ((own >= PERFECT_PLAY) - (other >= PERFECT_PLAY)) / 2
    return logistic(7 * (math.log(PERFECT_PLAY - other) - math.log(PERFECT_PLAY - own)))


@dataclass
class Record(PlayerRecord):
    rating: float


class Constants(NamedTuple):
    rules: Egf
    games: Games
    black: list[str]  # By game: who had Black, if not the first side: "second", or for want of knowing, "weaker".


def enter(c: Constants, g: Flat, s: State, game: int, player: int, terms: Terms | None) -> None:
    take_printed_rating(c, g, s, game, player, terms)
    if math.isnan(s.players[player, RATING]) and not c.rules.needs_start:
        s.players[player, RATING] = c.rules.start


def stones_received(c: Constants, g: Flat, s: State, side: int) -> float:
    stones: float = g.facts[side // 2, STONES]
    if c.black[side // 2] == "weaker":
        lead = s.players[g.player[side], RATING] - s.players[g.player[side ^ 1], RATING]
        return math.copysign(stones, -lead) if lead else 0.0
    return stones if side & 1 == (c.black[side // 2] == "second") else -stones


def expect(c: Constants, g: Flat, s: State, game: int, side: int, other: int) -> float:
    ratings = s.players[g.player[side], RATING], s.players[g.player[other], RATING]
    return expected_score(*ratings, stones_received(c, g, s, side))


def rate_event(c: Constants, g: Flat, s: State, games: range, cards: list[Scorecard[Record]]) -> None:
    if unrated := [card for card in cards if math.isnan(card.record.rating)]:
        refuse_unrated(c.games, unrated, "a newcomer begins at their declared rank, such as 5k")
    spared = []
    for card in cards:
        change = sum(_game_change(c, g, s, card, meeting) for meeting in meetings(g, card.seats))
        card.note("con", con=con(card.record.rating), bonus=bonus(card.record.rating), own=card.record.rating)
        if c.rules.max_fall is not None and change < -c.rules.max_fall:
            card.note("max_fall", -change - c.rules.max_fall, most=c.rules.max_fall)
            spared.append(f"{c.games.names[card.player]} ({-change - c.rules.max_fall:.1f} points)")
            change = -c.rules.max_fall
        card.record.rating += change
        if card.record.rating < FLOOR:
            card.note("floor", FLOOR - card.record.rating, floor=FLOOR)
            card.record.rating = FLOOR
    if spared:
        warn(
            f"The limit of {c.rules.max_fall:g} on a fall in one event spared {listing(spared)}. "
            "It is unconfirmed that the EGF still applies it."
        )


def _game_change(c: Constants, g: Flat, s: State, card: Scorecard[Record], meeting: Meeting) -> float:
    own, weight, stones = card.record.rating, g.facts[meeting.game, WEIGHT], stones_received(c, g, s, meeting.seat)
    rating = s.players[meeting.opponent, RATING]
    expected = expected_score(own, rating, stones)
    change: float = weight * (con(own) * (meeting.score - expected) + bonus(own))
    handicap = f", {'taking' if stones > 0 else 'giving'} {counted(abs(stones), 'stone')}" if stones else ""
    figures = {"own": own, "rating": rating, "expected": expected, "weight": weight}
    card.note("game", change, handicap=handicap, **figures, **meeting.told())
    return change


PHRASES = {
    "game": "{result} {side} ({own:.0f} against {rating:.0f}{handicap}): expected {expected:.3f}, "
    "scored {score:g}, at a class weight of {weight:g}",
    "con": "Each game gives weight × (con × (scored − expected) + bonus). At {own:.0f}, con is {con:.3f} and "
    "the bonus {bonus:.3f}",
    "max_fall": "A rating falls by at most {most:g} in one event (unconfirmed)",
}


@dataclass(frozen=True, kw_only=True)
class Egf(Rulebook):
    system = "egf"
    kernel = Kernel(enter, expect, event_step(Record, rate_event))
    phrases = PHRASES
    decimals = 3

    start: float = setting(100.0, "A newcomer's rating, if needs_start is false: 20 kyu.", at_least=FLOOR)
    tiers: Mapping[str, float] = setting(TIERS, "The ranks, each with the rating at which it begins.")
    needs_start: bool = setting(True, NEEDS_START)
    max_fall: float | None = setting(100.0, "The most that a rating falls in one event (unconfirmed).", at_least=0)

    def constants(self, games: Games) -> Constants:
        return Constants(self, games, texts(games, "black"))

    def numeric_facts(self) -> Sequence[NumericFact]:
        stones = "Handicap stones for the first player (negative for the second)"
        return [
            NumericFact("handicap", 0, -9, 9, whole=True, words={"even": 0}, question=stones),
            NumericFact("class", CLASSES["A"], words=CLASSES, only_words=True, question="Tournament class"),
        ]

    def own_start(self, start: Start) -> Start:
        return Start(**vars(start)) if isinstance(start, RankStart) else super().own_start(start)

    def warn_of_idle_settings(self, games: Games) -> None:
        super().warn_of_idle_settings(games)
        if "weaker" in texts(games, "black") and self.numeric_facts()[STONES].values_or_nan(games).any():
            warn("The games do not say who had Black, so any handicap goes to the lower-rated player.")

    def in_words(self) -> list[str]:
        ranks = "A rank covers 100 points: 1 kyu is 1950 to 2050, and 1 dan 2050 to 2150."
        return [
            "An estimate of European Go ratings (GoR), by the formula of 2021. A whole event is rated at once.",
            "The first handicap stone is worth 50 points to Black, and each further stone 100.",
            "Lower ratings move faster, and earn a small bonus in every game, so a loss can gain points.",
            "An event of class A counts in full, B three quarters, C half and D a quarter. The default is A.",
            *([] if self.max_fall is None else [f"A rating falls by at most {self.max_fall:g} in one event."]),
            f"No rating falls below {FLOOR:g}.",
            *([ranks, *Rulebook.in_words(replace(self, tiers={}))] if self.tiers == TIERS else super().in_words()),
        ]
