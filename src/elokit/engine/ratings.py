"""The result of rating, and the questions that it answers."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import cached_property
from typing import TYPE_CHECKING

from elokit.engine import prediction
from elokit.engine.explanation import Explanation, explain
from elokit.engine.history import history
from elokit.engine.islands import islands, islands_in_words
from elokit.engine.job import Job
from elokit.engine.pool import Pool
from elokit.engine.snapshot import Snapshot, saved
from elokit.engine.standings import Rating, rating_from, standings
from elokit.model.errors import UnknownError, UsageError, counted, did_you_mean, listing, warn
from elokit.model.game import Team
from elokit.model.names import fold
from elokit.model.table import Columns, as_frame
from elokit.systems.base import FittingRules, RatingRules

if TYPE_CHECKING:
    import polars as pl


class Ratings:
    """Everyone's rating after the games. `ratings["Ann"]` is one player's; iterating gives names, best first."""

    def __init__(self, job: Job, pools: Mapping[str, Pool], chosen: str | None = None) -> None:
        self._job, self._pools = job, pools
        has_overall = job.rules.pool_share() is not None
        names = [chosen] if chosen is not None else [""] if has_overall and "" in pools else list(pools)
        self._shown = {name: pools[name] for name in names}

    @property
    def rules(self) -> RatingRules:
        return self._job.rules

    @property
    def pools(self) -> tuple[str, ...]:
        """The names of the separate sets of ratings, if there are any."""
        return tuple(name for name in self._pools if name)

    def pool(self, name: str) -> Ratings:
        """The ratings of one pool."""
        for known in self._pools:
            if fold(known) == fold(name):
                return Ratings(self._job, self._pools, known)
        choices = f"The pools are {listing(self.pools, 20)}." if self.pools else "These games have no pools."
        raise UnknownError(f"there is no pool {name!r}. {choices}")

    def standings(self) -> pl.DataFrame:
        """The leaderboard. Pools are ranked apart, under a `pool` column."""
        return as_frame(standings_of(self))

    def history(self, *players: str) -> pl.DataFrame:
        """A row for each player, or each of these players, in each game, in the order rated."""
        import polars as pl

        for player in players:
            self._pools_with(player)
        frames = []
        for pool in self._shown.values():
            frame = history(pool)
            if players:
                names = [pool.games.names[pool.codes[fold(name)]] for name in players if fold(name) in pool.codes]
                frame = frame.filter(pl.col("player").is_in(names))
            frames.append(frame.select(pl.lit(pool.name).alias("pool"), pl.all()) if len(self._shown) > 1 else frame)
        return pl.concat(frames, how="diagonal_relaxed")

    def explain(self, player: str, *, game: str | int | None = None) -> Explanation:
        """Why the player's rating moved in their last game, or in the game with that id or number."""
        found, error = [], None
        for pool in self._pools_with(player):
            try:
                found.append(explain(pool, player, game))
            except UnknownError as not_here:
                error = not_here
        if not found and error:
            raise error
        return max(found, key=lambda e: (str(e.date or ""), len(e.game or ""), e.game or ""))

    def predict(
        self, *sides: Team, neutral: bool = False, kind: str | None = None, season: str | None = None
    ) -> pl.DataFrame:
        """Chances and stakes, a row for each side. Of two sides the first is at home, unless `neutral`.

        Name the `season` if it is a new one, so that ratings revert first.
        """
        return as_frame(prediction_of(self, sides, neutral=neutral, kind=kind, season=season))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the state as JSON. Given as `start`, it resumes exactly."""
        snapshot_of(self).save(path)

    def __getitem__(self, player: str) -> Rating:
        if not isinstance(player, str):
            raise UnknownError(f"{player!r} is not a name. For places in the ranking, use standings().")
        name = pool_of(self, player).name
        table, rows = self._tables[name], self._rows[name]
        if fold(player) not in rows:
            raise UnknownError(f"{player!r} has played no rated game.")
        return rating_from({column: values[rows[fold(player)]] for column, values in table.items()})

    def __contains__(self, player: object) -> bool:
        return isinstance(player, str) and any(fold(player) in rows for rows in self._rows.values())

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(name for table in self._tables.values() for name in table["player"]))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratings) and self.rules == other.rules and self._tables == other._tables

    def __repr__(self) -> str:
        games = counted(sum(len(pool.rated) for pool in self._shown.values()), "game")
        return f"<Ratings: {counted(len(self), 'player')}, {games}, {self.rules.name or self.rules.system}>"

    def _repr_html_(self) -> str:
        return self.standings()._repr_html_()

    @cached_property
    def _tables(self) -> dict[str, Columns]:
        return {name: standings(self.rules, pool.state, pool.now) for name, pool in self._shown.items()}

    @cached_property
    def _rows(self) -> dict[str, dict[str, int]]:
        return {name: {fold(p): row for row, p in enumerate(t["player"])} for name, t in self._tables.items()}

    def _pools_with(self, player: str) -> list[Pool]:
        pools = [pool for pool in self._shown.values() if fold(player) in pool.codes]
        if not pools:
            raise UnknownError(f"nobody called {player!r} has played.{did_you_mean(player, self)}")
        return pools


def solve(job: Job, executor: Executor | None = None) -> Ratings:
    """Check the job and rate every pool. Independent pools, or a fit's resamples, go to the executor."""
    job.check()
    job.warn_of_unused_ratings()
    pools = job.pools()
    if executor is not None and len(pools) > 1 and not isinstance(job.rules, FittingRules):
        states = list(executor.map(Pool.solve, pools.values()))
    else:
        states = [pool.solve(executor) for pool in pools.values()]
    for pool, state in zip(pools.values(), states, strict=True):
        pool.solved["state"] = state
        on_a_given_scale = pool.opening.names or len(pool.opening.starts) >= len(state.names)
        if not on_a_given_scale and len(groups := islands(pool.rated)) > 1:
            warn((f"In {pool.name}, " if pool.name else "") + islands_in_words(pool.rated, groups))
    return Ratings(job, pools)


