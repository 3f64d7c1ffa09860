import csv
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from pytest import approx

import elokit
from elokit import DataError, ElokitWarning, Game, Games, RulesError
from elokit.engine.job import Job
from elokit.engine.ratings import solve
from elokit.model.arrays import places
from elokit.systems.bradley_terry import intervals
from elokit.systems.bradley_terry.links import Links
from elokit.systems.bradley_terry.pairs import Pairs
from tests.support import ROOT, cases, run, shared

CASES = {case["id"]: case for case in cases("systems") if case["op"].startswith("bt.")}
SMALL = CASES["bt-small"]["input"]["pairs"]


def with_op(op):
    return [name for name, case in CASES.items() if case["op"] == op]


def counted_games(pairs):
    games = []
    for a, b, wins, losses, ties, both_bad in pairs:
        kinds = [Game.win(a, b), Game.win(b, a), Game.draw(a, b), Game.draw(a, b, details={"verdict": "both bad"})]
        games += [replace(game, count=n) for game, n in zip(kinds, (wins, losses, ties, both_bad), strict=True) if n]
    return Games.of(games)


def fitted(games, executor=None, **settings):
    games = games if isinstance(games, Games) else counted_games(games)
    return solve(Job(games, elokit.rules("bradley-terry", **settings)), executor)


def votes(players, count, seed, *, ties=0.2, neighbours=None):
    """Games and true ratings. A tie takes equally from both chances, so the expected score stays on the curve."""
    random = np.random.default_rng(seed)
    truth = np.sort(random.normal(0, 100, players))
    a = random.integers(0, players, count)
    b = (a + random.integers(1, neighbours or players, count)) % players
    p = 1 / (1 + 10 ** ((truth[b] - truth[a]) / 400))
    tie, luck = ties * 4 * p * (1 - p), random.random(count)
    score = (luck < p - tie / 2) / 2 + (luck < p + tie / 2) / 2
    starts = np.arange(0, 2 * count + 1, 2, dtype=np.int32)
    games = Games(
        names=[f"m{code}" for code in range(players)],
        side_start=starts,
        seat_start=np.arange(2 * count + 1, dtype=np.int32),
        player=np.column_stack([a, b]).ravel().astype(np.int32),
        place=places(np.column_stack([-score, score - 1]).ravel(), starts),
    )
    return games, dict(zip(games.names, truth - truth.mean() + 1000, strict=True))


@pytest.mark.parametrize("name", with_op("bt.fit"))
def test_fits_match_the_published_and_computed_cases(name):
    given, expected, tolerance = (CASES[name][key] for key in ("input", "expected", "tolerance"))
    settings = {"reweight": given.get("reweight", False), "intervals": "arena-rank" if "ridge" in given else "sandwich"}
    if "anchor" in given:
        settings |= {"anchor": given["anchor"][0], "anchor_rating": given["anchor"][1]}
    games = elokit.read(shared(given["file"])) if "file" in given else given["pairs"]
    ratings = fitted(games, **settings)
    assert {name: ratings[name].rating for name in expected["ratings"]} == approx(expected["ratings"], abs=tolerance)
    assert {name: ratings[name].deviation for name in expected.get("se", {})} == approx(
        expected.get("se", {}), abs=tolerance
    )


@pytest.mark.parametrize("name", with_op("bt.components"))
def test_components_are_found_and_flagged(name):
    games = counted_games(CASES[name]["input"]["pairs"])
    circle = Links.of(Pairs.of(games, np.arange(len(games.names)), len(games.names))).circle
    groups = [[games.names[code] for code in np.flatnonzero(circle == first)] for first in np.unique(circle)]
    assert groups == CASES[name]["expected"]["components"]
    with pytest.warns(ElokitWarning, match="A won every game|never meet"):
        ratings = fitted(games)
    assert {"prior", "island"} & set(ratings["A"].status.split(", "))
    assert ratings["A"].upper - ratings["A"].lower > 200


def test_rank_spread_matches_the_published_board():
    case = CASES["rank-spread-2026"]
    rating, half = np.array(case["input"]["rating_and_half_width"]).T
    spread = intervals.rank_spread(rating - half, rating + half, np.zeros(len(rating), int))
    assert np.transpose(spread)[:8].tolist() == case["expected"]["first_8"]


