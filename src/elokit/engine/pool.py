"""One pool: a set of ratings that can be compared with one another."""

from __future__ import annotations

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from elokit.engine.replay import Cursor, Replay
from elokit.model.arrays import Flags, Floats, owners
from elokit.model.errors import UnknownError, did_you_mean
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.start import Start
from elokit.model.times import to_seconds
from elokit.systems.base import FittingRules, RatingRules, SteppingRules
from elokit.systems.kernel import DRAWS, EARLIER_RATING, GAMES, LAST_PLAYED, LOSSES, PEAK, WINS


@dataclass(frozen=True, eq=False)
class PoolState:
    """Everything that the rules remember about a pool, with the starting ratings that are not yet due."""

    names: Sequence[str]
    rows: Floats  # [player, field]
    pool: Floats
    starts: Sequence[Start] = ()

    @classmethod
    def empty(cls, rules: RatingRules, starts: Sequence[Start] = ()) -> PoolState:
        return cls([], np.empty((0, len(rules.field_names()))), rules.new_pool(), starts)

    @cached_property
    def codes(self) -> dict[str, int]:
        return {fold(name): code for code, name in enumerate(self.names)}

    def code(self, name: str) -> int:
        if fold(name) not in self.codes:
            raise UnknownError(f"nobody called {name!r} has a rating.{did_you_mean(name, self.names)}")
        return self.codes[fold(name)]


@dataclass(frozen=True, eq=False)
class Pool:
    """A pool's games, in order of date, on top of an opening state. `now` is when it is read."""

    rules: RatingRules
    entered: Games
    opening: PoolState
    name: str = ""
    now: float = math.nan
    solved: dict[str, PoolState] = field(default_factory=dict, repr=False)

    @cached_property
    def games(self) -> Games:
        """All the games in rating order. Their names take in every player of the pool."""
        games = self.rules.arranged(self.entered) if isinstance(self.rules, SteppingRules) else self.entered
        if not self.opening.names and not self.opening.starts:
            return games
        names = {fold(name): name for name in games.names} | {fold(name): name for name in self.opening.names}
        for start in self.opening.starts:
            if (start.pool or not self.name) and not to_seconds(start.date) > self.now:
                names.setdefault(fold(start.player), start.player)
        return replace(games, names=list(names.values()))

    @cached_property
    def codes(self) -> dict[str, int]:
        return {fold(name): code for code, name in enumerate(self.games.names)}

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
        starts = [(self.codes[fold(s.player)], s) for s in self.opening.starts if fold(s.player) in self.codes]
        starts.sort(key=lambda entry: -math.inf if entry[1].date is None else to_seconds(entry[1].date))
        return Replay(self.rules, self.rated, self._opening_rows(), self.opening.pool, starts)

    def _opening_rows(self) -> Floats:
        rows = np.tile(self.rules.newcomer(), (len(self.games.names), 1))
        rows[[self.codes[fold(name)] for name in self.opening.names]] = self.opening.rows
        return rows

    @property
    def state(self) -> PoolState:
        """The state after the last game, of the players who have a rating."""
        if not self.solved:
            self.solved["state"] = self.solve()
        return self.solved["state"]

    def solve(self, executor: Executor | None = None) -> PoolState:
        if isinstance(self.rules, FittingRules):
            rows = _tallied(self.rated, self._opening_rows())
            self.rules.fit(self.rated, rows, executor)
            return self._state_of(rows, self.opening.pool, [])
        cursor = Cursor(self.replay)
        cursor.advance(self.replay.period_count)
        cursor.apply_starts(until=self.now)
        return self.state_at(cursor)

    def state_at(self, cursor: Cursor) -> PoolState:
        return self._state_of(cursor.rows.copy(), cursor.pool.copy(), cursor.starts_left())

    def _state_of(self, rows: Floats, pool: Floats, starts_left: list[Start]) -> PoolState:
        names = self.games.names
        left = [
            *starts_left,
            *(start for start in self.opening.starts if fold(start.player) not in self.codes),
        ]
        has_rating = rows[:, GAMES] > 0
        if has_rating.all():
            return PoolState(names, rows, pool, left)
        has_rating[self.rated.player] = True  # Whoever is left out sat only in games that count for nobody.
        waiting = {id(start) for start in left}
        known = [*self.opening.names, *(s.player for s in self.opening.starts if id(s) not in waiting)]
        has_rating[[self.codes[fold(name)] for name in known]] = True
        return PoolState([names[i] for i in np.flatnonzero(has_rating).tolist()], rows[has_rating], pool, left)

    @cached_property
    def final_rows(self) -> Floats:
        """The closing rows by the codes of `games`, which also names those without a rating."""
        rows = self._opening_rows()
        rows[[self.codes[fold(name)] for name in self.state.names]] = self.state.rows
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