# The rest of elokit reaches inside Ratings through these, which keeps its public face small.


def job_of(ratings: Ratings) -> Job:
    return ratings._job


def pools_of(ratings: Ratings) -> list[Pool]:
    """The pools that the standings show."""
    return list(ratings._shown.values())


def pool_of(ratings: Ratings, *players: str) -> Pool:
    """The one pool that holds these players."""
    pools = pools_of(ratings)
    if len(pools) > 1:
        pools = [pool for pool in pools if all(pool in ratings._pools_with(player) for player in players)]
    elif players:
        ratings._pools_with(players[0])
    if len(pools) != 1:
        raise UsageError(f"choose a pool (--pool NAME, or .pool(NAME) in Python): {listing(ratings.pools, 20)}.")
    return pools[0]


def standings_of(ratings: Ratings) -> Columns:
    tables = ratings._tables
    if len(tables) == 1:
        return dict(next(iter(tables.values())))
    names = dict.fromkeys(name for table in tables.values() for name in table)
    return {"pool": [pool for pool, table in tables.items() for _ in table["player"]]} | {
        name: [value for table in tables.values() for value in table.get(name, [None] * len(table["player"]))]
        for name in names
    }


def prediction_of(ratings: Ratings, sides: Sequence[Team], *, neutral: bool, **labels: str | None) -> Columns:
    if len(sides) < 2:
        raise UsageError("a prediction needs at least two sides.")
    rules, share = ratings.rules, ratings.rules.pool_share()
    pool = (
        pool_of(ratings, *(side for side in sides if isinstance(side, str) and side in ratings))
        if share is None
        else pools_of(ratings)[0]
    )
    overall = pool if share is None else ratings._pools[""]
    teams = prediction.resolve_sides(overall.state, sides)
    game = prediction.fixture(teams, pool.now, neutral=neutral, pool=pool.name, **labels)
    if share is None or overall is pool:
        return prediction.predict(rules, pool.state, game)
    forecasts = [prediction.pairwise(rules, each.state, game) for each in (overall, pool)]
    return prediction.predict(rules, pool.state, game, prediction.blended(forecasts[0], forecasts[1], share))


def snapshot_of(ratings: Ratings) -> Snapshot:
    job = ratings._job
    earlier = job.earlier.pools if job.earlier else {}
    pools = {
        name: saved(pool, earlier[name].closed_at if name in earlier else math.nan)
        for name, pool in ratings._pools.items()
    }
    return Snapshot(job.rules, pools, [*(job.earlier.starts if job.earlier else ()), *job.starts])
