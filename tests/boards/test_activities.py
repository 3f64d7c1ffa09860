import subprocess
import sys
from datetime import UTC, date, datetime
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest

import elokit
from elokit.boards.activities import board_for, checked_activity
from elokit.boards.counting.runs import Groups
from tests.support import ROOT

ANSWERS = "time,player,item,correct,seconds\n2026-03-02,Ann,q1,true,5\n"
ACTIONS = "time,player,action,item\n2026-03-02,Ann,report,x\n"
CASES = "area,opened,closed\nNorth,2026-03-02,\n"


@pytest.fixture
def file(tmp_path):
    def write(text, name="log.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def points(board):
    return dict(board.standings().select("player", "points").iter_rows())


@pytest.mark.parametrize(
    ("rules", "text", "said"),
    [
        ("effort", ACTIONS + "2026-03-02,Bob,reprot,y", "'reprot' is not an action.*Did you mean 'report'"),
        ("effort", ACTIONS + "2026-03-02,Bob,report,", "nothing under 'item'"),
        ("effort", ACTIONS + "2026-03-02,,report,y", "nothing under 'player'"),
        ("points", ANSWERS + "2026-03-02,Bob,q1,true,-3", "'-3' under 'seconds' is negative"),
        ("points", ANSWERS + "2026-03-02,Bob,q1,maybe,3", "'maybe'.*neither right nor wrong"),
        ("points", ANSWERS + "2026-03-02,Bob,q1,true,soon", "'soon'"),
        ("points", ANSWERS + "2026-03-02,Bob,,true,3", "replay cannot be told"),
        ("points", ANSWERS + "2026-13-45,Bob,q1,true,3", "'2026-13-45'"),
        ("points", ANSWERS + ",Bob,q1,true,3", "nothing under 'time'"),
        ("ward-scorecard", CASES + "South,2026-03-02,2026-03-01", "closed .* before it was opened"),
        ("ward-scorecard", CASES + "South,2026-03-02T10:00,2026-03-02T09:00", "before it was opened"),
    ],
)
def test_a_bad_row_is_named_by_its_line_and_can_be_skipped(file, rules, text, said):
    with pytest.raises(elokit.DataError, match=f"log.csv, line 3: .*{said}") as caught:
        elokit.board(file(text), rules)
    assert len(caught.value.problems) == 1
    with pytest.warns(elokit.ElokitWarning, match="line 3"):
        assert elokit.board(file(text), rules, skip_bad=True).lines().height == 1


def test_a_file_for_another_board_says_which_column_is_missing(file):
    with pytest.raises(elokit.DataError, match=r"column={'correct': 'HEADER'}`, or choose other `rules="):
        elokit.board(file(ACTIONS))


@pytest.mark.parametrize(("rules", "text"), [("points", ANSWERS), ("effort", ACTIONS), ("ward-scorecard", CASES)])
def test_a_day_before_anything_happened_gives_an_empty_board(file, rules, text):
    board = elokit.board(file(text), rules, as_of="2020-01-01", window="week")
    assert board.standings().is_empty()
    assert board.lines().is_empty()


def test_the_reading_options_apply(file):
    text = (
        "Quiz log\n\nDay;Spieler;Question;Right;Secs;Room\n03/04/2026;annie;1;yes;2,5;A\n03/04/2026;Bob;1;wrong;1;B\n"
    )
    board = elokit.board(file(text), column={"player": "Spieler"}, dates="dmy", alias={"Annie": "Ann"}, where="Room=A")
    assert (points(board), board.last_day) == ({"Ann": 137.5}, date(2026, 4, 3))


def test_dates_and_times_of_day_may_stand_apart(file):
    text = "date,time,player,item,correct\n2026-03-02,19:30,Ann,q,1\n2026-03-02,09:00,Ann,q,0\n"
    assert points(elokit.board(file(text))) == {"Ann": 0}


def test_several_files_are_one_history(file):
    later = file("user,question,correct,date\nBob,q2,1,2026-03-09\nANN,Q1,1,2026-03-09\n", "later.csv")
    board = elokit.board([file(ANSWERS), later])
    assert points(board) == {"Ann": 125, "Bob": 100}
    assert board.explain("Ann").select("line", "counted").rows() == [(2, True), (3, False)]
    assert board.explain("Ann")["file"][1].endswith("later.csv")


def test_days_that_pandas_has_parsed_are_still_days(file):
    frame = pd.read_csv(file(ANSWERS), parse_dates=["time"])
    assert elokit.board(frame, elokit.rules("points", timezone="America/Lima")).last_day == date(2026, 3, 2)


def test_a_large_frame_with_many_items_counts_as_a_small_one_does():
    size = 200_000
    items = (
        pl.select(pl.format("item-{}", pl.int_range(size)))
        .to_series()
        .scatter([7, 8, 9], ["ITEM-1", " item-2", "Straße"])
    )
    frame = pl.DataFrame(
        {"time": "2026-03-02T10:00Z", "player": "Ann", "item": items.scatter(10, "STRASSE"), "points": 1}
    )
    board = elokit.board(frame)
    assert points(board) == {"Ann": size - 3}
    assert board.lines().filter(~pl.col("counted"))["line"].to_list() == [8, 9, 11]


def test_keys_too_wide_to_pack_are_grouped_all_the_same():
    wide = np.array([2**40, 0, 2**40, 2**40])
    assert Groups(wide, wide).beyond(2).tolist() == [False, False, False, True]


def test_one_activity_comes_back_as_plain_data():
    rules = elokit.rules("effort", timezone="America/New_York")
    document = {"time": "2026-03-02", "player": " Ann ", "action": "REPORT", "item": 7, "amount": None}
    checked = checked_activity(rules, document)
    assert checked == {"time": "2026-03-02T05:00:00+00:00", "player": "Ann", "action": "report", "item": "7"}
    assert checked_activity(rules, checked) == checked


@pytest.mark.parametrize(
    "change",
    [
        {"seconds": -1},
        {"seconds": float("nan")},
        {"seconds": "3"},
        {"correct": None},
        {"correct": 7},
        {"item": None},
        {"player": ["Ann"]},
        {"player": "A\0"},
        {"time": None},
        {"time": "03/04/2026"},
        {"time": "0001-01-01"},
        {"struck": False},
    ],
)
def test_one_bad_activity_is_refused(change):
    good = {"time": "2026-03-02T10:00Z", "player": "Ann", "item": "q", "correct": True, "seconds": 3}
    assert checked_activity(elokit.rules("points"), good)["seconds"] == 3
    with pytest.raises(elokit.DataError):
        checked_activity(elokit.rules("points"), good | change)


class Club:
    """As much of a league as a board asks for."""

    rules = elokit.rules("elo")

    def games(self):
        return elokit.Games.of([elokit.Game.win("Ann", "Bob")])

    def starts(self):
        return []

    def summary(self):
        return SimpleNamespace(timezone="", exact_names=False)

    def _job_options(self):
        return {"hidden": ()}

    def boards(self):
        walks = elokit.rules("effort", actions={"walk": {"per_amount": 1, "once_per_item": False}})
        return {"quiz": elokit.rules("points"), "tidy": elokit.rules("effort"), "walks": walks}

    def activities(self):
        rows = [
            {"player": "Ann", "item": "q", "correct": True, "struck": False},
            {"player": "Bob", "item": "q", "correct": True, "struck": True},
            {"player": "Bob", "correct": True, "struck": False},
            {"player": "Bob", "item": "q", "action": "report", "struck": False},
            {"player": "Cy", "action": "walk", "amount": 7.0, "struck": False},
        ]
        time = datetime(2026, 3, 2, tzinfo=UTC)
        return pl.DataFrame([{"id": f"a{number}", "time": time} | row for number, row in enumerate(rows)])


def test_each_board_of_a_league_takes_its_own_rows():
    assert points(elokit.board(Club(), "quiz")) == {"Ann": 100}
    assert points(elokit.board(Club(), "tidy")) == {"Bob": 10}
    assert points(elokit.board(Club(), "walks")) == {"Cy": 7}
    assert points(elokit.board(Club(), "league-table")) == {"Ann": 3, "Bob": 0}
    assert elokit.board(Club(), "ward-scorecard").standings().is_empty()
    assert elokit.board(Club(), "quiz").explain("Bob").select("id", "counted").rows() == [("a1", False), ("a2", False)]
    with pytest.raises(elokit.UsageError, match="quiz, tidy, walks"):
        elokit.board(Club())


def test_a_real_league_counts_as_the_file_does_until_its_admin_steps_in(tmp_path):
    path = ROOT / "examples" / "clean-up.csv"
    with elokit.League.open(tmp_path / "town.db", create=True) as league:
        league.set_board("tidy", "effort")
        league.record_activity(pl.read_csv(path).with_row_index("id").cast(pl.String).to_dicts())
        assert elokit.board(league).standings().equals(elokit.board(path, "effort").standings())
        league.strike("0")  # Farah's report, which Gus made too: it is his now, and he cannot confirm it.
        league.ban("Hana")
        assert points(elokit.board(league)) == {"Gus": 35, "Farah": 22, "Ivo": 14}
        assert points(elokit.board(league.activities(), "effort")) == points(elokit.board(tmp_path / "town.db"))


def test_an_activity_finds_its_board():
    boards = Club().boards()
    assert board_for(boards.values(), {"action": "Walk"}) is boards["walks"]
    assert board_for(boards.values(), {"amount": 5}) is boards["walks"]
    assert board_for(boards.values(), {"correct": False}) is boards["quiz"]
    with pytest.raises(elokit.DataError, match="no board"):
        board_for(boards.values(), {"area": "North"})


def test_loading_a_boards_rules_imports_no_polars():
    names = ("points", "league-table", "effort", "ward-scorecard")
    code = f"import sys, elokit; [elokit.rules(n).in_words() for n in {names}]; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_header_gives_the_unit_of_time(file):
    board = elokit.board(file("time,player,item,correct,Duration (ms)\n2026-03-02,Ann,q1,true,5000\n"))
    assert points(board) == {"Ann": 125}
    assert "milliseconds" in board.notes[0]


@pytest.mark.parametrize(
    ("rules", "text", "said"),
    [
        ("points", "time,player,item,correct,speed\n2026-03-02,Ann,q,1,3", "no speed bonus"),
        ("points", "time,player,item,correct,points\n2026-03-02,Ann,q,0,3", "right or wrong"),
        ("effort", "time,player,action,item,amount\n2026-03-02,Ann,repair,x,3", "'amount' earns nothing"),
    ],
)
def test_a_column_that_may_be_taken_otherwise_gets_a_note(file, rules, text, said):
    assert said in elokit.board(file(text), rules).notes[0]


def test_a_long_column_of_times_is_read_as_one():
    size = 140_000
    times = pl.select(pl.from_epoch(1_772_409_600 + pl.int_range(size)).dt.strftime("%FT%TZ").alias("time"))
    frame = times.with_columns(player=pl.lit("Ann"), points=1)
    rules = elokit.rules("points", timezone="America/New_York")
    assert points(elokit.board(frame, rules, as_of="2026-03-01")) == {"Ann": 5 * 3600}
    frame[size - 1, "time"] = "soon"
    with pytest.raises(elokit.DataError, match=f"line {size}: 'soon'"):
        elokit.board(frame)
