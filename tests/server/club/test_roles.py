"""Every page and route, for every role. A new route fails here until the table says who may use it."""

import importlib
import pkgutil
import re
import time

import pytest

from elokit import Game
from elokit.league.league import League
from elokit.server import pages
from elokit.server.app import create_app
from tests.server.api.support import win
from tests.server.club.support import Visitor, words

# The least that each needs. A "viewer" is anyone, unless the league is private. ~ stands for /api/v1.
TABLE = {
    "anyone": """
        GET /health ~/health /openapi.json ~/openapi.json /static/{} /sign-in /join/{}
        POST /sign-in /join/{} ~/join""",
    "viewer": """
        GET / /player /rules /games /games/{} /stakes /match /board /total /saved /waiting /wall /cups /cup /seasons
        GET ~/league ~/rules ~/standings ~/games ~/games/{} ~/players ~/players/{} ~/boards ~/boards/{}
        GET ~/boards/{}/lines ~/seasons ~/cups ~/cups/{} ~/reports ~/events ~/history ~/explanation /season /retired
        POST ~/prediction ~/match ~/queue ~/rate""",
    "reader": """
        GET /sign-out
        POST /sign-out""",
    "member": """
        GET /enter
        POST /enter /waiting ~/games ~/fixtures/{} ~/reports/{}""",
    "reporter": """
        GET /vote /upload
        POST /vote /upload /match /cup ~/games/batch ~/activities ~/activities/batch ~/rounds""",
    "admin": """
        GET /games/{}/correct /log /metrics /names /starts ~/log ~/invitations ~/tokens ~/webhooks ~/backup
        GET /settings /settings/sports /settings/sport /settings/board /settings/people /settings/news /settings/backup
        POST /settings /settings/sports /settings/sport /settings/board /settings/invite /settings/revoke /settings/news
        POST /games/{}/correct /names /starts /strike /cups /seasons /season /retired /upload/undo
        POST ~/merges ~/starts ~/cups ~/invitations
        PUT ~/games/{} ~/rules ~/boards/{} ~/seasons/{} ~/webhooks/{}
        PATCH ~/league ~/players/{} ~/activities/{}
        DELETE ~/games/{} ~/players/{} ~/boards/{} ~/activities/{} ~/seasons/{} ~/cups/{} ~/invitations/{} ~/tokens/{}
        DELETE ~/webhooks/{} ~/rules""",
}
NEEDS = {
    (method, path.replace("~", "/api/v1")): role
    for role, text in TABLE.items()
    for method, *paths in map(str.split, text.strip().splitlines())
    for path in paths
}
ORDER = ["anyone", "reader", "member", "reporter", "admin"]


@pytest.fixture
def league(tmp_path):
    with League.open(tmp_path / "club.db") as league:
        league.record([Game.win("Ann", "Bob", id="g"), Game.win("Cy", "Di")])
        yield league


@pytest.fixture
def app(league):
    return create_app(league)


def member(app, name):
    return Visitor(app, app.state.service.league.add_token("member", name=name))


def test_the_table_has_every_route(app):
    modules = [
        importlib.import_module(f"{pages.__name__}.{each.name}") for each in pkgutil.iter_modules(pages.__path__)
    ]
    routes = [*app.routes, *(route for each in modules if hasattr(each, "pages") for route in each.pages.router.routes)]
    found = {(method, route.path) for route in routes for method in getattr(route, "methods", ()) if method != "HEAD"}
    found |= {(method.upper(), path) for path, methods in app.openapi()["paths"].items() for method in methods}
    assert {(method, re.sub("{.*?}", "{}", path)) for method, path in found} == set(NEEDS)


@pytest.mark.parametrize("private", [False, True], ids=["public", "private"])
def test_each_route_admits_its_role_and_those_above(app, league, private):
    league.configure(private=private)
    tokens = {role: league.add_token(role, name="Ann" if role == "member" else role) for role in ORDER[1:]}
    visitors = [(role, Visitor(app, tokens.get(role))) for role in ORDER]
    visitors.append(("anyone", Visitor(app, league.add_token("admin", name="gone"))))
    league.revoke_token("gone")
    for (method, path), needed in sorted(NEEDS.items(), key=lambda item: item[0] == ("POST", "/sign-out")):
        if private and needed not in ("anyone", "viewer"):  # The rest need a token either way.
            continue
        needed = ("reader" if private else "anyone") if needed == "viewer" else needed
        for role, visitor in visitors:
            body = {"json": {}} if path.startswith("/api/") else {"data": {"csrf": visitor.csrf}}
            status = visitor.request(method, path.replace("{}", "x"), **body, follow_redirects=False).status_code
            if ORDER.index(role) < ORDER.index(needed):
                assert status == (401 if role == "anyone" else 403), (method, path, role)
            elif (method, path) != ("POST", "/sign-in"):  # It answers 403 to a form with no token.
                assert status < 500 and status not in (401, 403), (method, path, role)


