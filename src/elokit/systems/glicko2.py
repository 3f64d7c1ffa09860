"""Glicko-2 (Glickman 2012): each player's volatility sets how fast their deviation widens."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from elokit.model.arrays import Floats
from elokit.model.games import Games
from elokit.systems.glicko_kernel import (
    AGED_TO,
    VOLATILITY,
    WAITING,
    WORK_COLUMNS,
    Q,
    expect,
    gather,
    new_volatility,
    store,
    update,
    widen,
)
from elokit.systems.glicko_rules import PHRASES, AgeingRules, PeriodRules
from elokit.systems.kernel import DEVIATION, RATING, Flat, Kernel, State, fact, jitable
from elokit.systems.periods import catch_up
from elokit.systems.settings import setting
from elokit.systems.terms import Terms


class Constants(NamedTuple):
    home: float
    tau: float
    max_deviation: float
    max_volatility: float


@jitable
def enter(c: Constants, g: Flat, s: State, game: int, player: int, terms: Terms | None) -> None:
    """Only the periods sat out: this one's share is added by its own step."""
    missed = catch_up(s, player, AGED_TO, fact(g, game, 0)) - 1.0
    if missed > 0.0:
        drift = s.players[player, VOLATILITY] / Q
        widen(s, player, missed * drift * drift, c.max_deviation, terms)


@jitable
def step(c: Constants, g: Flat, s: State, first: int, end: int, terms: Terms | None) -> None:
    for game in range(first, end):
        gather(g, s, game, c.home, terms)
    for seat in range(g.seat_start[g.side_start[first]], g.seat_start[g.side_start[end]]):
        player = g.player[seat]
        if s.work[player, WAITING]:
            volatility = new_volatility(s, player, c.tau, c.max_volatility)
            was, drift = s.players[player, DEVIATION], volatility * (1.0 / Q)
            change, deviation = update(s, player, was * was + drift * drift, terms)
            store(s, player, s.players[player, RATING] + change, min(deviation, max(was, c.max_deviation)), terms)
            if terms is not None and abs(volatility - s.players[player, VOLATILITY]) >= 1e-4:
                terms.add(player, "volatility", was=s.players[player, VOLATILITY], now=volatility)
            s.players[player, VOLATILITY] = volatility


@dataclass(frozen=True, kw_only=True)
class VolatileRules(AgeingRules):
    """What Glicko-2 shares with the form of it that Lichess runs."""

    start_columns = (*AgeingRules.start_columns, "volatility")

    volatility: float = setting(0.06, "A newcomer's volatility.", at_least=0, at_most=10, search=(0.005, 0.4))
    max_volatility: float = setting(0.1, "Results raise no volatility past this.", above=0, at_most=10)
    tau: float = setting(0.5, "How freely a volatility changes; usually 0.3 to 1.2.", at_least=0, at_most=10)

    def newcomer(self) -> Floats:
        row = super().newcomer()
        row[VOLATILITY] = self.volatility
        return row

    def growth(self, rows: Floats) -> Floats:
        return (rows[:, VOLATILITY] / Q) ** 2

    def measures(self, rows: Floats, now: float) -> dict[str, Floats]:
        return super().measures(rows, now) | {"volatility": rows[:, VOLATILITY]}

    def in_words(self) -> list[str]:
        return [
            *super().in_words(),
            f"Time widens the deviation again, up to {self.deviation:g}, at a pace set by the player's volatility. "
            f"That starts at {self.volatility:g}, and erratic results can raise it as far as "
            f"{max(self.volatility, self.max_volatility):g}.",
        ]


@dataclass(frozen=True, kw_only=True)
class Glicko2(VolatileRules, PeriodRules):
    system = "glicko2"
    kernel = Kernel(enter, expect, step, WORK_COLUMNS, microseconds=16.0)
    fields = ("aged_to", "volatility")
    phrases = PHRASES | {"volatility": "The volatility, which erratic results raise, went from {was:.4f} to {now:.4f}"}

    def constants(self, games: Games) -> Constants:
        return Constants(self.home, self.tau, self.deviation, self.max_volatility)
