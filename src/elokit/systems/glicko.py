"""Glicko (Glickman 1999): Elo with a deviation that narrows with play and widens with time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from elokit.model.arrays import Floats
from elokit.model.games import Games
from elokit.systems.glicko_kernel import AGED_TO, WAITING, WORK_COLUMNS, expect, gather, store, update, widen
from elokit.systems.glicko_rules import PeriodRules
from elokit.systems.kernel import DEVIATION, RATING, Flat, Kernel, State, fact, jitable
from elokit.systems.periods import catch_up
from elokit.systems.settings import setting
from elokit.systems.terms import Terms


class Constants(NamedTuple):
    home: float
    growth: float
    max_deviation: float


@jitable
def enter(c: Constants, g: Flat, s: State, game: int, player: int, terms: Terms | None) -> None:
    widen(s, player, c.growth * catch_up(s, player, AGED_TO, fact(g, game, 0)), c.max_deviation, terms)


@jitable
def step(c: Constants, g: Flat, s: State, first: int, end: int, terms: Terms | None) -> None:
    for game in range(first, end):
        gather(g, s, game, c.home, terms)
    for seat in range(g.seat_start[g.side_start[first]], g.seat_start[g.side_start[end]]):
        player = g.player[seat]
        if s.work[player, WAITING]:
            was = s.players[player, DEVIATION]
            change, deviation = update(s, player, was * was, terms)
            store(s, player, s.players[player, RATING] + change, deviation, terms)


@dataclass(frozen=True, kw_only=True)
class Glicko(PeriodRules):
    system = "glicko"
    kernel = Kernel(enter, expect, step, WORK_COLUMNS, microseconds=10.0)
    fields = ("aged_to",)

    c: float = setting(10.0, "Each period adds the square of this to the deviation's.", at_least=0, search=(0.5, 100))

    def constants(self, games: Games) -> Constants:
        return Constants(self.home, self.c * self.c, self.deviation)

    def growth(self, rows: Floats) -> float:
        return self.c * self.c

    def in_words(self) -> list[str]:
        ageing = f"Each {self.period} adds {self.c:g}² to the square of the deviation, up to {self.deviation:g}."
        return [*super().in_words(), ageing]
