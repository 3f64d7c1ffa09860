"""Weng-Lin's settings and words. The arithmetic is in `weng_lin_kernel`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from elokit.model.arrays import Ints, owners
from elokit.model.errors import counted, warn
from elokit.model.games import Games
from elokit.model.remarks import Tally
from elokit.model.remedies import option, rule_setting
from elokit.systems.leaving import LeavingRules
from elokit.systems.settings import setting
from elokit.systems.teams import PHRASES, TeamRules
from elokit.systems.weng_lin_kernel import KERNEL, Constants


@dataclass(frozen=True, kw_only=True)
class WengLin(TeamRules, LeavingRules):
    system = "weng-lin"
    kernel = KERNEL
    phrases = PHRASES
    noise_per_player = False

    kappa: float = setting(0.0001, "One game leaves at least this share of σ².", above=0, at_most=1)
    tied_places: Literal["paper", "average"] = setting(
        "paper", "How tied sides are rated: as in the paper, or by the average over the places that they share."
    )
    calibrated: bool = setting(
        False, "Keep to one scale in rooms of every size, and forecast on the curve that the updates use."
    )

    def constants(self, games: Games) -> Constants:
        return Constants(
            **self.shared_constants(),
            kappa=self.kappa,
            averages_ties=self.tied_places == "average",
            calibrated=self.calibrated,
            **self.leaving_constants(),
        )

    def is_tie_doubtful(self, sides: int) -> bool:
        return sides > 2 and self.tied_places == "paper"

    def check(self, games: Games) -> None:
        super().check(games)
        if self.tied_places == "paper" and len(games.place) > 2 * len(games) and len(found := _inverted(games)):
            warn(Tally.of(_inversion, [(str(games.problem(int(found[0]), " ")).rstrip(), len(found))]))

    def in_words(self) -> list[str]:
        tied = ["Sides that tie are rated by the average over the places that they share."]
        return super().in_words() + (tied if self.tied_places == "average" else [])


def _inversion(found: list[tuple[str, int]]) -> str:
    """`found` has the place of the first such game in each batch, and their number."""
    return (
        f"{found[0][0]} a tie inverts the order ({counted(sum(count for _, count in found), 'such game')} in all): "
        "by the paper's formula, the sides that share a place gain less than an equal side that they beat. "
        f"Give {rule_setting(tied_places='average')}, or {option(rules='online')}."
    )


def _inverted(games: Games) -> Ints:
    """The games in which, were all sides equal, those in a tie would gain less than the next side down.

    A place that n share is worth 1 / n. The next, shared by m of the r sides left, is worth 1 / m and costs 1 / r more.
    """
    sides = np.diff(games.side_start).astype(np.int64)
    if 2 * games.place.sum(dtype=np.int64) == (sides * (sides + 1)).sum():  # No ties, and far quicker to tell.
        return np.empty(0, np.int64)
    game = owners(games.side_start)
    sharing = np.bincount(games.side_start[game] + games.place - 1, minlength=len(game))
    tops = np.flatnonzero(sharing > 1)
    following, end = tops + sharing[tops], games.side_start[game[tops] + 1]
    has_next = following < end
    tops, following, end = tops[has_next], following[has_next], end[has_next]
    is_inverted = 1 / sharing[tops] < 1 / sharing[following] - 1 / (end - following) - 1e-12
    return np.unique(game[tops[is_inverted]])
