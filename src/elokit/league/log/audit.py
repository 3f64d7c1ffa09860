"""Checks what is stored against the log, and against a fresh replay."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np
import sqlalchemy as sa

from elokit.league.log.actions import ACTIONS
from elokit.league.store import codec, derived, people
from elokit.league.store.derived import BEFORE, Result
from elokit.league.store.schema import games, log, results
from elokit.league.store.transaction import Transaction
from elokit.model.arrays import Floats
from elokit.model.errors import listing
from elokit.model.names import fold


def differences(tx: Transaction) -> list[str]:
    return [*_against_the_log(tx), *_against_a_replay(tx)]


def _against_the_log(tx: Transaction) -> Iterator[str]:
    count, last = tx.run(sa.select(sa.func.count(), sa.func.max(log.c.number))).one()
    if not count == last == tx.head.entries:
        yield f"the log should have {tx.head.entries:,} entries, and has {count:,}."
    for action in ACTIONS.values():
        yield from action.verify(tx)


def _against_a_replay(tx: Transaction) -> Iterator[str]:
    pools = derived.pools_of(tx, codec.all_games(tx), codec.stored_starts(tx).own)
    stored = derived.stored_pools(tx)
    if list(pools) != [pool.name for pool in stored.values()]:
        yield f"the pools should be {list(pools)}, and are {[pool.name for pool in stored.values()]}."
        return
    places = tx.rows(sa.select(games.c.number, games.c.at, games.c.id))
    at, ids = {row.number: row.at for row in places}, {row.number: row.id for row in places}
    for name, pool in pools.items():
        where, key = f"in {name}, " if name else "", fold(name)
        state, outcomes = derived.solved(tx, pool, at)
        rows = {player: derived.unpacked([row], 1) for player, row in derived.stored_rows(tx, key).items()}
        fresh = {tx.player_ids[player]: row for player, row in zip(state.names, state.rows, strict=True)}
        if wrong := _unequal(fresh, rows):
            yield f"{where}these players' ratings differ from a fresh replay: {listing(people.names_of(tx, wrong))}."
        if stored[key].players != len(fresh) or not _close(state.pool, derived.unpacked([stored[key].state], 1)):
            yield f"{where}the pool's totals differ from a fresh replay."
        kept, due = set(map(Result._make, tx.rows(sa.select(results).where(results.c.pool == key)))), set(outcomes)
        if wrong := _unequal(_seats(tx, due - kept), _seats(tx, kept - due)):
            yield f"{where}these games' changes differ from a fresh replay: {listing(ids[game] for game in wrong)}."


def _seats(tx: Transaction, rows: set[Result]) -> dict[int, Floats]:
    return {row.game: derived.seats_in(tx.rules_of(row.pool), [row.seat_rows or b""])[:, BEFORE:] for row in rows}


def _unequal(one: Mapping[int, Floats], other: Mapping[int, Floats]) -> list[int]:
    keys = sorted({*one, *other})
    return [key for key in keys if key not in one or key not in other or not _close(one[key], other[key])]


def _close(one: Floats, other: Floats) -> bool:
    """A fit adds its results up in another order, and another machine's `exp` may differ in the last bit."""
    return one.size == other.size and np.allclose(one.ravel(), other.ravel(), rtol=1e-9, atol=1e-9, equal_nan=True)
