"""What an invitation's link leads to: joining, or on the first day setting the league up. Only a POST uses one."""

from __future__ import annotations

from dataclasses import replace
from zoneinfo import available_timezones

from fastapi import Response
from starlette.datastructures import FormData, UploadFile

from elokit.engine.job import rating_rules
from elokit.league import calls, club_calls
from elokit.league.club_calls import Welcome
from elokit.league.errors import ConflictError, ForbiddenError
from elokit.league.writes.invitations import SET_UP
from elokit.model.errors import DataError, ElokitError, RulesError, UsageError, near
from elokit.server.faults import message_of
from elokit.server.pages import upload
from elokit.server.pages.frame import ANYONE, Pages
from elokit.server.pages.request import PageRequest
from elokit.server.pages.sports import KINDS

pages = Pages()
_SHOWN_AS_CHIPS = 60


@pages.get("/join/{code}", ANYONE)
def invitation(request: PageRequest) -> Response:
    try:
        welcome = club_calls.welcome(request.league, request.http.path_params["code"])
    except ForbiddenError as error:
        if request.holder is None:
            raise
        raise ForbiddenError(f"{error}\nThis browser is signed in already, as {request.by}.") from error
    if request.holder and request.holder.is_member and not welcome.invitation.once:
        return request.redirect("/")  # People come back by the link that they joined by.
    return _form(request, welcome)


def _form(request: PageRequest, welcome: Welcome, error: Exception | None = None, like: str = "") -> Response:
    is_first_day = welcome.invitation.name == SET_UP
    return request.show(
        "set_up.html" if is_first_day else "join.html",
        replace(request.bare_frame(), title=request.summary.title or "League"),
        status=409 if isinstance(error, ConflictError) else 422 if error else 200,
        invitation=welcome.invitation,
        names=welcome.free_names,
        chips=welcome.free_names if len(welcome.free_names) <= _SHOWN_AS_CHIPS else [],
        like=like,
        kinds=KINDS,
        zones=zone_names() if is_first_day else [],
        fault=str(error or ""),
    )


def zone_names() -> list[str]:
    return sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))


@pages.post("/join/{code}", ANYONE)
def join(request: PageRequest) -> Response:
    code = request.http.path_params["code"]
    welcome = club_calls.welcome(request.league, code)
    name = request.text("chosen") or request.text("name") or None
    is_unsure = name and "chosen" not in request.fields and calls.newcomers(request.league, [name])
    if is_unsure and (like := near(name or "", welcome.free_names)):
        return _form(request, welcome, like=like[0])  # Or their games so far would be another player's.
    try:
        if welcome.invitation.name == SET_UP:
            return _set_up(request, code, name)
        token = request.league.join(code, name)
    except (DataError, RulesError, UsageError) as error:
        return _form(request, welcome, error)
    response = request.redirect("/wall" if welcome.invitation.role == "reader" and "wall" in request.fields else "/")
    request.set_cookie(response, token)
    return response


def _set_up(request: PageRequest, code: str, host: str | None) -> Response:
    given = {name: request.text(name) for name in ("title", "timezone")} | {"private": "private" in request.fields}
    rules = None
    if request.text("kind") in KINDS and not request.summary.games:
        rules, given["pool"] = rating_rules(request.text("kind")), request.text("sport")
        rules = replace(rules, read=replace(rules.read, lower_wins=True)) if "lower_wins" in request.fields else rules
    token = club_calls.set_up(request.league, code, host, given, rules)
    sheet = request.form.get("file")
    if isinstance(sheet, UploadFile) and sheet.filename:
        response = _preview_sheet(request, token, sheet)
    else:
        response = request.redirect("/settings/people", first="day")
    request.set_cookie(response, token)
    return response


def _preview_sheet(request: PageRequest, token: str, sheet: UploadFile) -> Response:
    """The link is used up by now, so a fault or a double tap must lead to the same redirect, with its cookie."""
    signed_in = PageRequest(request.http)
    signed_in.form, signed_in.token = FormData(file=sheet), token
    try:
        shown = upload.upload(signed_in)
    except ElokitError as error:
        fault = message_of(error)
        return signed_in.saved("problem.html", code=422, fault=f"the league is set up, but {fault}")
    return signed_in.saved("shown.html", page=bytes(shown.body).decode())
