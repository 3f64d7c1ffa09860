"""One pool: a set of ratings that can be compared with one another."""

from __future__ import annotations

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np

from elokit.engine.replay import Cursor, Replay
from elokit.model.arrays import Flags, Floats, owners
from elokit.model.errors import UnknownError, did_you_mean
from elokit.model.games import Games
from elokit.model.names import FOLDED, Naming
from elokit.model.season import Season, Span, first_games
from elokit.model.start import Start
from elokit.model.times import to_seconds
from elokit.systems.base import FittingRules, RatingRules, SteppingRules
from elokit.systems.house_kernel import MOVES
from elokit.systems.kernel import DRAWS, EARLIER_RATING, GAMES, LAST_PLAYED, LOSSES, PEAK, WINS
from elokit.systems.terms import Term


@dataclass(frozen=True, eq=False)
class PoolState:
    """Everything that the rules remember about a pool, with the starting ratings that are not yet due."""

    names: Sequence[str]
    rows: Floats  # [player, field]
    pool: Floats
    starts: Sequence[Start] = ()
    naming: Naming = FOLDED

    @classmethod
    def empty(cls, rules: RatingRules, starts: Sequence[Start] = (), naming: Naming = FOLDED) -> PoolState:
        return cls([], np.empty((0, len(rules.field_names()))), rules.new_pool(), starts, naming)

    @cached_property
    def codes(self) -> dict[str, int]:
        """Each player's row, by `naming.key`."""
        return {key: code for code, key in enumerate(self.naming.keys(self.names))}

    def code(self, name: str) -> int:
        if (key := self.naming.key(name)) not in self.codes:
            raise UnknownError(f"nobody called {name!r} has a rating.{did_you_mean(name, self.names)}")
        return self.codes[key]


