"""The two kinds of rating system: one steps through periods, the other fits the whole history."""

from __future__ import annotations

import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from elokit.model.arrays import Flags, Floats, Ints, Labels, owners
from elokit.model.errors import DataError, counted, warn
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.start import Start
from elokit.model.times import DAY
from elokit.systems.kernel import (
    COMMON_FIELDS,
    COMMON_POOL_FIELDS,
    DEVIATION,
    EARLIER_RATING,
    ESTABLISHED,
    GAMES,
    LAST_PLAYED,
    PEAK,
    RATING,
    Kernel,
)
from elokit.systems.rules import Rules
from elokit.systems.settings import setting
from elokit.systems.terms import Term

Z_95 = 1.959964


@dataclass(frozen=True, kw_only=True)
class RatingRules(Rules):
    """All that a system remembers is a row of numbers for each player, and one for the pool."""

    fields: ClassVar[tuple[str, ...]] = ()  # The system's own columns, after the common ones.
    pool_fields: ClassVar[tuple[str, ...]] = ()
    start_columns: ClassVar[tuple[str, ...]] = ("rating", "games", "peak")  # What it takes from a Start.
    phrases: ClassVar[Mapping[str, str]] = {}  # A format string for each kind of term.
    duels_only: ClassVar[bool] = False
    uses_entrants: ClassVar[bool] = False  # Whether ratings printed in the results file are its own.
    decimals: ClassVar[int] = 0  # How ratings are shown to people.
    truncated: ClassVar[bool] = False  # Whether they are cut down to that, and not rounded.

    start: float = setting(1500.0, "A newcomer's rating.")
    provisional_games: int = setting(10, "A rating is marked provisional below this many games.", at_least=0)
    inactive_days: float | None = setting(
        None,
        "After this many days without a game a player leaves the ranking, and keeps the rating.",
        above=0,
    )
    unrated: tuple[str, ...] = setting((), "A game with one of these players, such as a bot, counts for nobody.")
    tiers: Mapping[str, float] = setting(
        {}, "Named bands, each with the rating at which it begins. The lowest also takes all below it."
    )

    def field_names(self) -> tuple[str, ...]:
        return COMMON_FIELDS + self.fields

    def pool_field_names(self) -> tuple[str, ...]:
        return COMMON_POOL_FIELDS + self.pool_fields

    def newcomer(self) -> Floats:
        row = np.zeros(len(self.field_names()))
        row[[RATING, PEAK, EARLIER_RATING]] = self.start
        row[[DEVIATION, LAST_PLAYED]] = math.nan
        return row

    def new_pool(self) -> Floats:
        return np.zeros(len(self.pool_field_names()))

    def needs_ratings(self) -> bool:
        """Whether newcomers can earn a rating only from players who have one."""
        return False

    def own_start(self, start: Start) -> Start:
        """What these rules take from a row of a starting list, which may hold several kinds of rating."""
        return start

    def seed(self, row: Floats, start: Start) -> None:
        """Write a starting rating into a player's row, which may already have a past."""
        if start.rating is not None:
            has_past = row[GAMES] > 0
            row[PEAK] = np.fmax(row[PEAK], start.rating) if has_past else start.rating
            row[[RATING, EARLIER_RATING]] = start.rating
            row[ESTABLISHED] = start.games is None and (row[ESTABLISHED] or not has_past)
        for name in self.start_columns:
            if getattr(start, name) is not None and name in self.field_names():
                row[self.field_names().index(name)] = getattr(start, name)
        row[PEAK] = np.fmax(row[PEAK], row[RATING])

    def check(self, games: Games) -> None:
        """Refuse games that this system cannot rate, and warn of any that it treats unexpectedly."""
        if self.duels_only:
            self.refuse_crowds(games)

    def warn_of_idle_settings(self, games: Games) -> None:
        """Only for a whole file or history: one game at a neutral venue does not show that `home` is idle."""
        if self.inactive_days is not None and math.isnan(games.latest):
            warn("The games have no dates, so nobody can be marked inactive.")

    def refuse_crowds(self, games: Games) -> None:
        if not games.all_duels:
            crowded = np.flatnonzero(np.diff(games.first_seats) != 2)
            raise DataError(
                games.problem(
                    int(crowded[0]),
                    f"{self.name or self.system} rates one player against one, but this game has teams or more "
                    f"sides ({counted(len(crowded), 'such game')} in all). Use elo or weng-lin.",
                )
            )

    def unrated_games(self, games: Games) -> Flags | None:
        """Which games count for nobody; None if all count."""
        bots = {fold(name) for name in self.unrated}
        codes = [code for code, name in enumerate(games.names) if fold(name) in bots] if bots else []
        if not codes:
            return games.forfeit
        unrated = np.zeros(len(games), bool) if games.forfeit is None else games.forfeit.copy()
        unrated[owners(games.first_seats)[np.isin(games.player, codes)]] = True
        return unrated

    def pool_label(self, games: Games) -> str:
        """The label whose values get separate ratings."""
        return "pool"

    def pools(self, games: Games) -> Labels | None:
        """Each game's pool; None if there is only one."""
        return games.labels.get(self.pool_label(games))

    def pool_share(self) -> float | None:
        """If an overall rating is kept beside the pools, a pool's weight in a prediction."""
        return None

    def measures(self, rows: Floats, now: float) -> dict[str, Floats]:
        """Further columns of the standings, as they stand at `now` (NaN without dates)."""
        deviation = self.deviations(rows, now)
        if np.isnan(deviation).all():
            return {}
        reach = Z_95 * deviation
        return {"deviation": deviation, "lower": rows[:, RATING] - reach, "upper": rows[:, RATING] + reach}

    def deviations(self, rows: Floats, now: float) -> Floats:
        return rows[:, DEVIATION]

    def ranked_by(self, rows: Floats) -> Floats:
        return rows[:, RATING]

    def provisional(self, rows: Floats, now: float) -> Flags:
        marked: Flags = (rows[:, GAMES] < self.provisional_games) & (rows[:, ESTABLISHED] == 0)
        return marked

    def inactive(self, rows: Floats, now: float) -> Flags:
        days = math.inf if self.inactive_days is None else self.inactive_days
        return np.floor(now / DAY) - np.floor(rows[:, LAST_PLAYED] / DAY) >= days  # type: ignore[no-any-return]

    def unranked(self, rows: Floats, now: float) -> Flags:
        return self.inactive(rows, now) | np.isnan(rows[:, RATING])

    def remarks(self, rows: Floats, now: float) -> dict[str, Flags]:
        """Further words for the status column, each with the players whom it marks."""
        return {}

    def match_quality(self, teams: Sequence[Floats]) -> float | None:
        """How even a game between these teams of rows would be, if the system defines that."""
        return None

    def opening(self, player: str, change: float, terms: Sequence[Term]) -> str | None:
        """An explanation's first sentence, where the common wording would not do."""
        return None

    def in_words(self) -> list[str]:
        words = []
        if self.provisional_games:
            words.append(f"A rating is provisional until it rests on {counted(self.provisional_games, 'game')}.")
        if self.inactive_days is not None:
            words.append(
                f"After {self.inactive_days:g} days without a game a player leaves the ranking, and keeps the rating."
            )
        if self.unrated:
            words.append(f"A game with {' or '.join(self.unrated)} in it counts for nobody.")
        if self.tiers:
            (lowest, _), *rest = sorted(self.tiers.items(), key=lambda tier: tier[1])
            words.append(f"The tiers are {', '.join([lowest, *(f'{name} from {at:g}' for name, at in rest)])}.")
        return words


