"""A fit's forecasts of past games: each stretch of duels is predicted by a fit to all before it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from elokit.engine.outcomes import draw_rate_of
from elokit.engine.pool import Pool
from elokit.model.arrays import Floats
from elokit.model.errors import ElokitError
from elokit.systems.base import FittingRules
from elokit.systems.kernel import GAMES

_REFIT_SHARE = 0.05  # A fit is made again once the games have grown by this share,
_REFIT_GAMES = 4  # and by at least this many.


class Walk(NamedTuple):
    """NaN for a game that was not wanted, or that no fit could predict."""

    expected: Floats  # By game: the first side's.
    draw_rate: Floats  # By game: how often equals had drawn.
    seats: Floats  # [seat, 2]: the rating and its deviation.


def walked_forward(pool: Pool, rules: FittingRules, first: int, *, deviations: bool = False) -> Walk:
    """Of the pool's rated games that are numbered above `first`. Whoever is new stands at the mean."""
    games, intervals = pool.rated, rules.settings().get("intervals")
    if intervals and (not deviations or intervals == "bootstrap"):  # A bootstrap would be a hundred fits for each.
        rules = rules.changed({"intervals": "sandwich" if deviations else "none"})
    walk = Walk(*(np.full(shape, math.nan) for shape in (len(games), len(games), (2 * len(games), 2))))
    is_wanted = games.numbers() > first
    for begin, end in _stretches(len(games)):
        if not is_wanted[begin:end].any():
            continue
        earlier, stretch = games.take(np.arange(begin)), games.take(np.arange(begin, end))
        rows, own, draw_rate = np.tile(rules.newcomer(), (len(games.names), 1)), rules.new_pool(), 0.0
        if begin:
            try:
                state = Pool(rules, earlier.compacted(), pool.opening, pool.name).solve()
            except ElokitError:  # Such as an anchor who has yet to play.
                continue
            rows[:] = rules.unfitted(state.rows[state.rows[:, GAMES] > 0])
            rows[np.unique(earlier.player)], own, draw_rate = state.rows, state.pool, draw_rate_of(state)
        walk.expected[begin:end], walk.seats[2 * begin : 2 * end] = rules.foretold(stretch, rows, own)
        walk.draw_rate[begin:end] = draw_rate
    return walk


def _stretches(games: int) -> Iterator[tuple[int, int]]:
    """They do not depend on how many games follow, so neither does any prediction."""
    begin = 0
    while begin < games:
        end = begin + max(_REFIT_GAMES, int(begin * _REFIT_SHARE))
        yield begin, min(end, games)
        begin = end
