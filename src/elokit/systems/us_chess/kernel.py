"""One section, in five steps."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from elokit.systems.by_event import Scorecard, event_step, row_of, seat_of
from elokit.systems.kernel import RATING, Flat, Kernel, State, outcome, round_half_away
from elokit.systems.records import PlayerRecord
from elokit.systems.terms import Terms
from elokit.systems.us_chess import formulas
from elokit.systems.us_chess.formulas import LOWEST, PROVISIONAL_UP_TO, History


@dataclass
class Record(PlayerRecord):
    rating: float
    games: float
    wins: float
    draws: float
    losses: float
    peak: float
    established: float
    floor: float  # As given.
    waived_floor: float  # The earned floor that a given one replaces; NaN until the rating is known.
    birth_year: float
    established_peak: float
    long_events: float  # Of three games or more.
    master_games: float
    is_given: float  # Whether the rating was given or printed for the coming section.


Card = Scorecard[Record]
BIRTH_YEAR, IS_GIVEN = Record.column("birth_year"), Record.column("is_given")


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
    card: Card
    rating: float  # R0
    games: float  # N, which is infinite for an established player whose count is not known.
    effective: float  # N'
    history: History
    can_earn_bonus: bool
    seats: list[int]
    opponents: list[int]
    scores: list[float]

    @property
    def is_special(self) -> bool:
        return self.games <= formulas.SPECIAL_UP_TO or self.history != "mixed"


def enter(c: Constants, g: Flat, s: State, game: int, player: int, terms: Terms | None) -> None:
    """Take in the rating that the event's file prints, unless one was given; failing both, step 1."""
    seat, conditions = seat_of(g, game, player), c.conditions[game]
    printed = g.listed[seat] if len(g.listed) and g.listed[seat] > 0 else None
    is_taken_in = s.players[player, IS_GIVEN] and c.printed_games[seat] is None
    if (printed is None or is_taken_in) and not math.isnan(s.players[player, RATING]):
        return
    record = Record.of(row_of(s, player))
    card = Scorecard(player, record, terms)
    if conditions.unfit:  # What it prints is of another speed, so it only fills a gap.
        record.rating = printed if printed and math.isnan(record.rating) else record.rating
    elif printed:
        _take_printed(card, printed, c.printed_games[seat])
    else:
        day, born = conditions.last_day, record.birth_year
        age = (day - date(int(born), 7, 1)).days / 365.25 if day and 1 <= born <= day.year else None
        record.rating = float(formulas.from_age(age, c.start))
        card.note("unknown" if age is None else "age", rating=record.rating, age=age)
    record.save(row_of(s, player))


def _take_printed(card: Card, rating: float, games: float | None) -> None:
    """A printed rating is established unless it has a count of games. One that matches ours keeps our decimals."""
    record, was, had_count = card.record, card.record.rating, card.record.games > 0
    if games is not None and not (record.is_given and had_count):
        record.games, record.established = games, False
    if not record.is_given and round_half_away(was) != rating:
        if games is None and not (math.isnan(was) and had_count):
            record.established = True
        record.rating, record.peak = rating, max(rating, record.peak)  # In this order NaN loses.
        if not math.isnan(was):
            card.note("printed", rating - was, rating=rating, was=was)
    record.is_given = True  # For the rest of this section.


def expect(c: Constants, g: Flat, s: State, game: int, side: int, other: int) -> float:
    return formulas.winning_expectancy(s.players[g.player[side], RATING], s.players[g.player[other], RATING])


def rate_section(c: Constants, g: Flat, s: State, games: range, cards: list[Card]) -> None:
    fit = [c.conditions[game] for game in games if not c.conditions[game].unfit]
    players = {}
    for card in cards:
        card.record.is_given = False
        if (player := _player(c, g, card)).seats:
            players[card.player] = player
    before = {code: player.rating for code, player in players.items()}
    third = before | {code: _first_estimate(player, before) for code, player in players.items() if not player.games}
    fourth = {code: _rated(player, third, fit[-1]) for code, player in players.items()}
    for player in players.values():
        if player.card.terms is not None:
            _explain(player, fourth, fit[-1])
        _settle(c, player, _rated(player, fourth, fit[-1]))


