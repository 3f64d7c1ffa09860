"""USA Table Tennis ratings, by the rules of 7 August 2025: a chart of points, and two passes that adjust first."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from elokit.model.arrays import Floats
from elokit.model.games import Games
from elokit.model.start import Start
from elokit.systems.by_event import Scorecard, event_step
from elokit.systems.kernel import LN_10, RATING, Flat, Kernel, State, logistic
from elokit.systems.records import PlayerRecord
from elokit.systems.rulebooks.common import (
    Meeting,
    Rulebook,
    meetings,
    refuse_unrated,
    round_half_up,
    take_printed_rating,
)
from elokit.systems.settings import setting

# fmt: off
GAP_UP_TO =   (12, 37, 62, 87, 112, 137, 162, 187, 212, 237)  # And more.
HIGHER_WINS = ( 8,  7,  6,  5,   4,   3,   2,   2,   1,   1,   0)
LOWER_WINS =  ( 8, 10, 13, 16,  20,  25,  30,  35,  40,  45,  50)
# fmt: on
LOWEST_ENTRY = 200.0
_FORECAST_SCALE = 150.0  # Our own: USATT has no curve, and on this one the chart is nearly a fair bet.


def points(winner: float, loser: float) -> int:
    """What the winner takes from the loser."""
    return (HIGHER_WINS if winner >= loser else LOWER_WINS)[bisect_left(GAP_UP_TO, abs(winner - loser))]


def special_mean(beaten: Sequence[float], lost_to: Sequence[float]) -> float:
    """Where the best wins and the worst losses meet."""
    wins, losses = sorted(beaten, reverse=True), sorted(lost_to)
    if not losses or losses[0] > wins[0]:
        return round_half_up(fmean(wins[:2]))
    kept = [wins[0], losses[0]]
    for win, loss in zip(wins[1:], losses[1:], strict=False):
        if loss > win:
            break
        mean = fmean([*kept, win, loss])  # That this pair is in the mean is unconfirmed.
        if loss > mean or win < mean:
            kept.append(win if loss > mean else loss)
            break
        kept += [win, loss]
    return round_half_up(fmean(kept))


@dataclass
class Record(PlayerRecord):
    rating: float
    is_estimate: float  # A starting rating on 0 games is the director's estimate of an unrated player.

    @property
    def is_rated(self) -> bool:
        return not (math.isnan(self.rating) or self.is_estimate)


Card = Scorecard[Record]


class Constants(NamedTuple):
    rules: Usatt
    games: Games


def expect(c: Constants, g: Flat, s: State, game: int, side: int, other: int) -> float:
    return logistic((s.players[g.player[side], RATING] - s.players[g.player[other], RATING]) / _FORECAST_SCALE * LN_10)


def rate_event(c: Constants, g: Flat, s: State, games: range, cards: list[Card]) -> None:
    played = {card.player: meetings(g, card.seats) for card in cards}
    old = {card.player: card.record.rating for card in cards if card.record.is_rated}
    bases = {card.player: _pass_1(card, *_opponents(played[card.player], old)) for card in cards if card.player in old}
    unrated = [card for card in cards if card.player not in old]
    bases |= {card.player: _pass_2(c, card, *_opponents(played[card.player], bases)) for card in unrated}
    if unknown := [card for card in unrated if math.isnan(bases[card.player])]:
        why = "without both a win and a loss against rated players, the director must estimate it (give games as 0)"
        refuse_unrated(c.games, unknown, why)
    for card in cards:
        card.record.rating = bases[card.player] + sum(_final_pass(card, each, bases) for each in played[card.player])
        card.record.is_estimate = False


def _opponents(played: Sequence[Meeting], ratings: Mapping[int, float]) -> tuple[list[float], list[float]]:
    """Of the opponents in `ratings`: those beaten, and those lost to."""
    known = [meeting for meeting in played if meeting.opponent in ratings]
    return [ratings[m.opponent] for m in known if m.score], [ratings[m.opponent] for m in known if not m.score]


def _pass_1(card: Card, beaten: list[float], lost_to: list[float]) -> float:
    """A rated player's base, which is above their rating after a strong event."""
    own = card.record.rating
    won = [points(own, opponent) for opponent in beaten]
    gain = sum(won) - sum(points(opponent, own) for opponent in lost_to)
    upsets = sorted((other - own for other, worth in zip(beaten, won, strict=True) if worth == 50), reverse=True)
    if gain >= 150 or len(upsets) >= 3 or (len(upsets) == 2 and sum(upsets) >= 700):
        kind, base = "special", special_mean(beaten, lost_to)
    elif gain >= 60 or (gain >= 40 and sum(worth >= 20 for worth in won) >= 2):
        kind, base = "standard", own + gain
    else:
        return own
    card.note(kind, base - own, gain=gain, base=base)
    return base


