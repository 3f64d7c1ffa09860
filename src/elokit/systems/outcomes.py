"""Win, draw and loss: the draw model that rules share, and the hook for a system that has its own."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from elokit.model.arrays import Floats, Ints
from elokit.model.table import Columns

OUTCOMES = ("win", "draw", "loss")
_MOST_DRAWS = 0.9


class Duels(NamedTuple):
    """Games of one against one, as they stand at kick-off: after the kernel's `enter`."""

    rows: Floats  # [..., row, field]. A simulation has an axis of runs in front.
    first: Ints  # [duel]: the row of the side whose chances are wanted.
    second: Ints
    pool: Floats  # [duel, pool field]
    home: Floats  # [duel]: 1 if the first side is at home, -1 if the second is, else 0.

    def of(self, field: int) -> tuple[Floats, Floats]:
        """One field of the first side and of the second, each [..., duel]."""
        column = self.rows[..., field]
        return column[..., self.first], column[..., self.second]


class OutcomeModel(Protocol):
    """A system's own account of how duels end. `RatingRules.outcome_model` gives it."""

    def chances(self, duels: Duels) -> Floats:
        """[..., duel, 3]: the first side's win, draw and loss. Win + draw / 2 is the kernel's expected score."""

    def columns(self, duels: Duels) -> Columns:
        """Further columns of a forecast, such as the likeliest score, from the first side's point of view."""

    def drawn(self, rows: Floats, shocks: Floats) -> Floats:
        """[run, row, field]: the rows as they might truly be, with no doubt left.

        `shocks` is [run, row, 2] of standard normals: one for the strength, and one for any second quantity.
        """

    def scores(self, duels: Duels, random: np.random.Generator) -> tuple[Ints, Ints]:
        """A score drawn for the first side and for the second, each [..., duel]."""

    def tuning_losses(self, duels: Duels, scores: Floats) -> Floats:
        """[duel]: what tuning minimises, given the `scores` that happened, [duel, 2]."""


def even_draw_rate(draws: Floats, closeness: Floats) -> Floats:
    """How often two equal sides draw, from a pool's draws and its sum of 4·p·(1 − p)."""
    return np.minimum(draws / (closeness + 1), _MOST_DRAWS)  # One imaginary decided game tempers a short record.


def with_draws(expected: Floats, even_rate: Floats | float) -> Floats:
    """[..., 3] by Davidson's model, draw = v·√(win·loss), solved so that win + draw / 2 is the expected score."""
    v = 2 * even_rate / (1 - even_rate)
    spread = expected * (1 - expected)
    draw = 4 * v * spread / np.maximum(v + np.sqrt(v * v + (16 - 4 * v * v) * spread), 1e-300)
    return np.stack([np.maximum(expected - draw / 2, 0), draw, np.maximum(1 - expected - draw / 2, 0)], axis=-1)
