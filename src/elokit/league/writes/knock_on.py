"""Of the games that follow a change, those that it can reach. In a large league they are few.

A change reaches its own players' later games, then their opponents' later games, and so on. The other games keep their
results, apart from the pool's running count of duels and draws.
"""

from __future__ import annotations

import json
import struct
from collections.abc import Sequence
from itertools import compress
from types import SimpleNamespace
from typing import Any

import numpy as np

from elokit.engine.loop import is_sampled, sample_draw
from elokit.engine.pool import Pool
from elokit.league.store import codec, derived, people
from elokit.league.store.codec import Stored
from elokit.league.store.derived import EXPECTED, PLAYER, Result
from elokit.league.store.stretches import Rated
from elokit.league.store.transaction import Transaction
from elokit.model.arrays import Floats, offsets
from elokit.systems.base import RatingRules, Rewind
from elokit.systems.kernel import DUELS

_DUEL: dict[bool, Any] = {True: SimpleNamespace(place=(1, 1)), False: SimpleNamespace(place=(1, 2))}  # By "drawn".


def is_contained(rules: RatingRules) -> bool:
    """Whether a game moves only its own players. It does not where the pool learns from it, or in a period."""
    return rules.rewind is Rewind.GAME and not rules.pool_fields


def reached(
    tx: Transaction, rules: RatingRules, later: Sequence[Rated], old: Sequence[Stored], new: Sequence[Stored]
) -> list[Rated]:
    """Those of `later` that have to be rewound, the `old` games among them."""
    removed, rated = {row.number for row in old}, [row for row in later if row.seat_rows]
    found = [row for row in later if not row.seat_rows and row.number in removed]
    if not rated:
        return found
    seats = derived.seats_in(rules, [row.seat_rows or b"" for row in rated])
    ids = seats[:, PLAYER].astype(int).tolist()
    edges = (offsets([len(row.seat_rows or b"") // seats[0].nbytes for row in rated])).tolist()
    coming, moved = sorted(new, reverse=True), set[int]()
    for row, first, end in zip(rated, edges, edges[1:], strict=False):
        while coming and coming[-1][:2] <= row[:2]:
            names = people.names_of(tx, codec.seated(json.loads(coming.pop().body)))
            moved.update(tx.player_ids[name] for name in names)
        if row.number in removed or not moved.isdisjoint(ids[first:end]):
            moved.update(ids[first:end])
            found.append(row)
    return found


def recounted(
    tx: Transaction, pool: Pool, every: list[Result], later: Sequence[Rated], new: Sequence[Stored], last_row: bytes
) -> tuple[Floats, list[Result]]:
    """The pool's row and `every` result since the change, with the games counted that `pool` did not replay.

    `last_row` is the pool's row as the `later` games had left it.
    """
    rated, width, replayed = [row for row in later if row.pool_row], len(pool.opening.pool), pool.rated.numbers()
    counts = derived.unpacked([*(row.pool_row or b"" for row in rated), last_row], width)
    duels = set(compress((row.number for row in rated), np.diff(counts[:, DUELS]).tolist())) - set(replayed.tolist())
    duels.update(replayed[np.diff(pool.rated.side_start) == 2].tolist())
    games: dict[int, Any] = {row.number: row for rows in (rated, new) for row in rows}
    running: Any = SimpleNamespace(pool=counts[0].tolist())
    pack, found = struct.Struct(f"<{width}d").pack, []
    for result in sorted(every):
        found.append(Result(*result[:4], pack(*running.pool), *result[5:]) if result.seat_rows else result)
        if result.seat_rows and result.game in duels and is_sampled(running):
            (expected,) = struct.unpack_from("<d", result.seat_rows, 8 * EXPECTED)
            sample_draw(_DUEL[_is_drawn(tx, pool.rules, games[result.game])], running, 0, expected)
    return np.array(running.pool), found


def _is_drawn(tx: Transaction, rules: RatingRules, duel: Stored) -> bool:
    places = [side["place"] for side in json.loads(duel.body)["sides"]]
    if len(places) > 2:  # Only two of its sides are rated.
        places = rules.seated(codec.decoded(tx, [duel])).place.tolist()
    return bool(places[0] == places[1])
