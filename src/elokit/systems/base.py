"""The two kinds of rating system: one steps through periods, the other fits the whole history."""

from __future__ import annotations

import math
import zlib
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar

import numpy as np

from elokit.model.arrays import Flags, Floats, Ints, Labels, owners
from elokit.model.errors import DataError, UsageError, counted, listing, warn
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.remedies import option
from elokit.model.start import MuSigmaStart, RankStart, Start
from elokit.model.times import DAY
from elokit.systems.compaction import Keeps, compacted
from elokit.systems.facts import NumericFact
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
from elokit.systems.outcomes import OutcomeModel
from elokit.systems.rules import Rules
from elokit.systems.settings import setting
from elokit.systems.terms import Term

Z_95 = 1.959964


class Rewind(Enum):
    """How far back ratings must be worked out again when a game is added, changed or removed."""

    GAME = auto()  # From that game.
    PERIOD = auto()  # From the start of its period. Periods follow the order of play.
    EVENT = auto()  # From its event's period. Events overlap, so periods do not follow the order of play.
    REFIT = auto()  # Every game bears on every rating.

    @property
    def has_periods(self) -> bool:
        return self in (Rewind.PERIOD, Rewind.EVENT)


@dataclass(frozen=True, kw_only=True)
class RatingRules(Rules):
    """All that a system remembers is a row of numbers for each player, and one for the pool.

    Code outside the engine goes by what rules declare here, and does not ask for their class.
    """

    rewind: ClassVar[Rewind]
    changes_by_game: ClassVar[bool]  # Whether a game has a change of its own, to stake, show and explain.
    needs_whole_pool: ClassVar[bool] = False  # Whether one player's standing or pairing depends on all the others.
    takes_counts: ClassVar[bool] = False  # Whether a row may stand for many games, in no order.
    carries: ClassVar[bool] = False  # Whether a new season can keep only a share of each rating.
    fields: ClassVar[tuple[str, ...]] = ()  # The system's own columns, after the common ones.
    pool_fields: ClassVar[tuple[str, ...]] = ()
    start_columns: ClassVar[tuple[str, ...]] = ("rating", "games", "peak")  # What it takes from a Start.
    phrases: ClassVar[Mapping[str, str]] = {}  # A format string for each kind of term.
    duels_only: ClassVar[bool] = False
    has_draws: ClassVar[bool] = True  # If not, the rules are for duels, and refuse a level one.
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
        if isinstance(start, RankStart):
            raise DataError(f"{start.player!r} starts with a Go rank. Give a number, or {option(rules='egf')}.")
        if isinstance(start, MuSigmaStart) and start.rating is not None and abs(start.rating) < 100:
            raise DataError(
                f"{start.player!r} starts with a mu of {start.rating:g}, but these rules keep no mu. "
                "Choose rules that do, such as weng-lin, or give a column of ratings."
            )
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

    def carry_over(self, rows: Floats, carry: float) -> None:
        """Begin a new season in these players' rows, keeping the share `carry` of each distance from the start."""
        change = (carry - 1) * (rows[:, RATING] - self.start)
        rows[:, RATING] += change
        rows[:, EARLIER_RATING] += change  # The standings' `change` stays that of the last day of play.
        rows[:, PEAK] = np.fmax(rows[:, PEAK], rows[:, RATING])

    def check(self, games: Games) -> None:
        """Refuse games that this system cannot rate, and warn of any that it treats unexpectedly.

        These may be any few games, such as one that a league is about to record.
        """
        if self.duels_only:
            self.refuse_crowds(games)
        if not self.has_draws:
            self._refuse_draws(games)
        for fact in self.numeric_facts():
            fact.of(games if games.forfeit is None else games.take(~games.forfeit))
        if not self.takes_counts and games.count is not None and (games.count != 1).any():
            raise DataError(
                games.problem(
                    int(np.argmax(games.count != 1)),
                    f"these are counted results in no order, and {self.name or self.system} rates games one "
                    f"after another. Use {option(rules='bradley-terry')}.",
                )
            )

    def check_history(self, games: Games) -> None:
        """Refuse what only all the games together can show, such as that an anchor never played."""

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

    def _refuse_draws(self, games: Games) -> None:
        drawn = games.place[0::2] == games.place[1::2]
        if (drawn := drawn if games.forfeit is None else drawn & ~games.forfeit).any():
            message = f"this match is level, and {self.name or self.system} has no draws. Say who won, or remove it."
            raise DataError(games.problem(int(drawn.argmax()), message))

    def why_unrated(self, games: Games, game: int) -> str | None:
        """A reason of the system's own for which a game counts for nobody."""
        return None

    def unrated_games(self, games: Games) -> Flags | None:
        """Which games count for nobody; None if all count."""
        bots = {games.naming.key(name) for name in self.unrated}
        codes = [code for code, key in enumerate(games.player_keys) if key in bots] if bots else []
        if not codes:
            return games.forfeit
        unrated = np.zeros(len(games), bool) if games.forfeit is None else games.forfeit.copy()
        unrated[owners(games.first_seats)[np.isin(games.player, codes)]] = True
        return unrated

    def numeric_facts(self) -> Sequence[NumericFact]:
        """The numbers that each game must bring. They are checked with the games, and survive compaction."""
        return ()

    def refuse_unknown_details(self, details: Mapping[str, object]) -> None:
        """For a game that is only asked about, where a detail that the rules pass over is a slip."""
        known = [fact.label for fact in self.numeric_facts()]
        if unknown := [name for name in details if name not in known]:
            takes = f"They take {listing(known)}." if known else "They take none."
            raise UsageError(f"these rules do not use the detail {unknown[0]!r:.40}. {takes}")

    def facts(self, games: Games) -> Floats | None:
        """Numbers for the kernel or the fit, [game, column]: `numeric_facts`, unless the rules work out others."""
        columns = [fact.of(games) for fact in self.numeric_facts()]
        return np.column_stack(columns) if columns else None

    def arranged(self, games: Games) -> Games:
        """Games in date order, rearranged if need be so that each period's games are neighbours."""
        return games

    def periods(self, games: Games) -> Floats | Ints | None:
        """A key for each game: neighbours with one key are rated together. None rates each game alone."""
        return None

    def compacted(self, games: Games) -> Games:
        """As few rows as give the same ratings."""
        return games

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

    def outcome_model(self) -> OutcomeModel | None:
        """The system's own chances of win, draw and loss. Without one, draws are shared out by the pool's record."""
        return None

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
    """A kernel rates the games in order, one period at a time."""

    kernel: ClassVar[Kernel]
    rewind: ClassVar[Rewind] = Rewind.GAME  # Rules that define `periods` must say otherwise.
    changes_by_game: ClassVar[bool] = True
    carries: ClassVar[bool] = True

    def constants(self, games: Games) -> Any:
        """The kernel's `c`. To compile, it is a module-level NamedTuple of numbers and float arrays."""
        raise NotImplementedError

    def uses_margin(self) -> bool:
        """Whether stakes should be worked out from a score of 1-0, and not from a bare win."""
        return False


