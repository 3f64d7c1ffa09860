"""An admin's corrections, and the log of who changed what."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from fastapi import Response

from elokit.league import calls
from elokit.league.receipt import Receipt, Rows, moved_rows
from elokit.league.writes.places import disagreement
from elokit.model.errors import DataError, UsageError
from elokit.model.game import Game
from elokit.model.table import as_rows
from elokit.server.pages.entry import everyone
from elokit.server.pages.forms import SideFields, fields_of, side_fields, sides_from
from elokit.server.pages.frame import Pages
from elokit.server.pages.request import PageRequest

pages = Pages()
ENTRIES_ON_A_PAGE = 50


@pages.get("/games/{id}/correct", "admin")
def correction_form(request: PageRequest) -> Response:
    stored = calls.game_version(request.league, request.http.path_params["id"])
    old = stored.game
    given = {"date": _day(old), "kind": old.kind or "", "version": stored.version}
    for flag in ("home", "shootout"):
        given[flag] = next((str(row) for row, side in enumerate(old.sides) if getattr(side, flag)), "")
    return _form(request, stored, fields_of(old.sides, lower_wins=request.rules.read.lower_wins), given)


@pages.post("/games/{id}/correct", "admin")
def correct(request: PageRequest) -> Response:
    stored = calls.game_version(request.league, request.http.path_params["id"])
    fields, action = side_fields(request), request.text("action")
    given = {name: request.text(name) for name in ("date", "kind", "home", "shootout")} | {"version": stored.version}
    id, preview = str(stored.game.id), action not in ("save", "void")
    if request.text("version") not in ("", stored.version):
        fault = "this game was changed after you opened it, so nothing was saved. See its log below, then try again."
        return _form(request, stored, fields, given, fault=fault)
    try:
        if action in ("void", "preview-void"):
            receipt = request.league.void(id, preview=preview, by=request.by)
        else:
            receipt = request.league.amend(id, _corrected(request, stored.game, fields), preview=preview, by=request.by)
    except DataError as error:
        return _form(request, stored, fields, given, fault=str(error))
    if preview:
        return _form(request, stored, fields, given, moved=moved_rows(receipt), is_voiding=action == "preview-void")
    return _done(request, receipt)


def _day(game: Game) -> str:
    return str(game.date or "")[:10]


def _corrected(request: PageRequest, old: Game, fields: Sequence[SideFields]) -> Game:
    """What the form does not show, such as listed ratings and the time of day, stays as it was."""
    may_disagree = disagreement(old.sides, lower_wins=request.rules.read.lower_wins) is not None
    listed = {side.players: side.listed for side in old.sides}
    sides = sides_from(request, fields, may_disagree=may_disagree)
    return replace(
        old,
        sides=[replace(side, listed=listed.get(side.players, ())) for side in sides if side],
        date=old.date if request.text("date") in ("", _day(old)) else request.text("date"),
        kind=request.text("kind"),
    )


def _form(
    request: PageRequest,
    stored: calls.GameVersion,
    fields: Sequence[SideFields],
    given: dict[str, str],
    *,
    fault: str = "",
    moved: Rows | None = None,
    is_voiding: bool = False,
) -> Response:
    return request.show(
        "correct.html",
        status=422 if fault else 200,
        id=stored.game.id,
        is_void=stored.is_void,
        sides=[*fields, SideFields()] if not fields or fields[-1].players else fields,
        given=given,
        entries=as_rows(request.league.log(id=stored.game.id, limit=ENTRIES_ON_A_PAGE)),
        fault=fault,
        moved=moved,
        is_voiding=is_voiding,
    )


def _done(request: PageRequest, receipt: Receipt) -> Response:
    return request.show("done.html", added=None, moved=moved_rows(receipt), id=receipt.id)


@pages.get("/log", "admin")
def log(request: PageRequest) -> Response:
    entries = as_rows(request.league.log(limit=ENTRIES_ON_A_PAGE + 1, offset=(request.page - 1) * ENTRIES_ON_A_PAGE))
    pager = request.pager("/log", len(entries) > ENTRIES_ON_A_PAGE)
    return request.show("log.html", entries=entries[:ENTRIES_ON_A_PAGE], pager=pager)


@pages.get("/names", "admin")
def names_form(request: PageRequest) -> Response:
    return request.show("names.html", everyone=everyone(request), moved=None, fault="")


@pages.post("/names", "admin")
def change_name(request: PageRequest) -> Response:
    player, name, action = request.text("player"), request.text("name"), request.text("action")
    try:
        if action == "rename":
            return _done(request, request.league.rename(player, name, by=request.by))
        receipt = request.league.merge(player, name, preview=action != "merge", by=request.by)
    except (DataError, UsageError) as error:
        return request.show("names.html", status=422, everyone=everyone(request), moved=None, fault=str(error))
    if action == "merge":
        return _done(request, receipt)
    return request.show("names.html", everyone=everyone(request), moved=moved_rows(receipt), fault="")
