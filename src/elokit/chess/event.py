"""One event as an arbiter sees it: each player's games, their points, and what the rules made of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from elokit.formats.chess.sheet import Row, Sheet
from elokit.model.errors import UnknownError, did_you_mean
from elokit.model.games import Games
from elokit.systems.base import RatingRules
from elokit.systems.fide.editions import Edition
from elokit.systems.terms import Term


class Meeting(NamedTuple):
    """A game, from one player's side of the board."""

    round: int
    opponent: Entry
    rating: int | None  # The opponent's.
    half_points: int
    minutes: float | None  # For 60 moves.


@dataclass(eq=False)
class Entry:
    """One player's event."""

    row: Row
    played: list[Meeting] = field(default_factory=list, repr=False)
    forfeit_wins: list[Meeting] = field(default_factory=list, repr=False)
    allocated_byes: set[int] = field(default_factory=set)  # Their rounds.
    points: float = 0.0  # In the standings, so with byes and forfeits.
    terms: list[Term] = field(default_factory=list)  # The rules' account of the change.
    change: float | None = None  # Summed over the periods that hold the event.
    new_rating: float | None = None
    peak: float | None = None

    @property
    def score(self) -> float:
        """The points made at the board."""
        return sum(meeting.half_points for meeting in self.played) / 2

    @property
    def meetings(self) -> list[Meeting]:
        return [*self.played, *self.forfeit_wins]


@dataclass(frozen=True)
class Event:
    rules: RatingRules
    edition: Edition
    entries: Sequence[Entry]
    games: Games  # This event's alone, with its byes.
    sheet: Sheet | None  # None for games that did not come from a TRF or a crosstable.
    names: Sequence[str]  # More than one if several events are taken together.
    variant: str | None

    @cached_property
    def rounds(self) -> int:
        return max((meeting.round for entry in self.entries for meeting in entry.meetings), default=0)

    @cached_property
    def is_round_robin(self) -> bool:
        """Either the file says so, or everybody has met everybody."""
        if self.sheet and self.sheet.round_robin:
            return True
        pairs = {frozenset((entry, meeting.opponent)) for entry in self.entries for meeting in entry.meetings}
        return len(pairs) == math.comb(len(self.entries), 2)

    def entry(self, player: str) -> Entry:
        """By name, FIDE id or starting number, or by words that only one name has."""
        key = self.games.naming.key

        def words(name: str) -> set[str]:
            return set(key(name).replace(",", " ").split())

        ways: list[Callable[[Row], bool]] = [
            lambda row: key(row.name) == key(player),
            lambda row: row.fide_id == player,
            lambda row: self.sheet is not None and str(row.number) == player,
            lambda row: words(player) <= words(row.name),
        ]
        for fits in ways:
            if len(found := [entry for entry in self.entries if fits(entry.row)]) == 1:
                return found[0]
        hint = did_you_mean(player, (entry.row.name for entry in found or self.entries))
        raise UnknownError(f"{'several players are' if found else 'nobody is'} called {player!r}.{hint}")
