"""An admin's corrections of games and of names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fastapi import Response

from elokit.league import calls
from elokit.league.receipt import Receipt, moved_rows
from elokit.league.writes.places import disagreement
from elokit.model.errors import DataError, UsageError
from elokit.model.game import Game
from elokit.server.pages.entry import everyone
from elokit.server.pages.forms import (
    SideFields,
    check_date,
    details_from,
    fault_of,
    fields_of,
    is_low,
    particulars_of,
    side_fields,
    sides_from,
)
from elokit.server.pages.frame import Pages
from elokit.server.pages.log import ENTRIES_ON_A_PAGE, entries_of
from elokit.server.pages.request import PageRequest
from elokit.server.pages.sending import Preview

pages = Pages()
_ON_THE_FORM = ("place", "score", "home", "shootout")
Given = dict[str, str]  # What `fields.particulars` shows.


@pages.get("/games/{id}/correct", "admin")
def correction_form(request: PageRequest) -> Response:
    stored = calls.game_version(request.league, request.http.path_params["id"])
    request.rules = request.rules_of(stored.game.pool)
    fields, given = fields_of(stored.sides, lower_wins=is_low(request)), particulars_of(request, stored)
    if not (stored.is_void and "restore" in request.fields):
        return _form(request, stored, fields, given)
    try:
        receipt = request.league.amend(str(stored.game.id), replace(stored.game, sides=stored.sides), preview=True)
    except DataError as error:
        return _form(request, stored, fields, given, error=error)
    return _form(request, stored, fields, given, receipt=receipt)


@pages.post("/games/{id}/correct", "admin")
def correct(request: PageRequest) -> Response:
    stored = calls.game_version(request.league, request.http.path_params["id"])
    request.rules = request.rules_of(stored.game.pool)
    id, fields = str(stored.game.id), side_fields(request)
    given = {name: request.text(name) for name in ("date", "kind", "home", "shootout")}
    given |= {f"fact.{label}": text for label, text in details_from(request, stored.game.details).items()}
    is_preview = not _preview(request, stored, fields, given).is_confirmed
    try:
        if request.text("version") not in ("", stored.version):
            raise DataError("this game was changed after you opened it. See its log below, then preview again.")
        if _is_voiding(request):
            receipt = request.league.void(id, preview=is_preview, by=request.by)
        else:
            receipt = request.league.amend(id, _corrected(request, stored, fields), preview=is_preview, by=request.by)
    except DataError as error:
        return _form(request, stored, fields, given, error=error)
    return _form(request, stored, fields, given, receipt=receipt) if is_preview else _done(request, receipt)


def _is_voiding(request: PageRequest) -> bool:
    return request.text("action") in ("void", "preview-void")


def _preview(request: PageRequest, stored: calls.GameVersion, fields: Sequence[SideFields], given: Given) -> Preview:
    typed = [(list(each.players), each.place, each.score) for each in fields if each.players], sorted(given.items())
    what = "void" if _is_voiding(request) else typed
    return request.preview(stored.game.id, stored.version, what, pressed=request.text("action") in ("save", "void"))


def _corrected(request: PageRequest, stored: calls.GameVersion, fields: Sequence[SideFields]) -> Game:
    """What the form does not show, such as listed ratings and the time of day, stays as it was."""
    old, kept = stored.game, {side.players: side for side in stored.sides}
    may_disagree = disagreement(stored.sides, lower_wins=is_low(request)) is not None
    sides = [
        replace(kept.get(side.players, side), **{name: getattr(side, name) for name in _ON_THE_FORM})
        for side in sides_from(request, fields, may_disagree=may_disagree)
        if side
    ]
    is_same_day = request.text("date") in ("", request.day_text(old.date))
    if not is_same_day:
        check_date(request)
    day = old.date if is_same_day else request.text("date")
    return replace(old, sides=sides, date=day, kind=request.text("kind"), details=details_from(request, old.details))


def _form(
    request: PageRequest,
    stored: calls.GameVersion,
    fields: Sequence[SideFields],
    given: Given,
    *,
    error: DataError | None = None,
    receipt: Receipt | None = None,
) -> Response:
    return request.show(
        "correct.html",
        status=422 if error else 200,
        id=stored.game.id,
        stored=stored,
        sides=[*fields, SideFields()] if not fields or fields[-1].players else fields,
        given=given,
        entries=entries_of(request, ENTRIES_ON_A_PAGE, id=stored.game.id),
        error=error,
        fault=fault_of(error),
        moved=None if receipt is None else moved_rows(receipt),
        preview=_preview(request, stored, fields, given),
        is_voiding=_is_voiding(request),
    )


def _done(request: PageRequest, receipt: Receipt) -> Response:
    return request.saved(added=None, moved=moved_rows(receipt), id=receipt.id)


@pages.get("/names", "admin")
def names_form(request: PageRequest) -> Response:
    return _names_page(request)


@pages.post("/names", "admin")
def change_name(request: PageRequest) -> Response:
    player, name, action = request.text("player"), request.text("name"), request.text("action")
    try:
        if action == "rename":
            return _done(request, request.league.rename(player, name, by=request.by))
        pair = [calls.player_profile(request.league, each).player for each in (player, name)]
        preview = request.preview(pair, pressed=action == "merge")
        receipt = request.league.merge(player, name, preview=not preview.is_confirmed, by=request.by)
    except (DataError, UsageError) as error:
        return _names_page(request, str(error))
    if preview.is_confirmed:
        return _done(request, receipt)
    return _names_page(request, preview=preview, pair=pair, moved=moved_rows(receipt))


def _names_page(request: PageRequest, fault: str = "", preview: Preview | None = None, **merge: Any) -> Response:
    status = 422 if fault else 200
    return request.show("names.html", status=status, everyone=everyone(request), fault=fault, preview=preview, **merge)
