"""`elokit.peaks`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from elokit.analysis.peaks import peaks as peaks_of
from elokit.api.inputs import AnySource, ratings_for
from elokit.engine.ratings import Ratings, rated_pools
from elokit.model.options import RateKeywords
from elokit.model.table import as_frame
from elokit.systems.loader import RulesSource

if TYPE_CHECKING:
    import polars as pl


def peaks(
    source: AnySource | Ratings, rules: RulesSource | None = None, **options: Unpack[RateKeywords]
) -> pl.DataFrame:
    """The all-time list: each player's highest rating after a game.

    Args:
        source: Finished `Ratings`, or whatever `rate` takes.
        rules: As for `rate`. Under `whr` the peaks are those seen in hindsight.
        **options: The keywords of `rate`.

    Returns:
        A row for each player, highest first: `rank, player, peak, date, games, above_field, status`. `games` counts
        those played by then, and `above_field` is the lead over the median rating of those playing at the time.
        A peak reached while provisional, or while barely linked to the rest, has a `status` and no rank.
    """
    import polars as pl

    pools = rated_pools(ratings_for(source, rules, **options)).shown
    frames = [as_frame(peaks_of(pool)).select(pl.lit(pool.name).alias("pool"), pl.all()) for pool in pools]
    table = pl.concat(frames, how="diagonal_relaxed")
    return table if len(frames) > 1 else table.drop("pool")
