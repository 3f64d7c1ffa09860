import dataclasses
import warnings

import pytest
from pytest import approx

from elokit import DataError, Game, RulesError, Side, UsageError, peaks, rate, read, rules
from elokit.api.backtest import backtest
from elokit.api.tune import tune
from tests.analysis.sports import league, season_games
from tests.support import shared


def later_loss(result):
    return result.scores.filter(window="later", rules="tuned")["log_loss"].item()


def test_kalman_tuned_on_football_before_2010():
    result = tune(shared("data/football/results.csv"), "kalman", from_="1990-01-01", until="2009-12-31")
    assert result.scores["games"].to_list() == [16_473, 16_473, 15_929, 15_929]
    assert later_loss(result) <= 0.548
    games = read(shared("data/football/results.csv"))
    then, now = (rate(games, result.rules, as_of=f"{year}-12-31").standings()["rating"][0] for year in (1955, 2025))
    assert abs(then - now) < 200
    assert not {"Jersey", "Sápmi"} & set(peaks(games, result.rules)["player"][:10])


def test_kalman_tuned_on_the_nfl_before_2000():
    result = tune(shared("data/nfl/nfl_games.csv"), "kalman", from_="1980-07-01", until="2000-06-30")
    assert result.scores["games"].to_list() == [4662, 4662, 5593, 5593]
    assert later_loss(result) <= 0.630


def test_elo_finds_the_published_k_and_home():
    result = tune(shared("data/football/results.csv"), "elo", from_="1990-01-01", until="2009-12-31")
    assert (result.rules.k, result.rules.home) == (approx(44, abs=2), approx(110, abs=5))  # Those came from a grid.


@pytest.mark.parametrize(("scoring", "dated"), [("baskets", True), ("pinball", False), (None, True)])
def test_the_same_search_mends_bad_settings_in_other_sports(scoring, dated):
    games = league(scoring, dated=dated)
    result = tune(games, rules("kalman", noise=100, game_drift=90, reversion=0.9), until=1100)
    untuned, default = result.scores["log_loss"][2], backtest(games, "kalman", from_=1101).scores["log_loss"][0]
    assert later_loss(result) < min(untuned - 0.01, default + 0.01)


def test_later_results_change_no_setting():
    games, others = (season_games("goals", seasons=3, seed=seed) for seed in (1, 2))
    first, second = (tune(each, "kalman", until="2016-12-31") for each in (games, games[:480] + others[480:-50]))
    assert first.rules.to_toml() == second.rules.to_toml()
    assert later_loss(first) != later_loss(second)


def test_the_written_rules_score_what_was_reported(tmp_path):
    games = league("goals", seasons=3)
    result = tune(games, "party")
    (tmp_path / "tuned.toml").write_text(result.rules.to_toml())
    assert result.rules.rounded
    assert backtest(games, tmp_path / "tuned.toml", from_=577).scores["log_loss"][0] == later_loss(result)
    assert {"k_under_games.10", "k_under_games.50", "home"} <= set(result.settings["setting"])


def test_each_kind_of_match_gets_its_own_k():
    games = season_games("baskets", spread=1)
    noise = season_games("baskets", spread=0, seed=5)
    mixed = [
        dataclasses.replace(g, kind=kind)
        for pair in zip(games, noise, strict=True)
        for g, kind in zip(pair, "ab", strict=True)
    ]
    chosen = rules("elo", matches=[{"kinds": [kind], "k": 20} for kind in "abc"])
    result = tune(mixed, chosen, vary=["matches"])
    serious, friendly, absent = (match.k for match in result.rules.matches)
    assert friendly < serious / 2
    assert absent == 20


def test_idle_settings_are_left_alone():
    result = tune(league(None, seasons=2, dated=False), "kalman")
    assert not {"drift", "reversion", "season_drift", "margin_power"} & set(result.settings["setting"])
    assert any("margin_power" in note for note in result.notes)


def test_vary_takes_any_number_and_nothing_else_moves():
    given = rules("elo", reversion=0.1, performance_games=3)
    result = tune(league("goals", seasons=3), given, vary=["scale", "performance_games"])
    moved = {name for name, value in result.rules.settings().items() if value != given.settings()[name]}
    assert moved == {"scale", "performance_games"}


@pytest.mark.parametrize("name", ["elo", "kalman", "nfl"])
def test_listing_the_winner_first_teaches_no_home_advantage(name):
    winners_first = [sorted(game.sides, key=lambda side: side.place) for game in season_games(None, seasons=2)]
    games = [Game([Side(a.players, place=1, home=True), Side(b.players, place=2)]) for a, b in winners_first]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        result = tune(games, name)
    assert result.rules.home == 0
    assert later_loss(result) > 0.55
    assert any("taken for the winner" in note for note in result.notes)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"vary": ["hom"]}, RulesError, "Did you mean 'home'"),
        ({"vary": ["margin"]}, RulesError, "no number 'margin'"),
        ({"vary": ["cap"]}, RulesError, "cap=..."),
        ({"vary": ["provisional_games"]}, UsageError, "no prediction"),
        ({"rules": "bradley-terry"}, UsageError, "vary=..."),
        ({"until": 10}, DataError, "needs 20"),
        ({"seed": -1}, UsageError, "seed"),
    ],
)
def test_a_hopeless_call_says_why(options, error, words):
    with pytest.raises(error, match=words):
        tune(league("goals", seasons=1, rounds=10), **options)
