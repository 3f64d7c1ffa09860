"""An admin's settings: the league itself, its people, and its news. Sports and boards are in `sports.py`."""

from __future__ import annotations

import re
from ipaddress import ip_address
from itertools import count
from typing import Any

from fastapi import Response

from elokit.league.writes.invitations import DAYS, MOST_DAYS
from elokit.league.writes.webhooks import host_of
from elokit.model.errors import DataError, UsageError
from elokit.model.table import as_rows
from elokit.server import backups
from elokit.server.news.addresses import allowed_addresses
from elokit.server.pages.entry import everyone
from elokit.server.pages.frame import Pages
from elokit.server.pages.joining import zone_names
from elokit.server.pages.request import PageRequest

pages = Pages()
_WAITS = {0: "No, it counts at once", 1: "Yes, within an hour", 24: "Yes, within a day", 72: "Yes, within three days"}
_CHATS = {"slack": r"hooks\.slack(-gov)?\.com", "discord": r"(\w+\.)?discord(app)?\.com"}
_DEVICES_SHOWN = 1_000


@pages.get("/settings", "admin")
def league_form(request: PageRequest) -> Response:
    return _league_form(request)


def _league_form(request: PageRequest, fault: str = "") -> Response:
    hours = request.summary.confirm_hours
    waits = {hours: f"Yes, within {hours} hours"} | _WAITS
    status = 422 if fault else 200
    return request.show("settings.html", status=status, zones=zone_names(), waits=sorted(waits.items()), fault=fault)


@pages.post("/settings", "admin")
def configure(request: PageRequest) -> Response:
    """A field that was not sent is left as it is."""
    given: dict[str, Any] = {name: request.text(name) for name in ("title", "timezone") if name in request.fields}
    if "readers" in request.fields:
        given["private"] = request.text("readers") == "invited"
    try:
        if hours := request.text("confirm_hours"):
            given["confirm_hours"] = 0 if hours == "0" else request.whole("confirm_hours", 0, 10_000)
        request.league.configure(**given, by=request.by)
    except (DataError, UsageError) as error:
        return _league_form(request, str(error))
    return request.redirect("/settings", saved="yes")


@pages.get("/settings/backup", "admin")
def backup(request: PageRequest) -> Response:
    return backups.download(request.service)


@pages.get("/settings/people", "admin")
def people(request: PageRequest) -> Response:
    return _people(request)


def _people(request: PageRequest, fault: str = "") -> Response:
    devices = [row for row in as_rows(request.league.tokens()) if row["revoked"] is None]
    return request.show(
        "settings_people.html",
        status=422 if fault else 200,
        invitations=[row for row in as_rows(request.league.invitations()) if row["state"] == "open"],
        devices=sorted(devices, key=lambda row: (row["player"] or row["name"]).casefold())[:_DEVICES_SHOWN],
        admins=sum(row["role"] == "admin" for row in devices),
        everyone=everyone(request),
        fault=fault,
    )


@pages.post("/settings/invite", "admin")
def invite(request: PageRequest) -> Response:
    import segno

    try:
        role, days = request.text("role") or "member", request.whole("days", DAYS, MOST_DAYS)
        made = request.league.invite(role, player=request.text("player") or None, days=days, by=request.by)
    except (DataError, UsageError) as error:
        return _people(request, str(error))
    link = request.full_url(f"/join/{made.code}")
    # Dark on light in any theme, for not every camera reads the reverse.
    code = segno.make_qr(link, error="m").svg_inline(omitsize=True, light="#fff", title="The link, as a QR code")
    return request.saved("invitation.html", invitation=made, link=link, qr=code, is_local=_is_local(request))


def _is_local(request: PageRequest) -> bool:
    host = request.http.url.hostname or ""
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost"


@pages.post("/settings/revoke", "admin")
def revoke(request: PageRequest) -> Response:
    try:
        if "invitation" in request.fields:
            request.league.revoke_invitation(request.text("invitation"), by=request.by)
        elif request.holder and request.text("token") == request.holder.token_name:
            raise UsageError("you are using that device. Remove it from another, so that you are not locked out.")
        else:
            request.league.revoke_token(request.text("token"), by=request.by)
    except (DataError, UsageError) as error:
        return _people(request, str(error))
    return request.redirect("/settings/people")


@pages.get("/settings/news", "admin")
def news(request: PageRequest) -> Response:
    return _news(request)


def _news(request: PageRequest, fault: str = "") -> Response:
    hooks = as_rows(request.league.webhooks())
    return request.show("settings_news.html", status=422 if fault else 200, hooks=hooks, fault=fault)


@pages.post("/settings/news", "admin")
def change_webhook(request: PageRequest) -> Response:
    url, league = request.text("url"), request.league
    try:
        if "remove" in request.fields:
            league.set_webhook(request.text("remove"), None, by=request.by)
            return request.redirect("/settings/news")
        allowed_addresses(url, allow_private=request.service.private_webhooks)
        guess = next((chat for chat, hosts in _CHATS.items() if re.fullmatch(hosts, host_of(url))), "json")
        format, taken = request.text("format") or guess, set(league.webhooks()["name"])
        name = next(name for number in count(1) if (name := f"{format}-{number}") not in taken)
        wanted = {kind: kind in request.fields for kind in ("results", "digest")}
        secret = league.set_webhook(name, url, format=format, **wanted, by=request.by)
    except (DataError, UsageError) as error:
        return _news(request, str(error))
    return request.saved("webhook.html", secret=secret) if format == "json" else request.redirect("/settings/news")
