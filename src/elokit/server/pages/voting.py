"""Which is better? Each vote is a game."""

from __future__ import annotations

import random

from fastapi import Response

from elokit.league.errors import ConflictError
from elokit.matchmaking.arrange import MOST_PLAYERS
from elokit.model.errors import DataError
from elokit.model.game import Game
from elokit.server.pages.entry import changeable, new_id, newcomers, playing_pool, record, recorded
from elokit.server.pages.forms import SideFields, names_in, side_fields, sides_from
from elokit.server.pages.frame import Pages
from elokit.server.pages.matching import matched
from elokit.server.pages.request import PageRequest

pages = Pages()
_SHORTLIST = 6  # The most informative pair of a random few, so that voters do not all get the same question.


@pages.get("/vote", "reporter")
def ballot(request: PageRequest) -> Response:
    """The pair and the game's id are in the address, so that Back and Reload lead to the same ballot."""
    names, pair = _contenders(request), _pair(request)
    if len(pair) < 2 <= len(names):
        shortlist = random.sample(names, min(_SHORTLIST, max(len(names) - 1, 2)))
        pair = [row["player"] for row in matched(request, shortlist, informative=True)]
        random.shuffle(pair)  # Voters lean towards whichever comes first.
    if len(pair) == 2 and (pair != _pair(request) or not request.text("id")):
        return request.redirect("/vote", **request.query() | {"side": pair, "id": new_id()})
    return _ballot_page(request)


def _pair(request: PageRequest) -> list[str]:
    return [name for text in request.texts("side") for name in names_in(text)][:2]


def _ballot_page(request: PageRequest, error: DataError | None = None) -> Response:
    pair = _pair(request)
    return request.show(
        "vote.html",
        status=200 if error is None else 409 if isinstance(error, ConflictError) else 422,
        sides=[SideFields([name]) for name in pair] if len(pair) == 2 else [],
        newcomers=newcomers(request, pair),
        everyone=_contenders(request),
        pool=playing_pool(request),
        recorded=recorded(request),
        counted=recorded(request, request.text("counted")),
        fault=str(error or ""),
    )


def _contenders(request: PageRequest) -> list[str]:
    """Those with a rating in the pool: someone who is only on a board is not up for a vote."""
    pool = playing_pool(request) or ""
    if pool not in request.summary.pools:
        return []
    return request.cached(
        ("contenders", pool), lambda: request.league.standings(pool=pool, limit=MOST_PLAYERS)["player"].to_list()
    )


@pages.post("/vote", "reporter")
def vote(request: PageRequest) -> Response:
    id, pool, agreed = request.text("id"), playing_pool(request), request.text("agreed") or None
    try:
        if "undo" in request.fields:
            id = request.text("undo")
            pair = [side.players[0] for side in changeable(request, id).stored.sides]
            request.league.void(id, by=request.by)
            return request.redirect("/vote", side=pair, id=new_id(), pool=pool, agreed=agreed, counted=id)
        sides = [side for side in sides_from(request, side_fields(request)) if side]
        record(request, Game(sides, id=id, pool=pool, exact_names=request.summary.exact_names))
    except DataError as error:
        return _ballot_page(request, error)
    return request.redirect("/vote", pool=pool, agreed=agreed, counted=id)
