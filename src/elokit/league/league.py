"""A league: a ledger of results, and the ratings that follow from it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Self, TextIO

from elokit.league.writes import settings
from elokit.league.methods.games import GameMethods
from elokit.league.methods.players import PlayerMethods
from elokit.league.methods.settings import SettingMethods
from elokit.league.methods.boards import BoardMethods
from elokit.league.methods.upkeep import UpkeepMethods
from elokit.engine.job import Job, rating_rules
from elokit.league.errors import ConflictError
from elokit.league.handle import reading, writing
from elokit.league.log import archive, audit
from elokit.league.queries.view import LeagueView
from elokit.league.receipt import Receipt
from elokit.league.store import codec
from elokit.league.store.database import Database
from elokit.league.store.transaction import Transaction
from elokit.model.atomic import replacing
from elokit.model.errors import UsageError
from elokit.model.game import Game
from elokit.model.games import Games
from elokit.model.reading import ReadOptions
from elokit.model.start import Start
from elokit.model.times import When
from elokit.systems.loader import RulesSource
from elokit.systems.loader import rules as load_rules


class League(LeagueView, GameMethods, PlayerMethods, SettingMethods, BoardMethods, UpkeepMethods):
    """A ledger of results in a database, and the ratings that follow from it. `League.open` gives one.

    Any number of threads and processes may share a league, and a write happens whole or not at all. Each write takes
    `by`, the name that the log gives as its author. With `preview`, nothing is kept, and the receipt says what would
    have happened.
    """

    @classmethod
    def open(
        cls,
        address: str | os.PathLike[str],
        *,
        rules: RulesSource | None = None,
        create: bool = True,
        exist_ok: bool = True,
    ) -> Self:
        """Open a league, or make one.

        Args:
            address: A file, or a postgresql:// URL.
            rules: Those of a new league, by default `elo`. If they are given for an old one, they must be its own.
            create: Whether to make the league if none is there.
            exist_ok: Whether one may be there already.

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
            if not is_new and not exist_ok:
                raise ConflictError(f"{league._database.name} is already a league. Choose another name.")
            if wanted is not None and league.rules != wanted:
                raise ConflictError(f"{league._database.name} has other rules. Leave `rules` out, or call set_rules.")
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
