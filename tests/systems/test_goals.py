import io

import numpy as np
import pytest
from pytest import approx

import elokit
from elokit import DataError, Game, rate, rules
from elokit.engine.outcomes import replayed_duels
from elokit.engine.ratings import rated_pools
from elokit.systems.goals import kernel
from elokit.systems.goals.score_lines import ScoreLines, rates
from elokit.systems.kernel import DEVIATION, RATING
from tests.support import cases, shared


def of_op(op):
    return pytest.mark.parametrize("case", [c for c in cases("models") if c["op"] == op], ids=lambda case: case["id"])


def chances(rho, own, other):
    model = ScoreLines(rho)
    grid = model.grid(own, other)
    lines = {line: grid[int(line[0]), int(line[2])] for line in ("0-0", "1-0", "0-1", "1-1", "2-1")}
    return dict(zip(("win", "draw", "loss"), model.outcomes(np.array(own), np.array(other)), strict=True)) | lines


@of_op("goals.grid")
def test_the_grid_of_scores(case):
    assert chances(case["inputs"]["rho"], *case["inputs"]["goals"]) == approx(case["expected"], abs=case["tolerance"])


@of_op("goals.replay")
def test_replays(case):
    expected, chosen = case["expected"], rules("goals", **case["inputs"]["settings"])
    ratings = rate(io.BytesIO(case["inputs"]["games_csv"].encode()), chosen)
    (pool,) = rated_pools(ratings).shown
    goals = np.array(rates(replayed_duels(pool.replay))).T
    for game, figures in ((0, dict(expected["before_first_game"])), (-1, dict(expected["before_last_game"]))):
        assert goals[game] == approx(figures.pop("goals"), abs=1e-5)
        assert chances(chosen.rho, *goals[game]) == approx(figures, abs=1e-5)
        assert ratings.history()["expected"][2 * game] == approx(figures["win"] + figures["draw"] / 2, abs=1e-5)
    for team, figures in expected["teams"].items():
        row = pool.state.rows[pool.state.code(team)]
        found = [(row[RATING] - 1500) / 400, row[DEVIATION] / 400, row[kernel.STYLE], row[kernel.STYLE_VARIANCE] ** 0.5]
        assert found == approx(list(figures.values()), abs=1e-5)
    assert pool.state.pool[[kernel.LEVEL, kernel.HOME]] == approx([expected["mu"], expected["h"]], abs=1e-5)


@pytest.mark.parametrize("rho", [-0.3, 0.3])
def test_drawn_scores_follow_the_grid(rho):
    (pool,) = rated_pools(rate([Game.scored({"Ann": 1, "Bob": 0}, home="Ann")], "goals")).shown
    duels = replayed_duels(pool.replay)
    many = duels._replace(rows=np.repeat(duels.rows[None], 200_000, axis=0))
    scored, conceded = ScoreLines(rho).scores(many, np.random.default_rng(0))
    seen = [[np.mean((scored == x) & (conceded == z)) for z in range(3)] for x in range(3)]
    assert seen == approx(ScoreLines(rho).grid(*np.ravel(rates(duels)))[:3, :3], abs=0.003)


def test_a_prediction_names_the_likeliest_score():
    table = rate([], "goals", start={"Ann": 1500, "Bob": 1500}).predict("Ann", "Bob")
    assert table["likeliest"].to_list() == ["1–1", "1–1"]
    assert table["scored"].to_list() == approx([1.411037, 1.197701], abs=1e-6)  # As in goals-one-game.


@pytest.mark.parametrize(
    "game", [Game.win("Ann", "Bob"), Game.scored({"Ann": 101, "Bob": 99}), Game.scored({"Ann": 1.5, "Bob": 0.5})]
)
def test_scores_that_are_not_goals_are_refused(game):
    with pytest.raises(DataError, match="whole numbers from 0 to 60"):
        rate([game], "goals")


def test_it_forecasts_the_internationals():
    scores = elokit.backtest(shared("data/football/results.csv"), ["goals"], from_="2010-01-01").scores
    assert scores["three_way_log_loss"][0] == approx(0.8710, abs=0.0001)  # An independent implementation's figure.
