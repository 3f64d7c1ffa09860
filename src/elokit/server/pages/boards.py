"""The boards that a league keeps beside its ratings, and striking a line out."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from fastapi import Response

from elokit.api.board import board
from elokit.boards.board import Board
from elokit.model.errors import DataError, UnknownError, listing
from elokit.model.names import Naming
from elokit.model.table import as_columns, as_rows
from elokit.report.board_site import WINDOW_NAMES, board_view, name_column, total_view
from elokit.report.cells import cell_text
from elokit.report.grid import Cell, Column, Grid
from elokit.report.html import Link
from elokit.server.pages.frame import Pages
from elokit.server.pages.request import PageRequest
from elokit.systems.boards.rules import BoardRules

pages = Pages()
ROWS_ON_A_PAGE = 100
_LEADERS = 5


class Race(NamedTuple):
    name: str
    window: str
    leaders: list[tuple[int, str, str]]


def races(request: PageRequest) -> list[Race]:
    """The leaders of each board: this week's, where it counts points."""
    found = []
    for name, rules in request.league.boards().items():
        try:
            result = _board(request, name, "all" if rules.system == "scorecard" else "week")
        except DataError:  # It holds undated games, or something else that the board's own page will explain.
            found.append(Race(name, "all", []))
            continue
        top = result.standings().head(_LEADERS).iter_rows()
        leaders = [(rank, who, cell_text("", total, {})) for rank, who, total, *_ in top]
        found.append(Race(name, result.window, leaders))
    return found


def _board(request: PageRequest, name: str, window: str) -> Board:
    """Counted up to the end of the board's own today, so that a week ends even if nobody plays."""
    known = request.league.boards()
    rules = known.get(name)
    if not isinstance(rules, BoardRules):
        raise UnknownError(f"there is no board {name!r:.60}. This league's boards: {listing(known, 20) or 'none'}.")
    today = request.service.clock().astimezone(ZoneInfo(rules.timezone)).date()
    whole = request.cached(("board", name), lambda: board(request.league, name, as_of=today), today)
    return whole if window == "all" else request.cached(("board", name, window), lambda: whole.over(window), today)


def _tabs(request: PageRequest, path: str, current: str, **query: Any) -> list[Link]:
    return [Link(text, request.url(path, **query, window=w), w == current) for w, text in WINDOW_NAMES.items()]


@pages.get("/board")
def board_page(request: PageRequest) -> Response:
    name, window, first = request.text("name"), request.text("window") or "all", (request.page - 1) * ROWS_ON_A_PAGE
    result = _board(request, name, window)
    table = result.standings()
    frame = replace(
        request.frame(tabs=_tabs(request, "/board", window, name=name)),
        player=lambda who: request.url("/total", board=name, name=who, window=window),
    )
    view = board_view(result, as_columns(table.slice(first, ROWS_ON_A_PAGE)), frame.player)
    pager = request.pager("/board", first + ROWS_ON_A_PAGE < table.height, "Previous", "Next", name=name, window=window)
    view["heading"] = name.capitalize()
    return request.show("board.html", frame, pager=pager, **view)


@pages.get("/total")
def total(request: PageRequest) -> Response:
    here = {"board": request.text("board"), "name": request.text("name"), "window": request.text("window") or "all"}
    result, first = _board(request, here["board"], here["window"]), (request.page - 1) * ROWS_ON_A_PAGE
    lines, table = result.explain(here["name"]).reverse(), result.standings()
    column, key = name_column(table.schema), Naming(result.rules.read.exact_names).key
    at = next((at for at, name in enumerate(table[column]) if key(name) == key(here["name"])), None)
    shown = as_columns(lines.slice(first, ROWS_ON_A_PAGE))
    view = total_view(result, {column: here["name"]} if at is None else as_rows(table[at])[0], shown)
    if request.may("admin") and result.rules.system != "league-table":  # Its lines are games, which are voided.
        buttons = Column("Admin", "n unsorted", list(zip(shown["id"], shown["reason"], strict=True)), _button)
        view["grid"] = Grid([*view["grid"].columns, buttons])
    tabs = _tabs(request, "/total", here["window"], board=here["board"], name=here["name"])
    pager = request.pager("/total", first + ROWS_ON_A_PAGE < lines.height, **here)
    return request.show(
        "live_total.html", request.frame(tabs=tabs), pager=pager, here=here | {"page": request.page}, **view
    )


def _button(line: tuple[str, str | None]) -> Cell:
    id, reason = line
    return Cell("Restore", button=("restore", id)) if reason == "struck out" else Cell("Strike", button=("strike", id))


@pages.post("/strike", "admin")
def strike(request: PageRequest) -> Response:
    request.league.strike(
        request.text("strike") or request.text("restore"), struck="strike" in request.fields, by=request.by
    )
    return request.redirect("/total", **{name: request.text(name) for name in ("board", "name", "window", "page")})
