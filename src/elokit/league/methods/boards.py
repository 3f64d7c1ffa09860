"""Boards that count. `elokit.board(league, NAME)` reads one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from elokit.league.handle import Handle, writing
from elokit.league.receipt import Receipt
from elokit.league.writes import activities
from elokit.model.times import When
from elokit.systems.loader import RulesSource
from elokit.systems.loader import rules as load_rules


class BoardMethods(Handle):
    def set_board(self, name: str, rules: RulesSource | None, *, pool: str | None = None, by: str = "") -> None:
        """Add the board `name`, change its `rules`, or with None remove it. The activities stay.

        With `pool` it is shown beside that pool alone, and a league table counts only that pool's games.
        """
        chosen = None if rules is None else load_rules(rules).changed({} if pool is None else {"pool": pool or None})
        with writing(self, by) as tx:
            activities.set_board(tx, name, chosen)

    def record_activity(
        self, activity: Mapping[str, Any] | Iterable[Mapping[str, Any]], *, now: When | None = None, by: str = ""
    ) -> Receipt:
        """Add what players did, for the boards to count.

        Args:
            activity: One mapping or several, each with the fields of a board's file and perhaps an `id` for retries.
            now: The time of those that have none. By default it is the clock's.

        Returns:
            A receipt with their `ids`, and how many were `added`.
        """
        documents = [activity] if isinstance(activity, Mapping) else list(activity)
        with writing(self, by) as tx:
            return activities.record(tx, documents, now)

    def amend_activity(self, id: str, activity: Mapping[str, Any], *, by: str = "") -> None:
        """Change the fields given in `activity`, say to close a case. If it was struck out, it counts again."""
        with writing(self, by) as tx:
            activities.amend(tx, id, activity)

    def strike(self, id: str, *, struck: bool = True, by: str = "") -> None:
        """Strike out the activity with this `id`, or with `struck=False` let it count again."""
        with writing(self, by) as tx:
            activities.strike(tx, id, struck)

    def ban(self, player: str, *, banned: bool = True, by: str = "") -> None:
        """Count none of the player's activities, past or future, until `banned=False`. Their games are still rated."""
        with writing(self, by) as tx:
            activities.ban(tx, player, banned)
