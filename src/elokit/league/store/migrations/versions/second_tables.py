"""The second tables. Each subject has a function, which `upgrade` calls."""

from typing import Any

from alembic import op
from sqlalchemy import Column, Integer, Text

revision = "2"
down_revision = "1"


def upgrade() -> None:
    _sheets()


def _create(table: str, kinds: dict[str, Any]) -> None:
    """A star marks a column of the primary key, and a question mark one that may be null."""
    columns = [
        Column(name.rstrip("*?"), kind, primary_key="*" in name, nullable="?" in name, autoincrement=False)
        for name, kind in kinds.items()
    ]
    op.create_table(table, *columns)


def _sheets() -> None:
    _create("sheets", {"key*": Text, "name": Text, "entry": Integer, "body": Text})
