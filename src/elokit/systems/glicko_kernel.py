"""The arithmetic that Glicko, Glicko-2 and Lichess share, in rating points (Glickman 1999 and 2012).

Rooms and teams are our extension, and leave a duel as published. Each side meets every other, and a team plays
at its mean rating.
"""

from __future__ import annotations

import math
from typing import Any

from elokit.systems.kernel import (
    DEVIATION,
    LN_10,
    OWN,
    RATING,
    Flat,
    State,
    at_home,
    jitable,
    logistic,
    outcome,
    team_mean,
    team_size,
)
from elokit.systems.terms import Terms

Q = LN_10 / 400  # One rating point on Glicko-2's own scale: 1 / 173.7178.
AGED_TO, VOLATILITY = OWN, OWN + 1  # The first of a player's own columns. Glicko has no volatility.
SURPRISE, INFORMATION, WAITING, STRENGTH, VARIANCE = range(5)  # Scratch: three by player, then two by side.
WORK_COLUMNS = 5

_DAMPING = 3 * Q * Q / (math.pi * math.pi)
_CONVERGED = 1e-6
_MOST_ROUNDS = 1000


@jitable
def damping(variance: float) -> float:
    """g: how far doubt about the ratings flattens the curve."""
    return 1.0 / math.sqrt(1.0 + _DAMPING * variance)


@jitable
def team_variance(g: Flat, s: State, side: int) -> float:
    """The variance of a side's mean rating."""
    total, size = 0.0, team_size(g, side)
    for seat in range(g.seat_start[side], g.seat_start[side + 1]):
        total += s.players[g.player[seat], DEVIATION] * s.players[g.player[seat], DEVIATION]
    return total if size == 1 else total / (size * size)


@jitable
def strength(g: Flat, s: State, side: int, home: float) -> float:
    return team_mean(g, s, side, RATING) + home * at_home(g, side)


@jitable
def forecast(g: Flat, s: State, side: int, other: int, home: float) -> float:
    """A forecast allows for the doubt about both sides. An update allows only for the opponent's."""
    lead = strength(g, s, side, home) - strength(g, s, other, home)
    return logistic(Q * damping(team_variance(g, s, side) + team_variance(g, s, other)) * lead)


@jitable
def expect(c: Any, g: Flat, s: State, game: int, side: int, other: int) -> float:
    return forecast(g, s, side, other, c.home)


@jitable
def widen(s: State, player: int, variance: float, limit: float, terms: Terms | None) -> None:
    """Add doubt for time gone by. The limit stops growth; it does not cut a larger deviation that was given."""
    was = s.players[player, DEVIATION]
    if variance > 0.0 and was < limit:
        s.players[player, DEVIATION] = min(math.sqrt(was * was + variance), limit)
        if terms is not None and s.players[player, DEVIATION] - was >= 0.1:
            terms.add(player, "aged", was=was, now=s.players[player, DEVIATION])


@jitable
def gather(g: Flat, s: State, game: int, home: float, terms: Terms | None) -> None:
    """Add a game to its players' sums: surprise is Σ g (s − E), and information is Σ g² E (1 − E)."""
    first = g.side_start[game]
    sides = g.side_start[game + 1] - first
    for i in range(sides):
        s.work[i, STRENGTH] = strength(g, s, first + i, home)
        s.work[i, VARIANCE] = team_variance(g, s, first + i)
    # A room's pairs all rest on one performance. Among equals, a player's total of wins varies (n + 1) / 3 times
    # as much as it would in separate games, so each pair counts for the inverse of that.
    weight = 3.0 / (sides + 1)
    for i in range(sides):
        share = 1.0 / team_size(g, first + i)
        for seat in range(g.seat_start[first + i], g.seat_start[first + i + 1]):
            player = g.player[seat]
            own = share * s.players[player, DEVIATION]
            team_mates = max(s.work[i, VARIANCE] - own * own, 0.0)
            s.work[player, WAITING] = 1.0
            for j in range(sides):
                if j != i:
                    flattened = damping(team_mates + s.work[j, VARIANCE])
                    expected = logistic(Q * flattened * (s.work[i, STRENGTH] - s.work[j, STRENGTH]))
                    slope = share * flattened
                    surprise = weight * slope * (outcome(g, first + i, first + j) - expected)
                    s.work[player, SURPRISE] += surprise
                    s.work[player, INFORMATION] += weight * slope * slope * expected * (1.0 - expected)
                    if terms is not None:
                        _record_opponent(g, s, player, first + i, first + j, expected, surprise, terms)
            if terms is not None:
                _record_setting(g, s, game, player, first + i, weight, home, terms)


