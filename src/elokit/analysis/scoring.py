"""How good forecasts were: log loss, Brier score, accuracy, calibration, and the scores of win, draw and loss."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elokit.analysis.window import Window
from elokit.model.arrays import Flags, Floats
from elokit.model.table import Columns

_SUREST = 1e-15  # No forecast counts as surer than this, so one wrong certainty costs 35 and not infinity.
_UNFORESEEN = 0.001  # Until a pool's first draw, rules give draws no chance. That one counts as this likely.
_BANDS = 10
_CLEAR = 2.0  # Standard errors.
_FEWEST_FOR_A_VERDICT = 30  # Games. With fewer, the standard error is itself a guess.


def log_losses(expected: Floats, results: Floats) -> Floats:
    chance = np.clip(expected, _SUREST, 1 - _SUREST)
    losses: Floats = -(results * np.log(chance) + (1 - results) * np.log1p(-chance))
    return losses


def three_way_losses(chances: Floats, results: Floats) -> Floats:
    """−ln of the chance that each outcome was given, from [pair, 3] of win, draw and loss."""
    given = chances[np.arange(len(results)), (2 - 2 * results).astype(int)]
    losses: Floats = -np.log(np.where(given > 0, np.maximum(given, _SUREST), _UNFORESEEN))
    return losses


def ranked_probability_scores(chances: Floats, results: Floats) -> Floats:
    errors: Floats = ((chances[:, 0] - (results == 1)) ** 2 + (chances[:, 2] - (results == 0)) ** 2) / 2
    return errors


@dataclass(frozen=True, eq=False)
class Marked:
    """One set of rules' forecasts for the pairs that are scored."""

    name: str
    window: Window
    chosen: Flags
    every_expected: Floats
    every_chances: Floats | None = None  # [pair, 3], where games are of two sides and some were drawn.

    def _of_chosen(self, by_pair: Floats) -> Floats:
        """Worked out each time: large rooms have millions of pairs, too many to keep for each set of rules."""
        return by_pair if self.chosen.all() else by_pair[self.chosen]

    @property
    def expected(self) -> Floats:
        return self._of_chosen(self.every_expected)

    @property
    def results(self) -> Floats:
        return self._of_chosen(self.window.results)

    @property
    def weights(self) -> Floats:
        return self._of_chosen(self.window.weights)

    @property
    def losses(self) -> Floats:
        return log_losses(self.expected, self.results)

    @cached_property
    def log_loss(self) -> float:
        return _mean(self.losses, self.weights)

    @cached_property
    def games(self) -> int:
        games, counts = np.flatnonzero(np.bincount(self.window.pair_game[self.chosen])), self.window.games.count
        return len(games) if counts is None else int(counts[games].sum())

    @property
    def favourites(self) -> tuple[Floats, Floats]:
        """(expected, score) from the favourite's side, so that it does not matter who is listed first."""
        leaning = np.sign(self.expected - 0.5)
        return 0.5 + leaning * (self.expected - 0.5), 0.5 + leaning * (self.results - 0.5)

    def three_way(self, score: Callable[[Floats, Floats], Floats]) -> float | None:
        if self.every_chances is None:
            return None
        return _mean(score(self.every_chances[self.chosen], self.results), self.weights)

    def error_against(self, other: Marked) -> float:
        """The standard error of the difference in log loss. Games count as independent; a room's pairs do not."""
        game, counts = self.window.pair_game[self.chosen], self.window.games.count
        gaps = np.bincount(game, self.weights * (self.losses - other.losses - (self.log_loss - other.log_loss)))
        squares = gaps * gaps if counts is None else gaps * gaps / counts[: len(gaps)]
        return math.sqrt(squares.sum() * self.games / max(self.games - 1, 1)) / float(self.weights.sum())


def scores(marks: list[Marked]) -> Columns:
    """A row for each set of rules, compared with the best of them."""
    best = min(marks, key=lambda marked: marked.log_loss)
    differences = [marked.log_loss - best.log_loss for marked in marks]
    errors = [marked.error_against(best) for marked in marks]
    return {
        "rules": [marked.name for marked in marks],
        "games": [marked.games for marked in marks],
        "log_loss": [marked.log_loss for marked in marks],
        "brier": [_mean((marked.expected - marked.results) ** 2, marked.weights) for marked in marks],
        "accuracy": [_accuracy(marked) for marked in marks],
        "difference": differences,
        "standard_error": errors,
        "verdict": [
            "best" if marked is best else _verdict(difference, error, marked.games)
            for marked, difference, error in zip(marks, differences, errors, strict=True)
        ],
        "three_way_log_loss": [marked.three_way(three_way_losses) for marked in marks],
        "rps": [marked.three_way(ranked_probability_scores) for marked in marks],
    }


def calibration(marks: list[Marked]) -> Columns:
    """Favourites in bands of expected score, against what they scored."""
    rows = []
    for marked in marks:
        (expected, scored), every_weight = marked.favourites, marked.weights
        bands = np.minimum(((expected - 0.5) * 2 * _BANDS).astype(int), _BANDS - 1)
        for band in np.unique(bands).tolist():
            inside, weights = bands == band, every_weight[bands == band]
            label = f"{50 + 50 * band // _BANDS}-{50 + 50 * (band + 1) // _BANDS}%"
            means = _mean(expected[inside], weights), _mean(scored[inside], weights)
            rows.append((marked.name, label, float(weights.sum()), *means))
    names = ("rules", "band", "games", "expected", "score")
    return {name: [row[column] for row in rows] for column, name in enumerate(names)}


def _accuracy(marked: Marked) -> float | None:
    """The share of decided pairs that the favourite won. An even forecast is half right."""
    is_decided = marked.results != 0.5
    return _mean(marked.favourites[1][is_decided], marked.weights[is_decided]) if is_decided.any() else None


def _verdict(difference: float, error: float, games: int) -> str:
    if games < _FEWEST_FOR_A_VERDICT:
        return "too few games to tell"
    if difference < 1e-12 and error < 1e-12:
        return "the same"
    return "worse" if difference > _CLEAR * error else "too close to call"


def _mean(values: Floats, weights: Floats) -> float:
    return float((values * weights).sum() / weights.sum())
