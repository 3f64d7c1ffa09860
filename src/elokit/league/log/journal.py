"""The log in words: who changed what."""

from __future__ import annotations

import json
from typing import Any

import sqlalchemy as sa

from elokit.league.receipt import Rows, instant_of
from elokit.league.store import people
from elokit.league.store.schema import log, players
from elokit.league.store.transaction import Transaction, rules_from
from elokit.model.names import tidy
from elokit.model.times import from_seconds
from elokit.systems.loader import from_document

COLUMNS = {"entry": int, "time": "instant", "by": str, "action": str, "id": str, "detail": str}
_SIDES_SHOWN = 8


def entries(tx: Transaction, id: str | None, limit: int | None, offset: int) -> Rows:
    """The latest first."""
    query = sa.select(log).order_by(log.c.number.desc()).limit(limit).offset(offset)
    rows = tx.rows(query if id is None else query.where(log.c.subject == tidy(id).replace("\0", "")))
    bodies = [json.loads(row.body) for row in rows]
    seated = [id for body in bodies for side in body.get("game", {}).get("sides", ()) for id in side["players"]]
    people.names_of(tx, [*seated, *(row.player for row in rows if row.player)])
    return [
        dict(zip(COLUMNS, (row.number, instant_of(row.time), *row[2:5], _detail(tx, row, body)), strict=True))
        for row, body in zip(rows, bodies, strict=True)
    ]


def _detail(tx: Transaction, row: Any, body: dict[str, Any]) -> str:
    name = tx.player_names.get(row.player, "")
    match row.action:
        case "game" | "amend":
            return _game(tx, body)
        case "rules" | "board" if body:
            rules = rules_from(row.body)
            plain = from_document({"system": rules.system}, "").settings()
            changed = {k: v for k, v in rules.settings().items() if v != plain[k] and not isinstance(v, dict | list)}
            return ": ".join(filter(None, [rules.name or rules.system, _pairs(changed)]))
        case "board":
            return "removed"
        case "activity" | "amend-activity":
            return ", ".join(filter(None, [name, _pairs(body["activity"])]))
        case "merge":
            alias = tx.run(sa.select(players.c.name).where(players.c.id == row.player)).scalar()
            return f"{alias or 'another name'} into {name}"
        case "rename":
            return f"now {name}"
    return ": ".join(filter(None, [name, _pairs(body)]))


def _game(tx: Transaction, body: dict[str, Any]) -> str:
    sides = sorted(body["game"]["sides"], key=lambda side: side["place"])
    words = ""
    for before, side in zip([None, *sides], sides[:_SIDES_SHOWN], strict=False):
        words += "" if before is None else " = " if before["place"] == side["place"] else " > "
        words += "+".join(tx.player_names[id] for id in side["players"])
        words += f" {side['score']:g}" if "score" in side else ""
    date = None if body["time"] is None else from_seconds(body["time"])
    facts = {"date": date, "forfeit": body["game"].get("forfeit"), **body["game"].get("labels", {})}
    return ", ".join(filter(None, [words + " ..." * (len(sides) > _SIDES_SHOWN), _pairs(facts)]))


def _pairs(values: dict[str, Any]) -> str:
    def text(value: Any) -> str:
        return (
            f"{value:g}" if isinstance(value, float) else json.dumps(value) if isinstance(value, bool) else str(value)
        )

    return ", ".join(f"{name}={text(value)}" for name, value in values.items() if value is not None)
