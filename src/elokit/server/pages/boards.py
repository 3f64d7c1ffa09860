"""The boards that a league keeps beside its ratings, and striking a line out."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from fastapi import Response

from elokit.api.board import board
from elokit.boards.board import Board
from elokit.model.errors import DataError, UnknownError, listing
from elokit.model.names import fold
from elokit.model.table import as_columns, as_rows
from elokit.report.board_site import WINDOW_NAMES, board_view, name_column, total_view
from elokit.report.cells import cell_text
from elokit.report.grid import Cell, Column, Grid
from elokit.report.html import Link
from elokit.server.pages.frame import Pages
from elokit.server.pages.visit import Visit
from elokit.systems.boards.rules import BoardRules

pages = Pages()
ROWS_ON_A_PAGE = 100
_LEADERS = 5


class Race(NamedTuple):
    name: str
    window: str
    leaders: list[tuple[int, str, str]]


def races(visit: Visit) -> list[Race]:
    """The leaders of each board: this week's, where it counts points."""
    found = []
    for name, rules in visit.league.boards().items():
        try:
            result = _board(visit, name, "all" if rules.system == "scorecard" else "week")
        except DataError:  # It holds undated games, or something else that the board's own page will explain.
            found.append(Race(name, "all", []))
            continue
        top = result.standings().head(_LEADERS).iter_rows()
        found.append(Race(name, result.window, [(row[0], row[1], cell_text("", row[2], {})) for row in top]))
    return found


def _board(visit: Visit, name: str, window: str) -> Board:
    """Counted up to the end of the board's own today, so that a week ends even if nobody plays."""
    known = visit.league.boards()
    rules = known.get(name)
    if not isinstance(rules, BoardRules):
        raise UnknownError(f"there is no board {name!r:.60}. This league's boards: {listing(known, 20) or 'none'}.")
    today = visit.service.clock().astimezone(ZoneInfo(rules.timezone)).date()
    whole = visit.cached(("board", name), lambda: board(visit.league, name, as_of=today), today)
    return whole if window == "all" else visit.cached(("board", name, window), lambda: whole.over(window), today)


def _tabs(visit: Visit, path: str, current: str, **query: Any) -> list[Link]:
    return [Link(text, visit.url(path, **query, window=w), w == current) for w, text in WINDOW_NAMES.items()]


@pages.get("/board")
def board_page(visit: Visit) -> Response:
    name, window, first = visit.text("name"), visit.text("window") or "all", (visit.page - 1) * ROWS_ON_A_PAGE
    result = _board(visit, name, window)
    table = result.standings()
    frame = replace(
        visit.frame(tabs=_tabs(visit, "/board", window, name=name)),
        player=lambda who: visit.url("/total", board=name, name=who, window=window),
    )
    view = board_view(result, as_columns(table.slice(first, ROWS_ON_A_PAGE)), frame.player)
    pager = visit.pager("/board", first + ROWS_ON_A_PAGE < table.height, "Previous", "Next", name=name, window=window)
    view["heading"] = name.capitalize()
    return visit.show("board.html", frame, pager=pager, **view)


@pages.get("/total")
def total(visit: Visit) -> Response:
    here = {"board": visit.text("board"), "name": visit.text("name"), "window": visit.text("window") or "all"}
    result, first = _board(visit, here["board"], here["window"]), (visit.page - 1) * ROWS_ON_A_PAGE
    lines, table = result.explain(here["name"]).reverse(), result.standings()
    key = name_column(table.schema)
    at = next((at for at, name in enumerate(table[key]) if fold(name) == fold(here["name"])), None)
    shown = as_columns(lines.slice(first, ROWS_ON_A_PAGE))
    view = total_view(result, {key: here["name"]} if at is None else as_rows(table[at])[0], shown)
    if visit.may("admin") and result.rules.system != "league-table":  # Its lines are games, which are voided.
        buttons = Column("Admin", "n unsorted", list(zip(shown["id"], shown["reason"], strict=True)), _button)
        view["grid"] = Grid([*view["grid"].columns, buttons])
    tabs = _tabs(visit, "/total", here["window"], board=here["board"], name=here["name"])
    pager = visit.pager("/total", first + ROWS_ON_A_PAGE < lines.height, **here)
    return visit.show("live_total.html", visit.frame(tabs=tabs), pager=pager, here=here | {"page": visit.page}, **view)


def _button(line: tuple[str, str | None]) -> Cell:
    id, reason = line
    return Cell("Restore", button=("restore", id)) if reason == "struck out" else Cell("Strike", button=("strike", id))


@pages.post("/strike", "admin")
def strike(visit: Visit) -> Response:
    visit.league.strike(visit.text("strike") or visit.text("restore"), struck="strike" in visit.fields, by=visit.by)
    return visit.redirect("/total", **{name: visit.text(name) for name in ("board", "name", "window", "page")})
