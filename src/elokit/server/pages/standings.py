"""The standings, a player, and the rules."""

from __future__ import annotations

from fastapi import Response

from elokit.league.handle import reading
from elokit.league.queries import standings
from elokit.league.store import people
from elokit.model.errors import counted
from elokit.model.table import Columns
from elokit.report.chart import Drawing
from elokit.report.grid import standings_grid
from elokit.report.profile import profile
from elokit.report.results import Highlights
from elokit.server.pages.boards import races
from elokit.server.pages.frame import Pages
from elokit.server.pages.stored import latest_results
from elokit.server.pages.visit import Visit

pages = Pages()
ROWS_ON_A_PAGE = 100
GAMES_ON_A_PAGE = 50
RECENT_GAMES = 1_000  # What charts, highlights and records are drawn from, however long the league's history.


@pages.get("/")
def front_page(visit: Visit) -> Response:
    pool, first = visit.pool, (visit.page - 1) * ROWS_ON_A_PAGE
    table: Columns = {"rank": [], "player": [], "rating": []}
    total = 0
    if pool in visit.summary.pools:
        with reading(visit.league) as book:
            table, total = standings.page(book, pool, ROWS_ON_A_PAGE, first)
    highlights, form, has_rooms = visit.cached(("highlights", pool), lambda: _recent_play(visit, pool))
    frame = visit.frame(pool, visit.pool_tabs("/"))
    games = f" and {counted(visit.summary.games, 'game')}" if len(visit.summary.pools) < 2 else ""
    return visit.show(
        "front.html",
        frame,
        heading=pool or "Standings",
        lead=f"{counted(total, 'player')}{games}.",
        grid=standings_grid(table, frame.formats, frame.player, form, has_rooms=has_rooms),
        pager=visit.pager("/", first + ROWS_ON_A_PAGE < total, "Previous", "Next", pool=visit.in_pool(pool)),
        highlights=highlights if visit.page == 1 else None,
        races=races(visit) if visit.page == 1 else [],
    )


def _recent_play(visit: Visit, pool: str) -> tuple[Highlights, dict[str, Drawing | None], bool]:
    results = latest_results(visit, pool, RECENT_GAMES)
    form = {name: results.form(code) for code, name in enumerate(results.games.names)}
    return results.highlights(), form, results.has_rooms


@pages.get("/player")
def player(visit: Visit) -> Response:
    with reading(visit.league) as book:
        name = book.player_names[people.id_of(book, visit.text("name"))]
        rows = {row["pool"]: row for row in standings.rows_of(book, name, None)}
    if rows and visit.pool not in rows:
        visit.pool = next(iter(rows))
    pool = visit.pool
    row = rows.get(pool, {"player": name, "rating": None, "games": 0})
    frame = visit.frame(pool, visit.pool_tabs("/player", list(rows), name=name))
    recent = latest_results(visit, pool, RECENT_GAMES if visit.page == 1 else GAMES_ON_A_PAGE, player=name)
    shown = latest_results(visit, pool, GAMES_ON_A_PAGE + 1, (visit.page - 1) * GAMES_ON_A_PAGE, name)
    seats = shown.seats_of(shown.games.names.index(name))[::-1].tolist() if len(shown.games) else []
    return visit.show(
        "live_player.html",
        frame,
        profile=profile(frame, row, recent, recent.games.names.index(name) if len(recent.games) else None),
        is_first=visit.page == 1,
        only_latest=RECENT_GAMES if len(recent.games) == RECENT_GAMES else None,
        appearances=[
            shown.appearance(seat) for seat in seats if shown.game_of[seat] >= len(shown.games) - GAMES_ON_A_PAGE
        ],
        pager=visit.pager("/player", len(shown.games) > GAMES_ON_A_PAGE, name=name, pool=visit.in_pool(pool)),
    )


@pages.get("/rules")
def rules(visit: Visit) -> Response:
    return visit.show("rules.html", rules=visit.rules)
