"""Tables that a board could count wrongly without a word."""

import pytest

import elokit
from elokit.model.errors import ElokitWarning
from tests.formats.reading import file

POINTS = "Time,Name,Points\n2026-01-05 10:00{0},Ilka,10\n2026-01-05 19:30{0},Bram,5\n"


def test_a_total_is_no_player():
    board = elokit.board(file(POINTS.format("") + "2026-01-05,Total,15\n"))
    assert board.standings()["player"].to_list() == ["Ilka", "Bram"]


@pytest.mark.parametrize(("offset", "is_noted"), [("", True), ("+11:00", False), ("Z", False)])
def test_times_without_an_offset_are_noted_in_another_zone(offset, is_noted):
    board = elokit.board(file(POINTS.format(offset)), elokit.rules("points", timezone="Australia/Sydney"))
    assert any("taken as UTC" in note for note in board.notes) == is_noted


def test_a_ban_on_nobody_warns():
    with pytest.warns(ElokitWarning, match="'Ilkka' is banned.*Ilka"):
        elokit.board(file(POINTS.format("")), elokit.rules("points", banned=["Ilkka"]))


def test_a_status_that_contradicts_the_dates_is_noted():
    cases = "Ward,Opened,Closed,Status\nA,2026-01-01,2026-01-03,Closed\nA,2026-01-01,,Closed\n"
    (note,) = elokit.board(file(cases), "ward-scorecard").notes
    assert "'Status' says otherwise (line 3)" in note


def test_an_empty_window_of_a_scorecard_says_why():
    board = elokit.board(file("Ward,Opened,Closed\nA,2026-01-01,2026-02-03\n"), "ward-scorecard", window="month")
    assert "no case was opened in the month from 2026-02-01" in board.notes[0]
