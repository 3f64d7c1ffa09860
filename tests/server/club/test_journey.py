"""A club's life in headless Chromium, at a phone's width, from a missing file and one command."""

import contextlib
import re

from elokit.league.league import League
from tests.browser import chromium, column, visiting
from tests.league.support import servers
from tests.server.pages.hosting import follow, seen
from tests.support import run

SHEET = b"date,winner,loser\n2025-03-01,Ann,Bob\n2025-03-02,Bob,Cy\n2025-03-03,Ann,Cy\n"


@contextlib.contextmanager
def serving(path, port=0):
    with servers([str(path), "--create", "--port", str(port)]) as ((process, origin),):
        yield process, origin
        process.terminate()
        assert process.wait(30) == 0


def set_up(host, link):
    host.goto(link)
    host.get_by_label("Title").fill("Third floor")
    host.get_by_label("Your name").fill("Ann")
    assert host.get_by_label("Time zone").input_value() == "Europe/Lisbon"
    host.get_by_label("One against one").check()
    host.get_by_label("The sport's name").fill("Table tennis")
    host.get_by_label("A spreadsheet").set_input_files({"name": "old.csv", "mimeType": "text/csv", "buffer": SHEET})
    follow(host, "button", "Set it up")
    follow(host, "button", "Add 3 games")


def invite(host):
    follow(host, "link", "Settings")
    host.get_by_label("Does an opponent confirm").select_option("24")
    host.get_by_label("Who can see it").select_option("invited")
    follow(host, "button", "Save")
    follow(host, "link", "People")
    follow(host, "button", "Invite members")
    assert host.locator(".qr svg").is_visible()
    return host.get_by_label("Link", exact=True).input_value()


def enter(page, opponent, winner):
    follow(page, "link", "Enter")
    page.get_by_label(opponent, exact=True).check()
    follow(page, "button", "Show the stakes")
    follow(page, "button", f"{winner} won")


def test_a_club_is_set_up_joined_and_taken_through_a_cup_and_a_season(tmp_path):
    path = tmp_path / "club.db"
    with chromium() as browser, contextlib.ExitStack() as phones:
        with serving(path) as (process, origin):
            link = next(line.strip() for line in process.stderr if "/join/" in line)
            host, bob, di = (
                phones.enter_context(visiting(browser, origin, base_url=origin, timezone_id="Europe/Lisbon"))
                for _ in range(3)
            )
            set_up(host, link)
            assert "has been used" in seen(bob, link)
            link = invite(host)
            bob.goto(link)
            bob.get_by_label("Bob").check()
            follow(bob, "button", "Join")
            di.goto(link)
            di.get_by_label("Or add your name").fill("Di")
            follow(di, "button", "Join")

            enter(di, "Bob", "Bob")
            follow(di, "button", "Undo")
            enter(di, "Bob", "Di")
            assert "Di" not in seen(bob, "/")
            follow(bob, "link", "1 result needs your answer")
            follow(bob, "button", "Confirm")
            assert "Di beat Bob" in seen(bob)

            host.goto("/settings/sports")
            follow(host, "link", "Add a sport")
            host.get_by_label("Name", exact=True).fill("Quiz")
            host.get_by_label("What is played").select_option("party")
            follow(host, "button", "Preview")
            follow(host, "button", "Add the sport")

            host.goto("/settings")
            follow(host, "link", "Draw a knockout")
            host.get_by_label("Name of the cup").fill("Spring cup")
            follow(host, "button", "Draw it")  # Ann meets Cy, and Di meets Bob.
            follow(host, "button", "Ann won")
            bob.goto(host.url)
            follow(bob, "button", "Bob won")
            di.goto("/waiting")
            follow(di, "button", "Dispute")
            host.goto("/")
            follow(host, "link", "needs your answer")
            follow(host, "button", "Confirm")
            host.goto("/cup?name=Spring+cup")
            follow(host, "button", "Ann won")

            host.goto("/seasons")
            host.get_by_label("The season that ends").fill("Spring")
            host.get_by_label("The next season").fill("Summer")
            follow(host, "button", "Preview")
            follow(host, "button", "End the season")
            wall = di.context.new_page()  # Unlike the phones, it may find the server gone.
            wall.goto("/wall?seconds=1")
            bob.goto("/")
            table = column(bob, ".name")

        wall.get_by_text("Out of touch").wait_for()
        with serving(path, origin.rpartition(":")[2]) as (process, _):
            wall.get_by_text("Out of touch").wait_for(state="hidden")
            assert "Ann beat Bob" in seen(wall)
            assert re.search("Spring .* Ann", seen(bob, "/seasons"))
            assert re.search("Spring cup .* Ann", seen(bob, "/cups"))
            bob.goto("/")
            assert (len(table), column(bob, ".name")) == (4, table)
            assert "Quiz" in seen(host, "/settings/sports")

    assert run("league", "verify", path).code == 0
    with League.open(path) as league:
        assert (league.summary().games, league.invitations()["state"].to_list()) == (7, ["used", "open"])
