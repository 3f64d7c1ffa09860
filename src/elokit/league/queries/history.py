"""Past games, read from the stored results: lists, each player's changes, and why."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import sqlalchemy as sa

from elokit.engine import explanation, queries
from elokit.engine.explanation import Explanation
from elokit.engine.history import SeatValues, history_rows
from elokit.engine.pool import Pool
from elokit.league.queries.periods import period_shares
from elokit.league.queries.standings import StoredPools
from elokit.league.receipt import Rows
from elokit.league.store import codec, derived, people
from elokit.league.store.codec import STORED
from elokit.league.store.derived import AFTER, BEFORE, DEVIATION, EXPECTED
from elokit.league.store.schema import games, pools, results, seats
from elokit.league.store.statements import SEVERAL, Prepared
from elokit.league.store.transaction import Transaction
from elokit.model.arrays import owners
from elokit.model.errors import UnknownError
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.start import Start
from elokit.model.times import to_seconds
from elokit.report.results import Results
from elokit.systems.kernel import RATING

_pool_name = sa.select(pools.c.name).where(pools.c.pool == results.c.pool).scalar_subquery()
_RESULTS = Prepared(sa.select(results, _pool_name.label("name")).where(results.c.game.in_(SEVERAL)))
_PERIOD = Prepared(
    sa.select(*STORED, results.c.pool, results.c.seat_rows)
    .join_from(results, games, games.c.number == results.c.game)
    .where(results.c.period == sa.bindparam("first"))
)


def latest_rows(tx: Transaction, player: str | None, pool: str | None, limit: int | None, offset: int) -> Sequence[Any]:
    """Stored games, the latest first."""
    query = sa.select(*STORED).where(~games.c.void).order_by(games.c.at.desc(), games.c.number.desc())
    if player is not None:
        own = seats.c.player == people.id_of(tx, player)
        query = query.join_from(seats, games, games.c.number == seats.c.game).where(own)
    if pool is not None:
        in_pool = results.c.pool == _pool_key(tx, pool)
        query = query.where(sa.exists().where(in_pool, results.c.at == games.c.at, results.c.game == games.c.number))
    return tx.rows(query.limit(limit).offset(offset))


def seats_of(tx: Transaction, rows: Sequence[Any], *, player: str | None = None, pool: str | None = None) -> Rows:
    """A row for each player in each of these stored games, and in each pool that rates it."""
    only = None if player is None else tx.player_names[people.id_of(tx, player)]
    found = _results_of(tx, rows, pool)
    played = codec.decoded(tx, [row for row, own in zip(rows, found, strict=True) for _ in own])
    rated = [result for own in found for result in own]
    values = _seat_values(tx, played, rated)
    return [row for row in history_rows(played, values, [each.name for each in rated]) if only in (None, row["player"])]


def results_of(tx: Transaction, rows: Sequence[Any], pool: str | None) -> Results:
    """These stored games, with their changes in the pool; or else in the overall pool, or each game's own."""
    played = codec.decoded(tx, rows)
    rated = [own and own[0] for own in _results_of(tx, rows, pool)]
    return Results(played, _seat_values(tx, played, rated), period_shares(tx, played, rated), tx.zone)


def repeats(tx: Transaction) -> int:
    """How many more games the counted rows stand for than there are rows."""
    if not any(rules.takes_counts for rules in (tx.rules, *tx.pool_rules.values())):
        return 0
    bodies = tx.rows(sa.select(games.c.body).where(~games.c.void, games.c.body.contains('"count"')))
    return sum(int(json.loads(body).get("count", 1)) - 1 for (body,) in bodies)


def pools_of(tx: Transaction, row: Any) -> list[str]:
    """The names of the pools that rate a stored game."""
    return [result.name for result in _results_of(tx, [row], None)[0]]


