"""The numerical requirements for title norms: FIDE Handbook B.01, 1.4 and 1.5."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
UNRATED, NO_FEDERATION = 1400, "FID"
GAMES_FOR_A_NORM, MOST_CREDITED, GAMES_FOR_A_TITLE = 9, 13, 27
MOST_TRIES = 20_000  # Enough for every choice in an event of 16 rounds.


class Opponent(NamedTuple):
    round: int
    rating: int | None
    title: str | None
    federation: str | None
    half_points: int  # The candidate's.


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

    def ratings(self, games: Sequence[Opponent]) -> list[int]:
        """1.4.6: the unrated count as 1400, and the lowest opponent alone is raised to the floor."""
        lowest, *others = sorted(game.rating or UNRATED for game in games)
        return [max(lowest, TITLES[self.title].floor), *others]

    def counts(self, games: Sequence[Opponent]) -> dict[str, tuple[int, int]]:
        """1.4.1 and 1.4.5: how many there are, and how many are needed."""
        n, required = len(games), TITLES[self.title].opponents
        return {
            "games": (n, self.minimum_games),
            "title_holders": (sum(game.title in TITLE_HOLDERS for game in games), math.ceil(n / 2)),
            "required_titles": (sum(game.title in required for game in games), max(3, math.ceil(n / 3))),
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
        rules = [
            ("federations", foreign, "at least 2", surely_foreign >= 2, foreign + unknown >= 2, "1.4.3"),
            (
                "own_federation",
                own,
                f"at most {3 * n // 5}",
                maybe_own + unknown <= 3 * n // 5,
                own <= 3 * n // 5,
                "1.4.4",
            ),
            (
                "one_federation",
                largest,
                f"at most {2 * n // 3}",
                largest + unknown <= 2 * n // 3,
                largest <= 2 * n // 3,
                "1.4.4",
            ),
        ]
        if self.is_exempt:
            return [Requirement(name, figure, "exempt", True, clause) for name, figure, *_, clause in rules]
        return [
            Requirement(name, figure if counts else None, needed, True if surely else None if maybe else False, clause)
            for name, figure, needed, surely, maybe, clause in rules
        ]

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
        spare = sum(game.half_points for game in games) - (self.half_points_needed(games) or 0)
        played = GAMES_FOR_A_NORM if len(games) == self.minimum_games == 8 else len(games)
        return min(played + spare // 2, MOST_CREDITED)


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


def _at_least(name: str, figure: int, needed: int, clause: str) -> Requirement:
    return Requirement(name, figure, f"at least {needed}", figure >= needed, clause)
