"""The league's web pages. They parse a form, call the league and fill in the static site's templates."""

from __future__ import annotations

from fastapi import FastAPI

from elokit.server.pages import (
    boards,
    corrections,
    cups,
    entry,
    frame,
    games,
    joining,
    log,
    matching,
    seasons,
    session,
    settings,
    sports,
    standings,
    starts,
    upload,
    voting,
    waiting,
    wall,
)
from elokit.server.pages.cache import Cache
from elokit.server.pages.sending import SentForms


def install(app: FastAPI) -> None:
    app.state.page_cache = Cache()
    app.state.sent_forms = SentForms()
    for module in (standings, games, entry, matching, cups, seasons, voting, upload, corrections, log, boards, session):
        app.include_router(module.pages.router)
    for module in (joining, settings, sports, starts, waiting, wall):
        app.include_router(module.pages.router)
    frame.install(app)
