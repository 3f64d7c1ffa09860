"""Boards and matchmaking tell ids apart when asked to, and people's names meet whatever their case."""

import pytest

import elokit
from elokit import Game


@pytest.fixture
def points(tmp_path):
    files = [tmp_path / "first.csv", tmp_path / "second.csv"]
    files[0].write_text("time,player,points\n2026-03-01,aB3x,10\n2026-03-01,Ab3X,3\n", encoding="utf-8")
    files[1].write_text("time,player,points\n2026-03-02,Ab3X,4\n", encoding="utf-8")
    return files


def totals(board):
    return board.standings().select("player", "points").rows()


def test_a_board_keeps_ids_apart_across_files(points):
    assert totals(elokit.board(points)) == [("aB3x", 17)]
    board = elokit.board(points, exact_names=True)
    assert totals(board) == [("aB3x", 10), ("Ab3X", 7)]
    assert board.explain("Ab3X")["points"].to_list() == [3, 4]


def test_a_ban_falls_on_one_id(points):
    assert totals(elokit.board(points, elokit.rules("points", banned=["aB3x"]), exact_names=True)) == [("Ab3X", 7)]


def test_a_league_table_explains_the_id_asked_for():
    board = elokit.board([Game.win("aB3x", "Ab3X", exact_names=True)], "league-table")
    assert board.explain("Ab3X")["result"].to_list() == ["loss"]


def test_matchmaking_keeps_ids_apart():
    ratings = elokit.rate([Game.win("ab", "AB", exact_names=True), Game.win("cd", "CD", exact_names=True)])
    table = elokit.match(ratings, ["ab", "AB", "cd", "CD"], teams=2, together=[["ab", "AB"]])
    team = dict(table.select("player", "team").rows())
    assert team["ab"] == team["AB"] != team["cd"] == team["CD"]
