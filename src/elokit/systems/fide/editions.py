"""The regulations as they stood on each date. An edition states only what it changed."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date, timedelta
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Edition:
    name: str = "pre2009"
    since: date = date.min
    cap: int = 350  # A larger rating difference counts as this.
    cap_once: bool = False  # Only for a tournament's largest difference.
    uncapped_from: int | None = None
    unrated_gap: int | None = None  # A game this uneven is not rated if either player is above 2600.
    k_new: int = 25
    k_standard: int = 15
    k_top: int = 10
    top_needs_games: bool = True
    junior_age: int | None = None  # The oldest junior, by year of birth.
    k_times_games: int | None = None
    first_games: int = 9
    per_half_point: Fraction | None = Fraction(25, 2)  # None is today's first rating.
    floor: int = 1401
    months_a_list: int = 3
    minutes_by_rating: bool = False
    capped_average: bool = True  # Whether a performance uses the capped opponents.
    norm_surplus: int = 1  # 2601 for 2600, and so on.
    norm_unrated_percent: int | None = 22


_CHANGES: list[tuple[str, date, dict[str, Any]]] = [
    (
        "2009",
        date(2009, 7, 1),
        {"cap": 400, "floor": 1200, "months_a_list": 2, "top_needs_games": False}
        | {"capped_average": False, "norm_surplus": 0, "norm_unrated_percent": None},
    ),
    ("2011", date(2011, 7, 1), {"k_new": 30, "per_half_point": Fraction(15)}),
    ("2012", date(2012, 7, 1), {"floor": 1000, "months_a_list": 1}),
    (
        "2014",
        date(2014, 7, 1),
        {"k_new": 40, "k_standard": 20, "junior_age": 17, "first_games": 5, "per_half_point": Fraction(20)},
    ),
    ("2017", date(2017, 7, 1), {"k_times_games": 700}),
    ("2022", date(2022, 1, 1), {"cap_once": True, "junior_age": 18}),
    (
        "2024",
        date(2024, 3, 1),
        {"cap_once": False, "per_half_point": None, "floor": 1400, "minutes_by_rating": True},
    ),
    ("2025", date(2025, 10, 1), {"uncapped_from": 2650}),
]
EDITIONS = [Edition()]
for _name, _since, _changes in _CHANGES:
    EDITIONS.append(replace(EDITIONS[-1], name=_name, since=_since, **_changes))
NEWEST = EDITIONS[-1]

HALVES_AWAY_FROM = date(2018, 11, 1)  # Earlier lists rounded -1.5 to -1.
LIFT_OF_2024 = date(2024, 3, 1)


@lru_cache(maxsize=4096)
def edition_on(day: date, speed: str = "standard") -> Edition:
    """The rules for a tournament that starts on that day."""
    edition = next(edition for edition in reversed(EDITIONS) if edition.since <= day)
    if speed == "standard":
        return edition
    edition = replace(edition, uncapped_from=None, minutes_by_rating=False)
    if day < date(2022, 1, 1):
        edition = replace(edition, cap=735)
    if day < date(2022, 10, 1):
        edition = replace(edition, k_new=20, k_standard=20, k_top=20)
    return replace(edition, unrated_gap=600) if day >= date(2024, 12, 1) else edition


def last_day_of(name: str) -> date:
    """The day whose rules a pinned edition stands for."""
    following = [later for edition, later in pairwise(EDITIONS) if edition.name == name]
    return following[0].since - timedelta(days=1) if following else NEWEST.since
