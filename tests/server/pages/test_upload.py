"""Upload, as a host uses it from a phone: every week, with slips."""

# ruff: noqa: F401, F811 (the fixtures are imported)
import pytest

from elokit import Game
from elokit.league.league import League
from tests.browser import fits
from tests.league.test_sync import LADDER, QUIZ
from tests.server.pages.hosting import follow
from tests.server.pages.test_pages import Browser, field, words
from tests.server.pages.test_pages_in_browser import first_league, league, page, site

pytestmark = pytest.mark.filterwarnings("ignore::elokit.ElokitWarning")


def preview(page, text, name="ladder.csv", address="/upload"):
    page.goto(address)
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})
    follow(page, "button", "Preview")
    assert fits(page)


def listed(page, kind):
    return page.locator(f"[data-edits={kind}] li > span > bdi").all_inner_texts()


def test_a_sheet_is_followed_asked_about_and_taken_back(page, league):
    league.void("old")
    preview(page, LADDER)
    follow(page, "button", "Add 6 games")
    league.amend("game-3", Game.scored({"Bob": 3, "Cy": 0}))
    edited = LADDER.replace("Bob,Cy,3,2", "Bob,Cy,2,3").replace("2026-03-08,Bob,Di,3,0\n", "")
    preview(page, edited + "2026-02-01,Ed,Ann,3,1\n")
    assert (listed(page, "add"), listed(page, "remove")) == (["Ed 3 > Ann 1, 1 Feb 2026"], ["Bob 3 > Di 0, 8 Mar 2026"])
    page.get_by_label("The sheet: Cy 3 > Bob 2").check()
    assert page.locator("fieldset").bounding_box()["height"] < 200
    follow(page, "button", "Preview with these answers")
    follow(page, "button", "Add 1 game, change 1 game, remove 1 game")
    page.reload()
    assert (league.summary().games, league.game("game-3").sides[0].score) == (6, 2)
    follow(page, "link", "Upload again, or undo")
    follow(page, "button", "Undo it…")
    assert fits(page)
    follow(page, "button", "Take it back")
    page.reload()
    assert (league.summary().games, league.game("game-3").sides[0].score, league.verify()) == (6, 3, [])


def test_the_pool_the_options_and_the_name_are_kept_for_next_week(page, league):
    preview(page, QUIZ, "Golf d'été.csv", "/upload?pool=Golf")
    page.get_by_text("How to read it").click()
    page.get_by_label("A lower score wins").check()
    follow(page, "button", "Add 3 games")
    assert "has changed since the preview" in page.inner_text("main")
    follow(page, "button", "Add 3 games")
    preview(
        page, QUIZ.replace("Week 3", "Week 3;Week 4").replace(";40", ";40;1").replace(";33", ";33;2"), "Golf d'été.csv"
    )
    assert "Golf d'été.csv holds 4 games" in page.inner_text("main")
    assert [text.partition(",")[0] for text in listed(page, "add")] == ["Owls 1 > Bats 2"]
    follow(page, "button", "Add 1 game")
    assert league.latest(pool="Golf").labels["pool"].values == ["Golf"]
    assert len(league.latest(pool="Golf")) == 4
    page.goto("/games/game-5/correct")
    page.locator("input[name=score]").first.fill("3")
    follow(page, "button", "Preview")
    follow(page, "button", "Save")
    assert [(side.score, side.place) for side in league.game("game-5").sides] == [(3, 2), (2, 1)]


def test_a_doubtful_reading_offers_candidates_and_a_menu_on_each_column(page, league):
    preview(page, "date,winner,loser\n03/04/2026,Cy,Di\n")
    assert "--" not in page.inner_text("main")
    with page.expect_navigation():
        page.wait_for_timeout(550)  # A form's buttons wait out a double tap.
        page.locator("section", has_text="Month first").get_by_role("button").click()
    assert listed(page, "add") == ["Cy > Di, 4 Mar 2026"]
    preview(page, "foo,bar\nCy,Di\nDi,Ed\n")
    page.locator("select[name=role]").nth(0).select_option("loser")
    page.locator("select[name=role]").nth(1).select_option("winner")
    follow(page, "button", "Preview with these columns")
    follow(page, "button", "Add 2 games")
    assert league.rating("Ed").wins == 1


def confirm(client, shown, **more):
    form = {name: field(shown, name) for name in ("name", "content", "seal", "shown_for")}
    return client.send_form("/upload", **form, **more, confirm="yes")


def test_a_reporter_only_adds_and_cannot_restore_an_export(league, tmp_path):
    league.void("old")
    client = Browser(league, "reporter")
    confirm(client, client.send_form("/upload", {"file": ("a.csv", LADDER.encode())}))
    edited = LADDER.replace("Bob,Cy,3,2", "Bob,Cy,2,3").replace("15,Cy,Di", "22,Ed,Flo")
    shown = client.send_form("/upload", {"file": ("a.csv", edited.encode())})
    assert "Left as the league has it: 2 games" in words(shown)
    confirm(client, shown)
    assert (league.summary().games, league.game("game-3").sides[0].score) == (7, 3)
    assert client.send_form("/upload/undo", confirm="yes").status_code == 403
    league.export(tmp_path / "all.jsonl")
    with League.open(tmp_path / "empty.db") as empty:
        sent = Browser(empty, "reporter").send_form(
            "/upload", {"file": ("a.jsonl", (tmp_path / "all.jsonl").read_bytes())}
        )
        assert "Only an admin may restore it" in words(sent, 422)


def test_an_append_sent_twice_adds_once_and_many_removals_need_a_tick(league):
    client = Browser(league, "admin")
    shown = client.send_form("/upload", {"file": ("a.csv", LADDER.encode())}, append="on")
    for _ in range(2):
        confirm(client, shown, append="on")
    assert league.summary().games == 7
    shown = client.send_form("/upload", {"file": ("a.csv", "\n".join(LADDER.split("\n")[:2]).encode())})
    assert "This would remove 5 games" in words(confirm(client, shown))
    assert league.summary().games == 7
    confirm(client, shown, many="on")
    assert league.summary().games == 2


def test_a_name_changed_in_the_sheet_is_offered_as_a_rename(league):
    admin = Browser(league, "admin")
    confirm(admin, admin.send_form("/upload", {"file": ("a.csv", LADDER)}))
    shown = admin.send_form("/upload", {"file": ("a.csv", LADDER.replace("Di", "Diana"))})
    assert "/names?player=Di&amp;name=Diana" in shown.text
    assert "The sheet was saved" in words(confirm(admin, shown))
