"""Writes that are not games: rules, settings, starting ratings, and who the players are."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import sqlalchemy as sa

from elokit.engine.job import Job
from elokit.league import codec, ledger, people, rewind
from elokit.league.book import SEVERAL, Book, as_json, rules_document, rules_text
from elokit.league.derived import Move
from elokit.league.errors import ConflictError
from elokit.league.ledger import Entry
from elokit.league.schema import games, log, players, seats, starts, tokens
from elokit.model.documents import start_document
from elokit.model.errors import DataError, UsageError, listing
from elokit.model.game import team_names
from elokit.model.names import fold, tidy
from elokit.model.start import Start
from elokit.systems.base import RatingRules

_START_FIELDS = {field.name for field in fields(Start)} - {"player"}
_PERSONAL = ("title", "federation", "sex", "fide_id")


def set_rules(book: Book, rules: RatingRules) -> list[Move]:
    if rules_text(rules_document(rules)) == book.head.rules:
        return []
    Job(codec.all_games(book), rules, codec.stored_starts(book)[1]).check()
    ledger.append(book, [Entry("rules", body=rules_document(rules))])
    return rewind.rebuild(book)


def configure(book: Book, given: dict[str, Any]) -> None:
    changes = {}
    for name, value in given.items():
        if value is not None and not isinstance(value, type(book.settings[name])):
            raise UsageError(f"{name} cannot be {value!r:.60}.")
        if isinstance(value, str):
            value = tidy(value) and team_names([value])[0]
        if value not in (None, book.settings[name]):
            changes[name] = value
    ledger.append(book, [Entry("settings", body=changes)] if changes else [])


def add_starts(book: Book, given: Sequence[Start], *, entrants: bool = False) -> bool:
    """Append those that say something new. The caller must then replay, if there were any."""
    ids = people.enrol(book, [start.player for start in given])
    stored = book.rows_for(sa.select(starts).where(starts.c.player.in_(SEVERAL)), set(ids))
    known = {(row.player, row.slot): row.body for row in stored}
    latest: dict[tuple[int, str], dict[str, Any]] = {}
    for id, start in zip(ids, given, strict=True):
        document = {name: value for name, value in start_document(start).items() if name in _START_FIELDS}
        document |= {"entrant": True} if entrants else {}
        slot = (id, ledger.start_slot(document))
        latest[slot] = latest.get(slot, {}) | document
    entries = [Entry("start", None, slot[0], body) for slot, body in latest.items() if known.get(slot) != as_json(body)]
    ledger.append(book, entries)
    return bool(entries)


def rename(book: Book, player: str, name: str) -> list[Move]:
    id = people.id_of(book, player)
    people.rename(book, id, team_names([name])[0])
    ledger.append(book, [Entry("rename", player=id)])
    return _after_renaming(book)


def merge(book: Book, player: str, into: str) -> list[Move]:
    one, other = people.id_of(book, player), people.id_of(book, into)
    if one == other:
        raise DataError(f"{player!r} and {into!r} are already one player.")
    own, theirs = (sa.select(seats.c.game).where(seats.c.player == id) for id in (one, other))
    if shared := book.run(sa.select(games.c.id).where(games.c.number.in_(own.intersect(theirs)))).scalars().all():
        raise ConflictError(
            f"{player!r} and {into!r} are both in {listing(shared)}, so they cannot be one person. "
            "Amend or void each such game first."
        )
    ledger.append(book, [Entry("merge", player=one, body={"into": other})])
    return rewind.rebuild(book)


def erase(book: Book, player: str) -> list[Move]:
    """The one write that alters old entries. The person's games stay, since other ratings rest on them."""
    id = people.id_of(book, player)
    own = players.c.same_as == id
    spellings = book.rows(sa.select(players.c.id, players.c.folded).where(own))
    anonymous = f"Erased player {id}"
    while people.find(book, [anonymous]).get(fold(anonymous), id) != id:
        anonymous += "*"
    book.run(players.update().where(own).values(name=None, folded=None))
    people.rename(book, id, anonymous)

    for table, which in ((starts, sa.true()), (log, log.c.action == "start")):
        theirs = which & table.c.player.in_([row.id for row in spellings])
        for body in book.run(sa.select(table.c.body).where(theirs)).scalars().all():
            kept = {name: None if name in _PERSONAL else value for name, value in json.loads(body).items()}
            book.run(table.update().where(theirs, table.c.body == body).values(body=as_json(kept)))
    about_tokens = log.c.action.in_(["token", "revoke"])
    for column, which in ((log.c.author, sa.true()), (log.c.subject, about_tokens), (tokens.c.name, sa.true())):
        for text in book.run(sa.select(column).where(which).distinct()).scalars().all():
            if fold(text) in {row.folded for row in spellings}:
                book.run(column.table.update().where(which, column == text).values({column: anonymous}))
    ledger.append(book, [Entry("erase", player=id)])
    return rewind.rebuild(book)


def _after_renaming(book: Book) -> list[Move]:
    """Ratings go by id, but rules list their unrated players by name."""
    return rewind.rebuild(book) if book.rules.unrated else []
