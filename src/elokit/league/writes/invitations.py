"""Invitations: a code that a device exchanges for a token of its own. Like tokens, they are kept beside the log."""

from __future__ import annotations

import secrets
import time
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from elokit.league.errors import ConflictError, ForbiddenError
from elokit.league.receipt import Rows, instant_of
from elokit.league.store import people
from elokit.league.store.schema import invitations
from elokit.league.store.transaction import Transaction
from elokit.league.writes import ledger, tokens
from elokit.league.writes.ledger import Action, Entry, Erased
from elokit.model.errors import UnknownError, UsageError, did_you_mean
from elokit.model.game import team_names
from elokit.model.times import DAY

COLUMNS = {"name": str, "role": str, "player": str, "expires": "instant", "uses": int, "state": str}
DAYS, MOST_DAYS = 7, 366
SET_UP = "set-up"  # The name of the invitation for a league's first admin.
_CLOSED = {"revoked": "was withdrawn", "used": "was good once, and has been used", "expired": "has expired"}


@dataclass(frozen=True)
class Invitation:
    """What `League.invite` gives. Its link is the league's address, then `/join/` and the `code`."""

    name: str
    role: str
    player: str | None
    expires: datetime
    code: str = field(repr=False)

    @property
    def once(self) -> bool:
        """Whether its first use ends it."""
        return _is_good_once(self.role, self.player)


def _is_good_once(role: str, player: object) -> bool:
    """Only a link for members at large may be passed round."""
    return role != "member" or player is not None


def issue(tx: Transaction, role: str, player: str | None, days: float, name: str | None = None) -> Invitation:
    tokens.check_role(role)
    if not 0 < days <= MOST_DAYS:
        raise UsageError(f"an invitation cannot last {days!r} days. Give more than 0, and up to {MOST_DAYS}.")
    id = people.id_of(tx, player) if player else None
    name = name or f"invitation-{len(_rows(tx)) + 1}"
    code, now = secrets.token_urlsafe(16), time.time()  # 128 bits, which keeps the QR code coarse.
    tx.insert(invitations, [(tokens.hashed(code), name, role, id, now, now + days * DAY, 0, False)])
    ledger.append(tx, [Entry(INVITE, name, id, {"role": role, "days": days})])
    return Invitation(name, role, tx.player_names.get(id or 0), instant_of(now + days * DAY), code)


def awaits_set_up(tx: Transaction) -> bool:
    return any(row.name == SET_UP and not row.uses and not row.revoked for row in _rows(tx))


def for_set_up(tx: Transaction) -> Invitation | None:
    """A fresh link in place of the last, while the league has no admin."""
    tx.run(invitations.update().where(invitations.c.name == SET_UP, invitations.c.uses == 0).values(revoked=True))
    if any(row["role"] == "admin" and row["revoked"] is None for row in tokens.listed(tx)):
        return None
    return issue(tx, "admin", None, DAYS, SET_UP)


def revoke(tx: Transaction, name: str) -> None:
    names = [row.name for row in _rows(tx) if _state(row) == "open"]
    if name not in names:
        raise UnknownError(f"no open invitation is called {name!r:.60}.{did_you_mean(name, names)}")
    tx.run(invitations.update().where(invitations.c.name == name).values(revoked=True))
    ledger.append(tx, [Entry(UNINVITE, name)])


def opened(tx: Transaction, code: str) -> Invitation:
    """The invitation with this code, if it can still be used. Looking changes nothing."""
    for row in tx.rows(sa.select(invitations).where(invitations.c.digest == tokens.hashed(code))):
        if (state := _state(row)) != "open":
            remedy = "Restart the server for another" if row.name == SET_UP and not row.uses else "Ask for another"
            raise ForbiddenError(f"this link {_CLOSED[state]}. {remedy}.")
        return Invitation(row.name, row.role, _player(tx, row), instant_of(row.expires), code)
    raise UnknownError("there is no such invitation. Check that the whole link was copied.")


def join(tx: Transaction, code: str, player: str | None) -> str:
    invitation = opened(tx, code)
    (asked,) = team_names([player]) if player else (None,)
    known = asked and next((tx.player_names[id] for id in people.find(tx, [asked]).values()), None)
    if invitation.player and asked and known != invitation.player:
        raise ForbiddenError(f"this invitation is for {invitation.player}. Ask an admin for one of your own.")
    if invitation.role == "member" and not (asked or invitation.player):
        raise UsageError("choose your name, or add it.")
    if known in tokens.claimed(tx) and not invitation.player and invitation.role != "admin":
        raise ConflictError(
            f"{known} has joined already. If that is you, ask an admin for a link in your name; "
            "if not, add an initial to yours."
        )
    own = invitations.c.digest == tokens.hashed(code)
    tx.run(invitations.update().where(own).values(uses=invitations.c.uses + 1))
    return tokens.issue(tx, invitation.role, None, player=invitation.player or asked, invitation=invitation.name)


def listed(tx: Transaction) -> Rows:
    return [
        {"name": row.name, "role": row.role, "player": _player(tx, row), "expires": instant_of(row.expires)}
        | {"uses": row.uses, "state": _state(row)}
        for row in _rows(tx)
    ]


def _rows(tx: Transaction) -> list[Any]:
    return list(tx.rows(sa.select(invitations).order_by(invitations.c.created)))


def _player(tx: Transaction, row: Any) -> str | None:
    return people.names_of(tx, [row.player])[0] if row.player else None


def _state(row: Any) -> str:
    if row.uses and _is_good_once(row.role, row.player):
        return "used"
    return "revoked" if row.revoked else "expired" if row.expires <= time.time() else "open"


def _erase(tx: Transaction, person: Erased) -> bool:
    tx.run(invitations.update().where(invitations.c.player.in_(person.ids)).values(revoked=True))
    return False


INVITE, UNINVITE = Action("invite", erase=_erase), Action("uninvite")
ACTIONS = (INVITE, UNINVITE)
