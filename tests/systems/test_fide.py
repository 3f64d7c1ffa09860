import math
import random
from datetime import date, timedelta

import pytest
from pytest import approx

import elokit
from elokit import Start
from elokit.model.errors import ElokitWarning
from tests.chess.builders import duel, series
from tests.support import cases

PRESETS = {"standard": "fide", "rapid": "fide-rapid", "blitz": "fide-blitz"}


def of_kind(kind):
    chosen = [case for case in cases("fide") if case["kind"] == kind]
    return pytest.mark.parametrize("case", chosen, ids=[case["id"] for case in chosen])


def game_points(explanation):
    return [line.points for line in explanation.lines if "expected" in line.text]


def ann(games, rules="fide", /, **facts):
    return elokit.rate(games, rules, start=[Start("Ann", **facts)] if facts else None)


@of_kind("period")
def test_a_published_period(case):
    given, published = case["input"], case["published"]
    games = [
        game
        for number, each in enumerate(given["tournaments"])
        for game in series(each["games"], each["start"], each["rating"], f"Event {number}")
    ]
    starts = [Start("Ann", each["rating"], k=each["k"], date=each["start"]) for each in given["tournaments"]]
    explanation = elokit.rate(games, elokit.rules("fide", rated_on=given["list"]), start=starts).explain("Ann")
    worth = [each["k_used"] * float(delta) for each in published["tournaments"] for delta in each["delta"]]
    assert sorted(game_points(explanation)) == approx(sorted(worth))
    assert sum(game_points(explanation)) == approx(float(published["total"]))
    wanted = published | case.get("computed", {})
    assert explanation.change == wanted["change"]
    assert explanation.after == wanted.get("new_rating", explanation.after)


@of_kind("event")
def test_a_published_event(case):
    given, published = case["input"], case["published"]
    rules, start = elokit.rules("fide", edition=given["edition"]), [Start("Ann", given["rating"], k=given["k"])]
    table = elokit.chess_report(series(given["games"], None), rules, start=start)
    row = next(row for row in table.iter_rows(named=True) if row["player"] == "Ann")
    for name, column in (("k_delta", "change"), ("expected", "expected"), ("tpr", "performance")):
        assert name not in published or row[column] == float(published[name])


@of_kind("game")
def test_one_game(case):
    given, delta = case["input"], case["computed"]["delta"]
    games = series([(given["opponent"], given["score"])], "2026-01-10")
    ratings = ann(games, PRESETS[given["type"]], rating=given["rating"], k=10)
    assert game_points(ratings.explain("Ann")) == ([] if delta is None else [approx(10 * float(delta))])
    assert ratings["Ann"].games == (delta is not None)


@of_kind("initial")
def test_a_first_rating(case):
    wanted = case.get("published") or case["computed"]
    events = enumerate(case["input"]["events"], start=1)
    row = ann([game for day, results in events for game in series(results, f"2026-01-0{day}", event=str(day))])["Ann"]
    assert (
        math.isnan(row.rating) if wanted["rating"] is None else (row.rating, row.extra["k"]) == (wanted["rating"], 40)
    )


def test_a_superseded_regulation_is_not_used():
    for favourite, gain in ((2700, 0.4), (2600, 0.8)):
        ratings = ann(series([(favourite - 500, 1)], "2026-05-05"), rating=favourite)
        assert game_points(ratings.explain("Ann")) == [approx(gain)]
        assert elokit.calc([favourite, favourite - 500], "fide")["unrounded"][0] == approx(gain)


def test_a_first_rating_pools_26_months_and_no_more():
    first, later = [(1800, 1)] * 3, [(1800, 0)] * 2
    assert ann(series(first, "2024-04-10") + series(later, "2026-05-10"))["Ann"].rating == 1850  # 4/7 is 57%.
    assert math.isnan(ann(series(first, "2024-04-10") + series(later, "2026-06-10"))["Ann"].rating)


def test_below_1400_a_player_is_unrated_and_starts_again():
    fall = series([(1405, 0)], "2026-01-10")
    assert "unrated again" in str(ann(fall, rating=1405).explain("Ann"))
    assert math.isnan(ann(fall, rating=1405)["Ann"].rating)
    assert ann(fall, rating=1410)["Ann"].rating == 1400
    assert ann(fall + series([(1800, 0.5)] * 5, "2026-03-10"), rating=1405)["Ann"].rating == 1800


