"""The append-only log, and what each kind of entry does to the current facts."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import sqlalchemy as sa

from elokit.league.store import people, schema
from elokit.league.store.schema import activities, boards, games, players, seats, starts
from elokit.league.store.transaction import Transaction, as_json, rules_text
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


def append(tx: Transaction, entries: Sequence[Entry]) -> None:
    """Entries are numbered here, under the lock, since a PostgreSQL sequence is not the order of commits."""
    numbered = list(enumerate(entries, tx.head.entries + 1))
    tx.head.entries += len(entries)
    now = time.time()
    rows = [
        (n, e.time or now, tx.author if e.author is None else e.author, *e[:3], rules_text(e.body or {}))
        for n, e in numbered
    ]
    tx.insert(schema.log, rows)
    for action, run in groupby(numbered, lambda item: item[1].action):
        EFFECTS[action](tx, list(run))


def _game(tx: Transaction, entries: _Numbered) -> None:
    rows, places = [], []
    for _, entry in entries:
        body = entry.body
        rows.append(
            (body["number"], entry.subject, body["at"], body["time"], as_json(body["game"]), body["fingerprint"], False)
        )
        places += [(player, body["number"]) for side in body["game"]["sides"] for player in side["players"]]
    tx.insert(games, rows)
    tx.insert(seats, sorted(places))
    tx.head.last_game = rows[-1][0]
    tx.head.games += len(rows)
    dates = [date for date in (tx.head.latest, *(row[3] for row in rows)) if date is not None]
    tx.head.latest = max(dates, default=None)


def _correction(tx: Transaction, entries: _Numbered) -> None:
    for _, entry in entries:
        was = tx.run(sa.select(games).where(games.c.id == entry.subject)).one()
        seated = [id for side in json.loads(was.body)["sides"] for id in side["players"]]
        ids = tx.run(sa.select(players.c.same_as).where(players.c.id.in_(seated))).scalars().all()
        tx.run(seats.delete().where(seats.c.player.in_(ids), seats.c.game == was.number))
        values: dict[str, Any] = {"void": entry.action == "void"}
        if entry.action == "amend":
            game = entry.body["game"]
            values |= {"at": entry.body["at"], "time": entry.body["time"], "body": as_json(game)}
            tx.insert(seats, [(player, was.number) for side in game["sides"] for player in side["players"]])
        tx.run(games.update().where(games.c.number == was.number).values(values))
        tx.head.games += was.void - values["void"]
    dated = sa.select(games.c.time).where(~games.c.void, games.c.time.is_not(None))
    tx.head.latest = tx.run(dated.order_by(games.c.at.desc()).limit(1)).scalar()


def start_slot(document: dict[str, Any]) -> str:
    return as_json([fold(document.get("pool") or ""), document.get("date"), "entrant" in document])


def _start(tx: Transaction, entries: _Numbered) -> None:
    for number, entry in entries:
        slot, date = start_slot(entry.body), entry.body.get("date")
        if set(entry.body) <= {"pool", "date"}:  # A start that says nothing withdraws the one before.
            tx.run(starts.delete().where(starts.c.player == entry.player, starts.c.slot == slot))
        else:
            row = (entry.player, slot, number, date and to_seconds(date), as_json(entry.body))
            tx.insert(starts, [row], replace=True)


def _merge(tx: Transaction, entries: _Numbered) -> None:
    for _, entry in entries:
        player, into = entry.player, entry.body["into"]
        tx.run(players.update().where(players.c.same_as == player).values(same_as=into))
        if player and people.is_banned(tx, player):
            tx.run(players.update().where(players.c.id == into).values(banned=True))
        tx.run(seats.update().where(seats.c.player == player).values(player=into))
        taken = tx.run(sa.select(starts.c.slot).where(starts.c.player == into)).scalars().all()
        tx.run(starts.delete().where(starts.c.player == player, starts.c.slot.in_(taken)))
        tx.run(starts.update().where(starts.c.player == player).values(player=into))
    people.forget_names(tx)


def _ban(tx: Transaction, entries: _Numbered) -> None:
    for _, entry in entries:
        tx.run(players.update().where(players.c.id == entry.player).values(banned=entry.body["banned"]))


def _rules(tx: Transaction, entries: _Numbered) -> None:
    tx.head.rules = rules_text(entries[-1][1].body)


def _settings(tx: Transaction, entries: _Numbered) -> None:
    for _, entry in entries:
        tx.head.settings = as_json(tx.settings | entry.body)


def _board(tx: Transaction, entries: _Numbered) -> None:
    for _, entry in entries:
        if entry.body:
            tx.insert(boards, [(entry.subject, rules_text(entry.body))], replace=True)
        else:
            tx.run(boards.delete().where(boards.c.name == entry.subject))


def _activity(tx: Transaction, entries: _Numbered) -> None:
    rows = [(n, e.subject, e.player, as_json(e.body["activity"]), e.body["fingerprint"], False) for n, e in entries]
    tx.insert(activities, rows)


def _amended_activity(tx: Transaction, entries: _Numbered) -> None:
    for _, entry in entries:
        values = {"player": entry.player, "body": as_json(entry.body["activity"]), "struck": False}
        tx.run(activities.update().where(activities.c.id == entry.subject).values(values))


def _strike(tx: Transaction, entries: _Numbered) -> None:
    for _, entry in entries:
        tx.run(activities.update().where(activities.c.id == entry.subject).values(struck=entry.body["struck"]))


def _nothing(tx: Transaction, entries: _Numbered) -> None:
    """Names and tokens are kept beside the log, which only says that they changed."""


EFFECTS: dict[str, Callable[[Transaction, _Numbered], None]] = {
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
