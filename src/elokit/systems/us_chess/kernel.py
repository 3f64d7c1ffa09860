"""One section, in five steps. Every game is a duel: game n has seats 2n and 2n + 1, and seat ^ 1 is the other."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from elokit.systems.kernel import (
    DRAWS,
    ESTABLISHED,
    GAMES,
    LOSSES,
    OWN,
    PEAK,
    RATING,
    WINS,
    Flat,
    Kernel,
    State,
    outcome,
    round_half_away,
)
from elokit.systems.terms import Terms
from elokit.systems.us_chess import formulas
from elokit.systems.us_chess.formulas import LOWEST, PROVISIONAL_UP_TO, History

FIELDS = ("floor", "waived_floor", "birth_year", "established_peak", "long_events", "master_games", "is_given")
FLOOR, WAIVED_FLOOR, BIRTH_YEAR, ESTABLISHED_PEAK, LONG_EVENTS, MASTER_GAMES, IS_GIVEN = range(OWN, OWN + len(FIELDS))


class Conditions(NamedTuple):
    last_day: date | None
    threshold: float
    dual: bool
    unfit: str | None  # Why the game is not rated at this speed.


@dataclass(frozen=True)
class Constants:
    conditions: list[Conditions]  # By game.
    printed_games: list[float | None]  # By seat: N, where the file marks a rating as provisional.
    start: float
    online: bool


class Player(NamedTuple):
    rating: float  # R0
    games: float  # N, which is infinite for an established player whose count is not known.
    history: History
    seats: list[int]
    opponents: list[int]
    scores: list[float]

    @property
    def effective(self) -> float:
        return formulas.effective_games(self.rating, self.games)

    @property
    def is_special(self) -> bool:
        return self.games <= formulas.SPECIAL_UP_TO or self.history != "mixed"


def enter(c: Constants, g: Flat, s: State, game: int, player: int, terms: Terms | None) -> None:
    """Take in the rating that the event's file prints, unless one was given; failing both, step 1."""
    seat, was = 2 * game + (g.player[2 * game] != player), s.players[player, RATING]
    is_printed = len(g.listed) and g.listed[seat] > 0
    if c.conditions[game].unfit:  # What it prints is of another speed, so it only fills a gap.
        s.players[player, RATING] = g.listed[seat] if is_printed and math.isnan(was) else was
    elif is_printed:
        _take_printed(s, player, g.listed[seat], c.printed_games[seat], terms)
    elif math.isnan(was):
        day, born = c.conditions[game].last_day, s.players[player, BIRTH_YEAR]
        age = (day - date(int(born), 7, 1)).days / 365.25 if day and 1 <= born <= day.year else None
        s.players[player, RATING] = formulas.from_age(age, c.start)
        if terms is not None:
            terms.add(player, "unknown" if age is None else "age", rating=s.players[player, RATING], age=age)


def _take_printed(s: State, player: int, rating: float, games: float | None, terms: Terms | None) -> None:
    """A printed rating is established unless it has a count of games. One that matches ours keeps our decimals."""
    was, is_given, has_count = s.players[player, RATING], s.players[player, IS_GIVEN], s.players[player, GAMES]
    if games is not None and not (is_given and has_count):
        s.players[player, GAMES], s.players[player, ESTABLISHED] = games, 0.0
    if not is_given and round_half_away(was) != rating:
        if games is None and not (math.isnan(was) and has_count):
            s.players[player, ESTABLISHED] = 1.0
        s.players[player, RATING] = rating
        s.players[player, PEAK] = max(rating, s.players[player, PEAK])  # In this order NaN loses.
        if terms is not None and not math.isnan(was):
            terms.add(player, "printed", rating - was, rating=rating, was=was)
    s.players[player, IS_GIVEN] = 1.0  # For the rest of this section.


def expect(c: Constants, g: Flat, s: State, game: int, side: int, other: int) -> float:
    return formulas.winning_expectancy(s.players[g.player[side], RATING], s.players[g.player[other], RATING])


