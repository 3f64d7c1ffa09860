"""Display names: what is shown in place of a name that is an id. Two players may share one."""

from __future__ import annotations

from collections.abc import Sequence

import sqlalchemy as sa

from elokit.league.store import people
from elokit.league.store.schema import display_names, log, players
from elokit.league.store.statements import SEVERAL, Prepared
from elokit.league.store.transaction import Transaction, rules_text
from elokit.league.writes import ledger
from elokit.league.writes.ledger import Action, Entry, Erased, Numbered
from elokit.model.errors import UsageError
from elokit.model.game import team_names
from elokit.model.names import tidy

_ANY = Prepared(sa.select(display_names.c.player).limit(sa.bindparam("most")))
_NAMES = sa.select(players.c.name, display_names.c.name).join_from(
    players, display_names, display_names.c.player == players.c.id
)
_BY_NAME = Prepared(_NAMES.where(players.c.folded.in_(SEVERAL)))


def set_display_name(tx: Transaction, player: str, name: str | None) -> None:
    """None or a blank takes it away."""
    if not isinstance(name, str | None):
        raise UsageError(f"a display name is text, not {name!r:.60}.")
    id, shown = people.id_of(tx, player), team_names([name])[0] if name and tidy(name) else None
    if shown != names_shown(tx, [tx.player_names[id]]).get(tx.player_names[id]):
        ledger.append(tx, [Entry(DISPLAY, player=id, body={"display_name": shown})])


def are_used(tx: Transaction) -> bool:
    return bool(tx.rows(_ANY, most=1))


def names_shown(tx: Transaction, names: Sequence[str]) -> dict[str, str]:
    """The display name of each of these players who has one."""
    return dict(tx.rows_for(_BY_NAME, tx.naming.keys(names))) if are_used(tx) else {}


def every_one(tx: Transaction) -> dict[str, str]:
    return {name: shown for name, shown in tx.rows(_NAMES) if name is not None}


def _apply(tx: Transaction, entries: Numbered) -> None:
    for _, entry in entries:
        tx.run(display_names.delete().where(display_names.c.player == entry.player))
        tx.insert(display_names, [(entry.player, name)] if (name := entry.body.get("display_name")) else [])


def _erase(tx: Transaction, person: Erased) -> bool:
    ledger.rewrite(tx, log.c.body, lambda _: rules_text({}), log.c.action == DISPLAY.name, log.c.player.in_(person.ids))
    tx.run(display_names.delete().where(display_names.c.player.in_(person.ids)))
    return False


DISPLAY = Action("display-name", _apply, erase=_erase)
ACTIONS = (DISPLAY,)
