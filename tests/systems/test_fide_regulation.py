import csv
from datetime import date
from fractions import Fraction

import pytest

from elokit.systems.chess_events import minutes_for_60_moves
from elokit.systems.fide import regulation, tables
from elokit.systems.fide.editions import NEWEST, edition_on, last_day_of
from tests.support import cases, shared


def of_kind(kind):
    chosen = [case for case in cases("fide") if case["kind"] == kind]
    return pytest.mark.parametrize("case", chosen, ids=[case["id"] for case in chosen])


def test_the_tables_are_the_handbooks():
    for row in csv.DictReader(shared("rules/tables/fide_pd.csv").read_text().splitlines()):
        for gap in range(int(row["d_min"]), int(row["d_max"] or 2000) + 1):
            assert tables.expected_hundredths(gap) == 100 * Fraction(row["pd_higher"])
            assert tables.expected_hundredths(-gap) == 100 * Fraction(row["pd_lower"])
    for row in csv.DictReader(shared("rules/tables/fide_dp.csv").read_text().splitlines()):
        assert tables.difference_for(int(100 * Fraction(row["p"]))) == int(row["dp"])


@of_kind("k")
def test_k(case):
    given = case["input"]
    age = given["list_year"] - given["birth_year"]
    k, _ = regulation.k_factor(NEWEST, peak=given["peak_published"], games=given["games"], age=age)
    assert k == case["computed"]["k"]


@of_kind("k_cap")
def test_k_times_games_stays_within_700(case):
    assert regulation.k_for_period(NEWEST, **case["input"]) == case["computed"]["k"]


@of_kind("expected")
def test_the_350_point_rule(case):
    given = case["input"]
    edition = edition_on(last_day_of(given["edition"]))
    assert sum(regulation.expectations(edition, given["rating"], given["opponents"])) == 100 * Fraction(
        case["published"]["expected"]
    )


@of_kind("initial_2022")
def test_first_ratings_of_2022(case):
    given = case["input"]
    tally = regulation.Tally(given["games"], int(2 * given["score"]), given["games"] * given["average"])
    assert regulation.first_rating(edition_on(date(2022, 6, 1)), tally) == case["published"]["rating"]


@pytest.mark.parametrize(
    ("day", "name"),
    [
        ("2009-06-30", "pre2009"),
        ("2009-07-01", "2009"),
        ("2021-12-31", "2017"),
        ("2022-01-01", "2022"),
        ("2024-02-29", "2022"),
        ("2024-03-01", "2024"),
        ("2025-09-30", "2024"),
        ("2025-10-01", "2025"),
    ],
)
def test_editions_begin_on_their_day(day, name):
    assert edition_on(date.fromisoformat(day)).name == name


def test_before_2009_k_10_also_needs_30_games():
    old = edition_on(date(2008, 1, 1))
    ks = [regulation.k_factor(old, peak=p, games=n, age=15)[0] for p, n in ((2450, 29), (2450, 30), (2399, 30))]
    assert ks == [25, 10, 15]


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("300+0", 5),
        ("180+2", 5),
        ("5400+30", 120),
        ("40/7200:20/3600:900+30", 180),
        ("40/5400+30:1800+30", 150),
        ("15 min. + 10 s. per move", 25),
        ("15 minutes + 10 seconds increment per move, starting from move 1", 25),
        ("90'+30\"", 120),
        ("G/45;d5", 50),
        ("90+30", 120),
        ("60+0", 1),
        ("90 min/40 moves + 30 min + 30 sec", None),
        ("90 min + 30 sec, then 30 min", None),
        ("1:30 + 10 from move 1", None),
        ("120", None),
        ("-", None),
        ("", None),
    ],
)
def test_a_time_control_is_read_only_when_it_is_beyond_doubt(text, minutes):
    assert minutes_for_60_moves(text) == minutes
