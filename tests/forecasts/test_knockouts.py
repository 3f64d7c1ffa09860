import io

import pytest
from pytest import approx

import elokit
from elokit import Game, Start
from tests.support import cases, run

BRACKETS = [case for case in cases("odds") if case["op"] == "odds.bracket"]
RATINGS = {"A": 1700, "B": 1600, "C": 1500, "D": 1400}


@pytest.mark.parametrize("case", BRACKETS, ids=lambda case: case["id"])
def test_odds_agree_with_every_path_counted(case, tmp_path):
    elokit.rate([], start=case["inputs"]["ratings"]).save(state := tmp_path / "state.json")
    (draw := tmp_path / "draw.txt").write_text("\n".join(name or "BYE" for name in case["inputs"]["slots"]))
    rows = run("forecast", state, "--bracket", draw, "--format", "csv").rows
    assert list(rows[0])[-2:] == [f"round_{len(rows[0]) - 2}", "champion"]
    for row in rows:
        expected = case["expected"]["wins_round"][row.pop("player")]
        assert list(map(float, row.values())) == approx(expected, abs=case["tolerance"])


def test_doubt_is_drawn_once_for_the_whole_knockout():
    start = [Start(name, rating=1500, deviation=400 if name == "A" else 0) for name in "ABCD"]
    ratings = elokit.rate([], elokit.rules("kalman", game_drift=0), start=start)
    odds = elokit.forecast(ratings, bracket=list("ABCD"), runs=40_000).table.row(0, named=True)
    # By quadrature, the mean of p² is 0.3614 for p = 1 / (1 + 10^-z); drawn afresh each round it would be 0.25.
    assert (odds["player"], odds["round_1"], odds["champion"]) == ("A", approx(0.5, abs=0.01), approx(0.3614, abs=0.01))


def test_ties_already_played_are_settled():
    games = [
        Game.win("B", "A", date="2026-01-01"),  # Before the knockout.
        Game.scored({"A": 1, "D": 0}, date="2026-05-01"),
        Game.scored({"D": 3, "A": 0}, date="2026-05-08"),
        Game.draw("B", "C", shootout="C", date="2026-05-08"),
    ]
    still = elokit.rules("elo", k=0)
    odds = elokit.forecast(games, still, start=RATINGS, bracket=list("ADBC"), from_="2026-05-01").table
    assert odds["player", "round_1"].rows() == [("C", 1), ("D", 1), ("A", 0), ("B", 0)]
    assert odds["champion"][0] == approx(0.640065)


@pytest.mark.parametrize(
    "text",
    ["Lee, Ann\nbye\nB\nC\n", '\ufeffTeam,\r\n"Lee, Ann",\r\nBYE,\r\n\r\nB ,\r\nC,\r\n', "B\nC\nlee, ann"],
    ids=["typed", "from a spreadsheet", "short"],
)
def test_a_draw_as_people_keep_it(text):
    ratings = elokit.rate([], start={"Lee, Ann": 1500, "B": 1500, "C": 1500})
    odds = elokit.forecast(ratings, bracket=io.BytesIO(text.encode())).table
    assert odds["player", "champion"].rows() == [("Lee, Ann", 0.5), ("B", 0.25), ("C", 0.25)]


def test_pairs_can_enter():
    odds = elokit.forecast(elokit.rate([], start=RATINGS), bracket=["A+C", ["B", "D"]]).table
    assert odds.row(0) == ("A+C", approx(0.640065))


@pytest.mark.parametrize(
    ("slots", "said"),
    [(["A", "a"], "twice"), (["A", "BYE"], "at least two"), (5, "cannot read"), (["1,A", "2,B"], "nobody")],
)
def test_refusals(slots, said):
    with pytest.raises(elokit.ElokitError, match=said):
        elokit.forecast(elokit.rate([], start=RATINGS), bracket=slots)


def test_predict_says_that_many_names_are_not_a_knockout():
    outcome = run("predict", "-", *"ABCD", stdin=b"winner,loser\nA,B\nB,C\nC,D\n")
    assert "one game together" in outcome.err