def acts_for_others(fixture):
    """What Ann, a member, may try. Cy has a result waiting for Di, and Bob has just entered one against her."""
    duel = {"side": ["Cy", "Di"], "winner": "0"}
    yield from (("/enter", duel | {"id": id}) for id in ("new", fixture))
    yield "/enter", {"side": ["Ann", "Bob"], "winner": "1", "id": "g", "corrects": "any"}
    yield "/api/v1/games", win("Cy", "Di")
    yield f"/api/v1/fixtures/{fixture}", {"winner": "Cy"}
    for id, answer in (
        ("theirs", "confirm"),
        ("theirs", "dispute"),
        ("theirs", "undo"),
        ("bobs", "undo"),
        ("g", "undo"),
    ):
        yield "/waiting", {"id": id, "answer": answer}
        yield f"/api/v1/reports/{id}", {"answer": answer}


def test_a_member_cannot_act_for_someone_else(app, league):
    ann = member(app, "Ann")
    league.report(Game.win("Bob", "Ann", id="bobs"), "Bob")
    league.configure(confirm_hours=24)
    league.report(Game.win("Cy", "Di", id="theirs"), "Cy")
    fixture = league.add_cup("Cup", ["Cy", "Di"]).fixtures()["id"][0]
    entries = league.summary().entries
    for path, sent in acts_for_others(fixture):
        answer = ann.post(path, json=sent) if path.startswith("/api/") else ann.send_form(path, **sent)
        assert (answer.status_code, league.summary().entries) == (403, entries), (path, sent)
    assert "Cy won" not in words(ann.get("/cup?name=Cup")) + words(ann.get("/stakes?side=Cy&side=Di"))


def test_a_members_game_waits_and_is_confirmed_through_the_api(app, league):
    ann, bob = member(app, "Ann"), member(app, "Bob")
    assert ann.post("/api/v1/games", json=win("Ann", "Bob")).status_code == 201
    league.configure(confirm_hours=1)
    fixture = league.add_cup("Cup", ["Ann", "Bob"]).fixtures()["id"][0]
    assert [ann.post("/api/v1/games", json=win("Ann", "Bob", id="a")).status_code for _ in range(2)] == [202, 202]
    assert ann.post("/api/v1/reports/a", json={"answer": "confirm"}).status_code == 403
    assert len(bob.post("/api/v1/reports/a", json={"answer": "confirm"}).json()["moved"]) == 2
    sent = [each.post(f"/api/v1/fixtures/{fixture}", json={"winner": "Bob"}).status_code for each in (ann, ann, bob)]
    assert (sent, league.cup("Cup").champion) == ([202, 202, 201], "Bob")


@pytest.mark.parametrize("role", ORDER[1:])
@pytest.mark.parametrize(("fate", "said"), [("expired", "expired"), ("reused", "good once"), ("revoked", "withdrawn")])
def test_a_dead_link_admits_nobody(app, league, monkeypatch, role, fate, said):
    made = league.invite(role, player="Ann" if role == "member" else None, days=1)
    link, now = f"/join/{made.code}", time.time()
    for _ in range(2):  # As a chat does, to draw its preview.
        assert Visitor(app).get(link).status_code == Visitor(app).head(link).status_code == 200
    if fate == "expired":
        monkeypatch.setattr(time, "time", lambda: now + 86_401)
    elif fate == "reused":
        assert "Signed in as" in words(Visitor(app).post(link))
    else:
        league.revoke_invitation(made.name)
    late, tokens = Visitor(app), league.tokens().height
    for answer in (
        late.get(link),
        late.post(link, data={"name": "Ed"}),
        late.post("/api/v1/join", json={"code": made.code}),
    ):
        assert said in words(answer, 403)
    assert (league.tokens().height, list(late.cookies)) == (tokens, [])


def test_a_private_league_tells_a_wrong_link_nothing(app, league):
    league.configure(title="Hush", private=True)
    assert "Hush" not in words(Visitor(app).get("/join/guess"), 404)
