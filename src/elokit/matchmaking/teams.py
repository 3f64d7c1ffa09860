"""The fairest teams: sizes differ by at most one, and the strongest average is nearest to the weakest."""

from __future__ import annotations

import math

import numpy as np

from elokit.matchmaking.constraints import Constraints, attempts, even_sizes
from elokit.model.arrays import Flags, Floats, Ints

EXACT_PLAYERS = 20
_NOISE = 1e-9
_STEPS_BEFORE_TIGHTENING = 300
_TESTS_AT_A_TIME = 2_000_000


def fairest_teams(ratings: Floats, count: int, constraints: Constraints) -> Ints:
    """Each player's team. Above `EXACT_PLAYERS` it is the best that swapping finds."""
    random, sizes = np.random.default_rng(0), even_sizes(len(ratings), count)
    lead = ratings - ratings.mean()
    cost = np.outer(lead, lead)  # Summed within teams, this is the square of each team's total lead.
    found = (constraints.improved(constraints.placed(sizes, random), cost) for _ in range(attempts(len(ratings))))
    best = min(found, key=lambda team: gap(ratings, team))
    return best if len(ratings) > EXACT_PLAYERS else _Search(lead, sizes, constraints, best).finished()


def gap(ratings: Floats, team: Ints) -> float:
    return float(np.ptp(np.bincount(team, ratings) / np.bincount(team)))


class _Search:
    """Branch and bound, a whole team at a time, over every team that could be part of a fairer split."""

    def __init__(self, lead: Floats, sizes: list[int], constraints: Constraints, known: Ints) -> None:
        self.lead, self.sizes, self.best, self.gap = lead, sizes, known, gap(lead, known)
        self.seen: set[tuple[int, float, float]] = set()
        self.low = self.high = 0.0  # Averages that every fairer split spans.
        masks = np.arange(1 << len(lead), dtype=np.int32)
        masks = masks[np.isin(np.bitwise_count(masks), sizes)]
        for first, second in np.argwhere(np.triu(constraints.together)):
            masks = masks[(masks >> first ^ masks >> second) & 1 == 0]
        for first, second in np.argwhere(np.triu(constraints.apart)):
            masks = masks[masks >> first & masks >> second & 1 == 0]
        self.members = np.column_stack([(masks >> player & 1).astype(bool) for player in range(len(lead))])
        self.masks, self.size = masks, np.bitwise_count(masks).astype(int)
        self.total = self.members @ lead
        # Equal players are interchangeable. Teams that differ only in them get one signature, and are tried once.
        keys = [(rating, player if constraints.bound[player] else -1) for player, rating in enumerate(lead.tolist())]
        digit = {key: math.prod(keys.count(k) + 1 for k in set(keys) if k < key) for key in keys}
        self.signature = self.members @ np.array([digit[key] for key in keys])

    def finished(self) -> Ints:
        self._extend([], np.arange(len(self.masks)), 0.0, 0.0)
        return self.best

    def _extend(self, chosen: list[int], options: Ints, low: float, high: float) -> None:
        """`low` and `high` are averages that the finished split is sure to span."""
        if len(self.seen) == _STEPS_BEFORE_TIGHTENING:
            averages = self.total / self.size
            self.low, self.high = -self._least_top(-averages), self._least_top(averages)
        low, high = min(low, self.low), max(high, self.high)
        free = ~self.members[chosen].any(axis=0)
        later = len(self.sizes) - len(chosen) - 1
        rest = free.sum() - self.size[options]
        own = self.total[options] / self.size[options]
        others = (self.lead[free].sum() - self.total[options]) / np.maximum(rest, 1) if later else own
        lows, highs = np.minimum(np.minimum(own, others), low), np.maximum(np.maximum(own, others), high)
        fits = (highs - lows < self.gap - _NOISE) & self._can_fill(later, rest)
        options, lows, highs = options[fits], lows[fits], highs[fits]
        if not later and len(options):
            self.best = self.members[[*chosen, options[0]]].argmax(axis=0)
            self.gap = gap(self.lead, self.best)
            return
        hardest = np.where(free, self.members[options].sum(axis=0), len(self.masks) + 1).argmin()
        theirs = np.flatnonzero(self.members[options, hardest])
        theirs = theirs[np.unique(self.signature[options[theirs]], return_index=True)[1]]
        for index in theirs[np.argsort((highs - lows)[theirs], kind="stable")].tolist():
            if max(highs[index] - lows[index], self.high - self.low) >= self.gap - _NOISE:
                break
            teams = [*chosen, int(options[index])]
            state = (int(self.signature[teams].sum()), round(lows[index], 9), round(highs[index], 9))
            if state not in self.seen:
                self.seen.add(state)
                left = options[self.masks[options] & self.masks[teams[-1]] == 0]
                self._extend(teams, left, lows[index], highs[index])

    def _can_fill(self, teams: int, players: Ints) -> Flags:
        return (teams * self.sizes[-1] <= players) & (players <= teams * self.sizes[0])

    def _least_top(self, values: Floats) -> float:
        """The least that the highest value among a split's teams can be, by dynamic programming over sets.

        It takes a moment, but where ratings fall in clumps that no split evens out, plain bounds prune nothing.
        """
        averages, size = self.total / self.size, len(self.lead)
        usable = np.maximum(averages, self.high) - np.minimum(averages, self.low) < self.gap
        taken, tops = np.zeros(1, np.int32), np.full(1, -math.inf)
        for later in reversed(range(len(self.sizes))):
            least, next_player = np.full(1 << size, math.inf), ~taken & (taken + 1)
            for bit in np.unique(next_player):
                teams = np.flatnonzero(usable & (self.masks & -self.masks == bit))
                states = np.flatnonzero(next_player == bit)
                for batch in np.array_split(states, 1 + len(states) * len(teams) // _TESTS_AT_A_TIME):
                    state, team = np.nonzero(taken[batch, None] & self.masks[teams] == 0)
                    state, team = batch[state], teams[team]
                    np.minimum.at(least, taken[state] | self.masks[team], np.maximum(tops[state], values[team]))
            taken = np.flatnonzero(least < math.inf).astype(np.int32)
            taken = taken[self._can_fill(later, size - np.bitwise_count(taken).astype(int))]
            tops = least[taken]
        return float(tops.min(initial=math.inf))
