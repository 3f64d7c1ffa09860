"""Who may write. Only a token's hash is kept, which for 256 random bits needs no salt or stretching."""

from __future__ import annotations

import hashlib
import secrets
import time
from dataclasses import dataclass

import sqlalchemy as sa

from elokit.league.errors import ConflictError
from elokit.league.receipt import Rows, instant_of
from elokit.league.store import people
from elokit.league.store.schema import log, players, tokens
from elokit.league.store.statements import Prepared
from elokit.league.store.transaction import Transaction
from elokit.league.writes import ledger
from elokit.league.writes.ledger import Action, Entry, Erased
from elokit.model.errors import UnknownError, UsageError, did_you_mean
from elokit.model.game import team_names

ROLES = ("reader", "member", "reporter", "admin")  # Each may do all that those before it may.
COLUMNS = {"name": str, "role": str, "created": "instant", "revoked": "instant", "player": str}

_valid, _person = tokens.c.revoked.is_(None), players.alias("person")
_WITH_PLAYERS = tokens.outerjoin(players, players.c.id == tokens.c.player).outerjoin(
    _person, _person.c.id == players.c.same_as
)
_HOLDERS = sa.select(tokens.c.name, tokens.c.role, _person.c.name.label("player"), tokens.c.invitation).select_from(
    _WITH_PLAYERS
)
_HOLDER = Prepared(_HOLDERS.where(tokens.c.digest == sa.bindparam("hashed"), _valid))


@dataclass(frozen=True)
class Holder:
    token_name: str
    role: str
    player: str | None = None  # Whose device this is.
    invitation: str | None = None  # The one that it joined by. Its holder has then never seen the token.

    @property
    def name(self) -> str:
        """The author of their writes."""
        return self.player or self.token_name

    @property
    def is_member(self) -> bool:
        return self.role == "member"

    @property
    def answers_as(self) -> str | None:
        """The `player` of `League.answer_report`. An admin needs none."""
        return None if self.may("admin") else self.name

    def may(self, role: str) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


def check_role(role: str) -> None:
    if role not in ROLES:
        raise UsageError(f"the role is {role!r:.60}. Choose {', '.join(ROLES[:-1])} or {ROLES[-1]}.")


def issue(
    tx: Transaction, role: str, name: str | None, *, player: str | None = None, invitation: str | None = None
) -> str:
    """A member's token belongs to a player: by default, the one whose name it has."""
    check_role(role)
    if role == "member" and not (player := player or name):
        raise UsageError("a member's token needs a name: that of its player.")
    every = listed(tx)
    in_use = {row["name"] for row in every if row["revoked"] is None}
    free = (f"{role}-{len(every) + number}" for number in range(1, len(every) + 2))
    (name,) = team_names([name or next(each for each in free if each not in in_use)])
    if name in in_use:
        raise ConflictError(f"a token called {name!r} is in use. Revoke it first, or choose another name.")
    id = people.enrol(tx, team_names([player]))[0] if player else None
    token = f"elokit_{secrets.token_urlsafe(32)}"
    tx.insert(tokens, [(hashed(token), name, role, time.time(), None, id, invitation)])
    ledger.append(tx, [Entry(TOKEN, name, id, {"role": role} | ({"invitation": invitation} if invitation else {}))])
    return token


def revoke(tx: Transaction, name: str) -> None:
    names = [row["name"] for row in listed(tx) if row["revoked"] is None]
    if name not in names:
        raise UnknownError(f"no token in use is called {name!r:.60}.{did_you_mean(name, names)}")
    tx.run(tokens.update().where(tokens.c.name == name, _valid).values(revoked=time.time()))
    ledger.append(tx, [Entry(REVOKE, name)])


def listed(tx: Transaction) -> Rows:
    rows = tx.rows(_HOLDERS.add_columns(tokens.c.created, tokens.c.revoked).order_by(tokens.c.created))
    return [
        {"name": name, "role": role, "created": instant_of(created), "revoked": revoked and instant_of(revoked)}
        | {"player": player}
        for name, role, player, _, created, revoked in rows
    ]


def claimed(tx: Transaction) -> set[str]:
    """The players who have a device."""
    return {row.player for row in tx.rows(_HOLDERS.where(_valid)) if row.player}


def holder(connection: sa.Connection, token: str) -> Holder | None:
    return next((Holder(*row) for row in _HOLDER.rows(connection, {"hashed": hashed(token)})), None)


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _erase(tx: Transaction, person: Erased) -> bool:
    tx.run(tokens.update().where(tokens.c.player.in_(person.ids), _valid).values(revoked=time.time()))
    ledger.anonymise(tx, person, tokens.c.name)
    ledger.anonymise(tx, person, log.c.subject, log.c.action.in_([TOKEN.name, REVOKE.name]))
    return False


# Tokens are kept beside the log, which only says that they changed. So an export holds none.
TOKEN, REVOKE = Action("token", erase=_erase), Action("revoke")
ACTIONS = (TOKEN, REVOKE)
