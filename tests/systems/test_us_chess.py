import math
import re
from datetime import date

import pytest
from pytest import approx

import elokit
from elokit import Start
from elokit.systems.us_chess import formulas
from tests.chess.builders import duel, series
from tests.support import cases, run, shared


def of_op(*ops):
    chosen = [case for case in cases("systems") if case["op"].removeprefix("uschess.") in ops]
    return pytest.mark.parametrize("case", chosen, ids=[case["id"] for case in chosen])


def standard(rating, games, opponents, score, B, repeat_rule_ok, dual_rated_regular):
    threshold = B if repeat_rule_ok and formulas.can_earn_bonus(range(len(opponents))) else None
    effective = formulas.effective_games(rating, games or math.inf)
    result = formulas.standard(rating, effective, opponents, score, threshold, dual=dual_rated_regular)
    return result._asdict() | {"expected_score": sum(result.expected)}


FORMULAS = {
    "effective_games": formulas.effective_games,
    "k": lambda effective_games, m: formulas.k_factor(1500, effective_games, m),
    "standard": standard,
    "special": lambda rating, effective_games, opponents, score, history: {
        "rating": formulas.special(rating, effective_games, opponents, score, history or "mixed")
    },
    "absolute_floor": formulas.absolute_floor,
    "earned_floor": formulas.earned_floor,
    "from_fide": lambda fide: dict(zip(("rating", "games"), formulas.from_fide(fide), strict=True)),
    "from_age": lambda age, known_adult: {"rating": formulas.from_age(age, 1300 if known_adult else 750)},
}


def test_every_case_is_run():
    ops = {case["op"].removeprefix("uschess.") for case in cases("systems") if case["id"].startswith("us-")}
    assert ops == {*FORMULAS, "section"}


@of_op(*FORMULAS)
def test_a_formula(case):
    found = FORMULAS[case["op"].removeprefix("uschess.")](**case["input"])
    found = found if isinstance(found, dict) else {"value": found}
    assert {name: found[name] for name in case["expected"]} == approx(case["expected"], abs=case["tolerance"])


@of_op("section")
def test_a_published_section(case):
    given = case["input"]
    games = [
        duel(str(player["id"]), cell[1:], {"W": 1, "D": 0.5, "L": 0}[cell[0]])
        for player in given["players"]
        for cell in player["rounds"].split()
        if cell[0] in "WDL" and player["id"] < int(cell[1:])
    ]
    start = [
        Start(str(p["id"]), p["rating"] or p["initial_rating"], games=p["games"], floor=p.get("floor"))
        for p in given["players"]
    ]
    ratings = elokit.rate(
        games, elokit.rules("us-chess", bonus=given["B"], dual=given["dual_rated_regular"]), start=start
    )
    found = [ratings[str(player["id"])].rating for player in given["players"]]
    for name, wanted in case["expected"].items():
        tolerance = case["tolerance"][name] if isinstance(case["tolerance"], dict) else case["tolerance"]
        assert ([math.floor(r + 0.5) for r in found] if name == "official" else found) == approx(wanted, abs=tolerance)


@pytest.mark.parametrize(
    "floors",
    [
        "player,rating,floor\nPLAYER 18,1600,1600\nPLAYER 54,1270,1200\n",
        "player,rating,floor\nPLAYER 18,,1600\nPLAYER 54,,1200\n",
        "player,floor\nPLAYER 18,1600\nPLAYER 54,1200\n",
    ],
)
def test_the_64_player_crosstable_comes_within_a_point(floors, tmp_path):
    path = shared("data/chess/uschess_crosstable_64.txt")
    published = {f"PLAYER {n:02}": int(post) for n, post in enumerate(re.findall(r"-> *(\d+)", path.read_text()), 1)}
    (tmp_path / "floors.csv").write_text(floors)
    options = ["--rules", "us-chess", "--set", "bonus=12", "--start", tmp_path / "floors.csv", "--format", "csv"]
    for command, column in ((["rate"], "rating"), (["chess", "report"], "new_rating")):
        found = {row["player"]: float(row[column]) for row in run(*command, path, *options).rows}
        assert found == approx(published, abs=1)


@pytest.mark.parametrize(("day", "b"), [("2025-01-01", 10), ("2024-12-31", 12), ("2023-01-31", 14), ("2016-01-01", 12)])
def test_the_bonus_goes_by_the_last_day(day, b):
    assert formulas.bonus_threshold(date.fromisoformat(day)) == b
    assert f"beyond {b} × √4" in str(elokit.rate(series([(1500, 1)] * 3, day, 1300), "us-chess").explain("Ann"))


def test_who_can_earn_a_bonus():
    assert [formulas.can_earn_bonus(met) for met in ("ab", "abc", "aab", "aabb", "aaab")] == [0, 1, 0, 1, 0]


@pytest.mark.parametrize(
    ("facts", "floor"),
    [
        ({"rating": 1705, "peak": 1941}, 1700),
        ({"rating": 1810, "floor": 1800}, 1800),
        ({"rating": 110, "games": 30}, 101),
    ],
)
def test_floors(facts, floor):
    games = series([(facts["rating"], 0)] * 3, "2026-01-10")
    assert elokit.rate(games, "us-chess", start=[Start("Ann", **facts)])["Ann"].rating == floor


def test_a_given_floor_replaces_the_one_that_the_rating_suggests_but_not_that_of_a_given_peak():
    def after(**facts):
        return elokit.rate(series([(1000, 0)] * 12, "2026-01-10"), "us-chess", start=[Start("Ann", 1800, **facts)])[
            "Ann"
        ].rating

    assert (after(), after(floor=1550), after(floor=1550, peak=1900)) == (1600, 1550, 1700)


def test_300_games_as_a_master_earn_a_floor_of_2200():
    def after(draws):
        games = series([(2205, 0.5)] * draws, "2026-01-10") + series([(2000, 0)] * 3, "2026-02-10")
        return elokit.rate(games, "us-chess", start={"Ann": 2205})["Ann"].rating

    assert after(290) < 2200 == after(300)


def test_a_dual_rated_event_counts_twice_and_moves_a_master_less():
    def gain(time_control, **settings):
        games = series([(2500, 1)], "2026-01-10", 2500, time_control=time_control)
        return elokit.rate(games, elokit.rules("us-chess", **settings))["Ann"].rating - 2500

    assert gain("G/90;d5") == gain("G/45;d5", speed="quick") == approx(800 / 51 / 2, abs=0.2)
    assert gain("G/45;d5") == approx(200 / 51 / 2, abs=0.02)
    assert gain("G/90;d5", speed="quick") == gain("G/15") == 0


def test_a_newcomer_begins_by_age_and_a_perfect_past_keeps_the_special_formula():
    games = series([(900, 0.5)], "2026-07-01")
    assert elokit.rate(games, "us-chess", start=[Start("Ann", birth_year=2016)]).explain("Ann").before == approx(
        500, abs=0.1
    )
    games = series([(900, 1)] * 9, "2026-01-10") + series([(900, 0)], "2026-02-10")
    assert "every earlier game was won" in str(elokit.rate(games, "us-chess").explain("Ann"))


def test_classes_go_by_the_official_rating():
    start = {"A": 1999.5, "B": 1999.49, "C": 2400, "D": 150}
    ratings = elokit.rate([duel("Y", "Z", 1)], "us-chess", start=start)
    assert [ratings[name].tier for name in start] == ["Expert", "Class A", "Senior Master", "Class J"]