def test_a_first_rating_that_comes_during_an_event_counts_for_its_owner_alone():
    games = [
        *series([(1800, 0.5)] * 5, "2026-01-10"),
        duel("Cy", "Dee", 1, "2026-01-28", (1900, 1900), "Late"),
        duel("Ann", "Bob", 1, "2026-02-03", (None, 1800), "Late"),
    ]
    ratings = ann(games)
    assert (ratings["Ann"].rating, ratings["Bob"].rating, ratings["Bob"].games) == (1820, 1800, 0)


def test_an_event_is_rated_from_the_list_of_its_first_day():
    games = [
        duel("Ann", "Bob", 1, "2026-01-10", event="Early"),
        duel("Cy", "Dee", 0.5, "2026-01-28", event="Late"),
        duel("Ann", "Cy", 1, "2026-02-03", event="Late"),
    ]
    ratings = elokit.rate(games, "fide", start=dict.fromkeys(["Ann", "Bob", "Cy", "Dee"], 2000))
    assert ratings["Ann"].rating == 2020
    assert game_points(ratings.explain("Ann")) == [10]  # From February's 2010 it would be 9.8.


@pytest.mark.parametrize(("last_day", "month"), [("2026-01-29", "February"), ("2026-01-30", "March")])
def test_a_list_closes_three_days_before_it_appears(last_day, month):
    assert f"list of {month} 2026" in str(ann(series([(2000, 1)], last_day, 2000)).explain("Ann"))


def test_before_2009_lists_were_quarterly():
    games = series([(2000, 1)], "2008-01-10", event="A") + series([(2000, 1)], "2008-03-10", event="B")
    assert game_points(ann(games, rating=2000).explain("Ann")) == [7.5, 7.5]


def test_in_2022_each_tournament_has_one_capped_game():
    games = series([(2200, 1), (2100, 1)], "2023-05-05", event="A") + series([(2200, 1)], "2023-05-15", event="B")
    ratings = ann(games, rating=2700)
    assert game_points(ratings.explain("Ann")) == approx([0.4, 0.8, 0.8])
    assert ratings.history("Ann")["expected"].to_list() == [0.96, 0.92, 0.92]


def test_ratings_under_2000_rose_once_in_march_2024():
    for months in (("01", "05"), ("02", "03"), ("01", "02")):
        games = [duel("Ann", "Bob", 0.5, f"2024-{month}-10") for month in months]
        assert elokit.rate(games, "fide", start={"Ann": 1500, "Bob": 1500})["Ann"].rating == 1700


@pytest.mark.parametrize(
    ("facts", "k", "guessed"),
    [
        ({"rating": 2400}, 10, False),
        ({"rating": 2100}, 20, True),
        ({"rating": 2100, "birth_year": 2008}, 40, True),
        ({"rating": 2300, "birth_year": 2008}, 20, True),
        ({"rating": 2350, "title": "GM"}, 10, True),
        ({"rating": 2100, "games": 29}, 40, False),
        ({"rating": 2100, "peak": 2405}, 10, False),
        ({"rating": 2100, "games": 90, "peak": 2200, "birth_year": 1980}, 20, False),
        ({"rating": 2100, "k": 40}, 40, False),
    ],
)
def test_k_is_marked_where_it_is_a_guess(facts, k, guessed):
    text = str(ann(series([(2100, 1)], "2026-01-10"), **facts).explain("Ann"))
    assert f"K is {k}" in text
    assert ("guessed" in text) == guessed


def test_facts_given_without_a_rating_go_with_the_files():
    assert game_points(ann(series([(2000, 1)], "2026-01-10", 2000), games=12).explain("Ann")) == [20]


def test_a_long_event_goes_list_by_list_from_the_ratings_it_began_with():
    games = [duel("Ann", "Bob", 1, f"2026-0{month}-10", (2000, 2000), "League") for month in (1, 2, 3)]
    assert ann(games).history("Ann")["after"].to_list() == [2010, 2019, 2028]  # PD .50, .53, .55.


def test_a_club_can_keep_ratings_below_1400():
    assert ann(series([(1000, 1)], "2026-01-10", 1000), elokit.rules("fide", unrated_below=100))["Ann"].rating == 1010


def test_a_published_k_moves_on_with_the_player():
    def k_after(count, score, **facts):
        return ann(series([(facts["rating"], score)] * count, "2026-01-10"), **facts)["Ann"].extra["k"]

    assert k_after(1, 1, rating=2395, k=20) == 10
    assert k_after(1, 0, rating=2350, k=10) == 10
    assert (k_after(4, 0.5, rating=1800, k=40, games=25), k_after(5, 0.5, rating=1800, k=40, games=25)) == (40, 20)
    assert k_after(1, 0.5, rating=1800, k=40) == k_after(1, 0.5, rating=1800, k=40, games=200) == 40
    assert k_after(1, 0.5, rating=2200, k=20, birth_year=2012) == 20


