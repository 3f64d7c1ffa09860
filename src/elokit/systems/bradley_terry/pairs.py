"""All that a fit needs from the games: how often each pair won, drew and lost."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from elokit.model.arrays import Flags, Floats, Ints
from elokit.model.games import Games

_CELLS_COUNTED_DIRECTLY = 4_000_000
_LEAST_REWEIGHTED_GAMES = 50  # Arena's figure: a rarer pair counts for less than a whole pair.


@dataclass(frozen=True, eq=False)
class Pairs:
    """Each pair that met, once, among `size` players."""

    size: int
    first: Ints
    second: Ints
    results: Floats  # [pair, 3]: the first's wins, the draws, the first's losses.
    weight: Floats  # Of each game of the pair.

    @classmethod
    def of(cls, duels: Games, codes: Ints, size: int) -> Pairs:
        """`codes` gives each player of the games their number here."""
        a, b = codes[duels.player[0::2]], codes[duels.player[1::2]]
        result = duels.place[0::2] - duels.place[1::2]
        cells = (np.minimum(a, b) * size + np.maximum(a, b)) * 3 + (1 + np.where(a < b, result, -result))
        if 3 * size * size <= _CELLS_COUNTED_DIRECTLY:
            table = np.bincount(cells, duels.count, 3 * size * size).reshape(-1, 3)
            keys = np.flatnonzero(table.any(axis=1))
            table = table[keys]
        else:
            keys, pair = np.unique(cells // 3, return_inverse=True)
            table = np.bincount(pair * 3 + cells % 3, duels.count, 3 * len(keys)).reshape(-1, 3)
        return cls(size, keys // size, keys % size, table.astype(float), np.ones(len(keys)))

    @cached_property
    def games(self) -> Floats:
        return self.results[:, 0] + self.results[:, 1] + self.results[:, 2]

    @cached_property
    def points(self) -> Floats:
        """The first player's."""
        return self.results[:, 0] + self.results[:, 1] / 2

    def reweighted(self) -> Pairs:
        return replace(self, weight=1 / np.maximum(self.games, _LEAST_REWEIGHTED_GAMES))

    def where(self, chosen: Flags) -> Pairs:
        if chosen.all():
            return self
        return Pairs(self.size, self.first[chosen], self.second[chosen], self.results[chosen], self.weight[chosen])

    def touching(self, players: Flags) -> Flags:
        return players[self.first] | players[self.second]

    def totals(self, by_pair: Floats, sign: int = 1) -> Floats:
        """Each player's sum over their pairs. With a sign of -1, the second player gets the negative."""
        firsts, seconds = (np.bincount(players, by_pair, self.size) for players in (self.first, self.second))
        return np.asarray(firsts + sign * seconds, float)

    def leads(self, strength: Floats) -> Floats:
        return strength[self.first] - strength[self.second]


def chance(lead: Floats) -> Floats:
    """The logistic curve, for a lead in log odds."""
    return np.asarray(1 / (1 + np.exp(-np.maximum(lead, -700))))
