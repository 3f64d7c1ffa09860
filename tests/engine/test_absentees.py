import io

import pytest
from pytest import approx

import elokit
from elokit import Game

ABSENTEE = """date,season,winner,loser
2025-03-02,2025,Ann,Bob
2025-03-02,2025,Ann,Bob
2025-03-02,2025,Ann,Bob
2026-03-02,2026,Cy,Bob
"""
FRESH_START = elokit.rules("elo", reversion=1)


def test_the_standings_revert_whoever_has_yet_to_play_in_the_new_season():
    ratings = elokit.rate(io.StringIO(ABSENTEE), FRESH_START)
    assert ratings.standings()["player", "rating"].rows() == [("Cy", 1516), ("Ann", 1500), ("Bob", 1484)]
    assert ratings.history("Ann")["after"][-1] == approx(1543.7, abs=0.05)
    assert ratings["Ann"].change == approx(43.7, abs=0.05)


def test_rules_that_were_stored_without_the_setting_keep_their_standings(tmp_path):
    (stored := tmp_path / "rules.toml").write_text('system = "elo"\nreversion = 1\n')
    assert next(iter(elokit.rate(io.StringIO(ABSENTEE), stored))) == "Ann"
    assert elokit.rules(stored) == FRESH_START  # So their saved state and leagues still go with the preset.


def test_nobody_reverts_twice():
    half, later = elokit.rules("elo", reversion=0.5), Game.draw("Ann", "Di", date="2026-04-01", season="2026")
    ratings = elokit.rate(io.StringIO(ABSENTEE), half)
    assert elokit.rate([later], start=ratings).history("Ann")["before"].item() == ratings["Ann"].rating


def test_a_season_that_runs_beside_another_is_not_over():
    games = [
        Game.win("A", "B", date="2025-09-01", season="2025/26"),
        Game.win("C", "D", date="2025-09-02", season="2025"),
        Game.win("A", "E", date="2025-09-03", season="2025/26"),
    ]
    with pytest.warns(elokit.ElokitWarning, match="never meet"):
        assert elokit.rate(games, FRESH_START)["C"].rating == 1516


@pytest.mark.parametrize("rules", [FRESH_START, "kalman"])
def test_a_league_shows_the_same(rules, tmp_path):
    pytest.importorskip("sqlalchemy")
    games = list(elokit.read(io.StringIO(ABSENTEE)))
    with elokit.League.open(tmp_path / "league.db", rules=rules) as league:
        for game in games:
            league.record(game)
        assert league.standings().equals(elokit.rate(games, rules).standings())
        assert league.standings(limit=1).equals(elokit.rate(games, rules).standings()[:1])
        assert league.rating("Ann") == elokit.rate(games, rules)["Ann"]
