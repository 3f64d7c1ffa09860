import datetime
import io
import math

import numpy as np
import pytest
from pytest import approx

import elokit
from elokit import DataError, Game, rate, rules
from elokit.systems.whr.fit import Priors, curves
from tests.support import cases, shared

FOOTBALL = "data/football/results.csv"


def on_day(games, settings, player, day):
    """A rating and its deviation on any day. A game that counts for nothing makes that a day of play."""
    unit = 400 / math.log(10)
    probed = elokit.Games.joined([games, elokit.Games.of([Game.draw(player, "Nobody", date=day, count=2)])])
    probed.count[-1] = 0
    found = curves(probed, Priors(settings["prior"], settings["w2"] / unit**2, settings["home"] / unit, 0))
    at = found.day_of_seat[-2]
    return [settings["start"] + unit * found.strength[at], unit * math.sqrt(found.variance[at])]


@pytest.mark.parametrize("case", [c for c in cases("models") if c["op"] == "whr.fit"], ids=lambda case: case["id"])
def test_cases(case):
    given, expected, tolerance = case["inputs"], case["expected"], case["tolerance"]
    games = elokit.read(shared(given["file"]) if "file" in given else io.BytesIO(given["games_csv"].encode()))
    ratings = rate(games, rules("whr", **given["settings"]))
    for player, days in expected.get("history", {}).items():
        rows = ratings.history(player).unique("date", maintain_order=True)
        assert [str(day) for day in rows["date"]] == [day[0] for day in days]
        assert np.array(rows.select("after", "deviation")) == approx(
            np.array([d[1:] for d in days]), abs=tolerance["history"]
        )
    for (player, day), figures in zip(given.get("at", ()), expected.get("at", ()), strict=True):
        assert on_day(games, given["settings"], player, day) == approx(figures, abs=tolerance["at"])
    if "home" in expected:
        assert ratings.effects()["points"].to_list() == approx([expected["home"]], abs=tolerance["home"])
    if asked := given.get("predict"):
        later = rate(games, ratings.rules, as_of=asked["date"])
        found = later.predict(asked["home"], asked["away"])["expected"][0]
        assert found == approx(expected["expected_score"], abs=tolerance["expected_score"])


def test_a_game_without_a_date_is_refused():
    with pytest.raises(DataError, match="needs every game's date"):
        rate([Game.win("Ann", "Bob", date="2026-01-01"), Game.win("Ann", "Bob")], "whr")


def test_a_winner_always_listed_at_home_is_no_home_advantage():
    games = [Game.win("Ann", "Bob", home="Ann", date=datetime.date(2026, 1, day)) for day in range(1, 26)]
    neutral = [Game.win("Ann", "Bob", date=game.date) for game in games]
    assert rate(games, "whr")["Ann"].rating == approx(rate(neutral, "whr")["Ann"].rating)


def test_it_forecasts_the_internationals():
    scores = elokit.backtest(shared(FOOTBALL), ["whr"], from_="2010-01-01").scores
    assert scores["log_loss"][0] <= 0.553


@pytest.mark.parametrize("preset", ["whr", "kalman", "elo"])
def test_islanders_do_not_top_the_all_time_list(preset):
    with pytest.warns(elokit.ElokitWarning, match="Eras are linked only"):
        table = elokit.peaks(shared(FOOTBALL), preset)
    marks = dict(table.select("player", "status").rows())
    assert not {"Jersey", "Sápmi"} & set(table["player"][:10])
    assert [marks[team] for team in ("Brazil", "Spain", "Hungary", "England")] == [""] * 4
    assert "barely linked" in marks["Padania"]


def test_a_peak_has_its_date_and_waits_until_the_rating_is_settled():
    results = [("Ann", "Bob"), ("Bob", "Ann"), ("Ann", "Bob"), ("Bob", "Ann"), ("Cy", "Bob")]
    games = [Game.win(*pair, date=datetime.date(2026, 1, day)) for day, pair in enumerate(results, start=1)]
    table = elokit.peaks(games, rules("elo", provisional_games=2))
    # By hand, with K = 32: Ann stands at 1516, 1498.53, 1514.67 and 1497.32.
    assert table.row(0, named=True) | {"above_field": 0} == {
        "rank": 1,
        "player": "Ann",
        "peak": approx(1514.67, abs=0.005),
        "date": datetime.date(2026, 1, 3),
        "games": 3,
        "above_field": 0,
        "status": "",
    }
    assert table.select("rank", "player", "status").row(-1) == (None, "Cy", "provisional")
    with pytest.raises(elokit.UsageError, match="has no past"):
        elokit.peaks(games, "bradley-terry")


def test_eras_are_named_by_years_that_have_games():
    games = [elokit.Game.win("Ann", "Bob", date=f"{year}-06-01") for year in (2018, 2022, 2026)]
    with pytest.warns(elokit.ElokitWarning, match=r"around 20(18|22|26) to .* around 20(18|22|26):"):
        elokit.peaks(games, "elo")
