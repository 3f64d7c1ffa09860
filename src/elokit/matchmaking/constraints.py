"""Players who must be kept together or apart, and the search by swaps that respects that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elokit.model.arrays import Flags, Floats, Ints
from elokit.model.errors import UsageError

_MOST_PLACINGS = 20_000


@dataclass(frozen=True, eq=False)
class Constraints:
    """Both are [player, player], and false on the diagonal."""

    together: Flags
    apart: Flags

    @classmethod
    def of(cls, size: int, together: Sequence[Sequence[int]], apart: Sequence[Sequence[int]]) -> Constraints:
        party = np.arange(size)
        for links in filter(np.any, _named_with(size, together)):  # Ann with Bob, and Bob with Cy, is a party of three.
            party[np.isin(party, party[links])] = party[links.argmax()]
        others = ~np.eye(size, dtype=bool)
        constraints = cls((party[:, None] == party) & others, _named_with(size, apart) & others)
        if (constraints.together & constraints.apart).any():
            raise impossible()
        return constraints

    @property
    def bound(self) -> Flags:
        """The players whom any constraint names."""
        return np.asarray((self.together | self.apart).any(axis=1))

    def placed(self, sizes: Sequence[int], random: np.random.Generator) -> Ints:
        """Each player's group, in some arrangement that meets every constraint."""
        with_self = self.together | np.eye(len(self.apart), dtype=bool)
        leaders = random.permutation(np.unique(with_self[self.bound].argmax(axis=1)))
        parties = [np.flatnonzero(with_self[leader]) for leader in leaders]
        parties.sort(key=lambda party: (-len(party), -self.apart[party].sum()))
        group, room = np.full(len(self.apart), -1), np.array(sizes)

        def choices(party: Ints) -> list[int]:
            fits = room >= len(party)
            fits[group[self.apart[party].any(axis=0) & (group >= 0)]] = False
            # Empty groups of one size are alike, so one of them will do.
            kinds = {g if room[g] < sizes[g] else -sizes[g]: g for g in random.permutation(np.flatnonzero(fits))}
            return list(kinds.values())

        untried: list[list[int]] = []
        for _ in range(_MOST_PLACINGS):
            if len(untried) == len(parties):
                group[group < 0] = random.permutation(np.repeat(np.arange(len(room)), room))
                return group
            untried.append(choices(parties[len(untried)]))
            while not untried[-1]:
                untried.pop()
                if not untried:
                    raise impossible()
                undone = parties[len(untried) - 1]
                room[group[undone[0]]] += len(undone)
                group[undone] = -1
            party, chosen = parties[len(untried) - 1], untried[-1].pop()
            group[party] = chosen
            room[chosen] -= len(party)
        raise UsageError("no way was found to keep those players together and apart. Ask for less.")

    def improved(self, group: Ints, cost: Floats) -> Ints:
        """Swap players while that lowers the total cost of the pairs that share a group."""
        group, everyone, largest = group.copy(), np.arange(len(group)), float(np.abs(cost).max())
        cost = cost + 8 * len(group) * (largest + 1) * (self.apart.astype(float) - self.together)
        np.fill_diagonal(cost, 0)
        with_group = cost @ np.eye(group.max() + 1)[group]
        noise, has_swapped = 1e-13 * float(np.abs(cost).sum(axis=1).max()), True
        while has_swapped:
            has_swapped = False
            for player in everyone.tolist():
                own = group[player]
                change = with_group[player, group] - with_group[player, own] - 2 * cost[player]
                change += with_group[:, own] - with_group[everyone, group]
                change[group == own] = 0
                other = int(change.argmin())
                if change[other] < -noise:
                    with_group[:, own] += cost[other] - cost[player]
                    with_group[:, group[other]] -= cost[other] - cost[player]
                    group[player], group[other], has_swapped = group[other], own, True
        return group


def _named_with(size: int, groups: Sequence[Sequence[int]]) -> Flags:
    """[player, player]: whether any group holds both. A row is gathered as bits, at one step for each name."""
    rows = [0] * size
    for group in groups:
        members = sum(1 << int(player) for player in set(group))
        for player in group:
            rows[player] |= members
    packed = np.frombuffer(b"".join(row.to_bytes(size // 8 + 1, "little") for row in rows), np.uint8)
    return np.unpackbits(packed.reshape(size, -1), axis=1, count=size, bitorder="little").astype(bool)


def even_sizes(players: int, groups: int) -> list[int]:
    return [players // groups + (index < players % groups) for index in range(groups)]


def attempts(players: int) -> int:
    """How many fresh starts a search by swaps can afford."""
    return max(1, min(50, 2000 // players))


def impossible() -> UsageError:
    return UsageError("those players cannot all be kept together and apart in groups of this size. Ask for less.")
