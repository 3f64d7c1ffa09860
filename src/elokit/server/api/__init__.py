"""The JSON API. Routes parse, call the league and answer; none holds a rule of its own."""

from __future__ import annotations

from fastapi import Depends, FastAPI

from elokit.server.api import boards, cups, games, league, members, players, ratings, stateless
from elokit.server.api.common import refuse_unknown_parameters

PREFIX = "/api/v1"


def install(app: FastAPI) -> None:
    for module in (games, ratings, stateless, players, boards, cups, members, league):
        app.include_router(module.router, prefix=PREFIX, dependencies=[Depends(refuse_unknown_parameters)])
    app.add_api_route(f"{PREFIX}/openapi.json", app.openapi, include_in_schema=False)
    app.add_api_route("/health", league.health, include_in_schema=False)
