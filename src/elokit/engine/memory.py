"""Ratings held in memory, as `engine.queries` and the rest of elokit ask about them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from elokit.engine import queries
from elokit.engine.job import Job
from elokit.engine.pool import Pool, PoolState
from elokit.engine.seasons import retired_row, table_of
from elokit.engine.snapshot import Snapshot, saved
from elokit.model.errors import UnknownError, UsageError, did_you_mean
from elokit.model.game import Team
from elokit.model.names import fold
from elokit.model.remedies import option
from elokit.model.table import Columns
from elokit.systems.base import RatingRules


class RatedPools:
    """A job's pools, as a `StateHolder`. `Ratings` is its public face."""

    without_pools = "These games have no pools."

    def __init__(self, job: Job, pools: Mapping[str, Pool], chosen: str | None = None) -> None:
        self.job, self.pools, self.chosen, self.rules = job, pools, chosen, job.rules
        self.season: str | None = job.default_pool or None
        self.pool_names: Sequence[str] = list(pools)
        any_pool = next(iter(pools.values()))
        self.naming, self.now = any_pool.entered.naming, any_pool.now
        self.shown = [pools[name] for name in queries.shown_pools(self)]  # Those that the standings show.
        if len(self.shown) == 1:
            self.rules = self.shown[0].rules

    @cached_property
    def tables(self) -> dict[str, Columns]:
        """The standings of each pool shown."""
        return {pool.name: table_of(pool, self.job.hidden) for pool in self.shown}

    @cached_property
    def _row_numbers(self) -> dict[str, dict[str, int]]:
        keys = {pool: self.naming.keys(table["player"]) for pool, table in self.tables.items()}
        return {pool: {key: row for row, key in enumerate(keys[pool])} for pool in keys}

    def players(self) -> list[str]:
        """Everyone in the standings, best first."""
        return list(dict.fromkeys(name for table in self.tables.values() for name in table["player"]))

    def is_listed(self, player: object) -> bool:
        return isinstance(player, str) and any(self.naming.key(player) in rows for rows in self._row_numbers.values())

    def pools_with(self, player: str) -> list[Pool]:
        """The pools shown in which the player has a game or a rating. A stranger is an error."""
        key = self.naming.key(player)
        if pools := [pool for pool in self.shown if key in pool.codes]:
            return pools
        raise UnknownError(f"nobody called {player!r} has played.{did_you_mean(player, self.players())}")

    def pool_of(self, *players: str) -> Pool:
        """The one pool shown that holds all these players."""
        names = [pool.name for pool in self.shown if all(pool in self.pools_with(player) for player in players)]
        return self.pools[queries.only_pool(self, names)]

    def snapshot(self) -> Snapshot:
        earlier = self.job.earlier
        closed_at = {name: pool.closed_at for name, pool in earlier.pools.items()} if earlier else {}
        if any(pool.rules != self.rules for pool in self.shown):
            raise UsageError(
                f"saved state has one set of rules, and these pools differ. Choose one: {option(pool=...)}."
            )
        alike = {name: pool for name, pool in self.pools.items() if pool.rules == self.rules}
        pools = {name: saved(pool, closed_at.get(name, math.nan)) for name, pool in alike.items()}
        return Snapshot(self.rules, pools, [*(earlier.starts if earlier else ()), *self.job.starts])

    # The rest of `StateHolder`.

    def rules_of(self, pool: str | None) -> RatingRules:
        return self.job.rules_of(pool or "")

    def size(self, pool: str) -> int:
        return len(self.tables[pool]["player"])

    def rows(self, pool: str, first: int, last: int) -> Columns:
        return {name: cells[first:last] for name, cells in self.tables[pool].items()}

    def standings_rows(self, player: str, pools: Sequence[str]) -> dict[str, dict[str, Any]]:
        key, numbers = self.naming.key(player), self._row_numbers
        rows = {pool: numbers[pool][key] for pool in pools if key in numbers[pool]}
        if not rows:  # They may be hidden.
            found = [pool for pool in self.pools_with(player) if pool.name in pools and key in pool.state.codes]
            return {pool.name: self._retired_row(pool, pool.state.codes[key]) for pool in found}
        return {pool: {name: cells[row] for name, cells in self.tables[pool].items()} for pool, row in rows.items()}

    def _retired_row(self, pool: Pool, code: int) -> dict[str, Any]:
        return retired_row(pool.rules, pool.state.names[code], pool.state.rows[code], pool.now)

    def playing_pool(self, sides: Sequence[Team]) -> str:
        if self.chosen is None and self.season and fold(self.season) in map(fold, self.pools):
            return queries.pool_named(self, self.season)
        return self.pool_of(*(side for side in sides if isinstance(side, str) and self.is_listed(side))).name

    def spellings(self, pool: str | None, names: Sequence[str], *, strict: bool = False) -> dict[str, str]:
        state = self.state(pool, names)
        return {name: state.names[state.code(name)] for name in names if strict or self.naming.key(name) in state.codes}

    def state(self, pool: str | None, players: Sequence[str]) -> PoolState:
        return self.pools[pool or queries.OVERALL].state