def test_rank_spread_counts_points_and_does_not_compare_islands():
    points = np.array([5.0, 5.0, 1.0, 9.0])
    best, worst = intervals.rank_spread(points, points, np.array([0, 0, 0, 1]))
    assert (best.tolist(), worst.tolist()) == ([1, 1, 3, 1], [3, 3, 4, 4])


def test_a_winless_entrant_does_not_ruin_the_fit():
    with pytest.warns(ElokitWarning, match="A won every game; C lost every game"):
        ratings = fitted(Games.of([Game.win("A", "B"), Game.win("B", "C"), Game.win("A", "C")]))
    assert list(ratings) == ["A", "B", "C"]
    assert ratings["B"].rating == approx(1000)
    assert all("prior" in ratings[name].status and math.isfinite(ratings[name].upper) for name in ratings)


def test_the_prior_leaves_the_well_connected_untouched():
    alone, joined = fitted(SMALL), fitted([*SMALL, ["New", "A", 3, 0, 0, 0], ["New", "D", 1, 0, 0, 0]])
    for name in alone:
        assert (joined[name].rating, joined[name].lower) == approx((alone[name].rating, alone[name].lower), abs=1e-8)
        assert joined[name].status == ""
    assert joined["New"].rank == 1
    assert fitted(SMALL, prior=50).standings().equals(alone.standings())


def test_the_prior_is_one_draw():
    ratings = fitted([*SMALL, ["New", "A", 3, 0, 0, 0]])
    assert ratings["New"].rating - ratings["A"].rating == approx(400 * math.log10(3.5 / 0.5))


def test_a_pair_that_only_ties_is_not_certain():
    for method in ("sandwich", "bootstrap"):  # Half the deviation of a difference of 1 / sqrt(n / 4) log odds.
        assert fitted([["A", "B", 0, 0, 4, 0]], intervals=method)["A"].deviation == approx(200 / math.log(10))


def test_an_anchor_fixes_one_rating_and_intervals_are_measured_from_it():
    ratings = fitted([["A", "B", 60, 20, 0, 0]], anchor="b", anchor_rating=1114)
    assert (ratings["B"].rating, ratings["B"].lower, ratings["B"].upper) == (1114, 1114, 1114)
    assert ratings["A"].rating == approx(1114 + 400 * math.log10(3))
    assert ratings["A"].deviation == approx(400 / math.log(10) * math.sqrt(1 / 60 + 1 / 20))  # A log odds' error.
    with pytest.raises(RulesError, match="'Bb' is in none"):
        fitted(SMALL, anchor="Bb")


@pytest.mark.parametrize(("ties", "odds"), [("half", 7.5 / 3.5), ("drop", 3), ("drop-both-bad", 6.5 / 2.5)])
def test_ties_can_be_dropped(ties, odds):
    ratings = fitted([["A", "B", 6, 2, 1, 2]], ties=ties)
    assert ratings["A"].rating - ratings["B"].rating == approx(400 * math.log10(odds))


def test_each_category_can_be_ranked_apart():
    games = [
        Game.win(a, b, count=count, details={"category": category})
        for category, a, b, count in [("code", *"AB", 3), ("code", *"BA", 1), ("poems", *"BA", 9), ("poems", *"AB", 1)]
    ]
    ratings = fitted(Games.of(games), per_category=True)
    assert (list(ratings.pool("code")), list(ratings.pool("poems"))) == (["A", "B"], ["B", "A"])
    assert fitted(Games.of(games)).pools == ()


@pytest.mark.parametrize("method", ["sandwich", "bootstrap"])
def test_order_plays_no_part(method):
    games, _ = votes(8, 600, seed=1)
    shuffled = Games.of(games.take(np.random.default_rng(0).permutation(len(games))))
    assert fitted(games, intervals=method) == fitted(shuffled, intervals=method)


@pytest.mark.parametrize(
    ("settings", "leagues"), [({}, 100), ({"reweight": True}, 100), ({"intervals": "bootstrap"}, 25)]
)
def test_intervals_cover_the_truth_95_times_in_100(settings, leagues):
    covered = []
    for seed in range(leagues):
        games, truth = votes(40, 8000, seed)
        ratings = fitted(games, **settings)
        covered += [ratings[name].lower <= true <= ratings[name].upper for name, true in truth.items()]
    assert 0.93 <= np.mean(covered) <= 0.97


