"""Erasing a person: the one write that alters old entries. Their games stay, since other ratings rest on them."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from elokit.league import ledger, people, rewind
from elokit.league.book import Book, as_json, rules_text
from elokit.league.derived import Move
from elokit.league.ledger import Entry
from elokit.league.schema import boards, log, players, starts, tokens
from elokit.model.names import fold

_PERSONAL = ("title", "federation", "sex", "fide_id")  # A year of birth stays, since ratings may depend on it.
_NAMING = ("unrated", "bots", "banned", "anchor")  # The settings that hold players' names.


def erase(book: Book, player: str) -> list[Move]:
    id = people.id_of(book, player)
    own = players.c.same_as == id
    rows = book.rows(sa.select(players.c.id, players.c.folded).where(own))
    ids, spellings = [row.id for row in rows], {row.folded for row in rows}
    anonymous = f"Erased player {id}"
    while people.find(book, [anonymous]).get(fold(anonymous), id) != id:
        anonymous += "*"
    book.run(players.update().where(own).values(name=None, folded=None))
    people.rename(book, id, anonymous)

    def name(text: str) -> str:
        return anonymous if fold(text) in spellings else text

    def start(text: str) -> str:
        return as_json({field: None if field in _PERSONAL else value for field, value in json.loads(text).items()})

    def rules(text: str) -> str:
        return rules_without(text, spellings, anonymous)

    for column in (log.c.author, tokens.c.name):
        _rewrite(book, column, name)
    _rewrite(book, log.c.subject, name, log.c.action.in_(["token", "revoke"]))
    _rewrite(book, log.c.body, start, log.c.action == "start", log.c.player.in_(ids))
    _rewrite(book, log.c.body, rules, log.c.action.in_(["rules", "board"]))
    _rewrite(book, boards.c.rules, rules)
    had_title = _rewrite(book, starts.c.body, start, starts.c.player.in_(ids))
    was_rules, book.head.rules = book.head.rules, rules(book.head.rules)
    ledger.append(book, [Entry("erase", player=id)])
    return rewind.rebuild(book) if had_title or was_rules != book.head.rules else []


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


def _rewrite(book: Book, column: sa.Column[Any], change: Callable[[str], str], *which: Any) -> bool:
    """Whether anything changed."""
    texts = book.run(sa.select(column).where(*which).distinct()).scalars().all()
    changes = {text: change(text) for text in texts if change(text) != text}
    for old, new in changes.items():
        book.run(column.table.update().where(*which, column == old).values({column: new}))
    return bool(changes)
