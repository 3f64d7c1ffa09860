import pytest

import elokit
from elokit.model.errors import DataError
from tests.chess.builders import duel, player_line, trf
from tests.support import ROOT, run, shared

RATINGS = {"Eve": 1600, "Ann": 2000, "Dee": 1700, "Bob": 1900, "Cy": 1800}


def pairs(*arguments, **options):
    pytest.importorskip("gacrux")
    return elokit.chess_pair(*arguments, **options).select("white", "black").rows()


def test_the_first_round_is_top_half_against_bottom_half(tmp_path):
    (tmp_path / "players.csv").write_text("player,rating\n" + "".join(f"{n},{r}\n" for n, r in RATINGS.items()))
    lines = [player_line(n, name, RATINGS[name]) for n, name in enumerate(sorted(RATINGS), start=1)]
    for source in (RATINGS, tmp_path / "players.csv", trf(tmp_path, "012 Open", *lines)):
        assert pairs(source) == [("Ann", "Cy"), ("Dee", "Bob"), ("Eve", None)]
    assert pairs(RATINGS, absent=["Cy"]) == [("Ann", "Dee"), ("Eve", "Bob")]


def test_winners_meet_in_the_second_round():
    games = [duel("Ann", "Cy", 1), duel("Dee", "Bob", 0)]
    assert pairs(games, start=RATINGS, absent=["Eve"], rounds=3) == [("Bob", "Ann"), ("Cy", "Dee")]


def test_a_player_who_is_down_as_absent_is_not_paired():
    found = pairs(shared("data/chess/bbp_dutch_2025_C5.trf"))
    assert sorted(name[7] for pair in found for name in pair if name) == list("12356")


def test_a_real_open_is_paired_without_a_rematch():
    path = shared("data/chess/gros_2010_javafo.trf")
    met = {frozenset(side.players[0] for side in game.sides) for game in elokit.read(path) if not game.forfeit}
    assert len(found := pairs(path)) > 20
    assert not met & set(map(frozenset, found))


def test_a_finished_event_has_no_next_round():
    with pytest.raises(DataError, match="no round 10"):
        elokit.chess_pair(ROOT / "examples" / "open.trf")


def test_seeds_go_by_rating_then_title_then_name_and_boards_likewise(tmp_path):
    players = [("Abe", 2300, ""), ("Zoe", 2300, "IM"), ("New", "", ""), ("Top", 2301, ""), ("Aba", 2300, "")]
    lines = [player_line(n, name, rating, title=title) for n, (name, rating, title) in enumerate(players, start=1)]
    path = trf(tmp_path, "012 League", *lines, f"013 {'Rooks':32}   3    1    4")
    assert elokit.chess_pair(path, show="seeds")["player"].to_list() == ["Top", "Zoe", "Aba", "Abe", "New"]
    rows = run("chess", "pair", path, "--show", "boards", "--format", "csv").rows
    assert [(row["team"], row["board"], row["player"]) for row in rows] == [
        ("Rooks", "1", "Top"),
        ("Rooks", "2", "Abe"),
        ("Rooks", "3", "New"),
    ]
    assert elokit.chess_pair(RATINGS, show="boards", teams={"A": ["Eve", "Bob"]})["player"].to_list() == ["Bob", "Eve"]
