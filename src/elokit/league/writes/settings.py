"""The league's rules and its settings."""

from __future__ import annotations

import json
from typing import Any

from elokit.engine.job import Job
from elokit.league.store import codec, derived
from elokit.league.store.schema import log
from elokit.league.store.transaction import Transaction, as_json, rules_document, rules_from, rules_text
from elokit.league.writes import ledger, rewind, seasons
from elokit.league.writes.ledger import Action, Entry, Erased, Numbered
from elokit.model.errors import UsageError
from elokit.model.game import team_names
from elokit.model.names import tidy
from elokit.model.zones import zone_name
from elokit.systems.base import RatingRules
from elokit.systems.loader import from_document

MOST_CONFIRM_HOURS = 720
_HOLDING_NAMES = ("unrated", "ignored", "fixed", "bots", "banned", "anchor")  # The settings of rules that name players.


def set_rules(tx: Transaction, rules: RatingRules) -> list[derived.Move]:
    if rules_text(rules_document(rules)) == tx.head.rules:
        return []
    Job(codec.all_games(tx), rules, codec.stored_starts(tx).own, pool_rules=tx.pool_rules).check()
    ledger.append(tx, [Entry(RULES, body=rules_document(rules))])
    seasons.check_carries(tx)
    return rewind.rebuild(tx)


def configure(tx: Transaction, given: dict[str, Any]) -> None:
    changes = {}
    for name, value in given.items():
        if value is not None and not isinstance(value, type(tx.settings[name])):
            raise UsageError(f"{name} cannot be {value!r:.60}.")
        if isinstance(value, str):
            value = tidy(value) and team_names([value])[0]
        if name == "timezone" and value:
            value = zone_name(value)
        if name == "confirm_hours" and (value is True or not 0 <= (value or 0) <= MOST_CONFIRM_HOURS):
            raise UsageError(f"a result cannot wait {value} hours. Give a whole number from 0 to {MOST_CONFIRM_HOURS}.")
        if value not in (None, tx.settings[name]):
            changes[name] = value
    ledger.append(tx, [Entry(SETTINGS, body=changes)] if changes else [])


def renamed_in_rules(tx: Transaction, text: str, keys: set[str], name: str) -> str:
    """Stored rules, with `name` wherever they name a player who has one of these `keys`."""

    def changed(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(changed, value))
        if isinstance(value, dict):
            return {changed(player): rating for player, rating in value.items()}
        return name if isinstance(value, str) and tx.naming.key(value) in keys else value

    document = json.loads(text)
    settings = document.get("rules", {})
    settings.update({setting: changed(settings[setting]) for setting in _HOLDING_NAMES if setting in settings})
    return rules_text(document)


def describe_rules(tx: Transaction, entry: Entry) -> str:
    rules = rules_from(rules_text(entry.body))
    plain = from_document({"system": rules.system}, "").settings()
    changed = {k: v for k, v in rules.settings().items() if v != plain[k] and not isinstance(v, dict | list)}
    return ": ".join(filter(None, [rules.name or rules.system, ledger.as_pairs(changed)]))


def _apply_rules(tx: Transaction, entries: Numbered) -> None:
    _, last = entries[-1]
    tx.head.rules = rules_text(last.body)


def _erase_in_rules(tx: Transaction, person: Erased) -> bool:
    def without(text: str) -> str:
        return renamed_in_rules(tx, text, person.keys, person.anonymous)

    ledger.rewrite(tx, log.c.body, without, log.c.action == RULES.name)
    was, tx.head.rules = tx.head.rules, without(tx.head.rules)
    return was != tx.head.rules


def _apply_settings(tx: Transaction, entries: Numbered) -> None:
    for _, entry in entries:
        tx.head.settings = as_json(tx.settings | entry.body)


RULES = Action("rules", _apply_rules, describe_rules, erase=_erase_in_rules)
SETTINGS = Action("settings", _apply_settings)
ACTIONS = (RULES, SETTINGS)
