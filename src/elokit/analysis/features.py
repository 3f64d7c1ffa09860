"""What was known before each game, as columns for the rows that tell of it."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from elokit.analysis.backtest import quiet
from elokit.analysis.forecast import Forecaster
from elokit.analysis.window import Window
from elokit.engine.job import Job
from elokit.model.arrays import Floats, owners
from elokit.model.errors import warn
from elokit.model.games import Games

FEATURES = ("rating_a", "rating_b", "deviation_a", "deviation_b", "expected")


def by_side(job: Job) -> tuple[Games, Floats]:
    """The games in order of play, and [side, feature]: each side as `a`, with the mean of the others as `b`."""
    job.check()
    window = Window.of(job.games.in_order(), None, None)
    with quiet():
        foreseen = Forecaster(replace(job, games=window.games), window).foreseen(chances=False, seats=True)
    decided = window.results[window.results != 0.5]
    if len(window.pair_game) == len(window.games) and len(decided) >= 10 and decided.all():
        warn("The winner is always listed first, so being `a` gives the result away. Swap some rows before training.")
    games, (own, other) = window.games, window.pair_sides
    sides = len(games.place)
    expected = np.bincount(own, foreseen.expected, sides) + np.bincount(other, 1 - foreseen.expected, sides)
    return games, of_sides(games, foreseen.seats, expected / (np.diff(games.side_start) - 1)[owners(games.side_start)])


def of_sides(games: Games, seats: Floats, expected: Floats) -> Floats:
    """[side, feature] from each seat's rating and deviation. A team has its members' mean, and its deviation."""
    sizes, window = np.diff(games.seat_start), Window(games, 0)
    rating = np.add.reduceat(seats[:, 0], games.seat_start[:-1]) / sizes
    deviation = np.sqrt(np.add.reduceat(seats[:, 1] ** 2, games.seat_start[:-1])) / sizes
    (own, other), others = window.pair_sides, (np.diff(games.side_start) - 1)[owners(games.side_start)]

    def of_the_others(values: Floats) -> Floats:
        sums = np.bincount(own, values[other], len(values)) + np.bincount(other, values[own], len(values))
        return np.asarray(sums / others, float)

    return np.column_stack([rating, of_the_others(rating), deviation, of_the_others(deviation), expected])


def blank(rows: int) -> Floats:
    return np.full((rows, len(FEATURES)), math.nan)
