"""Where news is sent, and how far each address has got through the log.

An address is a secret of its chat, so it is kept beside the log. Several servers may share the work: one takes a
message's turn, sends it with no transaction open, and then says how it went. If it dies, the turn runs out.
"""

from __future__ import annotations

import secrets
import time
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import sqlalchemy as sa

from elokit.league.receipt import Rows
from elokit.league.store import codec
from elokit.league.store.schema import webhooks
from elokit.league.store.transaction import Transaction
from elokit.league.writes import ledger, tokens
from elokit.league.writes.ledger import Action, Entry
from elokit.model.errors import UnknownError, UsageError, did_you_mean

FORMATS = ("json", "slack", "discord")
COLUMNS = {"name": str, "host": str, "format": str, "results": bool, "digest": bool, "fault": str}
RETRY_SECONDS = (5, 30, 120, 600, 3_600, 14_400, 43_200)  # After the last of these, a message is given up.
TURN_SECONDS = 30
DIGEST_HOUR = 9  # On Mondays, by the league's clocks.
_MOST, _LONGEST_URL = 20, 2_000


class Webhook(NamedTuple):
    """A row of the table `webhooks`."""

    name: str
    url: str
    format: str
    key: str
    results: bool
    created: float
    sent: int  # The last entry of the log that has been dealt with.
    digest_due: float | None
    tries: int
    next_try: float
    fault: str


def host_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.port != 0 and "@" not in parts.netloc
        if is_sound and parts.hostname and len(url) <= _LONGEST_URL and all(" " < each <= "~" for each in url):
            return parts.hostname
    except ValueError:
        pass
    raise UsageError("that is not a web address. Paste the whole of it, from https://, with no spaces or user name.")


def add(tx: Transaction, name: str, url: str, format: str, *, results: bool, digest: bool) -> str:
    """One of this name is replaced. Only what happens from now on is sent."""
    if format not in FORMATS:
        raise UsageError(f"the format is {format!r:.60}. Choose json, slack or discord.")
    if not (results or digest):
        raise UsageError("this webhook would send nothing. Choose results, the digest, or both.")
    if len({each.name for each in every(tx)} | {codec.checked_id(name, "webhook's name")}) > _MOST:
        raise UsageError(f"a league may have {_MOST} webhooks. Remove one first.")
    body = {"host": host_of(url), "format": format, "results": results, "digest": digest}
    ledger.append(tx, [Entry(WEBHOOK, name, body=body)])
    # HMAC begins by hashing a key of over 64 bytes (RFC 2104), so the digest signs just as this secret would.
    secret, now = f"elokit_hook_{secrets.token_hex(32)}", time.time()
    due = next_digest(tx, now) if digest else None
    hook = Webhook(name, url, format, tokens.hashed(secret), results, now, tx.head.entries, due, 0, 0.0, "")
    tx.insert(webhooks, [hook], replace=True)
    return secret


def remove(tx: Transaction, name: str) -> None:
    if name not in (names := [each.name for each in every(tx)]):
        raise UnknownError(f"no webhook is called {name!r:.60}.{did_you_mean(name, names)}")
    tx.run(webhooks.delete().where(webhooks.c.name == name))
    ledger.append(tx, [Entry(WEBHOOK, name)])


def every(tx: Transaction) -> list[Webhook]:
    return list(map(Webhook._make, tx.rows(sa.select(webhooks).order_by(webhooks.c.name))))


def listed(tx: Transaction) -> Rows:
    return [
        {"name": each.name, "host": host_of(each.url), "format": each.format, "results": each.results}
        | {"digest": each.digest_due is not None, "fault": each.fault}
        for each in every(tx)
    ]


def next_digest(tx: Transaction, after: float) -> float:
    now = datetime.fromtimestamp(after, tx.zone)
    monday = now.replace(hour=DIGEST_HOUR, minute=0, second=0, microsecond=0) - timedelta(days=now.weekday())
    return (monday if monday > now else monday + timedelta(weeks=1)).timestamp()


def ready(tx: Transaction) -> list[Webhook]:
    """Those that may have something to send, and are neither taken nor waiting to try again."""
    now = time.time()
    return [
        each
        for each in every(tx)
        if each.next_try <= now
        and ((each.results and each.sent != tx.head.entries) or (each.digest_due or now + 1) <= now)
    ]


def change(tx: Transaction, hook: Webhook, **values: Any) -> Webhook | None:
    """None if it is no longer as it was read: another server has had its turn, or an admin has replaced it."""
    if hook not in every(tx):
        return None
    tx.run(webhooks.update().where(webhooks.c.name == hook.name).values(values))
    return hook._replace(**values)


def finish(tx: Transaction, hook: Webhook, progress: dict[str, Any], fault: str) -> None:
    """Move on by `progress`, unless there was a `fault` and tries are left."""
    if fault and hook.tries < len(RETRY_SECONDS):
        change(tx, hook, tries=hook.tries + 1, next_try=time.time() + RETRY_SECONDS[hook.tries], fault=fault)
    else:
        change(tx, hook, tries=0, next_try=0.0, fault=fault and f"{fault} A message was given up.", **progress)


WEBHOOK = Action("webhook", describe=lambda tx, entry: ledger.as_pairs(entry.body) or "removed")
ACTIONS = (WEBHOOK,)
