import datetime
import math

import numpy as np
import polars as pl
import pytest
from pytest import approx

import elokit
from benchmarks import audit as measured
from elokit import Game, Start
from elokit.analysis.audit import pool_findings
from elokit.systems.base import SteppingRules
from elokit.systems.loader import preset_names
from tests.support import ROOT, run

STEPPING = [name for name in preset_names() if isinstance(elokit.rules(name), SteppingRules)]


def lines(table, finding):
    return dict(table.filter(finding=finding).select("detail", "points").rows())


def accused(table):
    return table.filter(pl.col("chance").is_not_null())["player"].to_list()


@pytest.mark.parametrize(
    "case",
    [
        "Two clubs that never meet",
        "Two clubs joined by 5 games",
        "A floor 100 points under the start",
        "A player with 3 games",
        "An improver who gains 600 points",
        "A sandbagger who sheds 300 points once",
        "A farmer given 30 wins by an equal",
        "A farmer given 30 wins by a dummy account",
        "A player who stops at their peak",
    ],
)
def test_planted_cases_are_found(case):
    assert any(measured.is_found(measured.PLANTED[case], seed) for seed in range(2))


def test_at_most_one_honest_league_in_twenty_has_someone_named():
    shape = {"players": 20, "games": 800}
    assert sum(bool(measured.accusations(seed, turnover=seed % 3 / 10, **shape)) for seed in range(40)) <= 2


@pytest.mark.parametrize(("sides", "team"), [(6, 1), (2, 2), (20, 1)])
def test_honest_rooms_and_teams_have_nobody_named(sides, team):
    random = np.random.default_rng(sides)
    strength, games = random.normal(0, 1, 24), []
    for _ in range(200):
        seated = random.permutation(24)[: sides * team].reshape(sides, team)
        order = np.argsort(-strength[seated].mean(axis=1) - random.gumbel(size=sides))
        games.append(Game.ranked([[f"p{code}" for code in side] for side in seated[order]]))
    assert accused(elokit.audit(games, limits=[1500])) == []


@pytest.mark.parametrize("rules", STEPPING)
def test_the_account_adds_up_to_the_standings(rules):
    draws = 0 if rules in ("fibs", "ttr", "usatt") else 0.1
    games, truth = elokit.simulate(players=14, games=400, turnover=0.4, draws=draws, seed=1)
    games = games.with_columns(season=pl.col("date").dt.quarter())
    if rules == "goals":
        games = games.with_columns(score_a=2 * pl.col("score"), score_b=2 - 2 * pl.col("score")).drop("score")
    newcomers = {"needs_start": False, "start": 1500} if rules in ("egf", "ttr", "usatt") else {}
    start = [Start(name, round(true) + 200, games=30) for name, true in truth.rows()[:10]]
    start += [Start("Absent", 1700), Start("Player 02", 1900, date=datetime.date(2025, 7, 1))]
    ratings = elokit.rate(games, elokit.rules(rules, inactive_days=45, **newcomers), start=start)
    table = elokit.audit(ratings)
    active = ratings.standings().filter(~pl.col("status").str.contains("inactive"))
    assert len(active) < len(ratings)
    (held,) = lines(table, "balance").values()
    assert held == approx(active["rating"].sum(), abs=1e-8)
    assert math.fsum(lines(table, "account").values()) == approx(held, abs=1e-8)


def test_each_cause_is_booked_under_its_name():
    # K = 32 between equals moves 16: the floor returns 11 of Bob's, and Cy's own K of 64 wins 16 more than Di loses.
    start = [Start("Cy", 1500, k=64)]
    table = elokit.audit([Game.win("Ann", "Bob"), Game.win("Cy", "Di")], elokit.rules("elo", floor=1495), start=start)
    assert lines(table, "account") == {
        "4 players joined, averaging 1500.0.": 6000,
        "Added by floors.": 22,
        "Added by unequal stakes (K, uncertainty or team size).": 16,
    }


def test_weak_players_who_leave_inflate_the_rest():
    games = [Game.win("Ann", "Zed"), Game.win("Bob", "Zed")] * 5 + [Game.draw("Ann", "Bob")] * 40
    (detail,) = lines(elokit.audit(games), "inflation")
    assert "players who left +" in detail


def test_the_findings_for_the_site_name_nobody():
    games = pl.concat([measured.two_clubs(0, 3)[0], elokit.simulate(players=4, games=9)[0]])
    sentences = pool_findings(elokit.rate(games, elokit.rules("elo", floor=1450)))
    assert len(sentences) == 4  # Islands, a bridge, inflation and short records.
    assert not any("Player " in sentence for sentence in sentences)


def test_a_thin_bridge_is_found_in_a_large_pool():
    clubs = [elokit.simulate(players=300, games=4000, seed=seed)[0] for seed in range(2)]
    away = clubs[1].with_columns(pl.col("a", "b") + " away")
    games = pl.concat([clubs[0], away, clubs[0][:4].with_columns(b=away["b"][:4])])
    assert "in only 4 games" in pool_findings(elokit.rate(games, "bradley-terry"))[0]


def test_pools_are_audited_apart_and_tiny_ones_do_no_harm():
    table = elokit.audit([Game.win("Ann", "Bob", pool="blitz"), Game.draw("Ann", "Cy", pool="rapid")], limits=[1500])
    assert table.filter(finding="balance").select("pool", "points").rows() == [("blitz", 3000), ("rapid", 3000)]


def test_a_limit_must_be_a_rating():
    with pytest.raises(elokit.UsageError, match="limits is"):
        elokit.audit([Game.win("Ann", "Bob")], limits=["high"])


def test_the_command_gives_the_evidence(tmp_path):
    games, arguments, finding, player = measured.sandbagger(0, 300)
    games.write_csv(path := tmp_path / "games.csv")
    (limit,) = arguments["limits"]
    row = run("audit", path, "--limit", limit, "--format", "csv").rows[0]
    assert (row["finding"], row["player"]) == (finding, player)
    assert f"under the limit of {limit}" in row["detail"]
    assert "never proof" in run("audit", path, "--limit", limit).out
    assert run("audit", ROOT / "examples" / "votes.csv", "--rules", "bradley-terry").code == 0
