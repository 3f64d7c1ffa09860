"""NASPA's Scrabble ratings, as its tournament program tsh computes them: segment by segment, in five steps."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from elokit.model.errors import counted
from elokit.model.games import Games
from elokit.systems.by_event import Scorecard, event_step
from elokit.systems.events import texts
from elokit.systems.kernel import RATING, Flat, Kernel, State, logistic
from elokit.systems.records import PlayerRecord
from elokit.systems.rulebooks.common import Meeting, Rulebook, meetings, round_half_up, take_printed_rating
from elokit.systems.settings import setting

BAND_FROM = (-math.inf, 1800, 2000, math.inf)
K_UNDER_50_GAMES = (30, 24, 15)
K_FROM_50_GAMES = (20, 16, 10)
_ITERATIONS = 50


def expected_score(rating: float, opponent: float) -> float:
    return logistic(0.0031879 * (rating - opponent))


def band_of(rating: float) -> int:
    return (rating >= BAND_FROM[1]) + (rating >= BAND_FROM[2])


def k_factor(rating: float, career: float) -> int:
    return (K_UNDER_50_GAMES if career < 50 else K_FROM_50_GAMES)[band_of(rating)]


def base_rating(rating: float, excess: float, career: float) -> float:
    """Step 2: each band that the rating passes through spends the excess at its own K."""
    while True:
        k, band = k_factor(rating, career), band_of(rating)
        if band_of(rating + k * excess) == band:
            return rating + k * excess
        boundary = BAND_FROM[band + 1] if excess > 0 else BAND_FROM[band] - 1
        rating, excess = boundary, excess - (boundary - rating) / k


def segment_of(round_: int, rounds: int) -> int:
    """From 0. Segments are as equal as possible, and the earlier ones take the extra rounds."""
    segments = 1 if rounds <= 16 else 2 if rounds <= 35 else 3
    size, extra = divmod(rounds, segments)
    return sum(round_ > size * done + min(done, extra) for done in range(1, segments))


def performance(opponents: Sequence[float], score: float) -> int:
    """By bisection over whole numbers. As in tsh, the answer is the last one tried."""
    games = len(opponents)
    target = 0.05 * games if score == 0 else 0.95 * games if score == games else score
    low, high, middle = 0, 3000, 0
    while high - low > 1:
        middle = (low + high) // 2
        is_too_low = sum(expected_score(middle, opponent) for opponent in opponents) < target
        low, high = (middle, high) if is_too_low else (low, middle)
    return middle


def newcomers_ratings(
    played: Mapping[int, Sequence[Meeting]], rated: Mapping[int, float], start: float
) -> dict[int, float]:
    """Step 1: all together, until nothing changes. If that never happens, the mean of further tries."""

    def rated_opponents(player: int) -> list[float]:
        return [rated[meeting.opponent] for meeting in played[player] if meeting.opponent in rated]

    def updated(player: int, guesses: Mapping[int, float]) -> float:
        opponents = [rated[m.opponent] if m.opponent in rated else guesses[m.opponent] for m in played[player]]
        score = sum(meeting.score for meeting in played[player])
        cap = max(rated_opponents(player) or opponents) + 400 * score / len(opponents)
        return min(max(performance(opponents, score), 500), cap)

    tries = [{player: fmean(rated_opponents(player) or [start]) for player in played if player not in rated}]
    for _ in range(2 * _ITERATIONS):
        tries.append({player: updated(player, tries[-1]) for player in tries[0]})
        if tries[-1] == tries[-2]:
            return tries[-1]
    return {player: fmean(each[player] for each in tries[-_ITERATIONS:]) for player in tries[0]}


@dataclass
class Record(PlayerRecord):
    rating: float
    games: float
    established: float


Card = Scorecard[Record]


class Constants(NamedTuple):
    start: float
    stages: list[str]  # By game.


def expect(c: Constants, g: Flat, s: State, game: int, side: int, other: int) -> float:
    return expected_score(s.players[g.player[side], RATING], s.players[g.player[other], RATING])


def rate_event(c: Constants, g: Flat, s: State, games: range, cards: list[Card]) -> None:
    rounds = _rounds(c, g, games)
    last = max(rounds.values())
    segments = {game: segment_of(round_, last) for game, round_ in rounds.items()}
    for segment in sorted(set(segments.values())):
        played = {card.player: [m for m in meetings(g, card.seats) if segments[m.game] == segment] for card in cards}
        playing = [card for card in cards if played[card.player]]
        for card in playing if any(segments.values()) else ():
            card.note("segment", number=segment + 1, games=counted(len(played[card.player]), "game"))
        _rate_segment(c, playing, {card.player: played[card.player] for card in playing})


def _rounds(c: Constants, g: Flat, games: range) -> dict[int, int]:
    """Each game's round: as stated, or else one more than the latest round of either player."""
    if all(c.stages[game].isdecimal() for game in games):
        return {game: int(c.stages[game]) for game in games}
    rounds, latest = {}, dict[int, int]()
    for game in games:
        first, second = g.player[2 * game], g.player[2 * game + 1]
        rounds[game] = latest[first] = latest[second] = max(latest.get(first, 0), latest.get(second, 0)) + 1
    return rounds


