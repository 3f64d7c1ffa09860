"""A system's own win, draw and loss reach every command through one hook."""

from dataclasses import dataclass

import numpy as np
import pytest
from pytest import approx

import elokit
from elokit import Game
from elokit.systems.elo.rules import Elo

GAMES = [Game.scored({"A": 1, "B": 0}, home="A"), Game.scored({"A": 2, "B": 2}, home="B")]


class HostsWin:
    """Five-nil to the home side, and a goalless draw on neutral ground."""

    def chances(self, duels):
        home = np.broadcast_to(duels.home, duels.of(0)[0].shape)
        return np.stack([home > 0, home == 0, home < 0], axis=-1).astype(float)

    def columns(self, duels):
        return {"scored": (5.0 * (duels.home > 0)).tolist()}

    def drawn(self, rows, shocks):
        return np.broadcast_to(rows, (len(shocks), *rows.shape))

    def scores(self, duels, random):
        chances = self.chances(duels).astype(int)
        return 5 * chances[..., 0], 5 * chances[..., 2]


@dataclass(frozen=True, kw_only=True)
class WithScores(Elo):
    def outcome_model(self):
        return HostsWin()


@pytest.fixture
def ratings():
    return elokit.rate(GAMES, WithScores())


def test_predictions_and_fixtures(ratings):
    assert ratings.predict("B", "A")["win", "loss", "scored"].rows() == [(1, 0, 5), (0, 1, 0)]
    assert elokit.forecast(ratings, fixtures=[("B", "A")]).table["win", "draw", "scored"].row(0) == (1, 0, 5)


def test_drawn_scores_move_the_goal_difference(ratings):
    odds = elokit.forecast(ratings, fixtures=[("B", "A")], show="table", runs=999).table
    assert odds["player", "points"].rows() == [("B", 4), ("A", 4)]
    assert odds["champion"][0] == approx(1, abs=0.001)


def test_a_knockout(ratings):
    assert elokit.forecast(ratings, bracket=["A", "B"], runs=5).table["champion"].to_list() == [0.5, 0.5]


def test_a_backtest():
    assert elokit.backtest(GAMES, WithScores()).predictions["win", "loss"].rows() == [(1, 0), (0, 1)]
