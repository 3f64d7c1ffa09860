import dataclasses
import math

import numpy as np
import polars as pl
import pytest
from pytest import approx

import elokit
from elokit import DataError, ElokitWarning, Game, Side, Start, UsageError, rate, rules
from elokit.api.backtest import backtest
from tests.analysis.sports import as_csv, league, season_games
from tests.support import ROOT, shared
from tests.systems.test_sport import NFL_SEASONS_SET_BY_HAND


def test_the_published_football_baselines():
    rivals = ["world-football", "elo", rules("elo", k=40), rules("elo", k=44, home=110), "kalman"]
    scores = backtest(shared("data/football/results.csv"), rivals, from_="2010-01-01").scores
    assert scores["games"].to_list() == [15_929] * 5
    assert scores["log_loss"][:4].to_list() == approx([0.55985, 0.57429, 0.57401, 0.55950], abs=1e-5)
    assert scores["brier"][:4].to_list() == approx([0.13206, 0.13865, 0.13858, 0.13227], abs=1e-5)
    assert scores["verdict"].to_list() == ["worse"] * 4 + ["best"]


def test_the_published_nfl_baselines():
    path, first = shared("data/nfl/nfl_games.csv"), pl.read_csv(shared("data/nfl/initial_elos.csv")).rows()
    scores = backtest(path, ["elo", rules("elo", k=30), rules("elo", home=70), "kalman"], from_="2000-07-01").scores
    assert scores["log_loss"][:3].to_list() == approx([0.65799, 0.65801, 0.64909], abs=1e-5)
    assert scores["verdict"].to_list() == ["worse"] * 3 + ["best"]
    starts = [Start(team, rating, date=f"{year}-07-01") for (team, year), rating in NFL_SEASONS_SET_BY_HAND.items()]
    starts += [Start(*row) for row in first]
    scores = backtest(path, ["nfl", rules("elo", home=70)], start=starts, from_="2000-07-01").scores
    assert scores.select("games", "log_loss", "brier").row(0) == approx((5593, 0.62977, 0.21960), abs=1e-5)
    assert scores["standard_error"][1] == approx(0.0022, abs=1e-4)


def test_three_games_by_hand():
    games = [Game.win("Ann", "Bob"), Game.win("Bob", "Ann"), Game.draw("Cy", "Di")]
    upset = 1 / (1 + 10 ** (32 / 400))
    row = backtest(games, "elo").scores.row(0, named=True)
    assert row["log_loss"] == approx((2 * math.log(2) - math.log(upset)) / 3)
    assert row["brier"] == approx((0.25 + (1 - upset) ** 2) / 3)
    assert row["accuracy"] == 0.25


def test_a_room_is_scored_by_pairs_and_weighs_one_game():
    games = [Game.ranked(["Ann", "Bob", "Cy"]), Game.win("Di", "Ed")]
    result = backtest(games, "elo", start={"Ann": 1900, "Bob": 1500, "Cy": 1500})
    assert result.predictions.select("game", "side", "opponent").rows() == [
        ("1", "Ann", "Bob"),
        ("1", "Ann", "Cy"),
        ("1", "Bob", "Cy"),
        ("2", "Di", "Ed"),
    ]
    room = (2 * math.log(1.1) + math.log(2)) / 3
    assert result.scores.select("games", "log_loss").row(0) == approx((2, (room + math.log(2)) / 2))


@pytest.mark.parametrize("cut", [57, 150])
def test_a_later_result_changes_no_earlier_prediction(cut):
    games = season_games("goals", seasons=2, rounds=12)
    others = season_games("pinball", seasons=2, rounds=12, seed=2)
    reversed_sides = [dataclasses.replace(s, score=9 - s.score, place=None) for s in games[cut - 1].sides]
    changed = [*games[: cut - 1], dataclasses.replace(games[cut - 1], sides=reversed_sides), *others[cut:-9]]
    rivals = ["elo", "nfl", "kalman", "glicko2", "weng-lin", "bradley-terry", rules("glicko", period="month")]
    before, after = (backtest(each, rivals).predictions.cast({"game": int}) for each in (games, changed))
    assert before.filter(pl.col("game") <= cut)["expected"].equals(after.filter(pl.col("game") <= cut)["expected"])
    assert not before.filter(pl.col("game") == cut + 20)["expected"].equals(after.filter(game=cut + 20)["expected"])


def test_a_fit_predicts_from_the_games_before():
    games = [Game.win(*pair) for pair in ["AB", "AB", "AB", "BA", "BA"]]
    assert backtest(games, "bradley-terry").predictions["expected"].to_list() == approx([0.5] * 4 + [0.25], abs=1e-6)


@pytest.mark.parametrize("name", ["tennis", "elo", "kalman"])
def test_pools_and_surfaces_predict_as_ratings_do(name):
    games = season_games(None, teams=4, seasons=1, rounds=20, dated=False)
    games = [dataclasses.replace(game, pool=["clay", "grass", "clay"][i % 3]) for i, game in enumerate(games)]
    sides = [side.players[0] for side in games[-1].sides]
    expected = rate(games[:-1], name).pool(games[-1].pool).predict(*sides)["expected"][0]
    assert backtest(games, name).predictions["expected"][-1] == approx(expected)


