"""Erasing a person: the one write that alters old entries. Their games stay, since other ratings rest on them."""

from __future__ import annotations

import re
from typing import NamedTuple

import sqlalchemy as sa

from elokit.league.log.actions import ACTIONS
from elokit.league.store import bands, checksum, derived, people, ranking
from elokit.league.store.schema import log, players
from elokit.league.store.transaction import Transaction
from elokit.league.writes import ledger, rewind
from elokit.league.writes.players import ERASE
from elokit.model.errors import listing

_KEYS = re.compile(r'"\w+": ')


class Erasure(NamedTuple):
    anonymous: str
    moves: list[derived.Move]
    notes: list[str]  # Where the name may still be found.


def erase(tx: Transaction, player: str) -> Erasure:
    id = people.id_of(tx, player)
    own = players.c.same_as == id
    spellings = tx.rows(sa.select(players.c.id, players.c.name, players.c.folded).where(own))
    anonymous = f"Erased player {id}"
    while people.is_anothers(tx, anonymous, id):
        anonymous += "*"
    former = {key for key, holder in people.former(tx).items() if holder == id and not people.is_anothers(tx, key, id)}
    person = ledger.Erased([row.id for row in spellings], {row.folded for row in spellings} | former, anonymous)
    damage = tx.head.checksum - checksum.of_league(tx.connection)  # Erasing must not hide any.
    tx.run(players.update().where(own).values(name=None, folded=None))
    people.rename(tx, id, anonymous)
    ranking.replace_player(tx, id)
    bands.cut_afresh(tx)  # A band may begin at a place that holds the name.
    ledger.anonymise(tx, person, log.c.author)
    moves_ratings = [action.erase(tx, person) for action in ACTIONS.values()]
    tx.head.checksum = (checksum.of_league(tx.connection) + damage) % checksum.MODULUS
    notes = _mentions(tx, {row.name for row in spellings if row.name and row.name != anonymous} | former)
    ledger.append(tx, [ledger.Entry(ERASE, player=id)])
    return Erasure(anonymous, rewind.rebuild(tx) if any(moves_ratings) else [], notes)


def _mentions(tx: Transaction, names: set[str]) -> list[str]:
    """Free text, such as an event's name, is not ours to reword."""
    if not names:
        return []
    is_named = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, names))})(?![^\W_])", re.IGNORECASE).search
    entries = tx.run(sa.select(log.c.number, log.c.subject, log.c.body).order_by(log.c.number))
    found = [str(number) for number, subject, body in entries if is_named(f"{subject or ''} {_KEYS.sub('', body)}")]
    return [f"The name is still in an id, a label or a title, in these entries of the log: {listing(found)}."] * bool(
        found
    )
