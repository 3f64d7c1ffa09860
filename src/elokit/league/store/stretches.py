"""Stretches of a pool's stored results, each with its game, and putting fresh results in their place."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from elokit.league.store.derived import Result
from elokit.league.store.schema import games, results
from elokit.league.store.statements import SEVERAL, Prepared
from elokit.league.store.transaction import Transaction

Point = tuple[float, int]  # A place in the order of play: `at`, then `number`.
_MOST_OVERWRITTEN = 2_000  # PostgreSQL copies more than these in quicker than it overwrites them.


class Rated(NamedTuple):
    """A row of `results`, then what its game says now, which may be a correction that is not yet rated."""

    at: float
    number: int
    period: int | None
    pool_row: bytes | None
    seat_rows: bytes | None
    closes: float | None
    event: int | None
    id: str
    time: float | None
    body: str


_in_pool = results.c.pool == sa.bindparam("key")
_point = sa.tuple_(sa.bindparam("from_at", type_=sa.Double), sa.bindparam("from_game", type_=sa.Integer))
_rated = sa.select(*list(results.c)[1:], games.c.id, games.c.time, games.c.body).join_from(
    results, games, games.c.number == results.c.game
)
_FROM_POINT = Prepared(
    _rated.where(_in_pool, sa.tuple_(results.c.at, results.c.game) >= _point).order_by(results.c.at, results.c.game),
    Rated,
)
_CLOSING_FROM = Prepared(_rated.where(_in_pool, results.c.closes >= sa.bindparam("first")), Rated)
# These name the pool in such a way that SQLite does not walk through all of it by its primary key.
_of_pool = results.c.pool.concat("") == sa.bindparam("key")
_IN_EVENTS = Prepared(_rated.where(_of_pool, results.c.event.in_(SEVERAL)), Rated)
_DROP = results.delete().where(_of_pool, results.c.game.in_(SEVERAL))


def from_point(tx: Transaction, key: str, point: Point) -> Sequence[Rated]:
    """In the order of play."""
    return tx.rows(_FROM_POINT, key=key, from_at=point[0], from_game=point[1])


def closing_from(tx: Transaction, key: str, closes: float) -> Sequence[Rated]:
    return tx.rows(_CLOSING_FROM, key=key, first=closes)


def in_events(tx: Transaction, key: str, events: Iterable[int | None]) -> list[Rated]:
    return tx.rows_for(_IN_EVENTS, set(events) - {None}, key=key)


def drop(tx: Transaction, key: str, numbers: Collection[int]) -> None:
    tx.rows_for(_DROP, numbers, key=key)


def result_of(key: str, row: Rated) -> Result:
    return Result(key, *row[:7])


def rewrite(tx: Transaction, key: str, stretch: Sequence[Rated], fresh: Sequence[Result]) -> None:
    """Put `fresh` in place of the stretch, writing only what differs."""
    was = {row.number: row[:7] for row in stretch}
    changed = [result for result in fresh if was.get(result.game) != result[1:]]
    gone = {row[:2] for row in stretch} - {result[1:3] for result in fresh}
    are_many = len(changed) > _MOST_OVERWRITTEN
    drop(tx, key, {number for _, number in gone} | {each.game for each in changed if are_many and each.game in was})
    tx.insert(results, changed, replace=bool(was) and not are_many)
