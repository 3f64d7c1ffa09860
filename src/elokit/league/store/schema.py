"""The tables. A change here needs a migration, and a new `REVISION`.

The log and the players' names are the league. The current facts are the log, summed up and indexed.
Results, ratings and pools come from the engine, and are rebuilt whenever it changes.
"""

from __future__ import annotations

from typing import Any

from sqlalchemy import Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text, text

REVISION = "2"
VERSION_TABLE = "elokit_version"

metadata = MetaData()


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _needed(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _where(condition: str) -> dict[str, Any]:
    return {"sqlite_where": text(condition), "postgresql_where": text(condition)}


head = Table(  # One row. A writer locks it first.
    "head",
    metadata,
    _key("id", Integer),
    _needed("entries", Integer),
    _needed("last_player", Integer),
    _needed("last_game", Integer),
    _needed("games", Integer),
    Column("latest", Double),
    _needed("rules", Text),
    _needed("settings", Text),
    _needed("engine", Text),
    _needed("pool_label", Text),
    _needed("pool_rules", Text),  # These two are here because every write needs them.
    _needed("seasons", Text),
    Column("checksum", Integer, nullable=False, server_default="0"),
    Column("low_pools", Text, nullable=False, server_default="[]"),  # Those whose sheets say that a lower score wins.
)
log = Table(
    "log",
    metadata,
    _key("number", Integer),
    _needed("time", Double),
    _needed("author", Text),
    _needed("action", Text),
    Column("subject", Text),
    Column("player", Integer),
    _needed("body", Text),
)
players = Table(
    "players",
    metadata,
    _key("id", Integer),
    Column("name", Text),
    Column("folded", Text),  # The key of the name, by the league's `Naming`.
    _needed("same_as", Integer),  # The player's own id, unless they were merged into another.
    _needed("banned", Boolean),
    Index("players_by_name", "folded", unique=True),
)
tokens = Table(
    "tokens",
    metadata,
    _key("digest", Text),
    _needed("name", Text),
    _needed("role", Text),
    _needed("created", Double),
    Column("revoked", Double),
    Column("player", Integer),  # Whose device it is.
    Column("invitation", Text),
)
invitations = Table(
    "invitations",
    metadata,
    _key("digest", Text),
    _needed("name", Text),
    _needed("role", Text),
    Column("player", Integer),
    _needed("created", Double),
    _needed("expires", Double),
    _needed("uses", Integer),
    _needed("revoked", Boolean),
    info={"logged": False},
)
webhooks = Table(
    "webhooks",
    metadata,
    _key("name", Text),
    _needed("url", Text),
    _needed("format", Text),
    _needed("key", Text),
    _needed("results", Boolean),
    _needed("created", Double),
    _needed("sent", Integer),
    Column("digest_due", Double),
    _needed("tries", Integer),
    _needed("next_try", Double),
    _needed("fault", Text),
    info={"logged": False},
)

games = Table(
    "games",
    metadata,
    _key("number", Integer),
    _needed("id", Text),
    _needed("at", Double),  # With `number`, the game's place in the order. It is `time`, if there is one.
    Column("time", Double),
    _needed("body", Text),
    _needed("fingerprint", Text),  # Of the game as it was first sent.
    _needed("void", Boolean),
    Index("games_by_id", "id", unique=True),
    Index("games_in_order", "at", "number"),
)
seats = Table("seats", metadata, _key("player", Integer), _key("game", Integer), sqlite_with_rowid=False)
starts = Table(
    "starts",
    metadata,
    _key("player", Integer),
    _key("slot", Text),  # A later start with the same pool and date takes this one's place.
    _needed("entry", Integer),
    Column("time", Double),
    _needed("body", Text),
    Index("starts_by_time", "time"),
)
boards = Table("boards", metadata, _key("name", Text), _needed("rules", Text))
activities = Table(
    "activities",
    metadata,
    _key("entry", Integer),
    _needed("id", Text),
    Column("player", Integer),
    _needed("body", Text),
    _needed("fingerprint", Text),
    _needed("struck", Boolean),
    Index("activities_by_id", "id", unique=True),
)
reports = Table(  # Members' results that do not count yet.
    "reports",
    metadata,
    _key("id", Text),
    _needed("player", Integer),
    Column("time", Double),
    _needed("body", Text),
    _needed("due", Double),
    _needed("disputed", Boolean),
)
hidden = Table("hidden", metadata, _key("player", Integer), _needed("time", Double))  # Retired players.
display_names = Table("display_names", metadata, _key("player", Integer), _needed("name", Text))
cups = Table("cups", metadata, _key("entry", Integer), _needed("name", Text), _needed("body", Text))

results = Table(
    "results",
    metadata,
    _key("pool", Text),
    _key("at", Double),
    _key("game", Integer),
    Column("period", Integer),  # Its first game, where a period can hold several.
    Column("pool_row", LargeBinary),
    Column("seat_rows", LargeBinary),  # Null for a game that moved nobody.
    Column("closes", Double),  # Under rules that rate by event: periods are rated in this order.
    Column("event", Integer),  # Likewise: shared by the games of events that have one name.
    Index("results_by_game", "game"),
    Index("results_by_closing", "pool", "closes", **_where("closes IS NOT NULL")),
    Index("results_by_event", "event", **_where("event IS NOT NULL")),
    Index("results_by_period", "period", **_where("period IS NOT NULL")),
)
counts = Table("counts", metadata, _key("pool", Text), _needed("games", LargeBinary), info={"logged": False})
ratings = Table(
    "ratings",
    metadata,
    _key("pool", Text),
    _key("player", Integer),
    _needed("state", LargeBinary),
    _needed("place", LargeBinary),  # What the standings are sorted by: see `ranking.py`.
    Column("due", Double),  # From which day idle time may change the place.
    Index("ratings_by_place", "pool", "place"),
    Index(
        "ratings_by_due", "pool", "due", sqlite_where=text("due IS NOT NULL"), postgresql_where=text("due IS NOT NULL")
    ),
)
bands = Table(
    "bands",
    metadata,
    _key("pool", Text),
    _key("place", LargeBinary),
    _needed("players", Integer),
    sqlite_with_rowid=False,
    info={"logged": False},
)
moves = Table(
    "moves", metadata, _key("entry", Integer), _key("pool", Text), _needed("body", LargeBinary), info={"logged": False}
)
pools = Table(
    "pools",
    metadata,
    _key("pool", Text),
    _needed("name", Text),
    _needed("players", Integer),
    _needed("state", LargeBinary),
    _needed("games", Double),
    _needed("draws", Double),
    Column("day", Double),
    _needed("slack", Double),
)
