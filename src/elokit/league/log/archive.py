"""Exports and backups.

An export is JSON lines: a heading, each player, each entry of the log, and a checksum of all those.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from elokit.league.errors import ConflictError
from elokit.league.log.actions import ACTIONS
from elokit.league.receipt import Receipt
from elokit.league.store import schema
from elokit.league.store.database import Database
from elokit.league.store.statements import insert
from elokit.league.store.transaction import Transaction, as_json
from elokit.league.writes import ledger, rewind, settings
from elokit.model.atomic import replacing
from elokit.model.errors import DataError, UsageError

EXPORT_FORMAT = 2  # It has kinds of entry that format 1 lacks. Both are read alike.
_MARK = "elokit_league"
_ROWS_AT_ONCE = 10_000


def exported(tx: Transaction) -> Iterator[str]:
    digest = hashlib.sha256()
    for document in _documents(tx):
        line = json.dumps(document, ensure_ascii=False) + "\n"
        digest.update(line.strip().encode())
        yield line
    yield json.dumps({"sha256": digest.hexdigest()}) + "\n"


def _documents(tx: Transaction) -> Iterator[dict[str, Any]]:
    yield {_MARK: EXPORT_FORMAT} | ({"exact_names": True} if tx.naming.exact else {})  # The players' keys need it.
    for row in tx.rows(sa.select(schema.players).order_by(schema.players.c.id)):
        yield {"player": row.id, "name": row.name}
    for first in range(1, tx.head.entries + 1, _ROWS_AT_ONCE):
        some = schema.log.c.number.between(first, first + _ROWS_AT_ONCE - 1)
        for row in tx.rows(sa.select(schema.log).where(some).order_by(schema.log.c.number)):
            yield row._asdict() | {"body": json.loads(row.body)}


def is_export(source: object) -> bool:
    if not isinstance(source, str | os.PathLike) or not Path(source).is_file() or _is_league(source):
        return False
    try:
        with Path(source).open("rb") as file:
            return file.read(len(_MARK) + 3) == f'{{"{_MARK}"'.encode()
    except OSError:
        return False


def restore(tx: Transaction, path: str | os.PathLike[str]) -> Receipt:
    """The export's log takes the place of the league's, which may so far hold only rules, settings and tokens."""
    name = os.fspath(path)
    if tx.head.last_player or tx.rows(sa.select(schema.activities.c.entry).limit(1)):
        raise ConflictError(f"{name} is a whole league, and this one is not empty. Import it into a new league.")
    try:
        _check_whole(Path(path))
        was_private, was_exact = tx.settings["private"], tx.naming.exact
        with Path(path).open("rb") as file:
            _replace_log(tx, map(json.loads, file))
        if was_exact and not tx.naming.exact:
            raise DataError("its names are not exact, and this league's are. Make the new league without exact names.")
        if was_private:
            settings.configure(tx, {"private": True})
        moved = rewind.rebuild(tx)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise DataError(f"{name}: cannot use this export: {error}") from error
    ids = tx.run(sa.select(schema.games.c.id).where(~schema.games.c.void).order_by(schema.games.c.number))
    return Receipt(tuple(ids.scalars()), tx.head.games, _moves=moved)


def copy_log(tx: Transaction, empty: Transaction) -> None:
    _replace_log(empty, _documents(tx))


def _replace_log(tx: Transaction, documents: Iterable[dict[str, Any]]) -> None:
    for table in (schema.log, *(table for action in ACTIONS.values() for table in action.tables)):
        tx.run(table.delete())
    tx.head.entries, tx.head.checksum, tx.head.settings = 0, 0, "{}"
    tx.head.pool_rules, tx.head.seasons, tx.head.low_pools = "{}", "[]", "[]"
    for kind, run in groupby(documents, lambda document: next(iter(document))):
        while some := list(islice(run, _ROWS_AT_ONCE)):
            _restore_some(tx, kind, some)


def _check_whole(path: Path) -> None:
    digest, last = hashlib.sha256(), b""
    with path.open("rb") as file:
        for line in file:
            if not last and (version := json.loads(line)[_MARK]) not in range(1, EXPORT_FORMAT + 1):
                raise DataError(f"it has format {version!r}; this elokit reads up to {EXPORT_FORMAT}. Upgrade elokit.")
            digest.update(last.strip())
            last = line
    if digest.hexdigest().encode() not in last:
        raise DataError("it was cut short or edited. Export the league again.")


def _restore_some(tx: Transaction, kind: str, documents: list[dict[str, Any]]) -> None:
    if kind == _MARK and documents[0].get("exact_names"):
        tx.head.settings = as_json({"exact_names": True})
    elif kind == "player":  # Merges and bans come with the log.
        names = [(document["player"], document["name"]) for document in documents]
        tx.insert(schema.players, [(id, name, name and tx.naming.key(name), id, False) for id, name in names])
        tx.head.last_player = documents[-1]["player"]
    elif kind == "number":
        rest = itemgetter("subject", "player", "body", "time", "author")
        ledger.append(tx, [ledger.Entry(ACTIONS[document["action"]], *rest(document)) for document in documents])


def backup(tx: Transaction, path: str | os.PathLike[str]) -> None:
    """Every table, from one consistent view, into a SQLite file. It is the same from either database."""
    if Path(path).exists():
        raise ConflictError(f"{os.fspath(path)} exists, and a backup replaces nothing. Choose a new name.")
    with replacing(path) as draft:
        with closing(Database(draft, create=True)) as copy, copy.transaction(write=True) as connection:
            for table in schema.metadata.sorted_tables:
                for rows in tx.run(sa.select(table)).partitions(_ROWS_AT_ONCE):
                    insert(connection, table, rows, replace=table is schema.head)
        if Path(f"{draft}-wal").exists():  # Closing could not fold it in, so the file alone is not the league.
            raise OSError("the disk is full")


def check_export_name(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() in (".csv", ".xlsx", ".parquet", ".html"):
        raise UsageError(
            "an export is JSON lines: name it league.jsonl. For a table, use `elokit read LEAGUE -o FILE`."
        )
    if _is_league(path):
        raise ConflictError(f"{os.fspath(path)} is a league. Export to another name, such as league.jsonl.")


def _is_league(source: object) -> bool:
    from elokit.formats.jobs import is_league

    return is_league(source)
