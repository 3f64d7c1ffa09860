"""What the rulebooks that rate by event have in common: who may enter, and how a player's games are seen."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, NoReturn

from elokit.model.arrays import Floats
from elokit.model.errors import counted, listing, warn
from elokit.model.games import Games
from elokit.model.remedies import option, rule_setting
from elokit.model.start import UnratedError
from elokit.model.times import DAY, day_of
from elokit.systems.by_event import EventRules, Scorecard, seat_of
from elokit.systems.kernel import EARLIER_RATING, ESTABLISHED, GAMES, PEAK, RATING, Flat, State, outcome
from elokit.systems.settings import setting
from elokit.systems.terms import Terms

NEEDS_START = "Refuse a newcomer who has no starting rating. If false, they begin at `start`."


class Meeting(NamedTuple):
    """One game, as one of its players saw it."""

    seat: int
    opponent: int
    score: float

    @property
    def game(self) -> int:
        return self.seat // 2

    def told(self) -> dict[str, Any]:
        """The values by which a line of an explanation names the opponent and the result."""
        return {"side": self.seat ^ 1, "score": self.score}


@dataclass(frozen=True, kw_only=True)
class Rulebook(EventRules):
    """Newcomers are unrated until their first event. A rating printed beside their game stands in for a start."""

    is_for_one_game = True
    uses_entrants = True
    longest_event_days: ClassVar[float] = math.inf  # A longer one is probably several under one name.

    provisional_games: int = setting(0, "A rating is marked provisional below this many games.", at_least=0)

    def newcomer(self) -> Floats:
        row = super().newcomer()
        row[[RATING, PEAK, EARLIER_RATING]] = math.nan
        return row

    def check_history(self, games: Games) -> None:
        for game, event in enumerate(self.events(games)):
            if (days := (event.end - event.start) / DAY + 1) > self.longest_event_days:
                name = games.label("event", game) or games.label("kind", game)
                warn(
                    f"{name!r} runs for {counted(days, 'day')} from {day_of(event.start)}, and is rated as one event. "
                    "If it is several, give each its own name in an event column."
                )
                return


def meetings(g: Flat, seats: Sequence[int]) -> list[Meeting]:
    return [Meeting(seat, g.player[seat ^ 1], outcome(g, seat, seat ^ 1)) for seat in seats]


def take_printed_rating(c: Any, g: Flat, s: State, game: int, player: int, terms: Terms | None) -> None:
    """A kernel's `enter`. As with a start, a rating without a count of games is an established one."""
    printed = g.listed[seat_of(g, game, player)] if len(g.listed) else math.nan
    if math.isnan(s.players[player, RATING]) and not math.isnan(printed):
        s.players[player, RATING] = s.players[player, PEAK] = printed
        s.players[player, ESTABLISHED] = float(not s.players[player, GAMES])


def refuse_unrated(games: Games, cards: Sequence[Scorecard[Any]], why: str) -> NoReturn:
    names = listing((repr(games.names[card.player]) for card in cards), 20)
    message = (
        f"{names} {'needs' if len(cards) == 1 else 'need'} a starting rating: {why}. "
        f"Give each one with {option(start=...)}, or one for all with {rule_setting(needs_start=False, start=...)}."
    )
    error = UnratedError(games.problem(cards[0].seats[0] // 2, message))
    error.players = tuple(games.names[card.player] for card in cards)
    raise error


def round_half_up(value: float) -> float:
    """The nudge keeps a half that a sum has shaved."""
    return float(math.floor(value + 0.5 + 1e-9))
