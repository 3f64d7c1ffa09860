"""Kalman's columns, and what it remembers besides a rating: the company that a player keeps, and surfaces."""

from __future__ import annotations

import math
from typing import Any

from elokit.systems.kernel import OWN, POOL_OWN, RATING, Flat, State, fact, jitable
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
    *_slots("surface"),
)
POOL_GAMES, HOME_SHIFT, HOME_INFORMATION, AWAY_WINS, MARGINS, MARGIN_SQUARE, ERROR_SQUARE, SURFACE = range(
    POOL_OWN, POOL_OWN + 8
)
SEASON_KEY, SURFACE_KEY = range(2)  # The columns of a game's facts.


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
