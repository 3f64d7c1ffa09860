"""Names that are nearly alike, dates with remarks, starts in μ and σ, and tables that a format cannot hold."""

import csv
import io
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

import elokit
from elokit.cli.output import Format, Output
from elokit.formats import spellings
from elokit.formats.cells.dates import moment, without_year
from elokit.formats.writers.binary import write_parquet, write_xlsx
from tests.formats.reading import brief, file, games_in

CLUBS = "winner,loser\nArsenal,Zoë\nArsenal,Leeds\nArsenal FC,Hull\nHull,ZoÃ«\n"


def test_near_matches_serve_as_aliases():
    found = elokit.near_matches(file(CLUBS))
    assert found == {"Arsenal FC": "Arsenal", "ZoÃ«": "Zoë"}
    assert sorted(games_in(CLUBS, alias=found).names) == ["Arsenal", "Hull", "Leeds", "Zoë"]
    assert elokit.near_matches(file(CLUBS), exact_names=True) == {}


def test_loose_matches_take_in_initials_and_middle_names():
    names = ["Varn, Ilka", "Ilka Maria Varn", "Oakes, B", "Bram Oakes", "Tovi Varn"]
    assert (spellings.alike(names), spellings.alike(names, loosely=True)) == ([], [(0, 1), (2, 3)])


@pytest.mark.parametrize("text", ["winner,loser\naB3x,Ab3X\n", '[White "aB3x"]\n[Black "Ab3X"]\n[Result "1-0"]\n\n1-0'])
def test_exact_names_hold_in_aliases_and_starts(text):
    start = {"aB3x": 1600, "Ab3X": 1400}
    ratings = elokit.rate(file(text), elokit.rules("elo", k=0), start=start, alias={"Ab3X": "Bo"}, exact_names=True)
    assert (ratings["aB3x"].rating, ratings["Bo"].rating) == (1600, 1400)


@pytest.mark.parametrize("times", [("T18:00-05:00", "T19:00-05:00", "T20:00-05:00"), ("T19:00-05:00",), (" 00:00:00",)])
def test_a_days_board_counts_the_local_day(times):
    games = games_in("date,winner,loser\n" + "".join(f"2026-03-01{time},Ann,Bob\n" for time in times))
    rules = elokit.rules("league-table", timezone="America/New_York")
    standings = elokit.board(games, rules, window="day", as_of="2026-03-01").standings()
    assert standings["games"].to_list() == [len(times)] * 2


def test_too_many_names_are_refused(monkeypatch):
    games = games_in(CLUBS)
    monkeypatch.setattr(spellings, "MOST_NAMES", 3)
    with pytest.raises(elokit.DataError, match="at most 3 can be compared"):
        elokit.near_matches(games)


def test_a_board_tells_of_near_matches():
    with pytest.warns(elokit.ElokitWarning, match=r"'Amara.' \(like 'Amara'\)"):
        elokit.board(file("date,player,points\n2026-03-01,Amara,3\n2026-03-02,Amara.,1\n"))


@pytest.mark.parametrize(
    ("text", "day"),
    [("Tue Jan 12 2021(P)", (2021, 1, 12)), ("14 June 2018 (2018-06-14)", (2018, 6, 14)), ("Sep 2026", (2026, 9, 1))],
)
def test_dates(text, day):
    assert moment(text) == datetime(*day, tzinfo=UTC).timestamp()


def test_months_head_nights_but_a_name_is_no_date():
    assert brief(games_in("Team,Sep 2026,Oct 2026\nOwls,3,1\nFoxes,2,5\n")) == "Owls 3 > Foxes 2; Foxes 5 > Owls 1"
    assert not without_year("April")


@pytest.mark.parametrize("start", ["player,mu,sigma\nCy,30,4\n", {"Cy": {"mu": 30, "sigma": 4}}])
def test_a_start_in_mu_and_sigma(start):
    def rate(rules):
        return elokit.rate([elokit.Game.win("A", "B")], rules, start=file(start) if isinstance(start, str) else start)

    cy = rate("weng-lin")["Cy"]
    assert (cy.rating, cy.deviation) == (1500 + 50 * (30 - 25), 50 * 4)
    with pytest.raises(elokit.DataError, match="keep no mu"):
        rate("elo")


@pytest.mark.parametrize("table", [{"note": ["x" * 32_768]}, {str(column): [1] for column in range(16_385)}])
def test_what_a_sheet_cannot_hold_is_refused(table, tmp_path):
    with pytest.raises(elokit.UsageError, match="Write csv or parquet"):
        elokit.write(table, tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("write", [write_parquet, write_xlsx])
def test_a_full_disk_is_an_ordinary_error(write):
    with pytest.raises(OSError, match="No space left"):
        write({"player": ["Ann"]}, Path("/dev/full"))


@pytest.mark.parametrize(("is_terminal", "shown"), [(False, 'a\x1b[2J\r,"'), (True, 'a\\x1b[2J\\r,"')])
def test_csv_keeps_control_characters_except_on_a_terminal(is_terminal, shown, monkeypatch):
    out = io.StringIO(newline="")
    out.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stdout", out)
    Output(Format.CSV).show({"player": ['a\x1b[2J\r,"', "b\rc"], "rank": [1, 2]})
    rows = list(csv.reader(io.StringIO(out.getvalue(), newline="")))
    assert (len(rows), rows[1]) == (3, [shown, "1"])
