"""One event as an arbiter sees it: each player's games, their points, and what the rules made of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from elokit.chess.sheets import completed, sheet_of_event
from elokit.formats.chess.sheet import Row, Sheet
from elokit.model.errors import UnknownError, UsageError, did_you_mean, listing
from elokit.model.games import Games
from elokit.model.remedies import option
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
    printed_rating: float | None = None  # From the file or the starting ratings.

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

    @property
    def planned_rounds(self) -> int | None:
        return self.sheet.planned_rounds if self.sheet else None

    @cached_property
    def field_size(self) -> int:
        """How many played at least one game."""
        return sum(bool(entry.played) for entry in self.entries)

    @cached_property
    def is_round_robin(self) -> bool:
        """Either the file says so, or everybody has met everybody."""
        if self.sheet and self.sheet.round_robin:
            return True
        pairs = {frozenset((entry, meeting.opponent)) for entry in self.entries for meeting in entry.meetings}
        return len(pairs) == math.comb(len(self.entries), 2)

    @property
    def choice_of_event(self) -> str | None:
        """If these are several events, how to take one."""
        if len(set(self.names)) > 1:
            return f"Choose with {option(event=...)}: {listing(map(repr, dict.fromkeys(self.names)))}."
        by_date = f"These games are months apart. Choose some, as in {option(where='date>=2026-03-01')}."
        return by_date if len(self.names) > 1 else None

    def as_sheet(self, subject: str) -> Sheet:
        """The event in full, whatever it was read from. `subject` begins the refusal of several events."""
        if self.choice_of_event:
            raise UsageError(f"{subject} for one event. {self.choice_of_event}")
        return self._as_sheet

    @cached_property
    def _as_sheet(self) -> Sheet:
        """Rules that start everyone afresh have ratings of their own, which are not the paperwork's."""
        rows = [e.row if self.rules.uses_entrants else replace(e.row, rating=e.printed_rating) for e in self.entries]
        if self.sheet:
            by_name = {row.name: row for row in rows}
            sheet = replace(self.sheet, rows=[by_name[row.name] for row in self.sheet.rows])
        else:
            sheet = sheet_of_event(rows, self.games)
        return completed(replace(sheet, round_robin=sheet.round_robin or (self.is_round_robin and not sheet.is_swiss)))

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
