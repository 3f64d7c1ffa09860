"""Weng and Lin's Bayesian approximation (2011), in its Plackett-Luce form: their algorithm 4.

Each place is a stage, won from among the sides not yet placed. A side gains for its own stage, and pays its
chance of having won each stage that it took part in.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from elokit.model.games import Games
from elokit.systems.kernel import Flat, Kernel, State, jitable, nothing_on_entry
from elokit.systems.settings import setting
from elokit.systems.teams import (
    MEAN,
    OWN_WORK,
    PHRASES,
    SIDE,
    TAKEN,
    VARIANCE,
    TeamRules,
    chance,
    line_up,
    record,
    settle,
)
from elokit.systems.terms import Terms

FIRST, LATER = range(OWN_WORK, OWN_WORK + 2)  # The chance of beating all the sides further down, and of not.


class Constants(NamedTuple):
    home: float
    zero: float
    drift: float
    noise: float
    kappa: float


@jitable
def expect(c: Constants, g: Flat, s: State, game: int, side: int, other: int) -> float:
    return chance(c, g, s, side, other, 2.0 * c.noise)


@jitable
def weigh(s: State, sides: int, per_point: float) -> None:
    """From last place up, weights are kept relative to the strongest so far, so that no gap overflows."""
    top, total = s.work[sides - 1, MEAN], 1.0
    s.work[sides - 1, FIRST], s.work[sides - 1, LATER] = 1.0, 0.0
    for slot in range(sides - 2, -1, -1):
        lead = s.work[slot, MEAN] - top
        ratio = math.exp(-abs(lead) * per_point)
        own, rest = (1.0, total * ratio) if lead > 0.0 else (ratio, total)
        top, total = max(top, s.work[slot, MEAN]), own + rest
        s.work[slot, FIRST], s.work[slot, LATER] = own / total, rest / total


@jitable
def step(c: Constants, g: Flat, s: State, game: int, end: int, terms: Terms | None) -> None:
    sides = line_up(c, g, s, game)
    spread = sides * c.noise
    for slot in range(sides):
        spread += s.work[slot, VARIANCE]
    per_point = 1.0 / math.sqrt(spread)  # The paper's 1 / c.
    weigh(s, sides, per_point)
    if terms is not None:
        _record(c, g, s, game, sides, per_point, terms)
    # Over the stages so far, the sums of the chance that their winner comes from this slot down, and of its square.
    reach = reach_squared = credit = 0.0
    for slot in range(sides):
        if s.work[slot, TAKEN]:
            reach, reach_squared, credit = reach + 1.0, reach_squared + 1.0, 1.0 / s.work[slot, TAKEN]
        first, later = s.work[slot, FIRST], s.work[slot, LATER]
        doubt = first * (reach - first * reach_squared)  # Σ p (1 − p).
        shrink = math.sqrt(s.work[slot, VARIANCE]) * per_point * per_point * per_point * doubt
        settle(c, g, s, int(s.work[slot, SIDE]), (credit - first * reach) * per_point, shrink, c.kappa, terms)
        reach, reach_squared = reach * later, reach_squared * later * later


def _record(c: Constants, g: Flat, s: State, game: int, sides: int, per_point: float, terms: Terms) -> None:
    """The same sums by opponent: at each stage, whoever wins it takes from each side that side's chance."""
    order = [int(s.work[slot, SIDE]) for slot in range(sides)]
    pulls = {side: dict.fromkeys((other for other in order if other != side), 0.0) for side in order}
    for winner in order:
        stage, reach = g.place[winner] - 1, 1.0
        for slot in range(stage, sides):
            if order[slot] != winner:
                taken = reach * s.work[slot, FIRST] * per_point / s.work[stage, TAKEN]
                pulls[winner][order[slot]] += taken
                pulls[order[slot]][winner] -= taken
            reach *= s.work[slot, LATER]
    for side, own in pulls.items():
        meetings = [(other, expect(c, g, s, game, side, other), pull) for other, pull in own.items()]
        record(c, g, s, game, side, meetings, terms)


@dataclass(frozen=True, kw_only=True)
class WengLin(TeamRules):
    system = "weng-lin"
    kernel = Kernel(nothing_on_entry, expect, step, OWN_WORK + 2, microseconds=8.0)
    phrases = PHRASES
    noise_per_player = False

    kappa: float = setting(0.0001, "One game leaves at least this share of σ².", above=0, at_most=1)

    def constants(self, games: Games) -> Constants:
        return Constants(**self.shared_constants(), kappa=self.kappa)