def step(c: Constants, g: Flat, s: State, first: int, end: int, terms: Terms | None) -> None:
    seats_of, conditions = defaultdict(list), c.conditions[end - 1]
    for seat in range(2 * first, 2 * end):
        s.players[g.player[seat], IS_GIVEN] = 0.0
        if unfit := c.conditions[seat // 2].unfit:
            s.counted[seat - 2 * first] = False
            if terms is not None:
                terms.add(g.player[seat], "unrated", side=seat ^ 1, score=outcome(g, seat, seat ^ 1), why=unfit)
        else:
            seats_of[g.player[seat]].append(seat)
            conditions = c.conditions[seat // 2]
    players = {code: _player(g, s, code, seats) for code, seats in seats_of.items()}
    before = {code: player.rating for code, player in players.items()}
    third = before | {code: _first_estimate(player, before) for code, player in players.items() if not player.games}
    fourth = {code: _rated(player, third, conditions) for code, player in players.items()}
    for code, player in players.items():
        fifth = _rated(player, fourth, conditions)
        if terms is not None:
            _record(terms, code, player, fourth, conditions)
        _settle(c, s, code, player, fifth, terms)


def _player(g: Flat, s: State, code: int, seats: list[int]) -> Player:
    games = math.inf if s.players[code, ESTABLISHED] else s.players[code, GAMES]
    history: History = "mixed"
    if games and games in (s.players[code, WINS], s.players[code, LOSSES]):
        history = "all_wins" if games == s.players[code, WINS] else "all_losses"
    opponents, scores = [g.player[seat ^ 1] for seat in seats], [outcome(g, seat, seat ^ 1) for seat in seats]
    return Player(s.players[code, RATING], games, history, seats, opponents, scores)


def _first_estimate(player: Player, ratings: Mapping[int, float]) -> float:
    """Step 3: what a newcomer's opponents are first rated against."""
    return max(formulas.special(player.rating, 1, [ratings[o] for o in player.opponents], sum(player.scores)), LOWEST)


def _rated(player: Player, ratings: Mapping[int, float], conditions: Conditions) -> float:
    """Steps 4 and 5, which differ only in the opponents' ratings."""
    formula = _special(player, ratings) if player.is_special else _standard(player, ratings, conditions).rating
    return max(formula, LOWEST)


def _special(player: Player, ratings: Mapping[int, float]) -> float:
    opponents = [ratings[opponent] for opponent in player.opponents]
    return formulas.special(player.rating, player.effective, opponents, sum(player.scores), player.history)


def _standard(player: Player, ratings: Mapping[int, float], conditions: Conditions) -> formulas.Standard:
    opponents = [ratings[opponent] for opponent in player.opponents]
    threshold = conditions.threshold if formulas.can_earn_bonus(player.opponents) else None
    return formulas.standard(
        player.rating, player.effective, opponents, sum(player.scores), threshold, dual=conditions.dual
    )


def _settle(c: Constants, s: State, code: int, player: Player, rating: float, terms: Terms | None) -> None:
    """Apply the highest floor, and bring up to date what the floors rest on."""
    played = len(player.seats)
    s.players[code, LONG_EVENTS] += played >= 3
    if player.games > PROVISIONAL_UP_TO:
        s.players[code, ESTABLISHED_PEAK] = max(s.players[code, ESTABLISHED_PEAK], player.rating)
        s.players[code, MASTER_GAMES] += played * (round_half_away(player.rating) >= formulas.MASTER)
    earned = formulas.earned_floor(s.players[code, ESTABLISHED_PEAK]) or 0.0
    if math.isnan(s.players[code, WAIVED_FLOOR]):  # US Chess can lower a floor: a given one replaces this.
        s.players[code, WAIVED_FLOOR] = earned
    floors = {"given_floor": s.players[code, FLOOR], "earned_floor": earned * (earned > s.players[code, WAIVED_FLOOR])}
    if s.players[code, MASTER_GAMES] >= formulas.LIFE_MASTER_GAMES:
        floors["master_floor"] = formulas.MASTER
    if not c.online:
        wins, draws = s.players[code, WINS] + player.scores.count(1), s.players[code, DRAWS] + player.scores.count(0.5)
        floors["absolute_floor"] = formulas.absolute_floor(wins, draws, s.players[code, LONG_EVENTS])
    kind = max(floors, key=floors.__getitem__)
    if terms is not None and floors[kind] > rating:
        terms.add(code, kind, floors[kind] - rating, floor=floors[kind])
    s.players[code, RATING] = rating = float(max(rating, floors[kind]))
    if player.games + played > PROVISIONAL_UP_TO:
        s.players[code, ESTABLISHED_PEAK] = max(s.players[code, ESTABLISHED_PEAK], rating)


def _record(terms: Terms, code: int, player: Player, ratings: Mapping[int, float], conditions: Conditions) -> None:
    games = [
        {"side": seat ^ 1, "score": score, "own": player.rating, "rating": ratings[opponent]}
        for seat, opponent, score in zip(player.seats, player.opponents, player.scores, strict=True)
    ]
    if player.is_special:
        rating = _special(player, ratings)
        for game in games:
            terms.add(code, "special_game", **game)
        kind: str = "special" if player.history == "mixed" else player.history
        terms.add(code, kind, rating - player.rating, games=player.games, effective=player.effective)
    else:
        rating, k, expectations, bonus = _standard(player, ratings, conditions)
        for game, expected in zip(games, expectations, strict=True):
            terms.add(code, "game", k * (game["score"] - expected), expected=expected, **game)
        kind = "k_dual" if conditions.dual and player.rating > formulas.MASTER else "k"
        terms.add(code, kind, k=k, effective=player.effective, played=len(games))
        if bonus:
            terms.add(code, "bonus", bonus, threshold=conditions.threshold, root=max(len(games), 4))
    if rating < LOWEST:
        terms.add(code, "floor", LOWEST - rating, floor=LOWEST)


KERNEL = Kernel(enter, expect, step)
