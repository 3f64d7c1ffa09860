"""The two kinds of rating system: one steps through periods, the other fits the whole history."""

from __future__ import annotations

import math
import zlib
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from elokit.model.arrays import Flags, Floats, Ints, Labels, owners
from elokit.model.errors import DataError, RulesError, UsageError, counted, listing, warn
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.remarks import Tally, if_any
from elokit.model.remedies import option, rule_setting
from elokit.model.seating import absent, deserted, without_seats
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


class Effect(NamedTuple):
    """Something besides the players that a fit measured, such as the home advantage. In rating points."""

    name: str
    points: float
    error: float  # Standard.


@dataclass(frozen=True, kw_only=True)
class RatingRules(Rules):
    """All that a system remembers is a row of numbers for each player, and one for the pool.

    Code outside the engine goes by what rules declare here, and does not ask for their class.
    """

    rewind: ClassVar[Rewind]
    changes_by_game: ClassVar[bool]  # Whether a game has a change of its own, to stake, show and explain.
    has_past: ClassVar[bool] = True  # Whether a player has a rating for each day of play, to chart and to peak.
    needs_whole_pool: ClassVar[bool] = False  # Whether one player's standing or pairing depends on all the others.
    takes_counts: ClassVar[bool] = False  # Whether a row may stand for many games, in no order.
    carries: ClassVar[bool] = False  # Whether a new season can keep only a share of each rating.
    fields: ClassVar[tuple[str, ...]] = ()  # The system's own columns, after the common ones.
    pool_fields: ClassVar[tuple[str, ...]] = ()
    start_columns: ClassVar[tuple[str, ...]] = ("rating", "games", "peak")  # What it takes from a Start.
    phrases: ClassVar[Mapping[str, str]] = {}  # A format string for each kind of term.
    duels_only: ClassVar[bool] = False
    has_draws: ClassVar[bool] = True  # If not, the rules are for duels, and refuse a level one.
    takes_shares: ClassVar[bool] = False  # Whether it rates partial play and leavers.
    is_for_one_game: ClassVar[bool] = False  # The rulebook of backgammon, say, which no other game is tried under.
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
    ignored: tuple[str, ...] = setting((), "These players, such as bots, are left out, and the others are still rated.")
    placement_games: int = setting(0, "A player has no rank or tier until so many games are played.", at_least=0)
    rank_by: Literal["rating", "lower"] = setting(
        "rating", "Ranks and tiers go by the rating, or by the lower end of its interval, which newcomers must earn."
    )
    tiers: Mapping[str, float] = setting(
        {}, "Named bands, each with the rating at which it begins. The lowest also takes all below it."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rank_by == "lower" and self.changes_by_game and "deviation" not in self.start_columns:
            raise RulesError(f"rank_by is 'lower', but {self.system} keeps no deviation. Use placement_games instead.")

    def field_names(self) -> tuple[str, ...]:
        return COMMON_FIELDS + self.fields

    def live_fields(self) -> tuple[str, ...]:
        """As `field_names`, with a blank for any that these settings do not keep up to date."""
        return self.field_names()

    def adopted(self, rows: Floats, fields: Sequence[str]) -> Floats:
        """Rows that were kept under other settings, with those `fields`. Any that they lack is a newcomer's."""
        adopted = np.tile(self.newcomer(), (len(rows), 1))
        for column, name in enumerate(self.field_names()):
            if name in fields:
                adopted[:, column] = rows[:, fields.index(name)]
        return adopted

    def pool_field_names(self) -> tuple[str, ...]:
        return COMMON_POOL_FIELDS + self.pool_fields

    def newcomer(self) -> Floats:
        row = np.zeros(len(self.field_names()))
        row[[RATING, PEAK, EARLIER_RATING]] = self.start
        row[[DEVIATION, LAST_PLAYED]] = math.nan
        return row

    def unfitted(self, rows: Floats) -> Floats:
        """The row of someone who joins a pool that has these rows."""
        return self.newcomer()

    def new_pool(self) -> Floats:
        return np.zeros(len(self.pool_field_names()))

    def can_stream(self) -> bool:
        """Whether games can be rated as they are read. Events overlap, so all the games decide their periods."""
        return self.rewind is not Rewind.EVENT and not self.uses_entrants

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
        self._check_seats(games)
        if self.duels_only:
            self.refuse_crowds(self.seated(games))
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

    def _check_seats(self, games: Games) -> None:
        if not self.takes_shares and has_shares(games):
            message = (
                f"{self.name or self.system} ignores played and left: whoever played at all is rated for the whole "
                "game. To use them, choose elo, kalman or online."
            )
            warn(Tally.of(if_any, 1, message))
        if (bots := _seats_of(games, self.unrated)) is not None:
            has_bot = np.bincount(owners(games.first_seats), bots, len(games)) > 0
            names = [games.names[code] for code in np.unique(games.player[bots]).tolist()]
            warn(Tally.of(_cancelled, [(names, int((has_bot & ~deserted(games, bots)).sum()))]))

    def lacking_in(self, games: Games) -> str | None:
        """What these rules were made for and the games do not have, such as "scores"."""
        return None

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
        bots, out = _seats_of(games, self.unrated), self.left_out(games)
        if bots is None and out is None:
            return games.forfeit
        unrated = np.zeros(len(games), bool) if games.forfeit is None else games.forfeit.copy()
        if bots is not None:
            unrated[owners(games.first_seats)[bots if out is None else bots & ~out]] = True
        return unrated if out is None else unrated | deserted(games, out)

    def left_out(self, games: Games) -> Flags | None:
        """By seat: the absent and the ignored. None if there are neither."""
        away, bots = absent(games), _seats_of(games, self.ignored)
        return bots if away is None else away if bots is None else away | bots

    def seated(self, games: Games) -> Games:
        """The games as these rules rate them: without those who are left out."""
        out = self.left_out(games)
        games = games if out is None else without_seats(games, out)
        if self.takes_shares or (games.played is None and games.left is None):
            return games
        away = absent(games)  # In a deserted game, which has to stay so.
        return replace(games, played=np.where(away, 0.0, 1.0) if away is not None and away.any() else None, left=None)

    def bot_names(self) -> tuple[str, ...]:
        """Those who take part, and never have a rating of their own."""
        return self.ignored

    def bots_in(self, games: Games) -> dict[int, Floats]:
        """The row of each bot that has a fixed rating, by code."""
        return {}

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

    def as_at(self, rows: Floats, now: float) -> Floats:
        """The rows with any decay up to `now`."""
        return rows

    def moves(self) -> tuple[str, ...]:
        """Which of `house_kernel.MOVES` a history has, as further columns."""
        return ()

    def caution(self) -> float:
        """How many deviations below the rating a player is ranked."""
        return Z_95 if self.rank_by == "lower" else 0.0

    def estimates(self, rows: Floats, now: float = math.nan) -> Floats:
        """The rating or `lower`, as `rank_by` says."""
        if self.rank_by == "rating":
            return rows[:, RATING]
        if self.changes_by_game:
            return rows[:, RATING] - Z_95 * self.deviations(rows, now)
        return self.measures(rows, now).get("lower", rows[:, RATING])  # A bootstrap's is no multiple of the deviation.

    def ranked_by(self, rows: Floats) -> Floats:
        """What ranks each player, as their last game left it. Idle time can only lower it."""
        return self.estimates(rows)

    def ranked_at(self, rows: Floats, now: float) -> Floats:
        """What ranks each player at `now`, given rows that `as_at` has brought up to then."""
        return self.estimates(rows, now) if self.caution() else self.ranked_by(rows)

    def rank_ages(self) -> bool:
        """Whether a player can slip down the ranking while nobody plays."""
        return bool(self.caution()) or "decay" in self.moves()

    def in_placement(self, rows: Floats) -> Flags:
        marked: Flags = (rows[:, GAMES] < self.placement_games) & (rows[:, ESTABLISHED] == 0)
        return marked

    def provisional(self, rows: Floats, now: float) -> Flags:
        marked: Flags = (rows[:, GAMES] < self.provisional_games) & (rows[:, ESTABLISHED] == 0)
        return marked

    def inactive(self, rows: Floats, now: float) -> Flags:
        days = math.inf if self.inactive_days is None else self.inactive_days
        return np.floor(now / DAY) - np.floor(rows[:, LAST_PLAYED] / DAY) >= days  # type: ignore[no-any-return]

    def unranked(self, rows: Floats, now: float) -> Flags:
        return self.inactive(rows, now) | np.isnan(rows[:, RATING]) | self.in_placement(rows)

    def remarks(self, rows: Floats, now: float) -> dict[str, Flags]:
        """Further words for the status column, each with the players whom it marks."""
        return {}

    def effects(self, pool: Floats) -> list[Effect]:
        return []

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
        if self.ignored:
            words.append(f"Games are rated as if {' and '.join(self.ignored)} had not been there.")
        if self.placement_games:
            words.append(f"A player gets a rank after {counted(self.placement_games, 'placement game')}.")
        if self.caution():
            words.append("Players are ranked cautiously, by the rating less about two deviations.")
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

    def whole_kernel(self) -> Kernel:
        """The kernel, with any house rules around it."""
        return self.kernel

    def house(self, games: Games, moves: Floats) -> Any:
        """The constants of any house rules, which write into `moves`."""
        return None

    def is_tie_doubtful(self, sides: int) -> bool:
        """Whether `check` may have something to say about a tie among so many sides."""
        return False

    def learned_by_pool(self, *, scores: bool, home: bool) -> str | None:
        """What these rules learn from a whole pool's games of this kind, and how to fix it instead."""
        return None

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
    has_past: ClassVar[bool] = False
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

    def by_seat(self, duels: Games, rows: Floats, pool: Floats) -> tuple[Floats, Floats, Floats]:
        """Each fitted seat's rating, deviation and expected score. A fit that has a past gives those of the day."""
        return rows[duels.player, RATING], rows[duels.player, DEVIATION], self.expected(duels, rows, pool)

    def foretold(self, duels: Games, rows: Floats, pool: Floats) -> tuple[Floats, Floats]:
        """For duels that follow the fit: each first side's expected score, and [seat, 2] of rating and deviation."""
        return self.expected(duels, rows, pool)[::2], rows[:, [RATING, DEVIATION]][duels.player]

    def unfitted(self, rows: Floats) -> Floats:
        """A newcomer to a fit of these rows: like the others on average, and as unsure as they vary."""
        row, ratings = self.newcomer(), rows[~np.isnan(rows[:, RATING]), RATING]
        if len(ratings):
            row[[RATING, DEVIATION]] = ratings.mean(), ratings.std() or np.nan
        return row

    def compacted(self, games: Games) -> Games:
        labels = (*self.keeps.labels, *(fact.label for fact in self.numeric_facts()))
        return compacted(games, Keeps(self.keeps.columns, labels))


def _cancelled(found: list[tuple[list[str], int]]) -> str:
    names, count = list(dict.fromkeys(name for bots, _ in found for name in bots)), sum(count for _, count in found)
    if not count:
        return ""
    return (
        f"{listing(names)} cancelled {counted(count, 'game')} in which people also played "
        f"each other. To rate the people, give {rule_setting(unrated='none', ignored=','.join(names))}."
    )


def has_shares(games: Games) -> bool:
    """Whether anybody played only part of a game, or quit."""
    is_partial = games.played is not None and bool((games.played % 1).any())
    return is_partial or (games.left is not None and bool(games.left.any()))


def _seats_of(games: Games, names: Sequence[str]) -> Flags | None:
    """By seat, whether it is one of these players'. None if none is."""
    keys = {games.naming.key(name) for name in names}
    codes = [code for code, key in enumerate(games.player_keys) if key in keys] if keys else []
    return np.isin(games.player, codes) if codes else None


def label_keys(games: Games, label: str) -> Floats:
    """Each game's label as a number that is the same in every run, so that state can hold it. NaN for none."""
    column = games.labels.get(label)
    if column is None:
        return np.full(len(games), math.nan)
    keys = [float(zlib.crc32(fold(value).encode())) if value else math.nan for value in column.values]
    return np.array(keys)[column.codes]
