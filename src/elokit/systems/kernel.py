"""What a kernel is given, and the scalar helpers that all kernels share.

A kernel is three plain functions, which run both interpreted and compiled:

    enter(c, g, s, game, player, terms)   idle time and new seasons; called for every seat before its period
    expect(c, g, s, game, side, other)    the expected score of one side against another
    step(c, g, s, first, end, terms)      rates games first..end-1: reads every player, then writes

`c` is the system's constants, `g` the `Flat` games and `s` the `State`. So that both ways give the same
bits: use arrays only by `len` and by element, allocate nothing, write `x * x` and `sqrt`, and never let `exp`
overflow or a divisor reach zero. `terms` is None unless an explanation is wanted; what stands under
`if terms is not None:` is dropped before compiling, so it may be any Python.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

Array: TypeAlias = Any  # A numpy array when compiled; a memoryview, which indexes faster, when interpreted.
Function = TypeVar("Function", bound=Callable[..., Any])

# The columns that every player's row starts with. A system's own columns follow, from OWN.
COMMON_FIELDS = (
    "rating",
    "deviation",
    "games",
    "wins",
    "draws",
    "losses",
    "peak",
    "last_played",
    "earlier_rating",  # Before the last day of play.
    "established",  # 1 for a starting rating that came without a count of games.
)
RATING, DEVIATION, GAMES, WINS, DRAWS, LOSSES, PEAK, LAST_PLAYED, EARLIER_RATING, ESTABLISHED, OWN = range(11)

# Likewise for the numbers that belong to a whole pool. These three measure its tendency to draw.
COMMON_POOL_FIELDS = ("duels", "sampled_draws", "sampled_closeness")
DUELS, SAMPLED_DRAWS, SAMPLED_CLOSENESS, POOL_OWN = range(4)

LN_10 = math.log(10)
JITABLE: list[Callable[..., Any]] = []


class Flat(NamedTuple):
    """The columns of `Games`. A missing column is empty: use the helpers below."""

    side_start: Array
    seat_start: Array
    player: Array
    place: Array
    score: Array
    home: Array
    shootout: Array
    listed: Array
    time: Array
    played: Array
    left: Array
    facts: Array  # [game, column]: whatever the rules worked out from the labels.


class State(NamedTuple):
    players: Array  # [player, field]
    pool: Array
    work: Array  # Scratch: a row for each player, or for each seat of a period, whichever is more.
    before: Array  # Ratings at the start of this period, by seat counted from the period's first.
    counted: Array  # Indexed likewise. A step clears it where a game is not rated for that player.
    house: Any = None  # The constants of any house rules.


@dataclass(frozen=True)
class Kernel:
    enter: Callable[..., None]
    expect: Callable[..., float]
    step: Callable[..., None]
    work_columns: int = 1
    microseconds: float | None = None  # Interpreted time for one seat. None is never compiled.
    inner: Kernel | None = None  # The kernel that this one wraps.


def jitable(function: Function) -> Function:
    """Mark a function as callable from compiled code. Nothing happens until numba is needed."""
    JITABLE.append(function)
    return function


@jitable
def nothing_on_entry(c: Any, g: Flat, s: State, game: int, player: int, terms: Any) -> None:
    """The `enter` of a system in which ratings rest between games."""


@jitable
def logistic(x: float) -> float:
    if x < -700.0:  # exp would overflow.
        return 0.0
    return 1.0 / (1.0 + math.exp(-x))


@jitable
def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


@jitable
def round_half_away(value: float) -> float:
    """To a whole number, halves away from zero. The nudge keeps a half that a sum has shaved."""
    size = abs(value) + (0.5 + 1e-9)
    whole = size - size % 1.0
    return whole if value >= 0.0 else 0.0 - whole


@jitable
def outcome(g: Flat, side: int, other: int) -> float:
    """1 for a win over the other side, 0.5 for a draw, 0 for a loss."""
    return 0.5 * (int(g.place[side] < g.place[other]) + int(g.place[side] <= g.place[other]))


@jitable
def score_of(g: Flat, side: int) -> float:
    return g.score[side] if len(g.score) else math.nan


@jitable
def at_home(g: Flat, side: int) -> float:
    return 1.0 if len(g.home) and g.home[side] else 0.0


@jitable
def won_shootout(g: Flat, side: int) -> bool:
    return len(g.shootout) > 0 and bool(g.shootout[side])


@jitable
def has_left(g: Flat, seat: int) -> bool:
    return len(g.left) > 0 and bool(g.left[seat])


@jitable
def time_of(g: Flat, game: int) -> float:
    return g.time[game] if len(g.time) else math.nan


@jitable
def fact(g: Flat, game: int, column: int) -> float:
    return g.facts[game, column] if len(g.facts) else math.nan


@jitable
def team_size(g: Flat, side: int) -> int:
    return g.seat_start[side + 1] - g.seat_start[side]  # type: ignore[no-any-return]


@jitable
def team_mean(g: Flat, s: State, side: int, field: int) -> float:
    first, end = g.seat_start[side], g.seat_start[side + 1]
    total: float = s.players[g.player[first], field]
    if end - first == 1:
        return total
    for seat in range(first + 1, end):
        total += s.players[g.player[seat], field]
    return total / team_size(g, side)
