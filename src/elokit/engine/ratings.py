"""The result of rating, and the questions that it answers."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from elokit.engine import queries
from elokit.engine.explanation import Explanation, explain
from elokit.engine.history import history
from elokit.engine.islands import islands, islands_in_words
from elokit.engine.job import Job
from elokit.engine.memory import RatedPools
from elokit.engine.pool import Pool
from elokit.engine.standings import Rating
from elokit.model.errors import UnknownError, counted, warn
from elokit.model.game import Team
from elokit.model.table import as_frame
from elokit.systems.base import RatingRules, Rewind

if TYPE_CHECKING:
    import polars as pl


class _Past(NamedTuple):
    games: Mapping[str, int]
    rate_whole: Callable[[], Ratings]


class Ratings:
    """Everyone's rating after the games, as `elokit.rate` returns it.

    `ratings["Ann"]` is one player's `Rating`, and iterating gives the names, best first. Any call raises
    `UnknownError` for a name that is nobody's. Where an answer differs by pool, choose one first with `pool`.
    """

    def __init__(self, job: Job, pools: Mapping[str, Pool], chosen: str | None = None) -> None:
        self._rated = RatedPools(job, pools, chosen)
        self._past: _Past | None = None

    @cached_property
    def _whole(self) -> RatedPools:
        """With all the games, which streamed ratings have to fetch."""
        if self._past is None:
            return self._rated
        whole = self._past.rate_whole()._rated
        return RatedPools(whole.job, whole.pools, self._rated.chosen)

    def __getstate__(self) -> dict[str, object]:
        return {"_rated": self._whole, "_past": None}

    @property
    def rules(self) -> RatingRules:
        """The rules that made these ratings, with every setting filled in."""
        return self._rated.rules

    @property
    def pools(self) -> tuple[str, ...]:
        """The names of the separate sets of ratings; empty if there is only one set."""
        return tuple(filter(None, self._rated.pools))

    def pool(self, name: str) -> Ratings:
        """The `Ratings` of the pool called `name`, whatever its case. An empty name gives the overall ones."""
        chosen = Ratings(self._rated.job, self._rated.pools, queries.pool_named(self._rated, name))
        chosen._past = self._past
        return chosen

    def standings(self) -> pl.DataFrame:
        """The leaderboard: a row for each player, best first, with the fields of `Rating` as columns.

        Pools are ranked apart, under a `pool` column.
        """
        return as_frame(queries.standings(self._rated).table)

    def history(self, *players: str) -> pl.DataFrame:
        """A row for each player in each game, in the order rated; or only the rows of these `players`.

        The columns are game, date, side, player, place, score, before, expected, after and change. Rules with a
        deviation add deviation, lower and upper, all as they stood after the game. Several pools add pool.
        """
        import polars as pl

        for player in players:
            self._rated.pools_with(player)
        keys, frames = self._rated.naming.keys(players), []
        for pool in self._whole.shown:
            frame = history(pool)
            if players:
                names = [pool.games.names[pool.codes[key]] for key in keys if key in pool.codes]
                frame = frame.filter(pl.col("player").is_in(names))
            frames.append(frame.select(pl.lit(pool.name).alias("pool"), pl.all()))
        table = pl.concat(frames, how="diagonal_relaxed")
        return table if len(frames) > 1 else table.drop("pool")

    def explain(self, player: str, *, game: str | int | None = None) -> Explanation:
        """An `Explanation` of why the player's rating moved in the `game` of that id or number, or in their last."""
        found, error = [], None
        for pool in self._whole.pools_with(player):
            try:
                found.append(explain(pool, player, game))
            except UnknownError as not_here:
                error = not_here
        if not found and error:
            raise error
        return max(found, key=lambda each: (str(each.date or ""), len(each.game or ""), each.game or ""))

    def predict(
        self,
        *sides: Team,
        neutral: bool = False,
        kind: str | None = None,
        season: str | None = None,
        details: Mapping[str, str | float] | None = None,
    ) -> pl.DataFrame:
        """The chances and stakes of a game that has not been played.

        Args:
            sides: Two or more, each a name, a list of names, or "Ann+Bob".
            neutral: Nobody is at home. Otherwise the first of two sides is.
            kind: The kind of game, for rules that weigh games by it.
            season: Name it if it is a new one, so that ratings revert first.
            details: What the rules need to know besides, such as {"length": 7} or {"handicap": 3}.

        Returns:
            A row for each side: its rating, expected score and chance to win, with draw and loss where the pool
            has draws. Rules that rate game by game add the points at stake: if_win, if_draw and if_loss.
        """
        return as_frame(
            queries.forecast(self._rated, sides, neutral=neutral, kind=kind, season=season, details=details)
        )

    def effects(self) -> pl.DataFrame:
        """What a fit measured besides the players: each covariate of `bradley-terry`, or the home advantage of `whr`.

        Returns:
            A row for each `effect`, with its size in rating `points` and its standard `error`. Several pools add pool.
        """
        import polars as pl

        pools = self._rated.shown
        rows = [(pool.name, *effect) for pool in pools for effect in pool.rules.effects(pool.state.pool)]
        table = pl.DataFrame(rows, {"pool": str, "effect": str, "points": float, "error": float}, orient="row")
        return table if len(pools) > 1 else table.drop("pool")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the state of every pool to `path`, as JSON. Given to `rate` as `start`, it resumes exactly."""
        self._rated.snapshot().save(path)

    def __getitem__(self, player: str) -> Rating:
        if not isinstance(player, str):
            raise UnknownError(f"{player!r} is not a name. For places in the ranking, use standings().")
        return queries.rating(self._rated, player)

    def __contains__(self, player: object) -> bool:
        return self._rated.is_listed(player)

    def __iter__(self) -> Iterator[str]:
        return iter(self._rated.players())

    def __len__(self) -> int:
        return len(self._rated.players())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratings) and self.rules == other.rules and self._rated.tables == other._rated.tables

    def __repr__(self) -> str:
        past = self._past
        games = counted(sum(past.games[p.name] if past else len(p.rated) for p in self._rated.shown), "game")
        return f"<Ratings: {counted(len(self), 'player')}, {games}, {self.rules.name or self.rules.system}>"

    def _repr_html_(self) -> str:
        return self.standings()._repr_html_()


def rated_pools(ratings: Ratings) -> RatedPools:
    """The holder of state behind a user's `Ratings`, to put queries to."""
    return ratings._whole


