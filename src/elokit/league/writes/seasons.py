"""Beginning a season, which ends the one before."""

from __future__ import annotations

import time
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

from elokit.league.errors import ConflictError
from elokit.league.store import derived, seasons
from elokit.league.store.transaction import Transaction, as_json
from elokit.league.writes import ledger, rewind
from elokit.league.writes.ledger import Action, Entry, Numbered
from elokit.model.errors import RulesError, UnknownError, UsageError, did_you_mean
from elokit.model.game import team_names
from elokit.model.names import fold, tidy
from elokit.model.numbers import usable_number
from elokit.model.remedies import option
from elokit.model.season import seasons_in
from elokit.model.times import DAY, When, to_seconds
from elokit.model.zones import local, typed_in

MOST_SEASONS = 1_000


def set_season(tx: Transaction, name: str, when: When | None, carry: float | None, pool: str) -> list[derived.Move]:
    """A season that is there already keeps its date and its carry, unless they are given."""
    if not isinstance(name, str) or not tidy(name):
        raise UsageError("a season needs a name, such as 2027 or Spring.")
    wanted: dict[str, Any] = {"name": team_names([name])[0], "pool": pool_called(tx, pool)}
    was = _stored(tx, wanted)
    document = {"carry": 1.0} | was | wanted | ({} if carry is None else {"carry": _checked_carry(carry)})
    if when is not None or not was:
        beginning = _beginning(tx, when or datetime.now(UTC))
        document |= {} if beginning["at"] == was.get("at") else beginning
    if document == was:
        return []
    ledger.append(tx, [Entry(SEASON, body=document)])
    _check_calendar(tx)
    check_carries(tx)
    return _rated_again(tx, document, was)


def remove_season(tx: Transaction, name: str, pool: str) -> list[derived.Move]:
    wanted = {"name": tidy(name), "pool": pool_called(tx, pool)}
    if not (was := _stored(tx, wanted)):
        hint = did_you_mean(name, (each["name"] for each in seasons.documents(tx) if each["pool"] == wanted["pool"]))
        raise UnknownError(f"there is no season {name!r:.60} of {wanted['pool'] or 'every pool'}.{hint}")
    ledger.append(tx, [Entry(SEASON, body=wanted)])
    check_carries(tx)  # One for every pool may now show through.
    return rewind.rebuild(tx) if was["pool"] else _rated_again(tx, was)


def pool_called(tx: Transaction, pool: str) -> str:
    """A pool that the league has, or is about to use, as it is spelled there. No name stands for every pool."""
    known = ["", tx.settings["pool"], *(each["pool"] for each in seasons.documents(tx))]
    names = {fold(name): name for name in (*known, *(each.name for each in derived.stored_pools(tx).values()))}
    if fold(pool) not in names:
        raise UnknownError(f"there is no pool {pool!r:.60}.{did_you_mean(pool, filter(None, names.values()))}")
    return str(names[fold(pool)])


def check_carries(tx: Transaction) -> None:
    """Refuse a league in which a season would shrink ratings that cannot be shrunk."""
    every = seasons.stored_seasons(tx)
    for pool in {*(each.name for each in derived.stored_pools(tx).values()), *tx.pool_rules, *(s.pool for s in every)}:
        rules = tx.rules_of(pool)
        for season in [] if rules.carries else seasons_in(pool, every):
            if season.carry != 1:
                why = "follows a rulebook" if rules.changes_by_game else "fits every game at once"
                raise RulesError(
                    f"the season {season.name} carries over {season.carry:g} of each rating, but "
                    f"{rules.name or rules.system}{f' in {pool}' if pool else ''} {why}, and has no share to carry. "
                    f"Use other rules, or give the season {option(carry=1)}"
                    + (", first, in that pool alone." if pool else ".")
                )


def _checked_carry(carry: float) -> float:
    if not 0 <= (share := usable_number(carry, "carry")) <= 1:
        raise UsageError(f"carry is {share:g}. Give a share from 0, for a fresh start, to 1, which keeps every rating.")
    return share


def _beginning(tx: Transaction, when: When) -> dict[str, Any]:
    moment = local(typed_in(when, tx.zone), tx.zone)
    is_timed = isinstance(moment, datetime)
    day = moment.date() if isinstance(moment, datetime) else moment
    at = to_seconds(moment if is_timed else datetime(day.year, day.month, day.day, tzinfo=tx.zone))
    retired = sorted(player for player, since in seasons.hidden_since(tx).items() if since < at + DAY)
    last_game = None if at > time.time() else tx.head.last_game
    return {"day": day.isoformat(), "at": at, "is_timed": is_timed, "last_game": last_game, "retired": retired}


def _check_calendar(tx: Transaction) -> None:
    every = seasons.stored_seasons(tx)
    if len(every) > MOST_SEASONS:
        raise UsageError(f"a league can have up to {MOST_SEASONS:,} seasons.")
    for pool in {season.pool for season in every}:
        own = seasons_in(pool, every)
        for one, other in pairwise(own):
            if one.at == other.at:
                raise ConflictError(
                    f"the seasons {one.name} and {other.name} would both begin on {one.day}. "
                    "Choose another date, or remove one of them."
                )


def _rated_again(tx: Transaction, *documents: dict[str, Any]) -> list[derived.Move]:
    """A season that keeps every rating moves nobody, unless it is a pool's own, in place of one that does not."""
    moves_ratings = any(each.get("carry", 1) != 1 or each.get("pool") for each in documents)
    return rewind.rebuild(tx) if moves_ratings else []


def _slot(document: dict[str, Any]) -> tuple[str, str]:
    return fold(document["pool"]), fold(document["name"])


def _stored(tx: Transaction, wanted: dict[str, Any]) -> dict[str, Any]:
    return next((each for each in seasons.documents(tx) if _slot(each) == _slot(wanted)), {})


def _apply(tx: Transaction, entries: Numbered) -> None:
    for _, entry in entries:
        others = [each for each in seasons.documents(tx) if _slot(each) != _slot(entry.body)]
        tx.head.seasons = as_json([*others, entry.body] if "at" in entry.body else others)


def _describe(tx: Transaction, entry: Entry) -> str:
    body = entry.body
    facts = ledger.as_pairs({"date": body["day"], "carry": body["carry"]}) if "at" in body else "removed"
    return f"{body['name']}{body['pool'] and ' in ' + body['pool']}: {facts}"


SEASON = Action("season", _apply, _describe)
ACTIONS = (SEASON,)
