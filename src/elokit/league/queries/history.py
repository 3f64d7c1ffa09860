"""Past games, read from the stored results: lists, each player's changes, and why."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from elokit.engine import explanation
from elokit.engine.explanation import Explanation
from elokit.engine.pool import Pool
from elokit.league.queries import standings
from elokit.league.receipt import Rows, difference
from elokit.league.store import codec, derived, people
from elokit.league.store.codec import STORED
from elokit.league.store.derived import AFTER, BEFORE, DEVIATION, EXPECTED, known
from elokit.league.store.schema import games, pools, results, seats
from elokit.league.store.statements import SEVERAL, Prepared
from elokit.league.store.transaction import Transaction
from elokit.model.errors import UnknownError
from elokit.model.names import fold
from elokit.model.start import Start
from elokit.model.times import day_of, to_seconds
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
        in_pool = results.c.pool == standings.pool_named(tx, pool).pool
        query = query.where(sa.exists().where(in_pool, results.c.at == games.c.at, results.c.game == games.c.number))
    return tx.rows(query.limit(limit).offset(offset))


def seats_of(tx: Transaction, rows: Sequence[Any], *, player: str | None = None, pool: str | None = None) -> Rows:
    """A row for each player in each of these stored games, and in each pool that rates it."""
    played = codec.decoded(tx, rows)
    index = {row[1]: game for game, row in enumerate(rows)}
    only = None if player is None else tx.player_names[people.id_of(tx, player)]
    key = None if pool is None else standings.pool_named(tx, pool).pool
    found = []
    for result in sorted(tx.rows_for(_RESULTS, index), key=lambda result: (index[result.game], result.name)):
        if key not in (None, result.pool):
            continue
        game = index[result.game]
        values = derived.seats_in(tx.rules, [result.seat_rows]).tolist() if result.seat_rows else None
        common = {"pool": result.name, "game": played.id_of(game), "date": day_of(played.time_of(game))}
        for number, side in enumerate(played.sides(game), start=1):
            score = math.nan if played.score is None else float(played.score[side])
            for seat, name in zip(played.seats(side), played.team(side), strict=True):
                if only in (None, name):
                    facts = {"side": number, "player": name, "place": int(played.place[side]), "score": known(score)}
                    found.append(common | facts | _change(values and values[seat - played.first_seats[game]]))
    return found


def _change(seat: Sequence[float] | None) -> dict[str, float | None]:
    columns = {"before": BEFORE, "expected": EXPECTED, "after": AFTER, "deviation": DEVIATION}
    values = {name: known(seat[column]) if seat else None for name, column in columns.items()}
    return values | {"change": difference(values["before"], values["after"])}


def explain(tx: Transaction, player: str, game: str | None, pool: str | None) -> Explanation | None:
    """Runs the game's period again from the stored rows. None for a fit, and for an unrated game."""
    name = tx.player_names[people.id_of(tx, player)]
    rows = latest_rows(tx, player, pool, 1, 0) if game is None else [codec.row_of(tx, game)]
    if not rows or name not in codec.decoded(tx, rows).names:
        raise UnknownError(f"{name} is not in the game {game!r}." if rows else f"{name} has no game to explain.")
    key = None if pool is None else standings.pool_named(tx, pool).pool
    found = tx.rows_for(_RESULTS, [rows[0].number])
    if not any(key in (None, result.pool) for result in found):
        raise UnknownError(f"the game {game!r} is void, or is in another pool.")
    found = [r for r in found if key in (None, r.pool) and r.seat_rows]
    if not found:
        return None
    result = min(found, key=lambda result: result.name)
    period, blobs = rows, [result.seat_rows]
    if result.period is not None:
        period = sorted(row for row in tx.rows(_PERIOD, first=result.period) if row.pool == result.pool)
        blobs = [row.seat_rows for row in period]
    opening = derived.state_of(tx, derived.rows_before(tx.rules, blobs)[0], result.pool_row)
    entrants, starts = codec.stored_starts(tx, [tx.player_ids[each] for each in opening.names])
    played = replace(codec.decoded(tx, period), entrants=entrants)
    own = opening.rows[opening.code(name)]
    dated = [s for s in starts if s.player == name and to_seconds(s.date) <= played.latest]
    due = [s for s in dated if fold(s.pool or result.pool) == result.pool and _is_first_since(tx, s, result, period[0])]
    if any(start.rating == own[RATING] for start in due):
        own[RATING] = math.nan  # The stored row has these starts already. Applied again, they get their lines.
        opening = replace(opening, starts=due)
    return explanation.explain(Pool(tx.rules, played, opening, result.name), name, rows[0].id)


def _is_first_since(tx: Transaction, start: Start, result: Any, first: Any) -> bool:
    """Whether the player has no rated game in this pool from the start's date until the game `first`."""
    own = latest_rows(tx, start.player, result.name, None, 0)
    between = [row.number for row in own if row[:2] < first[:2] and (row.time or -math.inf) >= to_seconds(start.date)]
    return not any(other.seat_rows and other.pool == result.pool for other in tx.rows_for(_RESULTS, between))