def present_pools(ratings: Ratings) -> RatedPools:
    """As `rated_pools`, for questions that need no past games. Streamed ratings answer these at once."""
    return ratings._rated


def streamed_ratings(
    job: Job, pools: Mapping[str, Pool], games: Mapping[str, int], rate_whole: Callable[[], Ratings]
) -> Ratings:
    """Ratings whose pools have the right state, and were rated from so many `games`, but do not hold them."""
    ratings = Ratings(job, pools)
    ratings._past = _Past(games, cache(rate_whole))
    return ratings


def solve(job: Job, executor: Executor | None = None) -> Ratings:
    """Check the job and rate every pool. Independent pools, or a fit's resamples, go to the executor."""
    job.check()
    job.warn_of_unused_ratings()
    pools = job.pools()
    if executor is not None and len(pools) > 1 and job.rules.rewind is not Rewind.REFIT:
        states = list(executor.map(Pool.solve, pools.values()))
    else:
        states = [pool.solve(executor) for pool in pools.values()]
    for pool, state in zip(pools.values(), states, strict=True):
        pool.solved["state"] = state
        if not pool.rules.carries and any(season.carry != 1 for season in pool.seasons):
            warn(f"{pool.rules.name or pool.rules.system} has no share to carry over, so each season keeps all.")
        on_a_given_scale = pool.opening.names or len(pool.opening.starts) >= len(state.names)
        if not on_a_given_scale and not pool.span and len(groups := islands(pool.rated)) > 1:
            warn((f"In {pool.name}, " if pool.name else "") + islands_in_words(pool.rated, groups))
    return Ratings(job, pools)
