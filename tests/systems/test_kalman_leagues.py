"""Kalman on invented leagues and tours, whose true strengths are known."""

import datetime

import numpy as np
import polars as pl
import pytest

import elokit
from elokit import rate, rules


def pyramid(seasons=16, size=12, seed=0):
    """Four divisions, with two up and two down each year. Gives the games, and the last season's divisions."""
    random = np.random.default_rng(seed)
    strength = np.linspace(0.8, -0.8, 4 * size)  # In log goals.
    divisions, rows = np.arange(4 * size).reshape(4, size), []
    for season in range(seasons):
        last, points = divisions.copy(), np.zeros(4 * size)
        pairs = random.permutation([(a, b) for teams in divisions for a in teams for b in teams if a != b])
        for number, (a, b) in enumerate(pairs):
            x, z = random.poisson(1.3 * np.exp((strength[a] - strength[b] + 0.1) * np.array([1, -1])))
            points[[a, b]] += (3, 0) if x > z else (0, 3) if x < z else (1, 1)
            day = datetime.date(2000 + season, 1, 1) + datetime.timedelta(number // 2)
            rows.append((day, 2000 + season, f"T{a}", f"T{b}", x, z))
        divisions = np.array([sorted(teams, key=lambda team: -points[team]) for teams in divisions])
        for upper in range(3):
            divisions[upper, -2:], divisions[upper + 1, :2] = (
                divisions[upper + 1, :2].copy(),
                divisions[upper, -2:].copy(),
            )
        strength += random.normal(0, 0.05, len(strength))
    columns = ["date", "season", "home_team", "away_team", "home_score", "away_score"]
    return pl.DataFrame(rows, columns, orient="row"), last


def test_divisions_are_kept_apart():
    games, divisions = pyramid()

    def steps(chosen):
        ratings = rate(games, chosen)
        return -np.diff([np.mean([ratings[f"T{team}"].rating for team in teams]) for teams in divisions])

    # The true step is about 0.4 log goals, which wins four games in five: well over 100 points.
    assert (steps("kalman") > 100).all()
    assert (steps(rules("kalman", revert_to="start")) < 100).all()


def tour(matches=6000, players=60, seed=0):
    random = np.random.default_rng(seed)
    strength = random.normal(0, 0.9, (players, 1)) + random.normal(0, 0.45, (players, 3))
    a, b = np.array([random.choice(players, 2, replace=False) for _ in range(matches)]).T
    surface = random.integers(0, 3, matches)
    won = random.random(matches) < 1 / (1 + np.exp(strength[b, surface] - strength[a, surface]))
    return pl.DataFrame(
        {
            "date": [datetime.date(2020, 1, 1) + datetime.timedelta(n // 8) for n in range(matches)],
            "winner": [f"P{n}" for n in np.where(won, a, b)],
            "loser": [f"P{n}" for n in np.where(won, b, a)],
            "surface": np.array(["Hard", "Clay", "Grass"])[surface],
        }
    )


def test_surfaces_improve_the_forecast():
    games = tour()

    def loss(chosen):
        return elokit.backtest(games, [chosen], from_="2021-01-01").scores["log_loss"][0]

    assert loss("kalman") < loss(rules("kalman", surface_deviation=0)) - 0.005


def test_a_prediction_can_name_the_surface():
    games = [
        elokit.Game.win(*pair, details={"surface": surface})
        for _ in range(10)
        for pair, surface in ((("Ann", "Bob"), "Clay"), (("Bob", "Ann"), "Grass"))
    ]
    ratings = rate(games, "kalman")
    clay, grass = (ratings.predict("Ann", "Bob", details={"surface": name})["win"][0] for name in ("clay", "Grass"))
    assert clay > 0.6 > 0.4 > grass
    with pytest.warns(elokit.ElokitWarning, match="pass over the surfaces"):
        rate(games, rules("kalman", surface_deviation=0))
