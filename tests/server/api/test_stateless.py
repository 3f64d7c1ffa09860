"""Rating one game, and making games from a queue, over HTTP."""

import pytest

from elokit import Rater
from tests.server.api.support import ratings, win


@pytest.fixture
def address(tmp_path):
    return tmp_path / "club.db"


def test_skills_go_round_trip_and_the_league_is_untouched(client):
    rater = Rater("online")
    teams, sent = (
        [[rater.new(), rater.new(mu=30, sigma=4)], [rater.new()] * 2],
        [[{}, {"mu": 30, "sigma": 4}], [{}, {}]],
    )
    for _ in range(2):
        sides = [{"players": sent[0], "place": 2}, {"players": sent[1], "place": 1, "left": [False, True]}]
        found = client.post("/rate", json={"rules": "online", "sides": sides}).json()["sides"]
        assert [side["chance"] for side in found] == rater.chances(teams)
        teams, sent = rater.rate(teams, places=[2, 1], left=[[], [False, True]]), [side["players"] for side in found]
        assert sent == [[skill.to_dict() for skill in team] for team in teams]
    own = client.post("/rate", json={"sides": [{"players": [{}]}] * 2}).json()["sides"]
    assert ([side["players"][0]["rating"] for side in own], ratings(client)) == ([1016, 984], {})


@pytest.mark.parametrize(
    "body",
    [
        {"rules": "rules.toml"},
        {"rules": "fide"},
        {"settings": {"self": 1}},
        {"sides": []},
        {"sides": [{"players": [{}] * 101}] * 2},
        {"sides": [{"players": [{"rating": "high"}]}] * 2},
        {"sides": [{"players": [{}], "place": 1}, {"players": [{}]}]},
    ],
)
def test_a_faulty_game_is_refused(client, body):
    assert client.post("/rate", json={"sides": [{"players": [{}]}] * 2} | body).status_code in (400, 422)


def test_a_recorded_game_keeps_its_shares_and_leavers(client):
    sides = [
        {"players": ["a", "b"], "place": 1, "played": [1, 0.5], "left": [True, False]},
        {"players": ["c"], "place": 2},
    ]
    client.post("/games", json={"id": "g", "sides": sides})
    assert client.get("/games/g").json()["sides"][0] | sides[0] == client.get("/games/g").json()["sides"][0]
    assert ratings(client) == {"b": 1008, "a": 984, "c": 984}


def test_a_queue_goes_by_the_leagues_ratings_or_by_those_sent(client):
    client.post("/games", json=win("Ann", "Bob"))
    parties = [{"players": ["ann"], "waited": 2}, {"players": ["Bob"]}, {"players": ["New"]}]

    def games(**more):
        rows = client.post("/queue", json={"parties": parties, "tolerance": 10} | more).json()["rows"]
        return [(row["player"], row["game"]) for row in rows]

    assert games() == [("Ann", 1), ("New", 1), ("Bob", None)]
    assert games(ratings={"ann": 5, "Bob": 9, "New": 90}) == [("ann", 1), ("Bob", 1), ("New", None)]
