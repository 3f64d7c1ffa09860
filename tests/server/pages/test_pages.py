import html
import re
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from fastapi.testclient import TestClient

from elokit import Game, Side
from elokit.league.league import League
from elokit.server.app import create_app
from elokit.server.pages import boards, corrections, entry, games, log, matching, session, standings, upload, voting
from tests.league.support import DATABASES, new_address
from tests.support import ROOT

NOW = datetime(2026, 3, 4, 19, 30, tzinfo=UTC)
ROUTES = [
    (method, route.path.replace("{id}", "g1"))
    for module in (boards, corrections, entry, games, log, matching, session, standings, upload, voting)
    for route in module.pages.router.routes
    for method in route.methods
    if route.path != "/sign-in"
]
POSTS = [path for method, path in ROUTES if method == "POST"]
on_both_databases = pytest.mark.parametrize("league", DATABASES, indirect=True)


@pytest.fixture
def league(request, tmp_path):
    with League.open(new_address(getattr(request, "param", "sqlite"), tmp_path)) as league:
        league.record(Game.scored({"Ann": 3, "Bob": 1}, date="2026-03-01T18:00"), id="g1")
        yield league


class Browser(TestClient):
    def __init__(self, league, role=None, **options):
        ticks = count()
        app = create_app(league, clock=lambda: NOW + timedelta(seconds=next(ticks)), **options)
        super().__init__(app, headers={"accept": "text/html"})
        if role:
            self.csrf = field(self.post("/sign-in", data={"token": league.add_token(role, name=role)}), "csrf")

    def send_form(self, path, files=None, **data):
        return self.post(path, data={"csrf": self.csrf} | data, files=files)


def field(response, name):
    return html.unescape(re.search(f'name="{name}" value="([^"]*)"', response.text)[1])


def words(response, status=200):
    text = " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split())
    assert (response.status_code, response.headers["content-type"][:9]) == (status, "text/html"), text
    return text


def test_the_cookie_and_headers_are_strict(league):
    browser, token = Browser(league), league.add_token("admin")
    assert "unknown or revoked" in words(browser.post("/sign-in", data={"token": "wrong"}), 403)
    signed_in = browser.post("https://testserver/sign-in", data={"token": token}, follow_redirects=False)
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(signed_in.headers["set-cookie"].split("; "))
    for path in ("/", "/nowhere", "/games/none"):
        response = browser.get(f"https://testserver{path}")
        assert response.headers["content-security-policy"].startswith("default-src 'none'")
        assert token not in response.text


@pytest.mark.parametrize(("wanted", "reached"), [("/log", "/log"), ("//x.invalid", "/"), ("/\\x.invalid", "/")])
def test_signing_in_leads_only_to_our_own_pages(league, wanted, reached):
    data = {"token": league.add_token("admin"), "next": wanted}
    assert Browser(league).post("/sign-in", data=data, follow_redirects=False).headers["location"] == reached


def test_every_form_needs_a_token_its_csrf_value_and_our_origin(league):
    admin, stranger = Browser(league, "admin"), Browser(league)
    entries = league.summary().entries
    data = {"side": ["Ann", "Bob"], "winner": "1", "id": "x", "action": "void"}
    for path in POSTS:
        assert stranger.post(path, data=data | {"csrf": admin.csrf}).status_code == 401
        assert admin.post(path, data=data | {"csrf": "é"}).status_code == 403
        for headers in ({"origin": "http://other.invalid"}, {"sec-fetch-site": "same-site"}):
            assert admin.post(path, data=data | {"csrf": admin.csrf}, headers=headers).status_code == 403
    assert league.summary().entries == entries


def test_roles_revoking_and_signing_out(league):
    reader, reporter = Browser(league, "reader"), Browser(league, "reporter")
    assert {reader.send_form(path).status_code for path in POSTS if path != "/sign-out"} == {403}
    assert {reporter.send_form(path).status_code for path in ("/games/g1/correct", "/names", "/strike")} == {403}
    assert reporter.get("/log").status_code == 403
    league.revoke_token("reporter")
    assert reporter.get("/enter").status_code == 401
    assert "Signed in" not in words(reader.send_form("/sign-out"))


def test_a_private_league_gives_nothing_away(league):
    league.configure(private=True, title="Secret Club")
    stranger = Browser(league)
    for method, path in ROUTES:
        assert not re.search("Ann|Secret", words(stranger.request(method, path), 401))
    assert "Secret" not in stranger.get("/nowhere").text + stranger.get("/sign-in").text
    assert "Ann" in words(Browser(league, "reader").get("/"))


def test_forms_have_the_limits_of_the_api(league):
    browser = Browser(league, "reporter", write_limit=0.001, body_limit=2000)
    assert browser.send_form("/upload", {"file": ("a.csv", b"x" * 3000)}).status_code == 413
    assert browser.send_form("/enter", side=["Ann", "Bob"], winner="0", id="a").status_code == 200
    refused = browser.send_form("/enter", side=["Ann", "Bob"], winner="0", id="b")
    assert (refused.status_code, "retry-after" in refused.headers, len(league.games())) == (429, True, 2)


