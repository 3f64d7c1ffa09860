"""The engine's rows as they are stored. Any of it can be thrown away and made again."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from elokit.engine.pool import Pool, PoolState
from elokit.engine.replay import Cursor
from elokit.league.store import people
from elokit.league.store.schema import pools, ratings, results
from elokit.league.store.statements import SEVERAL, Prepared
from elokit.league.store.transaction import Transaction
from elokit.model.arrays import Floats
from elokit.model.names import fold
from elokit.systems.base import RatingRules, SteppingRules
from elokit.systems.kernel import RATING

# A stored seat. DEBUT marks a player who came to it with no rating; their row, as the period found it, follows.
PLAYER, DEBUT, BEFORE, EXPECTED, AFTER, DEVIATION, ROW = range(7)
_FLOAT = np.dtype("<f8")
_NO_MERIT = -1e300

_POOLS = Prepared(sa.select(pools))
_RATINGS = sa.select(ratings.c.player, ratings.c.state).where(ratings.c.pool == sa.bindparam("key"))
_RATINGS_OF = Prepared(_RATINGS.where(ratings.c.player.in_(SEVERAL)))
_DROP_RATINGS = ratings.delete().where(ratings.c.pool == sa.bindparam("key"), ratings.c.player.in_(SEVERAL))


class Move(NamedTuple):
    """A change in someone's current rating. None is no rating."""

    pool: str
    player: str
    before: float | None
    after: float | None


def packed(values: Floats) -> bytes:
    return values.astype(_FLOAT, copy=False).tobytes()


def unpacked(blobs: Iterable[bytes], width: int) -> Floats:
    return np.frombuffer(b"".join(blobs), _FLOAT).astype(float).reshape(-1, width)


def seats_in(rules: RatingRules, blobs: Iterable[bytes]) -> Floats:
    return unpacked(blobs, ROW + len(rules.field_names()))


def known(value: float) -> float | None:
    return None if math.isnan(value) else value


def has_long_periods(rules: RatingRules) -> bool:
    return isinstance(rules, SteppingRules) and type(rules).periods is not SteppingRules.periods


def stored_pools(tx: Transaction) -> dict[str, Any]:
    """By folded name, in the engine's order."""
    return {row.pool: row for row in sorted(tx.rows(_POOLS), key=lambda row: row.name)}


def stored_rows(tx: Transaction, key: str, players: Iterable[int] | None = None) -> dict[int, bytes]:
    found = tx.rows(_RATINGS, key=key) if players is None else tx.rows_for(_RATINGS_OF, players, key=key)
    return {player: state for player, state in found}  # noqa: C416 (these are rows, not pairs)


def state_of(tx: Transaction, rows: Mapping[int, bytes], pool_row: bytes) -> PoolState:
    """A pool's state as far as these players go."""
    table = unpacked(rows.values(), len(tx.rules.field_names()))
    return PoolState(people.names_of(tx, list(rows)), table, unpacked([pool_row], 1).ravel())


def rows_before(rules: RatingRules, blobs: Iterable[bytes]) -> tuple[dict[int, bytes], set[int]]:
    """Each player's row as the first of these seats of theirs found it, and who had no rating until then."""
    seats = seats_in(rules, blobs)
    first = seats[np.unique(seats[:, PLAYER], return_index=True)[1]]
    rows = {int(seat[PLAYER]): packed(seat[ROW:]) for seat in first}
    return rows, {int(player) for player in first[first[:, DEBUT] == 1, PLAYER]}


def solved(tx: Transaction, pool: Pool, at: Mapping[int, float]) -> tuple[PoolState, list[tuple[Any, ...]]]:
    """Rate the pool. Gives its state, and a row of `results` for each game; `at` is by game number."""
    key, numbers = fold(pool.name), pool.games.numbers().tolist()
    rows: dict[int, tuple[Any, ...]] = {number: (key, at[number], number, None, None, None) for number in numbers}
    if not isinstance(pool.rules, SteppingRules):
        return pool.solve(), list(rows.values())
    replay, games = pool.replay, pool.rated
    trail = replay.new_trail(history=True, rows=True)
    cursor = Cursor(replay, trail)
    cursor.advance(replay.period_count)
    cursor.apply_starts(until=pool.now)

    ids = np.array([tx.player_ids[name] for name in games.names], float)
    debut = np.zeros(len(games.player))
    codes, first_seats = np.unique(games.player, return_index=True)
    had_rating = set(pool.opening.names)
    debut[first_seats] = [games.names[code] not in had_rating for code in codes.tolist()]
    values = (ids[games.player], debut, trail.before, trail.expected, trail.after, trail.deviation, trail.rows)
    seats, pool_rows = packed(np.column_stack(values)), packed(trail.pools)
    seat_size, pool_size = (_FLOAT.itemsize * width for width in (ROW + trail.rows.shape[1], len(replay.pool)))
    edges = (games.first_seats.astype(np.int64) * seat_size).tolist()
    numbers = games.numbers().tolist()
    periods = numbers if has_long_periods(pool.rules) else [None] * len(numbers)
    if len(replay.bounds):
        periods = np.repeat(games.numbers()[replay.bounds[:-1]], np.diff(replay.bounds)).tolist()
    for i, (number, period) in enumerate(zip(numbers, periods, strict=True)):
        pool_row = pool_rows[i * pool_size : (i + 1) * pool_size]
        rows[number] = (key, at[number], number, period, pool_row, seats[edges[i] : edges[i + 1]])
    return pool.state_at(cursor), list(rows.values())


def store(tx: Transaction, name: str, state: PoolState, was: Mapping[int, bytes], others: int = 0) -> list[Move]:
    """Put `state` in place of the rows in `was`. The pool has so many `others`, who are in neither."""
    key = fold(name)
    merits = np.round(np.nan_to_num(tx.rules.ranked_by(state.rows)), 9)
    merits[np.isnan(tx.rules.ranked_by(state.rows))] = _NO_MERIT
    now = {tx.player_ids[player]: packed(row) for player, row in zip(state.names, state.rows, strict=True)}
    changed = [
        (key, player, merit, row)
        for (player, row), merit in zip(now.items(), merits.tolist(), strict=True)
        if was.get(player) != row
    ]
    gone = list(was.keys() - now.keys())
    tx.rows_for(_DROP_RATINGS, gone, key=key)
    tx.insert(ratings, changed, replace=True)
    tx.insert(pools, [(key, name, others + len(now), packed(state.pool))], replace=True)
    return moves(tx, name, [row[1] for row in changed] + gone, was, now)


def moves(
    tx: Transaction, pool: str, players: Sequence[int], was: Mapping[int, bytes], now: Mapping[int, bytes]
) -> list[Move]:
    def rating(row: bytes | None) -> float | None:
        return None if row is None else known(float(np.frombuffer(row, _FLOAT)[RATING]))

    found = [
        Move(pool, name, rating(was.get(player)), rating(now.get(player)))
        for player, name in zip(players, people.names_of(tx, players), strict=True)
        if tx.player_ids[name] == player  # A merged player is gone, not moved.
    ]
    return [move for move in found if move.before != move.after]


def clear(tx: Transaction) -> None:
    for table in (results, ratings, pools):
        tx.run(table.delete())
