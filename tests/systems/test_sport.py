"""The published figures of five sport ratings, through the presets as shipped."""

import csv

import pytest
from pytest import approx

from elokit import ElokitWarning, Game, Side, Start, rate
from tests.support import cases, run, shared

PRESETS = {
    "world_football": "world-football",
    "fifa": "fifa",
    "nfl_538": "nfl",
    "nba_538": "nba",
    "tennis_538": "tennis",
}
TOURNAMENT_WITH_K = {60: "FIFA World Cup", 50: "UEFA Euro", 40: "UEFA Nations League", 30: "King's Cup", 20: "Friendly"}
FIFA_MATCH = {
    (15, False): ("UEFA Nations League", "group"),
    (25, False): ("FIFA World Cup qualification", "Final"),
    (25, True): ("UEFA Nations League", "Semi-final"),
    (35, False): ("UEFA Euro", "Group A"),
    (35, True): ("UEFA Euro", "Round of 16"),
    (40, True): ("UEFA Euro", "quarter final"),
    (50, False): ("FIFA World Cup", None),
    (50, True): ("FIFA World Cup", "Round of 32"),
    (60, True): ("FIFA World Cup", "Third place"),
}
NFL_SEASONS_SET_BY_HAND = {
    ("CBD", 1925): 1502.032,
    ("RAC", 1926): 1403.384,
    ("LOU", 1926): 1307.201,
    ("CIB", 1927): 1362.919,
    ("MNN", 1929): 1306.702,
    ("BFF", 1929): 1331.943,
    ("LAR", 1944): 1373.977,
    ("PHI", 1944): 1497.988,
    ("ARI", 1945): 1353.939,
    ("PIT", 1945): 1353.939,
    ("CLE", 1999): 1300,
}


def game_of(match):
    kind, stage = TOURNAMENT_WITH_K.get(match.get("k")), None
    if "importance" in match:
        kind, stage = FIFA_MATCH[match["importance"], match["knockout"]]
    sides = [
        Side(
            match.get(f"team{n}", str(n)),
            score=match[f"score{n}"],
            home=match.get("home") == n,
            shootout=match.get("shootout_winner") == n,
        )
        for n in (1, 2)
    ]
    return Game(sides, kind=kind, stage=stage)


@pytest.mark.parametrize("case", cases("sport"), ids=lambda case: case["id"])
def test_case(case):
    given, preset = case["inputs"], PRESETS[case["system"]]
    if "matches" in given:
        result = rate([game_of(match) for match in given["matches"]], preset, start=given["start"])
        found = {name: result[name].rating for name in result}
    else:
        start = [
            Start(given.get(f"team{n}", str(n)), given[f"rating{n}"], games=given.get(f"played{n}")) for n in (1, 2)
        ]
        history = rate([game_of(given)], preset, start=start).history()
        found = {"rating1": history["after"][0], "rating2": history["after"][1], "expected1": history["expected"][0]}
    assert {name: found[name] for name in case["expected"]} == approx(case["expected"], abs=case["tolerance"], rel=0)


def test_fifa_takes_the_importance_itself_as_a_kind():
    result = rate([Game.win("A", "B", kind="50", stage="knockout"), Game.win("C", "D", kind="15")], "fifa")
    assert [result[name].rating for name in "ABCD"] == [1525, 1500, 1507.5, 1492.5]


def test_a_tournament_that_the_rules_do_not_list_is_named():
    with pytest.warns(ElokitWarning, match="no weight for 'Lantern Cup'"):
        assert rate([Game.scored({"A": 1, "B": 0}, kind="Lantern Cup")], "world-football")["A"].rating == 1515


def test_tennis_blends_the_overall_rating_with_the_surface():
    games = [Game.win("A", "B", details={"surface": "Clay"}), Game.win("B", "A", details={"surface": "Grass"})]
    result = rate(games, "tennis")
    clay = result.pool("clay")
    assert clay["A"].rating == approx(1500 + 131.326 / 2, abs=0.001)
    lead = 0.71 * (result["A"].rating - result["B"].rating) + 0.29 * 131.326
    assert clay.predict("A", "B")["win"][0] == approx(1 / (1 + 10 ** (-lead / 400)), abs=1e-6)


def test_every_published_nfl_forecast(tmp_path):
    with shared("data/nfl/nfl_games.csv").open() as file:
        published = list(csv.DictReader(file))
    first = shared("data/nfl/initial_elos.csv").read_text().split()[1:]
    by_hand = [f"{team},{rating},{season}-07-01" for (team, season), rating in NFL_SEASONS_SET_BY_HAND.items()]
    start = tmp_path / "start.csv"
    start.write_text("\n".join(["player,rating,date", *(f"{line}," for line in first), *by_hand]))
    rows = run("history", shared("data/nfl/nfl_games.csv"), "--rules", "nfl", "--start", start, "--format", "csv").rows
    ours = {int(row["game"]): row for row in rows if row["side"] == "1"}
    assert len(ours) == len(published) == 16_810
    for column, theirs, tolerance in (("expected", "elo_prob1", 1e-5), ("before", "elo1", 0.002)):
        assert max(abs(float(ours[n][column]) - float(game[theirs])) for n, game in enumerate(published, 1)) < tolerance


def test_all_international_football():
    result = rate(shared("data/football/results.csv"), "world-football")
    top = [("Spain", 2332), ("Argentina", 2256), ("England", 2201), ("France", 2144), ("Colombia", 2090)]
    assert result.standings().select("player", "rating").rows()[:5] == top
    assert result.standings()["games"].sum() == 2 * 49_520
    assert result.explain("Spain").summary.startswith("Spain beat Argentina 1–0 and gained")
