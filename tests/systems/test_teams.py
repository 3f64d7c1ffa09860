import numpy as np
import pytest
from pytest import approx

import elokit
from elokit import Game, Start
from elokit.model.errors import DataError, RulesError
from elokit.systems.gaussian import after_draw, after_win
from tests.support import cases

SYSTEMS = {"trueskill": "factor-graph", "wenglin": "weng-lin"}
BOTH = pytest.mark.parametrize("system", SYSTEMS.values())


def each_case(*operations):
    chosen = [case for case in cases("systems") if case["op"] in operations]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["id"])


def seated(teams):
    """Names, and starts by the manual's map from μ and σ."""
    names = [[f"p{i}.{j}" for j in range(len(team))] for i, team in enumerate(teams)]
    starts = [
        Start(name, 1500 + 50 * (mu - 25), deviation=50 * sigma)
        for team, members in zip(teams, names, strict=True)
        for name, (mu, sigma) in zip(members, team, strict=True)
    ]
    return names, starts


def forecast(system, teams):
    names, starts = seated(teams)
    return elokit.rate([Game.win("x", "y")], system, start=starts).predict(*names)


@each_case("trueskill.rate", "wenglin.rate")
def test_a_game_gives_the_case_figures(case):
    names, starts = seated(case["input"]["teams"])
    game = Game.ranked(names, places=case["input"]["ranks"])
    ratings = elokit.rate([game], SYSTEMS[case["op"].split(".")[0]], start=starts)
    for members, expected in zip(names, case["expected"]["teams"], strict=True):
        for name, pair in zip(members, expected, strict=True):
            assert [ratings[name].extra["mu"], ratings[name].extra["sigma"]] == approx(pair, abs=case["tolerance"])
            explanation = ratings.explain(name)
            assert sum(line.points or 0 for line in explanation.lines) == approx(explanation.change, abs=1e-7)


@each_case("trueskill.quality")
def test_match_quality_is_as_published(case):
    quality = forecast("factor-graph", case["input"]["teams"])["quality"][0]
    assert quality == approx(case["expected"]["value"], abs=case["tolerance"])


@each_case("wenglin.predict_win")
def test_weng_lin_forecasts_as_its_package_does(case):
    expected = forecast("weng-lin", case["input"]["teams"])["expected"][0]
    assert expected == approx(case["expected"]["value"], abs=case["tolerance"])


@each_case("trueskill.vw")
def test_the_tails_agree_with_sixty_digits(case):
    given, expected = case["input"], case["expected"]
    found = (after_draw if given["draw"] else after_win)(given["t"], given["e"])
    assert found == approx((expected["v"], expected["w"]), abs=case["tolerance"])


@pytest.mark.parametrize("t", [0, 0.3, -2, 4.9, 5.4, -9, 40, 2000])
@pytest.mark.parametrize("e", [1e-9, 5e-5, 2e-4, 0.05, 1])
def test_a_draw_agrees_with_numerical_integration(t, e):
    x = e * ((np.arange(200_000) + 0.5) / 100_000 - 1)
    weights = np.exp(t * x - abs(t) * e - x * x / 2)
    mean = np.average(x, weights=weights)
    assert after_draw(t, e) == approx((mean - t, 1 - np.average((x - mean) ** 2, weights=weights)), abs=1e-6)


@BOTH
def test_the_shown_scale_changes_no_native_value(system):
    games = [Game.ranked([["a", "b"], "c", "d"], places=[2, 1, 2]), Game.win("a", ["c", "d"])]
    usual, other = (elokit.rate(games, elokit.rules(system, **s)) for s in ({}, {"start": 0, "points_per_mu": 3}))
    for name in "abcd":
        assert other[name].extra == approx(usual[name].extra)
        assert other[name].rating == approx(3 * (usual[name].extra["mu"] - 25))


@BOTH
def test_a_lead_means_about_what_it_does_in_elo(system):
    assert elokit.calc(["1700/0", "1500/0"], system)["expected"][0] == approx(0.76, abs=0.01)


@BOTH
def test_home_counts_as_points_in_the_expectation(system):
    at_home, stronger = elokit.calc([1500, 1500], elokit.rules(system, home=60)), elokit.calc([1560, 1500], system)
    assert at_home["change"].to_list() == approx(stronger["change"].to_list())


@BOTH
def test_a_giant_in_the_room_leaves_the_others_their_own_contest(system):
    giant, *rest = elokit.calc([1e9, 1500, 1500, 1500], system)["change"]
    assert giant == 0
    assert rest[0] > 50 and rest[2] < -50


@BOTH
def test_a_win_earns_and_a_loss_costs_in_every_line(system):
    start = {"a": 2400, "b": 1200, "c": 2300, "d": 1500}
    lines = elokit.rate([Game.ranked(list("abcd"))], system, start=start).explain("b").lines
    signs = {line.text.split(" (")[0]: line.points > 0 for line in lines if line.points is not None}
    assert signs.items() >= {"Lost to a": False, "Beat c": True}.items()


def test_a_tie_is_refused_where_ties_are_impossible():
    rules = elokit.rules("factor-graph", draw_probability=0)
    assert elokit.rate([Game.ranked(["a", "b", "c"])], rules)["a"].rank == 1
    with pytest.raises(DataError, match=r"game 2.*draw_probability"):
        elokit.rate([Game.win("a", "b"), Game.ranked(["a", "b", "c"], places=[2, 1, 2])], rules)


@pytest.mark.parametrize(("asked", "offered"), [("trueskill", "factor-graph"), ("OpenSkill", "weng-lin")])
def test_other_names_point_to_the_preset(asked, offered):
    with pytest.raises(RulesError, match=offered):
        elokit.rules(asked)
