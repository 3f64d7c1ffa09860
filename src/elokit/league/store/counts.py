"""A fitted pool's games, merged as far as its fit allows, so that a new game need not read all the old ones again.

They are dropped whenever a game of the pool is corrected, and made again by the next write.
"""

from __future__ import annotations

import io
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from elokit.league.store import codec, people
from elokit.league.store.codec import Stored
from elokit.league.store.schema import counts
from elokit.league.store.statements import Prepared
from elokit.league.store.transaction import Transaction
from elokit.model.arrays import Floats, Labels
from elokit.model.games import Games
from elokit.systems.base import RatingRules

_STORED = Prepared(sa.select(counts.c.games).where(counts.c.pool == sa.bindparam("key")))


class Counts(NamedTuple):
    games: Games  # Each stands where the first of its kind was played, and has that game's number.
    at: Floats


def of_rows(tx: Transaction, rules: RatingRules, rows: Sequence[Stored]) -> Counts:
    """The rows are in the order of play. Those that say the same are decoded only once."""
    bodies = Labels.of(row.body for row in rows)
    distinct = codec.decoded(tx, [rows[first] for first in np.unique(bodies.codes, return_index=True)[1]])
    time = np.array([row.time for row in rows], float)
    games = replace(
        distinct.take(bodies.codes),
        time=None if np.isnan(time).all() else time,
        number=np.array([row.number for row in rows], np.int32),
    )
    labels = {name: column for name, column in games.labels.items() if name != "id"}
    return _merged(rules, replace(games, labels=labels), np.array([row.at for row in rows]))


def joined(tx: Transaction, rules: RatingRules, one: Counts, other: Counts) -> Counts:
    at, numbers = np.concatenate([one.at, other.at]), np.concatenate([one.games.numbers(), other.games.numbers()])
    order = np.lexsort((numbers, at))
    games = replace(Games.joined([one.games, other.games]), number=numbers, file=None, zone=tx.zone).take(order)
    first_seen = games.player[np.sort(np.unique(games.player, return_index=True)[1])]  # As a fresh reading has them.
    codes = np.argsort(first_seen).astype(np.int32)
    games = replace(games, names=[games.names[code] for code in first_seen.tolist()], player=codes[games.player])
    return _merged(rules, games, at[order])


def _merged(rules: RatingRules, games: Games, at: Floats) -> Counts:
    if not games.all_duels or games.played is not None:  # Somebody is left out, which merging would not see.
        return Counts(games, at)
    merged, by_number = rules.compacted(games), np.argsort(games.numbers())
    return Counts(merged, at[by_number[games.numbers()[by_number].searchsorted(merged.numbers())]])


def stored(tx: Transaction, key: str) -> Counts | None:
    for (blob,) in tx.rows(_STORED, key=key):
        arrays: dict[str, Any] = dict(np.load(io.BytesIO(blob)))
        names, texts = people.names_of(tx, arrays.pop("ids").tolist()), json.loads(arrays.pop("texts").tobytes())
        labels = {name: Labels(arrays.pop(f"label{index}"), values) for index, (name, values) in enumerate(texts)}
        at = arrays.pop("at")
        return Counts(Games(names=names, naming=tx.naming, zone=tx.zone, labels=labels, **arrays), at)
    return None


def store(tx: Transaction, key: str, counted: Counts) -> None:
    games, file = counted.games, io.BytesIO()
    fields = {name: getattr(games, name) for name in Games.__dataclass_fields__}
    arrays: dict[str, Any] = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
    texts = []
    for index, (name, column) in enumerate(games.labels.items()):
        used, codes = np.unique(column.codes, return_inverse=True)
        arrays[f"label{index}"] = codes.astype(np.int32)
        texts.append((name, [column.values[code] for code in used.tolist()]))
    ids = np.array([tx.player_ids[name] for name in games.names])
    np.savez(file, at=counted.at, ids=ids, texts=np.frombuffer(json.dumps(texts).encode(), np.uint8), **arrays)
    tx.insert(counts, [(key, file.getvalue())], replace=True)
