"""The likeliest strength of every player on every day of play (Coulom 2008), in log odds.

Coulom takes Newton steps one player at a time, which hardly moves a whole era. Here every step moves all the unknowns:
conjugate gradients solve for it, with each player's own tridiagonal block as the preconditioner.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpttrf, dpttrs
from scipy.special import expit

from elokit.model.arrays import Floats, Ints
from elokit.model.errors import DataError
from elokit.model.games import Games
from elokit.model.times import DAY

_MOST_STEPS, _MOST_ITERATIONS = 100, 2000
_FAR = 0.5  # After a step this long, the next need be solved only roughly, and may overshoot.
_ROUGH, _FINE = 0.1, 0.03  # Shares of the first residual.
_SETTLED = 1e-3  # A fifth of a rating point. What remains after such a step is a small share of it.


class Priors(NamedTuple):
    games: float  # Wins, and as many losses, against a player at 0, on each player's first day.
    daily_variance: float
    home: float
    home_variance: float  # 0 fixes the home advantage.


class Curves(NamedTuple):
    """The fit. A day is one player's day of play; they are in order of player, and then of date."""

    player: Ints  # By day.
    strength: Floats  # By day.
    variance: Floats  # By day, taking the opponents' strengths as known.
    day_of_seat: Ints
    home: float
    home_variance: float


def curves(duels: Games, priors: Priors) -> Curves:
    """Fit dated duels. The maximum is unique and finite, even for the unbeaten."""
    problem = _Problem(duels, priors)
    point = np.append(np.zeros(problem.size), priors.home)
    size = np.inf
    for _ in range(_MOST_STEPS):
        gradient, curvature = problem.slope(point)
        step = _solved(curvature, gradient, _ROUGH if size > _FAR else _FINE)
        if (size := np.abs(step).max()) < _SETTLED:
            point += step
            final = problem.slope(point)[1]
            home_variance = 1 / final.home if priors.home_variance else 0.0
            return Curves(problem.player, point[:-1], final.variances(), problem.day_of_seat, point[-1], home_variance)
        while size > _FAR and problem.objective(point + step) < problem.objective(point):
            step /= 2
        point += step
    raise DataError(f"the whole-history fit did not settle in {_MOST_STEPS} steps. Raise prior, or lower w2.")


class _Problem:
    """A point holds each day's strength, and last the home advantage."""

    def __init__(self, duels: Games, priors: Priors) -> None:
        assert duels.time is not None
        days = np.floor(duels.time / DAY).astype(np.int64)
        span = int(days.max() - days.min()) + 1
        keys = duels.player.astype(np.int64) * span + np.repeat(days - days.min(), 2)
        keys, self.day_of_seat = np.unique(keys, return_inverse=True)
        self.priors, self.size, self.player = priors, len(keys), keys // span
        is_same = np.diff(self.player) == 0
        self.debuts = np.flatnonzero(np.append(True, ~is_same))
        self.springs = is_same / (priors.daily_variance * np.diff(keys))  # Between each day and the next.
        self.first, self.second = self.day_of_seat[0::2].copy(), self.day_of_seat[1::2].copy()
        self.hosts, self.score = duels.hosts, duels.first_scores
        self.count = np.ones(len(duels)) if duels.count is None else duels.count
        self.home_precision = 1 / priors.home_variance if priors.home_variance else 0.0

    def leads(self, point: Floats) -> Floats:
        return np.asarray(point.take(self.first) - point.take(self.second) + point[-1] * self.hosts)

    def totals(self, by_game: Floats, sign: int) -> Floats:
        """Each day's sum over its games. With a sign of -1, the second side gets the negative."""
        return np.asarray(
            np.bincount(self.first, by_game, self.size) + sign * np.bincount(self.second, by_game, self.size)
        )

    def tension(self, strength: Floats) -> Floats:
        """How far the springs pull each day down, towards its neighbours."""
        stretch, pull = strength[1:] - strength[:-1], np.zeros(self.size)
        stretch *= self.springs
        pull[1:] = stretch
        pull[:-1] -= stretch
        return pull

    def objective(self, point: Floats) -> float:
        lead, debut = self.leads(point), point[self.debuts]
        results = (self.count * (self.score * lead - np.logaddexp(0, lead))).sum()
        prior = self.priors.games * (debut - 2 * np.logaddexp(0, debut)).sum()
        strain = (self.springs * np.diff(point[:-1]) ** 2).sum() + self.home_precision * (
            point[-1] - self.priors.home
        ) ** 2
        return float(results + prior - strain / 2)

    def slope(self, point: Floats) -> tuple[Floats, _Curvature]:
        chance, debut = expit(self.leads(point)), expit(point[self.debuts])
        surplus = self.count * (self.score - chance)
        gradient = self.totals(surplus, -1) - self.tension(point[:-1])
        gradient[self.debuts] += self.priors.games * (1 - 2 * debut)
        home = (surplus * self.hosts).sum() - self.home_precision * (point[-1] - self.priors.home)
        by_day = np.zeros(self.size)
        by_day[self.debuts] = np.maximum(2 * self.priors.games * debut * (1 - debut), 1e-9)
        curvature = _Curvature(self, self.count * chance * (1 - chance), by_day)
        return np.append(gradient, home * bool(self.home_precision)), curvature


@dataclass(eq=False)
class _Curvature:
    """Minus the Hessian."""

    problem: _Problem
    by_game: Floats
    by_day: Floats  # The prior's part.

    @cached_property
    def diagonal(self) -> Floats:
        springs = self.problem.springs
        return np.asarray(
            self.problem.totals(self.by_game, 1) + self.by_day + np.append(springs, 0) + np.append(0, springs)
        )

    @cached_property
    def home(self) -> float:
        return float((self.by_game * self.problem.hosts**2).sum() + self.problem.home_precision) or 1.0

    @cached_property
    def factors(self) -> tuple[Floats, Floats]:
        return dpttrf(self.diagonal, -self.problem.springs)[:2]  # type: ignore[no-any-return]

    def times(self, direction: Floats) -> Floats:
        problem, strength = self.problem, direction[:-1]
        pushed = self.by_game * problem.leads(direction)
        home = (pushed * problem.hosts).sum() + problem.home_precision * direction[-1]
        by_day = problem.totals(pushed, -1) + self.by_day * strength + problem.tension(strength)
        return np.append(by_day, home * bool(problem.home_precision))

    def by_blocks(self, residual: Floats) -> Floats:
        """The step that would be right if every player were alone in moving."""
        return np.append(dpttrs(*self.factors, residual[:-1])[0], residual[-1] / self.home)

    def variances(self) -> Floats:
        """The diagonal of each block's inverse, from its pivots taken forwards and backwards."""
        backwards = dpttrf(self.diagonal[::-1], -self.problem.springs[::-1])[0][::-1]
        return np.asarray(1 / (self.factors[0] + backwards - self.diagonal))


def _solved(curvature: _Curvature, gradient: Floats, tolerance: float) -> Floats:
    """By conjugate gradients. Sums are numpy's own, which start no threads."""
    found, residual = np.zeros_like(gradient), gradient.copy()
    direction = curvature.by_blocks(residual)
    size = first_size = (residual * direction).sum()
    for _ in range(_MOST_ITERATIONS):
        if size <= tolerance**2 * first_size or size < 1e-28:
            break
        pushed = curvature.times(direction)
        length = size / (direction * pushed).sum()
        found += length * direction
        residual -= length * pushed
        scaled = curvature.by_blocks(residual)
        size, last_size = (residual * scaled).sum(), size
        direction = scaled + size / last_size * direction
    return found
