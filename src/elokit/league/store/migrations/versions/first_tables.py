"""The first tables."""

from typing import Any

from alembic import op
from sqlalchemy import Boolean, Column, Double, Integer, LargeBinary, Text, text

revision = "1"
down_revision = None

# A star marks a column of the primary key, and a question mark one that may be null.
_TABLES: dict[str, dict[str, Any]] = {
    "head": {
        "id*": Integer,
        "entries": Integer,
        "last_player": Integer,
        "last_game": Integer,
        "games": Integer,
        "latest?": Double,
        "rules": Text,
        "settings": Text,
        "engine": Text,
        "pool_label": Text,
    },
    "log": {
        "number*": Integer,
        "time": Double,
        "author": Text,
        "action": Text,
        "subject?": Text,
        "player?": Integer,
        "body": Text,
    },
    "players": {"id*": Integer, "name?": Text, "folded?": Text, "same_as": Integer, "banned": Boolean},
    "tokens": {"digest*": Text, "name": Text, "role": Text, "created": Double, "revoked?": Double},
    "games": {
        "number*": Integer,
        "id": Text,
        "at": Double,
        "time?": Double,
        "body": Text,
        "fingerprint": Text,
        "void": Boolean,
    },
    "seats": {"player*": Integer, "game*": Integer},
    "starts": {"player*": Integer, "slot*": Text, "entry": Integer, "time?": Double, "body": Text},
    "boards": {"name*": Text, "rules": Text},
    "activities": {
        "entry*": Integer,
        "id": Text,
        "player?": Integer,
        "body": Text,
        "fingerprint": Text,
        "struck": Boolean,
    },
    "results": {
        "pool*": Text,
        "at*": Double,
        "game*": Integer,
        "period?": Integer,
        "pool_row?": LargeBinary,
        "seat_rows?": LargeBinary,
    },
    "ratings": {"pool*": Text, "player*": Integer, "merit": Double, "state": LargeBinary},
    "pools": {"pool*": Text, "name": Text, "players": Integer, "state": LargeBinary},
}


def upgrade() -> None:
    for table, kinds in _TABLES.items():
        columns = [
            Column(name.rstrip("*?"), kind, primary_key="*" in name, nullable="?" in name, autoincrement=False)
            for name, kind in kinds.items()
        ]
        op.create_table(table, *columns, sqlite_with_rowid=table != "seats")
    op.create_index("players_by_name", "players", ["folded"], unique=True)
    op.create_index("games_by_id", "games", ["id"], unique=True)
    op.create_index("games_in_order", "games", ["at", "number"])
    op.create_index("starts_by_time", "starts", ["time"])
    op.create_index("activities_by_id", "activities", ["id"], unique=True)
    op.create_index("ratings_by_merit", "ratings", ["pool", "merit"])
    op.create_index("results_by_game", "results", ["game"])
    in_a_period = text("period IS NOT NULL")
    op.create_index("results_by_period", "results", ["period"], sqlite_where=in_a_period, postgresql_where=in_a_period)
    op.execute("INSERT INTO head VALUES (1, 0, 0, 0, 0, NULL, '', '{}', '', '')")
