"""Dates, numbers and names, as people spell them."""

import datetime

import polars as pl
import pytest

from elokit.api.inputs import read
from elokit.formats.spellings import near_matches
from elokit.model.errors import DataError
from tests.formats.reading import brief, games_in
from tests.support import run


def dates_in(*cells, **options):
    text = "date\twinner\tloser\n" + "".join(f"{cell}\tA\tB\n" for cell in cells)
    return [game.date and game.date.isoformat()[:19] for game in games_in(text, **options)]


def scores_in(*cells, separator="\t"):
    rows = [("game", "player", "score"), *(("1", f"p{n}", cell) for n, cell in enumerate(cells))]
    return [side.score for side in games_in("\n".join(map(separator.join, rows)))[0].sides]


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-14",
        "2026/3/14",
        "14/03/26",
        "3-14-2026",
        "14.03.2026",
        "14 March 2026",
        "March 14th, 2026",
        "14-Mar-26",
        "Sa, 14. März 2026",
        "samedi 14 mars 2026",
        "14 de marzo de 2026",
        "20260314",
        "46095",
        "1773446400",
        "1773446400000",
        "2026年3月14日",
    ],
)
def test_a_day(cell):
    assert dates_in(cell) == ["2026-03-14"]


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-14T19:30Z",
        "2026-03-14 21:30:00+02:00",
        "3/14/2026 7:30 PM",
        "14.03.2026, 19:30 Uhr",
        "14/03/2026 19h30",
        "46095.8125",
        "2026/03/14 2:30:00 PM EST",
        "2026/03/14 8:30:00 PM GMT+1",
        "Sat, 14 Mar 2026 19:30:00 GMT",
        "Sat Mar 14 19:30:00 2026",
        "Sat Mar 14 2026 20:30:00 GMT+0100 (Central European Time)",
        "1773516600.0",
        "20260314T193000Z",
    ],
)
def test_an_instant(cell):
    assert dates_in(cell) == ["2026-03-14T19:30:00"]


@pytest.mark.parametrize("cell", ["2026-02-30", "2026-13-01", "soon", "31/31/2026", "14/3/2026 25:00", "7", "14 March"])
def test_not_a_date(cell):
    with pytest.raises(DataError, match=r"line 3: .* is not a date"):
        dates_in("2026-01-01", cell)


def test_the_order_of_the_rows_may_settle_day_and_month():
    assert dates_in("3/1/26", "3/2/26", "3/5/26", "3/9/26")[1] == "2026-03-02"
    assert dates_in("5/1/26", "12/1/26", "2/2/26", "9/2/26")[1] == "2026-01-12"


def test_the_column_settles_day_and_month():
    assert dates_in("1/2/2026", "13/2/2026")[0] == dates_in("1/2/2026", dates="dmy")[0] == "2026-02-01"
    assert dates_in("1/2/2026", "2/13/2026")[0] == dates_in("1/2/2026", dates="mdy")[0] == "2026-01-02"
    assert dates_in("5/5/2026", "", "2026-??-??") == ["2026-05-05", None, None]
    for cells in (["1/2/2026"], ["13/2/2026", "2/13/2026"]):
        with pytest.raises(DataError, match="dates="):
            dates_in(*cells)


@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S%.3f", "%Y-%m-%dT%H:%M:%S+00:00", "%s"])
def test_times_in_a_frame(form):
    moment = datetime.datetime(2026, 3, 14, 19, 30, 5, tzinfo=datetime.UTC)
    frame = pl.DataFrame({"date": [moment, None], "winner": "A", "loser": "B"})
    assert [game.date for game in read(frame.with_columns(pl.col("date").dt.strftime(form)))] == [moment, None]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["3,5", "2½", "½", "1 1/2", "−4", "+7"], [3.5, 2.5, 0.5, 1.5, -4, 7]),
        (["-£25.00", "€ 5,50", "$1,200.50", "(30)", "12 pts", "9-"], [-25, 5.5, 1200.5, -30, 12, -9]),
        (["1,200", "950"], [1200, 950]),
        (["1.200", "950,5"], [1200, 950.5]),
        (["1 200", "1'100", "1.000.000"], [1200, 1100, 1e6]),
        (["1.125", "2"], [1.125, 2]),
    ],
)
def test_numbers(cells, values):
    assert scores_in(*cells) == values


@pytest.mark.parametrize("separator", ";\t")
def test_a_mark_that_could_be_either_is_refused(separator):
    with pytest.raises(DataError, match="decimal mark or a thousands mark"):
        scores_in("1.200", "950", separator=separator)


def test_spellings_of_one_name_meet():
    assert brief(games_in("winner,loser\n Zoë  K,B\nZOE\u0308\xa0K,B\nZo\u00adë k,B")) == "; ".join(["Zoë K > B"] * 3)


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("Søren Ålund", "Soeren Aalund", True),
        ("Marek C", "Marec C", True),
        ("Ilka Varn", "Varn, Ilka", True),
        ("Ilka", "Ilka.", True),
        ("Bram K.", "Bram L.", False),
        ("Tim", "Tom", False),
        ("player_00017", "player_00018", False),
        ("heron-1.3b", "heron-13b", False),
    ],
)
def test_near_matches(one, other, alike):
    games = games_in(f'winner,loser\n"{one}",X\n"{other}",X\n')
    assert (len(games.names), near_matches(games)) == (3, [(other, one)] * alike)


def test_two_who_met_are_not_one():
    assert near_matches(games_in("winner,loser\nMarek,Marec")) == []


def test_the_suggestion_is_a_ready_alias_file(tmp_path):
    results = b"winner,loser\nMarek,Ann\nMarek,Ann\nMarec,Ann"
    assert "Marec,Marek" in run("rate", "-", stdin=results).err
    run("read", "-", "--near-matches", "-o", tmp_path / "aliases.csv", stdin=results)
    rows = run("rate", "-", "--alias", tmp_path / "aliases.csv", "--format", "csv", stdin=results).rows
    assert [row["player"] for row in rows] == ["Marek", "Ann"]


def test_aliases_that_go_round_are_refused():
    with pytest.raises(DataError, match="circle"):
        games_in("winner,loser\nA,C", alias={"A": "B", "B": "A"})
