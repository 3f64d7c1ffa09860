"""What the rules expected of each pair of sides, before they learned how the game went."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from elokit.analysis.window import Window
from elokit.engine.compiled.loops import worth_compiling
from elokit.engine.job import Job
from elokit.engine.pool import Pool
from elokit.engine.prediction import blended
from elokit.model.arrays import Floats, spans
from elokit.model.errors import ElokitError
from elokit.systems.base import FittingRules, RatingRules, SteppingRules
from elokit.systems.kernel import GAMES, RATING

_REFIT_SHARE = 0.05  # A fit is made again once the games have grown by this share,
_REFIT_GAMES = 4  # and by at least this many.


@dataclass(frozen=True, eq=False)
class Forecaster:
    """A job's rules and starting ratings, applied to a window's games."""

    job: Job
    window: Window

    @cached_property
    def pools(self) -> dict[str, Pool]:
        # Numbered afresh, so that each pool's games say where they stand in the window.
        return replace(self.job, games=replace(self.window.games, number=None)).pools()

    def expected(self, rules: RatingRules | None = None, *, compiled: bool | None = None) -> Floats:
        """By pair; NaN where the rules say nothing. Other `rules` must differ only in their numbers."""
        rules = rules or self.job.rules
        overall, own = (np.full(len(self.window.pair_game), math.nan) for _ in range(2))
        share = rules.pool_share()
        for name, pool in self.pools.items():
            if len(pool.rated):
                self._place(pool, _of_pool(pool, rules, self.window.first, compiled), own if name else overall)
        if share is None:
            return np.where(np.isnan(own), overall, own)
        return np.where(np.isnan(own), overall, blended(overall, own, share))

    def is_worth_compiling(self, seats: int) -> bool:
        """Whether replaying so many seats in all would repay compiling the rules."""
        pool = next(iter(self.pools.values()))
        return pool.rules.changes_by_game and worth_compiling(pool.replay.rules.kernel, seats)

    def _place(self, pool: Pool, pairs: Floats, into: Floats) -> None:
        positions = pool.rated.numbers() - 1
        if len(pairs) == len(into) and np.array_equal(positions, np.arange(len(self.window.games))):
            into[:] = pairs
            return
        is_new = positions >= 0  # Saved state brings along the games of its open period.
        into[spans(self.window.pair_start, positions[is_new])[1]] = pairs[is_new[Window(pool.rated, 0).pair_game]]


def _of_pool(pool: Pool, rules: RatingRules, first: int, compiled: bool | None) -> Floats:
    if isinstance(rules, FittingRules):
        return _walked_forward(pool, rules, first)
    replay = pool.replay
    if rules is not pool.rules and pool.opening.names:
        replay = replace(pool, rules=rules, solved={}).replay
    elif rules is not pool.rules:
        replay = replace(
            replay,
            rules=cast(SteppingRules, rules),
            rows=np.tile(rules.newcomer(), (len(replay.rows), 1)),
            pool=rules.new_pool(),
        )
    pairs: Floats = replay.output(pairs=True, compiled=compiled).pairs
    return pairs


def _walked_forward(pool: Pool, rules: FittingRules, first: int) -> Floats:
    """Each stretch of duels is predicted by a fit to all before it. Whoever is new stands at the mean."""
    games = pool.rated
    rules = rules.changed({"intervals": "none"}) if "intervals" in rules.settings() else rules
    expected, is_scored = np.full(len(games), math.nan), games.numbers() > first
    for begin, end in _stretches(len(games)):
        if not is_scored[begin:end].any():
            continue
        ratings = np.full(len(games.names), rules.start)
        if begin:
            earlier = games.take(np.arange(begin))
            try:
                state = Pool(rules, earlier.compacted(), pool.opening, pool.name).solve()
            except ElokitError:  # Such as an anchor who has yet to play.
                continue
            ratings[:] = state.rows[state.rows[:, GAMES] > 0, RATING].mean()
            ratings[np.unique(earlier.player)] = state.rows[:, RATING]
        own, other = ratings[games.player[2 * begin : 2 * end]].reshape(-1, 2).T
        expected[begin:end] = rules.chance(own - other)
    return expected


def _stretches(games: int) -> Iterator[tuple[int, int]]:
    """They do not depend on how many games follow, so neither does any prediction."""
    begin = 0
    while begin < games:
        end = begin + max(_REFIT_GAMES, int(begin * _REFIT_SHARE))
        yield begin, min(end, games)
        begin = end
