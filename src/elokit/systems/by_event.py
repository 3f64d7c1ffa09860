"""Rating by event: a period's duels are rated together, from the records as the period found them.

A rulebook gives a `PlayerRecord`, a function that rates one period's scorecards, and, unless each event is
a period, a `schedule`. Game n has seats (and sides) 2n and 2n + 1, so seat ^ 1 is the opponent.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from elokit.model.arrays import Floats, Ints, Labels
from elokit.model.games import Games
from elokit.systems.base import Rewind, SteppingRules
from elokit.systems.events import Event, events_of
from elokit.systems.kernel import Flat, State, outcome
from elokit.systems.records import PlayerRecord
from elokit.systems.terms import Terms

RecordT = TypeVar("RecordT", bound=PlayerRecord)


class Schedule(NamedTuple):
    """By game. Periods are rated in order of `closes`, so a change leaves all that close earlier as they were."""

    closes: Floats | Ints  # The same whatever other events are among the games.
    period: Ints  # Tells apart, and orders, the periods that close together.


@dataclass(frozen=True, kw_only=True)
class EventRules(SteppingRules):
    rewind: ClassVar[Rewind] = Rewind.EVENT
    duels_only: ClassVar[bool] = True
    carries: ClassVar[bool] = False
    pause_days: ClassVar[int] = 90  # After a longer pause, the same name is another event.

    def events(self, games: Games) -> list[Event]:
        return events_of(games, pause_days=self.pause_days)

    def schedule(self, games: Games) -> Schedule:
        """Event by event, in the order in which they ended. Games that name no event make one for each day."""
        events = self.events(games)
        period = Labels.of(event.key or str(event.end) for event in events).codes
        return Schedule(np.nan_to_num([event.end for event in events]), period)

    def periods(self, games: Games) -> Ints:
        return self.schedule(games).period

    def arranged(self, games: Games) -> Games:
        if not len(games):
            return games
        closes, period = self.schedule(games)
        return games.take(np.lexsort((period, closes)))


@dataclass
class Scorecard(Generic[RecordT]):
    """One player's period. Changes to `record` are saved once every player has been rated."""

    player: int
    record: RecordT
    terms: Terms | None
    seats: list[int] = field(default_factory=list)
    left_out: list[int] = field(default_factory=list)  # The seats whose games are not rated for this player.

    def note(self, kind: str, points: float | None = None, **values: Any) -> None:
        """Add a line to the explanation, if one is wanted."""
        if self.terms is not None:
            self.terms.add(self.player, kind, points, **values)

    def leave_out(self, g: Flat, seat: int, why: str | None, **values: Any) -> None:
        self.left_out.append(seat)
        self.note("unrated", side=seat ^ 1, score=outcome(g, seat, seat ^ 1), why=why, **values)


def event_step(
    record: type[RecordT], rate: Callable[[Any, Flat, State, range, list[Scorecard[RecordT]]], None]
) -> Callable[..., None]:
    """A kernel's `step`, made from `rate(c, g, s, games, scorecards)`."""

    def step(c: Any, g: Flat, s: State, first: int, end: int, terms: Terms | None) -> None:
        cards: dict[int, Scorecard[RecordT]] = {}
        for seat in range(2 * first, 2 * end):
            if (player := g.player[seat]) not in cards:
                cards[player] = Scorecard(player, record.of(row_of(s, player)), terms)
            cards[player].seats.append(seat)
        rate(c, g, s, range(first, end), list(cards.values()))
        for player, card in cards.items():
            card.record.save(row_of(s, player))
            for seat in card.left_out:
                s.counted[seat - 2 * first] = False

    return step


def row_of(s: State, player: int) -> Floats:
    row: Floats = s.players.obj[player]
    return row


def seat_of(g: Flat, game: int, player: int) -> int:
    return 2 * game + int(g.player[2 * game] != player)
