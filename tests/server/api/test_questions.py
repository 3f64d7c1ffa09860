"""Reading over HTTP, and an admin's other routes."""

import pytest

from elokit.server.api import shapes
from tests.server.api.support import ratings, win


def test_pages_of_the_standings_fit_together_across_a_tie(client):
    client.post("/games/batch", json={"games": [win(f"w{n}", f"l{n}") for n in range(7)]})
    pages = [client.get(f"/standings?limit=3&offset={offset}").json() for offset in range(0, 18, 3)]
    rows = [row for page in pages for row in shapes.Page[shapes.Standing](**page).rows]
    assert [(row.rank, row.player) for row in rows] == [
        (r, f"{c}{n}") for r, c in ((1, "w"), (8, "l")) for n in range(7)
    ]
    assert {page["total"] for page in pages} == {14}
    for query in ("limit=1001", "limit=0", "offset=-1", f"offset={10**30}"):
        assert client.get(f"/standings?{query}").status_code == 422


def test_a_player_can_be_asked_about(client):
    name = "maker/model <b>'; --"
    client.post("/games", json=win(name, "B", id="g1"))
    profile = shapes.Profile(**client.get(f"/players/{name}").json())
    assert (profile.player, profile.ratings[0].rank, profile.ratings[0].rating) == (name, 1, 1016)
    assert [row["player"] for row in client.get("/players").json()["rows"]] == ["B", name]
    (row,) = shapes.Page[shapes.Change](**client.get("/history", params={"player": name}).json()).rows
    assert (row.game, row.expected, row.after) == ("g1", 0.5, 1016)
    why = shapes.Explanation(**client.get("/explanation", params={"player": "b", "game": "g1"}).json())
    assert sum(line.points or 0 for line in why.lines) == why.change == -16
    for path in ("/players/Z", "/history?player=Z", "/explanation?player=B&game=%00", "/standings?pool=%00"):
        assert client.get(path).status_code == 404
    assert client.get("/log?id=%00").json()["rows"] == []


def test_prediction_and_matchmaking_go_by_the_stored_ratings(client):
    starts = [{"player": name, "rating": rating} for name, rating in zip("ABCD", (1400, 1000, 1100, 1300), strict=True)]
    assert client.post("/starts", json={"starts": starts}).json()["moved_total"] == 4
    rows = client.post("/prediction", json={"sides": [["A"], ["B"]]}).json()["rows"]
    assert rows[0]["expected"] == pytest.approx(10 / 11)  # 400 points are odds of ten to one.
    assert client.post("/prediction", json={"sides": [["A"], ["New"]]}).status_code == 404
    assert client.post("/prediction", json={"sides": [["A"], ["New"]], "newcomers": True}).status_code == 200
    assert client.post("/prediction", json={"sides": [[f"p{n}"] for n in range(201)]}).status_code == 422

    def groups(**options):
        rows = client.post("/match", json={"players": list("ABCD"), **options}).json()["rows"]
        return {"".join(sorted(row["player"] for row in rows if row["team"] == team)) for team in (1, 2)}

    assert groups(teams=2) == {"AB", "CD"}
    assert groups() == {"AD", "BC"}
    assert "AD" not in groups(apart=[["A", "D"]])


def test_an_admin_changes_players_and_rules_and_the_log_says_so(client):
    client.post("/games/batch", json={"games": [win("Ann", "Bob"), win("Anne", "Bob")]})
    assert client.post("/merges", json={"player": "Anne", "into": "Bob"}).status_code == 409
    client.post("/merges", json={"player": "Anne", "into": "Ann"})
    assert client.patch("/players/Ann", json={"name": "Bob", "banned": True}).status_code == 409
    assert client.patch("/players/Ann", json={"name": "Annie"}).json()["banned"] is False
    assert ratings(client) == {"Annie": 1030.53, "Bob": 969.47}

    assert client.put("/rules?preview=true", json={"settings": {"k": 0}}).json()["moved_total"] == 2
    assert shapes.Rules(**client.get("/rules").json()).settings["k"] == 32
    for body in ({"settings": {"kk": 1}}, {"settings": {"read": {}}}, {"rules": "points"}, {"rules": "pyproject.toml"}):
        assert client.put("/rules", json=body).status_code == 422
    client.put("/rules", json={"settings": {"k": 0}})
    client.delete("/players/Bob")
    assert ratings(client) == {"Annie": 1000, "Erased player 2": 1000}

    log = shapes.Page[shapes.Entry](**client.get("/log?limit=5").json()).rows
    assert [(entry.by, entry.action) for entry in log] == [
        ("host", action) for action in ("erase", "rules", "rename", "merge", "game")
    ]
    assert log[-1].detail == "Annie > Erased player 2"
