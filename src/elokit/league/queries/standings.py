"""Current ratings, read from the stored rows of only the players concerned."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sqlalchemy as sa

from elokit.engine import queries
from elokit.engine.absentees import reverts, with_absentees_reverted
from elokit.engine.pool import PoolState
from elokit.engine.seasons import retired_row
from elokit.engine.standings import row_columns, standings
from elokit.league.store import codec, derived, people, seasons
from elokit.league.store.schema import games, players, ratings, results
from elokit.league.store.statements import Prepared
from elokit.league.store.transaction import Transaction
from elokit.model.arrays import Floats
from elokit.model.game import Team
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.table import Columns, as_rows
from elokit.systems.base import RatingRules
from elokit.systems.kernel import SAMPLED_CLOSENESS

_in_pool = ratings.c.pool == sa.bindparam("key")
_BEST = Prepared(
    sa.select(players.c.name, ratings.c.merit, ratings.c.state)
    .join_from(ratings, players, players.c.id == ratings.c.player)
    .where(_in_pool, seasons.IS_SHOWN)
    .order_by(ratings.c.merit.desc())
    .limit(sa.bindparam("most"))
)
_than = sa.bindparam("than", type_=sa.Double)
_BETTER = Prepared(sa.select(ratings.c.state).where(_in_pool, seasons.IS_SHOWN, ratings.c.merit > _than))
_LAST_DATE = Prepared(
    sa.select(games.c.time)
    .join_from(results, games, games.c.number == results.c.game)
    .where(results.c.pool == sa.bindparam("key"), games.c.time <= sa.bindparam("clock"))
    .order_by(results.c.at.desc())
    .limit(sa.bindparam("most"))
)
_LAST_RATED = Prepared(
    sa.select(*(games.c[name] for name in codec.Stored._fields))
    .join_from(results, games, games.c.number == results.c.game)
    .where(results.c.pool == sa.bindparam("key"), results.c.seat_rows.is_not(None))
    .order_by(results.c.at.desc(), results.c.game.desc())
    .limit(sa.bindparam("most"))
)


def _merits_now(rules: RatingRules, rows: Floats, now: float) -> Floats:
    return np.round(np.nan_to_num(rules.ranked_at(rules.as_at(rows, now), now), nan=1e300), 9)


class StoredPools:
    """A league's ratings as one transaction sees them, as a `StateHolder`."""

    without_pools = "This league has no pools."

    def __init__(self, tx: Transaction, chosen: str | None = None) -> None:
        self.tx, self.chosen, self.naming, self.now = tx, chosen, tx.naming, tx.now
        self.season: str | None = tx.settings["pool"]
        self.stored = {row.name: row for row in derived.stored_pools(tx).values()}
        self.pool_names: Sequence[str] = list(self.stored)
        self._times: dict[str, float] = {}

    def rules_of(self, pool: str | None) -> RatingRules:
        return self.tx.rules_of(pool or "")

    def size(self, pool: str) -> int:
        return int(self.stored[pool].players) - seasons.hidden_count(self.tx, fold(pool))

    def _table_time(self, pool: str) -> float:
        """As `Pool.table_time`."""
        if pool not in self._times:
            is_own = self.rules_of(pool).inactive_days is not None
            rows = self.tx.rows(_LAST_DATE, key=fold(pool), clock=self.tx.clock, most=1) if is_own else [(self.now,)]
            self._times[pool] = rows[0][0] if rows else math.nan
        return self._times[pool]

    def leaders(self, pool: str, count: int) -> Columns:
        """Fetches more and more of the best players, until ties and the inactive cannot change the first `count`."""
        rules = self.rules_of(pool)
        if (last := self._last_game_of_a_season(pool)) is not None:
            return self._with_absentees(pool, last)
        most = 1 + (self.size(pool) if rules.needs_whole_pool else count)
        while True:
            rows = self.tx.rows(_BEST, key=fold(pool), most=most)
            is_everyone = len(rows) < most
            if not is_everyone:  # A tie may go on past the last row fetched.
                last_merit = rows[-1].merit
                rows = [(name, merit, state) for name, merit, state in rows if merit > last_merit]
            table = derived.unpacked([state for _, _, state in rows], len(rules.field_names()))
            is_settled = ~rules.unranked(table, self._table_time(pool))
            if not is_everyone and rules.rank_ages():  # A stored merit is the most that idle time can have left.
                is_settled &= _merits_now(rules, table, self._table_time(pool)) > last_merit
            if is_everyone or is_settled.sum() >= count:
                return standings(
                    rules,
                    PoolState([name for name, _, _ in rows], table, rules.new_pool()),
                    self._table_time(pool),
                    self.tx.zone,
                )
            most *= 4

    def _last_game_of_a_season(self, pool: str) -> Games | None:
        """The pool's last rated game, if it names a season and ratings revert. Stored merits then do not rank."""
        rows = self.tx.rows(_LAST_RATED, key=fold(pool), most=1) if reverts(self.rules_of(pool)) else ()
        last = codec.decoded(self.tx, [codec.Stored(*row) for row in rows]) if rows else None
        return last if last and last.label("season", 0) else None

    def _with_absentees(self, pool: str, last: Games) -> Columns:
        rules = self.rules_of(pool)
        state = with_absentees_reverted(rules, self.state_of(pool, None), last)
        shown = [name for name, _, _ in self.tx.rows(_BEST, key=fold(pool), most=len(state.names))]
        return standings(
            rules,
            replace(state, names=shown, rows=state.rows[list(map(state.code, shown))]),
            self._table_time(pool),
            self.tx.zone,
        )

    def standings_rows(self, player: str, pools: Sequence[str]) -> dict[str, dict[str, Any]]:
        id = people.id_of(self.tx, player)
        states = {pool: derived.stored_rows(self.tx, fold(pool), [id]) for pool in pools}
        return {pool: self._standings_row(pool, id, own[id]) for pool, own in states.items() if own}

    def _standings_row(self, pool: str, id: int, state: bytes) -> dict[str, Any]:
        rules, name = self.rules_of(pool), self.tx.player_names[id]
        if seasons.is_hidden(self.tx, id):
            return retired_row(rules, name, derived.unpacked([state], 1).ravel(), self._table_time(pool))
        if rules.needs_whole_pool or self._last_game_of_a_season(pool):
            return next(row for row in as_rows(self.leaders(pool, self.size(pool))) if row["player"] == name)
        own = float(_merits_now(rules, derived.unpacked([state], len(rules.field_names())), self._table_time(pool))[0])
        better = [other for (other,) in self.tx.rows(_BETTER, key=fold(pool), than=own)]
        table = derived.unpacked([state, *better], len(rules.field_names()))
        unranked = rules.unranked(table, self._table_time(pool))
        rank = (
            None
            if unranked[0]
            else 1 + int(np.sum(~unranked & (_merits_now(rules, table, self._table_time(pool)) > own)))
        )
        return {"rank": rank, "player": name} | as_rows(
            row_columns(rules, table[:1], self._table_time(pool), self.tx.zone)
        )[0]

    def playing_pool(self, sides: Sequence[Team] = ()) -> str | None:
        season = fold(self.season or "")
        if self.chosen is not None and fold(self.chosen) != season:
            return queries.pool_named(self, self.chosen)
        if season or queries.OVERALL in self.stored:
            return next((name for name in self.stored if fold(name) == season), None)
        return queries.only_pool(self, self.pool_names)

    def spellings(self, pool: str | None, names: Sequence[str], *, strict: bool = False) -> dict[str, str]:
        """Anyone whom the league knows may play in any pool."""
        tx, key, ids = self.tx, self.naming.key, people.find(self.tx, names)
        wanted = [name for name in names if strict or key(name) in ids]
        return {name: tx.player_names[ids.get(key(name)) or people.id_of(tx, name)] for name in wanted}

    def state(self, pool: str | None, players: Sequence[str]) -> PoolState:
        if pool is None or pool not in self.stored:
            return PoolState.empty(self.rules_of(pool), naming=self.naming)
        # Until a duel has been sampled, the chance of a draw comes from everyone's totals.
        is_sampled = derived.unpacked([self.stored[pool].state], 1)[SAMPLED_CLOSENESS, 0]
        return self.state_of(pool, people.find(self.tx, players).values() if is_sampled else None)

    def state_of(self, pool: str, ids: Iterable[int] | None) -> PoolState:
        """The pool as far as these players go, or with None the whole of it. Whoever has no rating is left out."""
        return derived.state_of(self.tx, pool, derived.stored_rows(self.tx, fold(pool), ids), self.stored[pool].state)