@on_both_databases
def test_the_stakes_come_first_and_a_form_sent_twice_is_one_game(league):
    browser = Browser(league, "reporter")
    stakes = browser.get("/stakes", params={"team1": ["Cy", "Di"], "team2": ["Ed", "Anne"]})
    assert "Cy & Di 1500, 50% to win Win +16 Lose −16" in words(stakes)
    assert "Anne is new to the league. Did you mean 'Ann'?" in words(stakes)
    form = {"side": ["Cy\r\nDi", "Ed\r\nAnne"], "id": field(stakes, "id")}
    for _ in range(2):
        assert "Ed and Anne beat Cy and Di" in words(browser.send_form("/enter", **form, winner="1"))
    assert browser.send_form("/enter", **form, winner="0").status_code == 409
    assert (len(league.games()), league.rating("Ed").rating, league.log()["by"][0]) == (2, 1516, "reporter")


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"score": ["1", "2"], "winner": "0"}, "Bob has a better score than Ann"),
        ({"score": ["1", "2"], "winner": "draw"}, "Bob has a better score than Ann"),
        ({"score": ["1", ""]}, "incomplete"),
        ({"score": ["nan", "1"]}, "Give a number"),
        ({"winner": "0", "date": "3 March"}, "not a date"),
        ({"winner": "0", "side": ["Ann", "ann"]}, "twice"),
        ({"winner": "0", "id": "../x"}, "letters, digits"),
    ],
)
def test_a_bad_result_changes_nothing(league, form, message):
    response = Browser(league, "reporter").send_form("/enter", **{"side": ["Ann", "Bob"], "id": "x"} | form)
    assert message in words(response, 422)
    assert len(league.games()) == 1


@on_both_databases
def test_a_correction_is_previewed_and_keeps_what_the_form_does_not_show(league):
    sides = [Side("Cy", score=2, listed=[1800], home=True), Side("Di", score=0)]
    league.record(Game(sides, date="2026-03-02T20:15", event="Cup", details={"court": "2"}), id="g2")
    browser = Browser(league, "admin")
    assert field(browser.get("/games/g2/correct"), "place") == ""
    form = {"side": ["Cy", "Di", ""], "score": ["2", "5", ""], "date": "2026-03-02", "home": "0"}
    assert "Di from 1484 to 1516" in words(browser.send_form("/games/g2/correct", **form, action="preview"))
    assert league.rating("Di").rating == 1484
    browser.send_form("/games/g2/correct", **form, action="save")
    sides[1] = Side("Di", score=5)
    assert league.game("g2") == Game(sides, id="g2", date="2026-03-02T20:15", event="Cup", details={"court": "2"})
    browser.send_form("/games/g2/correct", action="void")
    assert "voided" in words(browser.get("/games/g2"))
    assert re.search("void Di 5 > Cy 2.* by admin .*amend", words(browser.get("/log")))
    browser.send_form("/games/g2/correct", **form, action="save")
    assert league.rating("Di").rating == 1516


def test_a_misspelt_name_is_merged(league):
    league.record(Game.win("Anne", "Cy"))
    browser = Browser(league, "admin")
    assert "Who would move" in words(browser.send_form("/names", player="Anne", name="Ann", action="preview"))
    assert league.rating("Ann").games == 1
    browser.send_form("/names", player="Anne", name="Ann", action="merge")
    browser.send_form("/names", player="Ann", name="Ann Lee", action="rename")
    assert league.rating("Ann Lee").games == 2


def test_an_upload_is_previewed_then_added_once(league):
    browser = Browser(league, "reporter")
    preview = browser.send_form("/upload", {"file": ("../quiz.csv", (ROOT / "examples" / "quiz.csv").read_bytes())})
    assert "holds 24 games among 8 players" in words(preview)
    assert len(league.games()) == 1
    form = {name: field(preview, name) for name in ("name", "content")}
    assert "24 games added" in words(browser.send_form("/upload", **form, confirm="yes"))
    assert "0 games added" in words(browser.send_form("/upload", **form, confirm="yes"))


def test_an_upload_that_cannot_be_read_says_why_and_can_be_helped(league, tmp_path):
    browser = Browser(league, "reporter")
    refused = browser.send_form("/upload", {"file": ("a.csv", b"date,winner,loser\n03/04/2026,Cy,Di\n")})
    assert "/tmp" not in words(refused, 422)
    form = {name: field(refused, name) for name in ("name", "content")}
    assert "3 Apr 2026" in words(browser.send_form("/upload", **form, dates="dmy"))
    league.backup(tmp_path / "copy.db")
    database = {"file": ("a.csv", (tmp_path / "copy.db").read_bytes())}
    assert "is a database" in words(browser.send_form("/upload", database), 422)


def test_matching_gives_the_fairest_teams(league):
    league.set_starts({"Cy": 1000, "Di": 1200, "Ed": 1400, "Flo": 1600})
    page = Browser(league).get("/match", params={"player": ["Cy", "Di", "Ed", "Flo"], "shape": "teams-2"})
    assert words(page).count("average 1300") == 2


