"""The append-only log, and what each kind of entry does to the current facts."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import sqlalchemy as sa

from elokit.league import people, schema
from elokit.league.book import Book, as_json, rules_text
from elokit.league.schema import activities, boards, games, players, seats, starts
from elokit.model.names import fold
from elokit.model.times import to_seconds


class Entry(NamedTuple):
    """One fact. It names players only by id. A restored entry brings its own `time` and `author`."""

    action: str
    subject: str | None = None  # The id of a game or an activity, or the name of a board.
    player: int | None = None
    body: Any = None
    time: float | None = None
    author: str | None = None


_Numbered = list[tuple[int, Entry]]


def append(book: Book, entries: Sequence[Entry]) -> None:
    """Entries are numbered here, under the lock, since a PostgreSQL sequence is not the order of commits."""
    numbered = list(enumerate(entries, book.head.entries + 1))
    book.head.entries += len(entries)
    now = time.time()
    rows = [
        (n, e.time or now, book.author if e.author is None else e.author, *e[:3], rules_text(e.body or {}))
        for n, e in numbered
    ]
    book.insert(schema.log, rows)
    for action, run in groupby(numbered, lambda item: item[1].action):
        EFFECTS[action](book, list(run))


def _game(book: Book, entries: _Numbered) -> None:
    rows, places = [], []
    for _, entry in entries:
        body = entry.body
        rows.append(
            (body["number"], entry.subject, body["at"], body["time"], as_json(body["game"]), body["fingerprint"], False)
        )
        places += [(player, body["number"]) for side in body["game"]["sides"] for player in side["players"]]
    book.insert(games, rows)
    book.insert(seats, sorted(places))
    book.head.last_game = rows[-1][0]
    book.head.games += len(rows)
    dates = [date for date in (book.head.latest, *(row[3] for row in rows)) if date is not None]
    book.head.latest = max(dates, default=None)


def _correction(book: Book, entries: _Numbered) -> None:
    for _, entry in entries:
        was = book.run(sa.select(games).where(games.c.id == entry.subject)).one()
        seated = [id for side in json.loads(was.body)["sides"] for id in side["players"]]
        ids = book.run(sa.select(players.c.same_as).where(players.c.id.in_(seated))).scalars().all()
        book.run(seats.delete().where(seats.c.player.in_(ids), seats.c.game == was.number))
        values: dict[str, Any] = {"void": entry.action == "void"}
        if entry.action == "amend":
            game = entry.body["game"]
            values |= {"at": entry.body["at"], "time": entry.body["time"], "body": as_json(game)}
            book.insert(seats, [(player, was.number) for side in game["sides"] for player in side["players"]])
        book.run(games.update().where(games.c.number == was.number).values(values))
        book.head.games += was.void - values["void"]
    dated = sa.select(games.c.time).where(~games.c.void, games.c.time.is_not(None))
    book.head.latest = book.run(dated.order_by(games.c.at.desc()).limit(1)).scalar()


def start_slot(document: dict[str, Any]) -> str:
    return as_json([fold(document.get("pool") or ""), document.get("date"), "entrant" in document])


def _start(book: Book, entries: _Numbered) -> None:
    for number, entry in entries:
        slot, date = start_slot(entry.body), entry.body.get("date")
        if set(entry.body) <= {"pool", "date"}:  # A start that says nothing withdraws the one before.
            book.run(starts.delete().where(starts.c.player == entry.player, starts.c.slot == slot))
        else:
            row = (entry.player, slot, number, date and to_seconds(date), as_json(entry.body))
            book.insert(starts, [row], replace=True)


def _merge(book: Book, entries: _Numbered) -> None:
    for _, entry in entries:
        player, into = entry.player, entry.body["into"]
        book.run(players.update().where(players.c.same_as == player).values(same_as=into))
        if player and people.is_banned(book, player):
            book.run(players.update().where(players.c.id == into).values(banned=True))
        book.run(seats.update().where(seats.c.player == player).values(player=into))
        taken = book.run(sa.select(starts.c.slot).where(starts.c.player == into)).scalars().all()
        book.run(starts.delete().where(starts.c.player == player, starts.c.slot.in_(taken)))
        book.run(starts.update().where(starts.c.player == player).values(player=into))
    people.forget_names(book)


def _ban(book: Book, entries: _Numbered) -> None:
    for _, entry in entries:
        book.run(players.update().where(players.c.id == entry.player).values(banned=entry.body["banned"]))


def _rules(book: Book, entries: _Numbered) -> None:
    book.head.rules = rules_text(entries[-1][1].body)


def _settings(book: Book, entries: _Numbered) -> None:
    for _, entry in entries:
        book.head.settings = as_json(book.settings | entry.body)


def _board(book: Book, entries: _Numbered) -> None:
    for _, entry in entries:
        if entry.body:
            book.insert(boards, [(entry.subject, rules_text(entry.body))], replace=True)
        else:
            book.run(boards.delete().where(boards.c.name == entry.subject))


def _activity(book: Book, entries: _Numbered) -> None:
    rows = [(n, e.subject, e.player, as_json(e.body["activity"]), e.body["fingerprint"], False) for n, e in entries]
    book.insert(activities, rows)


def _amended_activity(book: Book, entries: _Numbered) -> None:
    for _, entry in entries:
        values = {"player": entry.player, "body": as_json(entry.body["activity"]), "struck": False}
        book.run(activities.update().where(activities.c.id == entry.subject).values(values))


def _strike(book: Book, entries: _Numbered) -> None:
    for _, entry in entries:
        book.run(activities.update().where(activities.c.id == entry.subject).values(struck=entry.body["struck"]))


def _nothing(book: Book, entries: _Numbered) -> None:
    """Names and tokens are kept beside the log, which only says that they changed."""


EFFECTS: dict[str, Callable[[Book, _Numbered], None]] = {
    "game": _game,
    "amend": _correction,
    "void": _correction,
    "start": _start,
    "merge": _merge,
    "ban": _ban,
    "rules": _rules,
    "settings": _settings,
    "board": _board,
    "activity": _activity,
    "amend-activity": _amended_activity,
    "strike": _strike,
    "rename": _nothing,
    "erase": _nothing,
    "token": _nothing,
    "revoke": _nothing,
}
