"""FIDE's two tables and two roundings, in integers. No formula gives the same numbers."""

from __future__ import annotations

from bisect import bisect_left
from fractions import Fraction

# fmt: off
# Table 8.1.2: the largest rating difference at which the favourite expects .50, .51, ... .99.
_LARGEST_DIFFERENCE = (
      3,  10,  17,  25,  32,  39,  46,  53,  61,  68,
     76,  83,  91,  98, 106, 113, 121, 129, 137, 145,
    153, 162, 170, 179, 188, 197, 206, 215, 225, 235,
    245, 256, 267, 278, 290, 302, 315, 328, 344, 357,
    374, 391, 411, 432, 456, 484, 517, 559, 619, 735,
)
# Table 8.1.1: the rating difference dp for a score of .50, .51, ... .99.
_DIFFERENCE = (
      0,   7,  14,  21,  29,  36,  43,  50,  57,  65,
     72,  80,  87,  95, 102, 110, 117, 125, 133, 141,
    149, 158, 166, 175, 184, 193, 202, 211, 220, 230,
    240, 251, 262, 273, 284, 296, 309, 322, 336, 351,
    366, 383, 401, 422, 444, 470, 501, 538, 589, 677,
)
# fmt: on
PERFECT_SCORE = 800  # Nominal: no finite difference gives 100%.


def expected_hundredths(difference: int) -> int:
    """PD, for a player who is `difference` points above the opponent."""
    higher = 50 + bisect_left(_LARGEST_DIFFERENCE, abs(difference))
    return higher if difference >= 0 else 100 - higher


def difference_for(percent: int, perfect_score: int = PERFECT_SCORE) -> int:
    """dp, for a score in whole percent."""
    size = (*_DIFFERENCE, perfect_score)[abs(percent - 50)]
    return size if percent >= 50 else -size


def percent_of(half_points: int, games: int) -> int:
    return half_up(Fraction(50 * half_points, games))


def half_up(value: Fraction) -> int:
    return (2 * value + 1) // 2


def half_away(value: Fraction) -> int:
    return half_up(value) if value >= 0 else -half_up(-value)
