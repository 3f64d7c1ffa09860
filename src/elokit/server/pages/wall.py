"""A page for a screen on a wall. It shows each sport in turn, and keeps itself up to date."""

from __future__ import annotations

from fastapi import Response

from elokit.league import calls
from elokit.model.table import as_rows
from elokit.report.grid import as_shown
from elokit.report.html import pool_title
from elokit.report.telling import headline
from elokit.server.pages.frame import Pages
from elokit.server.pages.request import PageRequest

pages = Pages()
_LEADERS, _GAMES, _SECONDS = 10, 5, 15


@pages.get("/wall")
def wall(request: PageRequest) -> Response:
    """`pool` keeps it to one sport; `turn` counts through those that have players."""
    pools = [name for name, players in request.summary.pools.items() if players]
    pools = [request.pool] if "pool" in request.fields or not pools else pools
    turn, seconds = (request.whole("turn", 1, 1_000_000) - 1) % len(pools), request.whole("seconds", _SECONDS, 3_600)
    pool, has_players = pools[turn], bool(request.summary.pools.get(pools[turn]))
    leaders = as_rows(as_shown(calls.standings_page(request.league, pool, _LEADERS, 0).table)) if has_players else []
    games = calls.latest_results(request.league, pool, _GAMES).latest_games(_GAMES) if has_players else []
    return request.show(
        "wall.html",
        request.frame(pool),
        sports=[(pool_title(name, request.rules), name == pool) for name in pools if name or len(pools) > 1],
        leaders=leaders,
        games=[(headline(game, request.shown_name), game) for game in games],
        seconds=seconds,
        next=request.url("/wall", **request.query() | {"turn": (turn + 1) % len(pools) + 1}),
    )
