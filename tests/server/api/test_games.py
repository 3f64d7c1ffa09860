"""Games over HTTP. The figures are those of start 1000 and K 32, worked out from the Elo formula."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from elokit.model.reading import ReadOptions
from elokit.server.api import shapes
from tests.server.api.support import ratings, win


def test_a_retry_is_rated_once(client):
    answers = [client.post("/games", json=win("A", "B", id="g1")) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [201, 200, 200]
    assert answers[0].json() == answers[2].json()
    changes = shapes.Recorded(**answers[0].json()).changes
    assert [(c.player, c.before, c.after, c.change) for c in changes] == [("A", 1000, 1016, 16), ("B", 1000, 984, -16)]
    assert client.post("/games", json=win("B", "A", id="g1")).status_code == 409
    assert ratings(client) == {"A": 1016, "B": 984}


def test_a_rematch_is_not_a_duplicate(client):
    assert [client.post("/games", json=win("A", "B")).json()["id"] for _ in range(2)] == ["game-1", "game-2"]
    assert ratings(client)["A"] == 1030.53


def test_simultaneous_results_both_count(client):
    games = [win("A", "B", id="ab"), win("A", "C", id="ac")] * 4
    with ThreadPoolExecutor(8) as threads:
        statuses = [answer.status_code for answer in threads.map(lambda g: client.post("/games", json=g), games)]
    assert sorted(statuses) == [200] * 6 + [201] * 2
    (top,) = client.get("/standings?limit=1").json()["rows"]
    assert (top["player"], round(top["rating"], 2), top["games"]) == ("A", 1031.26, 2)


def test_an_old_result_can_be_removed_and_a_late_retry_does_not_bring_it_back(client):
    for id, (winner, loser) in enumerate(["AB", "BC", "CA"]):
        client.post("/games", json=win(winner, loser, id=f"g{id}"))
    before = ratings(client)
    preview = client.delete("/games/g0?preview=true").json()
    assert ratings(client) == before
    assert client.delete("/games/g0").json() == preview
    assert [move.player for move in shapes.Correction(**preview).moved] == ["B", "A", "C"]
    assert client.post("/games", json=win("A", "B", id="g0")).status_code == 200
    assert ratings(client) == {"A": 983.26, "B": 1016, "C": 1000.74}
    assert client.get("/games/g0").status_code == client.delete("/games/nothing").status_code == 404
    assert client.delete("/games/g0").json()["moved"] == []
    assert client.put("/games/g0", json=win("A", "B")).status_code == 200
    assert ratings(client) == before


def test_a_back_dated_game_is_rated_in_its_place(client, league):
    client.post("/games", json=win("A", "B", date="2026-03-02"))
    client.post("/games", json=win("B", "A", date="2026-03-01"))
    assert ratings(client) == {"A": 1001.47, "B": 998.53}
    assert round(league.ratings()["A"].rating, 2) == 1001.47


def test_the_time_of_day_orders_games_across_zones(client):
    client.post("/games", json=win("A", "B", date="2026-03-01T18:00Z"))
    client.post("/games", json=win("B", "A", date="2026-03-01T19:00+02:00"))
    assert ratings(client)["A"] == 1001.47


def test_a_bad_request_changes_nothing(client, league):
    def duel(first, **facts):
        return {"sides": [{"players": ["New"], **first}, {"players": ["B"], "score": 1}], **facts}

    entries, good = league.summary().entries, {"score": 2}
    bad = [
        win("A", "a"),
        win("A", " "),
        win("A", "B\0"),
        win("A", "\ud800"),
        win("A", "B" * 501),
        *(duel({"score": score}) for score in (float("nan"), float("inf"), 1e300, 10**400, "3", True, None)),
        *(duel(good, date=date) for date in ("yesterday", "2026-02-30", 20260301, "9999-12-31T23:59:59.999999")),
        *(duel(good, id=id) for id in ("", "a b", "a/b", "..", "g\n", "x" * 201, 7)),
        duel(good, winner="New"),
        duel(good, count=3),
        duel(good, details={"\ud800": "x"}),
        duel(good, pool="\0"),
        {"sides": [{"players": ["A"], "score": 1}]},
        {"sides": [{"players": [], "score": 1}, {"players": ["B"], "score": 0}]},
        {"sides": [{"players": "AB", "score": 1}, {"players": ["C"], "score": 0}]},
        {},
        [],
    ]
    for text in [*map(json.dumps, bad), "", "{", "[" * 100_000]:
        answer = client.post("/games", content=text, headers={"Content-Type": "application/json"})
        assert answer.status_code in ((400, 422) if text.startswith("[[") else (422,)), text[:200]
        assert shapes.Fault(**answer.json()).detail
    assert league.summary().entries == entries
    assert league.players().is_empty()


def test_a_batch_goes_in_whole_or_not_at_all(client):
    first, second = win("A", "B", id="1"), win("A", "B", id="2")
    refused = client.post("/games/batch", json={"games": [first, win("C", "C")]})
    assert (refused.status_code, refused.json()["detail"][:8]) == (422, "games.1:")
    assert client.post("/games/batch", json={"games": [first, win("B", "A", id="1")]}).status_code == 409
    assert ratings(client) == {}
    client.post("/games", json=first)
    answer = client.post("/games/batch", json={"games": [first, second, second]})
    batch = shapes.GameBatch(**answer.json())
    assert (answer.status_code, batch.ids, batch.added, len(batch.changes)) == (201, ["1", "2", "2"], 1, 4)
    assert ratings(client)["A"] == 1030.53


def test_a_game_that_is_read_can_be_sent_back(client):
    sides = [{"players": ["A", "B"], "score": 0, "home": True}, {"players": ["C", "D"], "score": 0, "shootout": True}]
    client.post("/games", json={"id": "cup:1", "date": "2026-03-01T19:30Z", "sides": sides, "kind": "Final"})
    game = client.get("/games/cup:1").json()
    assert len(shapes.RecordedGame(**game).changes) == 4
    assert client.put("/games/cup:1", json=game).json()["moved"] == []
    del game["changes"]
    assert client.get("/games?player=c").json()["rows"] == [game]
    assert client.put("/games/cup:1", json=game | {"id": "other"}).status_code == 422


def duel(scores, places=(None, None), **facts):
    return {
        "sides": [{"players": [n], "score": s, "place": p} for n, s, p in zip("AB", scores, places, strict=True)],
        **facts,
    }


def test_a_corrected_score_sent_back_decides_the_game(client):
    client.post("/games", json=duel([3, 1], id="g"))
    game = client.get("/games/g").json()
    assert game["sides"] == client.get("/games").json()["rows"][0]["sides"]
    game["sides"][1]["score"] = 5
    assert client.put("/games/g", json=game).status_code == 200
    assert ratings(client) == {"A": 984, "B": 1016}


def test_a_winner_with_the_worse_score_is_refused(client):
    assert client.post("/games", json=duel([1, 1], [2, 1], id="g")).status_code == 201
    assert [side["place"] for side in client.get("/games/g").json()["sides"]] == [2, 1]
    game = duel([3, 1], [2, 1])
    answers = (
        client.post("/games", json=game),
        client.put("/games/g", json=game),
        client.post("/games/batch", json={"games": [game]}),
    )
    assert [(answer.status_code, "only places" in answer.text) for answer in answers] == [(422, True)] * 3


def test_the_lower_score_wins_where_the_rules_say_so(client, league):
    league.set_rules(replace(league.rules, read=ReadOptions(lower_wins=True)))
    client.post("/games", json=duel([70, 72], id="g"))
    assert client.put("/games/g", json=client.get("/games/g").json()).json()["moved"] == []
    assert ratings(client) == {"A": 1016, "B": 984}


def test_an_unknown_query_parameter_changes_nothing(client, league):
    client.post("/games", json=win("A", "B", id="g", pool="blitz"))
    entries = league.summary().entries
    for path in ("/players/A?preview=true", "/games/g?dry_run=true", "/games/g?preview=true&preview=false"):
        assert client.delete(path).status_code == 422
    assert "It takes pool, limit" in client.get("/standings?as_of=").json()["detail"].replace("'", "")
    assert client.put("/games/g", json=win("A", "B", pool="")).status_code == 422
    assert league.summary().entries == entries


def test_bad_json_and_bad_detail_names_are_explained(client):
    broken = client.post("/games", content="{", headers={"content-type": "application/json"})
    assert (broken.status_code, broken.json()["detail"][:26]) == (422, "the body is not valid JSON")
    for name in ("", "x" * 999, "a\0"):
        assert client.post("/games", json=win("A", "B", details={name: "clay"})).status_code == 422


def test_a_prediction_takes_a_season(client, league):
    league.set_rules(league.rules.changed({"reversion": 0.5}))
    client.post("/games", json=win("A", "B", season="2026"))
    rows = client.post("/prediction", json={"sides": [["A"], ["B"]], "season": "2027"}).json()["rows"]
    assert [row["rating"] for row in rows] == [1008, 992]


def test_a_void_game_between_players_since_merged_can_be_corrected(client, league):
    client.post("/games", json=win("A", "B", id="g1"))
    league.void("g1")
    league.merge("B", "A")
    assert client.put("/games/g1", json=win("A", "C")).status_code == 200
    assert ratings(client) == {"A": 1016, "C": 984}
