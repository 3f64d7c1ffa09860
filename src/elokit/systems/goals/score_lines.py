"""The chance of each score, for many duels at once."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from elokit.model.arrays import Floats, Ints
from elokit.model.table import Columns
from elokit.systems.goals.kernel import (
    HIGHEST_RATE,
    HOME,
    HOME_VARIANCE,
    LEVEL,
    POINTS,
    STYLE,
    STYLE_VARIANCE,
    goals_that_matter,
    win_draw_loss,
)
from elokit.systems.kernel import DEVIATION, RATING
from elokit.systems.outcomes import Duels

_SCORES_WEIGHT = 0.1  # In tuning, of the scores' own log loss beside that of the outcome.


def rates(duels: Duels) -> tuple[Floats, Floats]:
    """The goals expected of each side, as the kernel's `rates_of` gives them for one duel."""
    lead = np.subtract(*duels.of(RATING)) / POINTS + duels.pool[:, HOME] * duels.home / 2
    variance = np.hypot(*duels.of(DEVIATION)) ** 2 / POINTS**2 + duels.pool[:, HOME_VARIANCE] * duels.home**2 / 4
    typical = np.exp(duels.pool[:, LEVEL] + np.add(*duels.of(STYLE)))
    ratio = np.exp(np.clip(lead, -50, 50) / np.sqrt(1 + 2 * typical * variance))
    return np.minimum(typical * ratio, HIGHEST_RATE), np.minimum(typical / ratio, HIGHEST_RATE)


@dataclass(frozen=True)
class ScoreLines:
    """The `OutcomeModel` of `goals`: two Poisson scores, with `rho` adjusting 0-0, 1-0, 0-1 and 1-1."""

    rho: float

    def _held_rho(self, own: Floats, other: Floats) -> Floats:
        """Within these bounds no chance is negative."""
        held: Floats = np.clip(self.rho, -1 / np.maximum(own, other), np.minimum(1, 1 / (own * other)))
        return held

    def outcomes(self, own: Floats, other: Floats) -> Floats:
        most = goals_that_matter(max(np.max(own, initial=0), np.max(other, initial=0)))
        return np.stack(win_draw_loss(own, other, self._held_rho(own, other), most), axis=-1)

    def grid(self, own: float, other: float) -> Floats:
        """[scored, conceded]: the chance of each score."""
        goals = np.arange(1, goals_that_matter(max(own, other)) + 1)
        grid = np.outer(*(np.cumprod([1, *(rate / goals)]) for rate in (own, other)))
        grid[:2, :2] += own * other * self._held_rho(np.array(own), np.array(other)) * np.array([[-1, 1], [1, -1]])
        return np.asarray(grid / grid.sum())

    def chances(self, duels: Duels) -> Floats:
        return self.outcomes(*rates(duels))

    def columns(self, duels: Duels) -> Columns:
        own, other = (each.tolist() for each in rates(duels))
        grids = list(map(self.grid, own, other))
        return {
            "scored": own,
            "conceded": other,
            "likeliest": ["{}–{}".format(*np.unravel_index(grid.argmax(), grid.shape)) for grid in grids],
            "likeliest_chance": [float(grid.max()) for grid in grids],
        }

    def drawn(self, rows: Floats, shocks: Floats) -> Floats:
        drawn = np.repeat(rows[None], len(shocks), axis=0)
        drawn[..., RATING] += rows[:, DEVIATION] * shocks[..., 0]
        drawn[..., STYLE] += np.sqrt(rows[:, STYLE_VARIANCE]) * shocks[..., 1]
        drawn[..., [DEVIATION, STYLE_VARIANCE]] = 0
        return drawn

    def scores(self, duels: Duels, random: np.random.Generator) -> tuple[Ints, Ints]:
        """Independent scores first. Where both are low, the second then changes as often as rho asks."""
        own, other = rates(duels)
        scored, conceded = random.poisson(own), random.poisson(other)
        low = (scored < 2) & (conceded < 2)
        own, other, first, second = own[low], other[low], scored[low], conceded[low]
        lost = own * other * self._held_rho(own, other) * np.where(first == second, 1, -1)
        conceded[low] ^= random.random(len(own)) * own**first * other**second < lost
        return scored, conceded

    def tuning_losses(self, duels: Duels, scores: Floats) -> Floats:
        (own, other), (scored, conceded) = rates(duels), scores.T
        happened = (1 - np.sign(scored - conceded)).astype(np.intp)
        chance = np.take_along_axis(self.outcomes(own, other), happened[:, None], axis=1)[:, 0]
        poisson = own - scored * np.log(own) + other - conceded * np.log(other)  # Without the constant factorials.
        return np.asarray(_SCORES_WEIGHT * poisson - np.log(np.maximum(chance, 1e-15)))