def _player(c: Constants, g: Flat, card: Card) -> Player:
    """The player as the formulas see them, without the games of other speeds."""
    record, seats = card.record, []
    for seat in card.seats:
        if unfit := c.conditions[seat // 2].unfit:
            card.leave_out(g, seat, unfit)
        else:
            seats.append(seat)
    games = math.inf if record.established else record.games
    history: History = "mixed"
    if games and games in (record.wins, record.losses):
        history = "all_wins" if games == record.wins else "all_losses"
    opponents, scores = [g.player[seat ^ 1] for seat in seats], [outcome(g, seat, seat ^ 1) for seat in seats]
    effective = formulas.effective_games(record.rating, games)
    return Player(
        card, record.rating, games, effective, history, formulas.can_earn_bonus(opponents), seats, opponents, scores
    )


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
    threshold = conditions.threshold if player.can_earn_bonus else None
    return formulas.standard(
        player.rating, player.effective, opponents, sum(player.scores), threshold, dual=conditions.dual
    )


def _settle(c: Constants, player: Player, rating: float) -> None:
    """Apply the highest floor, and bring up to date what the floors rest on."""
    record, played = player.card.record, len(player.seats)
    record.long_events += played >= 3
    if player.games > PROVISIONAL_UP_TO:
        record.established_peak = max(record.established_peak, player.rating)
        record.master_games += played * (round_half_away(player.rating) >= formulas.MASTER)
    earned = formulas.earned_floor(record.established_peak) or 0.0
    if math.isnan(record.waived_floor):  # US Chess can lower a floor: a given one replaces this.
        record.waived_floor = earned
    floors = {"given_floor": record.floor, "earned_floor": earned * (earned > record.waived_floor)}
    if record.master_games >= formulas.LIFE_MASTER_GAMES:
        floors["master_floor"] = formulas.MASTER
    if not c.online:
        wins, draws = record.wins + player.scores.count(1), record.draws + player.scores.count(0.5)
        floors["absolute_floor"] = formulas.absolute_floor(wins, draws, record.long_events)
    kind = max(floors, key=floors.__getitem__)
    if floors[kind] > rating:
        player.card.note(kind, floors[kind] - rating, floor=floors[kind])
    record.rating = rating = float(max(rating, floors[kind]))
    if player.games + played > PROVISIONAL_UP_TO:
        record.established_peak = max(record.established_peak, rating)


def _explain(player: Player, ratings: Mapping[int, float], conditions: Conditions) -> None:
    games = [
        {"side": seat ^ 1, "score": score, "own": player.rating, "rating": ratings[opponent]}
        for seat, opponent, score in zip(player.seats, player.opponents, player.scores, strict=True)
    ]
    if player.is_special:
        rating = _special(player, ratings)
        for game in games:
            player.card.note("special_game", **game)
        kind: str = "special" if player.history == "mixed" else player.history
        player.card.note(kind, rating - player.rating, games=player.games, effective=player.effective)
    else:
        rating, k, expectations, bonus = _standard(player, ratings, conditions)
        for game, expected in zip(games, expectations, strict=True):
            player.card.note("game", k * (game["score"] - expected), expected=expected, **game)
        kind = "k_dual" if conditions.dual and player.rating > formulas.MASTER else "k"
        player.card.note(kind, k=k, effective=player.effective, played=len(games))
        if bonus:
            player.card.note("bonus", bonus, threshold=conditions.threshold, root=max(len(games), 4))
    if rating < LOWEST:
        player.card.note("floor", LOWEST - rating, floor=LOWEST)


KERNEL = Kernel(enter, expect, event_step(Record, rate_section))
