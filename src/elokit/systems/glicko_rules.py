"""The settings and words that the Glicko family shares."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from elokit.model.arrays import Floats
from elokit.model.errors import warn
from elokit.model.games import Games
from elokit.model.remarks import Tally
from elokit.model.remedies import rule_setting
from elokit.model.start import Start
from elokit.model.times import to_seconds
from elokit.systems.base import Rewind
from elokit.systems.glicko_kernel import AGED_TO
from elokit.systems.kernel import DEVIATION
from elokit.systems.periods import period_numbers
from elokit.systems.settings import setting
from elokit.systems.uncertain import PHRASES as COMMON_PHRASES
from elokit.systems.uncertain import UncertainRules

PHRASES = COMMON_PHRASES | {
    "opponent": "{result} {side} ({own:.0f} against {rating:.0f}, deviation {deviation:.0f}): "
    "expected {expected:.2f}, scored {score:g}",
    "aged": "Time since the last game widened the deviation from {was:.1f} to {now:.1f}",
    "room": "With {sides} sides, each opponent counts as {weight:.2f} of a game",
    "team": "The team plays at its members' mean rating, {mean:.0f}, and the {size} share the result",
}
_CROWDED_PERIOD = 100  # Games a player. Glickman advises ten to fifteen.


@dataclass(frozen=True, kw_only=True)
class AgeingRules(UncertainRules):
    """A deviation that grows with time. Each row holds it as of `aged_to`, and the rest is added on reading."""

    # Not tuned unasked: a lower one forecasts a little better, but makes the long retired look certain.
    deviation: float = setting(350.0, "A newcomer's deviation, and the most that idle time can bring.", above=0)

    def clock(self, times: Floats) -> Floats:
        """Times in the unit by which deviations grow."""
        raise NotImplementedError

    def growth(self, rows: Floats) -> Floats | float:
        """The variance that one such unit adds."""
        raise NotImplementedError

    def newcomer(self) -> Floats:
        row = super().newcomer()
        row[[DEVIATION, AGED_TO]] = self.deviation, math.nan
        return row

    def seed(self, row: Floats, start: Start) -> None:
        super().seed(row, start)
        if start.deviation is not None:  # It is aged already: up to its date, or else up to the next game.
            row[AGED_TO] = self.clock(np.array([to_seconds(start.date)]))[0]

    def deviations(self, rows: Floats, now: float) -> Floats:
        was = rows[:, DEVIATION]
        idle = np.fmax(self.clock(np.array([now])) - rows[:, AGED_TO], 0)
        aged: Floats = np.maximum(was, np.minimum(np.sqrt(was * was + idle * self.growth(rows)), self.deviation))
        return aged

    def in_words(self) -> list[str]:
        return [
            f"Everyone starts at {self.start:g}, with a deviation of {self.deviation:g}.",
            "A rating moves by the difference between the results (1, ½ or 0) and what was expected. A game against "
            "somebody whose own rating is in doubt counts for less.",
            *super().in_words(),
        ]


@dataclass(frozen=True, kw_only=True)
class PeriodRules(AgeingRules):
    rewind = Rewind.PERIOD
    phrases = PHRASES

    period: Literal["game", "day", "week", "month"] = setting(
        "week", "Games are rated together by game, day, week (from Monday) or month. An undated game stands alone."
    )

    def clock(self, times: Floats) -> Floats:
        return period_numbers(self.period, times)

    def periods(self, games: Games) -> Floats | None:
        return None if self.period == "game" or games.time is None else self.clock(games.time)

    def facts(self, games: Games) -> Floats | None:
        periods = self.periods(games)
        return None if periods is None else periods[:, None]

    def check(self, games: Games) -> None:
        super().check(games)
        if self.period == "game" or not len(games):
            return
        undated = len(games) if games.time is None else int(np.isnan(games.time).sum())
        first, last = (
            (0, 0) if undated or games.time is None else self.clock(np.array([games.time.min(), games.latest]))
        )
        load = _Load(len(games), undated, len(games.player), set(games.names), first, last)
        warn(Tally.of(_doubt_of_periods, load, self.period))

    def in_words(self) -> list[str]:
        together = f"The games of a {self.period} are rated together, from the ratings at its start."
        return [
            *super().in_words(),
            "Each game is rated as it comes." if self.period == "game" else together,
            "With three or more sides, each is compared with every other. A team plays at its mean rating.",
        ]


@dataclass(frozen=True)
class _Load:
    """How some games fill their periods, which run from `first` to `last`."""

    games: int
    undated: int
    seats: int
    players: set[str]
    first: float
    last: float

    def __add__(self, more: _Load) -> _Load:
        self.players.update(more.players)  # In place: a copy for each batch would cost as much as all the players.
        sums = self.games + more.games, self.undated + more.undated, self.seats + more.seats
        return _Load(*sums, self.players, min(self.first, more.first), max(self.last, more.last))


def _doubt_of_periods(load: _Load, period: str) -> str:
    if load.games < 2:
        return ""
    if load.undated:
        return (
            f"{'The' if load.undated == load.games else 'Some'} games have no dates, so each of those is a rating "
            f"period of its own. Give dates, or {rule_setting(period='game')}."
        )
    if (average := load.seats / len(load.players) / (load.last - load.first + 1)) <= _CROWDED_PERIOD:
        return ""
    return (
        f"Players average {average:,.0f} games a {period}, all rated in one step, which can overshoot. "
        f"Choose a shorter period, such as {rule_setting(period='game')}."
    )
