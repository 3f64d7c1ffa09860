"""A row for each player in each game."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from elokit.engine.pool import Pool
from elokit.model.arrays import Floats, owners
from elokit.model.games import Games
from elokit.model.times import DAY
from elokit.systems.base import Z_95, FittingRules
from elokit.systems.kernel import DEVIATION, RATING

if TYPE_CHECKING:
    import polars as pl


def seat_values(pool: Pool) -> dict[str, Floats]:
    """Before, expected, after and deviation for each seat of `pool.games`."""
    rated = pool.rated
    if isinstance(pool.rules, FittingRules):  # A fit has no change by game: each row shows where it ended.
        rating, deviation = (pool.final_rows[rated.player, column] for column in (RATING, DEVIATION))
        expected = pool.rules.chance(rating - rating.reshape(-1, 2)[:, ::-1].ravel())
        values = {"before": rating, "expected": expected, "after": rating, "deviation": deviation}
    else:
        trail = pool.replay.trail(history=True)
        values = {name: getattr(trail, name) for name in ("before", "expected", "after", "deviation")}
    if pool.unrated is None:
        return values
    is_rated = ~pool.unrated[owners(pool.games.first_seats)]
    spread = {name: np.full(len(is_rated), math.nan) for name in values}
    for name, column in values.items():
        spread[name][is_rated] = column
    # In a game that counts for nobody, a player holds what they had: at first, what they next began with.
    held = pool.final_rows[:, RATING].copy()
    players, first_seats = np.unique(rated.player, return_index=True)
    held[players] = values["before"][first_seats]
    affected = np.flatnonzero(np.isin(pool.games.player, pool.games.player[~is_rated]))
    for seat, player in zip(affected.tolist(), pool.games.player[affected].tolist(), strict=True):
        if is_rated[seat]:
            held[player] = spread["after"][seat]
        else:
            spread["before"][seat] = spread["after"][seat] = held[player]
    return spread


def history(pool: Pool) -> pl.DataFrame:
    """In rating order. Forfeits are left out, as are games that came with saved state."""
    import polars as pl

    games, values = pool.games, seat_values(pool)
    deviation = values.pop("deviation")
    if not np.isnan(deviation).all():
        reach = Z_95 * deviation
        values |= {"deviation": deviation, "lower": values["after"] - reach, "upper": values["after"] + reach}
        if isinstance(pool.rules, FittingRules):  # A bootstrap's interval is not a multiple of the deviation.
            measures = pool.rules.measures(pool.final_rows, pool.now)
            values |= {name: measures[name][games.player] for name in ("lower", "upper")}
    values["change"] = values["after"] - values["before"]
    table = seat_table(games).with_columns(pl.Series(name, v, nan_to_null=True) for name, v in values.items())
    shown = games.numbers() > 0 if games.forfeit is None else (games.numbers() > 0) & ~games.forfeit
    return table if shown.all() else table.filter(shown[owners(games.first_seats)])


def seat_table(games: Games) -> pl.DataFrame:
    """game, date, side, player, place and score, by seat. `game` is text only if the games have ids."""
    import polars as pl

    game, side = owners(games.first_seats), owners(games.seat_start)
    ids = pl.Series(games.numbers())
    if "id" in games.labels:
        ids = pl.Series([games.id_of(index) for index in range(len(games))], dtype=pl.String)
    days = np.full(len(games), math.nan) if games.time is None else np.floor(games.time / DAY)
    scores = np.full(len(side), math.nan) if games.score is None else games.score[side]
    return pl.DataFrame(
        {
            "game": ids.gather(game),
            "date": pl.Series(days, nan_to_null=True).cast(pl.Int32).cast(pl.Date).gather(game),
            "side": side - games.side_start[game] + 1,
            "player": pl.Series(list(games.names), dtype=pl.String).gather(games.player),
            "place": games.place[side],
            "score": pl.Series(scores, nan_to_null=True),
        }
    )
