"""Seasons, pools' own rules, retiring and cups over HTTP."""

from tests.server.api.support import ratings, win


def test_a_club_is_run_over_http(client):
    assert client.put("/rules?pool=Darts", json={"settings": {"k": 20}}).status_code == 200
    assert client.get("/rules?pool=darts").json()["settings"]["k"] == 20
    client.post("/games", json=win("A", "B", date="2025-03-01", pool="Darts"))
    season = {"date": "2026-01-01", "carry": 0.5}
    assert [row["after"] for row in client.put("/seasons/2026/27", json=season).json()["moved"]] == [1005, 995]
    assert [row["champion"] for row in client.get("/seasons").json()["rows"]] == [None, "A"]
    assert client.get("/standings?season=Before 2026/27").json()["rows"][0]["rating"] == 1010
    assert client.get("/standings?season=1999").status_code == 404

    (fixture,) = client.post("/cups", json={"name": "Spring"}).json()["fixtures"]
    tries = [client.post(f"/fixtures/{fixture['id']}", json={"winner": name}).status_code for name in "BBA"]
    assert (tries, client.get("/cups/spring").json()["champion"]) == ([201, 200, 409], "B")
    assert client.post("/rounds", json={"players": ["A", "B"]}).json()["fixtures"][0]["state"] == "open"
    assert client.patch("/players/A", json={"hidden": True}).json()["hidden"] is True
    assert list(ratings(client)) == ["B"]
    for path in ("/cups/Spring", "/seasons/2026/27", "/rules?pool=Darts"):
        assert client.delete(path).is_success
