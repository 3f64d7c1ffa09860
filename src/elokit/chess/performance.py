"""Performance ratings: FIDE's two, and three others."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from elokit.chess.event import Entry, Event
from elokit.model.errors import UsageError, counted, warn
from elokit.model.numbers import usable_number
from elokit.model.remedies import option
from elokit.model.table import Columns
from elokit.systems.base import RatingRules
from elokit.systems.fide.editions import NEWEST, Edition
from elokit.systems.fide.regulation import counted_opponents
from elokit.systems.fide.rules import as_fide
from elokit.systems.fide.tables import PERFECT_SCORE, difference_for, expected_hundredths, half_up, percent_of
from elokit.systems.us_chess.formulas import winning_expectancy

_COLUMNS = ("games", "score", "average", "performance", "perfect", "rule_of_400", "exact", "harkness")


def typed_performance(opponents: Sequence[float], score: float, rules: RatingRules, own: float | None) -> Columns:
    if isinstance(opponents, str) or not hasattr(opponents, "__len__") or not len(opponents):
        raise UsageError(f"a score goes with the opponents' ratings, such as: 1800 1950 2010 {option(score=2)}")
    ratings = [whole_rating(rating) for rating in opponents]
    if not 0 <= usable_number(score, "the score") <= len(ratings) or score % 0.5:
        raise UsageError(
            f"the score is {score:g} in {counted(len(ratings), 'game')}. Give 0 to {len(ratings)}, by halves."
        )
    edition = fide.calendar().edition(None) if (fide := as_fide(rules)) else NEWEST
    if edition.capped_average != (own is not None):
        warn(
            f"The player's own rating ({option(rating=...)}) caps the opponents' average "
            "in the edition pre2009, and only there."
        )
    return {name: [value] for name, value in _figures(ratings, int(2 * score), own, rules, edition).items()}


def performances(event: Event, unrated: float | None = None) -> Columns:
    """Best first."""
    rows: list[dict[str, Any]] = [
        {"player": e.row.name, "rating": e.row.rating} | figures_of(event, e, unrated) for e in event.entries
    ]
    rows.sort(key=lambda row: (-(row["performance"] or -math.inf), row["player"]))
    return {name: [row[name] for row in rows] for name in ("player", "rating", *_COLUMNS)}


def figures_of(event: Event, entry: Entry, unrated: float | None, *, only_fide: bool = False) -> dict[str, Any]:
    stand_in = None if unrated is None else whole_rating(unrated)
    games = [(rating, m.half_points) for m in entry.played if (rating := m.rating or stand_in) is not None]
    opponents, half_points = [rating for rating, _ in games], sum(half_points for _, half_points in games)
    return _figures(opponents, half_points, entry.row.rating, event.rules, event.edition, only_fide=only_fide)


def whole_rating(rating: float) -> int:
    if not 0 < usable_number(rating, "a rating") < 10_000:
        raise UsageError(f"a rating is {rating:g}. Give 1 to 9999.")
    return math.floor(rating + 0.5)


def _figures(
    opponents: list[int],
    half_points: int,
    own: float | None,
    rules: RatingRules,
    edition: Edition,
    *,
    only_fide: bool = False,
) -> dict[str, Any]:
    figures: dict[str, Any] = dict.fromkeys(_COLUMNS) | {"games": len(opponents), "score": half_points / 2}
    if not opponents:
        return figures
    counted = counted_opponents(edition, int(own), opponents) if edition.capped_average and own else opponents
    perfect_score = fide.perfect_score if (fide := as_fide(rules)) else PERFECT_SCORE
    figures |= {"average": average(counted), "performance": table_performance(counted, half_points, perfect_score)}
    if only_fide:
        return figures
    return figures | {
        "perfect": perfect_performance(opponents, half_points),
        "rule_of_400": rule_of_400(opponents, half_points),
        "exact": exact_performance(opponents, half_points),
        "harkness": harkness(opponents, half_points),
    }


def average(opponents: Sequence[int]) -> int:
    """ARO (C.07)."""
    return half_up(Fraction(sum(opponents), len(opponents)))


def table_performance(opponents: Sequence[int], half_points: int, perfect_score: int = PERFECT_SCORE) -> int:
    """TPR (C.07): the average, plus the table's difference for the percentage."""
    return average(opponents) + difference_for(percent_of(half_points, len(opponents)), perfect_score)


def perfect_performance(opponents: Sequence[int], half_points: int) -> int:
    """PTP (C.07): the lowest rating from which the table expects this score."""
    ratings = range(min(opponents) - 800, max(opponents) + 800)
    at = bisect_left(ratings, 50 * half_points, key=lambda r: sum(expected_hundredths(r - o) for o in opponents))
    return ratings[at]


def rule_of_400(opponents: Sequence[int], half_points: int) -> float:
    wins_less_losses = half_points - len(opponents)
    return (sum(opponents) + 400 * wins_less_losses) / len(opponents)


def exact_performance(opponents: Sequence[int], half_points: int) -> float | None:
    """The rating from which the logistic curve expects this score. None does for all or nothing."""
    if half_points in (0, 2 * len(opponents)):
        return None
    low, high = min(opponents) - 4000.0, max(opponents) + 4000.0
    for _ in range(60):
        middle = (low + high) / 2
        is_short = sum(winning_expectancy(middle, opponent) for opponent in opponents) < half_points / 2
        low, high = (middle, high) if is_short else (low, middle)
    return round(high, 6)


def harkness(opponents: Sequence[int], half_points: int) -> float:
    """Ten points for each percentage point away from 50."""
    return (sum(opponents) + 500 * half_points) / len(opponents) - 500
