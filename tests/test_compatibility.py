"""The two promises. Each release adds a surface file and samples to `pinned`, and none of them is ever changed."""

import csv
import shutil
from pathlib import Path

import pytest
from pytest import approx

import elokit
from tests.promises import broken
from tests.support import run
from tests.surface import surface

PINNED = Path(__file__).with_name("pinned")
FORMAT_1 = PINNED / "format_1"
SYSTEMS = sorted(path.name.removesuffix(".state.json") for path in FORMAT_1.glob("*.state.json"))


def pinned_ratings(name):
    with (FORMAT_1 / "ratings.csv").open(encoding="utf-8") as file:
        return approx({row["player"]: float(row["rating"]) for row in csv.DictReader(file) if row["of"] == name})


def ratings(table):
    return dict(table.select("player", "rating").rows())


def test_all_that_any_release_made_public_still_holds():
    today = surface()
    for snapshot in PINNED.glob("surface*.txt"):
        assert broken(snapshot.read_text(encoding="utf-8").splitlines(), today) == []


@pytest.mark.parametrize(
    ("released", "today", "holds"),
    [
        ("python f(a, *, b=1)", ["python f(a, c=2, *, d=None, b=1, **more)"], True),
        ("python f(a, *, b=1)", ["python f(a, *, b=2)"], False),
        ("python f(a, *, b=1)", ["python f(a, *, b=1, c)"], False),
        ("python f(a, b=1)", ["python f(a, c=2, b=1)"], False),
        ("python f(a, b=1)", ["python f(a, *, b=1)"], False),
        ("python f(a, **options)", ["python f(a, *, b=1)"], False),
        ("python f(a)", ["python g(a)"], False),
        ("command elokit x: --a -o", ["command elokit x: --a --b -o"], True),
        ("command elokit x: --a -o", ["command elokit x: --a"], False),
        ("columns x: a,b", ["columns x: a,c,b"], True),
        ("columns x: a,b", ["columns x: b,a"], False),
        ("schema X: a!", ["schema X: a! b!"], True),
        ("schema X: a!", ["schema X: a"], False),
        ("schema X: a!", ["schema X: a! b!", "sent by clients X"], False),
        ("schema X: a!", ["schema X: a b", "sent by clients X"], True),
    ],
)
def test_an_addition_keeps_a_promise_and_a_change_breaks_it(released, today, holds):
    assert broken([released], today) == ([] if holds else [released])


@pytest.mark.parametrize("system", SYSTEMS)
def test_saved_state_of_format_1_resumes_to_the_same_numbers(system):
    resumed = elokit.rate(FORMAT_1 / "later.csv", start=FORMAT_1 / f"{system}.state.json")
    assert ratings(resumed.standings()) == pinned_ratings(system)


def test_a_rules_file_of_format_1_gives_the_same_numbers():
    assert ratings(elokit.rate(FORMAT_1 / "later.csv", FORMAT_1 / "rules.toml").standings()) == pinned_ratings("rules")


@pytest.mark.parametrize("stored", ["league.db", "league.jsonl"])
def test_a_league_of_format_1_opens_whole(stored, tmp_path):
    path = tmp_path / "league.db"
    if stored == "league.db":
        shutil.copy(FORMAT_1 / stored, path)
    else:
        assert run("league", "init", path).code == 0
        assert run("league", "import", path, FORMAT_1 / stored).code == 0
    with elokit.League.open(path, create=False) as league:
        assert ratings(league.standings()) == pinned_ratings("league")
        assert ratings(league.ratings().standings()) == pinned_ratings("league")
        assert {"amend", "void", "merge"} <= set(league.log()["action"])
        assert elokit.board(league, "race").standings().select("player", "points").rows() == [("Ilka", 140)]
        league.record(elokit.Game.win("Ilka", "Bram", date="2026-01-02"))
    assert run("league", "verify", path).code == 0
