"""The numerical requirements for title norms: FIDE Handbook B.01, 1.4 and 1.5."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice
from typing import NamedTuple

from elokit.chess.performance import average, table_performance
from elokit.systems.fide.editions import NEWEST, Edition
from elokit.systems.fide.tables import percent_of


class Title(NamedTuple):
    performance: int
    average: int
    floor: int  # For the lowest-rated opponent.
    opponents: tuple[str, ...]  # The titles that count as required. Their holders need no such norm.
    rating: int


TITLES = {
    "GM": Title(2600, 2380, 2200, ("GM",), 2500),
    "IM": Title(2450, 2230, 2050, ("GM", "IM"), 2400),
    "WGM": Title(2400, 2180, 2000, ("GM", "IM", "WGM"), 2300),
    "WIM": Title(2250, 2030, 1850, ("GM", "IM", "WGM", "WIM"), 2200),
}
BY_RATING = {"FM": 2300, "CM": 2200, "WFM": 2100, "WCM": 2000}
TITLE_HOLDERS = ("GM", "IM", "FM", "WGM", "WIM", "WFM")
UNRATED = 1400
NO_FEDERATION = "FID"  # Under FIDE's flag: an opponent, but of no federation.
OUTSIDE_FIDE = "NON"  # Games against such players do not count at all.
FIELD_FOR_RETURN_GAMES = 6
GAMES_FOR_A_NORM, MOST_CREDITED, GAMES_FOR_A_TITLE = 9, 13, 27
MOST_TRIES = 20_000  # Enough for every choice in an event of 16 rounds.


class Opponent(NamedTuple):
    round: int
    rating: int | None
    title: str | None
    federation: str | None
    half_points: int  # The candidate's.
    name: str = ""  # Empty for one who is not yet known.


@dataclass(frozen=True)
class Requirement:
    """`met` is None where the file does not say enough to tell."""

    name: str
    figure: float | None
    needed: str
    met: bool | None
    clause: str


@dataclass(frozen=True, kw_only=True)
class Candidate:
    title: str
    federation: str | None
    minimum_games: int = GAMES_FOR_A_NORM
    is_exempt: bool = False  # From the three rules on federations.
    edition: Edition = NEWEST
    field: int = FIELD_FOR_RETURN_GAMES  # How many played in the event.

    def ratings(self, games: Sequence[Opponent]) -> list[int]:
        """1.4.6: the unrated count as 1400, and the lowest opponent alone is raised to the floor."""
        lowest, *others = sorted(game.rating or UNRATED for game in games)
        return [max(lowest, TITLES[self.title].floor), *others]

    def counts(self, games: Sequence[Opponent]) -> dict[str, tuple[int, int]]:
        """1.4.1 and 1.4.5: how many there are, and how many are needed. A required title counts at most twice."""
        n, required = len(games), TITLES[self.title].opponents
        holders = Counter(game.name or index for index, game in enumerate(games) if game.title in required)
        return {
            "games": (n, self.minimum_games),
            "title_holders": (sum(game.title in TITLE_HOLDERS for game in games), math.ceil(n / 2)),
            "required_titles": (sum(min(times, 2) for times in holders.values()), max(3, math.ceil(n / 3))),
        }

    def requirements(self, games: Sequence[Opponent]) -> list[Requirement]:
        n = len(games)
        enough = _at_least("games", n, self.minimum_games, "1.4.1")
        if not games:
            return [enough]
        counts = self.counts(games)
        found = [
            enough,
            *self._federations(games),
            _at_least("title_holders", *counts["title_holders"], "1.4.5"),
            _at_least("required_titles", *counts["required_titles"], "1.4.5"),
            *self.strength(self.ratings(games), sum(game.half_points for game in games)),
        ]
        if len({game.name or index for index, game in enumerate(games)}) < n:
            found.append(_at_least("players", self.field, FIELD_FOR_RETURN_GAMES, "1.4.5"))
        if (most := self.edition.norm_unrated_percent) is not None:
            share = percent_of(2 * sum(game.rating is None for game in games), n)
            found.append(Requirement("unrated", share, f"at most {most}%", share <= most, "1.4.6"))
        return found

    def strength(self, ratings: Sequence[int], half_points: int) -> list[Requirement]:
        """1.4.8: the three requirements that rest on ratings and score alone."""
        title, percent = TITLES[self.title], percent_of(half_points, len(ratings))
        needed = title.performance + self.edition.norm_surplus
        return [
            _at_least("average", average(ratings), title.average, "1.4.8"),
            Requirement("score", percent, "at least 35%", percent >= 35, "1.4.8"),
            _at_least("performance", table_performance(ratings, half_points), needed, "1.4.8"),
        ]

    def _federations(self, games: Sequence[Opponent]) -> list[Requirement]:
        """1.4.3 and 1.4.4. Opponents of unknown federation leave a rule open if they could tip it."""
        n, unknown = len(games), sum(game.federation is None for game in games)
        counts = Counter(game.federation for game in games if game.federation not in (None, NO_FEDERATION))
        largest, own = max(counts.values(), default=0), counts[self.federation or ""]
        foreign = len(counts.keys() - {self.federation})
        surely_foreign, maybe_own = (foreign, own) if self.federation else (foreign - 1, largest)
        most_own, most_of_one = 3 * n // 5, 2 * n // 3
        own_verdict = _verdict(maybe_own + unknown <= most_own, own <= most_own)
        largest_verdict = _verdict(largest + unknown <= most_of_one, largest <= most_of_one)
        foreign_verdict = _verdict(surely_foreign >= 2, foreign + unknown >= 2)
        found = [
            Requirement("federations", foreign, "at least 2", foreign_verdict, "1.4.3"),
            Requirement("own_federation", own, f"at most {most_own}", own_verdict, "1.4.4"),
            Requirement("one_federation", largest, f"at most {most_of_one}", largest_verdict, "1.4.4"),
        ]
        if self.is_exempt:
            return [replace(each, needed="exempt", met=True) for each in found]
        return found if counts else [replace(each, figure=None) for each in found]

    def verdict(self, games: Sequence[Opponent]) -> bool | None:
        return all_met(self.requirements(games))

    def passing_sets(self, games: Sequence[Opponent]) -> Iterator[list[Opponent]]:
        """1.4.1: each choice of games that does not fail, longest first."""
        if sum(game.title in TITLES[self.title].opponents for game in games) >= 3:
            tried = islice(choices(games, self.minimum_games), MOST_TRIES)
            yield from (kept for kept in tried if self.verdict(kept) is not False)

    def half_points_needed(self, games: Sequence[Opponent]) -> int | None:
        """The lowest score that would do against these opponents."""
        ratings = self.ratings(games)
        return next((h for h in range(2 * len(games) + 1) if all_met(self.strength(ratings, h))), None)

    def credited_games(self, games: Sequence[Opponent]) -> int:
        """1.4.1: eight games stand for nine where eight are enough, and each full point to spare adds one."""
        played = GAMES_FOR_A_NORM if len(games) == self.minimum_games == 8 else len(games)
        return min(played + self.points_to_spare(games), MOST_CREDITED)

    def points_to_spare(self, games: Sequence[Opponent]) -> int:
        """Full points above the lowest score that would do."""
        return (sum(game.half_points for game in games) - (self.half_points_needed(games) or 0)) // 2


def choices(games: Sequence[Opponent], fewest: int) -> Iterator[list[Opponent]]:
    """A player may leave out all games after some round, and any that they won."""
    for size in range(len(games), fewest - 1, -1):
        for end in range(len(games), size - 1, -1):
            wins = [game for game in range(end - 1) if games[game].half_points == 2]
            for dropped in combinations(wins, end - size):
                yield [games[game] for game in range(end) if game not in dropped]


def all_met(requirements: Sequence[Requirement]) -> bool | None:
    verdicts = [requirement.met for requirement in requirements]
    return False if False in verdicts else None if None in verdicts else True


def _verdict(at_worst: bool, at_best: bool) -> bool | None:
    return True if at_worst else None if at_best else False


def _at_least(name: str, figure: int, needed: int, clause: str) -> Requirement:
    return Requirement(name, figure, f"at least {needed}", figure >= needed, clause)
