"""Events worked out from table 8.1.2, and given to the command line both as CSV and as TRF."""

import pytest
from pytest import approx

from tests.chess.builders import gauntlet
from tests.support import run

# Day, own rating, year of birth, (opponent, score) a round; then K, expected score, change and new rating.
EVENTS = {
    # 500 and 400 points count as 350: .89 + .89 + .50 + .11.
    "pre2009": ("2008-05-10", 2300, "", [(1800, 1), (1900, 0.5), (2300, 0), (2700, 0.5)], (15, 2.39, -5.85, 2294)),
    # Only the widest gap is capped: .92 for 600, .96 for 500, .94 for 450.
    "one clamp": ("2023-05-10", 2500, "", [(2000, 1), (1900, 1), (2050, 1)], (10, 2.82, 1.8, 2502)),
    "every clamp": ("2024-05-10", 2500, "", [(2000, 1), (1900, 1), (2050, 1)], (10, 2.76, 2.4, 2502)),
    "turns 18": ("2026-11-10", 1900, 2008, [(2000, 1), (1800, 0.5)], (40, 1.0, 20, 1920)),
    "turns 19": ("2026-01-10", 1900, 2007, [(2000, 1), (1800, 0.5)], (20, 1.0, 10, 1910)),
    # 40 × 20 is over 700, so K is 35.
    "20 games": ("2026-05-10", 1900, 2012, [(2000, 0.5)] * 20, (35, 7.2, 98, 1998)),
    "a half down": ("2026-05-10", 2450, "", [(2415, 0.5)], (10, 0.55, -0.5, 2449)),
    "a half up": ("2017-05-10", 2450, "", [(2415, 0.5)], (10, 0.55, -0.5, 2450)),
}


def as_csv(folder, day, rating, born, games):
    results = {1: "1-0", 0.5: "1/2-1/2", 0: "0-1"}
    rows = [f"{day},Ann,Rival {n},{results[score]}" for n, (_, score) in enumerate(games)]
    starts = [f"Ann,{rating},{born}", *(f"Rival {n},{theirs}," for n, (theirs, _) in enumerate(games))]
    (folder / "games.csv").write_text("\n".join(["date,white,black,result", *rows]))
    (folder / "start.csv").write_text("\n".join(["player,rating,birth_year", *starts]))
    return folder / "games.csv", "--start", folder / "start.csv"


def as_trf(folder, day, rating, born, games):
    rounds = [(theirs, "", "GER", score) for theirs, score in games]
    return [gauntlet(folder, rounds, f"042 {day.replace('-', '/')}", rating=rating, born=born and f"{born}/12/31")]


@pytest.mark.parametrize("written", [as_csv, as_trf])
@pytest.mark.parametrize("name", EVENTS)
def test_an_event_comes_out_as_by_hand(tmp_path, name, written):
    *event, figures = EVENTS[name]
    arguments = [*written(tmp_path, *event), "--format", "csv"]
    (ann,) = (row for row in run("chess", "report", *arguments).rows if row["player"] == "Ann")
    assert [float(ann[column]) for column in ("k", "expected", "change", "new_rating")] == approx(figures)
    (ann,) = (row for row in run("rate", *arguments, "--rules", "fide").rows if row["player"] == "Ann")
    assert float(ann["rating"]) == figures[-1]
