"""The JSON API. Routes parse, call the league and answer; none holds a rule of its own."""

from __future__ import annotations

from fastapi import FastAPI

from elokit.server.api import boards, games, league, players, ratings

PREFIX = "/api/v1"


def install(app: FastAPI) -> None:
    for module in (games, ratings, players, boards, league):
        app.include_router(module.router, prefix=PREFIX)
    app.add_api_route(f"{PREFIX}/openapi.json", app.openapi, include_in_schema=False)
    app.add_api_route("/health", league.health, include_in_schema=False)
