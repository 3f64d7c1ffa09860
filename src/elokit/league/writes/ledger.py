"""The append-only log. Each kind of entry is an `Action`, defined in the file that writes it."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import sqlalchemy as sa

from elokit.league.store import schema
from elokit.league.store.transaction import Transaction, rules_text


class Entry(NamedTuple):
    """One fact. It names players only by id. A restored entry brings its own `time` and `author`."""

    action: Action
    subject: str | None = None  # The id of a game or an activity, or the name of a board.
    player: int | None = None
    body: Any = None
    time: float | None = None
    author: str | None = None
    text: str | None = None  # The body as JSON, where its maker has a quicker way to write that.


Numbered = list[tuple[int, Entry]]  # Entries of one action, each with its number in the log.


class Erased(NamedTuple):
    """A person who is being erased: the ids and keys of all their spellings, and the name that replaces them."""

    ids: list[int]
    keys: set[str]
    anonymous: str


def in_plain_words(tx: Transaction, entry: Entry) -> str:
    return ": ".join(filter(None, [name_in(tx, entry), as_pairs(entry.body)]))


@dataclass(frozen=True, eq=False)
class Action:
    """A kind of entry, and all that the league must know of it. List it in `log/actions.py`.

    Attributes:
        name: What the log and exports call it. It never changes.
        apply: Brings the current facts up to date with new entries, from those entries alone. Restoring an export
            calls it too, so it refuses nothing and leaves the ratings be.
        describe: An entry in words, for `League.log`.
        verify: Gives each way in which the current facts differ from the log.
        erase: Takes a person out of old entries and current facts, and says whether ratings may have changed.
        tables: What `apply` can fill in a league that has no players yet. They are emptied before a restore.
    """

    name: str
    apply: Callable[[Transaction, Numbered], None] = lambda tx, entries: None
    describe: Callable[[Transaction, Entry], str] = in_plain_words
    verify: Callable[[Transaction], Iterable[str]] = lambda tx: ()
    erase: Callable[[Transaction, Erased], bool] = lambda tx, person: False
    tables: Sequence[sa.Table] = ()


def append(tx: Transaction, entries: Sequence[Entry]) -> None:
    """Entries are numbered here, under the lock, since a PostgreSQL sequence is not the order of commits."""
    numbered, now = list(enumerate(entries, tx.head.entries + 1)), time.time()
    tx.head.entries += len(entries)
    rows = [
        (
            number,
            when or now,
            tx.author if by is None else by,
            action.name,
            subject,
            player,
            text or rules_text(body or {}),
        )
        for number, (action, subject, player, body, when, by, text) in numbered
    ]
    tx.insert(schema.log, rows)
    for action, run in groupby(numbered, lambda item: item[1].action):
        action.apply(tx, list(run))


def rewrite(tx: Transaction, column: sa.Column[Any], change: Callable[[str], str], *which: Any) -> bool:
    """For erasing: pass the texts of a column through `change`, and say whether any changed."""
    texts = tx.run(sa.select(column).where(*which).distinct()).scalars().all()
    changes = {text: change(text) for text in texts if change(text) != text}
    for old, new in changes.items():
        tx.run(column.table.update().where(*which, column == old).values({column: new}))
    return bool(changes)


def anonymise(tx: Transaction, person: Erased, column: sa.Column[Any], *which: Any) -> None:
    """Take the person out of a column of names."""
    rewrite(tx, column, lambda name: person.anonymous if tx.naming.key(name) in person.keys else name, *which)


def name_in(tx: Transaction, entry: Entry) -> str:
    return tx.player_names.get(entry.player or 0, "")


def as_pairs(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={_as_text(value)}" for name, value in values.items() if value is not None)


def _as_text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else json.dumps(value) if isinstance(value, bool) else str(value)
