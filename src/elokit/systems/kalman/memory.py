"""Kalman's columns, and three things that it remembers besides a rating: company, newcomers and surfaces."""

from __future__ import annotations

import math
from typing import Any

from elokit.systems.kernel import ESTABLISHED, GAMES, OWN, POOL_OWN, RATING, Flat, State, clamp, fact, jitable
from elokit.systems.leaving import playing_mean

SURFACES = 4  # Each has a slot in the pool's row, taken in order of first use.


def _slots(name: str) -> tuple[str, ...]:
    return tuple(f"{name}_{slot + 1}" for slot in range(SURFACES))


# Placed is 1 once a player has a rating, given or earned. Company is the mean rating of this season's opponents.
# On a surface a player has an edge, and has settled some share of the first variance about it.
FIELDS = ("season", "placed", "company", "company_games", *_slots("edge"), *_slots("settled"))
SEASON, PLACED, COMPANY, COMPANY_GAMES, EDGE = range(OWN, OWN + 5)
SETTLED = EDGE + SURFACES

POOL_FIELDS = (
    *("games", "home_shift", "home_information", "away_wins", "margins", "margin_square", "error_square"),
    *("gap_closed", *_slots("surface")),
)
POOL_GAMES, HOME_SHIFT, HOME_INFORMATION, AWAY_WINS, MARGINS, MARGIN_SQUARE, ERROR_SQUARE, GAP_CLOSED, SURFACE = range(
    POOL_OWN, POOL_OWN + 9
)
SEASON_KEY, SURFACE_KEY = range(2)  # The columns of a game's facts.

_NEWCOMER_GAMES = 30
_GAP_RATE = 0.2


@jitable
def note_company(g: Flat, s: State, first: int, sides: int) -> None:
    """Take the other sides' mean rating into each player's company."""
    total = 0.0
    for side in range(first, first + sides):
        total += playing_mean(g, s, side, RATING)
    for side in range(first, first + sides):
        others = (total - playing_mean(g, s, side, RATING)) / (sides - 1)
        for seat in range(g.seat_start[side], g.seat_start[side + 1]):
            player = g.player[seat]
            s.players[player, COMPANY_GAMES] += 1.0
            s.players[player, COMPANY] += (others - s.players[player, COMPANY]) / s.players[player, COMPANY_GAMES]


@jitable
def newcomer_gap(c: Any, s: State) -> float:
    return c.newcomer_gap * min(1.0, s.pool[POOL_GAMES] / c.newcomer_games) - s.pool[GAP_CLOSED]  # type: ignore[no-any-return]


@jitable
def learn_gap(c: Any, s: State, player: int, change: float) -> None:
    """Newcomers who keep rising began too low, and take their points from everyone else: so the gap closes."""
    if s.players[player, GAMES] < _NEWCOMER_GAMES and not s.players[player, ESTABLISHED]:
        widest = newcomer_gap(c, s) + s.pool[GAP_CLOSED]
        s.pool[GAP_CLOSED] = clamp(s.pool[GAP_CLOSED] + _GAP_RATE * change, min(widest, 0.0), max(widest, 0.0))


@jitable
def surface_slot(c: Any, g: Flat, s: State, game: int) -> int:
    """The slot of the game's surface, which takes a free one if it is new. -1 for none."""
    if not c.surface_variance or math.isnan(fact(g, game, SURFACE_KEY)):
        return -1
    key = fact(g, game, SURFACE_KEY) + 1.0  # A free slot holds 0.
    for slot in range(SURFACES):
        if s.pool[SURFACE + slot] == key or not s.pool[SURFACE + slot]:
            s.pool[SURFACE + slot] = key
            return slot
    return -1


@jitable
def edge_variance(c: Any, s: State, player: int, slot: int) -> float:
    return c.surface_variance * (1.0 - s.players[player, SETTLED + slot])  # type: ignore[no-any-return]


@jitable
def learn_edge(c: Any, s: State, player: int, slot: int, pull: float, information: float) -> None:
    """An edge is filtered like a rating, by its own variance."""
    variance = edge_variance(c, s, player, slot)
    s.players[player, EDGE + slot] += variance * pull
    s.players[player, SETTLED + slot] = 1.0 - variance * max(1.0 - variance * information, 0.0) / c.surface_variance
