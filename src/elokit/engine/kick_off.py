"""A game that is about to be played, as either kind of rules sees it."""

from __future__ import annotations

from typing import cast

import numpy as np

from elokit.engine.replay import Cursor, Replay
from elokit.model.arrays import Floats
from elokit.model.games import Games
from elokit.systems.base import FittingRules, RatingRules, SteppingRules
from elokit.systems.kernel import RATING


class SteppedKickOff:
    def __init__(self, rules: SteppingRules, game: Games, rows: Floats, pool: Floats) -> None:
        self.replay = Replay(rules, game, rows, pool)  # For working out the stakes.
        self._cursor = Cursor(self.replay)
        c, g, s, *_ = self._cursor.views
        for player in range(len(game.names)):
            rules.whole_kernel().enter(c, g, s, 0, player, None)
        self.rows, self.pool = self._cursor.rows, self._cursor.pool  # After idle time and any new season.

    def pairwise(self) -> Floats:
        """[i, j] is side i's expected score against side j."""
        c, g, s, *_ = self._cursor.views
        expect, sides = self.replay.rules.kernel.expect, range(len(g.place))
        return np.array([[0.5 if i == j else expect(c, g, s, 0, i, j) for j in sides] for i in sides])


class FittedKickOff:
    replay = None  # Nothing is at stake.

    def __init__(self, rules: FittingRules, game: Games, rows: Floats, pool: Floats) -> None:
        self.rules, self.game, self.rows, self.pool = rules, game, rows, pool

    def pairwise(self) -> Floats:
        game = self.game
        if game.all_duels:
            first, second = self.rules.expected(game, self.rows, self.pool)
            return np.array([[0.5, first], [second, 0.5]])
        ratings = np.array([self.rows[game.player[game.seats(side)], RATING].mean() for side in game.sides(0)])
        return self.rules.chance(ratings[:, None] - ratings)


def kick_off(rules: RatingRules, game: Games, rows: Floats, pool: Floats) -> SteppedKickOff | FittedKickOff:
    """The one game in `game`, whose players have these `rows`, in a pool whose own row is `pool`."""
    if isinstance(rules, SteppingRules):
        return SteppedKickOff(rules, game, rows, pool)
    return FittedKickOff(cast(FittingRules, rules), game, rows, pool)