def test_the_bootstrap_is_seeded_and_the_same_on_an_executor():
    games, _ = votes(12, 150, seed=2)  # Few enough that resamples have unbeaten players.
    with ThreadPoolExecutor(2) as executor:
        assert fitted(games, executor, intervals="bootstrap") == fitted(games, intervals="bootstrap")
    assert (
        fitted(SMALL, intervals="bootstrap")["A"].lower
        != fitted(SMALL, intervals="bootstrap", bootstrap_seed=1)["A"].lower
    )


@pytest.mark.parametrize(("neighbours", "typical", "worst"), [(None, 0.01, 0.06), (30, 0.04, 0.2)])
def test_a_large_fit_is_exact_and_its_intervals_nearly_so(monkeypatch, neighbours, typical, worst):
    games, _ = votes(600, 12_000, seed=3, neighbours=neighbours)
    exact = fitted(games)
    surplus = exact.history().group_by("player").agg(total=pl.col("expected").sum())
    for name, expected in surplus.rows():
        assert expected == approx(exact[name].wins + exact[name].draws / 2, abs=1e-6)
    monkeypatch.setattr(intervals, "EXACT_PLAYERS", 500)
    errors = np.abs(fitted(games).standings()["deviation"] / exact.standings()["deviation"] - 1)
    assert np.median(errors) < typical
    assert np.max(errors.to_numpy()) < worst


def test_approximate_intervals_say_so():
    with pytest.warns(ElokitWarning) as caught:
        ratings = fitted(votes(2100, 9000, seed=4)[0])
    assert any("intervals are approximate" in str(warning.message) for warning in caught)
    assert "approximate" in ratings["m5"].status
    assert ratings.standings()["upper"].is_finite().all()


@pytest.mark.parametrize("seed", range(40))
def test_any_sparse_history_gives_finite_ratings_inside_their_intervals(seed):
    games, _ = votes(12, 1 + seed, seed, ties=0.05)
    anchor = {"anchor": games.names[games.player[0]]} if seed % 2 else {}
    table = fitted(games.compacted(), intervals="sandwich" if seed % 5 else "bootstrap", **anchor).standings()
    for row in table.rows(named=True):
        assert -2000 < row["lower"] <= row["rating"] <= row["upper"] < 4000 or "prior" in row["status"]
        assert math.isfinite(row["upper"])
        assert row["best_rank"] <= row["rank"] <= row["worst_rank"]


def test_a_long_ladder_adds_up_its_rungs():
    ladder = [[f"m{rung}", f"m{rung + 1}", 2, 1, 0, 0] for rung in range(500)]
    ratings = fitted([*ladder, ["New", "m0", 1, 0, 0, 0]])
    assert ratings["m0"].rating - ratings["m500"].rating == approx(500 * 400 * math.log10(2))
    assert ratings["New"].rating - ratings["m0"].rating == approx(400 * math.log10(1.5 / 0.5))


def test_huge_and_lopsided_counts_stay_finite():
    ratings = fitted([["A", "B", 10**9, 1, 0, 0], ["B", "C", 500_000, 500_000, 0, 0], ["C", "D", 10**6, 0, 0, 0]])
    assert ratings["A"].rating - ratings["B"].rating == approx(3600, abs=1e-3)
    assert ratings["B"].rating == approx(ratings["C"].rating)


def test_a_player_known_only_from_the_starting_ratings_is_unrated():
    absent = elokit.rate(counted_games(SMALL), "bradley-terry", start={"Zed": 1500})["Zed"]
    assert (absent.rank, absent.lower, absent.extra["best_rank"], absent.status) == (None, None, None, "unrated")


def test_teams_are_refused():
    with pytest.raises(DataError, match="one player against one"):
        fitted(Games.of([Game.win(["A", "B"], "C")]))


def test_the_explanation_sets_actual_against_expected():
    text = str(fitted(SMALL).explain("D"))
    assert "D is rated 900" in text
    assert "C (978): won 20, drew 10, lost 30; scored 25.0, expected 23.4 (+1.6)" in text
    assert "In all: scored 27.5 of 72, expected 27.5" in text


def test_the_command_line_gives_whole_ranks():
    out = run("rate", ROOT / "examples" / "votes.csv", "--rules", "bradley-terry", "--format", "csv").out
    assert next(csv.DictReader(out.splitlines()))["best_rank"] == "1"


def test_a_small_fit_does_not_import_scipy():
    code = (
        "import elokit, sys; elokit.rate([elokit.Game.win('a', 'b')], 'bradley-terry'); print('scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
