"""Elo by polars and evalica, given the input that evalica takes fastest: integer codes."""

import sys

import evalica
import numpy as np
import pandas as pd
import polars as pl


def top_ten(games: pl.LazyFrame):
    players = pl.Categories.random()
    table = games.select(pl.col("a", "b").cast(pl.Categorical(players)), "score").collect()
    first, second = (table[side].to_physical().to_numpy().astype(np.int64) for side in ("a", "b"))
    count = int(max(first.max(), second.max())) + 1
    by_half_points = np.array([evalica.Winner.Y, evalica.Winner.Draw, evalica.Winner.X], object)
    winners = by_half_points[(2 * table["score"].to_numpy()).astype(np.int8)].tolist()
    result = evalica.elo(first, second, winners, index=pd.RangeIndex(count), k=32, initial=1500)
    names = players.to_series()
    return {names[code]: rating for code, rating in result.scores.head(10).items()}


if __name__ == "__main__":
    print(top_ten(pl.scan_csv(sys.argv[1], schema_overrides={"a": pl.String, "b": pl.String, "score": pl.Float64})))
