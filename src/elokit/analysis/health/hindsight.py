"""What each result should have been, judged from all the games at once.

The ratings of the day are a poor yardstick: everyone who is better than the starting rating beats it for a while.
So the checks on people measure against one fixed strength for each player, whatever the rules.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import expit, logit

from elokit.model.arrays import Floats, Ints, offsets, owners
from elokit.model.games import Games

_PRIOR_VARIANCE = 4.0  # In log odds: a deviation of about 350 points.
_MOST_RIVALS = 12  # In a larger room, each side is compared with a random dozen.
_IMAGINED_SEATS = 50  # Keeps a small pool's scatter near that of a coin toss.


@dataclass(frozen=True, eq=False)
class Hindsight:
    """Strengths are by player, the rest by seat. In a room, a score is the share of rivals beaten."""

    strength: Floats  # In log odds.
    score: Floats
    lead: Floats  # The log odds of the expected score.
    weight: Floats  # How many tosses of a coin the result is worth: draws and rooms scatter less than one.

    @classmethod
    def of(cls, games: Games) -> Hindsight:
        side, rival = _comparisons(games)
        side_of, sides, players = owners(games.seat_start), len(games.place), len(games.names)
        rivals = np.bincount(side, minlength=sides)
        result = 0.5 + 0.5 * np.sign(games.place[rival] - games.place[side])
        means = csr_array((1 / np.diff(games.seat_start)[side_of], (side_of, games.player)), shape=(sides, players))
        home = csr_array((np.zeros(sides) if games.home is None else games.home.astype(float))[:, None])
        levels = hstack([means, home], format="csr")
        design = levels[side] - levels[rival]
        fitted = _fitted(design, result, 0.5 / rivals[side])
        score, expected = ((np.bincount(side, v, sides) / rivals)[side_of] for v in (result, expit(design @ fitted)))
        expected = np.clip(expected, 1e-6, 1 - 1e-6)

        shape = rivals[side_of]
        seats, variance = np.bincount(shape), expected * (1 - expected)
        overfit = max(1 - 2 * len(np.unique(games.player)) / len(score), 0.1)
        scatter = np.bincount(shape, (score - expected) ** 2) / np.maximum(np.bincount(shape, variance), 1e-9) / overfit
        scatter = (seats * scatter + _IMAGINED_SEATS) / (seats + _IMAGINED_SEATS)
        return cls(fitted[:-1], score, logit(expected), 1 / np.clip(scatter, 0.25, 1)[shape])

    def shift(self, seats: Ints, mean: float, variance: float) -> tuple[float, float]:
        """How much stronger these games alone say that their player is, and its variance, from a normal prior."""
        lead, score, weight = self.lead[seats], self.score[seats], self.weight[seats]
        shift = 0.0
        for _ in range(50):
            expected = expit(lead + shift)
            precision = float(weight @ (expected * (1 - expected))) + 1 / variance
            step = (float(weight @ (score - expected)) + (mean - shift) / variance) / precision
            shift += max(-1.0, min(step, 1.0))
            if abs(step) < 1e-6:
                break
        return shift, 1 / precision


def likelihood(lead: Floats, score: Floats) -> Floats:
    """Its logarithm, for each result."""
    return np.asarray(score * lead - np.logaddexp(0, lead))


def normal_tail(z: float) -> float:
    return 0.5 * math.erfc(z / math.sqrt(2))


def _comparisons(games: Games) -> tuple[Ints, Ints]:
    """Each side with each of its rivals."""
    game = owners(games.side_start)
    first, size = games.side_start[game], np.diff(games.side_start)[game]
    shuffled = np.lexsort((np.random.default_rng(0).random(len(game)), game))
    starts = offsets(np.minimum(size - 1, _MOST_RIVALS))
    own = owners(starts)
    further = own - first[own] + np.arange(len(own)) - starts[own] + 1
    return shuffled[own], shuffled[first[own] + further % size[own]]


def _fitted(design: csr_array, result: Floats, weight: Floats) -> Floats:
    """Logistic regression with a weak prior. Columns are scaled alike, so that it takes few steps."""
    unit = 1 / np.sqrt(design.power(2).T @ weight / 4 + 1 / _PRIOR_VARIANCE)

    def loss(scaled: Floats) -> tuple[float, Floats]:
        strength = scaled * unit
        lead = design @ strength
        value = (strength**2).sum() / (2 * _PRIOR_VARIANCE) - (weight * likelihood(lead, result)).sum()
        return value, unit * (strength / _PRIOR_VARIANCE - design.T @ (weight * (result - expit(lead))))

    return np.asarray(unit * minimize(loss, np.zeros(len(unit)), jac=True, method="L-BFGS-B").x)
