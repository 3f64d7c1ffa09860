"""The settings of Whole-History Rating, and how its curves reach the standings, a history and a forecast."""

from __future__ import annotations

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from elokit.model.arrays import Floats
from elokit.model.errors import DataError, counted
from elokit.model.games import Games
from elokit.model.remedies import option
from elokit.model.times import DAY, day_of
from elokit.systems.base import Effect, FittingRules
from elokit.systems.compaction import Keeps
from elokit.systems.kernel import DEVIATION, LAST_PLAYED, LN_10, PEAK, POOL_OWN, RATING, logistic
from elokit.systems.settings import setting
from elokit.systems.terms import Term

if TYPE_CHECKING:
    from elokit.systems.whr.fit import Curves

UNIT = 400 / LN_10  # Rating points for a unit of log odds.
HOME, HOME_ERROR = POOL_OWN, POOL_OWN + 1
_DAYS_TOLD = 5

PHRASES = {
    "day": "{date}: {rating:.0f} ± {deviation:.0f}, scoring {scored:g} of {games:g} where {expected:.2f} was expected",
    "total": "In all: scored {scored:,.1f} of {games:,.0f}, expected {expected:,.1f}. Peak {peak:.0f} on {date}",
}


@dataclass(frozen=True, kw_only=True)
class Whr(FittingRules):
    system = "whr"
    pool_fields = ("home", "home_error")
    phrases = PHRASES
    keeps = Keeps(columns=("time", "home"))
    has_past = True

    w2: float = setting(
        14.0, "How far a strength wanders, in points squared a day.", at_least=1e-4, at_most=1e5, search=(0.5, 300)
    )
    prior: float = setting(
        1.0,
        "Imaginary wins, and as many losses, against a player at the start.",
        at_least=0.001,
        at_most=1e6,
        search=(0.05, 5),
    )
    home: float = setting(0.0, "The home advantage in points, before any is learned.", at_least=-2000, at_most=2000)
    home_deviation: float = setting(100.0, "How unsure that is. With 0 it is fixed.", at_least=0, at_most=1e4)

    def newcomer(self) -> Floats:
        row = super().newcomer()
        row[DEVIATION] = UNIT * math.sqrt(2 / self.prior)
        return row

    def unfitted(self, rows: Floats) -> Floats:
        return self.newcomer()

    def new_pool(self) -> Floats:
        pool = super().new_pool()
        pool[HOME] = self.home
        return pool

    def lacking_in(self, games: Games) -> str | None:
        return "dates" if games.time is None or np.isnan(games.time).any() else None

    def check(self, games: Games) -> None:
        super().check(games)
        if len(games) and self.lacking_in(games):
            game = 0 if games.time is None else int(np.isnan(games.time).argmax())
            message = f"whr needs every game's date. Add it, or use {option(rules='bradley-terry')}."
            raise DataError(games.problem(game, message))

    def _curves(self, duels: Games) -> Curves:
        from elokit.systems.whr.fit import Priors, curves  # It needs scipy.

        # If no visitor has won in so many games, "home" only means that the winner is listed first.
        hosts = duels.hosts
        is_mere_order = np.count_nonzero(hosts) >= 20 and (hosts * (duels.first_scores - 0.5) >= 0).all()
        home_variance = 0.0 if is_mere_order else (self.home_deviation / UNIT) ** 2
        return curves(duels, Priors(self.prior, self.w2 / UNIT**2, self.home / UNIT, home_variance))

    def fit(self, games: Games, rows: Floats, pool: Floats, executor: Executor | None = None) -> None:
        if not len(games):
            return
        found = self._curves(games)
        debuts = np.flatnonzero(np.diff(found.player, prepend=-1))
        players, lasts = found.player[debuts], np.append(debuts[1:], len(found.player)) - 1
        rows[players, RATING] = self.start + UNIT * found.strength[lasts]
        rows[players, DEVIATION] = UNIT * np.sqrt(found.variance[lasts])
        rows[players, PEAK] = self.start + UNIT * np.maximum.reduceat(found.strength, debuts)
        pool[[HOME, HOME_ERROR]] = UNIT * found.home, UNIT * math.sqrt(found.home_variance) * games.hosts.any()

    def by_seat(self, duels: Games, rows: Floats, pool: Floats) -> tuple[Floats, Floats, Floats]:
        if not len(duels):
            return super().by_seat(duels, rows, pool)
        found = self._curves(duels)
        rating = self.start + UNIT * found.strength[found.day_of_seat]
        expected = self.chance(rating[0::2] - rating[1::2] + pool[HOME] * duels.hosts)
        return rating, UNIT * np.sqrt(found.variance[found.day_of_seat]), _for_both(expected)

    def chance(self, lead: Floats) -> Floats:
        return np.asarray(1 / (1 + np.exp(np.minimum(-lead / UNIT, 700))))

    def deviations(self, rows: Floats, now: float | Floats) -> Floats:
        days = np.fmax(np.floor(now / DAY) - np.floor(rows[:, LAST_PLAYED] / DAY), 0)
        return np.asarray(np.sqrt(rows[:, DEVIATION] ** 2 + self.w2 * days))

    def expected(self, duels: Games, rows: Floats, pool: Floats) -> Floats:
        seated = rows[duels.player]
        variance = self.deviations(seated, math.nan if duels.time is None else np.repeat(duels.time, 2)) ** 2
        lead = seated[0::2, RATING] - seated[1::2, RATING] + pool[HOME] * duels.hosts
        return _for_both(self.chance(lead / _flattening(variance[0::2] + variance[1::2])))

    def foretold(self, duels: Games, rows: Floats, pool: Floats) -> tuple[Floats, Floats]:
        """Each result moves its two players' latest strengths by one Newton step, before the next is predicted."""
        assert duels.time is not None
        rating, variance = rows[:, RATING].tolist(), (rows[:, DEVIATION] ** 2).tolist()
        last_day, expected, seats = np.floor(rows[:, LAST_PLAYED] / DAY).tolist(), [], []
        scores, bonuses = duels.first_scores, pool[HOME] * duels.hosts
        columns = duels.player.reshape(-1, 2), np.floor(duels.time / DAY), scores, bonuses
        for (first, second), day, score, bonus in zip(*(column.tolist() for column in columns), strict=True):
            for player in (first, second):
                variance[player] += self.w2 * (day - last_day[player]) if day > last_day[player] else 0
                last_day[player] = day
                seats.append((rating[player], math.sqrt(variance[player])))
            doubt = variance[first] + variance[second]
            slope = 1 / (UNIT * _flattening(doubt))
            expected.append(chance := logistic((rating[first] - rating[second] + bonus) * slope))
            information = slope * slope * chance * (1 - chance)
            for player, surprise in ((first, score - chance), (second, chance - score)):
                rating[player] += variance[player] * slope * surprise
                variance[player] *= max(1 - variance[player] * information, 0.1)
        return np.array(expected), np.array(seats)

    def effects(self, pool: Floats) -> list[Effect]:
        return [Effect("home", pool[HOME], pool[HOME_ERROR])] if pool[HOME_ERROR] else []

    def account(self, games: Games, rows: Floats, pool: Floats, player: int) -> list[Term]:
        seats = np.flatnonzero(games.player == player)
        if not len(seats) or games.time is None:
            return []
        rating, deviation, expected = (column[seats] for column in self.by_seat(games, rows, pool))
        count = np.ones(len(seats)) if games.count is None else games.count[seats // 2]
        scored = (1 + games.place[seats ^ 1] - games.place[seats]) / 2
        days, firsts, day = np.unique(np.floor(games.time[seats // 2] / DAY), return_index=True, return_inverse=True)
        sums = {
            name: np.bincount(day, count * each)
            for name, each in (("games", 1), ("scored", scored), ("expected", expected))
        }
        by_day: dict[str, Any] = sums | {
            "rating": rating[firsts],
            "deviation": deviation[firsts],
            "date": [day_of(d * DAY) for d in days],
        }
        terms = [
            Term("day", None, {name: each[at] for name, each in by_day.items()})
            for at in range(len(days))[-_DAYS_TOLD:]
        ]
        peak = {"peak": rating.max(), "date": by_day["date"][day[rating.argmax()]], "rating": rows[player, RATING]}
        return [*terms, Term("total", None, {name: each.sum() for name, each in sums.items()} | peak)]

    def opening(self, player: str, change: float, terms: Sequence[Term]) -> str | None:
        if not terms:
            return f"{player} stays at the start: none of their games counts."
        total = terms[-1].values
        return (
            f"{player} is rated {total['rating']:.0f}, at the end of the curve that best fits their "
            f"{counted(total['games'], 'game')}. A later game can revise any point of it."
        )

    def in_words(self) -> list[str]:
        return [
            "One fit finds each player's likeliest strength on every day of play. Later games revise earlier ratings.",
            f"A strength wanders by about {math.sqrt(365 * self.w2):.0f} points in a year. A draw is half a win.",
            f"A newcomer is taken to be near {self.start:g}. Only that links groups of players who never meet.",
            "The home advantage is learned from the games."
            if self.home_deviation
            else f"Home is worth {self.home:g} points.",
            *super().in_words(),
        ]


def _flattening(variance: Any) -> Any:
    """Doubt about the two ratings draws a forecast towards evens."""
    return (1 + math.pi * variance / (8 * UNIT**2)) ** 0.5


def _for_both(first: Floats) -> Floats:
    return np.column_stack([first, 1 - first]).ravel()
