import csv
import datetime

import pytest
from pytest import approx

import elokit
from elokit import Game, Side, Start
from elokit.model.errors import DataError, ElokitWarning, RulesError
from tests.support import cases, run, shared

CASES = {case["id"]: case for case in cases("systems")}
GAMES = [case for case in CASES.values() if case["op"] == "lichess.game"]


def white_wins(white="w", black="b", **facts):
    return Game.win(white, black, home=white, **facts)


@pytest.mark.parametrize("case", GAMES, ids=lambda case: case["id"])
def test_a_game_gives_the_case_figures(case):
    given, score = case["input"], case["input"]["white_score"]
    rules = elokit.rules(
        "lichess",
        home=given["advantage"],
        pool="blitz",
        gain={"blitz": given["gain_factor"]},
        bots=["black"] if given.get("black_is_bot") else [],
    )
    colours = ("white", "black")
    starts = [Start(name, given[name][0], deviation=given[name][1], volatility=given[name][2]) for name in colours]
    ratings = elokit.rate([Game.ranked(colours, places=[1 - score, score], home="white")], rules, start=starts)
    found = {
        "ratings": [ratings[name].rating for name in colours],
        "rds": [ratings[name].deviation for name in colours],
        "volatilities": [ratings[name].extra["volatility"] for name in colours],
    }
    for key, expected in case["expected"].items():
        assert found[key] == approx(expected, abs=case["tolerance"][key])


def test_an_idle_year_makes_a_settled_rating_provisional():
    def after(as_of):
        start = Start("me", 1800, deviation=60, volatility=0.06, date="2025-01-01")
        return elokit.rate([white_wins(date="2025-01-01")], "lichess", start=[start], as_of=as_of)["me"]

    case = CASES["lichess-idle-year"]
    assert after("2026-01-01T00:00").deviation == approx(case["expected"]["rd"], abs=case["tolerance"])
    assert "?" not in after("2025-12-30").status
    assert "?" in after("2026-01-02").status


def test_a_real_accounts_changes_come_within_a_point():
    with shared("data/chess/lichess_blitz_history.csv").open() as file:
        rows = list(csv.DictReader(file))
    games = []
    for number, row in enumerate(rows):
        score, is_white = float(row["score"]), row["colour"] == "white"
        own = Side("me", place=1 - score, home=is_white, listed=[float(row["rating"])])
        other = Side(f"o{number}", place=score, home=not is_white, listed=[float(row["opponent_rating"])])
        games.append(Game([own, other], date=row["start_utc"], pool="blitz"))
    ratings = elokit.rate(games, elokit.rules("lichess", listed=True))
    changes = ratings.history("me")["change"]
    misses = [abs(change - int(row["rating_diff"])) for change, row in zip(changes, rows, strict=True)]
    assert len(misses) == CASES["lichess-real-history"]["expected"]["games"]
    assert sum(miss <= 1 for miss in misses) >= 3840
    assert max(misses) <= CASES["lichess-real-history"]["expected"]["max_abs_error"]
    assert ratings["me"].deviation == approx(45.59, abs=0.01)
    assert ratings["me"].extra["volatility"] == approx(0.0834, abs=1e-4)


@pytest.mark.parametrize(
    ("facts", "pool"),
    [
        ({"time_control": "15+0"}, "ultrabullet"),
        ({"time_control": "30+0"}, "bullet"),
        ({"time_control": "120+1"}, "bullet"),
        ({"time_control": "180+0"}, "blitz"),
        ({"time_control": "300+4"}, "blitz"),
        ({"time_control": "5+3"}, "blitz"),
        ({"time_control": "480"}, "rapid"),
        ({"time_control": "900+15"}, "classical"),
        ({"time_control": "40/5400+30:1800+30"}, "classical"),
        ({"time_control": "-"}, "correspondence"),
        ({"time_control": "Rapid"}, "rapid"),
        ({"time_control": "180+0", "variant": "Standard"}, "blitz"),
        ({"time_control": "180+0", "variant": "King of the Hill"}, "kingofthehill"),
    ],
)
def test_the_pool_comes_from_the_variant_or_the_clock(facts, pool):
    assert elokit.rate([white_wins(details=facts)], "lichess").pools == (pool,)


def test_pools_are_rated_apart_each_with_its_gain():
    games = [white_wins(event=f"Rated {speed} game") for speed in ("blitz", "rapid", "correspondence")]
    ratings = elokit.rate(games, "lichess")
    gains = {pool: ratings.pool(pool)["w"].rating - 1500 for pool in ratings.pools}
    assert gains["blitz"] == approx(CASES["lichess-new-v-new"]["expected"]["ratings"][0] - 1500, abs=1e-4)
    assert gains["rapid"] / gains["correspondence"] == approx(1.015)
    assert len({ratings.pool(pool)["b"].rating for pool in ratings.pools}) == 1