@pytest.mark.parametrize("chosen", [rules("kalman"), rules("glicko", period="month")])
def test_it_goes_on_from_earlier_ratings(chosen):
    games = season_games("goals", seasons=1)
    resumed = backtest(games[100:], chosen, start=rate(games[:100], chosen))
    assert resumed.scores.equals(backtest(games, chosen, from_=101).scores)


def test_both_ends_of_the_window_are_included_whatever_the_order_of_the_file():
    games = [Game.win("Ann", "Bob", date=f"2020-01-0{day}T18:00") for day in (4, 2, 1, 3)]
    result = backtest(games, "elo", from_="2020-01-02", until="2020-01-03")
    assert result.predictions["game"].to_list() == ["2", "4"]
    assert backtest(games, "elo", from_=2, until=3).predictions.equals(result.predictions)


def test_rivals_are_scored_on_the_same_games():
    games = [Game.win("Ann", "Bob"), Game.win("Ann", "House"), Game.win("Ann", "Cy", forfeit=True)]
    result = backtest(games, ["elo", "party"])
    assert result.scores["games"].to_list() == [1, 1]
    assert any("2 games went unscored" in note for note in result.notes)


def test_each_rules_file_reads_the_games_its_own_way(tmp_path):
    path = as_csv(season_games("goals", seasons=2, rounds=5), tmp_path / "games.csv")
    (tmp_path / "recent.toml").write_text('system = "elo"\n[read]\nwhere = ["season>=2016"]\n')
    scores = backtest(path, ["elo", tmp_path / "recent.toml"]).scores
    assert scores["games"].to_list() == [40, 40]
    assert scores["log_loss"][0] == backtest(path, "elo", from_="2016-01-01").scores["log_loss"][0]
    assert scores["log_loss"][1] == backtest(path, "elo", where="season>=2016").scores["log_loss"][0]


def test_unasked_it_compares_the_presets_that_suit():
    result = backtest(ROOT / "examples" / "quiz.csv")
    names = set(result.scores["rules"])
    assert {"elo", "party", "weng-lin", "kalman"} <= names
    assert not names & {"fide", "us-chess", "bradley-terry", "nfl", "points"}
    assert result.scores["log_loss"].is_sorted()
    assert any("bradley-terry" in note and "one against one" in note for note in result.notes)


def test_calibration_adds_up_and_an_honest_forecast_is_on_the_diagonal():
    table = backtest(league("baskets", seasons=12), "kalman").calibration
    assert table["games"].sum() == 12 * 240
    errors = np.sqrt(table["expected"] * (1 - table["expected"]) / table["games"])
    assert ((table["score"] - table["expected"]).abs() < 3.5 * errors).all()


def test_a_home_advantage_is_called_unearned_where_the_winner_comes_first():
    games = [Game([Side(a, place=1, home=True), Side(b, place=2)]) for a, b in ["AB", "BA"] * 10]
    with pytest.warns(ElokitWarning, match="unearned"):
        backtest(games, rules("elo", home=100))


def test_an_open_file_or_a_generator_serves_several_rules():
    path, rivals = ROOT / "examples" / "sport.csv", ["elo", "kalman"]
    with path.open("rb") as file:
        for source in (file, iter(elokit.read(path))):
            assert backtest(source, rivals).scores.equals(backtest(path, rivals).scores)


def test_namesakes_are_told_apart():
    names = backtest([Game.win("A", "B")], ["elo", rules("elo", k=20), "kalman", "kalman"]).scores["rules"]
    assert names.to_list() == ["elo k=32", "elo k=20", "kalman", "kalman (2)"]


@pytest.mark.parametrize(
    ("games", "options", "error", "words"),
    [
        ([], {}, DataError, "no games"),
        ([Game.win("A", "B", count=3)], {}, DataError, "no order"),
        ([Game.win("A", "B")], {"from_": "2020-01-01"}, UsageError, "no dates"),
        ([Game.win("A", "B")], {"from_": 0}, UsageError, "from 1"),
        ([Game.win("A", "B", date="2019-01-01")], {"from_": "2020-01-01"}, UsageError, "2019-01-01"),
        ([Game.win("A", "B", date="2019-01-01")], {"until": "soon"}, UsageError, "not a date"),
        ([Game.win("A", "B", forfeit=True)], {}, DataError, "nothing to score"),
    ],
)
def test_nothing_to_score_is_an_error(games, options, error, words):
    with pytest.raises(error, match=words):
        elokit.backtest(games, "elo", **options)


def test_a_bare_year_is_not_taken_for_a_games_number():
    games = [elokit.Game.win("A", "B", date=f"{year}-06-01") for year in (2019, 2020, 2021)]
    with pytest.raises(elokit.UsageError, match="such as 2020-01-01"):
        elokit.backtest(games, "elo", from_=2020)
