"""The standings, a player, and the rules."""

from __future__ import annotations

from fastapi import Response

from elokit.engine.explanation import Explanation
from elokit.league import calls
from elokit.model.errors import UnknownError, counted
from elokit.model.table import Columns, row_count
from elokit.report.chart import Drawing
from elokit.report.finding import rows_with
from elokit.report.grid import standings_grid
from elokit.report.profile import profile
from elokit.report.results import Highlights, Results
from elokit.server.pages.boards import races
from elokit.server.pages.frame import Pages
from elokit.server.pages.request import PageRequest

pages = Pages()
ROWS_ON_A_PAGE = 100
GAMES_ON_A_PAGE = 50
RECENT_GAMES = 1_000  # What highlights are drawn from, however long the league's history.
CAREER_GAMES = 50_000  # The same for a player's chart and records.


@pages.get("/")
def front_page(request: PageRequest) -> Response:
    pool, first = request.pool, (request.page - 1) * ROWS_ON_A_PAGE
    table: Columns = {"rank": [], "player": [], "rating": []}
    players = total = request.summary.pools.get(pool, 0)
    if (wanted := request.text("find")) and players:
        whole = request.cached(("table", pool), lambda: calls.standings_page(request.league, pool, players, 0).table)
        found = rows_with(whole, wanted, ["player", "display_name"])
        table, total = {name: cells[first : first + ROWS_ON_A_PAGE] for name, cells in found.items()}, row_count(found)
    elif pool in request.summary.pools:
        table, players, _ = calls.standings_page(request.league, pool, ROWS_ON_A_PAGE, first)
        total = players
    here = {"pool": request.in_pool(pool)}
    highlights, form, has_rooms = request.cached(("highlights", pool), lambda: _recent_play(request, pool))
    frame = request.frame(pool, request.pool_tabs("/"))
    games = f" and {counted(request.games_played, 'game')}" if len(request.pools) < 2 else ""
    return request.show(
        "front.html",
        frame,
        heading=pool or "Standings",
        lead=f"{counted(players, 'player')}{games}.",
        grid=standings_grid(table, frame.formats, frame.player, form, has_rooms=has_rooms),
        pager=request.pager("/", first + ROWS_ON_A_PAGE < total, "Previous", "Next", **here, find=wanted or None),
        search=request.search("/", players > ROWS_ON_A_PAGE, **here),
        highlights=highlights if request.page == 1 and not wanted else None,
        races=races(request) if request.page == 1 and not wanted else [],
    )


def _recent_play(request: PageRequest, pool: str) -> tuple[Highlights, dict[str, Drawing | None], bool]:
    results = calls.latest_results(request.league, pool, RECENT_GAMES)
    form = {name: results.form(code) for code, name in enumerate(results.games.names)}
    highlights, retired = results.highlights(), set(request.calendar.retired)
    return (
        highlights._replace(gains=[each for each in highlights.gains if each.player not in retired]),
        form,
        results.has_rooms,
    )


@pages.get("/player")
def player(request: PageRequest) -> Response:
    try:
        found = calls.player_profile(request.league, request.text("name"))
    except UnknownError:
        return request.under_new_name()
    name, rows = found.player, {row["pool"]: row for row in found.ratings}
    if rows and request.pool not in rows:
        request.pool = next(iter(rows))
    pool = request.pool
    row = rows.get(pool, {"player": name, "rating": None, "games": 0})
    frame = request.frame(pool, request.pool_tabs("/player", list(rows), name=name))

    def career() -> Results:
        return calls.latest_results(request.league, pool, CAREER_GAMES, player=name)

    recent = request.cached(("career", pool, name), career) if row["games"] > RECENT_GAMES else career()
    code = recent.games.names.index(name) if len(recent.games) else None
    account = _account(request, pool, name) if code is not None and pool in rows and request.page == 1 else None
    shown = calls.latest_results(request.league, pool, GAMES_ON_A_PAGE + 1, (request.page - 1) * GAMES_ON_A_PAGE, name)
    return request.show(
        "live_player.html",
        frame,
        profile=profile(frame, row, recent, code, account),
        is_first=request.page == 1,
        only_latest=CAREER_GAMES if len(recent.games) == CAREER_GAMES else None,
        appearances=shown.latest_appearances(name, GAMES_ON_A_PAGE),
        pager=request.pager("/player", len(shown.games) > GAMES_ON_A_PAGE, name=name, pool=request.in_pool(pool)),
    )


def _account(request: PageRequest, pool: str, name: str) -> Explanation | None:
    """A fit explains the rating as a whole."""
    if request.rules_of(pool).changes_by_game:
        return None
    return request.cached(("fit", pool or None), lambda: calls.ratings_to_match(request.league, pool)).explain(name)


@pages.get("/rules")
def rules(request: PageRequest) -> Response:
    return request.show("rules.html", rules=request.league.rules, pool_rules=request.league.pool_rules())
