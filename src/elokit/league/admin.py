"""Writes that are not games: rules, settings, starting ratings, and who the players are."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import sqlalchemy as sa

from elokit.engine.job import Job
from elokit.league import codec, erasure, ledger, people, rewind
from elokit.league.book import Book, as_json, rules_document, rules_text
from elokit.league.derived import Move
from elokit.league.errors import ConflictError
from elokit.league.ledger import Entry
from elokit.league.schema import boards, games, seats, starts
from elokit.league.statements import SEVERAL
from elokit.model.documents import start_document
from elokit.model.errors import DataError, UsageError, listing
from elokit.model.game import team_names
from elokit.model.names import fold, tidy
from elokit.model.start import Start
from elokit.systems.base import RatingRules

_START_FIELDS = {field.name for field in fields(Start)} - {"player"}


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


def add_starts(book: Book, given: Sequence[Start], *, entrants: bool = False) -> list[Start]:
    """Append those that say something new, and give those players' starts. The caller must then replay."""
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
    changed = {entry.player for entry in entries}
    return [start for id, start in zip(ids, given, strict=True) if id in changed]


def rename(book: Book, player: str, name: str) -> list[Move]:
    id, (name,) = people.id_of(book, player), team_names([name])
    old = book.player_names[id]
    people.rename(book, id, name)
    ledger.append(book, [Entry("rename", player=id)])
    _follow_in_rules(book, old, name)
    is_in_rules = erasure.rules_without(book.head.rules, {fold(name)}, "") != book.head.rules
    return rewind.rebuild(book) if is_in_rules else []  # Ratings go by id, but rules know a bot by its name.


def _follow_in_rules(book: Book, old: str, new: str) -> None:
    """The league's rules and its boards' may name a player: an anchor, a bot, someone unrated or banned."""
    stored = [("board", name, text) for name, text in sorted(book.rows(sa.select(boards.c.name, boards.c.rules)))]
    entries = []
    for action, subject, text in [("rules", None, book.head.rules), *stored]:
        if (changed := erasure.rules_without(text, {fold(old)}, new)) != text:
            entries.append(Entry(action, subject, body=json.loads(changed)))
    ledger.append(book, entries)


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
    names = book.player_names[one], book.player_names[other]
    ledger.append(book, [Entry("merge", player=one, body={"into": other})])
    _follow_in_rules(book, *names)
    return rewind.rebuild(book)
