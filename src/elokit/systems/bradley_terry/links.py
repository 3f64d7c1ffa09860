"""Whether the games pin everyone down, and the prior for those whom they do not.

Draw an arrow from each player to those whom they beat or drew with. The likelihood has one finite maximum
exactly when the arrows lead from everyone to everyone (Zermelo 1929; Ford 1957).
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from elokit.model.arrays import Flags, Floats, Ints
from elokit.systems.bradley_terry.pairs import Pairs

FEW_PLAYERS = 400  # Up to here dense matrices are quick, and scipy is not worth importing.


@dataclass(frozen=True, eq=False)
class Links:
    """Groups are numbered by player, each with the number of its first member."""

    circle: Ints  # Those whom the arrows join both ways.
    island: Ints  # Those whom any games join.
    core: Flags  # Members of a circle that holds more than half of its island. They need no prior.

    @classmethod
    def of(cls, pairs: Pairs) -> Links:
        forward, back = pairs.points > 0, pairs.points < pairs.games
        tails = np.concatenate([pairs.first[forward], pairs.second[back]])
        heads = np.concatenate([pairs.second[forward], pairs.first[back]])
        circle = island = _circles(pairs.size, tails, heads)
        if circle.any():
            island = _circles(pairs.size, np.concatenate([tails, heads]), np.concatenate([heads, tails]))
        return cls(circle, island, 2 * group_sizes(circle) > group_sizes(island))

    def centre(self) -> Floats:
        """Each player's share in the mean that their island is measured from: that of its core, or else of all."""
        counts = self.core | (np.bincount(self.island, self.core)[self.island] == 0)
        return np.asarray(counts / np.bincount(self.island, counts)[self.island], float)

    def with_prior(self, pairs: Pairs, draws: float) -> Pairs:
        """Each player outside the core shares this many imaginary draws among their one-sided pairings."""
        if self.core.all():
            return pairs
        games = pairs.games * (self.circle[pairs.first] != self.circle[pairs.second])
        per_game = ~self.core * draws / np.maximum(pairs.totals(games), 1)
        givers = np.maximum(2 - self.core[pairs.first].astype(int) - self.core[pairs.second], 1)
        added = games * (per_game[pairs.first] + per_game[pairs.second]) / givers
        return replace(pairs, results=pairs.results + np.outer(added, (0, 1, 0)))


def group_sizes(group: Ints) -> Ints:
    """The size of each player's group."""
    return np.bincount(group)[group]


def centred(values: Floats, group: Ints, centre: Floats) -> Floats:
    """Less the mean of each player's group, weighted by `centre`. Rows are players; any columns are kept apart."""
    means = np.zeros_like(values)
    np.add.at(means, group, (values.T * centre).T)
    return values - means[group]


def _circles(size: int, tails: Ints, heads: Ints) -> Ints:
    """Strongly connected components."""
    if size > FEW_PLAYERS:
        from scipy.sparse import csgraph, csr_array

        arrows = csr_array((np.ones(len(tails), bool), (tails, heads)), shape=(size, size))
        labels = csgraph.connected_components(arrows, connection="strong")[1]
        return np.asarray(np.unique(labels, return_index=True)[1][labels])
    reach = np.eye(size, dtype=bool)
    reach[tails, heads] = True
    if _first_reaches_all(reach) and _first_reaches_all(reach.T):
        return np.zeros(size, np.intp)
    for via in range(size):  # Warshall's closure.
        reach[reach[:, via]] |= reach[via]
    return np.asarray((reach & reach.T).argmax(axis=1))


def _first_reaches_all(arrows: Flags) -> bool:
    seen = arrows[0]
    while ((further := arrows[seen].any(axis=0)) != seen).any():
        seen = further
    return bool(seen.all())
