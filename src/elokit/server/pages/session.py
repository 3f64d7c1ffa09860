"""Signing in and out. The cookie holds the token itself, so revoking the token ends the session."""

from __future__ import annotations

from fastapi import Response

from elokit.server.pages.frame import ANYONE, Pages
from elokit.server.pages.request import PageRequest

pages = Pages()


@pages.get("/sign-in", ANYONE)
def sign_in_form(request: PageRequest) -> Response:
    return request.show("sign_in.html", next=request.text("next"), fault="")


@pages.post("/sign-in", ANYONE)
def sign_in(request: PageRequest) -> Response:
    token, wanted = request.text("token"), request.text("next")
    if request.service.holder(token) is None:
        fault = "that token is unknown or revoked. Ask the league's admin for another."
        return request.show("sign_in.html", status=403, next=wanted, fault=fault)
    response = request.redirect_to_next("/")
    request.set_cookie(response, token)
    return response


@pages.get("/saved")
def saved(request: PageRequest) -> Response:
    report = request.saved_report()
    return request.redirect("/") if report is None else request.show(report[0], **report[1])


@pages.get("/sign-out", "reader")
def sign_out_form(request: PageRequest) -> Response:
    """Whoever joined by invitation has no token to sign in with again, so they are asked first."""
    return request.show("sign_out.html")


@pages.post("/sign-out", "reader")
def sign_out(request: PageRequest) -> Response:
    response = request.redirect("/")
    request.set_cookie(response, None)
    return response
