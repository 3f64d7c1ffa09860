"""Writes that are not games: rules, settings, starting ratings, and who the players are."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import sqlalchemy as sa

from elokit.engine.job import Job
from elokit.league.errors import ConflictError
from elokit.league.log import ledger
from elokit.league.log.ledger import Entry
from elokit.league.store import codec, people
from elokit.league.store.derived import Move
from elokit.league.store.schema import boards, games, seats, starts
from elokit.league.store.statements import SEVERAL
from elokit.league.store.transaction import Transaction, as_json, rules_document, rules_text
from elokit.league.writes import erasure, rewind
from elokit.model.documents import start_document
from elokit.model.errors import DataError, UsageError, listing
from elokit.model.game import team_names
from elokit.model.names import fold, tidy
from elokit.model.start import Start
from elokit.systems.base import RatingRules

_START_FIELDS = {field.name for field in fields(Start)} - {"player"}


def set_rules(tx: Transaction, rules: RatingRules) -> list[Move]:
    if rules_text(rules_document(rules)) == tx.head.rules:
        return []
    Job(codec.all_games(tx), rules, codec.stored_starts(tx)[1]).check()
    ledger.append(tx, [Entry("rules", body=rules_document(rules))])
    return rewind.rebuild(tx)


def configure(tx: Transaction, given: dict[str, Any]) -> None:
    changes = {}
    for name, value in given.items():
        if value is not None and not isinstance(value, type(tx.settings[name])):
            raise UsageError(f"{name} cannot be {value!r:.60}.")
        if isinstance(value, str):
            value = tidy(value) and team_names([value])[0]
        if value not in (None, tx.settings[name]):
            changes[name] = value
    ledger.append(tx, [Entry("settings", body=changes)] if changes else [])


def add_starts(tx: Transaction, given: Sequence[Start], *, entrants: bool = False) -> list[Start]:
    """Append those that say something new, and give those players' starts. The caller must then replay."""
    ids = people.enrol(tx, [start.player for start in given])
    stored = tx.rows_for(sa.select(starts).where(starts.c.player.in_(SEVERAL)), set(ids))
    known = {(row.player, row.slot): row.body for row in stored}
    latest: dict[tuple[int, str], dict[str, Any]] = {}
    for id, start in zip(ids, given, strict=True):
        document = {name: value for name, value in start_document(start).items() if name in _START_FIELDS}
        document |= {"entrant": True} if entrants else {}
        slot = (id, ledger.start_slot(document))
        latest[slot] = latest.get(slot, {}) | document
    entries = [Entry("start", None, slot[0], body) for slot, body in latest.items() if known.get(slot) != as_json(body)]
    ledger.append(tx, entries)
    changed = {entry.player for entry in entries}
    return [start for id, start in zip(ids, given, strict=True) if id in changed]


def rename(tx: Transaction, player: str, name: str) -> list[Move]:
    id, (name,) = people.id_of(tx, player), team_names([name])
    old = tx.player_names[id]
    people.rename(tx, id, name)
    ledger.append(tx, [Entry("rename", player=id)])
    _follow_in_rules(tx, old, name)
    is_in_rules = erasure.rules_without(tx.head.rules, {fold(name)}, "") != tx.head.rules
    return rewind.rebuild(tx) if is_in_rules else []  # Ratings go by id, but rules know a bot by its name.


def _follow_in_rules(tx: Transaction, old: str, new: str) -> None:
    """The league's rules and its boards' may name a player: an anchor, a bot, someone unrated or banned."""
    stored = [("board", name, text) for name, text in sorted(tx.rows(sa.select(boards.c.name, boards.c.rules)))]
    entries = []
    for action, subject, text in [("rules", None, tx.head.rules), *stored]:
        if (changed := erasure.rules_without(text, {fold(old)}, new)) != text:
            entries.append(Entry(action, subject, body=json.loads(changed)))
    ledger.append(tx, entries)


def merge(tx: Transaction, player: str, into: str) -> list[Move]:
    one, other = people.id_of(tx, player), people.id_of(tx, into)
    if one == other:
        raise DataError(f"{player!r} and {into!r} are already one player.")
    own, theirs = (sa.select(seats.c.game).where(seats.c.player == id) for id in (one, other))
    if shared := tx.run(sa.select(games.c.id).where(games.c.number.in_(own.intersect(theirs)))).scalars().all():
        raise ConflictError(
            f"{player!r} and {into!r} are both in {listing(shared)}, so they cannot be one person. "
            "Amend or void each such game first."
        )
    names = tx.player_names[one], tx.player_names[other]
    ledger.append(tx, [Entry("merge", player=one, body={"into": other})])
    _follow_in_rules(tx, *names)
    return rewind.rebuild(tx)
