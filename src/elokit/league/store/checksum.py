"""A sum over the log and the players' names, which nothing else in a league could show to be damaged."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

MODULUS = 2**31
_LOG = sa.text("SELECT number, time, author, action, subject, player, body FROM log")
_NAMES = sa.text("SELECT id, name FROM players")


def of_rows(table: str, rows: Iterable[Sequence[Any]]) -> int:
    """What these rows add to the sum."""
    if table == "log":
        texts = (f"{row[0]} {row[1]:.6f} {row[2]} {row[3]} {row[4]} {row[5]} {row[6]}" for row in rows)
    else:
        texts = (f"{row[0]} {row[1]}" for row in (rows if table == "players" else ()))
    return sum(zlib.crc32(text.encode()) for text in texts)


def of_league(connection: sa.Connection) -> int:
    return (of_rows("log", connection.execute(_LOG)) + of_rows("players", connection.execute(_NAMES))) % MODULUS
