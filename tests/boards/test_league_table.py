from datetime import date

import pytest

import elokit
from elokit import Game, Side


def table(games, *columns, **settings):
    standings = elokit.board(games, elokit.rules("league-table", **settings)).standings()
    return standings.select("player", *columns or ["points"]).rows()


def test_three_for_a_win_and_one_for_a_draw():
    games = [Game.win("Ann", "Bob"), Game.draw("Ann", "Cy")]
    assert table(games, "points", "games", "wins", "draws", "losses") == [
        ("Ann", 4, 2, 1, 1, 0),
        ("Cy", 1, 1, 0, 1, 0),
        ("Bob", 0, 1, 0, 0, 1),
    ]


def test_equal_points_go_by_difference_then_score_made_then_share():
    scores = {"A": (1, 0), "B": (1, 0), "C": (3, 2), "D": (2, 0)}
    games = [Game.scored({name: made, "Z": let_in}) for name, (made, let_in) in scores.items()]
    assert table(games, "rank") == [("D", 1), ("C", 2), ("A", 3), ("B", 3), ("Z", 5)]


def test_where_the_lower_score_wins_it_also_breaks_ties(tmp_path):
    (path := tmp_path / "golf.csv").write_text("a,b,score_a,score_b\nAnn,Zed,71,72\nBob,Zed,68,72\n")
    standings = elokit.board(path, "league-table", lower_wins=True).standings()
    assert standings["player"].to_list() == ["Bob", "Ann", "Zed"]


def test_a_forfeit_counts_and_a_double_forfeit_is_two_losses():
    games = [Game.win("Ann", "Bob", forfeit=True), Game.draw("Bob", "Cy", forfeit=True)]
    assert table(games, "points", "losses") == [("Ann", 3, 0), ("Bob", 0, 2), ("Cy", 0, 1)]
    assert "forfeit" in elokit.board(games, "league-table").explain("Ann")["reason"][0]


def test_tied_sides_share_the_points_of_their_places():
    game = Game.ranked(["A", "B", "C", "D", "E"], places=[1, 2, 2, 4, 5])
    assert table([game], places=[10, 6, 3, 1]) == [("A", 10), ("B", 4.5), ("C", 4.5), ("D", 1), ("E", 0)]


def test_each_team_mate_gets_the_points_of_each_of_several_identical_games():
    games = [Game.win(["Ann", "Bob"], ["Cy", "Di"], count=2)]
    assert table(games, "points", "games")[:2] == [("Ann", 6, 2), ("Bob", 6, 2)]
    assert elokit.board(games, "league-table").explain("Cy")["opponent"].to_list() == ["Ann+Bob"]


def test_a_shoot_out_is_a_draw_unless_it_has_points_of_its_own():
    games = [Game([Side("Ann", score=1), Side("Bob", score=1, shootout=True)])]
    assert table(games) == [("Ann", 1), ("Bob", 1)]
    assert table(games, shootout_win=2) == [("Bob", 2), ("Ann", 1)]


def test_a_games_day_is_local_and_undated_games_have_no_week():
    games = [Game.win("Ann", "Bob", date="2026-03-01"), Game.win("Bob", "Ann", date="2026-03-02")]
    week = elokit.board(games, elokit.rules("league-table", timezone="America/Chicago"), window="week")
    assert week.first_day == date(2026, 3, 2)
    assert week.standings().select("player", "points", "gain").rows() == [("Bob", 3, 3), ("Ann", 0, -3)]
    with pytest.raises(elokit.DataError, match="no date"):
        elokit.board([Game.win("Ann", "Bob")], "league-table", window="week")