@dataclass(frozen=True, kw_only=True)
class SteppingRules(RatingRules):
    kernel: ClassVar[Kernel]

    def constants(self, games: Games) -> Any:
        """The kernel's `c`. To compile, it is a module-level NamedTuple of numbers and float arrays."""
        raise NotImplementedError

    def facts(self, games: Games) -> Floats | None:
        """Numbers for the kernel that come from labels or dates: [game, column]."""
        return None

    def periods(self, games: Games) -> Floats | Ints | None:
        """A key for each game: neighbours with one key are rated together. None rates each game alone."""
        return None

    def uses_margin(self) -> bool:
        """Whether stakes should be worked out from a score of 1-0, and not from a bare win."""
        return False

    def arranged(self, games: Games) -> Games:
        """Games in date order, rearranged if need be so that each period's games are neighbours."""
        return games

    def check(self, games: Games) -> None:
        super().check(games)
        if games.count is not None and (games.count != 1).any():
            raise DataError(
                games.problem(
                    int(np.argmax(games.count != 1)),
                    f"these are counted results in no order, and {self.name or self.system} rates games one "
                    "after another. Use --rules bradley-terry.",
                )
            )


@dataclass(frozen=True, kw_only=True)
class FittingRules(RatingRules):
    """Order plays no part, and no game has a change of its own."""

    start_columns: ClassVar[tuple[str, ...]] = ()

    def fit(self, games: Games, rows: Floats, executor: Any = None) -> None:
        """Write each player's fitted values into their row. Games, wins, draws and losses are already there."""
        raise NotImplementedError

    def chance(self, lead: Floats) -> Floats:
        """The expected score of a player who is `lead` points ahead."""
        raise NotImplementedError

    def account(self, games: Games, rows: Floats, player: int) -> list[Term]:
        """Why the fit puts this player where it does."""
        raise NotImplementedError


def label_keys(games: Games, label: str) -> Floats:
    """Each game's label as a number that is the same in every run, so that state can hold it. NaN for none."""
    column = games.labels.get(label)
    if column is None:
        return np.full(len(games), math.nan)
    keys = [float(zlib.crc32(fold(value).encode())) if value else math.nan for value in column.values]
    return np.array(keys)[column.codes]
