"""Current ratings, read from the stored rows of only the players concerned."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa

from elokit.engine import prediction
from elokit.engine.pool import PoolState
from elokit.engine.standings import Rating, rating_from, row_columns, standings
from elokit.league.receipt import Rows
from elokit.league.store import derived, people
from elokit.league.store.schema import players, ratings
from elokit.league.store.statements import Prepared
from elokit.league.store.transaction import Transaction
from elokit.model.errors import UnknownError, UsageError, listing
from elokit.model.game import Team
from elokit.model.names import fold
from elokit.model.table import Columns, as_rows
from elokit.systems.base import FittingRules
from elokit.systems.kernel import SAMPLED_CLOSENESS

_in_pool = ratings.c.pool == sa.bindparam("key")
_BEST = Prepared(
    sa.select(players.c.name, ratings.c.merit, ratings.c.state)
    .join_from(ratings, players, players.c.id == ratings.c.player)
    .where(_in_pool)
    .order_by(ratings.c.merit.desc())
    .limit(sa.bindparam("most"))
)
_own = sa.select(ratings.c.merit).where(_in_pool, ratings.c.player == sa.bindparam("who")).correlate(None)
_BETTER = Prepared(sa.select(ratings.c.state).where(_in_pool, ratings.c.merit > _own.scalar_subquery()))


def pool_named(tx: Transaction, name: str) -> Any:
    stored = derived.stored_pools(tx)
    if fold(name) not in stored:
        names = [pool.name for pool in stored.values() if pool.name]
        choices = f"The pools are {listing(names, 20)}." if names else "This league has no pools."
        raise UnknownError(f"there is no pool {name!r}. {choices}")
    return stored[fold(name)]


def shown_pools(tx: Transaction, name: str | None) -> list[Any]:
    """The pool of that name; else the overall one, where the rules keep one; else all of them."""
    if name is not None:
        return [pool_named(tx, name)]
    stored = derived.stored_pools(tx)
    return [stored[""]] if tx.rules.pool_share() is not None and "" in stored else list(stored.values())


def page(tx: Transaction, pool: str | None, limit: int | None, offset: int) -> tuple[Columns, int]:
    """Part of the standings, and how many rows they have in all. Several pools follow one another."""
    shown = shown_pools(tx, pool)
    total = sum(each.players for each in shown)
    end = total if limit is None else offset + limit
    parts = []
    for each in shown:
        first, last = (min(max(edge, 0), each.players) for edge in (offset, end))
        table = {name: values[first:last] for name, values in _top(tx, each, last if first < last else 0).items()}
        parts.append({"pool": [each.name] * (last - first)} | table if len(shown) > 1 else table)
        offset, end = offset - each.players, end - each.players
    names = dict.fromkeys(name for part in parts for name in part)
    return {n: [value for part in parts for value in part.get(n, [None] * len(part["player"]))] for n in names}, total


def _top(tx: Transaction, pool: Any, wanted: int) -> Columns:
    """The engine's standings of enough of the best players that the first `wanted` rows are final."""
    rules = tx.rules
    most = 1 + (pool.players if isinstance(rules, FittingRules) else wanted)  # A fit's spread of ranks needs all.
    while True:
        rows = tx.rows(_BEST, key=pool.pool, most=most)
        is_everyone = len(rows) < most
        if not is_everyone:  # A tie may go on past the last row fetched.
            rows = [row for row in rows if row[1] > rows[-1][1]]
        table = derived.unpacked([row[2] for row in rows], len(rules.field_names()))
        if is_everyone or len(rows) - int(rules.unranked(table, tx.now).sum()) >= wanted:
            return standings(rules, PoolState([row[0] for row in rows], table, rules.new_pool()), tx.now)
        most *= 4


def rows_of(tx: Transaction, player: str, pool: str | None) -> Rows:
    """The player's row of the standings in each pool where they have one, with the pool's name."""
    id, rules, found = people.id_of(tx, player), tx.rules, []
    for each in derived.stored_pools(tx).values() if pool is None else [pool_named(tx, pool)]:
        own = derived.stored_rows(tx, each.pool, [id])
        if own and isinstance(rules, FittingRules):
            everyone = as_rows(_top(tx, each, each.players))
            found += [{"pool": each.name} | row for row in everyone if row["player"] == tx.player_names[id]]
        elif own:
            better = [row[0] for row in tx.rows(_BETTER, key=each.pool, who=id)]
            table = derived.unpacked([own[id], *better], len(rules.field_names()))
            unranked = rules.unranked(table, tx.now)
            head = {"rank": None if unranked[0] else int(np.sum(~unranked)), "player": tx.player_names[id]}
            found.append({"pool": each.name} | head | as_rows(row_columns(rules, table[:1], tx.now))[0])
    return found


def rating_of(tx: Transaction, player: str, pool: str | None) -> Rating:
    shown = {each.name for each in shown_pools(tx, pool)}
    rows = {row.pop("pool"): row for row in rows_of(tx, player, pool)}
    names = [name for name in rows if name in shown]
    if not names:
        raise UnknownError(f"{player!r} has played no rated game.")
    season = [name for name in names if fold(name) == fold(tx.settings["pool"])]
    if len(names) > 1 and not season:
        raise UsageError(f"choose a pool: {listing(names, 20)}.")
    return rating_from(rows[(season or names)[0]])


def playing_pool(tx: Transaction, pool: str | None) -> Any:
    """The pool that a new game would go to; None if it would be that pool's first."""
    stored = derived.stored_pools(tx)
    if pool is not None and fold(pool) != fold(tx.settings["pool"]):
        return pool_named(tx, pool)
    if (key := fold(tx.settings["pool"])) or "" in stored:
        return stored.get(key)
    if len(stored) > 1:
        raise UsageError(f"choose a pool: {listing([each.name for each in stored.values()], 20)}.")
    return next(iter(stored.values()))


def state_for(tx: Transaction, pool: Any, names: Sequence[str]) -> PoolState:
    """The pool as far as these players go. Whoever has no rating in it is left out."""
    if pool is None:
        return PoolState.empty(tx.rules)
    # Until a duel has been sampled, the chance of a draw comes from everyone's totals.
    is_sampled = derived.unpacked([pool.state], 1)[SAMPLED_CLOSENESS, 0]
    wanted = people.find(tx, names).values() if is_sampled else None
    return derived.state_of(tx, derived.stored_rows(tx, pool.pool, wanted), pool.state)


def predict(
    tx: Transaction, sides: Sequence[Team], pool: str | None, *, neutral: bool, newcomers: bool, **labels: str | None
) -> Columns:
    if len(sides) < 2:
        raise UsageError("a prediction needs at least two sides.")
    teams = people.teams_in(tx, sides)
    ids = people.find(tx, [name for team in teams for name in team])

    def spelled(name: str) -> str:
        if fold(name) not in ids and newcomers:
            return name
        return tx.player_names[ids.get(fold(name)) or people.id_of(tx, name)]

    rules, share, chosen = tx.rules, tx.rules.pool_share(), playing_pool(tx, pool)
    named = [[spelled(name) for name in team] for team in teams]
    game = prediction.fixture(named, tx.now, neutral=neutral, pool=chosen and chosen.name, **labels)
    state = state_for(tx, chosen, game.names)
    if share is None or (chosen is not None and not chosen.pool):
        return prediction.predict(rules, state, game)
    overall = state_for(tx, derived.stored_pools(tx).get(""), game.names)
    forecast = prediction.blended(
        prediction.pairwise(rules, overall, game), prediction.pairwise(rules, state, game), share
    )
    return prediction.predict(rules, state, game, forecast)
