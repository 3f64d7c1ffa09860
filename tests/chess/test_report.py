import json

import pytest
from pytest import approx

import elokit
from elokit import Start
from tests.chess.builders import duel, gauntlet, series
from tests.support import ROOT, cases, run, shared

OPEN = ROOT / "examples" / "open.trf"
(CHAMPIONSHIP,) = (case for case in cases("fide") if case["id"] == "us-championship-2025")


def test_the_us_championship_with_no_options():
    rows = run("chess", "report", shared("data/chess/us_championship_2025.trf"), "--format", "csv").rows
    by_id = {int(row["player"].split()[-1]): row for row in rows}
    for given, published in zip(CHAMPIONSHIP["input"]["players"], CHAMPIONSHIP["published"]["players"], strict=True):
        row = by_id[given["fide_id"]]
        assert [float(row[name]) for name in ("change", "score", "average", "k")] == [
            float(published["k_delta"]),
            published["score"],
            published["rc"],
            10,
        ]


def test_the_us_championship_from_its_games():
    given = CHAMPIONSHIP["input"]
    games = [duel(str(white), str(black), score, given["start"]) for _, white, black, score in given["games"]]
    start = {str(player["no"]): player["rating"] for player in given["players"]}
    report, performances = elokit.chess_report(games, start=start), elokit.chess_performance(games, start=start)
    for player, published, computed in zip(
        given["players"], *(CHAMPIONSHIP[part]["players"] for part in ("published", "computed")), strict=True
    ):
        row = report.filter(player=str(player["no"])).row(0, named=True)
        assert row["change"] == float(published["k_delta"])
        other_events = float(player["other_events_k_delta"])
        assert (
            row["rating"] + round(row["change"] + other_events) if other_events else row["new_rating"]
        ) == published["new_rating"]
        found = performances.filter(player=str(player["no"])).select("performance", "perfect", "exact").row(0)
        assert found == approx((computed["tpr"], computed["ptp"], computed["exact"]), abs=0.006)


def test_byes_forfeits_and_unrated_opponents_score_points_but_move_nothing(tmp_path):
    path = gauntlet(tmp_path, [(2300, "", "", 1), (None, "", "", 1), (2500, "", "", "+"), "0000 - H"])
    row = elokit.chess_report(path).row(0, named=True)
    names = ("points", "games", "score", "rated_games", "expected", "k", "change", "new_rating", "k_guessed")
    assert [row[name] for name in names] == [3.5, 2, 2, 1, 0.5, 20, 10, 2310, True]


def test_a_guessed_k_is_marked_until_it_is_given(tmp_path):
    outcome = run("chess", "report", OPEN)
    assert "40?" in outcome.out and "K is guessed" in outcome.err
    row = elokit.chess_report(OPEN, start=[Start("Varn, Ilka", k=10)]).filter(player="Varn, Ilka").row(0, named=True)
    assert (row["rating"], row["k"], row["k_guessed"], row["norm"]) == (2338, 10, False, "IM, WGM")


def test_one_event_of_a_period_shares_its_cap_and_its_rounding():
    games = series([(1800, 1)] * 9, "2026-01-05", event="A") + series([(1800, 0.5)] * 9, "2026-01-15", event="B")
    table = elokit.chess_report(games, event="A", start=[Start("Ann", 1800, k=40)])
    assert table.select("games", "k", "change", "new_rating").row(0) == (9, 38, 171, 1971)
    assert len(table) == 10


def test_a_crosstable_is_rated_by_us_chess():
    assert "us-chess" in run("chess", "report", shared("layouts/crosstable_swiss.txt")).out


def test_a_rapid_event_is_rated_as_one():
    outcome = run("chess", "report", shared("data/chess/womens_world_rapid_2024.pgn"), "--format", "csv")
    assert "fide-rapid" in outcome.err
    assert sum(int(row["games"]) for row in outcome.rows) == 2 * 605
    assert max(int(row["rated_games"]) for row in outcome.rows) == 11


@pytest.mark.parametrize("extension", ["csv", "json", "xlsx", "parquet", "html"])
def test_every_output_format(extension, tmp_path):
    assert run("chess", "report", OPEN, "-o", tmp_path / f"out.{extension}").code == 0
    assert (tmp_path / f"out.{extension}").stat().st_size > 1000


def test_json_is_only_json():
    assert "Varn, Ilka" in str(json.loads(run("chess", "report", "-", "--format", "json", stdin=OPEN.read_bytes()).out))


def test_plain_elo_ignores_the_files_ratings():
    assert set(elokit.chess_report(OPEN, "elo")["rating"]) == {1500}
