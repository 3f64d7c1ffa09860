"""The two ways into an open league: `reading` and `writing`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from elokit.league.store.database import Database
from elokit.league.store.transaction import Transaction
from elokit.league.writes import rewind
from elokit.model.errors import DataError
from elokit.model.game import team_names


class Handle:
    """An open database: what the parts of `League` have in common."""

    def __init__(self, database: Database) -> None:
        self._database = database


@contextmanager
def reading(league: Handle) -> Iterator[Transaction]:
    """One consistent view of the league, which waits for no writer."""
    with league._database.transaction() as connection:
        tx = Transaction(connection)
        if tx.head.engine == tx.engine:
            yield tx
            return
    with writing(league) as tx:  # Another version of elokit made the stored ratings.
        yield tx


@contextmanager
def writing(league: Handle, by: str = "", *, preview: bool = False) -> Iterator[Transaction]:
    """The one path of every write.

    Here: lock the head, and remake ratings that another version made. In the block: check, `ledger.append`, and
    `rewind`. Here again: save the head and commit, unless this is a `preview` or the block raised.
    """
    author = by and team_names([by])[0]
    with league._database.transaction(write=True, commit=not preview) as connection:
        tx = Transaction(connection, lock=True, author=author)
        if tx.head.rules and tx.head.engine != tx.engine:
            rewind.rebuild(tx)
        try:
            yield tx
            tx.save()
        except UnicodeEncodeError as error:
            raise DataError("a label or a setting holds a character that is not text. Retype it.") from error