def _pass_2(c: Constants, card: Card, beaten: list[float], lost_to: list[float]) -> float:
    """An unrated player's base. NaN if it takes an estimate that nobody gave."""
    estimate = card.record.rating
    if beaten and lost_to:
        kind = "best_win" if min(lost_to) >= max(beaten) else "entry_mean"
        base = max(beaten) if kind == "best_win" else special_mean(beaten, lost_to)
    elif math.isnan(estimate) and c.rules.needs_start:
        return math.nan
    else:
        kind, base = "estimate", min([max([c.rules.start if math.isnan(estimate) else estimate, *beaten]), *lost_to])
    base = max(base, LOWEST_ENTRY)
    card.note(kind, None if math.isnan(estimate) else base - estimate, base=base)
    return base


def _final_pass(card: Card, meeting: Meeting, bases: Mapping[int, float]) -> int:
    own, rating = bases[card.player], bases[meeting.opponent]
    change = points(own, rating) if meeting.score else -points(rating, own)
    card.note("match", change, own=own, rating=rating, gap=abs(own - rating), **meeting.told())
    if own < 100 and change < -3:
        card.note("low_base", -3 - change)
        return -3
    return change


PHRASES = {
    "match": "{result} {side} ({own:.0f} against {rating:.0f}): by the chart, for a gap of {gap:.0f}",
    "standard": "Pass 1: a gain of {gain} at the old ratings is added first, for a base of {base:.0f}",
    "special": "Pass 1: after big upsets ({gain:+} at the old ratings), the base is the special mean of the "
    "best wins and worst losses, {base:.0f}",
    "best_win": "Pass 2: unrated, so the base is the best win, and at least 200: {base:.0f}",
    "entry_mean": "Pass 2: unrated, so the base is the special mean of the best wins and worst losses: {base:.0f}",
    "estimate": "Pass 2: unrated, so the base is the estimate, kept between the best win and the worst loss, "
    "and at least 200: {base:.0f}",
    "low_base": "With a base under 100, a match costs at most 3",
}


@dataclass(frozen=True, kw_only=True)
class Usatt(Rulebook):
    system = "usatt"
    kernel = Kernel(take_printed_rating, expect, event_step(Record, rate_event))
    fields = Record.own_columns()
    phrases = PHRASES
    has_draws = False
    longest_event_days = 10

    start: float = setting(1000.0, "The estimate of an unrated player, if needs_start is false.", at_least=0)
    needs_start: bool = setting(
        True, "Refuse an unrated player whose results give no rating. If false, `start` is the director's estimate."
    )

    def constants(self, games: Games) -> Constants:
        return Constants(self, games)

    def seed(self, row: Floats, start: Start) -> None:
        super().seed(row, start)
        if start.rating is not None:
            row[Record.column("is_estimate")] = start.games == 0

    def in_words(self) -> list[str]:
        return [
            "An estimate of USA Table Tennis ratings. A whole event is rated at once.",
            "The winner takes 8 points from an equal, none as a clear favourite, and up to 50 for an upset.",
            "A player who would gain 60 or more, or 40 with two upsets, is moved up first, and then rated from there.",
            "An unrated player's first rating comes from their best wins and worst losses against rated players.",
            *super().in_words(),
        ]
