"""Rules of a pool's own, for a league that plays several sports."""

from __future__ import annotations

import json

from elokit.engine.job import Job
from elokit.league.store import codec, derived
from elokit.league.store.schema import log
from elokit.league.store.transaction import Transaction, rules_document, rules_text
from elokit.league.writes import ledger, rewind, seasons
from elokit.league.writes.ledger import Action, Entry, Erased, Numbered
from elokit.league.writes.settings import describe_rules, renamed_in_rules
from elokit.model.errors import UnknownError, did_you_mean
from elokit.model.game import team_names
from elokit.model.names import fold
from elokit.systems.base import RatingRules


def set_rules(tx: Transaction, pool: str, rules: RatingRules | None) -> list[derived.Move]:
    """With None, the pool goes back to the league's rules."""
    known = {fold(name): name for name in (*(each.name for each in derived.stored_pools(tx).values()), *tx.pool_rules)}
    if rules is None and fold(pool) not in known:
        raise UnknownError(f"there is no pool {pool!r:.60}.{did_you_mean(pool, known.values())}")
    name, body = known.get(fold(pool)) or team_names([pool])[0], rules and rules_document(rules)
    if texts(tx).get(name) == (body and rules_text(body)):
        return []
    ledger.append(tx, [Entry(POOL_RULES, name, body=body)])
    Job(codec.all_games(tx), tx.rules, codec.stored_starts(tx).own, pool_rules=tx.pool_rules).check()
    seasons.check_carries(tx)
    return rewind.rebuild(tx)


def texts(tx: Transaction) -> dict[str, str]:
    """Each pool's own rules as they are stored, by its name."""
    return dict(json.loads(tx.head.pool_rules))


def _apply(tx: Transaction, entries: Numbered) -> None:
    for _, entry in entries:
        others = {name: text for name, text in texts(tx).items() if name != entry.subject}
        tx.head.pool_rules = rules_text(others | ({str(entry.subject): rules_text(entry.body)} if entry.body else {}))


def _describe(tx: Transaction, entry: Entry) -> str:
    return describe_rules(tx, entry) if entry.body else "the league's rules again"


def _erase(tx: Transaction, person: Erased) -> bool:
    def without(text: str) -> str:
        return renamed_in_rules(tx, text, person.keys, person.anonymous)

    ledger.rewrite(tx, log.c.body, without, log.c.action == POOL_RULES.name)
    was, tx.head.pool_rules = tx.head.pool_rules, rules_text({pool: without(text) for pool, text in texts(tx).items()})
    return was != tx.head.pool_rules


POOL_RULES = Action("pool-rules", _apply, _describe, erase=_erase)
ACTIONS = (POOL_RULES,)
