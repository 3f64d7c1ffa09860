import pytest
from pytest import approx

import elokit
from elokit.chess.performance import average
from elokit.model.errors import UsageError
from elokit.systems.fide.editions import NEWEST
from elokit.systems.fide.regulation import counted_opponents
from tests.chess.builders import duel, series
from tests.support import cases, run

FIDE = {case["id"]: case for case in cases("fide")}
NAMES = {"aro": "average", "tpr": "performance", "algorithm_400": "rule_of_400", "ptp": "perfect", "exact": "exact"}


@pytest.mark.parametrize("name", [name for name, case in FIDE.items() if case["kind"] == "performance"])
def test_typed_ratings(name):
    given = FIDE[name]["input"]
    row = elokit.chess_performance(given["opponents"], score=given["score"]).row(0, named=True)
    assert {key: row[column] for key, column in NAMES.items()} == approx(FIDE[name]["computed"], abs=0.006)


def test_harkness():
    (case,) = (case for case in cases("systems") if case["id"] == "harkness")
    given = case["input"]
    table = elokit.chess_performance([given["average_opponent"]] * given["games"], score=given["score"])
    assert table["harkness"][0] == approx(case["expected"]["rating"], abs=case["tolerance"])


def test_draws_do_not_count_as_losses():
    (row,) = run("chess", "performance", 1850, "--games", 6, "--score", 4, "--format", "csv").rows
    assert (row["performance"], round(float(row["rule_of_400"]))) == ("1975", 1983)


def test_the_capped_averages_on_fides_pages():
    for case in (case for case in FIDE.values() if case["kind"] == "period"):
        for given, published in zip(case["input"]["tournaments"], case["published"]["tournaments"], strict=True):
            if "rc" in published:
                opponents = counted_opponents(NEWEST, given["rating"], [rating for rating, _ in given["games"]])
                assert average(opponents) == published["rc"]


def test_all_208_performances_of_the_arad_open():
    case = FIDE["arad-open-2026"]
    players = case["input"]["players"]
    games = [duel(str(no), str(other), score) for no, _, met in players for other, score in met if no < other]
    table = elokit.chess_performance(games, start={str(no): rating for no, rating, _ in players}, unrated=1400)
    found = {int(player): rating for player, rating in table.select("player", "performance").rows()}
    assert found == dict(case["computed"]["no_tpr"])
    ratings = {no: rating or 1400 for no, rating, _ in players}
    for (_, _, met), (_, apro, cut) in zip(players, case["published"]["no_apro_aro_cut1"], strict=True):
        assert average([found[other] for other, _ in met]) == apro
        assert average(sorted(ratings[other] for other, _ in met)[1:] or [0]) == cut


def test_the_old_edition_caps_the_average_and_may_use_677():
    old = elokit.rules("fide", edition="pre2009", perfect_score=677)
    row = elokit.chess_performance([2300, 1600], old, score=2, rating=2200).row(0, named=True)
    assert (row["average"], row["performance"]) == (2075, 2075 + 677)


def test_unrated_opponents_are_left_out_unless_given_a_rating():
    games = series([(2000, 0.5), (None, 0.5)], "2026-01-10")
    for unrated, wanted in ((None, (1, 2000)), (1400, (2, 1700))):
        table = elokit.chess_performance(games, unrated=unrated)
        assert table.filter(player="Ann").select("games", "performance").row(0) == wanted


@pytest.mark.parametrize(("opponents", "score"), [([1800], 2), ([1800], 0.3), ([1800], -1), ([], 0), ([-5], 1)])
def test_impossible_results_are_refused(opponents, score):
    with pytest.raises(UsageError):
        elokit.chess_performance(opponents, score=score)
