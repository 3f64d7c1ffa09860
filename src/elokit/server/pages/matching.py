"""Who should play whom, and "which is better?"."""

from __future__ import annotations

import random
from itertools import groupby
from typing import Any

from fastapi import Response

from elokit.api.match import match
from elokit.engine.ratings import Ratings
from elokit.league.handle import reading
from elokit.league.queries.matches import ratings_around
from elokit.matchmaking.arrange import MOST_PLAYERS
from elokit.model.errors import DataError, UsageError
from elokit.model.game import Game
from elokit.model.table import as_rows
from elokit.server.limits import PLAYERS_IN_A_QUESTION
from elokit.server.pages.entry import everyone, new_id, playing_pool, record, regulars
from elokit.server.pages.forms import SideFields, names_in, side_fields, sides_from
from elokit.server.pages.frame import Pages
from elokit.server.pages.visit import Visit
from elokit.systems.base import FittingRules

pages = Pages()
SHAPES: dict[str, tuple[str, dict[str, Any]]] = {
    "pairs": ("Pairs", {}),
    **{f"teams-{count}": (f"{count} teams", {"teams": count}) for count in (2, 3, 4)},
    **{f"rooms-{size}": (f"Rooms of {size}", {"size": size}) for size in (3, 4, 6)},
}
_SHORTLIST = 6  # The most informative pair of a random few, so that voters do not all get the same question.


@pages.get("/match")
def who_plays_whom(visit: Visit) -> Response:
    chosen, shape = list(filter(None, visit.texts("player"))), visit.text("shape") or "pairs"
    groups, fault = [], ""
    if shape not in SHAPES or len(chosen) > PLAYERS_IN_A_QUESTION:
        raise UsageError(f"choose one of {', '.join(SHAPES)}, and up to {PLAYERS_IN_A_QUESTION} players.")
    if chosen:
        try:
            rows = _matched(visit, chosen, **SHAPES[shape][1])
            groups = [list(group) for _, group in groupby(rows, key=lambda row: row["team"])]
        except (DataError, UsageError) as error:
            fault = str(error)
    return visit.show(
        "match.html",
        status=422 if fault else 200,
        regulars=regulars(visit),
        everyone=everyone(visit),
        shapes={name: text for name, (text, _) in SHAPES.items()},
        groups=groups,
        teams=["\n".join(row["player"] for row in group) for group in groups] if shape.startswith("teams") else None,
        pool=playing_pool(visit),
        fault=fault,
    )


def _matched(visit: Visit, names: list[str], **options: Any) -> list[dict[str, Any]]:
    pool = playing_pool(visit)
    if not isinstance(visit.rules, FittingRules):
        return as_rows(visit.league.match(*names, pool=pool, **options))

    def whole_pool() -> Ratings:  # Matching by a fit looks at every game.
        with reading(visit.league) as book:
            return ratings_around(book, (), pool, None)[0]

    return as_rows(match(visit.cached(("fit", pool), whole_pool), names, **options))


@pages.get("/vote", "reporter")
def ballot(visit: Visit) -> Response:
    names, pool = visit.cached(("contenders", visit.pool), lambda: _contenders(visit)), playing_pool(visit)
    pair = [name for text in visit.texts("side") for name in names_in(text)][:2]
    if len(pair) < 2 <= len(names):
        shortlist = random.sample(names, min(_SHORTLIST, max(len(names) - 1, 2)))
        pair = [row["player"] for row in _matched(visit, shortlist, informative=True)]
        random.shuffle(pair)  # Voters lean towards whichever comes first.
    sides = [SideFields([name]) for name in pair] if len(pair) == 2 else []
    return visit.show("vote.html", sides=sides, everyone=names, pool=pool, id=new_id())


def _contenders(visit: Visit) -> list[str]:
    """Those with a rating in the pool: someone who is only on a board is not up for a vote."""
    if visit.pool not in visit.summary.pools:
        return []
    return visit.league.standings(pool=visit.pool, limit=MOST_PLAYERS)["player"].to_list()


@pages.post("/vote", "reporter")
def vote(visit: Visit) -> Response:
    sides = [side for side in sides_from(visit, side_fields(visit)) if side]
    record(visit, Game(sides, id=visit.text("id"), pool=playing_pool(visit)))
    return visit.redirect("/vote", pool=playing_pool(visit), counted=visit.text("id"))
