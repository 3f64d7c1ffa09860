"""Recording, importing and correcting games."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Unpack

from elokit.league.handle import Handle, writing
from elokit.league.log import archive
from elokit.league.receipt import Receipt
from elokit.league.store import codec
from elokit.league.store.transaction import Transaction
from elokit.league.writes import importing, places, results
from elokit.model.errors import UsageError
from elokit.model.game import Game
from elokit.model.games import Games
from elokit.model.options import ReadKeywords


class GameMethods(Handle):
    def record(
        self, game: Game | Iterable[Game], *, id: str | None = None, preview: bool = False, by: str = ""
    ) -> Receipt:
        """Add a game of any date, or several together.

        Args:
            game: A `Game`, or several.
            id: An id for a single game. Sending the same game again under its id does nothing.

        Returns:
            A receipt with the games' `ids`, what they did to their players, and everyone who `moved`.
        """
        if id is not None:
            if not isinstance(game, Game) or game.id not in (None, id):
                raise UsageError("`id` is for a single game that has none of its own.")
            game = replace(game, id=codec.checked_id(id))
        games = [game] if isinstance(game, Game) else list(game)
        if not all(isinstance(each, Game) for each in games):
            raise UsageError("`record` takes Game objects. For a file or a frame, use `import_games`.")
        with writing(self, by, preview=preview) as tx:
            for each in games:
                places.check(each.sides, lower_wins=tx.lower_wins(each.pool))
            return results.record(tx, Games.of(games, exact_names=tx.naming.exact))

    def import_games(
        self,
        source: Any,
        *,
        start: Any = None,
        append: bool = False,
        preview: bool = False,
        by: str = "",
        **options: Unpack[ReadKeywords],
    ) -> Receipt:
        """Add those games of a file or frame that the league lacks, or restore an export to an empty league.

        Args:
            source: Anything that `elokit.read` takes, or a file that `export` wrote.
            start: Starting ratings, as `elokit.rate` takes them.
            append: A game is new even if the league has its like, unless it has its id too.
            **options: Those of `elokit.read`.

        Returns:
            A receipt with an id for each row, how many were `added`, the reader's `notes`, and who `moved`.
        """
        from elokit.formats.jobs import job_from, league_address

        if archive.is_export(source):
            if start is not None or append or options:
                raise UsageError("an export is restored as it is, and takes no starting ratings or other options.")
            with writing(self, by, preview=preview) as tx:
                return archive.restore(tx, source)
        address, rules = league_address(source), self._database.ask(Transaction).rules
        opened: Any = nullcontext(source) if address is None else self.open(address, create=False)
        with opened as ready:
            job = job_from(ready, rules, start=start, reading=options)
        if job.earlier is not None:
            raise UsageError("a league starts from ratings, not from saved state. Give a file of player,rating.")
        with writing(self, by, preview=preview) as tx:
            return importing.import_games(tx, job.games, job.starts, append=append)

    def amend(self, id: str, game: Game, *, preview: bool = False, by: str = "") -> Receipt:
        """Put `game` in place of the one with this `id`, void or not. Returns a receipt of its changes and who moved.

        If `game` has no date or pool, it keeps the old one's.
        """
        with writing(self, by, preview=preview) as tx:
            return results.amend(tx, id, game)

    def void(self, id: str, *, preview: bool = False, by: str = "") -> Receipt:
        """Rate the league as if the game with this `id` had never been. Returns a receipt of who moved."""
        with writing(self, by, preview=preview) as tx:
            return results.void(tx, id)
