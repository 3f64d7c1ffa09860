"""Byes and fixtures, as the readers hand them on."""

import pytest

import elokit

CSV = "round,white,black,result\n1,Ann,Bob,1-0\n1,Cy,BYE,1/2-1/2\n2,Ann,Cy,\n2,BYE,Bob,\n3,TBD,TBD,\n"
PGN = "".join(
    f'[Round "{round_}"]\n[White "{white}"]\n[Black "{black}"]\n[Result "{result or "*"}"]\n\n'
    for round_, white, black, result in (line.split(",") for line in CSV.splitlines()[1:])
)


@pytest.mark.parametrize(("name", "text", "line"), [("g.csv", CSV, 4), ("g.pgn", PGN, 11)])
def test_rows_that_are_no_games_are_kept_under_their_aliases(name, text, line, tmp_path):
    (tmp_path / name).write_text(text)
    games = elokit.read(tmp_path / name, alias={"Cy": "Cyril"})
    assert (len(games), list(games.names)) == (1, ["Ann", "Bob"])
    byes = [(bye.player, bye.points, bye.labels["stage"]) for bye in games.byes]
    assert byes == [("Cyril", 0.5, "1"), ("Bob", None, "2")]
    assert [(each.teams, each.line) for each in games.fixtures] == [([("Ann",), ("Cyril",)], line)]


def test_a_bye_without_a_round_takes_its_place_from_its_line(tmp_path):
    (tmp_path / "g.csv").write_text("white,black,result\nA,B,1-0\nC,BYE,1-0\nC,A,1-0\nB,BYE,1-0\nB,C,1-0\n")
    assert elokit.chess_norm(tmp_path / "g.csv", "C", start={"A": 2000, "B": 2000}).rounds == (2, 3)


def test_a_game_object_against_bye_is_a_bye():
    table = elokit.chess_report([elokit.Game.win("Ann", "Bob"), elokit.Game.win("Cy", "BYE")], start={"Ann": 1800})
    assert table.select("player", "points", "games").rows() == [("Ann", 1, 1), ("Cy", 1, 0), ("Bob", 0, 1)]
