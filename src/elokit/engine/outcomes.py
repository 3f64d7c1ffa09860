"""From a pool's state to what the models of win, draw and loss take."""

from __future__ import annotations

import numpy as np

from elokit.engine.pool import PoolState
from elokit.engine.replay import Replay
from elokit.model.arrays import Floats, Ints
from elokit.model.games import Games
from elokit.systems.kernel import DRAWS, GAMES, SAMPLED_CLOSENESS, SAMPLED_DRAWS
from elokit.systems.outcomes import Duels, even_draw_rate


def draw_rate_of(state: PoolState) -> float:
    """How often two equal sides of this pool draw."""
    draws, closeness = state.pool[SAMPLED_DRAWS], state.pool[SAMPLED_CLOSENESS]
    if not closeness:  # A fit samples nothing: go by its totals.
        draws, closeness = state.rows[:, DRAWS].sum(), state.rows[:, GAMES].sum()
    return float(even_draw_rate(draws, closeness))


def duels_in(games: Games, rows: Floats, pools: Floats, seats: Ints | None = None) -> Duels:
    """The duels as these `seats` see them, by default each game's first. `rows` are by seat, and `pools` by game."""
    seats = np.arange(0, len(rows), 2) if seats is None else seats
    home = np.zeros(len(rows)) if games.home is None else games.home.astype(float)
    return Duels(rows, seats, seats ^ 1, pools[seats // 2], home[seats] - home[seats ^ 1])


def replayed_duels(replay: Replay, *, compiled: bool | None = None) -> Duels:
    """Each duel of a replay, as it stood at kick-off."""
    output = replay.output(entered_rows=True, compiled=compiled)
    return duels_in(replay.games, output.entered_rows, output.entered_pools)
