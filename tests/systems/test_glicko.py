import math
import warnings

import pytest
from pytest import approx

import elokit
from elokit import Game, Start
from elokit.model.errors import ElokitWarning, RulesError
from elokit.systems.glicko_kernel import damping
from tests.support import cases, run

CASES = {case["id"]: case for case in cases("systems")}
PERIODS = [case for case in CASES.values() if case["op"].startswith("glicko") and case["input"].get("games")]
BOTH = pytest.mark.parametrize("system", ["glicko", "glicko2"])
MONDAY = "2026-03-02"


def near(case, key):
    tolerance = case["tolerance"]
    return approx(case["expected"][key], abs=tolerance[key] if isinstance(tolerance, dict) else tolerance)


def played(first, second, score, **facts):
    return Game.ranked([first, second], places=[1 - score, score], **facts)


@pytest.mark.parametrize("case", PERIODS, ids=lambda case: case["id"])
def test_a_period_gives_the_case_figures(case):
    given, system = case["input"], "glicko2" if case["op"] == "glicko2.period" else "glicko"
    starts = [Start("me", given["rating"], deviation=given["rd"], volatility=given.get("volatility"))]
    starts += [Start(f"o{i}", rating, deviation=rd) for i, (rating, rd, _) in enumerate(given["games"])]
    games = [played("me", f"o{i}", score, date=MONDAY) for i, (_, _, score) in enumerate(given["games"])]
    ratings = elokit.rate(games, system, start=starts)
    assert ratings["me"].rating == near(case, "rating")
    assert ratings["me"].deviation == near(case, "rd")
    if system == "glicko2":
        assert ratings["me"].extra["volatility"] == near(case, "volatility")
    else:
        assert [damping(rd * rd) for _, rd, _ in given["games"]] == near(case, "g")
        lines = [line for line in ratings.explain("me").lines if line.points is not None]
        for line, expected in zip(lines, case["expected"]["E"], strict=True):
            assert f"expected {expected:.2f}" in line.text


@pytest.mark.parametrize(("system", "rating", "deviation"), [("glicko", 1464.11, 151.40), ("glicko2", 1464.05, 151.52)])
def test_glickmans_example_comes_from_two_plain_files(tmp_path, system, rating, deviation):
    (tmp_path / "games.csv").write_text(f"date,winner,loser\n{MONDAY},Me,Al\n{MONDAY},Bo,Me\n{MONDAY},Cy,Me\n")
    (tmp_path / "start.csv").write_text("player,rating,deviation\nMe,1500,200\nAl,1400,30\nBo,1550,100\nCy,1700,300\n")
    rows = run("rate", tmp_path / "games.csv", "--start", tmp_path / "start.csv", "--rules", system, "--format", "csv")
    (me,) = [row for row in rows.rows if row["player"] == "Me"]
    assert (float(me["rating"]), float(me["deviation"])) == approx((rating, deviation), abs=0.005)


def test_a_forecast_uses_both_deviations():
    assert elokit.calc(["1400/80", "1500/150"], "glicko")["expected"][0] == near(CASES["glicko1-predict"], "value")


def test_glicko2_survives_an_upset():
    winner = run("calc", "1500/350/0.06", "2000/70", "--rules", "glicko2", "--format", "csv").rows[0]
    assert (float(winner["after"]), float(winner["deviation"])) == approx((2038.22, 318.66), abs=0.005)
    assert float(winner["volatility"]) == approx(0.060007, abs=5e-7)


def idle(rules, start, until):
    return elokit.rate([Game.win("a", "b", date=MONDAY)], rules, start=[start], as_of=until)[start.player]


def test_thirty_idle_periods_forget_a_glicko_rating():
    rules, start = elokit.rules("glicko", c=63.2, period="day"), Start("me", 1500, deviation=50, date=MONDAY)
    assert idle(rules, start, "2026-04-01").deviation == near(CASES["glicko1-idle"], "rd")
    assert idle(rules, start, "2036-04-01").deviation == 350


def test_an_idle_glicko2_period_changes_only_the_deviation():
    me = idle("glicko2", Start("me", 1500, deviation=200, date=MONDAY), "2026-03-09")
    assert (me.rating, me.extra["volatility"]) == (1500, 0.06)
    assert me.deviation == near(CASES["glicko2-idle"], "rd")


