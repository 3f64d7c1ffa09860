"""Who the players are: renaming one, and merging two."""

from __future__ import annotations

import json

import sqlalchemy as sa

from elokit.league.errors import ConflictError
from elokit.league.store import derived, people, ranking
from elokit.league.store.schema import boards, games, hidden, log, players, seats, starts
from elokit.league.store.transaction import Transaction, rules_text
from elokit.league.writes import ledger, pool_rules, rewind
from elokit.league.writes.activities import BOARD
from elokit.league.writes.ledger import Action, Entry, Erased, Numbered
from elokit.league.writes.settings import RULES, renamed_in_rules
from elokit.model.errors import DataError, listing
from elokit.model.game import team_names


def rename(tx: Transaction, player: str, name: str) -> list[derived.Move]:
    id, (name,) = people.id_of(tx, player), team_names([name])
    old = tx.player_names[id]
    people.rename(tx, id, name)
    ranking.replace_player(tx, id)
    ledger.append(tx, [Entry(RENAME, player=id, body={"was": old})])
    _follow_in_rules(tx, old, name)
    texts = [tx.head.rules, *pool_rules.texts(tx).values()]
    is_in_rules = any(renamed_in_rules(tx, text, {tx.naming.key(name)}, "") != text for text in texts)
    return rewind.rebuild(tx) if is_in_rules else []  # Ratings go by id, but rules know a bot by its name.


def merge(tx: Transaction, player: str, into: str) -> list[derived.Move]:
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
    ledger.append(tx, [Entry(MERGE, player=one, body={"into": other})])
    _follow_in_rules(tx, *names)
    return rewind.rebuild(tx)


def _follow_in_rules(tx: Transaction, old: str, new: str) -> None:
    """The league's rules and its boards' may name a player: an anchor, a bot, someone unrated or banned."""
    stored = [(BOARD, name, text) for name, text in sorted(tx.rows(sa.select(boards.c.name, boards.c.rules)))]
    stored += [(pool_rules.POOL_RULES, pool, text) for pool, text in pool_rules.texts(tx).items()]
    for action, subject, text in [(RULES, None, tx.head.rules), *stored]:
        if (changed := renamed_in_rules(tx, text, {tx.naming.key(old)}, new)) != text:
            ledger.append(tx, [Entry(action, subject, body=json.loads(changed))])


def _apply_merge(tx: Transaction, entries: Numbered) -> None:
    for _, entry in entries:
        player, into = entry.player, entry.body["into"]
        tx.run(players.update().where(players.c.same_as == player).values(same_as=into))
        if player and people.is_banned(tx, player):
            tx.run(players.update().where(players.c.id == into).values(banned=True))
        tx.run(hidden.delete().where(hidden.c.player == player))
        tx.run(seats.update().where(seats.c.player == player).values(player=into))
        taken = tx.run(sa.select(starts.c.slot).where(starts.c.player == into)).scalars().all()
        tx.run(starts.delete().where(starts.c.player == player, starts.c.slot.in_(taken)))
        tx.run(starts.update().where(starts.c.player == player).values(player=into))
    people.forget_names(tx)


def _describe_merge(tx: Transaction, entry: Entry) -> str:
    alias = tx.run(sa.select(players.c.name).where(players.c.id == entry.player)).scalar()
    return f"{alias or 'another name'} into {ledger.name_in(tx, entry)}"


def _describe_rename(tx: Transaction, entry: Entry) -> str:
    return f"{entry.body.get('was', '')}{' is ' * ('was' in entry.body)}now {ledger.name_in(tx, entry)}"


def _erase_former_names(tx: Transaction, person: Erased) -> bool:
    own = log.c.action == RENAME.name, log.c.player.in_(person.ids)
    ledger.rewrite(tx, log.c.body, lambda text: rules_text({}), *own)
    return False


MERGE = Action("merge", _apply_merge, _describe_merge)
# Names are kept beside the log, so these two change nothing. `log/erasure.py` does the erasing.
RENAME = Action("rename", describe=_describe_rename, erase=_erase_former_names)
ERASE = Action("erase")
ACTIONS = (MERGE, RENAME, ERASE)