def _rate_segment(c: Constants, cards: list[Card], played: Mapping[int, Sequence[Meeting]]) -> None:
    rated = {card.player: card.record.rating for card in cards if not math.isnan(card.record.rating)}
    ratings = rated | newcomers_ratings(played, rated, c.start)
    bases = {card.player: _base(card, played[card.player], ratings) for card in cards if card.player in rated}
    acceleration = {player: max(0, base - rated[player] - 5 * len(played[player])) for player, base in bases.items()}
    for card in cards:
        own = played[card.player]
        if card.player in rated:
            exact = bases[card.player] + _bonuses(card, own, acceleration)
            card.note("rounding", round_half_up(exact) - exact, exact=exact - rated[card.player])
        else:
            exact = ratings[card.player]
            card.note("newcomer", rating=exact, scored=sum(meeting.score for meeting in own), games=len(own))
        card.record.rating = round_half_up(exact)


def _base(card: Card, played: Sequence[Meeting], ratings: Mapping[int, float]) -> float:
    # The career count stays as it was before the event, as in tsh's published results.
    own, career, excess = card.record.rating, math.inf if card.record.established else card.record.games, 0.0
    k = k_factor(own, career)
    for meeting in played:
        rating = ratings[meeting.opponent]
        expected = expected_score(own, rating)
        excess += meeting.score - expected
        card.note(
            "opponent", k * (meeting.score - expected), own=own, rating=rating, expected=expected, **meeting.told()
        )
    card.note("k", k=k, own=own, career="under 50" if career < 50 else "50 or more")
    base = base_rating(own, excess, career)
    if base != own + k * excess:
        card.note("band", base - own - k * excess, k=k_factor(base, career))
    return base


def _bonuses(card: Card, played: Sequence[Meeting], acceleration: Mapping[int, float]) -> float:
    """Steps 3 and 4. Newcomers give no feedback."""
    if acceleration[card.player]:
        card.note("acceleration", acceleration[card.player], threshold=5 * len(played))
    feedback = [
        (meeting, acceleration[meeting.opponent] / 20) for meeting in played if acceleration.get(meeting.opponent)
    ]
    for meeting, share in feedback:
        card.note("feedback", share, side=meeting.seat ^ 1)
    return acceleration[card.player] + sum(share for _, share in feedback)


PHRASES = {
    "segment": "Segment {number}, with {games}",
    "newcomer": "Unrated, so the rating is {rating:.0f}: the performance of {scored:g} from {games}, at least "
    "500, and capped by the best opponent",
    "k": "K is {k}, at {own:.0f} with {career} career games",
    "band": "The rating crossed into another band, where K is {k}",
    "acceleration": "Acceleration: the gain beyond {threshold}, which is 5 a game, counts twice",
    "feedback": "Feedback: a twentieth of the acceleration of {side}",
}


@dataclass(frozen=True, kw_only=True)
class Naspa(Rulebook):
    system = "naspa"
    kernel = Kernel(take_printed_rating, expect, event_step(Record, rate_event))
    phrases = PHRASES

    start: float = setting(1500.0, "The first guess at a newcomer who met no rated player.", at_least=0)

    def constants(self, games: Games) -> Constants:
        return Constants(self.start, texts(games, "stage"))

    def in_words(self) -> list[str]:
        return [
            "An estimate of NASPA Scrabble ratings. An event is rated at once; from 17 rounds in two segments, and "
            "from 36 in three.",
            "K is 20 below 1800, 16 below 2000 and 10 from there, and half as much again under 50 career games.",
            "A gain beyond 5 points a game counts twice, and each opponent gets a twentieth of that extra.",
            "A newcomer's first rating is their performance, and at least 500.",
            *super().in_words(),
        ]
