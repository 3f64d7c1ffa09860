"""Drives the loop over one pool's games: chooses how to run it, and applies dated starts and new seasons."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from elokit.engine.compiled.loops import compiled_loop, note_loaded, repays_compiler, worth_compiling
from elokit.engine.loop import ReplayOutput, loop_for
from elokit.model import progress
from elokit.model.arrays import Floats, Ints, offsets, owners
from elokit.model.games import Games
from elokit.model.season import Season
from elokit.model.start import Start
from elokit.model.times import to_seconds
from elokit.systems.base import SteppingRules
from elokit.systems.house_kernel import MOVES
from elokit.systems.kernel import DRAWS, LOSSES, RATING, WINS, Flat, State
from elokit.systems.terms import Terms

_COMPILED_PERIODS_BETWEEN_REPORTS = 1_000_000
_SEATS_FOR_OWN_LOOP = 400_000
_PAIRS_A_SEAT = 4  # Comparing so many pairs of sides takes as long as the rest of the work for one seat.
_FLAT_TYPES = (np.int32, np.int32, np.int32, np.int16, float, bool, bool, float, float, float, bool)


class ScheduledStart(NamedTuple):
    period: int
    player: int
    start: Start | Season  # A season is for every player.


@dataclass(frozen=True, eq=False)
class Replay:
    """Rated games in their final order, and the state that they start from. Rows follow `games.names`."""

    rules: SteppingRules
    games: Games
    rows: Floats
    pool: Floats
    starts: Sequence[tuple[int, Start]] = ()  # Each with its player's code, by date.
    carries: Sequence[tuple[int, Season]] = ()  # Each with its first game. One ends the period under way.

    @cached_property
    def bounds(self) -> Ints:
        """Where each period begins, and the last ends. Empty when each game is its own period."""
        keys = self.rules.periods(self.games) if len(self.games) else None
        if keys is None:
            return np.empty(0, np.int32)
        changes = np.flatnonzero(keys[1:] != keys[:-1]) + 1
        if inner := [game for game, _ in self.carries if 0 < game < len(keys)]:
            changes = np.union1d(changes, inner)
        return np.concatenate([[0], changes, [len(keys)]]).astype(np.int32)

    @property
    def period_count(self) -> int:
        return len(self.bounds) - 1 if len(self.bounds) else len(self.games)

    def period_of(self, game: int) -> int:
        return int(np.searchsorted(self.bounds, game, "right")) - 1 if len(self.bounds) else game

    def games_of(self, period: int) -> range:
        return range(*self.bounds[period : period + 2]) if len(self.bounds) else range(period, period + 1)

    @cached_property
    def flat(self) -> Flat:
        # Numba compiles anew for each mix of types, so every column is made contiguous and read-only.
        games, facts = self.games, self.rules.facts(self.games)
        given = [getattr(games, name) for name in Flat._fields[:-1]]
        columns = [np.ascontiguousarray(() if c is None else c, t) for c, t in zip(given, _FLAT_TYPES, strict=True)]
        views = [
            c.view() for c in (*columns, np.empty((0, 1)) if facts is None else np.ascontiguousarray(facts, float))
        ]
        for view in views:
            view.flags.writeable = False
        return Flat(*views)

    @cached_property
    def constants(self) -> Any:
        return self.rules.constants(self.games)

    @cached_property
    def schedule(self) -> list[ScheduledStart]:
        """The starts and the seasons' carries, each start kept within the season of its date."""
        if not self.carries:
            return self._scheduled_starts()
        edges = [0, *(self.period_of(game) for game, _ in self.carries), self.period_count]
        by_season = [[], *([ScheduledStart(self.period_of(game), 0, season)] for game, season in self.carries)]
        for entry in self._scheduled_starts():
            assert isinstance(entry.start, Start)
            at = sum(bool(season.has_begun_by(to_seconds(entry.start.date))) for _, season in self.carries)
            by_season[at].append(entry._replace(period=min(max(entry.period, edges[at]), edges[at + 1])))
        return [entry for entries in by_season for entry in entries]

    def _scheduled_starts(self) -> list[ScheduledStart]:
        """Each start goes before the period of that player's next game on or after it."""
        games = self.games
        dates = [to_seconds(start.date) for _, start in self.starts]
        if math.isnan(games.latest) or games.time is None or all(math.isnan(date) for date in dates):
            return [ScheduledStart(0, player, start) for player, start in self.starts]
        seats = np.argsort(games.player, kind="stable")
        first = offsets(np.bincount(games.player, minlength=len(games.names)))
        game_of = owners(games.first_seats)
        timed = []
        for date, (player, start) in zip(dates, self.starts, strict=True):
            own = game_of[seats[first[player] : first[player + 1]]]
            later = own[games.time[own] >= date]
            period = 0 if math.isnan(date) else self.period_of(int(later[0])) if len(later) else self.period_count
            timed.append(ScheduledStart(period, player, start))
        return sorted(timed, key=lambda entry: entry.period)

    @cached_property
    def most_seats(self) -> int:
        """The size of the largest period."""
        if not len(self.bounds) and self.games.all_duels:
            return 2
        first_seats = self.games.first_seats
        return int(np.diff(first_seats[self.bounds] if len(self.bounds) else first_seats).max())

    @cached_property
    def effort(self) -> int:
        """The work of rating all the games, in seats of a duel. That of a room grows with its pairs of sides."""
        if self.games.all_duels:
            return len(self.games.player)
        sides = np.diff(self.games.side_start).astype(np.int64)
        return len(self.games.player) + int((sides * (sides - 1) // 2 - 1).sum()) // _PAIRS_A_SEAT

    @property
    def repays_own_loop(self) -> bool:
        """Large jobs repay a loop compiled for their own shape; the rest share one that takes any."""
        is_large = len(self.games.player) >= _SEATS_FOR_OWN_LOOP
        return is_large and repays_compiler(self.rules.whole_kernel(), self.effort)

    def new_output(
        self,
        *,
        history: bool = False,
        pairs: bool = False,
        rows: bool = False,
        entered_rows: bool = False,
        entered_pools: bool = False,
    ) -> ReplayOutput:
        seats = len(self.games.player)
        sides = np.diff(self.games.side_start) if pairs else np.empty(0, np.int32)
        pair_start = offsets(sides * (sides - 1) // 2)
        before, expected, after, deviation = np.empty((4, seats * history))
        by_pair = np.empty(pair_start[-1])
        found, entered = (
            (np.empty((seats * by_seat, self.rows.shape[1])), np.empty((len(self.games) * by_game, len(self.pool))))
            for by_seat, by_game in ((rows, rows), (entered_rows, entered_rows or entered_pools))
        )
        moves = np.zeros((seats if history and self.rules.moves() else 0, len(MOVES)))
        return ReplayOutput(before, expected, after, deviation, pair_start, by_pair, *found, *entered, moves)

    def output(self, *, compiled: bool | None = None, **wanted: bool) -> ReplayOutput:
        """Replay from the start, keeping what `new_output` is asked for."""
        output = self.new_output(**wanted)
        Cursor(self, output).advance(self.period_count, compiled=compiled)
        return output


class Cursor:
    """A replay under way. `rows` and `pool` hold the state before period `position`."""

    def __init__(self, replay: Replay, output: ReplayOutput | None = None) -> None:
        self.replay = replay
        self.rows, self.pool = replay.rows.copy(), replay.pool.copy()
        self.position = 0
        self.starts_applied = 0
        self.carried: list[tuple[Season, Floats, Floats]] = []  # Everyone's rating before and after each carry.
        seats = replay.most_seats
        work = np.zeros((max(seats, len(self.rows)), replay.rules.kernel.work_columns))
        self.before = np.zeros(seats)
        output = output or replay.new_output()
        house = replay.rules.house(replay.games, output.moves)
        state = State(self.rows, self.pool, work, self.before, np.ones(seats, bool), house)
        self._arrays = (replay.constants, replay.flat, state, replay.bounds, output)

    @cached_property
    def views(self) -> tuple[Any, ...]:
        """(c, g, s, bounds, output) for interpreted kernels, sharing the arrays' memory."""
        return tuple(map(viewed, self._arrays))

    def _shaped(self) -> tuple[Any, ...]:
        from elokit.engine.compiled.shapes import shaped, shaped_offsets

        c, g, s, bounds, output = self._arrays
        duels = self.replay.games.all_duels
        g = g._replace(
            side_start=shaped_offsets(g.side_start, step=2 if duels else None),
            seat_start=shaped_offsets(g.seat_start, step=1 if duels else None),
        )
        return shaped(c), shaped(g), s, shaped(bounds), shaped(output)

    def advance(
        self, end: int, *, compiled: bool | None = None, own_loop: bool | None = None, terms: Terms | None = None
    ) -> None:
        """Rate the periods before `end`. Unless told, it chooses whether to compile, and for the games' own shape."""
        kernel = self.replay.rules.whole_kernel()
        compiled = terms is None and self._will_compile(end, compiled)
        loop = compiled_loop(kernel) if compiled else loop_for(kernel)
        own_loop = compiled and (self.replay.repays_own_loop if own_loop is None else own_loop)
        c, g, s, bounds, output = self._shaped() if own_loop else self._arrays if compiled else self.views
        if compiled and not getattr(loop, "signatures", None):
            progress.report(progress.COMPILING, 0, 1)
        stride = _COMPILED_PERIODS_BETWEEN_REPORTS if compiled else end // 50 + 1
        while self.position < end:
            stop = min(end, self.position + stride, self.apply_starts(terms))
            loop(c, g, s, bounds, self.position, stop, output, terms)
            self.position = stop
            if terms is None:
                progress.report("Rating", stop, end)
        if compiled and not own_loop:
            note_loaded(kernel)

    def _will_compile(self, end: int, wanted: bool | None) -> bool:
        replay, kernel = self.replay, self.replay.rules.whole_kernel()
        if kernel.microseconds is None or end <= self.position:
            return False
        seats = replay.effort * (end - self.position) // replay.period_count
        return worth_compiling(kernel, seats, replay.rules) if wanted is None else wanted

    def apply_starts(self, terms: Terms | None = None, until: float = math.inf) -> int:
        """Apply the starts that are due, and give the period at which the next one is."""
        schedule = self.replay.schedule
        while self.starts_applied < len(schedule):
            period, player, start = schedule[self.starts_applied]
            if period > self.position:
                return period
            if isinstance(start, Season):
                self._carry_over(start)
            elif to_seconds(start.date) > until and len(self.carried) == len(self.replay.carries):
                return period
            else:
                was = self.rows[player, RATING]
                self.replay.rules.seed(self.rows[player], start)
                if terms is not None and start.date is not None and start.rating not in (None, was):
                    terms.add(player, "restart", rating=start.rating, date=start.date)
            self.starts_applied += 1
        return self.replay.period_count

    def _carry_over(self, season: Season) -> None:
        """Someone who has yet to play keeps their starting rating whole."""
        before, has_played = self.rows[:, RATING].copy(), self.rows[:, [WINS, DRAWS, LOSSES]].any(axis=1)
        rows = self.rows[has_played]
        self.replay.rules.carry_over(rows, season.carry)
        self.rows[has_played] = rows
        self.carried.append((season, before, self.rows[:, RATING].copy()))

    def starts_left(self) -> list[Start]:
        return [entry.start for entry in self.replay.schedule[self.starts_applied :] if isinstance(entry.start, Start)]


def viewed(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.data
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value)(*map(viewed, value))
    return value