def _results_of(tx: Transaction, rows: Sequence[Any], pool: str | None) -> list[list[Any]]:
    """For each game, its rows of `results` in that pool or in all, by the pool's name."""
    key = None if pool is None else _pool_key(tx, pool)
    found: dict[int, list[Any]] = {row.number: [] for row in rows}
    for result in sorted(tx.rows_for(_RESULTS, found), key=lambda result: result.name):
        if key in (None, result.pool):
            found[result.game].append(result)
    return [found[row.number] for row in rows]


def _seat_values(tx: Transaction, played: Games, found: Sequence[Any]) -> SeatValues:
    """`found` has each game's row of `results`, if it has one. Pools' rows differ in width, as their rules do."""
    values, game = SeatValues.unknown(played), owners(played.first_seats)
    pools = [result.pool if result and result.seat_rows else None for result in found]
    for pool in set(pools) - {None}:
        rules, is_own = tx.rules_of(pool or ""), np.array([each == pool for each in pools])
        seats = derived.seats_in(rules, (result.seat_rows for result in compress(found, is_own)))
        out = rules.left_out(played)
        kept = is_own[game] if out is None else is_own[game] & ~out
        columns = {"before": BEFORE, "expected": EXPECTED, "after": AFTER, "deviation": DEVIATION}
        columns |= {name: at for at, name in enumerate(rules.moves(), -len(rules.moves()))}
        for name, column in columns.items():
            getattr(values, name)[kept] = seats[:, column]
    return values


def _pool_key(tx: Transaction, pool: str) -> str:
    return fold(queries.pool_named(StoredPools(tx), pool))


def explain(tx: Transaction, player: str, game: str | None, pool: str | None) -> Explanation | None:
    """Runs the game's period again from the stored rows. None for a fit, and for an unrated game."""
    name = tx.player_names[people.id_of(tx, player)]
    rows = latest_rows(tx, player, pool, 1, 0) if game is None else [codec.row_of(tx, game)]
    if not rows or name not in (played := codec.decoded(tx, rows)).names:
        raise UnknownError(f"{name} is not in the game {game!r}." if rows else f"{name} has no game to explain.")
    (found,) = _results_of(tx, rows, pool)
    if not found:
        raise UnknownError(f"the game {game!r} is void, or is in another pool.")
    if left_out := explanation.of_left_out(tx.rules_of(found[0].pool), played, name, None):
        return left_out
    result = next((result for result in found if result.seat_rows), None)
    return result and explanation.explain(_period_of(tx, rows[0], result, name), name, rows[0].id)


def _period_of(tx: Transaction, row: Any, result: Any, player: str) -> Pool:
    """The period that holds this game, on top of its players' rows as it found them."""
    period, blobs = [row], [result.seat_rows]
    if result.period is not None:
        period = sorted(each for each in tx.rows(_PERIOD, first=result.period) if each.pool == result.pool)
        blobs = [each.seat_rows for each in period]
    rules = tx.rules_of(result.pool)
    opening = derived.state_of(tx, result.pool, derived.rows_before(rules, blobs)[0], result.pool_row)
    entrants, starts = codec.stored_starts(tx, [tx.player_ids[each] for each in opening.names])
    played = replace(codec.decoded(tx, period), entrants=entrants)
    own = opening.rows[opening.code(player)]
    dated = [s for s in starts if s.player == player and to_seconds(s.date) <= played.latest]
    due = [s for s in dated if fold(s.pool or result.pool) == result.pool and _is_first_since(tx, s, result, period[0])]
    if any(start.rating == own[RATING] for start in due):
        own[RATING] = math.nan  # The stored row has these starts already. Applied again, they get their lines.
        opening = replace(opening, starts=due)
    return Pool(rules, played, opening, result.name)


def _is_first_since(tx: Transaction, start: Start, result: Any, first: Any) -> bool:
    """Whether the player has no rated game in this pool from the start's date until the game `first`."""
    own = latest_rows(tx, start.player, result.name, None, 0)
    earlier = [row for row in own if (row.at, row.number) < (first.at, first.number)]
    between = [row.number for row in earlier if (row.time or -math.inf) >= to_seconds(start.date)]
    return not any(other.seat_rows and other.pool == result.pool for other in tx.rows_for(_RESULTS, between))