@dataclass(frozen=True, eq=False)
class Pool:
    """A pool's games, in order of date, on top of an opening state. `now` is when it is read."""

    rules: RatingRules
    entered: Games
    opening: PoolState
    name: str = ""
    now: float = math.nan
    solved: dict[str, PoolState] = field(default_factory=dict, repr=False)
    seasons: Sequence[Season] = ()  # Those that have begun.
    span: Span | None = None  # The season that it is read for, which holds the games from `first_in_span` on.
    first_in_span: int = 0
    clock: float | None = None  # If `now` is only some pool's latest game: the time after which a date is a slip.

    @cached_property
    def table_time(self) -> float:
        """When the standings are read. A player grows inactive only as their own pool plays on."""
        if self.clock is None or self.rules.inactive_days is None:
            return self.now
        times = np.concatenate(
            [self.opening.rows[:, LAST_PLAYED], () if self.entered.time is None else self.entered.time]
        )
        return float(np.fmax.reduce(times[times <= self.clock], initial=math.nan))

    @cached_property
    def games(self) -> Games:
        """All the games in rating order. Their names take in every player of the pool."""
        games = self.rules.arranged(self.rules.seated(self.entered))
        if not self.opening.names and not self.opening.starts:
            return games
        spellings = [*games.names, *self.opening.names]
        names = dict(zip(games.naming.keys(spellings), spellings, strict=True))
        for start in self.opening.starts:
            if (start.pool or not self.name) and not to_seconds(start.date) > self.now:
                names.setdefault(self.key(start.player), start.player)
        return replace(games, names=list(names.values()))

    @cached_property
    def codes(self) -> dict[str, int]:
        """Each player's code in `games`, by `key`."""
        return {key: code for code, key in enumerate(self.games.player_keys)}

    def key(self, name: str) -> str:
        return self.entered.naming.key(name)

    def _codes_of(self, names: Sequence[str]) -> list[int]:
        return [self.codes[key] for key in self.entered.naming.keys(names)]

    @cached_property
    def unrated(self) -> Flags | None:
        unrated = self.rules.unrated_games(self.games)
        return unrated if unrated is not None and unrated.any() else None

    @cached_property
    def rated(self) -> Games:
        return self.games if self.unrated is None else self.games.take(~self.unrated)

    @cached_property
    def replay(self) -> Replay:
        assert isinstance(self.rules, SteppingRules)
        starts = [(self.codes[self.key(s.player)], s) for s in self.opening.starts if self.key(s.player) in self.codes]
        starts.sort(key=lambda entry: -math.inf if entry[1].date is None else to_seconds(entry[1].date))
        return Replay(self.rules, self.rated, self._opening_rows(), self.opening.pool, starts, self.carries)

    @cached_property
    def carries(self) -> list[tuple[int, Season]]:
        """The seasons that keep only a share of each rating, each with its first game of `rated`."""
        if not self.rules.carries or all(season.carry == 1 for season in self.seasons):
            return []
        unrated = np.empty(0, bool) if self.unrated is None else self.unrated
        firsts = zip(first_games(self.seasons, self.games), self.seasons, strict=True)
        return [(first - int(unrated[:first].sum()), season) for first, season in firsts if season.carry != 1]

    def _opening_rows(self) -> Floats:
        rows = np.tile(self.rules.newcomer(), (len(self.games.names), 1))
        rows[self._codes_of(self.opening.names)] = self.opening.rows
        for code, row in self.rules.bots_in(self.games).items():
            rows[code] = row
        return rows

    @property
    def state(self) -> PoolState:
        """The state after the last game, of the players who have a rating."""
        if not self.solved:
            self.solved["state"] = self.solve()
        return self.solved["state"]

    def solve(self, executor: Executor | None = None) -> PoolState:
        if fit := self._fitting_rules:
            rows, pool = _tallied(self.rated, self._opening_rows()), self.opening.pool.copy()
            fit.fit(self.rated, rows, pool, executor)
            return self._state_of(rows, pool, [])
        cursor = Cursor(self.replay)
        cursor.advance(self.replay.period_count)
        cursor.apply_starts(until=self.now)
        return self.state_at(cursor)

    @property
    def _fitting_rules(self) -> FittingRules | None:
        return self.rules if isinstance(self.rules, FittingRules) else None

    def rated_seat_values(self) -> dict[str, Floats]:
        """Before, expected, after and deviation for each seat of `rated`. Under a fit, before equals after."""
        if fit := self._fitting_rules:
            rating, deviation, expected = fit.by_seat(self.rated, self.final_rows, self.state.pool)
            return {"before": rating, "expected": expected, "after": rating, "deviation": deviation}
        output = self.replay.output(history=True)
        values = {name: getattr(output, name) for name in ("before", "expected", "after", "deviation")}
        return values | {name: output.moves[:, MOVES.index(name)] for name in self.rules.moves()}

    def account(self, player: int) -> list[Term]:
        """Why a fit puts the player where it does. Empty where each game has its own explanation."""
        fit = self._fitting_rules
        return fit.account(self.rated, self.final_rows, self.state.pool, player) if fit else []

    def state_at(self, cursor: Cursor) -> PoolState:
        return self._state_of(cursor.rows.copy(), cursor.pool.copy(), cursor.starts_left())

    def _state_of(self, rows: Floats, pool: Floats, starts_left: list[Start]) -> PoolState:
        names = self.games.names
        left = starts_left + [start for start in self.opening.starts if self.key(start.player) not in self.codes]
        has_rating = rows[:, GAMES] > 0
        bots = [self.codes[key] for key in map(self.key, self.rules.bot_names()) if key in self.codes]
        if has_rating.all() and not bots:
            return PoolState(names, rows, pool, left, self.entered.naming)
        has_rating[self.rated.player] = True  # Whoever is left out sat only in games that count for nobody.
        waiting = {id(start) for start in left}
        known = [*self.opening.names, *(s.player for s in self.opening.starts if id(s) not in waiting)]
        has_rating[self._codes_of(known)] = True
        has_rating[bots] = False
        rated_names = list(compress(names, has_rating.tolist()))
        return PoolState(rated_names, rows[has_rating], pool, left, self.entered.naming)

    @cached_property
    def final_rows(self) -> Floats:
        """The closing rows by the codes of `games`, which also names those without a rating."""
        rows = self._opening_rows()
        rows[self._codes_of(self.state.names)] = self.state.rows
        return rows


def _tallied(games: Games, rows: Floats) -> Floats:
    """Games, wins, draws and losses for a fit, which rates only duels and has no loop to count them."""
    first, second = games.place[0::2], games.place[1::2]
    for column, is_result in ((WINS, np.less), (DRAWS, np.equal), (LOSSES, np.greater)):
        for players, own, other in ((games.player[0::2], first, second), (games.player[1::2], second, first)):
            weights = is_result(own, other) if games.count is None else is_result(own, other) * games.count
            rows[:, column] += np.bincount(players, weights, len(rows))
    rows[:, GAMES] = rows[:, [WINS, DRAWS, LOSSES]].sum(axis=1)
    rows[:, [PEAK, EARLIER_RATING]] = math.nan
    if games.time is not None:
        last = np.full(len(rows), -math.inf)
        np.maximum.at(last, games.player, np.nan_to_num(games.time, nan=-math.inf)[owners(games.first_seats)])
        rows[:, LAST_PLAYED] = np.where(last > -math.inf, last, math.nan)
    return rows
