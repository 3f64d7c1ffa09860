"""The formulas, in the paper's symbols: R0 and N before the event, N' effective games, m games, S score."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from datetime import date
from typing import Literal, NamedTuple, TypeAlias

from elokit.systems.kernel import LN_10, clamp, logistic, round_half_away

History: TypeAlias = Literal["mixed", "all_wins", "all_losses"]

LOWEST, HIGHEST_SPECIAL = 100.0, 2700.0
SPECIAL_UP_TO, PROVISIONAL_UP_TO = 8, 25  # Games.
MASTER, LIFE_MASTER_GAMES = 2200, 300
_EPSILON = 1e-7
# B, for events that end on or after each day.
_BONUS_THRESHOLDS = (
    (date(2025, 1, 1), 10),
    (date(2023, 2, 1), 12),
    (date(2017, 5, 1), 14),
    (date(2015, 6, 1), 12),
    (date(2014, 1, 1), 10),
    (date(2012, 1, 1), 8),
    (date(2008, 1, 1), 6),
    (date.min, 10),
)


class Standard(NamedTuple):
    rating: float
    k: float
    expected: list[float]
    bonus: float


def speeds_of(minutes: float, *, online: bool) -> tuple[str, ...]:
    """The ratings that a time control counts for. Two of them is a dual-rated event."""
    if minutes < 30:
        return ("quick",) if minutes > 10 else ("blitz",) if minutes >= 5 else ()
    return ("regular", "quick") if minutes <= 65 and not online else ("regular",)


def from_fide(rating: float, day: date | None = None) -> tuple[float, int]:
    """Step 1: R0 and N for a player with only a FIDE rating."""
    if rating > 2000:
        return 20 + 1.02 * rating, 10
    return (180 + 0.94 * rating if day and day < date(2024, 3, 1) else -1073 + 1.5667 * rating), 5


def from_age(age: float | None, otherwise: float) -> float:
    """Step 1: R0 for a player with no rating at all."""
    return otherwise if age is None or age < 3 else min(50 * age, 1300)


def effective_games(rating: float, games: float) -> float:
    """Step 2: N'."""
    return min(games, 50 / math.sqrt(0.662 + 0.00000739 * (2569 - rating) ** 2) if rating <= 2355 else 50)


def special(
    rating: float, effective: float, opponents: Sequence[float], score: float, history: History = "mixed"
) -> float:
    """The rating at which a straight-line expectation equals the score. f is linear between its knots."""
    anchor, target = {
        "mixed": (rating, score + effective / 2),
        "all_wins": (rating - 400, score + effective),
        "all_losses": (rating + 400, score),
    }[history]

    def f(r: float) -> float:
        chances = [clamp(0.5 + (r - x) / 800, 0, 1) for x in (anchor, *opponents)]
        return effective * chances[0] + math.fsum(chances[1:]) - target

    knots = sorted({x + reach for x in (anchor, *opponents) for reach in (-400, 400)})
    m, downhill = anchor, f(anchor) > 0
    for z in [z for z in reversed(knots) if z < m] if downhill else [z for z in knots if z > m]:
        if abs(f_m := f(m)) <= _EPSILON:
            break
        if f_m * (f_z := f(z)) < 0:
            m -= f_m * (m - z) / (f_m - f_z)
            break
        m = z
    if all(abs(m - x) > 400 + _EPSILON for x in (anchor, *opponents)):  # Flat: stay as near R0 as it allows.
        below, above = [z for z in knots if z < m], [z for z in knots if z > m]
        m = clamp(rating, max(below, default=-math.inf), min(above, default=math.inf))
    return min(m, HIGHEST_SPECIAL)


def winning_expectancy(rating: float, opponent: float) -> float:
    return logistic((rating - opponent) * LN_10 / 400)


def k_factor(rating: float, effective: float, games: int, *, dual: bool = False) -> float:
    """`dual` is the regular side of a dual-rated event, which moves masters less."""
    return 800 * (clamp(6.5 - 0.0025 * rating, 0.25, 1) if dual else 1) / (effective + games)


def standard(
    rating: float,
    effective: float,
    opponents: Sequence[float],
    score: float,
    threshold: float | None,
    *,
    dual: bool = False,
) -> Standard:
    """`threshold` is B, or None for a player who cannot earn the bonus."""
    k = k_factor(rating, effective, len(opponents), dual=dual)
    expected = [winning_expectancy(rating, opponent) for opponent in opponents]
    change = k * (score - math.fsum(expected))
    bonus = 0.0 if threshold is None else max(0.0, change - threshold * math.sqrt(max(len(opponents), 4)))
    return Standard(rating + change + bonus, k, expected, bonus)


def can_earn_bonus(opponents: Sequence[Hashable]) -> bool:
    """Three games against three people, or more with nobody met over twice."""
    return len(opponents) >= 3 and max(Counter(opponents).values()) <= (1 if len(opponents) == 3 else 2)


def bonus_threshold(last_day: date | None) -> int:
    return next(b for since, b in _BONUS_THRESHOLDS if since <= (last_day or date.max))


def absolute_floor(wins: float, draws: float, events: float) -> float:
    """Over the board only. `events` are those of three games or more."""
    return min(150, LOWEST + 4 * wins + 2 * draws + events)


def earned_floor(peak: float) -> float | None:
    """From the highest established rating."""
    floor = (round_half_away(peak) - 200) // 100 * 100
    return min(floor, 2100) if floor >= 1200 else None
