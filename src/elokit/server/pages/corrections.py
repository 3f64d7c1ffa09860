"""An admin's corrections, and the log of who changed what."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from fastapi import Response

from elokit.league.handle import reading
from elokit.league.receipt import Receipt, Rows, moved_rows
from elokit.league.store import codec
from elokit.league.writes.places import disagreement
from elokit.model.errors import DataError, UsageError
from elokit.model.game import Game
from elokit.model.table import as_rows
from elokit.server.pages.entry import everyone
from elokit.server.pages.forms import SideFields, fields_of, side_fields, sides_from
from elokit.server.pages.frame import Pages
from elokit.server.pages.visit import Visit

pages = Pages()
ENTRIES_ON_A_PAGE = 50


@pages.get("/games/{id}/correct", "admin")
def correction_form(visit: Visit) -> Response:
    old, is_void, version = _stored(visit)
    given = {"date": _day(old), "kind": old.kind or "", "version": version}
    for flag in ("home", "shootout"):
        given[flag] = next((str(row) for row, side in enumerate(old.sides) if getattr(side, flag)), "")
    return _form(visit, old, is_void, fields_of(old.sides, lower_wins=visit.rules.read.lower_wins), given)


@pages.post("/games/{id}/correct", "admin")
def correct(visit: Visit) -> Response:
    (old, is_void, version), fields, action = _stored(visit), side_fields(visit), visit.text("action")
    given = {name: visit.text(name) for name in ("date", "kind", "home", "shootout")} | {"version": version}
    id, preview = str(old.id), action not in ("save", "void")
    if visit.text("version") not in ("", version):
        fault = "this game was changed after you opened it, so nothing was saved. See its log below, then try again."
        return _form(visit, old, is_void, fields, given, fault=fault)
    try:
        if action in ("void", "preview-void"):
            receipt = visit.league.void(id, preview=preview, by=visit.by)
        else:
            receipt = visit.league.amend(id, _corrected(visit, old, fields), preview=preview, by=visit.by)
    except DataError as error:
        return _form(visit, old, is_void, fields, given, fault=str(error))
    if preview:
        return _form(visit, old, is_void, fields, given, moved=moved_rows(receipt), is_voiding=action == "preview-void")
    return _done(visit, receipt)


def _stored(visit: Visit) -> tuple[Game, bool, str]:
    """The game, whether it is void, and a mark that changes whenever either does."""
    with reading(visit.league) as book:
        row = codec.row_of(book, visit.request.path_params["id"])
        return codec.decoded(book, [row])[0], row.void, codec.fingerprint([row.time, row.body, bool(row.void)])


def _day(game: Game) -> str:
    return str(game.date or "")[:10]


def _corrected(visit: Visit, old: Game, fields: Sequence[SideFields]) -> Game:
    """What the form does not show, such as listed ratings and the time of day, stays as it was."""
    may_disagree = disagreement(old.sides, lower_wins=visit.rules.read.lower_wins) is not None
    listed = {side.players: side.listed for side in old.sides}
    sides = sides_from(visit, fields, may_disagree=may_disagree)
    return replace(
        old,
        sides=[replace(side, listed=listed.get(side.players, ())) for side in sides if side],
        date=old.date if visit.text("date") in ("", _day(old)) else visit.text("date"),
        kind=visit.text("kind"),
    )


def _form(
    visit: Visit,
    old: Game,
    is_void: bool,
    fields: Sequence[SideFields],
    given: dict[str, str],
    *,
    fault: str = "",
    moved: Rows | None = None,
    is_voiding: bool = False,
) -> Response:
    return visit.show(
        "correct.html",
        status=422 if fault else 200,
        id=old.id,
        is_void=is_void,
        sides=[*fields, SideFields()] if not fields or fields[-1].players else fields,
        given=given,
        entries=as_rows(visit.league.log(id=old.id, limit=ENTRIES_ON_A_PAGE)),
        fault=fault,
        moved=moved,
        is_voiding=is_voiding,
    )


def _done(visit: Visit, receipt: Receipt) -> Response:
    return visit.show("done.html", added=None, moved=moved_rows(receipt), id=receipt.id)


@pages.get("/log", "admin")
def log(visit: Visit) -> Response:
    entries = as_rows(visit.league.log(limit=ENTRIES_ON_A_PAGE + 1, offset=(visit.page - 1) * ENTRIES_ON_A_PAGE))
    pager = visit.pager("/log", len(entries) > ENTRIES_ON_A_PAGE)
    return visit.show("log.html", entries=entries[:ENTRIES_ON_A_PAGE], pager=pager)


@pages.get("/names", "admin")
def names_form(visit: Visit) -> Response:
    return visit.show("names.html", everyone=everyone(visit), moved=None, fault="")


@pages.post("/names", "admin")
def change_name(visit: Visit) -> Response:
    player, name, action = visit.text("player"), visit.text("name"), visit.text("action")
    try:
        if action == "rename":
            return _done(visit, visit.league.rename(player, name, by=visit.by))
        receipt = visit.league.merge(player, name, preview=action != "merge", by=visit.by)
    except (DataError, UsageError) as error:
        return visit.show("names.html", status=422, everyone=everyone(visit), moved=None, fault=str(error))
    if action == "merge":
        return _done(visit, receipt)
    return visit.show("names.html", everyone=everyone(visit), moved=moved_rows(receipt), fault="")
