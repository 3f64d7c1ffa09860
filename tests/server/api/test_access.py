"""Tokens, privacy and limits. Routes are taken from the OpenAPI description, so a new one cannot be missed."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from elokit.league.handle import writing
from elokit.league.league import League
from elokit.server.access import WriteLimit
from elokit.server.app import create_app
from tests.league.support import execute, new_address
from tests.server.api.support import bearer, ratings, win

QUESTIONS = {"/prediction", "/match", "/rate", "/queue"}
REPORTS = {"/games", "/games/batch", "/activities", "/activities/batch", "/rounds", "/fixtures/x"}


@pytest.fixture
def address(tmp_path):
    return new_address("sqlite", tmp_path)


def routes(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert all(path.startswith("/api/v1/") for path in paths)
    return [(method, re.sub(r"{\w+}", "x", path.removeprefix("/api/v1"))) for path in paths for method in paths[path]]


def role_needed(method, path):
    if path in ("/join", "/reports/x"):
        return None if path == "/join" else "reporter"
    if path in ("/invitations", "/tokens", "/webhooks", "/backup"):
        return "admin"
    if method == "get" or path in QUESTIONS:
        return {"/log": "admin", "/health": None}.get(path, "reader")
    return "reporter" if method == "post" and path in REPORTS else "admin"


@pytest.mark.parametrize("private", [False, True])
def test_every_route_asks_for_its_role(client, league, private):
    order = [None, "reader", "reporter", "admin"]
    headers = {role: bearer(league.add_token(role) if role else "wrong") for role in order}
    league.configure(private=private)
    for method, path in routes(client):
        needed = role_needed(method, path)
        needed = None if needed == "reader" and not private else needed
        for role in order:
            status = client.request(method, path, headers=headers[role], json={}).status_code
            if order.index(role) < order.index(needed):
                assert status == (403 if role else 401), (method, path, role)
            else:
                assert status not in (401, 403), (method, path, role)


def test_a_token_is_stored_hashed_and_can_be_revoked(client, league, address):
    token = league.add_token("reporter", name="kiosk")
    assert token not in str(execute(address, "SELECT * FROM tokens") + execute(address, "SELECT * FROM log"))
    assert client.post("/games", json=win("A", "B"), headers=bearer(token)).status_code == 201
    with League.open(address) as elsewhere:
        elsewhere.revoke_token("kiosk")
    refused = client.post("/games", json=win("A", "B"), headers=bearer(token))
    assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
    del client.headers["Authorization"]
    assert client.post("/games", json=win("A", "B")).status_code == 401
    assert ratings(client) == {"A": 1016, "B": 984}


def test_the_write_limit_is_for_each_token(league):
    one, other = (bearer(league.add_token("reporter")) for _ in range(2))
    client = TestClient(create_app(league, write_limit=0.01), base_url="http://127.0.0.1/api/v1")
    answers = [client.post("/games", json=win("A", "B"), headers=headers) for headers in (one, one, other)]
    assert [answer.status_code for answer in answers] == [201, 429, 201]
    assert 1 <= int(answers[1].headers["Retry-After"]) <= 100
    assert league.summary().games == 2


def test_the_write_limit_refills_with_time_and_saves_up_one_second():
    times = iter([0, 0, 0, 0.5, 0.5, 60, 60, 60])
    limit = WriteLimit(2, clock=lambda: next(times))
    assert [limit.wait("a") for _ in range(8)] == [0, 0, 0.5, 0, 0.5, 0, 0, 0.5]


def test_a_large_body_is_refused_whether_or_not_it_says_its_length(league):
    headers = bearer(league.add_token("reporter")) | {"Content-Type": "application/json"}
    client = TestClient(create_app(league, body_limit=200), base_url="http://127.0.0.1/api/v1", headers=headers)
    assert client.post("/games", json=win("A" * 200, "B")).status_code == 413
    assert client.post("/games", content=iter([b" " * 150] * 2)).status_code == 413
    assert client.post("/games", json=win("A", "B")).status_code == 201


def test_a_broken_database_fails_the_health_check_without_saying_where_it_is(client, address):
    assert client.get("/health").json() == client.get("http://127.0.0.1/health").json() == {"status": "ok"}
    execute(address, "DROP TABLE head")
    answer = client.get("/health")
    assert answer.status_code == 503
    assert ".db" not in answer.text


def test_a_crowd_of_waiting_writers_leaves_room_for_readers(client, league):
    with ThreadPoolExecutor(51) as threads:  # More than the server has.
        with writing(league):
            writes = [threads.submit(client.post, "/games", json=win("A", "B")) for _ in range(50)]
            for _ in range(10):
                assert threads.submit(ratings, client).result(timeout=30) == {}
        assert {write.result().status_code for write in writes} == {201}


def test_private_standings_are_refused_to_someone_with_no_token_at_all(client, league):
    del client.headers["Authorization"]
    assert client.get("/standings").status_code == 200
    league.configure(private=True)
    assert client.get("/standings").status_code == client.get("/standings?pool=none").status_code == 401
