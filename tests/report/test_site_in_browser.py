import pytest

import elokit
from elokit import Game
from elokit.api.site import site
from elokit.report import section
from tests.browser import DESKTOP, chromium, column, fits, visiting
from tests.support import ROOT, run, shared

EXAMPLES = ROOT / "examples"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def names_in(page):
    """A phone shows a level below the name."""
    return [cell.splitlines()[0] for cell in column(page, ".name")]


def visit_row(page, name):
    with page.expect_navigation():
        page.get_by_role("table").get_by_role("link", name=name, exact=True).click()


def test_a_reader_sorts_the_table_and_opens_a_reason(browser, tmp_path):
    ratings = elokit.rate(EXAMPLES / "quiz.csv", "party")
    with visiting(browser, tmp_path.as_uri()) as page:
        page.goto(site(ratings, tmp_path).as_uri())
        assert column(page, ".name a") == list(ratings)
        assert fits(page)
        page.get_by_role("button", name="Player").click()
        assert column(page, ".name a") == sorted(ratings)
        page.get_by_role("button", name="Move").click()
        assert [ratings[name].change for name in column(page, ".name a")] == sorted(
            ratings.standings()["change"], reverse=True
        )
        visit_row(page, "Pint Sized")
        page.locator("summary").first.click()
        assert page.get_by_text(ratings.explain("Pint Sized").summary).is_visible()
        assert page.get_by_role("img", name="over time").is_visible()
        assert fits(page)


def test_it_reads_in_the_dark_and_without_scripts(browser, tmp_path):
    front = site(EXAMPLES / "ladder.csv", tmp_path).as_uri()
    pictures = []
    for scheme in ("light", "dark"):
        with visiting(browser, tmp_path.as_uri(), color_scheme=scheme, java_script_enabled=False) as page:
            page.goto(front)
            assert column(page, ".name a") == list(elokit.rate(EXAMPLES / "ladder.csv"))
            pictures.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert pictures == ["rgb(246, 245, 241)", "rgb(20, 23, 26)"]


def test_any_name_is_text_and_has_a_page(browser, tmp_path):
    names = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "../up", "{{ 7*7 }}", "李雷", "W" * 150]
    front = site([Game.ranked(names), Game.win(*names[:2])], tmp_path, title="<b>Ours</b>").as_uri()
    with visiting(browser, tmp_path.as_uri()) as page:
        for name in names:
            page.goto(front)
            assert fits(page)
            visit_row(page, name)
            assert page.title() == f"{name} · <b>Ours</b>"
            assert fits(page)


@pytest.mark.parametrize(
    ("file", "rules"),
    [("answers", "points"), ("five-a-side", "league-table"), ("clean-up", "effort"), ("repairs", "ward-scorecard")],
)
def test_a_board_shows_its_standings_formula_and_lines(browser, tmp_path, file, rules):
    assert run("site", EXAMPLES / f"{file}.csv", "--rules", rules, "-o", tmp_path).code == 0
    board = elokit.board(EXAMPLES / f"{file}.csv", rules)
    names = board.standings().to_series(1).to_list()
    with visiting(browser, tmp_path.as_uri()) as page:
        page.goto((tmp_path / "index.html").as_uri())
        assert names_in(page) == names
        assert page.locator(".prose li").all_inner_texts() == board.rules.in_words()
        assert fits(page)
        visit_row(page, names[0])
        assert page.locator("tbody tr").count() == board.explain(names[0]).height
        assert fits(page)
        page.go_back()
        with page.expect_navigation():
            page.get_by_role("link", name="Week").click()
        assert names_in(page) == board.over("week").standings().to_series(1).to_list()


def test_all_of_international_football_has_no_page_over_a_megabyte(browser, tmp_path):
    ratings = elokit.rate(shared("data/football/results.csv"), "world-football")
    front = site(ratings, tmp_path)
    assert max(path.stat().st_size for path in tmp_path.rglob("*.html")) < 1_000_000
    with visiting(browser, tmp_path.as_uri(), viewport=DESKTOP) as page:
        page.goto(front.as_uri())
        page.get_by_role("searchbox").fill("scotl")
        assert column(page, ".name a") == ["Scotland"]
        visit_row(page, "Scotland")
        games = page.locator(".games > li").count()
        while (older := page.locator("[rel=next]")).count():
            page.goto(older.evaluate("link => link.href"))
            games += page.locator(".games > li").count()
        assert games == ratings["Scotland"].games
        assert "Drew with England 0–0 30 Nov 1872" in " ".join(page.locator("summary").last.inner_text().split())


def test_a_league_s_site_opens_on_its_season_with_its_title_and_boards(browser, tmp_path):
    with elokit.League.open(tmp_path / "club.db") as league:
        league.record(Game.win("Old", "Hand", date="2025-03-01", pool="2025"))
        league.configure(title="Tuesday Club", pool="2026", timezone="Los Angeles")
        league.record(Game.win("Ann", "Bob", date="2026-03-01T20:30-08:00"))
        for name, rules in {"quiz": "points", "table": "league-table", "cases": "ward-scorecard"}.items():
            league.set_board(name, rules)
        league.record_activity({"time": "2026-03-03", "player": "Cy", "item": "q", "points": 5})
    assert run("site", tmp_path / "club.db", "-o", tmp_path / "site").code == 0
    with visiting(browser, tmp_path.as_uri()) as page:
        page.goto((tmp_path / "site" / "index.html").as_uri())
        assert page.title() == "Standings · Tuesday Club"
        assert column(page, ".name a") == ["Ann", "Bob", "Old", "Hand"]
        page.get_by_role("link", name="Ann").click()
        assert "1 Mar 2026" in page.locator("summary").inner_text()
        for link in ("Quiz", "Week", "Cy", "Quiz", "Rules", "Standings"):
            with page.expect_navigation():
                page.get_by_role("link", name=link, exact=True).last.click()
            assert fits(page)
        assert page.url.endswith("/site/index.html")
        page.get_by_role("link", name="Table").click()
        assert column(page, ".name a") == ["Ann", "Bob"]


def test_find_reaches_the_names_on_other_pages(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(section, "ROWS_ON_A_PAGE", 10)
    front = site([Game.win(f"Winner {number}", f"Loser {number}") for number in range(15)], tmp_path)
    with visiting(browser, tmp_path.as_uri()) as page:
        page.goto(front.as_uri())
        page.get_by_placeholder("Find").fill("loser 14")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert column(page, ".name a") == ["Loser 14"]