@dataclass(frozen=True, kw_only=True)
class FittingRules(RatingRules):
    """Ratings are fitted to all the duels at once, so no game has a change of its own.

    In every method, `rows` follows the names of the games, and `pool` is the pool's row.
    """

    keeps: ClassVar[Keeps] = Keeps()
    rewind: ClassVar[Rewind] = Rewind.REFIT
    changes_by_game: ClassVar[bool] = False
    needs_whole_pool: ClassVar[bool] = True
    takes_counts: ClassVar[bool] = True
    duels_only: ClassVar[bool] = True
    start_columns: ClassVar[tuple[str, ...]] = ()

    def fit(self, games: Games, rows: Floats, pool: Floats, executor: Executor | None = None) -> None:
        """Write the fitted values into `rows` and `pool`. Games, wins, draws and losses are already there."""
        raise NotImplementedError

    def chance(self, lead: Floats) -> Floats:
        """The expected score of a player who is `lead` points ahead."""
        raise NotImplementedError

    def account(self, games: Games, rows: Floats, pool: Floats, player: int) -> list[Term]:
        """Why the fit puts this player where it does."""
        raise NotImplementedError

    def expected(self, duels: Games, rows: Floats, pool: Floats) -> Floats:
        """Each seat's expected score. A fit that knows of venues, dates or facts overrides this."""
        rating = rows[duels.player, RATING]
        return self.chance(rating - rating.reshape(-1, 2)[:, ::-1].ravel())

    def by_seat(self, duels: Games, rows: Floats, pool: Floats) -> tuple[Floats, Floats]:
        """Each seat's rating and deviation: where the fit ended. A fit that keeps dates gives those of the day."""
        return rows[duels.player, RATING], rows[duels.player, DEVIATION]

    def compacted(self, games: Games) -> Games:
        labels = (*self.keeps.labels, *(fact.label for fact in self.numeric_facts()))
        return compacted(games, Keeps(self.keeps.columns, labels))


def label_keys(games: Games, label: str) -> Floats:
    """Each game's label as a number that is the same in every run, so that state can hold it. NaN for none."""
    column = games.labels.get(label)
    if column is None:
        return np.full(len(games), math.nan)
    keys = [float(zlib.crc32(fold(value).encode())) if value else math.nan for value in column.values]
    return np.array(keys)[column.codes]
