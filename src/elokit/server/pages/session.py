"""Signing in and out. The cookie holds the token itself, so revoking the token ends the session."""

from __future__ import annotations

import re

from fastapi import Response

from elokit.server.pages.frame import ANYONE, Pages
from elokit.server.pages.visit import Visit

pages = Pages()
_COOKIE_SECONDS = 90 * 86_400
_OWN_PATH = re.compile(r"/(?!/)[A-Za-z0-9/?&=%+._~:-]*")


@pages.get("/sign-in", ANYONE)
def sign_in_form(visit: Visit) -> Response:
    return visit.show("sign_in.html", next=visit.text("next"), fault="")


@pages.post("/sign-in", ANYONE)
def sign_in(visit: Visit) -> Response:
    token, wanted = visit.text("token"), visit.text("next")
    if visit.service.holder(token) is None:
        fault = "that token is unknown or revoked. Ask the league's admin for another."
        return visit.show("sign_in.html", status=403, next=wanted, fault=fault)
    response = Response(
        status_code=303, headers={"Location": wanted if _OWN_PATH.fullmatch(wanted) else visit.url("/")}
    )
    is_secure = visit.request.url.scheme == "https"
    response.set_cookie(
        visit.cookie_name, token, _COOKIE_SECONDS, path=visit.url("/"), secure=is_secure, httponly=True, samesite="lax"
    )
    return response


@pages.post("/sign-out", "reader")
def sign_out(visit: Visit) -> Response:
    response = visit.redirect("/")
    response.delete_cookie(visit.cookie_name, path=visit.url("/"))
    return response
