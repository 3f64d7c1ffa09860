"""The log as anyone who may read the standings can follow it: no authors, no tokens, and whose rating moved."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from elokit.league.errors import ConflictError
from elokit.league.receipt import Rows, difference, instant_of
from elokit.league.store import codec, people
from elokit.league.store.moves import MOVE
from elokit.league.store.schema import log, moves, players
from elokit.league.store.statements import SEVERAL, Prepared
from elokit.league.store.transaction import Transaction, as_json
from elokit.model.documents import game_document

_ABOUT_A_GAME = ("game", "amend", "void")
_WITH_AN_ID = (*_ABOUT_A_GAME, "activity", "amend-activity", "strike", "board", "cup", "season", "pool-rules")
_ABOUT_A_PLAYER = ("rename", "merge", "erase", "hide", "display-name", "ban", "start")
# An action that is not named here stays out of the feed.
_PUBLIC = (*_WITH_AN_ID, *_ABOUT_A_PLAYER, "rules", "settings", "import", "undo", "order")
_TOLD = {"rename": "was", "hide": "hidden", "display-name": "display_name"}  # All that is told of an entry's body.
_MOVES_ON_A_PAGE = 10_000  # A page ends with the event that passes this.

_OWN_NAMES = Prepared(sa.select(players.c.id, players.c.name).where(players.c.id.in_(SEVERAL)))


def events(tx: Transaction, after: int, limit: int) -> Rows:
    """Up to `limit` events that follow the entry `after`, oldest first."""
    if after > tx.head.entries:
        raise ConflictError(
            f"the league has only {tx.head.entries:,} entries, so it is not the one that you followed to {after:,}. "
            "It may have been restored from a backup. Follow it again from 0."
        )
    is_public = log.c.action.in_(_PUBLIC) | sa.exists().where(moves.c.entry == log.c.number)
    rows = tx.rows(sa.select(log).where(log.c.number > after, is_public).order_by(log.c.number).limit(limit))
    if not rows:
        return []
    moved, last = _moved(tx, after, rows[-1].number)
    rows = [row for row in rows if row.number <= last]
    games, names = _games(tx, rows), _own_names(tx, {row.player for row in rows if row.player})
    return [
        {
            "entry": row.number,
            "time": instant_of(row.time),
            "action": row.action if row.action in _PUBLIC else "rebuild",
        }
        | {"id": row.subject if row.action in _WITH_AN_ID else None, "game": games.get(row.number)}
        | (_about_a_player(tx, row, names) if row.action in _ABOUT_A_PLAYER else {})
        | {"moved": moved[row.number]}
        for row in rows
    ]


def _own_names(tx: Transaction, ids: set[int]) -> dict[int, str | None]:
    """Unlike `people.names_of`, a merged player keeps the name that they had."""
    return dict(tx.rows_for(_OWN_NAMES, ids))


def _moved(tx: Transaction, after: int, last: int) -> tuple[dict[int, Rows], int]:
    """By entry; and the last entry that the page has room for."""
    wanted, count = moves.c.entry.between(after + 1, last), 0
    for entry, size in tx.rows(sa.select(moves.c.entry, sa.func.length(moves.c.body)).where(wanted).order_by("entry")):
        if (count := count + size // MOVE.size) > _MOVES_ON_A_PAGE:
            last = entry
            break
    stored = tx.rows(sa.select(moves).where(moves.c.entry.between(after + 1, last)).order_by("entry", "pool"))
    every = [(entry, pool, *move) for entry, pool, body in stored for move in MOVE.iter_unpack(body)]
    names, found = _own_names(tx, {player for _, _, player, _, _ in every}), defaultdict(list)
    for entry, pool, player, *both in every:
        was, now = (None if math.isnan(rating) else rating for rating in both)
        who = {"pool": pool, "player": names[player], "player_id": player}
        found[entry].append(who | {"before": was, "after": now, "change": difference(was, now)})
    return found, last


def _games(tx: Transaction, rows: Sequence[Any]) -> dict[int, dict[str, Any]]:
    """By entry: the game as that entry has it. A voided one is as it was last."""
    voided = codec.rows_by_id(tx, [row.subject for row in rows if row.action == "void"])
    stored = {}
    for row in rows:
        if row.action == "void":
            stored[row.number] = codec.as_stored(voided[row.subject])
        elif row.action in _ABOUT_A_GAME:
            body = json.loads(row.body)
            stored[row.number] = codec.Stored(body["at"], 0, row.subject, body["time"], as_json(body["game"]))
    games = codec.decoded(tx, list(stored.values()))
    seats = games.first_seats.tolist()
    return {
        entry: game_document(games[game])
        for game, entry in enumerate(stored)
        # Since a merge, an old version may have one player on both sides, and be no game.
        if len(set(seated := games.player[seats[game] : seats[game + 1]].tolist())) == len(seated)
    }


def _about_a_player(tx: Transaction, row: Any, names: Mapping[int, str | None]) -> dict[str, Any]:
    body, about = json.loads(row.body), {"player": names.get(row.player), "player_id": row.player}
    if row.action == "merge":
        return about | {"into": people.names_of(tx, [body["into"]])[0]}
    return about | ({told: body.get(told)} if (told := _TOLD.get(row.action)) else {})
