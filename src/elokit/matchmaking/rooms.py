"""Pairs and rooms of players who are close in rating and have not met lately."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from elokit.matchmaking.constraints import Constraints, attempts, even_sizes
from elokit.model.arrays import Floats, Ints

EXACT_PLAYERS = 20
_NEIGHBOURS = 9  # In a larger field, the first search pairs a player with one of the next so many.
_ROOM_REMATCH_POINTS = 200.0  # In a room, meeting one's last opponent is as bad as a gap of this size.


def fairest_pairs(ratings: Floats, lately: Floats, constraints: Constraints, may_rest: Ints) -> Ints:
    """Each player's pair: the fewest and oldest rematches, then the least sum of squared gaps.

    Ratings are in order. `lately[i, j]` is 1 for those who have just met, falling towards 0.
    Of an odd number, one of `may_rest` is left alone.
    """
    size = len(ratings)
    cost = _squared_gaps(ratings)
    cost += 100 * size * (cost.max() + 1) * lately
    if size % 2:  # Whoever is paired with an extra, empty chair sits out.
        cost = np.pad(cost, (0, 1), constant_values=size * (cost.max() + 1))
        cost[-1, may_rest] = cost[may_rest, -1] = 0
        constraints = Constraints(np.pad(constraints.together, (0, 1)), np.pad(constraints.apart, (0, 1)))
    has_partner = np.asarray(constraints.together.any(axis=1))
    barred = constraints.apart | ((has_partner[:, None] | has_partner) & ~constraints.together)
    feasible = constraints.placed([2] * (len(cost) // 2), np.random.default_rng(0))
    reach = size if size <= EXACT_PLAYERS + 1 else _NEIGHBOURS
    group = _matched(np.where(barred, math.inf, cost), size, reach, constraints)
    return constraints.improved(feasible if group is None else group, cost)[:size]


def _matched(cost: Floats, players: int, reach: int, constraints: Constraints) -> Ints | None:
    """Dynamic programming down the list. A state is the set of later players who are already taken."""
    states: dict[int, tuple[float, Any]] = {0: (0.0, None)}
    for player in range(players):
        near = [*range(player + 1, min(player + 1 + reach, players)), *range(players, len(cost))]
        near = np.flatnonzero(constraints.together[player]).tolist() or near
        offers = [(other, 1 << other, float(cost[player, other])) for other in near if other > player]
        following: dict[int, tuple[float, Any]] = {}
        for taken, (total, path) in states.items():
            if taken >> player & 1:
                moves = [(taken ^ 1 << player, total, path)]
            else:
                moves = [(taken | bit, total + c, (player, other, path)) for other, bit, c in offers if not taken & bit]
            for state, new_total, new_path in moves:
                if new_total < following.get(state, (math.inf,))[0]:
                    following[state] = new_total, new_path
        states = following
    if not states:
        return None
    group, path = np.zeros(len(cost), np.intp), min(states.values(), key=lambda state: state[0])[1]
    for pair in range(len(cost) // 2):
        player, other, path = path
        group[[player, other]] = pair
    return group


def fairest_rooms(ratings: Floats, most: int, lately: Floats, constraints: Constraints) -> Ints:
    """Each player's room, in as few rooms of at most `most` as will hold them. Ratings are in order."""
    random, sizes = np.random.default_rng(0), even_sizes(len(ratings), math.ceil(len(ratings) / most))
    cost = _squared_gaps(ratings) + _ROOM_REMATCH_POINTS**2 * lately
    starts: list[Ints] = [] if constraints.bound.any() else [np.repeat(np.arange(len(sizes)), sizes)]
    starts += [constraints.placed(sizes, random) for _ in range(attempts(len(ratings)) - len(starts))]
    found = (constraints.improved(start, cost) for start in starts)
    return min(found, key=lambda room: float(cost[room[:, None] == room].sum()))


def _squared_gaps(ratings: Floats) -> Floats:
    return (ratings[:, None] - ratings) ** 2
