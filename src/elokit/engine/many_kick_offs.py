"""Many games of two sides that are about to be played. None is rated, so each finds the pool as it now stands."""

from __future__ import annotations

from typing import cast

import numpy as np

from elokit.engine.replay import Cursor, Replay
from elokit.model.arrays import Floats
from elokit.model.games import Games
from elokit.systems.base import FittingRules, RatingRules, SteppingRules
from elokit.systems.kernel import DEVIATION, LAST_PLAYED, RATING


class SteppedKickOffs:
    def __init__(self, rules: SteppingRules, games: Games, rows: Floats, pool: Floats) -> None:
        self._rules, self._games = rules, games
        self._cursor = cursor = Cursor(Replay(rules, games, rows, pool))
        self.rows, self.pools = rows[games.player], np.tile(pool, (len(games), 1))  # By seat, and by game.
        c, g, s, *_ = cursor.views
        self.expected = np.empty(len(games))
        for game in range(len(games)):
            seats = self._seated(game)
            for player in games.player[seats].tolist():
                rules.whole_kernel().enter(c, g, s, game, player, None)
            self.rows[seats], self.pools[game] = cursor.rows[games.player[seats]], cursor.pool
            self.expected[game] = self._expect(game)

    def certain(self) -> Floats:
        """Each first side's expected score, were there no doubt about the ratings."""
        return np.array([self.curve(game, np.zeros(1))[0] for game in range(len(self._games))])

    def curve(self, game: int, gains: Floats) -> Floats:
        """As `certain`, for one game, with each of `gains` added to the ratings of its first side."""
        rows, players = self._cursor.rows, self._games.player[self._seated(game)]
        rows[players, DEVIATION] = 0
        first = players[: len(self._games.seats(2 * game))]
        ratings, curve = rows[first, RATING], []
        for gain in gains:
            rows[first, RATING] = ratings + gain
            curve.append(self._expect(game))
        return np.array(curve)

    def _seated(self, game: int) -> slice:
        """Put the game's own rows before the kernel, and give its seats."""
        seats = slice(*self._games.first_seats[game : game + 2])
        self._cursor.rows[self._games.player[seats]], self._cursor.pool[:] = self.rows[seats], self.pools[game]
        return seats

    def _expect(self, game: int) -> float:
        c, g, s, *_ = self._cursor.views
        return self._rules.kernel.expect(c, g, s, game, 2 * game, 2 * game + 1)


class FittedKickOffs:
    def __init__(self, rules: FittingRules, games: Games, rows: Floats, pool: Floats) -> None:
        self._rules, self._games, self._pool = rules, games, pool
        self.rows, self.pools = rows[games.player], np.tile(pool, (len(games), 1))
        self.rows[:, DEVIATION] = rules.deviations(self.rows, games.latest)
        self.expected = rules.expected(games, rows, pool)[::2]
        self._sure = rows.copy()
        self._sure[:, [DEVIATION, LAST_PLAYED]] = 0, np.nan  # Nor does doubt grow with time.

    def certain(self) -> Floats:
        return self._rules.expected(self._games, self._sure, self._pool)[::2]

    def curve(self, game: int, gains: Floats) -> Floats:
        duel, rows, curve = self._games.take(np.array([game])), self._sure.copy(), []
        for gain in gains:
            rows[duel.player[0], RATING] = self._sure[duel.player[0], RATING] + gain
            curve.append(self._rules.expected(duel, rows, self._pool)[0])
        return np.array(curve)


def kick_offs(rules: RatingRules, games: Games, rows: Floats, pool: Floats) -> SteppedKickOffs | FittedKickOffs:
    """`rows` follow the names of `games`, and `pool` is the pool's own row."""
    if isinstance(rules, SteppingRules):
        return SteppedKickOffs(rules, games, rows, pool)
    return FittedKickOffs(cast(FittingRules, rules), games, rows, pool)
