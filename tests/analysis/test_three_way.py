import io
import math
from dataclasses import dataclass

import pytest
from pytest import approx

import elokit
from elokit.analysis.suitability import differently_meant
from elokit.systems.kalman.rules import Kalman
from elokit.systems.settings import setting
from tests.support import run, shared

PRICED = """Date,HomeTeam,AwayTeam,FTHG,FTAG,B365H,B365D,B365A
2026-01-03,Ayr,Bude,0,1,+300,3/1,2.0
2026-01-01,Ayr,Bude,1,1,1.8,3.6,3.6
2026-01-02,Bude,Ayr,2,0,,,
"""


def test_the_internationals_score_as_an_independent_replay_does():
    scores = elokit.backtest(shared("data/football/results.csv"), "elo", from_="2010-01-01").scores
    assert scores.select("three_way_log_loss", "rps").row(0) == approx((0.9133, 0.1823), abs=5e-5)


def test_the_chances_are_those_that_predict_gave_beforehand():
    games = list(elokit.read(io.StringIO(PRICED)).in_order())
    scored = elokit.backtest(games, "kalman").predictions.select("win", "draw", "loss")
    assert scored["draw"][0] == 0  # Not even the game's own draw is known.
    told = elokit.rate(games[:2], "kalman", as_of="2026-01-03T00:00").predict("Ayr", "Bude")
    assert scored.row(2) == approx(told.select("win", "draw", "loss").row(0), abs=1e-4)


@pytest.mark.parametrize("odds", ["B365", "B365H,B365D,B365A"])
def test_bookmakers_are_scored_on_the_games_that_they_priced(odds):
    rows = run("backtest", "-", "--rules", "elo", "--odds", odds, "--format", "csv", stdin=PRICED.encode()).rows
    assert [(row["rules"], row["games"]) for row in rows] == [("elo", "2"), ("bookmakers", "2")]
    # Without the margin, the draw was one in four and the away win one in two.
    assert float(rows[1]["three_way_log_loss"]) == approx((math.log(4) + math.log(2)) / 2)
    assert float(rows[1]["rps"]) == approx((0.5**2 + 0.25**2) / 2)


@pytest.mark.parametrize(
    ("text", "odds", "said"),
    [
        (PRICED.replace("1.8", "short"), "B365", "line 3: 'short' under 'B365H' is no price"),
        (PRICED, "B365H,B365D", "add up to"),
        (PRICED, "WH", "has none such"),
    ],
)
def test_odds_that_cannot_be_right_are_refused(text, odds, said):
    with pytest.raises(elokit.ElokitError, match=said):
        elokit.backtest(io.StringIO(text), "elo", odds=odds)


def test_a_later_preset_is_left_out_where_a_setting_means_something_else():
    @dataclass(frozen=True, kw_only=True)
    class Later(Kalman):
        system = "later"
        deviation: float = setting(0.5, "In log goals.")
        own: float = setting(1.0, "Nobody else has it.")

    presets = [elokit.rules("kalman"), Later(name="later")]
    assert differently_meant(presets, {"deviation": 300}) == {"later": "there, deviation means something else"}
    assert differently_meant(presets, {"home": 60, "noise": 200, "own": 2}) == {}
