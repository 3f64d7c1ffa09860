"""Entering a result: who is playing, then the stakes and who won."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

from fastapi import Response

from elokit.league.errors import ConflictError
from elokit.league.handle import reading
from elokit.league.store import people
from elokit.model.errors import DataError, ElokitError, did_you_mean
from elokit.model.game import Game
from elokit.model.names import fold
from elokit.model.table import as_rows
from elokit.model.times import parse_when
from elokit.server.limits import PLAYERS_IN_A_QUESTION
from elokit.server.pages.forms import SideFields, names_in, side_fields, sides_from
from elokit.server.pages.frame import Pages
from elokit.server.pages.visit import Visit

pages = Pages()
_REGULARS = 60
_SUGGESTED = 2_000


@pages.get("/enter", "reporter")
def choose_players(visit: Visit) -> Response:
    return _players_page(visit)


def _players_page(visit: Visit, fault: str = "") -> Response:
    return visit.show(
        "enter.html", status=422 if fault else 200, regulars=regulars(visit), everyone=everyone(visit), fault=fault
    )


def regulars(visit: Visit) -> list[str]:
    """Whoever has played lately, by name; in a small league, everybody."""

    def find() -> list[str]:
        names = dict.fromkeys([*visit.league.latest(limit=300).names, *everyone(visit)])
        return sorted(list(names)[:_REGULARS], key=fold)

    return visit.cached("regulars", find)


def everyone(visit: Visit) -> list[str]:
    return visit.cached("everyone", lambda: visit.league.players(limit=_SUGGESTED)["player"].to_list())


@pages.get("/stakes")
def stakes(visit: Visit) -> Response:
    teams = [names_in("\n".join(visit.texts(name))) for name in ("team1", "team2") if name in visit.fields]
    teams += [names_in(text) for text in visit.texts("side")]
    fields = [SideFields(team) for team in teams if team]
    try:
        return _stakes_page(visit, fields, new_id())
    except ElokitError as error:
        if not visit.may("reporter"):
            raise
        return _players_page(visit, str(error))


def _stakes_page(visit: Visit, fields: Sequence[SideFields], id: str, fault: str = "") -> Response:
    names = [name for each in fields for name in each.players]
    if len(fields) < 2 or len(names) > PLAYERS_IN_A_QUESTION:
        raise DataError(f"choose at least two sides, and no more than {PLAYERS_IN_A_QUESTION} players.")
    pool, teams = playing_pool(visit), [each.players for each in fields]
    forecast = visit.league.predict(*teams, pool=pool, neutral=True, newcomers=True)
    with reading(visit.league) as book:
        known = people.find(book, names)
    return visit.show(
        "stakes.html",
        status=422 if fault else 200,
        sides=list(zip(fields, as_rows(forecast), strict=True)),
        newcomers=[(name, did_you_mean(name, everyone(visit))) for name in names if fold(name) not in known][:20],
        pool=pool,
        id=id,
        fault=fault,
    )


def playing_pool(visit: Visit) -> str | None:
    """A new season has no games yet, and is still where new games go."""
    return (visit.pool if "pool" in visit.fields else visit.summary.pool or visit.pool) or None


@pages.post("/enter", "reporter")
def enter(visit: Visit) -> Response:
    fields, id = side_fields(visit), visit.text("id")
    try:
        sides = [side for side in sides_from(visit, fields) if side]
        record(visit, Game(sides, id=id, kind=visit.text("kind"), pool=playing_pool(visit)))
    except ConflictError:
        raise
    except DataError as error:
        return _stakes_page(visit, fields, id, str(error))
    return visit.redirect(f"/games/{id}")


def new_id() -> str:
    """It goes out with the form, so that a form sent twice records one game."""
    return secrets.token_hex(6)


def record(visit: Visit, game: Game) -> None:
    if game.id is None:
        raise DataError("this form has no id. Load the page afresh.")
    now = visit.service.clock()
    day = parse_when(visit.text("date")) if visit.text("date") else None
    when: date | datetime = now if day in (None, now.date()) else day or now
    try:
        visit.league.record(replace(game, date=when), by=visit.by)
    except ConflictError:
        if when is not now:
            raise
        # The same form again differs from its first sending only in the time of day.
        visit.league.record(replace(game, date=visit.league.game(game.id).date), by=visit.by)
