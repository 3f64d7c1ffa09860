"""A knockout: each player's chance of winning each round."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from elokit.forecasts.outlook import Outlook
from elokit.forecasts.schedule import pairings
from elokit.model import limits
from elokit.model.arrays import Floats, offsets
from elokit.model.errors import DataError
from elokit.model.games import Games
from elokit.model.names import Naming
from elokit.model.table import Columns

Team = tuple[str, ...]


@dataclass(frozen=True)
class Bracket:
    """The slots in the order of the draw, a power of two of them. None is a bye."""

    slots: Sequence[Team | None]
    naming: Naming

    @classmethod
    def of(cls, slots: Sequence[Team | None], naming: Naming) -> Bracket:
        """Padded with byes at the end."""
        seen = set()
        for name in (name for team in slots for name in team or ()):
            if naming.key(name) in seen:
                raise DataError(f"{name!r} is in the bracket twice. Give each player one line.")
            seen.add(naming.key(name))
        if sum(map(bool, slots)) < 2:
            raise DataError("a bracket needs at least two players. Give a name or BYE on each line.")
        if len(slots) > limits.BRACKET_SLOTS:
            raise DataError(f"the bracket has {len(slots):,} lines, and the limit is {limits.BRACKET_SLOTS}.")
        return cls([*slots, *[None] * ((1 << (len(slots) - 1).bit_length()) - len(slots))], naming)

    @property
    def taken(self) -> list[int]:
        return [slot for slot, team in enumerate(self.slots) if team]

    def ties(self, season: str = "") -> Games:
        """Every two entrants, on neutral ground."""
        teams = [team for team in self.slots if team]
        among = replace(Games.of([]), names=[name for team in teams for name in team], naming=self.naming)
        duels = [(one, other, False) for one, other in combinations(range(len(teams)), 2)]
        ties = pairings(replace(among, names=among.names[: len(teams)]), duels, season)
        first = offsets([len(team) for team in teams]).tolist()
        seats = [seat for team in ties.player.tolist() for seat in range(first[team], first[team + 1])]
        sizes = np.diff(first)[ties.player]
        return replace(ties, names=among.names, player=np.array(seats, np.int32), seat_start=offsets(sizes))

    def decided(self, played: Games) -> list[tuple[int, int]]:
        """The slots of the winner and the loser of each tie that these games have settled."""
        meetings = defaultdict(list)
        for game in np.flatnonzero(np.diff(played.side_start) == 2).tolist():
            first, second = (self._key(played.team(side)) for side in played.sides(game))
            meetings[first, second].append(played.sides(game))
            meetings[second, first].append(played.sides(game)[::-1])
        decided = []
        # For each block of slots, those who may yet come out of it.
        blocks = [[slot] if team else [] for slot, team in enumerate(self.slots)]
        while len(blocks) > 1:
            halves, blocks = list(zip(blocks[::2], blocks[1::2], strict=True)), []
            for one, other in halves:
                left = one + other
                if len(one) == len(other) == 1:
                    keys = tuple(self._key(self.slots[slot] or ()) for slot in left)
                    if lead := _lead(played, meetings[keys[0], keys[1]]):
                        winner, loser = left if lead > 0 else left[::-1]
                        decided.append((winner, loser))
                        left = [winner]
                blocks.append(left)
        return decided

    def _key(self, team: Sequence[str]) -> frozenset[str]:
        return frozenset(self.naming.keys(team))

    def odds(self, outlook: Outlook, decided: Sequence[tuple[int, int]], runs: int, seed: int) -> Columns:
        """Exact for fixed strengths, and otherwise the mean over `runs` draws of them. The likeliest champion first."""
        random, size = np.random.default_rng(seed), len(self.slots)
        one, other = np.array(list(combinations(self.taken, 2))).T
        is_taken = np.array([team is not None for team in self.slots])
        total = np.zeros((size.bit_length() - 1, size))
        for batch in outlook.batches(runs):
            beats = np.zeros((batch, size, size))
            beats[:, one, other] = expected = outlook.drawn_expected(batch, random)
            beats[:, other, one] = 1 - expected
            for winner, loser in decided:
                beats[:, winner, loser], beats[:, loser, winner] = 1, 0
            total += _rounds_won(beats, is_taken.astype(float)).sum(axis=1)
        order = sorted(self.taken, key=lambda slot: tuple(-total[::-1, slot]))
        rounds = [*(f"round_{number}" for number in range(1, len(total))), "champion"]
        chances = dict(zip(rounds, np.minimum(total[:, order] / runs, 1).tolist(), strict=True))
        return {"player": ["+".join(self.slots[slot] or ()) for slot in order], **chances}


def _lead(games: Games, meetings: Sequence[range]) -> float:
    """Positive if the first side went through: by wins, then by the total score, then by a shoot-out."""
    own, other = np.array([list(sides) for sides in meetings], int).reshape(-1, 2).T
    leads = [np.sign(games.place[other] - games.place[own]).sum()]
    if games.score is not None:
        leads.append(np.nansum(np.abs(games.score[own] - games.score[other]) * (games.place[other] - games.place[own])))
    if games.shootout is not None:
        leads.append(int(games.shootout[own].sum()) - int(games.shootout[other].sum()))
    return next((float(lead) for lead in leads if lead), 0.0)


def _rounds_won(beats: Floats, is_taken: Floats) -> Floats:
    """[round, run, slot], from `beats`: [run, slot, slot]."""
    runs, size, _ = beats.shape
    alive, rounds, half = np.tile(is_taken, (runs, 1)), [], 1
    while half < size:
        halves = np.arange(size // half)
        rivals = alive.reshape(runs, -1, half)[:, halves ^ 1]
        against = beats.reshape(runs, -1, half, len(halves), half)[:, halves, :, halves ^ 1]  # [half, run, i, j]
        through = np.einsum("hrij,rhj->rhi", against, rivals)
        is_bye = is_taken.reshape(-1, half).sum(axis=1)[halves ^ 1] == 0
        alive = alive * np.where(is_bye[:, None], 1, through).reshape(runs, size)
        rounds.append(alive)
        half *= 2
    return np.array(rounds)
