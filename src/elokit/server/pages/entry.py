"""Entering a result: who is playing, then the stakes and who won."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

from fastapi import Response

from elokit.league import calls
from elokit.league.errors import ConflictError
from elokit.model.errors import DataError, ElokitError, did_you_mean
from elokit.model.game import Game
from elokit.model.names import FOLDED
from elokit.model.table import as_rows
from elokit.model.times import parse_when
from elokit.server.limits import PLAYERS_IN_A_QUESTION
from elokit.server.pages.forms import SideFields, names_in, side_fields, sides_from
from elokit.server.pages.frame import Pages
from elokit.server.pages.request import PageRequest

pages = Pages()
_REGULARS = 60
_SUGGESTED = 2_000


@pages.get("/enter", "reporter")
def choose_players(request: PageRequest) -> Response:
    return _players_page(request)


def _players_page(request: PageRequest, fault: str = "") -> Response:
    return request.show(
        "enter.html", status=422 if fault else 200, regulars=regulars(request), everyone=everyone(request), fault=fault
    )


def regulars(request: PageRequest) -> list[str]:
    """Whoever has played lately, by name; in a small league, everybody."""

    def find() -> list[str]:
        names = dict.fromkeys([*request.league.latest(limit=300).names, *everyone(request)])
        return sorted(list(names)[:_REGULARS], key=FOLDED.key)  # Alphabetical, even for exact ids.

    return request.cached("regulars", find)


def everyone(request: PageRequest) -> list[str]:
    return request.cached("everyone", lambda: request.league.players(limit=_SUGGESTED)["player"].to_list())


@pages.get("/stakes")
def stakes(request: PageRequest) -> Response:
    teams = [names_in("\n".join(request.texts(name))) for name in ("team1", "team2") if name in request.fields]
    teams += [names_in(text) for text in request.texts("side")]
    fields = [SideFields(team) for team in teams if team]
    try:
        return _stakes_page(request, fields, new_id())
    except ElokitError as error:
        if not request.may("reporter"):
            raise
        return _players_page(request, str(error))


def _stakes_page(request: PageRequest, fields: Sequence[SideFields], id: str, fault: str = "") -> Response:
    names = [name for each in fields for name in each.players]
    if len(fields) < 2 or len(names) > PLAYERS_IN_A_QUESTION:
        raise DataError(f"choose at least two sides, and no more than {PLAYERS_IN_A_QUESTION} players.")
    pool, teams = playing_pool(request), [each.players for each in fields]
    forecast = request.league.predict(*teams, pool=pool, neutral=True, newcomers=True)
    newcomers = calls.newcomers(request.league, names)[:20]
    return request.show(
        "stakes.html",
        status=422 if fault else 200,
        sides=list(zip(fields, as_rows(forecast), strict=True)),
        newcomers=[(name, did_you_mean(name, everyone(request))) for name in newcomers],
        pool=pool,
        id=id,
        fault=fault,
    )


def playing_pool(request: PageRequest) -> str | None:
    """A new season has no games yet, and is still where new games go."""
    return (request.pool if "pool" in request.fields else request.summary.pool or request.pool) or None


@pages.post("/enter", "reporter")
def enter(request: PageRequest) -> Response:
    fields, id = side_fields(request), request.text("id")
    try:
        sides = [side for side in sides_from(request, fields) if side]
        record(request, Game(sides, id=id, kind=request.text("kind"), pool=playing_pool(request)))
    except ConflictError:
        raise
    except DataError as error:
        return _stakes_page(request, fields, id, str(error))
    return request.redirect(f"/games/{id}")


def new_id() -> str:
    """It goes out with the form, so that a form sent twice records one game."""
    return secrets.token_hex(6)


def record(request: PageRequest, game: Game) -> None:
    if game.id is None:
        raise DataError("this form has no id. Load the page afresh.")
    now = request.service.clock()
    day = parse_when(request.text("date")) if request.text("date") else None
    when: date | datetime = now if day in (None, now.date()) else day or now
    try:
        request.league.record(replace(game, date=when), by=request.by)
    except ConflictError:
        if when is not now:
            raise
        # The same form again differs from its first sending only in the time of day.
        request.league.record(replace(game, date=request.league.game(game.id).date), by=request.by)
