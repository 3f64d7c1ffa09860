"""An open database transaction, with the league's head row and rules."""

from __future__ import annotations

import functools
import json
import math
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any

import sqlalchemy as sa

from elokit.engine.job import rating_rules
from elokit.league.store import checksum, schema
from elokit.league.store.statements import Prepared, insert
from elokit.model.games import Games
from elokit.model.names import Naming, fold
from elokit.model.times import DAY
from elokit.model.version import __version__
from elokit.model.zones import zone_of
from elokit.systems.base import RatingRules, Rewind
from elokit.systems.loader import from_document
from elokit.systems.rules import Rules

_MOST_PARAMETERS = 4_096
_HEAD = Prepared(sa.select(schema.head))
_LOCKED_HEAD = Prepared(sa.select(schema.head).with_for_update())

as_json = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, sort_keys=True, default=os.fspath).encode


@dataclass
class Head:
    """The one row of the table `head`."""

    id: int
    entries: int
    last_player: int
    last_game: int
    games: int
    latest: float | None
    rules: str
    settings: str
    engine: str
    pool_label: str
    pool_rules: str
    seasons: str
    checksum: int
    low_pools: str


class Transaction:
    """Reads the head row, locking it if asked, and remembers the players that it meets. `save` writes the head."""

    def __init__(self, connection: sa.Connection, *, lock: bool = False, author: str = "") -> None:
        self.connection, self.author = connection, author
        self.head = Head(*self.rows(_LOCKED_HEAD if lock else _HEAD)[0])
        self._as_found = tuple(vars(self.head).values())
        self.player_ids: dict[str, int] = {}  # By name, for everyone whom this transaction has met.
        self.player_names: dict[int, str] = {}  # The id of a merged player gives the name that they go by.
        self.moved: dict[str, dict[int, tuple[float, float]]] = {}  # By pool and player: see `moves.py`.
        self.last_seated: dict[int, int] = {}  # The entry of each player's last game in this write.
        self.last_decoded: tuple[object, Games] | None = None

    @property
    def rules(self) -> RatingRules:
        """The league's own rules, which read its files and divide its games into pools."""
        return rating_rules(rules_from(self.head.rules))

    def rules_of(self, pool: str) -> RatingRules:
        """The rules that rate a pool, given its name or its key: its own, or else the league's."""
        return next((own for name, own in self.pool_rules.items() if fold(name) == fold(pool)), self.rules)

    def lower_wins(self, pool: str | None) -> bool:
        """Whether the lower score wins a game of this pool; with none, of the pool where new games go."""
        pool = pool or self.settings["pool"]
        return bool(self.rules_of(pool or "").read.lower_wins) or fold(pool or "") in json.loads(self.head.low_pools)

    @property
    def clock(self) -> float:
        """The latest time that is not in the future anywhere."""
        return time.time() + DAY

    @property
    def pool_rules(self) -> Mapping[str, RatingRules]:
        """By name, for the pools that have their own."""
        return _pool_rules_from(self.head.pool_rules)

    @property
    def naming(self) -> Naming:
        """How this league tells its players apart. Stored keys and fingerprints depend on it."""
        return _naming_from(self.head.settings)

    @property
    def settings(self) -> dict[str, Any]:
        defaults = {"title": "", "private": False, "pool": "", "timezone": "", "confirm_hours": 0, "exact_names": False}
        return defaults | dict(json.loads(self.head.settings))

    @property
    def zone(self) -> tzinfo:
        """Where the league's days begin and end."""
        return zone_of(self.settings["timezone"])

    @property
    def now(self) -> float:
        """Ratings are read as of the latest game, as they are from a file."""
        return math.nan if self.head.latest is None else self.head.latest

    @property
    def engine(self) -> str:
        """What the derived tables depend on, other than the facts."""
        every = (self.rules, *self.pool_rules.values())
        columns = (own.field_names() + own.pool_field_names() + own.moves() for own in every)
        by_event = ["closes"] if any(own.rewind is Rewind.EVENT for own in every) else []  # The first format lacks it.
        return " ".join([__version__, *(name for names in columns for name in names), *by_event])

    def run(self, statement: sa.Executable, **values: Any) -> Any:
        return self.connection.execute(statement, values)

    def rows(self, statement: Prepared | sa.Executable, **values: Any) -> Sequence[Any]:
        if isinstance(statement, Prepared):
            return statement.rows(self.connection, values)
        result = self.connection.execute(statement, values)
        return result.all() if result.returns_rows else []

    def rows_for(self, statement: Prepared | sa.Executable, several: Iterable[Any], **values: Any) -> list[Any]:
        """Run a statement that holds `SEVERAL`, for any number of them."""
        wanted = list(several)
        parts = [wanted[first : first + _MOST_PARAMETERS] for first in range(0, len(wanted), _MOST_PARAMETERS)]
        return [row for part in parts for row in self.rows(statement, several=part, **values)]

    def insert(self, table: sa.Table, rows: Sequence[Sequence[Any]], *, replace: bool = False) -> None:
        if rows:
            insert(self.connection, table, rows, replace=replace)
            self.add_to_checksum(checksum.of_rows(table.name, rows))

    def add_to_checksum(self, amount: int) -> None:
        self.head.checksum = (self.head.checksum + amount) % checksum.MODULUS

    def save(self) -> None:
        if (row := tuple(vars(self.head).values())) != self._as_found:
            self.insert(schema.head, [row], replace=True)


def rules_document(rules: Rules) -> dict[str, Any]:
    return {"name": rules.name, "rules": rules.document()}


def rules_text(document: dict[str, Any]) -> str:
    """Unlike `as_json` it keeps the order of keys, which a table of settings may depend on."""
    return json.dumps(document, ensure_ascii=False, default=os.fspath)


@functools.lru_cache(maxsize=64)
def _naming_from(settings: str) -> Naming:
    return Naming(exact=json.loads(settings or "{}").get("exact_names", False))


@functools.lru_cache(maxsize=64)
def rules_from(text: str) -> Rules:
    document = json.loads(text)
    return from_document(document["rules"], document["name"])


@functools.lru_cache(maxsize=64)
def _pool_rules_from(text: str) -> Mapping[str, RatingRules]:
    return {pool: rating_rules(rules_from(own)) for pool, own in sorted(json.loads(text).items())}
