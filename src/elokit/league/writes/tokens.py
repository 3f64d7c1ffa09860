"""Who may write. Only a token's hash is kept, which for 256 random bits needs no salt or stretching."""

from __future__ import annotations

import hashlib
import secrets
import time
from dataclasses import dataclass

import sqlalchemy as sa

from elokit.league.errors import ConflictError
from elokit.league.receipt import Rows, instant_of
from elokit.league.store.schema import log, tokens
from elokit.league.store.statements import Prepared
from elokit.league.store.transaction import Transaction
from elokit.league.writes import ledger
from elokit.league.writes.ledger import Action, Entry, Erased
from elokit.model.errors import UnknownError, UsageError, did_you_mean
from elokit.model.game import team_names

ROLES = ("reader", "reporter", "admin")  # Each may do all that those before it may.
COLUMNS = {"name": str, "role": str, "created": "instant", "revoked": "instant"}

_valid = tokens.c.revoked.is_(None)
_HOLDER = Prepared(sa.select(tokens.c.name, tokens.c.role).where(tokens.c.digest == sa.bindparam("hashed"), _valid))


@dataclass(frozen=True)
class Holder:
    name: str
    role: str

    def may(self, role: str) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


def issue(tx: Transaction, role: str, name: str | None) -> str:
    if role not in ROLES:
        raise UsageError(f"the role is {role!r}. Choose {', '.join(ROLES[:-1])} or {ROLES[-1]}.")
    every = listed(tx)
    (name,) = team_names([name or f"{role}-{len(every) + 1}"])
    if any(row["name"] == name and row["revoked"] is None for row in every):
        raise ConflictError(f"a token called {name!r} is in use. Revoke it first, or choose another name.")
    token = f"elokit_{secrets.token_urlsafe(32)}"
    tx.insert(tokens, [(_hashed(token), name, role, time.time(), None)])
    ledger.append(tx, [Entry(TOKEN, name, body={"role": role})])
    return token


def revoke(tx: Transaction, name: str) -> None:
    names = [row["name"] for row in listed(tx) if row["revoked"] is None]
    if name not in names:
        raise UnknownError(f"no token in use is called {name!r:.60}.{did_you_mean(name, names)}")
    tx.run(tokens.update().where(tokens.c.name == name, _valid).values(revoked=time.time()))
    ledger.append(tx, [Entry(REVOKE, name)])


def listed(tx: Transaction) -> Rows:
    return [
        {"name": name, "role": role, "created": instant_of(created), "revoked": revoked and instant_of(revoked)}
        for _, name, role, created, revoked in tx.rows(sa.select(tokens).order_by(tokens.c.created))
    ]


def holder(connection: sa.Connection, token: str) -> Holder | None:
    return next((Holder(*row) for row in _HOLDER.rows(connection, {"hashed": _hashed(token)})), None)


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _erase(tx: Transaction, person: Erased) -> bool:
    ledger.anonymise(tx, person, tokens.c.name)
    ledger.anonymise(tx, person, log.c.subject, log.c.action.in_([TOKEN.name, REVOKE.name]))
    return False


# Tokens are kept beside the log, which only says that they changed. So an export holds none.
TOKEN, REVOKE = Action("token", erase=_erase), Action("revoke")
ACTIONS = (TOKEN, REVOKE)
