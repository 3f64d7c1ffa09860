"""Boards over HTTP. An answer earns 100, plus 50 falling to 0 at ten seconds; a report earns 10, twenty times a day."""

from concurrent.futures import ThreadPoolExecutor

from tests.server.api.support import ratings, win


def points(client, board, **query):
    return {row["player"]: row["points"] for row in client.get(f"/boards/{board}", params=query).json()["rows"]}


def answer(player, item, **more):
    return {"player": player, "item": item, "correct": True, "seconds": 5, **more}


def test_a_weekly_race_runs_beside_the_ladder(client):
    assert client.post("/activities", json=answer("Ann", "q1")).status_code == 422  # There is no board yet.
    assert client.put("/boards/quiz", json={"rules": "points"}).json()["system"] == "points"
    client.put("/boards/table", json={"rules": "league-table"})
    assert points(client, "quiz", window="week") == {}
    client.post("/games", json=win("Ann", "Bob"))
    batch = [answer("Ann", "q1", time="2026-02-27T09:00Z"), answer("Ann", "q1"), answer("Bob", "q1")]
    assert client.post("/activities/batch", json={"activities": batch}).json()["added"] == 3
    assert points(client, "quiz", window="week") == {"Bob": 125}
    assert points(client, "quiz") == {"Ann": 125, "Bob": 125}
    assert points(client, "quiz", as_of="2026-02-28") == {"Ann": 125}
    assert points(client, "table") == {"Ann": 3, "Bob": 0}
    assert ratings(client) == {"Ann": 1016, "Bob": 984}
    assert [line["counted"] for line in client.get("/boards/quiz/lines?player=ann").json()["rows"]] == [True, False]
    assert client.delete("/boards/table").status_code == 204
    assert [board["name"] for board in client.get("/boards").json()["rows"]] == ["quiz"]
    assert client.get("/boards/table").status_code == 404


def test_activities_can_be_retried_struck_out_and_banned(client):
    client.put("/boards/quiz", json={"rules": "points"})
    sent = [answer("Ann", "q1", id="a"), answer("ann", "q1", id="a"), answer("Ann", "q2", id="a"), answer("Bob", "q1")]
    assert [client.post("/activities", json=each).status_code for each in sent] == [201, 200, 409, 201]
    for bad in (answer("Cy", "q1", seconds=-1), answer("", "q1"), answer("Cy", "q1", time="soon"), {"player": "Cy"}):
        assert client.post("/activities", json=bad).status_code == 422
    client.delete("/activities/a")
    assert points(client, "quiz") == {"Bob": 125}
    assert "struck" in client.get("/boards/quiz/lines?player=Ann").json()["rows"][0]["reason"]
    client.patch("/activities/a", json={"seconds": 10})
    client.patch("/players/Bob", json={"banned": True})
    assert points(client, "quiz") == {"Ann": 100}
    assert "banned" in client.get("/boards/quiz/lines?player=Bob").json()["rows"][0]["reason"]


def test_a_case_is_opened_and_later_closed(client):
    client.put("/boards/wards", json={"rules": "ward-scorecard"})
    client.post("/activities", json={"id": "c1", "area": "North", "opened": "2026-02-01"})
    assert client.get("/boards/wards").json()["rows"][0]["score"] == 0
    assert client.patch("/activities/c1", json={"closed": "2026-01-01"}).status_code == 422
    client.patch("/activities/c1", json={"closed": "2026-02-16"})
    assert client.get("/boards/wards").json()["rows"][0]["score"] == 80  # 0.6 * 100 + 0.4 * 100 * (1 - 15 / 30)


def test_a_farmer_gains_nothing_by_sending_everything_at_once(client):
    client.put("/boards/effort", json={"rules": "effort"})
    client.post("/activities", json={"player": "Farmer", "action": "report", "item": "own"})
    flood = [{"player": "Farmer", "action": "report", "item": f"hole {n % 25}"} for n in range(40)]
    flood += [{"player": "Farmer", "action": action, "item": "own"} for action in ("confirm", "back") * 3]
    flood += [{"player": "Helper", "action": "confirm", "item": "own"}] * 4
    with ThreadPoolExecutor(8) as threads:
        assert {a.status_code for a in threads.map(lambda each: client.post("/activities", json=each), flood)} == {201}
    assert points(client, "effort") == {"Farmer": 20 * 10, "Helper": 2}
