"""Erasing a person: the one write that alters old entries. Their games stay, since other ratings rest on them."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from elokit.league.log import ledger
from elokit.league.log.ledger import Entry
from elokit.league.store import people
from elokit.league.store.derived import Move
from elokit.league.store.schema import boards, log, players, starts, tokens
from elokit.league.store.transaction import Transaction, as_json, rules_text
from elokit.league.writes import rewind
from elokit.model.names import fold

_PERSONAL = ("title", "federation", "sex", "fide_id")  # A year of birth stays, since ratings may depend on it.
_NAMING = ("unrated", "bots", "banned", "anchor")  # The settings that hold players' names.


def erase(tx: Transaction, player: str) -> list[Move]:
    id = people.id_of(tx, player)
    own = players.c.same_as == id
    rows = tx.rows(sa.select(players.c.id, players.c.folded).where(own))
    ids, spellings = [row.id for row in rows], {row.folded for row in rows}
    anonymous = f"Erased player {id}"
    while people.find(tx, [anonymous]).get(fold(anonymous), id) != id:
        anonymous += "*"
    tx.run(players.update().where(own).values(name=None, folded=None))
    people.rename(tx, id, anonymous)

    def name(text: str) -> str:
        return anonymous if fold(text) in spellings else text

    def start(text: str) -> str:
        return as_json({field: None if field in _PERSONAL else value for field, value in json.loads(text).items()})

    def rules(text: str) -> str:
        return rules_without(text, spellings, anonymous)

    for column in (log.c.author, tokens.c.name):
        _rewrite(tx, column, name)
    _rewrite(tx, log.c.subject, name, log.c.action.in_(["token", "revoke"]))
    _rewrite(tx, log.c.body, start, log.c.action == "start", log.c.player.in_(ids))
    _rewrite(tx, log.c.body, rules, log.c.action.in_(["rules", "board"]))
    _rewrite(tx, boards.c.rules, rules)
    had_title = _rewrite(tx, starts.c.body, start, starts.c.player.in_(ids))
    was_rules, tx.head.rules = tx.head.rules, rules(tx.head.rules)
    ledger.append(tx, [Entry("erase", player=id)])
    return rewind.rebuild(tx) if had_title or was_rules != tx.head.rules else []


def rules_without(text: str, spellings: set[str], anonymous: str) -> str:
    """Stored rules, with `anonymous` wherever they name one of these folded `spellings`."""

    def changed(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(changed, value))
        return anonymous if isinstance(value, str) and fold(value) in spellings else value

    document = json.loads(text)
    settings = document.get("rules", {})
    settings.update({name: changed(settings[name]) for name in _NAMING if name in settings})
    return rules_text(document)


def _rewrite(tx: Transaction, column: sa.Column[Any], change: Callable[[str], str], *which: Any) -> bool:
    """Whether anything changed."""
    texts = tx.run(sa.select(column).where(*which).distinct()).scalars().all()
    changes = {text: change(text) for text in texts if change(text) != text}
    for old, new in changes.items():
        tx.run(column.table.update().where(*which, column == old).values({column: new}))
    return bool(changes)
