"""Opening a league, and the two ways into it: `reading` and `writing`."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from elokit.engine.job import rating_rules
from elokit.league.crowd import Crowd
from elokit.league.errors import ConflictError
from elokit.league.queries.kept_activities import KeptActivities
from elokit.league.receipt import Receipt
from elokit.league.store import moves, ranking
from elokit.league.store.database import Database
from elokit.league.store.transaction import Transaction
from elokit.league.writes import rewind, settings
from elokit.model.errors import DataError
from elokit.model.game import team_names
from elokit.model.names import Naming
from elokit.systems.loader import RulesSource


class Handle:
    """An open database: what the parts of `League` have in common."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._recorders: Crowd[Any, Receipt] = Crowd()
        self._activities = KeptActivities()

    @classmethod
    def open(
        cls,
        address: str | os.PathLike[str],
        *,
        rules: RulesSource | None = None,
        create: bool = True,
        exist_ok: bool = True,
        exact_names: bool = False,
    ) -> Self:
        """Open a league, or make one.

        Args:
            address: A file, or a postgresql:// URL.
            rules: Those of a new league, by default `elo`. If they are given for an old one, they must be its own.
            create: Whether to make the league if none is there.
            exist_ok: Whether one may be there already.
            exact_names: Names are ids, so `aB3x` and `Ab3X` differ. It is chosen once, when the league is made.

        Returns:
            The league. Close it, or use it in a `with` block.
        """
        wanted = None if rules is None else rating_rules(rules)
        league = cls(Database(address, create=create))
        try:
            is_new = not league._database.ask(Transaction).head.rules
            if is_new:
                with writing(league) as tx:
                    if is_new := not tx.head.rules:  # Another process may have got there first.
                        settings.set_rules(tx, wanted or rating_rules("elo"))
                        settings.configure(tx, {"exact_names": bool(exact_names or tx.rules.read.exact_names)})
            if not is_new and not exist_ok:
                raise ConflictError(f"{league._database.name} is already a league. Choose another name.")
            if wanted is not None and league._database.ask(Transaction).rules != wanted:
                raise ConflictError(f"{league._database.name} has other rules. Leave `rules` out, or call set_rules.")
            if exact_names and not naming_of(league).exact:
                raise ConflictError(f"{league._database.name} was made without exact names. Make a new league for ids.")
        except BaseException:
            league.close()
            raise
        return league

    def close(self) -> None:
        """Let go of the database. Every write has already been saved."""
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<League: {self._database.name}>"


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
        entries = tx.head.entries
        if tx.head.rules and tx.head.engine != tx.engine:
            rewind.rebuild(tx)
        try:
            yield tx
            ranking.keep_up(tx)
            moves.keep(tx, entries)
            tx.save()
        except UnicodeEncodeError as error:
            raise DataError("a label or a setting holds a character that is not text. Retype it.") from error


@contextmanager
def in_bulk() -> Iterator[None]:
    """For a write that makes millions of small objects and no cycles, which Python would search again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def naming_of(league: Handle) -> Naming:
    return league._database.ask(Transaction).naming
