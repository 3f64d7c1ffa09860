"""Seasons and retired players, as they are stored."""

from __future__ import annotations

import json
from dataclasses import replace
from datetime import date
from typing import Any

import sqlalchemy as sa

from elokit.league.store import people
from elokit.league.store.schema import hidden
from elokit.league.store.statements import Prepared
from elokit.league.store.transaction import Transaction
from elokit.model.season import Season, seasons_in

_HIDDEN = Prepared(sa.select(hidden))
_IS_HIDDEN = Prepared(sa.select(hidden.c.player).where(hidden.c.player == sa.bindparam("who")))


def documents(tx: Transaction) -> list[dict[str, Any]]:
    return list(json.loads(tx.head.seasons))


def stored_seasons(tx: Transaction, *, with_retired: bool = False) -> list[Season]:
    """Those of every pool. Only a season's table needs to know who had retired."""

    def season(document: dict[str, Any]) -> Season:
        ids = document["retired"] if with_retired else []
        names = zip(ids, people.names_of(tx, ids), strict=True)
        retired = tuple(name for id, name in names if tx.player_ids[name] == id)  # Not whom one was merged into.
        return replace(Season(**document), day=date.fromisoformat(document["day"]), retired=retired)

    return [] if tx.head.seasons == "[]" else list(map(season, documents(tx)))


def due_seasons(tx: Transaction, pool: str) -> list[Season]:
    return [season for season in seasons_in(pool, stored_seasons(tx)) if season.is_due(tx.now)]


def hidden_since(tx: Transaction) -> dict[int, float]:
    return {player: time for player, time in tx.rows(_HIDDEN)}  # noqa: C416 (these are rows, not pairs)


def hidden_names(tx: Transaction) -> list[str]:
    return people.names_of(tx, list(hidden_since(tx)))


def is_hidden(tx: Transaction, player: int) -> bool:
    return bool(tx.rows(_IS_HIDDEN, who=player))


def job_options(tx: Transaction) -> dict[str, Any]:
    """What a league's `Job` has beyond games, rules and starts."""
    return {
        "pool_rules": tx.pool_rules,
        "seasons": stored_seasons(tx, with_retired=True),
        "hidden": hidden_names(tx),
        "clock": tx.clock,
        "default_pool": tx.settings["pool"],
    }
