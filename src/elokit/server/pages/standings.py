"""The standings, a player, and the rules."""

from __future__ import annotations

from fastapi import Response

from elokit.league import calls
from elokit.model.errors import counted
from elokit.model.table import Columns
from elokit.report.chart import Drawing
from elokit.report.grid import standings_grid
from elokit.report.profile import profile
from elokit.report.results import Highlights
from elokit.server.pages.boards import races
from elokit.server.pages.frame import Pages
from elokit.server.pages.request import PageRequest

pages = Pages()
ROWS_ON_A_PAGE = 100
GAMES_ON_A_PAGE = 50
RECENT_GAMES = 1_000  # What charts, highlights and records are drawn from, however long the league's history.


@pages.get("/")
def front_page(request: PageRequest) -> Response:
    pool, first = request.pool, (request.page - 1) * ROWS_ON_A_PAGE
    table: Columns = {"rank": [], "player": [], "rating": []}
    total = 0
    if pool in request.summary.pools:
        table, total = calls.standings_page(request.league, pool, ROWS_ON_A_PAGE, first)
    highlights, form, has_rooms = request.cached(("highlights", pool), lambda: _recent_play(request, pool))
    frame = request.frame(pool, request.pool_tabs("/"))
    games = f" and {counted(request.summary.games, 'game')}" if len(request.summary.pools) < 2 else ""
    return request.show(
        "front.html",
        frame,
        heading=pool or "Standings",
        lead=f"{counted(total, 'player')}{games}.",
        grid=standings_grid(table, frame.formats, frame.player, form, has_rooms=has_rooms),
        pager=request.pager("/", first + ROWS_ON_A_PAGE < total, "Previous", "Next", pool=request.in_pool(pool)),
        highlights=highlights if request.page == 1 else None,
        races=races(request) if request.page == 1 else [],
    )


def _recent_play(request: PageRequest, pool: str) -> tuple[Highlights, dict[str, Drawing | None], bool]:
    results = calls.latest_results(request.league, pool, RECENT_GAMES)
    form = {name: results.form(code) for code, name in enumerate(results.games.names)}
    return results.highlights(), form, results.has_rooms


@pages.get("/player")
def player(request: PageRequest) -> Response:
    found = calls.player_profile(request.league, request.text("name"))
    name, rows = found.player, {row["pool"]: row for row in found.ratings}
    if rows and request.pool not in rows:
        request.pool = next(iter(rows))
    pool = request.pool
    row = rows.get(pool, {"player": name, "rating": None, "games": 0})
    frame = request.frame(pool, request.pool_tabs("/player", list(rows), name=name))
    recent = calls.latest_results(
        request.league, pool, RECENT_GAMES if request.page == 1 else GAMES_ON_A_PAGE, player=name
    )
    shown = calls.latest_results(request.league, pool, GAMES_ON_A_PAGE + 1, (request.page - 1) * GAMES_ON_A_PAGE, name)
    return request.show(
        "live_player.html",
        frame,
        profile=profile(frame, row, recent, recent.games.names.index(name) if len(recent.games) else None),
        is_first=request.page == 1,
        only_latest=RECENT_GAMES if len(recent.games) == RECENT_GAMES else None,
        appearances=shown.latest_appearances(name, GAMES_ON_A_PAGE),
        pager=request.pager("/player", len(shown.games) > GAMES_ON_A_PAGE, name=name, pool=request.in_pool(pool)),
    )


@pages.get("/rules")
def rules(request: PageRequest) -> Response:
    return request.show("rules.html", rules=request.rules)
