"""Hiding a player from the standings, which the pages call retiring. No rating changes."""

from __future__ import annotations

import time

from elokit.league.store import people, ranking, seasons
from elokit.league.store.schema import hidden
from elokit.league.store.transaction import Transaction
from elokit.league.writes import ledger
from elokit.league.writes.ledger import Action, Entry, Numbered


def hide(tx: Transaction, player: str, is_hidden: bool) -> None:
    id = people.id_of(tx, player)
    if seasons.is_hidden(tx, id) != bool(is_hidden):
        ledger.append(tx, [Entry(HIDE, player=id, body={"hidden": bool(is_hidden)}, time=time.time())])
        ranking.replace_player(tx, id)


def _apply(tx: Transaction, entries: Numbered) -> None:
    for _, entry in entries:
        tx.run(hidden.delete().where(hidden.c.player == entry.player))
        tx.insert(hidden, [(entry.player, entry.time)] if entry.body["hidden"] else [])


HIDE = Action("hide", _apply, tables=[hidden])
ACTIONS = (HIDE,)