def test_a_starting_rating_goes_before_the_files_and_a_later_file_before_our_sums():
    january, march = series([(2000, 0.5)], "2026-01-10", 1700), series([(2100, 0.5)], "2026-03-10", 2100)
    assert ann(january, rating=2000)["Ann"].rating == 2000
    explanation = ann(january + march, rating=2000).explain("Ann")
    assert (explanation.before, explanation.after, explanation.lines[0].points) == (2000, 2100, 100)


@pytest.mark.parametrize(
    ("rules", "rating", "details", "is_rated"),
    [
        ("fide", 2000, {"time_control": "900+10"}, False),
        ("fide", 1700, {"time_control": "3600"}, True),
        ("fide", 1800, {"time_control": "3600"}, False),
        ("fide", 2400, {"time_control": "5400+30"}, True),
        ("fide", 2400, {"time_control": "2700+30"}, False),
        (elokit.rules("fide", time_check=False), 2400, {"time_control": "2700+30"}, True),
        ("fide", 2000, {"variant": "Chess960"}, False),
        ("fide-rapid", 2000, {"time_control": "900+10"}, True),
        ("fide-rapid", 2000, {"time_control": "600"}, False),
        ("fide-blitz", 2000, {"time_control": "600"}, True),
        ("fide-blitz", 2000, {"time_control": "180+0"}, False),
        ("fide-blitz", 2000, {"time_control": "W300-B240"}, False),
    ],
)
def test_which_games_are_rated(rules, rating, details, is_rated):
    games = series([(rating, 1)], "2026-01-10", rating, **details)
    if not is_rated:
        with pytest.warns(ElokitWarning, match="not rated"):
            ann(games, rules)
    assert (ann(games, rules)["Ann"].rating > rating) == is_rated


def test_a_match_gives_no_first_rating():
    assert math.isnan(ann(series([(1800, 0.5)] * 6, "2026-01-10", kind="Match"))["Ann"].rating)


def test_a_year_without_a_game_is_inactive_and_costs_nothing():
    ratings = ann([*series([(2450, 0.5)], "2025-01-10", 2450), duel("Cy", "Dee", 1, "2026-01-10", (2000, 2000))])
    assert (ratings["Ann"].status, ratings["Ann"].rating, ratings["Ann"].rank) == ("inactive", 2450, None)


def test_undated_games_take_the_newest_edition_and_say_so():
    with pytest.warns(ElokitWarning, match="newest edition"):
        assert game_points(ann(series([(2200, 1)], None, 2700)).explain("Ann")) == [approx(0.4)]


def test_games_without_any_rating_ask_for_some():
    with pytest.warns(ElokitWarning, match="start="):
        ann([duel("Ann", "Bob", 1, "2026-01-10")])


def test_a_prediction_uses_the_new_list():
    ratings = elokit.rate([duel("Ann", "Bob", 1, "2026-01-10")] * 5, "fide", start={"Ann": 2000, "Bob": 2000})
    assert ratings.predict("Ann", "Bob").select("rating", "expected", "if_win").row(0) == approx((2050, 0.64, 7))


@pytest.mark.parametrize(("rules", "event"), [("fide", None), ("fide", "League"), ("us-chess", None)])
@pytest.mark.parametrize("seed", range(3))
def test_month_by_month_equals_one_run_and_every_explanation_adds_up(rules, event, seed, tmp_path):
    dice, names = random.Random(seed), [f"P{n}" for n in range(10)]
    start = [Start(name, dice.randrange(1400, 2420), games=dice.choice([None, 5, 25])) for name in names[:7]]
    months = []
    for month in range(6):
        first = (date(2023, 12, 1) + timedelta(days=31 * month)).replace(day=1)
        days = sorted(first + timedelta(days=dice.randrange(14) + 15 * (month % 2)) for _ in range(25))
        months.append([duel(*dice.sample(names, 2), dice.choice([0, 0.5, 1]), day, event=event) for day in days])
    whole = elokit.rate([game for games in months for game in games], rules, start=start)
    for games in months:
        stepwise = elokit.rate(games, rules, start=start)
        stepwise.save(start := tmp_path / "state.json")
    assert stepwise.standings().equals(whole.standings())
    for name in names:
        explanation = whole.explain(name)
        if not math.isnan(explanation.change):
            assert sum(line.points or 0 for line in explanation.lines) == approx(explanation.change)
