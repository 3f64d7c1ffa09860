import pytest

import elokit
from elokit.model.errors import DataError, UsageError
from tests.chess.builders import duel, player_line, trf
from tests.support import run, shared

pytest.importorskip("gacrux")

# Three rounds. A and B have 2.5, and their opponents have 4.5 and 4 between them.
SWISS = {
    "A": ["4 w 1", "3 b 1", "2 w ="],
    "B": ["5 b 1", "6 w 1", "1 b ="],
    "C": ["6 w 1", "1 w 0", "5 b ="],
    "D": ["1 b 0", "5 w =", "6 b 0"],
    "E": ["2 w 0", "4 b =", "3 w ="],
    "F": ["3 b 0", "2 b 0", "4 w 1"],
}


def swiss(folder, *records):
    lines = [player_line(n, name, 1500 + n, cells) for n, (name, cells) in enumerate(SWISS.items(), start=1)]
    return trf(folder, "012 Open", "092 Swiss", *records, *lines)


def test_each_code_is_a_column_and_the_ranks_follow_them(tmp_path):
    table = elokit.chess_report(swiss(tmp_path), tiebreaks="bh/c1, SB,DE")
    # By hand: A met D (0.5), C (1.5) and B (2.5); B met E (1), F (1) and A (2.5).
    assert table.select("rank", "player", "BH/C1", "SB").rows()[:2] == [(1, "A", 4, 3.25), (2, "B", 3.5, 3.25)]
    assert table.columns[4:8] == ["points", "BH/C1", "SB", "DE"]
    assert elokit.chess_report(swiss(tmp_path), tiebreaks=["BH-C1"])["BH-C1"][0] == 4


def test_shared_places_mention_the_option(tmp_path):
    assert elokit.chess_report(swiss(tmp_path))["rank"].to_list() == [1, 1, 3, 4, 4, 6]
    assert "--tiebreaks" in run("chess", "report", swiss(tmp_path)).out
    assert "still shared" in run("chess", "report", swiss(tmp_path), "--tiebreaks", "SB").out


@pytest.mark.parametrize("record", ["202 BPG", "212 PTS,BPG"])
def test_auto_takes_the_files_own_list(record, tmp_path):
    table = elokit.chess_report(swiss(tmp_path, record), tiebreaks="auto")
    assert table.select("player", "BPG").rows()[:2] == [("B", 2), ("A", 1)]


@pytest.mark.parametrize("codes", ["BUCH", "BH/X", "WIN/C1", "EDE", "", "BH/C"])
def test_a_code_that_gacrux_would_pass_over_is_refused(codes, tmp_path):
    with pytest.raises(UsageError):
        elokit.chess_report(swiss(tmp_path), tiebreaks=codes)


def test_a_bad_code_in_the_file_is_the_files_fault(tmp_path):
    with pytest.raises(DataError, match="file's own list"):
        elokit.chess_report(swiss(tmp_path, "202 LUCK"), tiebreaks="auto")


def test_several_events_have_no_one_order():
    games = [duel("A", "B", 1, event="One"), duel("A", "B", 0, event="Two")]
    with pytest.raises(UsageError, match="one event"):
        elokit.chess_report(games, tiebreaks="SB")
    assert elokit.chess_report(games, tiebreaks="SB", event="Two")["player"][0] == "B"


def test_a_round_robin_with_three_firsts_gets_one_winner():
    path = shared("data/chess/uzchess_cup_2025.pgn")
    assert elokit.chess_report(path)["rank"].to_list()[:3] == [1, 1, 1]
    assert elokit.chess_report(path, tiebreaks="auto")["rank"].to_list()[:2] == [1, 2]


def test_a_real_swiss_gets_its_own_order_but_for_the_rules_on_unplayed_rounds():
    """The file names no tie-breaks. Median Buchholz and then Sonneborn-Berger give 32 of its 34 ranks.

    The other two are level on the first. Today a half-point bye adds to the second, and one of them had two.
    """
    path = shared("data/chess/icu_bunratty_masters_2011.trf")
    own = dict(elokit.chess_report(path).select("player", "rank").rows())
    table = elokit.chess_report(path, tiebreaks="BH/M1,SB")
    moved = [row for row in table.to_dicts() if row["rank"] != own[row["player"]]]
    assert [(row["rank"], own[row["player"]], row["BH/M1"]) for row in moved] == [(23, 25, 10.5), (25, 23, 10.5)]
    assert [row["points"] - row["score"] for row in moved] == [1, 0.5]
    # At the board alone the first won 1.5 / 2 + 3, and the second 2 + 2, which is the file's order.
    assert [row["SB"] - (row["points"] - row["score"]) * row["points"] for row in moved] == [3.75, 4]
