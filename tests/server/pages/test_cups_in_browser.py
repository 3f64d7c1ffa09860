"""A club's evening, cup and season's end, from a phone."""

import re

import pytest

from elokit import Game
from elokit.league.league import League
from elokit.server.app import create_app
from tests.browser import chromium, column, visiting
from tests.server.pages.hosting import NOW, follow, seen, serving, sign_in


@pytest.fixture
def league(tmp_path):
    with League.open(tmp_path / "club.db") as league:
        league.set_starts({"Ann": 1700, "Bob": 1600, "Cy": 1500, "Di": 1400, "Ed": 1300})
        league.record(Game.win("Ann", "Ed", date="2026-02-01"))
        yield league


@pytest.fixture
def page(league):
    app = create_app(league, clock=lambda: NOW)
    with chromium() as browser, serving(app) as origin, visiting(browser, origin, base_url=origin) as page:
        page.goto("/")
        sign_in(page, league, "admin")
        yield page


def test_a_round_a_cup_and_the_end_of_a_season(page, league):
    assert not any(word in seen(page, "/") for word in ("season", "Hall of fame", "Retired"))

    follow(page, "link", "Match")
    for name in ("Ann", "Bob", "Cy", "Di"):
        page.get_by_label(name, exact=True).check()
    follow(page, "button", "Match them")
    follow(page, "button", "Bob won")
    assert "1 game to finish" in seen(page, "/match")
    assert page.get_by_label("Di", exact=True).is_checked()  # Who is here is remembered.
    follow(page, "button", "Match them")
    assert "would call off the round under way, in which Cy" in seen(page)
    page.go_back()
    follow(page, "button", "Cy won")
    assert "Under way" not in seen(page)

    follow(page, "link", "Cups")
    page.get_by_label("Name of the cup").fill("Spring cup")
    follow(page, "button", "Draw it")
    assert seen(page).count("has a bye") == 3
    for winner in ("Ed", "Ann", "Cy"):
        follow(page, "button", f"{winner} won")
    first = league.cup("Spring cup").fixtures().filter(winner="Ed")["id"][0]
    page.goto(f"/games/{first}/correct")
    follow(page, "button", "Void")
    assert "Void that game first" in seen(page)
    page.goto("/")
    follow(page, "link", "Spring cup")
    follow(page, "link", "Stakes, or a score")
    page.get_by_label("Score of Ann").fill("1")
    page.get_by_label("Score of Cy").fill("3")
    follow(page, "button", "Cy won")
    assert "Champion: Cy" in seen(page)

    page.goto("/player?name=Di")
    follow(page, "button", "Retire from the standings")
    before = dict(league.standings().select("player", "rating").rows())
    page.goto("/seasons")
    page.get_by_label("The season that ends").fill("Winter")
    page.get_by_label("The next season").fill("Summer")
    page.get_by_label("It begins").fill("2026-03-05")
    page.get_by_label("Ratings").select_option(label="Keep half")
    follow(page, "button", "Preview")
    assert "Champion of Winter: Ann" in seen(page)
    assert league.seasons().is_empty()
    follow(page, "button", "End the season")
    follow(page, "link", "Winter")
    assert list(before) == ["Ann", "Bob", "Cy", "Ed"]
    assert column(page, ".name a") == ["Ann", "Bob", "Cy", "Di", "Ed"]  # Di retired after that day.
    assert league.rating("Ann").rating == pytest.approx((before["Ann"] + 1500) / 2)

    page.goto("/")
    follow(page, "link", "Retired players")
    follow(page, "link", re.compile("^Di$"))
    follow(page, "button", "Bring back")
    assert (len(league.standings()), len(league.games()), league.verify()) == (5, 7, [])