def test_a_real_export_follows_the_site_once_its_ratings_are_used():
    export = shared("data/chess/lichess_first14.pgn")
    with pytest.warns(ElokitWarning, match="listed=True"):
        assert elokit.rate(export, "lichess").pools == ("blitz",)
    changes = elokit.rate(export, elokit.rules("lichess", listed=True)).history("player")["change"]
    assert changes.head(3).to_list() == approx([202, 113, 132], abs=1)  # The file's own rating differences.


def test_a_title_in_the_file_marks_a_bot(tmp_path):
    tags = {"White": "Ann", "Black": "Engine", "BlackTitle": "BOT", "TimeControl": "-", "Result": "1-0"}
    (tmp_path / "games.pgn").write_text(
        "".join(f'[{tag} "{text}"]\n' for tag, text in tags.items()) + "\n1. e4 e5 1-0\n"
    )
    ratings = elokit.rate(tmp_path / "games.pgn", "lichess")
    assert "bot" in ratings["Engine"].status
    assert ratings.pools == ("correspondence",)


def test_an_unreadable_time_control_is_refused():
    with pytest.raises(DataError, match="'soon'"):
        elokit.rate([white_wins(details={"time_control": "soon"})], "lichess")


@pytest.mark.parametrize(
    ("facts", "white"),
    [
        ({"date": "2025-11-30"}, 1662.21),
        ({"date": "2025-12-01"}, 1658.56),
        ({"date": "2025-12-01", "pool": "Crazyhouse"}, 1655.95),
        ({"date": "2025-12-01", "pool": "horde"}, 1662.21),
    ],
)
def test_whites_advantage_goes_by_date_and_variant(facts, white):
    rules = elokit.rules("lichess", deviation=350)  # As in the site's own tests.
    assert elokit.rate([white_wins(**facts)], rules)["w"].rating == approx(white, abs=0.005)


def test_a_bad_date_for_the_advantage_is_refused():
    with pytest.raises(RulesError, match="home_from"):
        elokit.rules("lichess", home_from="December")


def test_a_date_for_the_advantage_needs_no_quotes():
    arguments = ("calc", 1500, 1500, "--rules", "lichess", "--set", "home_from=2025-11-17")
    assert run(*arguments).code == 0


def test_a_new_bot_starts_high_and_its_explanation_adds_up():
    ratings = elokit.rate([white_wins("human", "engine")], elokit.rules("lichess", bots=["Engine"]))
    assert ratings.history("engine")["before"][0] == 3000
    assert "bot" in ratings["engine"].status
    for name in ("human", "engine"):
        explanation = ratings.explain(name)
        assert sum(line.points or 0 for line in explanation.lines) == approx(explanation.change)


@pytest.mark.parametrize(
    ("deviation", "games", "days", "pool", "qualifies"),
    [
        (70, 29, 6, "blitz", True),
        (70, 28, 0, "blitz", False),
        (80, 29, 0, "blitz", False),
        (70, 29, 8, "blitz", False),
        (70, 29, 0, "atomic", False),
        (60, 29, 0, "atomic", True),
    ],
)
def test_the_leaderboard_has_three_conditions(deviation, games, days, pool, qualifies):
    day, start = datetime.date(2026, 3, 1), [Start("w", 1500, deviation=deviation, games=games)]

    def row(**settings):
        rules, as_of = elokit.rules("lichess", **settings), day + datetime.timedelta(days)
        return elokit.rate([white_wins(date=day, pool=pool)], rules, start=start, as_of=as_of)["w"]

    assert ("leaderboard" in row().status, row().rank) == (qualifies, 1)
    assert row(leaderboard=True).rank == (1 if qualifies else None)


def test_tables_show_ratings_truncated(tmp_path):
    (tmp_path / "games.csv").write_text("white,black,result\nAnn,Bob,1-0\n")
    (bob,) = [
        line for line in run("rate", tmp_path / "games.csv", "--rules", "lichess").out.splitlines() if "Bob" in line
    ]
    assert bob.split()[2] == "1262"  # 1262.86, by the case lichess-new-v-new.


def test_rooms_are_refused():
    with pytest.raises(DataError, match="one player against one"):
        elokit.rate([Game.ranked(["a", "b", "c"])], "lichess")


def test_the_calculator_takes_a_speed_as_the_kind():
    after = elokit.calc(["1800/45/0.06"] * 2, "lichess", kind="blitz")["after"].to_list()
    assert after == approx(CASES["lichess-settled"]["expected"]["ratings"], abs=1e-4)
