"""Cups, rounds and their fixtures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from elokit.league.cup import FORMATS, KNOCKOUT, ROUND, Cup
from elokit.league.handle import Handle, reading, writing
from elokit.league.queries.cups import cup_from, row_named, stored_cups
from elokit.league.queries.standings import StoredPools
from elokit.league.receipt import Receipt
from elokit.league.writes import cups, results
from elokit.model.errors import UsageError, listing
from elokit.model.game import Team, team_names
from elokit.model.games import Games
from elokit.model.times import When
from elokit.systems.loader import RulesSource, rules


class CupMethods(Handle):
    def add_cup(
        self,
        name: str | None,
        players: Sequence[Team] = (),
        *,
        format: str = KNOCKOUT,
        pool: str | None = None,
        legs: int = 1,
        board: RulesSource | None = None,
        newcomers: bool = False,
        by: str = "",
        **options: Any,
    ) -> Cup:
        """Draw a cup, seeded by rating; or deal one round, and keep it until its results are in.

        Args:
            name: What the cup is called. A round takes None, and is given a name.
            players: Names, or teams such as "Ann+Bob". By default, everyone who is ranked in the pool.
            format: "knockout", "round-robin", or "round" for what `match` would deal.
            pool: Where its games are rated. By default, where a new game would go.
            legs: How often each pair meets in a round-robin.
            board: The `league-table` rules that count a round-robin. By default a win is 3 points and a draw 1.
            newcomers: Take an unknown name for a new player, and not for a mistake.
            **options: For a round, those of `match`, such as `teams` or `size`.

        Returns:
            The cup, with its fixtures.
        """
        if format not in FORMATS:
            raise UsageError(f"format is {format!r:.60}. Choose one of: {', '.join(FORMATS)}.")
        if isinstance(players, str):
            raise UsageError("give the players as a list of names.")
        if format != ROUND and options:
            raise UsageError(f"only a round takes {listing(options)}.")
        if format == ROUND and (name is not None or legs != 1 or board is not None):
            raise UsageError("a round takes no name, legs or board.")
        chosen = None if board is None else rules(board)
        with writing(self, by) as tx:
            if format != ROUND:
                return cups.add_cup(tx, name or "", players, format, pool, legs=legs, board=chosen, newcomers=newcomers)
            names = team_names([name for each in players for name in team_names(each)]) if players else ()
            StoredPools(tx).spellings(None, names, strict=not newcomers)
            return cups.deal_round(tx, names, pool, options)

    def cups(self) -> list[Cup]:
        """Every cup, and the rounds that are kept, the latest first."""
        with reading(self) as tx:
            return [cup_from(tx, row) for row in stored_cups(tx)]

    def cup(self, name: str) -> Cup:
        """The cup or round of this `name`, whatever its case."""
        with reading(self) as tx:
            return cup_from(tx, row_named(tx, name))

    def remove_cup(self, name: str, *, by: str = "") -> None:
        """Drop the cup or round of this `name`. The games that were played in it stay."""
        with writing(self, by) as tx:
            cups.remove_cup(tx, name)

    def record_fixture(
        self,
        id: str,
        winner: Team | None = None,
        *,
        scores: Sequence[float] | None = None,
        draw: bool = False,
        date: When | None = None,
        by: str = "",
    ) -> Receipt:
        """Record the game of the fixture with this `id`. The same result again does nothing.

        Give the `winner`, or `draw`, or `scores` in the order of the fixture's sides. The `date` is now by default.
        For any other result, `record` a game under the fixture's id. `amend` and `void` take that id too.

        Returns:
            A receipt, as `record` does.
        """
        with writing(self, by) as tx:
            game = cups.played(tx, id, winner, scores, date, draw=draw)
            return results.record(tx, Games.of([game], exact_names=tx.naming.exact))
