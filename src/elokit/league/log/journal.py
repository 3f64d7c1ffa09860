"""The log in words: who changed what."""

from __future__ import annotations

import json

import sqlalchemy as sa

from elokit.league.log.actions import ACTIONS
from elokit.league.receipt import Rows, instant_of
from elokit.league.store import codec, people
from elokit.league.store.schema import log
from elokit.league.store.transaction import Transaction
from elokit.league.writes.ledger import Entry
from elokit.model.names import tidy

COLUMNS = {"entry": int, "time": "instant", "by": str, "action": str, "id": str, "detail": str}


def entries(tx: Transaction, id: str | None, limit: int | None, offset: int) -> Rows:
    """The latest first."""
    query = sa.select(log).order_by(log.c.number.desc()).limit(limit).offset(offset)
    rows = tx.rows(query if id is None else query.where(log.c.subject == tidy(id).replace("\0", "")))
    found = [Entry(ACTIONS[row.action], row.subject, row.player, json.loads(row.body)) for row in rows]
    seated = [player for entry in found if "game" in entry.body for player in codec.seated(entry.body["game"])]
    people.names_of(tx, [*seated, *(entry.player for entry in found if entry.player)])  # One query for them all.
    return [
        {"entry": row.number, "time": instant_of(row.time), "by": row.author, "action": row.action, "id": row.subject}
        | {"detail": entry.action.describe(tx, entry)}
        for row, entry in zip(rows, found, strict=True)
    ]
