"""What the league remembers of each sheet. It is read from the log's `import` entries, less those that were undone."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sqlalchemy as sa

from elokit.league.sheets.versions import Held, Version
from elokit.league.store.schema import log
from elokit.league.store.transaction import Transaction
from elokit.model.names import fold

_COPY_NUMBER = re.compile(r" ?\(\d+\)(?=(\.\w+)*$)")  # A browser saves a second download as "ladder (1).csv".


class Import(NamedTuple):
    """An `import` entry, which follows the entries that the import wrote. Its body has:

    first: the number of the first of those entries.
    games: the numbers of the first and last game that it added.
    was: for each game that it changed, `at`, `time`, `game` and `void` as they were.
    overruled: the games, voided by hand, that it brought back. counts: how many games it added, changed and so on.
    low_pools: the pools in which a lower score wins, before and after.
    sheet, options, pool: what was read, and how. sync: whether the sheet was compared with its last reading.
    rows, names: what changed in `Sheet.rows` and `Sheet.names`; null removes one.
    """

    entry: int
    by: str
    body: dict[str, Any]

    @property
    def summary(self) -> str:
        return summary_of(self.body)


def summary_of(body: dict[str, Any]) -> str:
    done = ", ".join(f"{count:,} {what}" for what, count in body["counts"].items() if count) or "no game changed"
    return f"{body.get('sheet') or 'results'} ({done})"


class Row(NamedTuple):
    """A sheet's row as it was last read."""

    version: Version
    is_own: bool  # The game came from a sheet, and was not typed in.
    label: str = ""  # The sheet's own id for it.


@dataclass
class Sheet:
    name: str
    options: dict[str, Any] = field(default_factory=dict)
    pool: str = ""
    is_synced: bool = False
    last_game: int = 0  # The league's, when the sheet was last read.
    imports: list[Import] = field(default_factory=list)

    def rows(self, held: Held) -> dict[str, Row]:
        """By the game's id. A plain import keeps no rows, as they are the games that it added."""
        found: dict[str, Any] = {}
        ids = {row.number: id for id, row in held.rows.items()}
        for body in (each.body for each in self.imports):
            if not body.get("sync"):
                added = (ids[number] for number in range(body["games"][0], body["games"][1] + 1))
                found |= {id: Row(held.versions(id)[0], True, id) for id in added}
            for id, row in body.get("rows", {}).items():
                found[id] = row and Row(held.version(row["time"], row["game"]), row["own"], row.get("id", ""))
        return {id: row for id, row in found.items() if row}

    def names(self) -> dict[str, int]:
        """For the key of each name in the sheet, the id of the player whom it meant."""
        found = {key: id for each in self.imports for key, id in each.body.get("names", {}).items()}
        return {key: id for key, id in found.items() if id}


def row_document(row: Row) -> dict[str, Any]:
    return {"time": row.version.time, "game": row.version.game, "own": row.is_own, "id": row.label}


def imports(tx: Transaction) -> list[Import]:
    """Those that stand, the earliest first."""
    found: dict[int, Import] = {}
    for row in tx.rows(sa.select(log).where(log.c.action.in_(["import", "undo"])).order_by(log.c.number)):
        body = json.loads(row.body)
        if row.action == "import":
            found[row.number] = Import(row.number, row.author, body)
        else:
            del found[body["entry"]]
    return list(found.values())


def sheets(tx: Transaction) -> dict[str, Sheet]:
    """By name, in lower case."""
    found: dict[str, Sheet] = {}
    for each in imports(tx):
        if name := each.body.get("sheet"):
            sheet = found.setdefault(name.casefold(), Sheet(name))
            sheet.imports.append(each)
            sheet.options, sheet.pool = each.body.get("options", sheet.options), each.body.get("pool", sheet.pool)
            sheet.is_synced, sheet.last_game = sheet.is_synced or each.body.get("sync", False), each.body["games"][1]
    return found


def sheet_called(known: dict[str, Sheet], name: str) -> Sheet:
    """The remembered sheet, or a new one."""
    return known.get(name.casefold()) or known.get(_COPY_NUMBER.sub("", name).casefold()) or Sheet(name)


def erased(tx: Transaction) -> set[int]:
    """The players whose names a sheet may still have, but the league must not keep."""
    return set(tx.run(sa.select(log.c.player).where(log.c.action == "erase")).scalars())


def usual_pools(tx: Transaction) -> set[str]:
    """The keys of the pools where games that name none have ever gone."""
    changes = tx.rows(sa.select(log.c.body).where(log.c.action == "settings"))
    return {"", *(fold(json.loads(body).get("pool", "")) for (body,) in changes)}


def unnamed_rows(tx: Transaction, held: Held, rows: Sequence[Version], taken: set[str]) -> dict[str, Row]:
    """The games of imports that left no name, such as those of format 1, if `rows` are what they imported.

    Games that were written together share one time in the log. A batch is the sheet's if the sheet has most of it.
    """
    batches: dict[float, list[str]] = defaultdict(list)
    imported = log.c.action == "game", ~log.c.body.endswith('"typed": true}')
    for id, time in tx.rows(sa.select(log.c.subject, log.c.time).where(*imported).order_by(log.c.number)):
        if id not in taken and id not in held.withdrawn:
            batches[time].append(id)
    exact, meetings = {row.identity for row in rows}, {(row.day, row.players) for row in rows if row.day}

    def is_told(id: str) -> bool:
        return any(each.identity in exact or (each.day, each.players) in meetings for each in held.versions(id))

    found: list[str] = []
    for ids in (ids for ids in batches.values() if len(ids) > 1):
        told = [index for index, id in enumerate(ids) if is_told(id)]
        span = ids[told[0] : told[-1] + 1] if told else []
        if len(told) > 1 and 2 * len(told) > len(span):  # Much more at either end is another file, imported with it.
            found += ids if len(ids) - len(span) <= min(max(2, len(ids) // 10), len(told) - 1) else span
    return {id: Row(held.versions(id)[0], True, id) for id in found}
