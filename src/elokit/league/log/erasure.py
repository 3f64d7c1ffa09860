"""Erasing a person: the one write that alters old entries. Their games stay, since other ratings rest on them."""

from __future__ import annotations

import sqlalchemy as sa

from elokit.league.log.actions import ACTIONS
from elokit.league.store import derived, people
from elokit.league.store.schema import log, players
from elokit.league.store.transaction import Transaction
from elokit.league.writes import ledger, rewind
from elokit.league.writes.players import ERASE


def erase(tx: Transaction, player: str) -> list[derived.Move]:
    id = people.id_of(tx, player)
    own = players.c.same_as == id
    spellings = tx.rows(sa.select(players.c.id, players.c.folded).where(own))
    anonymous = f"Erased player {id}"
    while people.is_anothers(tx, anonymous, id):
        anonymous += "*"
    former = {key for key, holder in people.former(tx).items() if holder == id and not people.is_anothers(tx, key, id)}
    person = ledger.Erased([row.id for row in spellings], {row.folded for row in spellings} | former, anonymous)
    tx.run(players.update().where(own).values(name=None, folded=None))
    people.rename(tx, id, anonymous)
    ledger.anonymise(tx, person, log.c.author)
    moves_ratings = [action.erase(tx, person) for action in ACTIONS.values()]
    ledger.append(tx, [ledger.Entry(ERASE, player=id)])
    return rewind.rebuild(tx) if any(moves_ratings) else []