@jitable
def update(s: State, player: int, variance: float, terms: Terms | None) -> tuple[float, float]:
    """Spend the player's sums on a prior of this variance. Gives the change of rating and the new deviation."""
    variance /= 1.0 + Q * Q * variance * s.work[player, INFORMATION]
    change = Q * variance * s.work[player, SURPRISE]
    s.work[player, SURPRISE] = s.work[player, INFORMATION] = s.work[player, WAITING] = 0.0
    if terms is not None:
        terms.by_player[player] = [
            term._replace(points=Q * variance * term.values["surprise"]) if term.kind == "opponent" else term
            for term in terms.by_player[player]
        ]
    return change, math.sqrt(variance)


@jitable
def store(s: State, player: int, rating: float, deviation: float, terms: Terms | None) -> None:
    if terms is not None:
        terms.add(player, "deviation", was=s.players[player, DEVIATION], now=deviation)
    s.players[player, RATING] = rating
    s.players[player, DEVIATION] = deviation


@jitable
def _imbalance(s: State, player: int, tau: float, x: float, variance: float) -> float:
    """Glicko-2's f, where σ′² is `variance` = σ² eˣ. It is multiplied through by 1 / v², which may be zero."""
    phi, information = Q * s.players[player, DEVIATION], s.work[player, INFORMATION]
    damped = 1.0 / (1.0 + information * (phi * phi + variance))
    surprise = s.work[player, SURPRISE] * damped
    return float(0.5 * variance * (surprise * surprise - information * damped) * tau * tau - x)


@jitable
def new_volatility(s: State, player: int, tau: float, limit: float) -> float:
    """Step 5 of Glicko-2, by the Illinois method, with x counted from ln σ². It never rises past the limit."""
    sigma: float = s.players[player, VOLATILITY]
    square = sigma * sigma
    a, fa = 0.0, _imbalance(s, player, tau, 0.0, square)
    if fa == 0.0 or (fa > 0.0 and sigma >= limit):
        return sigma
    if fa > 0.0:
        b = 2.0 * math.log(limit / sigma)
        fb = _imbalance(s, player, tau, b, limit * limit)
        if fb >= 0.0:
            return limit
    else:
        b, fb = 0.0, fa
        while fb < 0.0:
            b -= tau
            fb = _imbalance(s, player, tau, b, square * math.exp(b))
    for _ in range(_MOST_ROUNDS):
        if abs(b - a) <= _CONVERGED or fb == 0.0:
            break
        x = a + (a - b) * fa / (fb - fa)
        fx = _imbalance(s, player, tau, x, square * math.exp(x))
        if fx * fb <= 0.0:
            a, fa = b, fb
        else:
            fa *= 0.5
        b, fb = x, fx
    return sigma * math.exp(0.5 * b)


def _record_opponent(
    g: Flat, s: State, player: int, side: int, other: int, expected: float, surprise: float, terms: Terms
) -> None:
    """The points follow in `update`, once the whole period has set the new deviation."""
    terms.add(
        player,
        "opponent",
        side=other,
        own=team_mean(g, s, side, RATING),
        rating=team_mean(g, s, other, RATING),
        deviation=math.sqrt(team_variance(g, s, other)),
        expected=expected,
        score=outcome(g, side, other),
        surprise=surprise,
    )


def _record_setting(
    g: Flat, s: State, game: int, player: int, side: int, weight: float, home: float, terms: Terms
) -> None:
    sides = range(g.side_start[game], g.side_start[game + 1])
    if len(sides) > 2:
        terms.add(player, "room", sides=len(sides), weight=weight)
    if team_size(g, side) > 1:
        terms.add(player, "team", mean=team_mean(g, s, side, RATING), size=team_size(g, side))
    for host in sides:
        if home and at_home(g, host):
            terms.add(player, "home", side=host, bonus=home)