@pytest.mark.parametrize("rules", ["party", "glicko2", "lichess", "weng-lin", "fide", "us-chess", "bradley-terry"])
def test_every_page_serves_every_system_without_a_replay(league, rules, monkeypatch):
    league.record([Game.draw("Bob", "Cy", date="2026-03-02"), Game.win("Ann", "Cy", date="2026-03-03", forfeit=True)])
    league.set_rules(rules)
    browser = Browser(league, "admin")
    ballot = browser.get("/vote")
    pair = re.findall('name="side" value="([^"]+)"', ballot.text)
    assert "was counted" in words(browser.send_form("/vote", side=pair, winner="1", id=field(ballot, "id")))
    assert [side.place for side in league.latest(limit=1)[0].sides] == [2, 1]
    monkeypatch.setattr("elokit.league.store.codec.live_rows", pytest.fail)
    paths = ["/", "/player?name=ann", "/games", "/games/g1", "/games/game-3", "/rules", "/enter"]
    for path in [*paths, "/stakes?side=Ann&side=Zed", "/match?player=Ann&player=Bob&player=Cy"]:
        assert not re.search(r"\b(nan|None)\b", words(browser.get(path))), path


def test_an_empty_league_and_a_new_season_have_pages(tmp_path):
    with League.open(tmp_path / "new.db") as league:
        browser = Browser(league, "admin")
        for path in ("/", "/games", "/enter", "/vote", "/match", "/log", "/stakes?side=A&side=B"):
            words(browser.get(path))
        for season, winner in (("Spring", "0"), ("Summer", "1")):
            league.configure(pool=season)
            assert field(browser.get("/stakes?side=A&side=B"), "pool") == season
            browser.send_form("/enter", side=["A", "B"], winner=winner, id=season)
        assert "1 B provisional 1516" in words(browser.get("/"))
        assert "1 A provisional 1516" in words(browser.get("/?pool=spring"))
        assert "Rating 1516" in words(browser.get("/player?name=A&pool=Spring"))


@on_both_databases
def test_long_lists_are_paged_without_loss(league, monkeypatch):
    monkeypatch.setattr(standings, "GAMES_ON_A_PAGE", 3)
    league.record([Game.win("Ann", f"P{number}") for number in range(7)])
    browser = Browser(league)
    pages = [words(browser.get(f"/player?name=Ann&page={page}")) for page in (1, 2, 3, 4)]
    assert re.findall(r"Beat (\w+)", " ".join(pages)) == [*(f"P{n}" for n in range(6, -1, -1)), "Bob"]


@pytest.mark.parametrize("value", ["", "-1", "9" * 30, "%00", "%ff", "²", "<b>x"])
@on_both_databases
def test_no_query_breaks_a_page(league, value):
    league.set_board("quiz", "points")
    browser = Browser(league, "admin")
    for path in [path for method, path in ROUTES if method == "GET"]:
        for query in ("page={0}", "pool={0}", "name={0}&side={0}&side=Ann&player={0}&board=quiz&counted={0}"):
            response = browser.get(f"{path}?{query.format(value)}")
            assert response.status_code in (200, 404, 422)
            assert "<b>x" not in response.text


def test_the_weekly_race_is_beside_the_ladder_and_ends_with_the_week(league):
    league.set_board("quiz", "points")
    league.record_activity({"time": "2026-02-27T10:00Z", "player": "Old", "item": "q1", "points": 500})
    browser = Browser(league)
    assert "this week Nothing counted yet" in words(browser.get("/"))
    league.record_activity({"time": "2026-03-03T10:00Z", "player": "New", "item": "q1", "points": 70})
    assert "Quiz this week 1 New 70" in words(browser.get("/"))
    assert "1 Old 500" in words(browser.get("/board?name=quiz"))


def test_a_correction_is_not_saved_over_a_newer_one(league):
    browser, form = Browser(league, "admin"), {"side": ["Ann", "Bob"], "score": ["4", "1"], "action": "save"}
    version = field(browser.get("/games/g1/correct"), "version")
    league.amend("g1", Game.scored({"Ann": 0, "Bob": 1}))
    refused = browser.send_form("/games/g1/correct", **form, version=version)
    assert "changed after you opened it" in words(refused, 422)
    assert league.game("g1").sides[0].score == 0
    browser.send_form("/games/g1/correct", **form, version=field(refused, "version"))
    assert league.game("g1").sides[0].score == 4


def test_an_upload_can_be_appended(league):
    browser, sheet = Browser(league, "admin"), {"file": ("votes.csv", b"winner,loser\nCy,Di\n")}
    league.import_games([Game.win("Cy", "Di")])
    preview = browser.send_form("/upload", sheet)
    assert "Left out 1 game" in words(preview)
    browser.send_form("/upload", name="votes.csv", content=field(preview, "content"), confirm="", append="on")
    assert league.summary().games == 3
