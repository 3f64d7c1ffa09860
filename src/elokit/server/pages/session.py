"""Signing in and out. The cookie holds the token itself, so revoking the token ends the session."""

from __future__ import annotations

import re

from fastapi import Response

from elokit.server.pages.frame import ANYONE, Pages
from elokit.server.pages.request import PageRequest

pages = Pages()
_COOKIE_SECONDS = 90 * 86_400
_OWN_PATH = re.compile(r"/(?!/)[A-Za-z0-9/?&=%+._~:-]*")


@pages.get("/sign-in", ANYONE)
def sign_in_form(request: PageRequest) -> Response:
    return request.show("sign_in.html", next=request.text("next"), fault="")


@pages.post("/sign-in", ANYONE)
def sign_in(request: PageRequest) -> Response:
    token, wanted = request.text("token"), request.text("next")
    if request.service.holder(token) is None:
        fault = "that token is unknown or revoked. Ask the league's admin for another."
        return request.show("sign_in.html", status=403, next=wanted, fault=fault)
    response = Response(
        status_code=303, headers={"Location": wanted if _OWN_PATH.fullmatch(wanted) else request.url("/")}
    )
    is_secure = request.http.url.scheme == "https"
    response.set_cookie(
        request.cookie_name,
        token,
        _COOKIE_SECONDS,
        path=request.url("/"),
        secure=is_secure,
        httponly=True,
        samesite="lax",
    )
    return response


@pages.post("/sign-out", "reader")
def sign_out(request: PageRequest) -> Response:
    response = request.redirect("/")
    response.delete_cookie(request.cookie_name, path=request.url("/"))
    return response
