"""The Pokémon Showdown ladder's Elo, as its server computes it. The help page's K of 32 is not in the server."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from elokit.model.games import Games
from elokit.systems.base import SteppingRules
from elokit.systems.kernel import LN_10, RATING, Flat, Kernel, State, jitable, logistic, nothing_on_entry, outcome
from elokit.systems.settings import setting


class Constants(NamedTuple):
    floor: float


@jitable
def k_factor(rating: float, score: float) -> float:
    if rating > 1300:
        return 40.0
    if rating >= 1100 or score == 0.5:
        return 50.0
    above_floor = max(rating - 1000, 0.0)
    return 80 - 0.3 * above_floor if score == 1 else 20 + 0.3 * above_floor


@jitable
def expect(c: Constants, g: Flat, s: State, game: int, side: int, other: int) -> float:
    return logistic((s.players[g.player[side], RATING] - s.players[g.player[other], RATING]) / 400 * LN_10)


@jitable
def move(c: Constants, g: Flat, s: State, side: int, expected: float, terms: Any) -> None:
    player, own, score = g.player[side], s.before[side & 1], outcome(g, side, side ^ 1)
    k = k_factor(own, score)
    rating = own + k * (score - expected)
    s.players[player, RATING] = max(rating, c.floor)
    if terms is not None:
        terms.add(
            player,
            "opponent",
            rating - own,
            side=side ^ 1,
            score=score,
            expected=expected,
            own=own,
            rating=s.before[side & 1 ^ 1],
        )
        terms.add(player, "k_high" if own > 1300 else "k_middle" if own >= 1100 else "k_low", k=k)
        if rating < c.floor:
            terms.add(player, "floor", c.floor - rating, floor=c.floor)


@jitable
def step(c: Constants, g: Flat, s: State, game: int, end: int, terms: Any) -> None:
    expected = expect(c, g, s, game, 2 * game, 2 * game + 1)
    move(c, g, s, 2 * game, expected, terms)
    move(c, g, s, 2 * game + 1, 1 - expected, terms)


PHRASES = {
    "k_low": "K is {k:.3g}: below 1100, a win counts more and a loss less, the nearer the rating is to 1000",
    "k_middle": "K is {k:g}, from 1100 to 1300",
    "k_high": "K is {k:g}, above 1300",
}


@dataclass(frozen=True, kw_only=True)
class Showdown(SteppingRules):
    system = "showdown"
    kernel = Kernel(nothing_on_entry, expect, step, microseconds=5.0)
    phrases = PHRASES
    is_for_one_game = True
    duels_only = True

    start: float = setting(1000.0, "A newcomer's rating.")
    provisional_games: int = setting(0, "A rating is marked provisional below this many games.", at_least=0)

    def constants(self, games: Games) -> Constants:
        return Constants(floor=1000.0)

    def in_words(self) -> list[str]:
        return [
            f"An estimate of the Pokémon Showdown ladder's Elo. Everyone starts on {self.start:g}.",
            "K is 40 above 1300, and 50 from 1100 to 1300.",
            "Below 1100, K runs from 50 to 80 for a win and from 50 to 20 for a loss, as the rating nears 1000.",
            "No rating falls below 1000.",
            *super().in_words(),
        ]
