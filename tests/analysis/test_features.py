import io
import random
import warnings

import polars as pl
import pytest
from pytest import approx

import elokit
from elokit.analysis.features import FEATURES
from elokit.analysis.suitability import rating_presets
from tests.support import run

ONE_OF_EACH_SYSTEM = {preset.system: preset for preset in rating_presets()[::-1]}
SHUFFLED = "note,date,a,b,score_a,score_b\n007,2026-01-03,Bob,Ann,1,0\nx,2026-01-01,Ann,Bob,2,0\n,2026-01-09,Ann,Cy,,\n"


def season(games=24):
    chance = random.Random(1)
    sides = [chance.sample("ABCDE", 2) for _ in range(games)]
    return pl.DataFrame(
        {
            "date": [f"2026-{1 + game // 6:02}-{1 + game % 6 // 2:02}" for game in range(games)],
            "home": [first for first, _ in sides],
            "away": [second for _, second in sides],
            "home_score": [chance.randrange(4) for _ in sides],
            "away_score": [chance.randrange(4) for _ in sides],
        }
    )


@pytest.mark.parametrize("rules", ONE_OF_EACH_SYSTEM.values(), ids=ONE_OF_EACH_SYSTEM)
def test_a_result_changes_no_figure_of_its_own_row_or_an_earlier_one(rules):
    start = {name: 1500 + 60 * index for index, name in enumerate("ABCDE")} if rules.uses_entrants else None
    games, moved = season(), False
    try:
        rules.check(elokit.read(games))
    except elokit.DataError:  # Some rulebooks know no draws.
        games = games.with_columns(pl.col("home_score") + (pl.col("home_score") == pl.col("away_score")))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", elokit.ElokitWarning)
        before = elokit.features(games, rules, start=start).select(FEATURES)
        for row in (0, 7, 8, 13, 23):
            changed = games.clone()
            changed[row, "home_score"], changed[row, "away_score"] = (0, 3) if games[row, 3] > games[row, 4] else (3, 0)
            after = elokit.features(changed, rules, start=start).select(FEATURES)
            assert after[: row + 1].equals(before[: row + 1])
            moved |= not after.equals(before)
    assert moved, "later rows must show the change"


def test_rows_come_back_as_they_were_given():
    rows = run("features", "-", "--format", "csv", stdin=SHUFFLED.encode()).rows
    assert [(row["note"], row["a"], row["score_a"]) for row in rows] == [
        ("007", "Bob", "1"),
        ("x", "Ann", "2"),
        ("", "Ann", ""),
    ]
    # K is 32: Ann won 16 between equals, and then lost 32 × 0.5459.
    figures = [float(row[name]) for row in rows for name in ("rating_a", "rating_b", "expected")]
    assert figures == approx([1484, 1516, 0.4541, 1500, 1500, 0.5, 1498.53, 1500, 0.4979], abs=0.005)


def test_a_postponed_game_does_not_get_later_ratings():
    with pytest.warns(elokit.ElokitWarning, match="1 row got no figures"):
        table = elokit.features(io.StringIO(SHUFFLED.replace("01-09", "01-02")))
    assert table["rating_a"].to_list() == [1484, 1500, None]


def test_the_deviation_is_that_before_the_game():
    table = elokit.features(season(), "kalman")
    assert table.row(0, named=True)["deviation_a"] == elokit.rules("kalman").deviation
    assert table["expected"].to_list() == approx(elokit.backtest(season(), "kalman").predictions["expected"].to_list())


def test_a_pandas_frame_keeps_its_index_and_its_own_ratings():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"winner": ["Ann", "Bob"], "loser": ["Bob", "Ann"], "expected": [1, 2]}, index=[9, 4])
    with pytest.warns(elokit.ElokitWarning, match="_given"):
        table = elokit.features(frame)
    assert table.loc[4, ["expected_given", "rating_a"]].tolist() == [2, 1484]
    assert list(frame.columns) == ["winner", "loser", "expected"]


def test_a_row_a_player_is_seen_from_that_player():
    text = "game,player,score\n1,Ann,9\n1,Bob,5\n1,Cy,1\n2,Cy,3\n2,Ann,2\n"
    table, history = elokit.features(io.StringIO(text)), elokit.rate(io.StringIO(text)).history()
    both = table.join(history, on=["game", "player"])
    assert both["rating_a"].to_list() == both["before"].to_list()
    assert table["rating_b"].to_list()[3:] == table["rating_a"].to_list()[:2:-1]


def test_games_without_rows_get_one_each():
    table = elokit.features([elokit.Game.win("Ann", "Bob"), elokit.Game.draw("Bob", "Ann")])
    assert table.select("a", "result", "rating_a").rows() == [("Ann", 1, 1500), ("Bob", 0.5, 1484)]


@pytest.mark.parametrize(
    "text",
    [
        "date,team,opponent,result\n2026-01-01,Ann,Bob,W\n2026-01-02,Ann,Bob,L\n2026-01-01,Bob,Ann,L\n2026-01-02,Bob,Ann,W\n",
        "game,player,score\n1,Ann,2\n2,Ann,0\n1,Bob,1\n2,Bob,3\n",
    ],
)
def test_logs_that_are_sorted_by_player(text):
    table = elokit.features(io.StringIO(text))
    assert table["rating_a", "rating_b"].rows() == [(1500, 1500), (1516, 1484), (1500, 1500), (1484, 1516)]


def test_history_says_that_its_deviation_knows_the_result():
    assert "elokit features" in run("history", "-", "--rules", "glicko2", stdin=SHUFFLED.encode()).err
