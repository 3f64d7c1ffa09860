"""The second tables. Each subject has a function, which `upgrade` calls."""

from typing import Any

from alembic import op
from sqlalchemy import Boolean, Column, Double, Integer, LargeBinary, Text, text

from elokit.league.store import checksum

revision = "2"
down_revision = "1"


def upgrade() -> None:
    _seasons_and_cups()
    _members_and_news()
    _checksum()
    _sheets()
    _leaderboards()
    _short_replays()


def _create(table: str, kinds: dict[str, Any], **options: Any) -> None:
    """A star marks a column of the primary key, and a question mark one that may be null."""
    columns = [
        Column(name.rstrip("*?"), kind, primary_key="*" in name, nullable="?" in name, autoincrement=False)
        for name, kind in kinds.items()
    ]
    op.create_table(table, *columns, **options)


def _leaderboards() -> None:
    """Ratings follow from the facts, and are made afresh when a league that names no engine is first used."""
    op.drop_table("ratings")
    op.drop_table("pools")
    op.execute("UPDATE head SET engine = ''")
    _create("ratings", {"pool*": Text, "player*": Integer, "state": LargeBinary, "place": LargeBinary, "due?": Double})
    op.create_index("ratings_by_place", "ratings", ["pool", "place"])
    is_due = text("due IS NOT NULL")
    op.create_index("ratings_by_due", "ratings", ["pool", "due"], sqlite_where=is_due, postgresql_where=is_due)
    sums = {"games": Double, "draws": Double, "day?": Double, "slack": Double}
    _create("pools", {"pool*": Text, "name": Text, "players": Integer, "state": LargeBinary, **sums})
    _create("bands", {"pool*": Text, "place*": LargeBinary, "players": Integer}, sqlite_with_rowid=False)
    _create("moves", {"entry*": Integer, "pool*": Text, "body": LargeBinary})
    _create("display_names", {"player*": Integer, "name": Text})


def _sheets() -> None:
    op.add_column("head", Column("low_pools", Text, nullable=False, server_default="[]"))


def _short_replays() -> None:
    _create("counts", {"pool*": Text, "games": LargeBinary})
    op.add_column("results", Column("closes", Double))
    op.add_column("results", Column("event", Integer))
    for name, columns in (("results_by_closing", ["pool", "closes"]), ("results_by_event", ["event"])):
        is_set = text(f"{columns[-1]} IS NOT NULL")
        op.create_index(name, "results", columns, sqlite_where=is_set, postgresql_where=is_set)


def _checksum() -> None:
    op.add_column("head", Column("checksum", Integer, nullable=False, server_default="0"))
    op.execute(f"UPDATE head SET checksum = {checksum.of_league(op.get_bind())}")


def _seasons_and_cups() -> None:
    op.add_column("head", Column("pool_rules", Text, nullable=False, server_default="{}"))
    op.add_column("head", Column("seasons", Text, nullable=False, server_default="[]"))
    _create("hidden", {"player*": Integer, "time": Double})
    _create("cups", {"entry*": Integer, "name": Text, "body": Text})


def _members_and_news() -> None:
    op.add_column("tokens", Column("player", Integer))
    op.add_column("tokens", Column("invitation", Text))
    life = {"created": Double, "expires": Double, "uses": Integer, "revoked": Boolean}
    _create("invitations", {"digest*": Text, "name": Text, "role": Text, "player?": Integer, **life})
    game = {"id*": Text, "player": Integer, "time?": Double, "body": Text}
    _create("reports", {**game, "due": Double, "disputed": Boolean})
    address = {"name*": Text, "url": Text, "format": Text, "key": Text, "results": Boolean, "created": Double}
    progress = {"sent": Integer, "digest_due?": Double, "tries": Integer, "next_try": Double, "fault": Text}
    _create("webhooks", address | progress)
