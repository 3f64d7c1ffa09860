"""The arithmetic of B.02, a function for each clause. Scores are in hundredths or half points: never floats."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from elokit.systems.fide.editions import Edition
from elokit.systems.fide.tables import difference_for, expected_hundredths, half_away, half_up, percent_of

TOP_RATING, JUNIOR_RATING, NEW_FOR_GAMES = 2400, 2300, 30
POOL_MONTHS = 26
HIGHEST_FIRST_RATING = 2200


class Tally(NamedTuple):
    """An unrated player's games against rated ones."""

    games: int = 0
    half_points: int = 0
    ratings: int = 0  # The opponents', summed.

    def plus(self, other: Tally) -> Tally:
        return Tally(self.games + other.games, self.half_points + other.half_points, self.ratings + other.ratings)


def speed_of(minutes: float) -> str | None:
    """The list for a rate of play, given as the minutes for 60 moves (1.1). None is too fast for any."""
    return "standard" if minutes >= 60 else "rapid" if minutes > 10 else "blitz" if minutes > 3 else None


def minutes_needed(higher_rating: int) -> int:
    """1.1: stronger players need more time for a standard game."""
    return 120 if higher_rating >= 2400 else 90 if higher_rating >= 1800 else 60


def is_too_uneven(edition: Edition, own: int, opponent: int) -> bool:
    """The 600-point rule of rapid and blitz."""
    gap = edition.unrated_gap
    return gap is not None and abs(own - opponent) >= gap and max(own, opponent) > 2600


def counted_opponents(edition: Edition, own: int, opponents: Sequence[int]) -> list[int]:
    """8.3.1: a tournament's opponents, none further away than the cap allows."""
    if edition.uncapped_from is not None and own >= edition.uncapped_from:
        return list(opponents)
    capped = [min(max(opponent, own - edition.cap), own + edition.cap) for opponent in opponents]
    if not edition.cap_once or not opponents:
        return capped
    widest = max(range(len(opponents)), key=lambda game: abs(own - opponents[game]))
    return [*opponents[:widest], capped[widest], *opponents[widest + 1 :]]


def expectations(edition: Edition, own: int, opponents: Sequence[int]) -> list[int]:
    """8.3.2: PD for each game of a tournament, in hundredths."""
    return [expected_hundredths(own - opponent) for opponent in counted_opponents(edition, own, opponents)]


def k_factor(edition: Edition, *, peak: float, games: float, age: float | None) -> tuple[int, str]:
    """8.3.3: K, and which rule gave it. `peak` is the highest published rating; `age` goes by year of birth."""
    is_new = games < NEW_FOR_GAMES
    if peak >= TOP_RATING and not (is_new and edition.top_needs_games):
        return edition.k_top, "top"
    if is_junior(edition, age) and peak < JUNIOR_RATING:
        return edition.k_new, "junior"
    return (edition.k_new, "new") if is_new else (edition.k_standard, "standard")


def is_junior(edition: Edition, age: float | None) -> bool:
    return age is not None and edition.junior_age is not None and age <= edition.junior_age


def k_for_period(edition: Edition, k: float, games: int) -> float:
    """8.3.3: K times the period's games may not exceed 700."""
    most = edition.k_times_games
    return most // games if most is not None and k * games > most else k


def whole_change(change: Fraction, *, halves_away: bool) -> int:
    """8.3.4: rounded once, for the whole period."""
    return half_away(change) if halves_away else half_up(change)


def first_rating(edition: Edition, tally: Tally) -> int | None:
    """8.2: Ru, or None on too few games (7.1.4). It is published only if it reaches the floor."""
    if tally.games < edition.first_games:
        return None
    if edition.per_half_point is None:
        games, half_points, ratings = tally.plus(Tally(2, 2, 2 * 1800))  # 8.2.2: two imaginary draws.
        rating = half_up(Fraction(ratings, games) + difference_for(percent_of(half_points, games)))
        return min(rating, HIGHEST_FIRST_RATING)
    average, surplus = Fraction(tally.ratings, tally.games), tally.half_points - tally.games
    if surplus >= 0:
        return half_up(average + surplus * edition.per_half_point)
    return half_up(average + difference_for(percent_of(tally.half_points, tally.games)))


def lifted_in_2024(rating: int) -> int:
    """Once, in March 2024, ratings under 2000 rose by two fifths of the shortfall."""
    return rating + half_up(Fraction(2 * max(2000 - rating, 0), 5))
