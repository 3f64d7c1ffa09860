"""Whole parties into full teams: which sizes fit, and the most even way to deal them."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import numpy as np

from elokit.model.arrays import Floats, Ints
from elokit.model.errors import UsageError

EXACT_PARTIES = 12
_MOST_STEPS = 500_000
Counts = tuple[int, ...]  # How many parties there are of each size, from 1 up.


class Packer:
    """Finds party sizes that fill every team exactly. It remembers its answers, and its work is bounded."""

    def __init__(self, team_size: int, teams: int) -> None:
        self.team_size, self.teams, self.steps = team_size, teams, 0
        self.most = np.array([teams * (team_size // size) for size in range(1, team_size + 1)])  # That a game can use.
        self._fill = functools.cache(self._search)

    def sizes(self, counts: Ints, first: int) -> Sequence[int] | None:
        """The sizes of the parties, team after team, beginning with one more of size `first`. None if none fit."""
        self._spend(5)
        usable: Counts = tuple(np.minimum(counts, self.most).tolist())
        rest = self._fill(usable, self.teams * self.team_size - first, self.team_size)
        return None if rest is None else (first, *rest)

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _MOST_STEPS:
            raise UsageError("these parties take too long to fit together. Send a shorter queue.")

    def _search(self, counts: Counts, seats: int, largest: int) -> Counts | None:
        self._spend(1)
        if not seats:
            return ()
        if sum(size * count for size, count in enumerate(counts, 1)) < seats:
            return None
        room = seats % self.team_size
        for size in range(min(room, largest) if room else self.team_size, 0, -1):  # Large parties are hardest to place.
            if counts[size - 1]:
                fewer = (*counts[: size - 1], counts[size - 1] - 1, *counts[size:])
                if (rest := self._fill(fewer, seats - size, size)) is not None:
                    return (size, *rest)
        return None


def evened(team: Ints, sizes: Ints, totals: Floats) -> Ints:
    """Each party's team, after dealing the strongest and the weakest team afresh while that brings them nearer.

    Between two teams of up to `EXACT_PARTIES` parties in all, it is the most even split that there is.
    """
    team, random = team.copy(), np.random.default_rng(0)
    for _ in range(4 * int(team.max() + 1)):
        strength = np.bincount(team, totals)
        high, low = int(strength.argmax()), int(strength.argmin())
        both = np.flatnonzero((team == high) | (team == low))
        free = both if len(both) <= EXACT_PARTIES else random.choice(both, EXACT_PARTIES, replace=False)
        moves = _subsets(len(free))
        signs = np.where(team[free] == high, 1, -1)
        moves = moves[moves @ (signs * sizes[free]) == 0]
        gaps = np.abs(strength[high] - strength[low] - 2 * moves @ (signs * totals[free]))
        if gaps.min() < gaps[0] - 1e-9:
            moved = free[moves[gaps.argmin()] > 0]
            team[moved] = high + low - team[moved]
        elif len(both) <= EXACT_PARTIES:
            break
    return team


@functools.cache
def _subsets(count: int) -> Floats:
    return (np.arange(1 << count)[:, None] >> np.arange(count) & 1).astype(float)
