import socket
import threading
from datetime import UTC, datetime

import pytest
import uvicorn

import elokit
from elokit import Game
from elokit.league.league import League
from elokit.server.app import create_app
from tests.browser import DESKTOP, chromium, column, fits, visiting
from tests.support import ROOT


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def league(tmp_path):
    with League.open(tmp_path / "club.db") as league:
        league.record(Game.win("Ann", "Bob", date="2026-03-01"), id="old")
        yield league


@pytest.fixture
def page(league, browser):
    """A phone, signed in as an admin."""
    app = create_app(league, clock=lambda: datetime(2026, 3, 4, 19, 30, tzinfo=UTC))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with visiting(browser, origin, base_url=origin) as page:
                page.goto("/")
                follow(page, "link", "Sign in")
                page.get_by_label("Token").fill(league.add_token("admin"))
                follow(page, "button", "Sign in")
                yield page
        finally:
            server.should_exit = True
            thread.join()


def follow(page, role, name):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()
    assert fits(page)


def test_an_admin_enters_a_room_reads_why_and_corrects_an_old_game(page, league):
    assert page.evaluate("document.cookie") == ""
    follow(page, "link", "Enter")
    for name in ("Ann", "Bob"):
        page.get_by_label(name).check()
    page.get_by_placeholder("Find or add a name").fill("<b>Cy</b>")
    page.keyboard.press("Enter")
    follow(page, "button", "Show the stakes")
    assert "Win +16 Last −16" in page.locator("[data-finisher]").last.inner_text()
    for name in ("<b>Cy</b>", "Ann", "Bob"):
        page.locator("[data-finisher]", has_text=name).click()
    follow(page, "button", "Record the result")
    assert page.get_by_text("<b>Cy</b> came 1st of 3 and gained 16 points").is_visible()

    follow(page, "link", "Standings")
    assert column(page, ".name a") == ["<b>Cy</b>", "Ann", "Bob"]
    follow(page, "link", "1 Mar 2026")
    follow(page, "link", "Correct")
    page.get_by_label("Place of Ann").fill("3")
    follow(page, "button", "Preview")
    follow(page, "button", "Save this correction")
    follow(page, "link", "See the standings")
    fresh = elokit.rate([Game.win("Bob", "Ann"), Game.ranked(["<b>Cy</b>", "Ann", "Bob"])])
    assert column(page, ".name a") == list(fresh) == ["<b>Cy</b>", "Bob", "Ann"]
    assert column(page, ".main") == ["1516", "1499", "1485"]


def test_the_enter_key_goes_by_the_scores_and_never_by_the_first_button(page, league):
    page.goto("/stakes?side=Ann&side=Bob")
    page.get_by_label("Score of Ann").fill("1")
    page.get_by_label("Score of Bob").fill("2")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.get_by_role("heading", level=1).inner_text() == "Bob beat Ann 2–1"


def test_a_spreadsheet_is_previewed_and_added(page, league):
    page.goto("/upload")
    page.locator("[type=file]").set_input_files(ROOT / "examples" / "quiz.csv")
    follow(page, "button", "Preview")
    assert len(league.games()) == 1
    follow(page, "button", "Add 24 games")
    assert len(league.games()) == 25


def test_the_race_stands_beside_the_ladder_and_a_line_can_be_struck_out(page, league):
    league.set_board("quiz", "points")
    league.record_activity(
        {"time": f"2026-03-03T1{hour}:00Z", "player": player, "item": f"q{hour}", "points": points}
        for hour, (player, points) in enumerate([("Ann", 50), ("Bob", 10), ("Bob", 90)])
    )
    page.set_viewport_size(DESKTOP)
    page.goto("/")
    ladder, race = page.get_by_role("table").bounding_box(), page.locator(".race").bounding_box()
    assert race["x"] > ladder["x"] + ladder["width"]
    follow(page, "link", "Quiz")
    assert column(page, ".name") == ["Bob", "Ann"]
    follow(page, "link", "Bob")
    follow(page, "button", "Strike")
    assert page.get_by_role("button", name="Restore").count() == 1
    page.goto("/board?name=quiz&window=week")
    assert column(page, ".main") == ["50", "10"]
