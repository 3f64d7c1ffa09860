"""Who should play whom, and "which is better?"."""

from __future__ import annotations

import random
from itertools import groupby
from typing import Any

from fastapi import Response

from elokit.api.match import match
from elokit.league import calls
from elokit.matchmaking.arrange import MOST_PLAYERS
from elokit.model.errors import DataError, UsageError
from elokit.model.game import Game
from elokit.model.table import as_rows
from elokit.server.limits import PLAYERS_IN_A_QUESTION
from elokit.server.pages.entry import everyone, new_id, playing_pool, record, regulars
from elokit.server.pages.forms import SideFields, names_in, side_fields, sides_from
from elokit.server.pages.frame import Pages
from elokit.server.pages.request import PageRequest

pages = Pages()
SHAPES: dict[str, tuple[str, dict[str, Any]]] = {
    "pairs": ("Pairs", {}),
    **{f"teams-{count}": (f"{count} teams", {"teams": count}) for count in (2, 3, 4)},
    **{f"rooms-{size}": (f"Rooms of {size}", {"size": size}) for size in (3, 4, 6)},
}
_SHORTLIST = 6  # The most informative pair of a random few, so that voters do not all get the same question.


@pages.get("/match")
def who_plays_whom(request: PageRequest) -> Response:
    chosen, shape = list(filter(None, request.texts("player"))), request.text("shape") or "pairs"
    groups, fault = [], ""
    if shape not in SHAPES or len(chosen) > PLAYERS_IN_A_QUESTION:
        raise UsageError(f"choose one of {', '.join(SHAPES)}, and up to {PLAYERS_IN_A_QUESTION} players.")
    if chosen:
        try:
            rows = _matched(request, chosen, **SHAPES[shape][1])
            groups = [list(group) for _, group in groupby(rows, key=lambda row: row["team"])]
        except (DataError, UsageError) as error:
            fault = str(error)
    return request.show(
        "match.html",
        status=422 if fault else 200,
        regulars=regulars(request),
        everyone=everyone(request),
        shapes={name: text for name, (text, _) in SHAPES.items()},
        groups=groups,
        teams=["\n".join(row["player"] for row in group) for group in groups] if shape.startswith("teams") else None,
        pool=playing_pool(request),
        fault=fault,
    )


def _matched(request: PageRequest, names: list[str], **options: Any) -> list[dict[str, Any]]:
    pool = playing_pool(request)
    if not request.rules.needs_whole_pool:
        return as_rows(request.league.match(*names, pool=pool, **options))
    whole_pool = request.cached(("fit", pool), lambda: calls.ratings_to_match(request.league, pool))
    return as_rows(match(whole_pool, names, **options))


@pages.get("/vote", "reporter")
def ballot(request: PageRequest) -> Response:
    names, pool = request.cached(("contenders", request.pool), lambda: _contenders(request)), playing_pool(request)
    pair = [name for text in request.texts("side") for name in names_in(text)][:2]
    if len(pair) < 2 <= len(names):
        shortlist = random.sample(names, min(_SHORTLIST, max(len(names) - 1, 2)))
        pair = [row["player"] for row in _matched(request, shortlist, informative=True)]
        random.shuffle(pair)  # Voters lean towards whichever comes first.
    sides = [SideFields([name]) for name in pair] if len(pair) == 2 else []
    return request.show("vote.html", sides=sides, everyone=names, pool=pool, id=new_id())


def _contenders(request: PageRequest) -> list[str]:
    """Those with a rating in the pool: someone who is only on a board is not up for a vote."""
    if request.pool not in request.summary.pools:
        return []
    return request.league.standings(pool=request.pool, limit=MOST_PLAYERS)["player"].to_list()


@pages.post("/vote", "reporter")
def vote(request: PageRequest) -> Response:
    sides = [side for side in sides_from(request, side_fields(request)) if side]
    record(request, Game(sides, id=request.text("id"), pool=playing_pool(request)))
    return request.redirect("/vote", pool=playing_pool(request), counted=request.text("id"))
