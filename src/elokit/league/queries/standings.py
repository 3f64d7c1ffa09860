"""Current ratings, read from the stored rows of only the players concerned."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from elokit.engine import queries
from elokit.engine.absentees import reverts, with_absentees_reverted
from elokit.engine.pool import PoolState
from elokit.engine.seasons import retired_row
from elokit.engine.standings import standings
from elokit.league.queries.ranks import KeptRanks, Ranks, WholeTable
from elokit.league.store import codec, derived, people, ranking, seasons
from elokit.league.store.bands import HIDDEN, Bands
from elokit.league.store.schema import games, results
from elokit.league.store.statements import Prepared
from elokit.league.store.transaction import Transaction
from elokit.model.game import Team
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.table import Columns, as_rows
from elokit.systems.base import RatingRules
from elokit.systems.kernel import SAMPLED_CLOSENESS, SAMPLED_DRAWS

_LAST_RATED = Prepared(
    sa.select(*(games.c[name] for name in codec.Stored._fields))
    .join_from(results, games, games.c.number == results.c.game)
    .where(results.c.pool == sa.bindparam("key"), results.c.seat_rows.is_not(None))
    .order_by(results.c.at.desc(), results.c.game.desc())
    .limit(sa.bindparam("most"))
)


class StoredPools:
    """A league's ratings as one transaction sees them, as a `StateHolder`."""

    without_pools = "This league has no pools."

    def __init__(self, tx: Transaction, chosen: str | None = None) -> None:
        self.tx, self.chosen, self.naming, self.now = tx, chosen, tx.naming, tx.now
        self.season: str | None = tx.settings["pool"]
        self.stored = {row.name: row for row in derived.stored_pools(tx).values()}
        self.pool_names: Sequence[str] = list(self.stored)
        self._bands: dict[str, Bands] = {}
        self._ranks: dict[str, Ranks] = {}

    def rules_of(self, pool: str | None) -> RatingRules:
        return self.tx.rules_of(pool or "")

    def _bands_of(self, pool: str) -> Bands:
        if pool not in self._bands:
            self._bands[pool] = Bands(self.tx, fold(pool))
        return self._bands[pool]

    def size(self, pool: str) -> int:
        return self._bands_of(pool).above(HIDDEN)

    def rows(self, pool: str, first: int, last: int) -> Columns:
        return self.ranks(pool).rows(first, last)

    def ranks(self, pool: str) -> Ranks:
        if pool not in self._ranks:
            self._ranks[pool] = self._ranks_of(pool)
        return self._ranks[pool]

    def _ranks_of(self, pool: str) -> Ranks:
        """From the stored places, unless a row depends on other players or the places are not of the right day."""
        tx, rules, stored = self.tx, self.rules_of(pool), self.stored[pool]
        now, last = ranking.table_time(tx, stored.pool), self._last_game_of_a_season(pool)
        is_kept = not rules.needs_whole_pool and last is None and not getattr(rules, "leaderboard", False)
        if is_kept and stored.day == ranking.day_of(rules, now):
            return KeptRanks(tx, stored, self._bands_of(pool), now)
        state = self.state_of(pool, None)
        state = state if last is None else with_absentees_reverted(rules, state, last)
        gone = set(seasons.hidden_names(tx))
        shown = [code for code, name in enumerate(state.names) if name not in gone]
        state = replace(state, names=[state.names[code] for code in shown], rows=state.rows[shown])
        return WholeTable(standings(rules, state, now, tx.zone), self.naming)

    def _last_game_of_a_season(self, pool: str) -> Games | None:
        """The pool's last rated game, if it names a season and ratings revert. Stored places then do not rank."""
        rows = self.tx.rows(_LAST_RATED, key=fold(pool), most=1) if reverts(self.rules_of(pool)) else ()
        last = codec.decoded(self.tx, [codec.Stored(*row) for row in rows]) if rows else None
        return last if last and last.label("season", 0) else None

    def standings_rows(self, player: str, pools: Sequence[str]) -> dict[str, dict[str, Any]]:
        id = people.id_of(self.tx, player)
        states = {pool: derived.stored_rows(self.tx, fold(pool), [id]) for pool in pools}
        return {pool: self._standings_row(pool, id, own[id]) for pool, own in states.items() if own}

    def _standings_row(self, pool: str, id: int, state: bytes) -> dict[str, Any]:
        rules, name = self.rules_of(pool), self.tx.player_names[id]
        if seasons.is_hidden(self.tx, id):
            now = ranking.table_time(self.tx, fold(pool))
            return retired_row(rules, name, derived.unpacked([state], 1).ravel(), now)
        return as_rows(self.ranks(pool).rows_of({id: name}))[0]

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
        state, stored = self.state_of(pool, people.find(self.tx, players).values()), self.stored[pool]
        if not state.pool[
            SAMPLED_CLOSENESS
        ]:  # Until a duel is sampled, the chance of a draw goes by everyone's totals.
            state.pool[[SAMPLED_DRAWS, SAMPLED_CLOSENESS]] = stored.draws, stored.games
        return state

    def state_of(self, pool: str, ids: Iterable[int] | None) -> PoolState:
        """The pool as far as these players go, or with None the whole of it. Whoever has no rating is left out."""
        return derived.state_of(self.tx, pool, derived.stored_rows(self.tx, fold(pool), ids), self.stored[pool].state)
