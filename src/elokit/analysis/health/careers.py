"""A pool's rated games, arranged player by player."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elokit.engine.loop import ReplayOutput
from elokit.engine.pool import Pool
from elokit.model.arrays import Flags, Floats, Ints, offsets, owners
from elokit.model.times import day_of

MISSED_GAMES = 8  # Someone has left once they have been away for this many of their usual gaps between games.


@dataclass(frozen=True, eq=False)
class Careers:
    """Of a pool whose rules step through the games. Columns by seat follow `pool.rated`."""

    pool: Pool

    @cached_property
    def output(self) -> ReplayOutput:
        return self.pool.replay.output(history=True)

    @cached_property
    def game(self) -> Ints:
        return owners(self.pool.rated.first_seats)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.pool.rated.player, minlength=len(self.pool.rated.names))

    @cached_property
    def order(self) -> Ints:
        """The seats by player, then by game."""
        return np.argsort(self.pool.rated.player, kind="stable")

    @cached_property
    def starts(self) -> Ints:
        return offsets(self.counts)

    def seats(self, player: int) -> Ints:
        return self.order[self.starts[player] : self.starts[player + 1]]

    def with_games(self, least: int) -> list[int]:
        return list(np.flatnonzero(self.counts >= least).tolist())

    @cached_property
    def missed(self) -> Floats:
        """Two rows: how many games each would have played before their first, and since their last.

        Time is counted in the pool's games, so a break that everyone takes is no absence.
        """
        played, missed, total = self.counts > 0, np.zeros((2, len(self.counts))), len(self.pool.rated)
        if played.any():
            first, last = (self.game[self.order[at[played]]] for at in (self.starts[:-1], self.starts[1:] - 1))
            gaps = self.counts[played] - 1
            usual = (last - first).sum() / gaps.sum() if gaps.any() else total
            missed[:, played] = np.array([first, total - 1 - last]) * (gaps + 2) / (last - first + 2 * usual)
        return missed

    @cached_property
    def gone(self) -> Flags:
        rules = self.pool.rules
        if rules.inactive_days is not None and self.pool.rated.time is not None:
            return rules.inactive(self.pool.final_rows, self.pool.now)
        return np.asarray(self.missed[1] >= MISSED_GAMES)

    def when(self, seat: int) -> str:
        games, game = self.pool.rated, int(self.game[seat])
        return str(day_of(games.time_of(game)) or f"game {games.id_of(game)}")