@pytest.mark.parametrize(("system", "read_at"), [("glicko", "2026-05-11"), ("glicko2", "2026-05-04")])
def test_each_idle_week_is_counted_once(system, read_at):
    # Glicko ages on entering a period; Glicko-2 ages for those missed, and its step adds the current one.
    first, second = Game.win("a", "b", date=MONDAY), Game.win("b", "a", date="2026-05-11")
    waiting = elokit.rate([first], system, as_of=read_at)
    starts = [
        Start(name, (row := waiting[name]).rating, deviation=row.deviation, volatility=row.extra.get("volatility"))
        for name in "ab"
    ]
    whole, resumed = elokit.rate([first, second], system)["a"], elokit.rate([second], system, start=starts)["a"]
    assert waiting["a"].deviation > elokit.rate([first], system)["a"].deviation + 1
    assert (whole.rating, whole.deviation) == approx((resumed.rating, resumed.deviation), abs=1e-9)


@BOTH
@pytest.mark.parametrize(
    ("period", "first", "last", "following"),
    [
        ("day", "2026-03-02T00:00", "2026-03-02T23:59", "2026-03-03"),
        ("week", "2026-03-02", "2026-03-08T23:59", "2026-03-09"),
        ("week", "1969-12-22", "1969-12-28", "1969-12-29"),
        ("month", "2024-02-01", "2024-02-29", "2024-03-01"),
        ("month", "1899-12-01", "1899-12-31T12:00", "1900-01-01"),
    ],
)
def test_a_win_and_a_loss_cancel_only_within_a_period(system, period, first, last, following):
    def after(date):
        games = [Game.win("a", "b", date=first), Game.win("b", "a", date=date)]
        return elokit.rate(games, elokit.rules(system, period=period))["a"].rating

    assert after(last) == 1500
    assert after(following) < 1450


@BOTH
def test_undated_games_are_rated_one_by_one_and_say_so(system):
    games = [Game.win("a", "b"), Game.win("b", "a")]
    with pytest.warns(ElokitWarning, match="no dates"):
        by_default = elokit.rate(games, system)
    with warnings.catch_warnings(action="error"):
        by_game = elokit.rate(games, elokit.rules(system, period="game"))
    assert by_default["a"] == by_game["a"]
    assert by_game["a"].rating < 1450


@BOTH
def test_an_overloaded_period_is_reported(system):
    with pytest.warns(ElokitWarning, match="shorter period"):
        elokit.rate([Game.win("a", "b", date=MONDAY)] * 150, system)


@BOTH
def test_a_room_is_worth_more_than_a_duel_and_less_than_all_its_pairs(system):
    room = elokit.calc([1500] * 8, system)
    pairs = elokit.rate([Game.win("a", f"o{i}", date=MONDAY) for i in range(7)], system)["a"]
    duel = elokit.calc([1500, 1500], system)
    assert duel["after"][0] < room["after"][0] < pairs.rating
    assert duel["deviation"][0] > room["deviation"][0] > pairs.deviation
    assert room["change"].to_list() == approx((-room["change"].reverse()).to_list())


@BOTH
def test_the_less_known_team_mate_moves_further(system):
    known, unknown, *_ = elokit.calc(["1500/50+1500/300", "1500/100+1500/100"], system)["change"]
    assert 0 < known < unknown / 10


@BOTH
def test_home_counts_as_points_in_the_expectation(system):
    at_home = elokit.calc(["1500/80", "1500/90"], elokit.rules(system, home=60))
    stronger = elokit.calc(["1560/80", "1500/90"], system)
    assert at_home["change"].to_list() == approx(stronger["change"].to_list())


def test_volatility_stops_at_its_cap_and_zero_stays_zero():
    upsets = [Game.win(weak, f"o{i}", date=MONDAY) for i in range(60) for weak in ("wild", "still")]
    starts = [Start("wild", 1000, deviation=30), Start("still", 1000, deviation=0, volatility=0)]
    ratings = elokit.rate(upsets, elokit.rules("glicko2", start=2500, deviation=50), start=starts)
    assert ratings["wild"].extra["volatility"] == 0.1
    assert (ratings["still"].rating, ratings["still"].extra["volatility"]) == (1000, 0)


def test_a_tau_of_zero_holds_the_volatility():
    after = elokit.calc(["1500/50", "2100/50"], elokit.rules("glicko2", tau=0))
    assert after["volatility"].to_list() == [0.06, 0.06]
    assert all(map(math.isfinite, after["after"]))


def test_a_setting_of_another_system_is_refused():
    with pytest.raises(RulesError, match="'k'"):
        elokit.rules("glicko", k=20)
